//! The life of a pod: the steps of its start, each of which a fault may stop, and its app.

use std::time::Duration;

use fastrand::Rng;
use smol_str::format_smolstr;

use super::armada::Pending;
use super::events::Recorder;
use super::executors::node_name;
use super::faults::{
    CRASH, Cause, Fault, HUNG_MOUNT, SILENCE, SLOW_MOUNT, Stage, Symptom, Victims,
};
use super::ledger::Culprit;
use super::workload::{GPUS_PER_NODE, log_normal, seconds};
use super::world::{Happening, World};
use crate::model::{ContainerState, Text, Time, Uid, digest};
use crate::testing::simulation::api::whole_seconds;
use crate::testing::simulation::kubelet::Worker;

/// How long a gang's member waits for the others before it exits, as PyTorch's does over NCCL.
const RENDEZVOUS: Duration = Duration::from_mins(10);
/// A kubelet reports a mount that hangs only once it has timed out.
pub const MOUNT_TIMEOUT: Duration = Duration::from_mins(2);
const MAX_MOUNT_BACKOFF: Duration = Duration::from_secs(122);
const MAX_PULL_BACKOFF: Duration = Duration::from_mins(5);
/// From a node's falling silent until its pods are evicted, and the executor gives them up.
const EVICTION: Duration = Duration::from_secs(50 + 300 + 35);
const BUGGY_APPS_LIFE: Duration = Duration::from_secs(3);
const MOMENT: Duration = Duration::from_millis(500);
const NETWORK_NOT_DESTROYED: &str = "error killing pod: failed to \"KillPodSandbox\" for \"1f\" with KillPodSandboxError: \
    \"rpc error: code = Unknown desc = failed to destroy network for sandbox: dial unix /run/cni.sock: connect: connection refused\"";

pub struct Life {
    pub run: usize,
    job: usize,
    pub node: usize,
    /// Its name and UID in the API server. The model of Armada's executor makes no object.
    pub object: Option<(Text, Uid, Worker)>,
    /// What that model sees instead, while the pod is pending.
    pub pending: Option<Pending>,
    /// When a fault first stopped it, and how often.
    pub stuck: Option<(Duration, u32)>,
    is_running: bool,
    /// Its app has died or hangs, and so will not succeed.
    is_doomed: bool,
    is_stopping: bool,
    /// By a scheduling gate.
    pub is_held: bool,
    pulled: bool,
    /// Its kubelet has tried to make one, and so has to tear it down.
    has_sandbox: bool,
    /// The end of a sync that has only the start left to do. A deletion does not interrupt it.
    sync_ends: Duration,
    /// The fault that has doomed its app.
    killer: Option<usize>,
    pub events: Recorder,
}

#[derive(Clone, Copy)]
pub enum Step {
    Try(Stage),
    /// The kubelet reports a mount that has timed out.
    TimeOut(Symptom),
    /// The kubelet syncs a pod whose pull is in back-off until this time.
    BackOff(Symptom, Duration),
    /// A slow mount is done.
    Mounted,
    Pulled,
    /// The rest of its gang has not come.
    GiveUp,
    /// This fault kills the app, unless it has been mended.
    Kill(usize),
    /// The app succeeds, or fails in this way.
    Exit(Option<Symptom>),
    Stop,
    /// Armada's executor looks at the pending pod.
    Check,
}

fn exit(worker: &mut Worker, death: Option<Symptom>, now: Time) {
    worker.exit(0, death.is_some().into(), now);
    let state = worker.containers[0].status.as_mut().map(|status| &mut status.state);
    if let (Some(ContainerState::Terminated(end)), Some(death)) = (state, death) {
        end.message = Text::new_static(death.message);
    }
}

