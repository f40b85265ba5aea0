//! The life of a pod: created, bound, run by a kubelet that learns and tells things late, and stopped.

use std::time::Duration;

use super::api::{Change, GRACE_SECONDS, whole_seconds};
use super::describe;
use super::disasters::Health;
use super::executor::skewed;
use super::kubelet::{DRIVER_BROKEN, GPU_LOST, LAST_WORDS, NO_EXECUTABLE, Worker};
use super::referee::Facts;
use super::scenario::{Flaw, HOPELESS, Shape};
use super::world::{Happening, World};
use crate::kubernetes::codec::launch::{Launch, PodExtras};
use crate::model::{
    Annotations, Container, ContainerKind, ContainerState, Declared, Identity, Pod, RunId, Text,
    Time, Uid,
};

pub struct Life {
    pub uid: Uid,
    pub name: Text,
    pub job: usize,
    pub run: RunId,
    /// The machine that its lease selects.
    pub machine: usize,
    pub generation: Option<u32>,
    pub attachments: u32,
    pub worker: Option<Worker>,
    pub stopping: bool,
    pub removed_at: Option<Time>,
    pub facts: Facts,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Bind,
    /// The kubelet looks at the pod as the API server has it.
    Sync,
    Start(usize),
    Exit(usize, i32),
    Stopped,
    Publish,
    /// Another controller drops its finalizer.
    Release,
}

pub fn index_of(uid: &str) -> usize {
    uid["pod-".len()..].parse().unwrap()
}

impl World {
    pub fn life_mut(&mut self, uid: &str) -> &mut Life {
        &mut self.lives[index_of(uid)]
    }

    pub fn stored(&self, pod: usize) -> Option<&Pod> {
        self.api.get(&self.lives[pod].name, &self.lives[pod].uid)
    }

    pub fn edit(&mut self, pod: usize, change: impl FnOnce(&mut Pod)) {
        self.api.edit(&self.lives[pod].name, &self.lives[pod].uid, change);
    }

    pub fn soon(&mut self, pod: usize, step: Step) {
        let delay = self.dice.lag(self.weather.slow_kubelet) + Duration::from_millis(100);
        self.after(delay, Happening::Pod(pod, step));
    }

    pub fn create(&mut self, launch: &Launch, extras: &PodExtras) -> Pod {
        let annotation = |key: &str| {
            let extra =
                extras.annotations.iter().find(|(name, _)| *name == key).map(|(_, value)| value);
            extra.or_else(|| launch.annotations.get(key)).map(String::as_str)
        };
        let identity =
            Identity::read(|key| launch.labels.get(key).map(String::as_str), annotation).unwrap();
        let (index, job) = (self.lives.len(), identity.job.parse::<usize>().unwrap());
        let node_id = launch.node_id.clone().unwrap();
        let container =
            |name, kind| Container { name: Text::new_static(name), kind, ..Container::default() };
        let main = container("main", ContainerKind::App);
        let life = Life {
            uid: smol_str::format_smolstr!("pod-{index}").into(),
            name: launch.pod_name.clone(),
            job,
            run: identity.run.clone(),
            machine: self
                .machines
                .iter()
                .position(|machine| machine.name == node_id.as_str())
                .unwrap(),
            generation: extras.restart_attempt,
            attachments: 0,
            worker: None,
            stopping: false,
            removed_at: None,
            facts: Facts::default(),
        };
        let pod = Pod {
            namespace: launch.namespace.clone(),
            name: life.name.clone(),
            uid: life.uid.clone(),
            created: whole_seconds(self.now),
            identity: Some(identity),
            declared: Declared::read(annotation),
            annotations: Annotations::read(annotation, &life.uid, extras.finalizer),
            node_selector: vec![(
                self.scenario.config.kubernetes.node_id_label.as_str().into(),
                node_id,
            )],
            termination_grace_seconds: Some(GRACE_SECONDS),
            containers: match self.scenario.plans[job].shape {
                Shape::Plain | Shape::WithService => vec![main],
                Shape::WithInit => vec![container("init", ContainerKind::Init), main],
                Shape::WithHelper => vec![main, container("helper", ContainerKind::App)],
            },
            ..Pod::default()
        };
        self.lives.push(life);
        if extras.is_gated {
            self.referee.count("placeholders");
        } else {
            self.soon(index, Step::Bind);
        }
        self.api.store(pod)
    }

