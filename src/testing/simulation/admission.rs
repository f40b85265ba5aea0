//! What can keep a pod from being created.

use std::time::Duration;

use super::api::refusal;
use super::world::World;
use crate::kubernetes::codec::launch::{Launch, PodExtras};
use crate::model::{ApiError, ErrorKind, keys};

/// Refusals that only Slipway's own actions bring about, and that must therefore fail no job.
pub const LAGGING_QUOTA: &str = "exceeded quota: it still counts the earlier pod";
pub const NO_ROOM: &str = "metadata.annotations: Too long: may not be more than 262144 bytes";

const QUOTA_LAG: Duration = Duration::from_secs(2);

impl World {
    pub fn admit_create(&mut self, launch: &Launch, extras: &PodExtras) -> Result<(), ApiError> {
        let chance = self.weather.admission;
        let earlier = self.lives.iter().rfind(|life| life.name == launch.pod_name);
        let has_just_gone =
            earlier.and_then(|it| it.removed_at).is_some_and(|at| self.now < at + QUOTA_LAG);
        let has_trail =
            |(key, value): &(&str, String)| *key == keys::LINEAGE && value.contains("trail");
        if has_just_gone && self.dice.percent(chance * 2) {
            self.referee.count("refusals by a lagging quota");
            return Err(refusal(403, LAGGING_QUOTA));
        }
        if extras.annotations.iter().any(has_trail) && self.dice.percent(chance) {
            self.referee.count("trails with no room");
            return Err(refusal(422, NO_ROOM));
        }
        if !self.dice.percent(chance / 2) {
            return Ok(());
        }
        Err(match self.dice.below(6) {
            0 => refusal(403, "exceeded quota"),
            1 => refusal(500, "Internal error occurred: failed calling webhook"),
            2 => refusal(503, "admission webhook denied the request"),
            3 => refusal(504, "Timeout: request did not complete"),
            4 => refusal(400, "the request is malformed"),
            _ => ApiError::new(ErrorKind::Terminating, "a finalizer holds an earlier Service"),
        })
    }
}
