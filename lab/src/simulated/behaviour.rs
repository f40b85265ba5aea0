//! What a simulated node does with a pod.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::steps::Machine;

/// A pod that has reached its node.
pub struct Arrival<'a> {
    pub node: &'a str,
    pub pod: &'a str,
    /// Counts the pods of this name that reached a node, from 1.
    pub attempt: usize,
    pub gpus: usize,
    pub has_volumes: bool,
    pub labels: &'a BTreeMap<String, String>,
    pub annotations: &'a BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub enum Behaviour {
    /// Each container follows the `sleep N` and `exit N` in its command. With no command, it runs until it is stopped.
    Command,
    /// The same, but the node has to pull the images first, which takes this long.
    Pull(Duration),
    /// The same, but the node says nothing about the pod for this long.
    Late(Duration),
    /// The app containers exit so, whatever their command.
    Exit { after: Duration, code: i32 },
    /// The same, and they leave a termination message.
    Die { after: Duration, code: i32, message: String },
    /// The kubelet takes each step of a start in turn, and repeats one that fails as a real kubelet does.
    Steps(Arc<dyn Machine>),
    /// The kubelet refuses the pod at admission.
    Refuse { reason: String, message: String },
    /// The app containers wait for ever, with this reason and a warning event.
    Wait { reason: String, message: String },
    /// The runtime cannot start the app containers.
    StartError { message: String },
    /// The node says nothing about the pod, not even when it is deleted.
    Silent,
}

impl Behaviour {
    pub fn refuse(reason: &str, message: &str) -> Self {
        Self::Refuse { reason: reason.to_owned(), message: message.to_owned() }
    }

    /// The refusal that a device plugin's error causes.
    pub fn allocation_failure(error: &str) -> Self {
        let message = format!(
            "Allocate failed due to rpc error: code = Unknown desc = {error}, which is unexpected"
        );
        Self::refuse("UnexpectedAdmissionError", &message)
    }

    pub fn wait(reason: &str, message: &str) -> Self {
        Self::Wait { reason: reason.to_owned(), message: message.to_owned() }
    }

    /// The image's registry refuses connections.
    pub fn registry_down() -> Self {
        let message = "failed to pull and unpack image \"127.0.0.1:5999/app:1\": failed to resolve reference \
            \"127.0.0.1:5999/app:1\": failed to do request: Head \"http://127.0.0.1:5999/v2/app/manifests/1\": \
            dial tcp 127.0.0.1:5999: connect: connection refused";
        Self::wait("ErrImagePull", message)
    }
}

/// How long a container runs (`None`: until it is stopped), and its exit code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub duration: Option<Duration>,
    pub exit_code: i32,
}

impl Plan {
    pub fn of_command(command: &str) -> Self {
        let words: Vec<_> =
            command.split(|c: char| c.is_whitespace() || ";&|".contains(c)).collect();
        let mut plan =
            Self { duration: (!command.is_empty()).then_some(Duration::ZERO), exit_code: 0 };
        for (index, &word) in words.iter().enumerate() {
            let argument = words.get(index + 1).copied().unwrap_or_default();
            match word {
                "sleep" => {
                    let pause = argument
                        .parse()
                        .ok()
                        .and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
                    plan.duration = plan
                        .duration
                        .zip(pause)
                        .and_then(|(before, pause)| before.checked_add(pause));
                }
                "exit" => return Self { exit_code: argument.parse().unwrap_or(0), ..plan },
                "false" => plan.exit_code = 1,
                _ => {}
            }
        }
        plan
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_sleeps_until_its_first_exit() {
        for (command, seconds, exit_code) in [
            ("", None, 0),
            ("echo hello", Some(0.0), 0),
            ("false", Some(0.0), 1),
            ("sh -c sleep 1; sleep 0.5 && exit 42; sleep 9", Some(1.5), 42),
            ("sleep infinity", None, 0),
        ] {
            let expected = Plan { duration: seconds.map(Duration::from_secs_f32), exit_code };
            assert_eq!(Plan::of_command(command), expected, "{command}");
        }
    }
}
