//! A run's pod, and what the core remembers about it.

use super::attachments::Attachments;
use crate::core::gang::Wish;
use crate::core::io::PodRef;
use crate::model::{Pod, Ran, Time};
use crate::rules::progress;

pub struct Tracked {
    /// Its latest state, which is its last once it is gone.
    pub pod: Pod,
    pub gone: Option<Gone>,
    /// When this process sent its create.
    pub launched: Option<Time>,
    pub ran: Ran,
    pub ran_since: Time,
    /// It ended without the kubelet's last word, or with a start cut off, so its app may have run.
    pub in_doubt: bool,
    /// Its phase is terminal, but its kubelet may still be stopping an app whose status it dropped.
    pub is_winding_down: bool,
    /// When it was first seen to have ended.
    pub ended_since: Option<Time>,
    /// It was seen in a terminal phase while nobody was deleting it.
    pub ended_before_deletion: bool,
    /// Its start, or its failure to start, has been counted toward quarantine and the breaker.
    pub start_counted: bool,
    pub failure_counted: bool,
    /// It was stuck while the breaker was open, which must not cost the job anything later either.
    pub met_outage: bool,

    /// A write found this version outdated. The watch will bring the news.
    pub outdated: bool,
    /// The API server refuses every mark, so decisions are kept in memory alone.
    pub unmarkable: bool,
    pub refused_at: Time,
    /// When the present series of refused writes began.
    pub refused_since: Option<Time>,
    /// Why the API server will not let it be deleted.
    pub undeletable: Option<String>,
    /// When it was first seen with nothing left to keep it but a delete that was cut short.
    pub half_deleted_since: Option<Time>,
    /// When its Services and Ingresses first could not be made.
    pub attach_failed_since: Option<Time>,
    /// This state is from before the list that is under way, which therefore outranks it.
    pub predates_list: bool,
    /// It is gone, and the mark in its last state has been taken in.
    pub decides_in_memory: bool,
    /// A deletion went through, and whether it was forced.
    pub deleted: Option<bool>,
    /// When its removal began, to make room for a replacement.
    pub making_room: Option<Time>,
    /// It has to go once its run is cancelled, for its name or for the cap on finished pods.
    pub evicted: bool,
    /// A later run of the job waits for its name.
    pub is_superseded: bool,
    pub attachments: Attachments,

    pub wish: Option<Wish>,
    pub doom: Option<String>,
    /// It has stopped for a gang's restart, and nothing in how it exited fails the gang.
    pub stopped_cleanly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gone {
    /// The watch delivered its last state.
    Deleted,
    /// It was absent from a list, and may have done anything since it was last seen.
    Missing,
}

/// Where a state of a pod came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Watch,
    Answer,
}

impl Tracked {
    pub fn new(pod: Pod, launched: Option<Time>, now: Time) -> Self {
        Self {
            ended_before_deletion: pod.phase.is_terminal() && pod.deletion.is_none(),
            ran: progress(&pod, &[], Ran::Nothing).ran,
            pod,
            gone: None,
            launched,

            ran_since: now,
            in_doubt: false,
            is_winding_down: false,
            ended_since: None,
            start_counted: false,
            failure_counted: false,
            met_outage: false,
            outdated: false,
            unmarkable: false,
            refused_since: None,
            undeletable: None,
            half_deleted_since: None,
            attach_failed_since: None,
            predates_list: false,
            refused_at: now,
            decides_in_memory: false,
            deleted: None,
            making_room: None,
            evicted: false,
            is_superseded: false,
            attachments: Attachments::default(),
            wish: None,
            doom: None,
            stopped_cleanly: false,
        }
    }

    /// Returns whether the state is news. One that an answer has overtaken still counts as evidence.
    pub fn update(&mut self, pod: Pod, source: Source, now: Time) -> bool {
        let ran = self.ran;
        self.raise_ran(progress(&pod, &[], ran).ran, now);
        self.ended_before_deletion |= pod.phase.is_terminal() && pod.deletion.is_none();
        let is_newer = pod.version == 0 || pod.version > self.pod.version;
        let is_listed = source == Source::Watch && std::mem::take(&mut self.predates_list);
        if self.gone.is_some() || !(is_newer || (is_listed && (self.outdated || pod != self.pod))) {
            return self.ran > ran;
        }
        (self.pod, self.outdated, self.predates_list) = (pod, false, false);
        true
    }

    pub fn raise_ran(&mut self, ran: Ran, now: Time) {
        if ran > self.ran {
            (self.ran, self.ran_since) = (ran, now);
        }
    }

    pub fn reference(&self) -> PodRef {
        let Pod { namespace, name, uid, .. } = &self.pod;
        PodRef { namespace: namespace.clone(), name: name.clone(), uid: uid.clone() }
    }

    /// The API server binds no pod that is being deleted, so no kubelet ever saw this one, or will.
    pub fn ended_unbound(&self) -> bool {
        self.pod.node.is_none() && (self.pod.deletion.is_some() || self.gone == Some(Gone::Deleted))
    }

    pub fn has_ended(&self) -> bool {
        self.pod.phase.is_terminal() || self.gone.is_some() || self.ended_unbound()
    }

    /// Nothing of it runs any more, for certain.
    pub fn has_stopped(&self) -> bool {
        self.ended_unbound() || (self.pod.has_stopped() && !self.in_doubt && !self.is_winding_down)
    }

    pub fn is_deleting(&self) -> bool {
        self.pod.deletion.is_some() || self.deleted.is_some()
    }

    pub fn worst_ran(&self) -> Ran {
        if self.in_doubt { Ran::App } else { self.ran }
    }
}
