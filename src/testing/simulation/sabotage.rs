//! Ways to break the executor, to show that the checks notice. Each rewrites what goes into or comes out of the core,
//! so that it behaves as if it lacked one safeguard, and the shipped code needs no switch.

use super::kubelet::Worker;
use super::scenario::Scenario;
use super::world::World;
use crate::armada::messages::proto::EventList;
use crate::armada::messages::proto::event_sequence::event::Event;
use crate::armada::scheduler::Received;
use crate::core::io::Input;
use crate::kubernetes::codec::call::{Call, Reply};
use crate::model::Phase;
use crate::model::state::{State, StateObject};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// Writes go by name alone.
    SkipUidGuard,
    /// A verdict is written whatever the pod's version has become.
    SkipVersionGuard,
    /// A verdict is written on its pod only after it has been reported.
    ReportBeforeMarking,
    /// A pending pod counts as never started once its deletion is under way.
    SkipLastWord,
    /// A gang member counts as stopped once its phase says so.
    TrustPhase,
    /// `holdPods` sets no finalizer.
    SkipFinalizer,
    /// A verdict counts as acknowledged when it was never sent.
    DropVerdicts,
    /// A leader goes on after its renewals have failed.
    SkipFence,
    /// The store takes a write and keeps no verdict.
    SkipStore,
    /// A new leader frees a pod's name while its predecessor's create may still land.
    IgnoreLateCreates,
    /// The store is given the whole verdict on a pod.
    StoreAppText,
    /// A requeue's number comes from the clock.
    ClockRequeues,
    /// Every requeue has the number of a gang's first.
    ForgetRequeues,
    /// A gang is requeued though one member's count is behind.
    UnevenRequeues,
}

impl Sabotage {
    /// Where the search for a failing seed begins. Some are too rare to look for from 0 each time.
    pub fn first_seed(self) -> u64 {
        match self {
            Self::SkipUidGuard => 870,
            Self::ReportBeforeMarking => 1_464,
            Self::StoreAppText => 2_909,
            Self::SkipStore => 6_264,
            Self::IgnoreLateCreates => 6_860,
            Self::SkipVersionGuard => 6_994,
            _ => 0,
        }
    }

    /// Spares the search for a failing seed those whose faults cannot bring it out.
    pub fn can_show_in(self, scenario: &Scenario) -> bool {
        let weather = scenario.weather;
        match self {
            Self::SkipUidGuard | Self::SkipVersionGuard => {
                weather.crash > 0 && weather.late_call > 5 && weather.failed_start > 0
            }
            Self::IgnoreLateCreates => weather.crash > 0 && weather.late_call > 5,
            Self::StoreAppText => scenario.has_store(),
            Self::ReportBeforeMarking => weather.crash > 0 && weather.failed_start > 0,
            Self::SkipLastWord
            | Self::ClockRequeues
            | Self::ForgetRequeues
            | Self::UnevenRequeues => weather.failed_start > 0,
            Self::SkipFence => weather.disaster > 0,
            Self::SkipStore => scenario.has_store() && weather.crash > 0 && weather.admission > 0,
            Self::TrustPhase | Self::SkipFinalizer | Self::DropVerdicts => true,
        }
    }
}

impl World {
    pub fn tamper_with_marks_at_crash(&mut self) {
        for pod in self
            .api
            .pods
            .values_mut()
            .filter(|_| self.sabotage == Some(Sabotage::ReportBeforeMarking))
        {
            if pod.phase.is_terminal() && !pod.annotations.end_reported() {
                pod.annotations.decision.take_if(|decision| decision.outcome.ends_run());
            }
        }
    }

    pub fn tamper_with_call(&mut self, call: &mut Call) {
        let Some(sabotage) = self.sabotage else { return };
        match (sabotage, call) {
            (Sabotage::SkipUidGuard, Call::Patch { pod, .. } | Call::Delete { pod, .. }) => {
                if let Some(holder) = self.api.pods.get(&pod.name) {
                    pod.uid = holder.uid.clone();
                }
            }
            (Sabotage::SkipVersionGuard, Call::Patch { patch, .. }) if patch.decision.is_some() => {
                patch.version = None;
            }
            (Sabotage::SkipFinalizer, Call::Create { extras, .. }) => extras.finalizer = false,
            (Sabotage::SkipFinalizer, Call::Patch { patch, .. })
                if patch.decision.is_none() && patch.finalizer == Some(true) =>
            {
                patch.finalizer = None;
            }
            _ => {}
        }
    }

    pub fn tamper_with_input(&mut self, input: &mut Input) {
        let (Input::Pod(pod) | Input::Answer { result: Ok(Reply::Pod(pod)), .. }) = input else {
            return;
        };
        let is_pending =
            pod.phase == Phase::Pending && pod.containers.iter().all(|it| it.started().is_none());
        let pretends_stopped = match self.sabotage {
            Some(Sabotage::SkipLastWord) => is_pending && pod.deletion.is_some(),
            Some(Sabotage::TrustPhase) => pod.reason == "DeadlineExceeded",
            _ => false,
        };
        if pretends_stopped {
            let mut worker = Worker::admit(pod, self.now);
            worker.terminate(137, self.now);
            worker.write_status(pod);
        }
    }

    pub fn tamper_with_state(&self, state: &mut StateObject) {
        if self.sabotage == Some(Sabotage::SkipStore) {
            let serial = State::decode(&state.text).unwrap().serial;
            state.text = State { serial, ..State::default() }.encode();
        }
        if self.sabotage == Some(Sabotage::StoreAppText) {
            let mut stored = State::decode(&state.text).unwrap();
            for pod in self.api.pods.values() {
                let whole = pod.identity.as_ref().zip(pod.annotations.decision.as_ref());
                if let Some((id, whole)) = whole {
                    stored.verdicts.entry(id.run.clone()).and_modify(|it| *it = whole.clone());
                }
            }
            state.text = stored.encode();
        }
    }

    pub fn tamper_with_report(&mut self, list: &mut EventList) {
        let events = list.events.iter_mut().flat_map(|sequence| &mut sequence.events);
        for (index, event) in events.enumerate() {
            let Some(Event::JobRequeued(requeue)) = &mut event.event else { continue };
            let number = &mut requeue.update_sequence_number;
            match self.sabotage {
                Some(Sabotage::ClockRequeues) => *number += self.elapsed().as_secs() as i32,
                Some(Sabotage::ForgetRequeues) => *number = 2,
                // With the first executor, the number alone would give it away.
                Some(Sabotage::UnevenRequeues) if index == 0 && self.terms > 1 => *number -= 2,
                _ => {}
            }
        }
        for sequence in
            list.events.iter_mut().filter(|_| self.sabotage == Some(Sabotage::DropVerdicts))
        {
            sequence.events.retain(|event| {
                Received::new(event.clone(), Default::default()).kind.end().is_none()
            });
        }
    }
}
