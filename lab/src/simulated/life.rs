//! The containers of an admitted pod, from waiting to their end.

use std::time::Instant;

use super::behaviour::{Behaviour, Plan};
use super::status::now;
use super::views::{ContainerSpec, PodSpec};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Init,
    Sidecar,
    App,
}

#[derive(Clone, PartialEq)]
pub enum State {
    Unstarted,
    Stuck {
        reason: String,
        message: String,
    },
    Running {
        since: String,
        until: Option<Instant>,
    },
    Exited {
        code: i32,
        since: String,
        at: String,
    },
    StartError {
        message: String,
        at: String,
    },
    /// The pod ended before the container was made.
    Unknown,
}

#[derive(Clone, PartialEq)]
pub struct Container {
    pub name: String,
    pub image: String,
    pub role: Role,
    pub state: State,
    /// The termination message that it leaves if it fails.
    pub last_words: Option<String>,
    /// Its image has had its `Pulled` event.
    pub is_pulled: bool,
    plan: Plan,
}

impl Container {
    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running { .. })
    }

    /// Whether it succeeded, once it has ended.
    pub fn outcome(&self) -> Option<bool> {
        match self.state {
            State::Exited { code, .. } => Some(code == 0),
            State::StartError { .. } | State::Unknown => Some(false),
            _ => None,
        }
    }

    /// Whether the containers after it may start.
    pub fn lets_pass(&self) -> bool {
        match self.role {
            Role::Init => self.outcome() == Some(true),
            Role::Sidecar | Role::App => true,
        }
    }

    fn exit(&mut self, code: i32) {
        if let State::Running { since, .. } = &self.state {
            self.state = State::Exited { code, since: since.clone(), at: now() };
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Life {
    pub containers: Vec<Container>,
    /// The reason and message of a pod that the kubelet itself failed.
    pub failure: Option<(String, String)>,
}

impl Life {
    pub fn new(spec: &PodSpec, behaviour: &Behaviour) -> Self {
        let container = |spec: &ContainerSpec, role| {
            let plan = match (role, behaviour) {
                (Role::Sidecar, _) => Plan { duration: None, exit_code: 0 },
                (
                    Role::App,
                    &(Behaviour::Exit { after, code } | Behaviour::Die { after, code, .. }),
                ) => Plan { duration: Some(after), exit_code: code },
                _ => Plan::of_command(&[&spec.command[..], &spec.args[..]].concat().join(" ")),
            };
            Container {
                name: spec.name.clone(),
                image: spec.image.clone(),
                role,
                state: State::Unstarted,
                last_words: match (role, behaviour) {
                    (Role::App, Behaviour::Die { message, .. }) => Some(message.clone()),
                    _ => None,
                },
                is_pulled: false,
                plan,
            }
        };
        let role = |spec: &ContainerSpec| {
            if spec.restart_policy.is_some() { Role::Sidecar } else { Role::Init }
        };
        let init = spec.init_containers.iter().map(|spec| container(spec, role(spec)));
        let apps = spec.containers.iter().map(|spec| container(spec, Role::App));
        Self { containers: init.chain(apps).collect(), failure: None }
    }

    pub fn apps(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().filter(|container| container.role == Role::App)
    }

    pub fn phase(&self) -> &'static str {
        let init_failed =
            self.containers.iter().any(|it| it.role == Role::Init && it.outcome() == Some(false));
        let outcomes: Option<Vec<bool>> = self.apps().map(Container::outcome).collect();
        match outcomes {
            _ if init_failed || self.failure.is_some() => "Failed",
            Some(outcomes) if outcomes.contains(&false) => "Failed",
            Some(_) => "Succeeded",
            None if self.apps().all(|app| app.is_running() || app.outcome().is_some()) => "Running",
            None => "Pending",
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase(), "Succeeded" | "Failed")
    }

    pub fn next_exit(&self) -> Option<Instant> {
        let until = |container: &Container| match container.state {
            State::Running { until, .. } => until,
            _ => None,
        };
        self.containers.iter().filter_map(until).min()
    }

    /// Ends the containers whose time is up and starts those whose turn has come. Each takes one step at most.
    pub fn advance(&mut self, behaviour: &Behaviour, ordered_exit: Option<i32>) {
        let clock = Instant::now();
        for container in &mut self.containers {
            let app = container.role == Role::App;
            match (&container.state, behaviour, ordered_exit) {
                (State::Unstarted, Behaviour::Wait { reason, message }, _) if app => {
                    container.state =
                        State::Stuck { reason: reason.clone(), message: message.clone() };
                }
                (State::Unstarted, Behaviour::StartError { message }, _) if app => {
                    container.state = State::StartError { message: message.clone(), at: now() };
                }
                (State::Unstarted, ..) => {
                    let until =
                        container.plan.duration.and_then(|duration| clock.checked_add(duration));
                    container.state = State::Running { since: now(), until };
                }
                (State::Running { .. }, _, Some(code)) if app => container.exit(code),
                (State::Running { until: Some(until), .. }, ..) if *until <= clock => {
                    container.exit(container.plan.exit_code);
                }
                _ => {}
            }
            if !container.lets_pass() {
                break;
            }
        }
        if self.is_over() {
            self.containers.iter_mut().for_each(|sidecar| sidecar.exit(0));
        }
    }

    /// Kills what runs, and gives up on what has not started.
    pub fn stop(&mut self) {
        for container in &mut self.containers {
            match container.state {
                State::Unstarted | State::Stuck { .. } => container.state = State::Unknown,
                _ => container.exit(137),
            }
        }
    }
}