impl World<'_> {
    /// Returns the pod's number.
    pub fn create_pod(&mut self, run: usize) -> usize {
        let (job, node) = (self.scheduler.runs[run].job, self.scheduler.runs[run].node);
        self.created += 1;
        self.scheduler.jobs[job].pods += 1;
        let life = Life {
            run,
            job,
            node,
            object: None,
            pending: None,
            stuck: None,
            is_running: false,
            is_doomed: false,
            is_stopping: false,
            is_held: false,
            pulled: false,
            has_sandbox: false,
            sync_ends: Duration::ZERO,
            killer: None,
            events: Recorder::new(self.time()),
        };
        self.lives.insert(self.created, life);
        self.after(MOMENT / 2, Happening::Pod(self.created, Step::Try(Stage::Bind)));
        self.created
    }

    pub fn stop_pod(&mut self, pod: usize) {
        if let Some(life) = self.lives.get_mut(&pod).filter(|life| !life.is_stopping) {
            life.is_stopping = true;
            let (run, syncing) = (life.run, life.sync_ends.saturating_sub(self.now));
            self.record(|it| it.see_stop(run));
            self.after(syncing + MOMENT * 2, Happening::Pod(pod, Step::Stop));
        }
    }

    pub fn kill_running_apps(&mut self, number: usize) {
        let fault = self.scene.faults[number];
        let is_hit = |life: &Life| life.is_running && self.is_victim(life, &fault);
        let hit = self.lives.iter().filter(|(_, life)| is_hit(life));
        let mut pods: Vec<usize> = hit.map(|(pod, _)| *pod).collect();
        pods.sort_unstable();
        pods.into_iter().for_each(|pod| self.advance(pod, Step::Kill(number)));
    }

    fn is_victim(&self, life: &Life, fault: &Fault) -> bool {
        let set = self.set_of(life.job);
        fault.reaches(life.node, set.pool)
            && match fault.victims {
                Victims::Nobody => false,
                Victims::UsersOfOneGpu => {
                    Self::chance(life.job, usize::MAX).u32(..GPUS_PER_NODE) < set.gpus
                }
                Victims::GangMembers => set.is_gang,
                Victims::All => true,
            }
    }

    /// The app fails after `delay`, and the rest of its gang hang until they time out.
    fn doom(&mut self, pod: usize, delay: Duration, death: Symptom) {
        let job = self.life(pod).job;
        let gang = &mut self.submitted[self.scheduler.jobs[job].set];
        gang.waiting.retain(|it| *it != pod);
        let others = std::mem::take(&mut gang.working).into_iter().filter(|it| *it != pod);
        for (pod, delay, death) in
            others.map(|it| (it, RENDEZVOUS, CRASH)).chain([(pod, delay, death)])
        {
            self.lives.entry(pod).and_modify(|life| life.is_doomed = true);
            self.after(delay, Happening::Pod(pod, Step::Exit(Some(death))));
        }
    }

    pub fn advance(&mut self, pod: usize, step: Step) {
        let Some(life) = self.lives.get(&pod) else { return };
        let (job, node, run) = (life.job, life.node, life.run);
        match step {
            Step::Stop if self.is_silent(node) => {
                self.after(self.rest_of_silence(node), Happening::Pod(pod, step));
            }
            Step::Stop if life.has_sandbox && self.lacks_network_plugin(node) => {
                self.record(|it| it.log(format_args!("run {run}: FailedKillPod")));
                self.emit(pod, None, true, "FailedKillPod", NETWORK_NOT_DESTROYED);
                self.after(self.until_next_sync(pod), Happening::Pod(pod, step));
            }
            Step::Stop => {
                self.record(|it| it.log(format_args!("run {run}: its pod has stopped")));
                self.work(pod, |worker, now| worker.terminate(137, now));
                self.remove_stopped(pod);
            }
            Step::Try(stage) if life.is_stopping && self.now <= life.sync_ends => {
                if self.obstacle(job, node, stage).is_none() {
                    self.pass(pod, stage);
                }
            }
            _ if life.is_stopping || life.is_held => {}
            Step::Try(stage) => {
                // No sign of a mount comes before the pull's first event.
                if stage == Stage::Pull && life.stuck.is_none() && self.set_of(job).claim.is_some()
                {
                    self.record(|it| it.see_pass(run, Stage::Mount));
                }
                self.life(pod).has_sandbox |= stage == Stage::Sandbox;
                match self.obstacle(job, node, stage) {
                    Some((symptom, culprit)) => self.fail(pod, symptom, culprit),
                    None => self.pass(pod, stage),
                }
            }
            Step::BackOff(_, until) if until <= self.now => {
                self.advance(pod, Step::Try(Stage::Pull));
            }
            Step::BackOff(symptom, _) => {
                self.show_back_off(pod, symptom);
                self.after(self.until_next_sync(pod), Happening::Pod(pod, step));
            }
            Step::Mounted => {
                self.record(|it| it.see_failure_again(run));
                self.pass(pod, Stage::Mount);
            }
            Step::TimeOut(symptom) => {
                self.record(|it| it.see_failure_again(run));
                self.warn(pod, symptom);
                self.advance(pod, Step::Try(Stage::Mount));
            }
            Step::Pulled => {
                let image = self.set_of(job).image;
                if self.scene.as_drill.is_none() {
                    self.images[node].insert(image);
                }
                self.life(pod).pulled = true;
                self.tell(pod, "Pulled", "Successfully pulled image \"app\" in 1s");
                self.record(|it| it.see_pass(run, Stage::Pull));
                self.finish_sync_in(pod, MOMENT * 2);
                self.after(MOMENT * 2, Happening::Pod(pod, Step::Try(Stage::Config)));
            }
            Step::GiveUp => {
                let waiting = &mut self.submitted[self.scheduler.jobs[job].set].waiting;
                if let Some(place) = waiting.iter().position(|it| *it == pod) {
                    waiting.remove(place);
                    self.advance(pod, Step::Exit(Some(CRASH)));
                }
            }
            Step::Kill(fault) if life.is_running && self.active_faults.contains(&fault) => {
                let killer = self.scene.faults[fault];
                if !life.is_doomed {
                    self.count_obstacle(life.run, CRASH, (killer.cause, Some(fault)));
                }
                self.life(pod).killer = Some(fault);
                let unseen = if killer.symptom == SILENCE { EVICTION } else { Duration::ZERO };
                self.doom(pod, unseen.min(killer.until - self.now), killer.death());
            }
            Step::Exit(None) if life.is_doomed => {}
            Step::Exit(death) if life.is_running => {
                let killer = life.killer;
                self.record(|it| match death {
                    Some(death) => it.see_failure(run, death, killer),
                    None => it.see_pass(run, Stage::App),
                });
                self.life(pod).is_running = false;
                self.work(pod, |worker, now| exit(worker, death, now));
                self.armada_sees_end(pod, death);
            }
            Step::Check => self.armada_checks(pod),
            Step::Exit(_) | Step::Kill(_) => {}
        }
    }

    pub fn life(&mut self, pod: usize) -> &mut Life {
        self.lives.get_mut(&pod).unwrap()
    }

    /// The same for a job and a node under every executor.
    fn chance(job: usize, salt: usize) -> Rng {
        Rng::with_seed(digest((job, salt)))
    }

    /// The model of Armada's executor is spared this race.
    fn finish_sync_in(&mut self, pod: usize, time: Duration) {
        let (end, life) = (self.now + time, self.life(pod));
        if life.object.is_some() {
            life.sync_ends = end;
        }
    }

    /// After a sync that failed.
    pub fn until_next_sync(&self, salt: usize) -> Duration {
        seconds(10.0 + 5.0 * Self::chance(salt, self.now.as_millis() as usize).f64())
    }

    fn rest_of_silence(&self, node: usize) -> Duration {
        let silences = self.faults_on(node).filter(|(_, it)| it.symptom == SILENCE);
        silences.map(|(_, it)| it.until - self.now).max().unwrap_or_default()
    }

    fn obstacle(&self, job: usize, node: usize, stage: Stage) -> Option<(Symptom, Culprit)> {
        let set = self.set_of(job);
        let is_needed = |symptom: &Symptom| match stage {
            Stage::Mount => set.claim.is_some() || symptom.accuses_job(),
            Stage::Pull => !self.images[node].contains(&set.image),
            _ => true,
        };
        let faults =
            self.faults_reaching(node).filter(|(_, it)| it.queue.is_none_or(|it| it == set.queue));
        let faults = faults.map(|(number, it)| (it.symptom, (it.cause, Some(number))));
        let flaw = set.flaw.map(|flaw| (flaw, (Cause::Job, None)));
        flaw.into_iter()
            .chain(faults)
            .find(|(symptom, ..)| symptom.stage == stage && is_needed(symptom))
    }

    fn pass(&mut self, pod: usize, stage: Stage) {
        let Life { job, node, run, .. } = *self.life(pod);
        if let Some((since, _)) = self.life(pod).stuck.take() {
            self.count_delay(run, since);
            self.record(|it| it.see_recovery(run));
        }
        let now = self.now;
        self.life(pod).pending.iter_mut().for_each(|it| it.pass(stage, now));
        let (set, mut chance) = (self.set_of(job), Self::chance(job, node));
        let (delay, next) = match stage {
            Stage::Bind => {
                self.edit_object(pod, |pod| pod.node = Some(node_name(node)));
                (MOMENT, Step::Try(Stage::Admit))
            }
            Stage::Admit => {
                self.work(pod, |worker, now| worker.admitted = whole_seconds(now));
                (MOMENT, Step::Try(Stage::Mount))
            }
            Stage::Mount if set.claim.is_some() && self.scene.as_drill.is_none() => {
                (log_normal(&mut chance, 4.0, 0.5), Step::Try(Stage::Sandbox))
            }
            Stage::Mount => (Duration::ZERO, Step::Try(Stage::Sandbox)),
            Stage::Sandbox => {
                if self.images[node].contains(&set.image) {
                    self.finish_sync_in(pod, MOMENT * 4);
                }
                (MOMENT * 2, Step::Try(Stage::Pull))
            }
            Stage::Pull if self.images[node].contains(&set.image) => {
                self.tell(pod, "Pulled", "Container image \"app\" already present on machine");
                (MOMENT * 2, Step::Try(Stage::Config))
            }
            Stage::Pull => {
                self.tell(pod, "Pulling", "Pulling image \"app\"");
                (log_normal(&mut chance, set.pull.as_secs_f64(), 0.3), Step::Pulled)
            }
            Stage::Config => return self.advance(pod, Step::Try(Stage::Start)),
            Stage::Start | Stage::App => return self.start(pod),
        };
        self.after(delay, Happening::Pod(pod, next));
    }

    fn fail(&mut self, pod: usize, symptom: Symptom, culprit: Culprit) {
        let now = self.now;
        let life = self.life(pod);
        let (run, node, (_, tries)) = (life.run, life.node, life.stuck.get_or_insert((now, 0)));
        *tries += 1;
        let tries = *tries;
        if tries == 1 {
            self.count_obstacle(run, symptom, culprit);
        }
        self.record(|it| it.see_failure(run, symptom, culprit.1));
        let Symptom { stage, reason, message } = symptom;
        let (pause, next) = match stage {
            _ if symptom == SILENCE => (self.rest_of_silence(node), Step::Try(stage)),
            Stage::Admit => {
                self.work(pod, |worker, now| worker.refuse((reason, message), now));
                return self.armada_sees_end(pod, Some(symptom));
            }
            Stage::Start | Stage::App => {
                self.work(pod, |worker, now| worker.fail_start(0, message, now));
                return self.armada_sees_end(pod, Some(symptom));
            }
            Stage::Mount if symptom == HUNG_MOUNT => (MOUNT_TIMEOUT, Step::TimeOut(symptom)),
            Stage::Mount if symptom == SLOW_MOUNT => {
                (culprit.1.map_or(MOMENT, |it| self.scene.faults[it].delay), Step::Mounted)
            }
            Stage::Mount => {
                ((MOMENT / 2 * (1 << tries.min(9))).min(MAX_MOUNT_BACKOFF), Step::Try(stage))
            }
            Stage::Bind => (seconds(60.0), Step::Try(stage)),
            Stage::Sandbox => (self.until_next_sync(pod), Step::Try(stage)),
            Stage::Config => {
                self.work(pod, |worker, _| worker.wait(0, reason, message));
                (self.until_next_sync(pod), Step::Try(stage))
            }
            Stage::Pull => {
                self.tell(pod, "Pulling", "Pulling image \"app\"");
                self.work(pod, |worker, _| worker.wait(0, reason, message));
                let back_off = (seconds(5.0) * (1 << tries.min(6))).min(MAX_PULL_BACKOFF);
                let sync = if tries == 1 { seconds(2.0) } else { self.until_next_sync(pod) };
                (sync, Step::BackOff(symptom, now + back_off))
            }
        };
        if ![SILENCE, HUNG_MOUNT, SLOW_MOUNT].contains(&symptom) {
            self.warn(pod, symptom);
        }
        self.after(pause, Happening::Pod(pod, next));
    }

    fn start(&mut self, pod: usize) {
        let life = self.life(pod);
        (life.is_running, life.pending) = (true, None);
        let (job, run, pulled) = (life.job, life.run, life.pulled);
        self.work(pod, |worker, now| worker.start(0, now));
        self.count_start(run, pulled);
        self.record(|it| it.see_pass(run, Stage::Start));
        let (set, number) = (self.set_of(job), self.scheduler.jobs[job].set);
        if set.flaw == Some(CRASH) {
            self.count_obstacle(run, CRASH, (Cause::Job, None));
            return self.doom(pod, BUGGY_APPS_LIFE, CRASH);
        }
        let killer = self.faults_now().find(|(_, it)| self.is_victim(&self.lives[&pod], it));
        if let Some((number, fault)) = killer {
            self.after(fault.kills_after, Happening::Pod(pod, Step::Kill(number)));
        }
        if self.scene.as_drill.is_some() {
            return self.after(set.length, Happening::Pod(pod, Step::Exit(None)));
        }
        let waiting = &mut self.submitted[number].waiting;
        waiting.push(pod);
        if set.is_gang && waiting.len() < set.jobs {
            return self.after(RENDEZVOUS, Happening::Pod(pod, Step::GiveUp));
        }
        let pods = std::mem::take(waiting);
        if set.is_gang {
            self.submitted[number].working.clone_from(&pods);
        }
        for pod in pods {
            let Some(&Life { job, run, .. }) = self.lives.get(&pod) else { continue };
            self.count_work(run);
            let spread = if set.is_gang { 0.0 } else { 0.3 };
            let length = log_normal(&mut Self::chance(job, 0), set.length.as_secs_f64(), spread);
            self.after(length, Happening::Pod(pod, Step::Exit(None)));
        }
    }

    fn tell(&mut self, pod: usize, reason: &'static str, message: &'static str) {
        self.life(pod).pending.iter_mut().for_each(|it| it.hear(message));
        let run = self.life(pod).run;
        self.record(|it| it.see_progress(run));
        self.emit(pod, Some(0), false, reason, message);
    }

    fn warn(&mut self, pod: usize, symptom: Symptom) {
        self.life(pod).pending.iter_mut().for_each(|it| it.warn(symptom));
        match symptom.stage {
            Stage::Pull | Stage::Config => self.emit(pod, Some(0), true, "Failed", symptom.message),
            _ => self.emit(pod, None, true, symptom.reason, symptom.message),
        }
    }

    fn show_back_off(&mut self, pod: usize, cause: Symptom) {
        const BACK_OFF: &str = "Back-off pulling image \"app\"";
        self.emit(pod, Some(0), false, "BackOff", BACK_OFF);
        self.emit(pod, Some(0), true, "Failed", "Error: ImagePullBackOff");
        self.work(pod, |worker, _| {
            let message = format_smolstr!("{BACK_OFF}: ErrImagePull: {}", cause.message);
            let state = ContainerState::Waiting { reason: "ImagePullBackOff".into(), message };
            worker.containers[0].status.as_mut().unwrap().state = state;
        });
    }

    fn emit(
        &mut self,
        pod: usize,
        container: Option<usize>,
        warning: bool,
        reason: &'static str,
        message: &'static str,
    ) {
        let now = self.time();
        if let Some((_, _, worker)) = &mut self.life(pod).object {
            worker.emit(container, warning, reason, message, now);
        }
        self.publish_events(pod);
    }

    /// Has the kubelet act, then sends its events and the status.
    fn work(&mut self, pod: usize, act: impl FnOnce(&mut Worker, Time)) {
        let now = self.time();
        if let Some(Life { object: Some((name, uid, worker)), .. }) = self.lives.get_mut(&pod) {
            act(worker, now);
            self.api.edit(name, uid, |stored| worker.write_status(stored));
        }
        self.publish_events(pod);
    }
}
