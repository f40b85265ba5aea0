//! All that goes into the core, and all that comes out of it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

pub use crate::model::ApiError;
use crate::model::marks::Decision;
use crate::model::{Event, Identity, Node, Phase, Pod, Resources, RunId, Text};
use crate::proto::{EventList, JobRunLease};
use crate::wire::launch::{Attachment, Launch, PodExtras};
use crate::wire::lease_request::RequestSize;
use crate::wire::patch::Patch;

#[derive(Debug)]
pub enum Input {
    /// Any pod of the cluster was listed, added or changed. Each watch delivers in order.
    Pod(Box<Pod>),
    /// The watch saw a pod go; this is its last state.
    PodDeleted(Box<Pod>),
    /// A list begins. What it shows is the truth even where its resourceVersions are lower than those
    /// seen before, as after an etcd restore.
    PodsListing,
    /// A complete list has been delivered: pods of up to this version that it lacks are gone.
    /// It includes the UIDs of pods that did not decode.
    PodsListed {
        version: u64,
        uids: HashSet<Text>,
    },
    /// An event about a pod or, if debug events are on, a node.
    Event(Box<Event>),
    EventsListed,
    Node(Box<Node>),
    NodeDeleted(Text),
    NodesListed {
        names: HashSet<Text>,
    },
    /// The outcome of [`Action::Lease`].
    Leased(LeaseReply),
    /// The outcome of [`Action::Report`].
    Reported(Result<(), ReportError>),
    /// The outcome of [`Action::Call`].
    Answer {
        run: RunId,
        result: Result<Reply, ApiError>,
    },
    /// What each run's pod now uses. Replaces the previous figures.
    Usage(HashMap<RunId, Resources>),
    /// Nothing is leased or launched while etcd is unhealthy.
    EtcdHealthy(bool),
    /// The namespaces in which creates are slow, most often because of a webhook.
    SlowNamespaces(BTreeSet<Text>),
}

/// What one `LeaseJobRuns` call brought, also if it broke off.
#[derive(Debug, Default)]
pub struct LeaseReply {
    pub cancelled: Vec<String>,
    pub preempted: Vec<String>,
    pub leases: Vec<JobRunLease>,
    /// The end marker arrived.
    pub complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportError {
    /// No connection, no answer in time, or no sign-in: nothing to do with these events.
    Away,
    /// The scheduler will not take these events as they are, for their size or their content.
    Refused,
    /// Any other error, which may or may not be due to these events.
    Failed,
}

/// Each but a note is answered by exactly one input, within a deadline. At most one lease call,
/// one report and one call for each run are under way at a time. The core does the retrying.
#[derive(Debug)]
pub enum Action {
    /// An encoded `LeaseRequest`.
    Lease(Bytes),
    Report(EventList),
    Call {
        run: RunId,
        urgency: Urgency,
        call: Call,
    },
    Note(Note),
}

/// Which call goes first when the API server is the bottleneck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Verdict,
    /// Stops a live pod, whose resources the launches behind it may need.
    Stop,
    Launch,
    Upkeep,
}

#[derive(Clone, Debug)]
pub enum Call {
    /// Replies with [`Reply::Pod`]: the new pod, or whichever pod holds its name. After any
    /// error but pushback the name was read and found free, since a refusal (for quota, say) can
    /// hide the pod that an earlier try created.
    Create { launch: Arc<Launch>, extras: PodExtras },
    /// Replies with [`Reply::Pod`].
    Patch { pod: PodRef, patch: Patch },
    /// Names the UID, and the version if given. Replies with [`Reply::Done`].
    Delete { pod: PodRef, version: Option<u64>, force: bool },
    /// Creates those of `objects` that the pod does not own yet, replacing any that an earlier pod
    /// of the job left under the name. Replies with [`Reply::Attached`] for all that it then owns.
    Attach { pod: PodRef, objects: Vec<Attachment> },
    /// Deletes the Services and Ingresses that the pod owns. Replies with [`Reply::Done`].
    Detach { pod: PodRef },
}

impl Call {
    /// The namespace and name of the pod that it is about.
    pub fn pod(&self) -> (&Text, &Text) {
        match self {
            Self::Create { launch, .. } => (&launch.namespace, &launch.pod_name),
            Self::Patch { pod, .. }
            | Self::Delete { pod, .. }
            | Self::Attach { pod, .. }
            | Self::Detach { pod } => (&pod.namespace, &pod.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodRef {
    pub namespace: Text,
    pub name: Text,
    pub uid: Text,
}

#[derive(Debug)]
pub enum Reply {
    Pod(Box<Pod>),
    Attached(Attached),
    Done,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attached {
    /// Services and Ingresses together.
    pub count: u32,
    /// The port and node port of each port of a `NodePort` Service.
    pub node_ports: Vec<(i32, i32)>,
    /// The backend port and host of each Ingress rule.
    pub hosts: Vec<(i32, Text)>,
}

/// Something for logs, metrics and people. Nothing depends on its delivery.
#[derive(Clone, Debug)]
pub enum Note {
    /// A decision became binding, `took` after the core saw what led to it.
    Decided {
        run: Identity,
        decision: Arc<Decision>,
        took: Duration,
    },
    /// The scheduler acknowledged a run's end, `took` after the core saw what led to it.
    /// A success has no decision.
    Ended {
        run: Identity,
        decision: Option<Arc<Decision>>,
        took: Duration,
    },
    Cancelled {
        run: Identity,
    },
    /// One of our pods was first seen, or changed its phase.
    Phase {
        queue: Text,
        phase: Phase,
    },
    Quarantined {
        node: Text,
        duration: Duration,
        reason: String,
    },
    Released {
        node: Text,
        reason: &'static str,
    },
    BreakerOpened {
        reason: String,
    },
    BreakerClosed {
        reason: &'static str,
    },
    /// Lease requests began, or ceased, to leave something out for their size.
    LeaseRequestFit(RequestSize),
    ForceDeleted {
        pool: Text,
    },
    /// A deleted pod went, this long after its grace period.
    Terminated {
        pool: Text,
        overdue: Duration,
    },
    /// Something that an operator should know of.
    Trouble {
        run: RunId,
        what: String,
    },
}