    pub fn pod_changed(&mut self, Change { pod, removed }: &Change) {
        trace!(self, "api: {}{}", describe::pod(pod), if *removed { " REMOVED" } else { "" });
        if pod.is_probe {
            return;
        }
        let index = index_of(&pod.uid);
        let life = &mut self.lives[index];
        life.facts.see(pod, *removed);
        let ends = *removed || pod.deletion.is_some() || pod.active_deadline_seconds.is_some();
        let has_news = life.worker.as_ref().is_none_or(|worker| ends || worker.statuses_hidden);
        // A pull that comes right just as the pod is given up on is the race that matters most.
        let is_stuck = |it: &Container| matches!(it.state(), ContainerState::Waiting { reason, .. } if reason == "ErrImagePull");
        if let Some(container) = pod.containers.iter().position(is_stuck).filter(|_| ends)
            && self.dice.percent(self.weather.failed_start / 2)
        {
            let delay = self.dice.millis(0, 150);
            self.after(delay, Happening::Pod(index, Step::Start(container)));
        }
        // Its kubelet has done with it, and may not look again.
        let is_left = !removed && pod.is_half_deleted() && pod.has_stopped();
        if *removed {
            self.lives[index].removed_at = Some(self.now);
        }
        if pod.node.is_some() && has_news && !is_left {
            self.soon(index, Step::Sync);
        }
    }

    pub fn advance(&mut self, pod: usize, step: Step) {
        let (stopping, health) =
            (self.lives[pod].stopping, self.machines[self.lives[pod].machine].health);
        match step {
            Step::Bind => self.bind(pod),
            Step::Release => self.edit(pod, |pod| pod.foreign_finalizers.clear()),
            Step::Sync if health == Health::Up => self.sync(pod),
            Step::Publish if health == Health::Up => self.publish(pod),
            Step::Start(container) if !stopping => self.start(pod, container),
            Step::Exit(container, code) if !stopping => self.exit(pod, container, code),
            Step::Stopped => {
                let graceful = self.scenario.plans[self.lives[pod].job].graceful;
                self.kill(pod, if graceful { 0 } else { 137 });
            }
            _ => {}
        }
    }

    fn flaw(&self, pod: usize) -> Option<Flaw> {
        self.scenario.plans[self.lives[pod].job].flaw
    }

    fn bind(&mut self, pod: usize) {
        if self.flaw(pod) == Some(Flaw::Unbound) {
            self.lives[pod].facts.troubled = true;
            return self.referee.count("pods that no node takes");
        }
        if self
            .stored(pod)
            .is_none_or(|stored| stored.deletion.is_some() || stored.phase.is_terminal())
        {
            return;
        }
        match self.machines[self.lives[pod].machine]
            .node
            .as_ref()
            .filter(|node| node.taints.is_empty())
        {
            Some(node) => {
                let name = node.name.clone();
                self.edit(pod, |pod| pod.node = Some(name));
            }
            None => self.after(Duration::from_secs(5), Happening::Pod(pod, Step::Bind)),
        }
    }

    /// Has the kubelet act on its own clock, then sends the events and, later, the status.
    pub fn work(&mut self, pod: usize, act: impl FnOnce(&mut Worker, Time)) {
        let life = &mut self.lives[pod];
        let machine = &self.machines[life.machine];
        let Some(worker) = &mut life.worker else { return };
        act(worker, skewed(self.now, machine.skew));
        let (reachable, name, uid) =
            (machine.health == Health::Up, life.name.clone(), life.uid.clone());
        for mut event in std::mem::take(&mut worker.events).into_iter().filter(|_| reachable) {
            (event.subject.name, event.subject.uid) = (name.clone(), uid.clone());
            (event.subject.kind, event.subject.namespace) = ("Pod".into(), "default".into());
            if !self.dice.percent(self.weather.bad_event / 2) {
                let delay = self.dice.lag(self.weather.bad_event);
                self.after(delay, Happening::Record(Box::new(event)));
            }
        }
        self.soon(pod, Step::Publish);
    }

    fn sync(&mut self, pod: usize) {
        let (stored, life) = (self.stored(pod), &self.lives[pod]);
        let clock = skewed(self.now, self.machines[life.machine].skew);
        let deleted = stored.is_none_or(|stored| stored.deletion.is_some());
        let limited = stored.is_some_and(|stored| stored.active_deadline_seconds.is_some());
        let Some(worker) = &life.worker else {
            if let Some(stored) =
                stored.filter(|stored| stored.node.is_some() && !stored.phase.is_terminal())
            {
                let mut worker = Worker::admit(stored, clock);
                worker.last_words = if pod.is_multiple_of(2) { LAST_WORDS } else { "" };
                self.lives[pod].worker = Some(worker);
                if !deleted {
                    self.admit(pod);
                }
                if deleted || limited {
                    self.sync(pod);
                }
            }
            return;
        };
        let (live, overdue) =
            (!worker.phase().is_terminal(), clock >= worker.admitted + Duration::from_secs(1));
        let annotated = stored.is_some_and(|stored| {
            stored.annotations != Annotations::default() && stored.phase.is_terminal()
        });
        if worker.statuses_hidden
            && annotated
            && !worker.is_running()
            && !self.machines[life.machine].old_kubelet
        {
            self.work(pod, |worker, now| {
                worker.terminate(137, now);
                worker.statuses_hidden = false;
            });
        } else if live && deleted {
            self.stop(pod);
        } else if live && limited && !overdue {
            self.after(Duration::from_secs(1), Happening::Pod(pod, Step::Sync));
        } else if live && limited {
            self.work(pod, Worker::exceed_deadline);
            self.stop(pod);
        } else if deleted {
            self.publish(pod);
        }
    }

