//! A lease request, put together from encoded nodes and cut to the size that the scheduler accepts.
//!
//! The request is also the heartbeat, and after an hour without one every run of the cluster
//! expires. So usage gives way first and whole nodes next, but never a run's id: the scheduler
//! would lease that run again.

use std::collections::HashSet;
use std::fmt;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint, key_len};
use serde::{Deserialize, Serialize};

use super::capacity::Described;
use crate::armada::messages::proto::{LeaseRequest, MAX_REQUEST_BYTES, NodeInfo};
use crate::config::Config;
use crate::model::{RunId, Text};

/// What has been left out returns only below this size, or it would come and go with every run.
const RECOVERY_BYTES: usize = MAX_REQUEST_BYTES / 100 * 99;

const NODES_FIELD: u32 = 5;
const UNASSIGNED_FIELD: u32 = 8;

pub struct NodeEntry<'a> {
    pub described: &'a Described,
    pub node_type: &'a Text,
    pub schedulable: bool,
    /// The runs that `described` lists.
    pub runs: Vec<&'a RunId>,
}

/// How large a request is, and what was left out to make it so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestSize {
    pub bytes: usize,
    pub omits_usage: bool,
    pub omitted_nodes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    WithoutUsage,
    WithoutSomeNodes,
    /// The ids of the runs alone are past the limit.
    TooLarge,
}

impl RequestSize {
    pub fn fit(&self) -> Fit {
        match self {
            Self { bytes, .. } if *bytes > MAX_REQUEST_BYTES => Fit::TooLarge,
            Self { omitted_nodes: 1.., .. } => Fit::WithoutSomeNodes,
            Self { omits_usage: true, .. } => Fit::WithoutUsage,
            _ => Fit::Whole,
        }
    }
}

impl fmt::Display for RequestSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fit() {
            Fit::Whole => write!(f, "Lease requests fit the scheduler's 4 MiB whole"),
            Fit::WithoutUsage => write!(
                f,
                "Lease requests leave out the queues' usage to fit the scheduler's 4 MiB; only \
                 the scheduler's metrics read it"
            ),
            Fit::WithoutSomeNodes => write!(
                f,
                "Lease requests leave out {} of the nodes to fit the scheduler's 4 MiB, and those \
                 get no new jobs; shorten kubernetes.trackedNodeLabels or split the cluster",
                self.omitted_nodes
            ),
            Fit::TooLarge => write!(
                f,
                "The ids of the runs alone exceed the scheduler's 4 MiB, so it refuses every \
                 heartbeat and expires all runs after an hour; stop some jobs' pods"
            ),
        }
    }
}

/// Of a string or a message, with its key and its length.
fn field_len(field: u32, content: usize) -> usize {
    key_len(field) + encoded_len_varint(content as u64) + content
}

impl NodeEntry<'_> {
    /// Protobuf merges messages that are laid end to end, so only nodes that changed are encoded.
    fn parts<'a>(&'a self, with_usage: bool, unschedulable: &'a [u8]) -> [&'a [u8]; 3] {
        let usage = if with_usage { &*self.described.usage } else { &[] };
        [&self.described.essentials, usage, if self.schedulable { &[] } else { unschedulable }]
    }
}

fn content_len(parts: [&[u8]; 3]) -> usize {
    parts.iter().map(|part| part.len()).sum()
}

/// `last` is the fit of the request before this one.
pub fn encode(
    config: &Config,
    nodes: &[NodeEntry],
    unassigned: Vec<String>,
    max_jobs: usize,
    last: Fit,
) -> (Bytes, RequestSize) {
    let mut rest = LeaseRequest {
        executor_id: config.application.cluster_id.clone(),
        pool: config.application.pool.clone(),
        unassigned_job_run_ids: unassigned,
        max_jobs_to_lease: u32::try_from(max_jobs).unwrap_or(u32::MAX),
        ..Default::default()
    };
    let flag = NodeInfo { unschedulable: true, ..Default::default() }.encode_to_vec();
    let len = |node: &NodeEntry, with_usage| {
        field_len(NODES_FIELD, content_len(node.parts(with_usage, &flag)))
    };
    let [whole, bare] = [true, false].map(|with_usage| {
        rest.encoded_len() + nodes.iter().map(|node| len(node, with_usage)).sum::<usize>()
    });
    let threshold = |fit| if last >= fit { RECOVERY_BYTES } else { MAX_REQUEST_BYTES };
    let omits_usage = whole > bare && whole > threshold(Fit::WithoutUsage);
    let omitted = match bare > threshold(Fit::WithoutSomeNodes) {
        true => nodes_to_omit(nodes, bare, |node| len(node, false)),
        false => HashSet::new(),
    };

    let mut encoded = Vec::with_capacity(if omits_usage { bare } else { whole });
    for (index, node) in nodes.iter().enumerate() {
        if omitted.contains(&index) {
            rest.unassigned_job_run_ids.extend(node.runs.iter().map(ToString::to_string));
            continue;
        }
        let parts = node.parts(!omits_usage, &flag);
        encode_key(NODES_FIELD, WireType::LengthDelimited, &mut encoded);
        encode_varint(content_len(parts) as u64, &mut encoded);
        parts.iter().for_each(|part| encoded.extend_from_slice(part));
    }
    encoded.extend(rest.encode_to_vec());
    let size = RequestSize { bytes: encoded.len(), omits_usage, omitted_nodes: omitted.len() };
    (encoded.into(), size)
}

/// The indexes of the nodes that the scheduler will miss least, or none if no choice would fit.
///
/// Idle nodes go first, and of those the unschedulable. One node of each type and pool goes last,
/// since the scheduler rejects a job that fits no node it knows.
fn nodes_to_omit(
    nodes: &[NodeEntry],
    mut bytes: usize,
    len: impl Fn(&NodeEntry) -> usize,
) -> HashSet<usize> {
    let mut kinds = HashSet::new();
    let mut order: Vec<_> = (nodes.iter().enumerate())
        .map(|(index, node)| {
            let is_first_of_kind = kinds.insert((node.node_type, &node.described.pool));
            (is_first_of_kind, !node.runs.is_empty(), node.schedulable, index)
        })
        .collect();
    order.sort_unstable();
    let mut omitted = HashSet::new();
    for (.., index) in order {
        if bytes <= RECOVERY_BYTES {
            break;
        }
        let node = &nodes[index];
        bytes += node.runs.iter().map(|run| field_len(UNASSIGNED_FIELD, run.len())).sum::<usize>();
        bytes -= len(node);
        omitted.insert(index);
    }
    if bytes <= MAX_REQUEST_BYTES { omitted } else { HashSet::new() }
}
