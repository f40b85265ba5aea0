//! What a job has asked for about its own retries.

use std::sync::Arc;
use std::time::Duration;

use crate::config::{self, Config, OnLostMember};
use crate::kubernetes::codec::launch::Launch;
use crate::model::text::clip;
use crate::model::{Declared, Text, keys};
use crate::rules::Policy;

#[derive(Default)]
pub struct RetryOptions {
    pub gang: Option<(Text, u32)>,
    /// `Continue` outside a gang.
    pub on_lost_member: OnLostMember,
    /// The scheduler would fail the job on any hand-back.
    pub fail_fast: bool,
    /// The guaranteed pause before another attempt.
    pub min_interval: Duration,
    pub policy: Option<Arc<Policy>>,
}

impl RetryOptions {
    /// What could be read, and what was wrong with the rest.
    pub fn read(declared: &Declared, queue: &str, config: &Config) -> (Self, Option<String>) {
        let slipway = &config.slipway;
        let interval = declared.min_retry_interval.as_ref().map(|text| {
            config::parse_duration(text.trim())
                .map_err(|error| flaw(keys::MIN_RETRY_INTERVAL, &error))
        });
        let policy = declared.failure_policy.as_ref().map(|text| {
            Policy::parse(text, queue, &slipway.job_policies)
                .map_err(|error| flaw(keys::FAILURE_POLICY, &error))
        });
        let choice = declared.on_lost_member.as_deref().map(parse_choice).transpose();
        let (interval, policy) = (interval.transpose(), policy.transpose());
        let flaw =
            interval.as_ref().err().or(policy.as_ref().err()).or(choice.as_ref().err()).cloned();
        let choice = choice.ok().flatten().unwrap_or(slipway.gangs.on_lost_member);
        let asked = interval.ok().flatten().unwrap_or_default().min(slipway.retry.max_interval);
        let terms = Self {
            gang: declared.gang.clone(),
            on_lost_member: declared.gang.as_ref().map(|_| choice).unwrap_or_default(),
            fail_fast: declared.fail_fast || declared.gang.is_some(),
            min_interval: asked.max(slipway.retry.min_interval),
            policy: policy.ok().flatten().map(Arc::new),
        };
        (terms, flaw)
    }

    pub fn of_launch(launch: &Launch, queue: &str, config: &Config) -> (Self, Option<String>) {
        let declared = Declared::read(|key| launch.annotations.get(key).map(String::as_str));
        let (terms, unread) = Self::read(&declared, queue, config);
        let misnamed = terms
            .policy
            .as_ref()
            .and_then(|policy| policy.check_containers(&launch.container_names()).err());
        (terms, unread.or(misnamed.map(|error| flaw(keys::FAILURE_POLICY, &error))))
    }

    pub fn asks_for_retries(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.asks_for_retries())
    }
}

fn parse_choice(text: &str) -> Result<OnLostMember, String> {
    let choices = [OnLostMember::Continue, OnLostMember::Stop];
    choices.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        let error = format!(
            "it must be Continue or Stop, not {text:?}. Only the operator can choose Requeue."
        );
        flaw(keys::ON_LOST_MEMBER, &error)
    })
}

fn flaw(annotation: &str, error: &impl ToString) -> String {
    format!("The annotation {annotation} is invalid: {}", clip(&error.to_string(), 1024))
}