    fn admit(&mut self, pod: usize) {
        let broken =
            self.machines[self.lives[pod].machine].broken || self.flaw(pod) == Some(Flaw::Refused);
        if broken || self.dice.percent(self.weather.failed_start / 4) {
            self.lives[pod].facts.troubled = true;
            return self.work(pod, |worker, now| worker.refuse(GPU_LOST, now));
        }
        self.work(pod, |_, _| ());
        self.soon(pod, Step::Start(0));
    }

    fn start(&mut self, pod: usize, index: usize) {
        let state = self.lives[pod].worker.as_ref().map(|worker| worker.containers[index].state());
        if !matches!(state, Some(ContainerState::Waiting { .. })) {
            return;
        }
        if self.dice.percent(self.weather.failed_start / 2) {
            self.lives[pod].facts.troubled = true;
            if self.dice.percent(30) {
                let message = self.dice.pick(&[DRIVER_BROKEN, DRIVER_BROKEN, NO_EXECUTABLE]);
                self.work(pod, |worker, now| worker.fail_start(index, message, now));
                return self.start_next(pod, index);
            }
            // The next pull often falls just where the executor gives up on the pod.
            let (least, most) = self.dice.pick(&[(4500, 7000), (1000, 20_000)]);
            let pause = self.dice.millis(least, most);
            self.work(pod, |worker, now| worker.fail_pull(index, now));
            return self.after(pause, Happening::Pod(pod, Step::Start(index)));
        }
        let plan = &self.scenario.plans[self.lives[pod].job];
        let (length, code) = match (plan.shape, index) {
            (Shape::WithInit, 0) => (1500, self.dice.pick(&[0, 0, 0, 0, 0, 0, 1, HOPELESS])),
            (Shape::WithHelper, 1) => (1500, 0),
            _ => {
                let earlier = self
                    .lives
                    .iter()
                    .filter(|it| it.job == self.lives[pod].job && it.facts.app_ran)
                    .count();
                (self.dice.pick(&[300, 4000, 20_000]), plan.exits[earlier.min(2)])
            }
        };
        if (plan.shape, index) != (Shape::WithInit, 0) {
            self.judge_start(pod);
        }
        trace!(self, "node: container {index} of pod-{pod} starts");
        self.work(pod, |worker, now| worker.start(index, now));
        let length = self.dice.millis(10, length);
        self.after(length, Happening::Pod(pod, Step::Exit(index, code)));
        self.start_next(pod, index);
    }

    fn start_next(&mut self, pod: usize, index: usize) {
        if index == 0 && self.scenario.plans[self.lives[pod].job].shape == Shape::WithHelper {
            self.soon(pod, Step::Start(1));
        }
    }

    fn exit(&mut self, pod: usize, index: usize, code: i32) {
        trace!(self, "node: container {index} of pod-{pod} exits {code}");
        self.work(pod, |worker, now| worker.exit(index, code, now));
        let is_init =
            index == 0 && self.scenario.plans[self.lives[pod].job].shape == Shape::WithInit;
        if code != 0 {
            self.lives[pod].facts.own_exit = Some(code);
        } else if is_init {
            self.soon(pod, Step::Start(1));
        }
    }

    pub fn stop(&mut self, pod: usize) {
        if !std::mem::replace(&mut self.lives[pod].stopping, true) {
            trace!(self, "node: pod-{pod} is being stopped");
            let most = self.dice.pick(&[200, 1500, GRACE_SECONDS * 1000]);
            let delay = self.dice.millis(10, most);
            self.after(delay, Happening::Pod(pod, Step::Stopped));
        }
    }

    pub fn kill(&mut self, pod: usize, code: i32) {
        trace!(self, "node: pod-{pod} has stopped");
        self.lives[pod].stopping = true;
        let old_kubelet = self.machines[self.lives[pod].machine].old_kubelet;
        self.work(pod, |worker, now| {
            worker.terminate(code, now);
            worker.statuses_hidden &= old_kubelet;
        });
    }

    fn publish(&mut self, pod: usize) {
        let Life { name, uid, worker: Some(worker), .. } = &self.lives[pod] else { return };
        self.api.edit(name, uid, |stored| worker.write_status(stored));
        let over = worker.phase().is_terminal() && !worker.is_running();
        if over && self.api.get(name, uid).is_some_and(|stored| stored.deletion.is_some()) {
            self.api.delete(name, uid, None, true, self.now).unwrap();
        }
    }
}
