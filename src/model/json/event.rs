use serde::Deserialize;

use super::{Metadata, nullable, real};
use crate::model::event::Subject;
use crate::model::protobuf::{FromProtobuf, Malformed, Merge, field_numbers};
use crate::model::{self, Text, Time};

/// The aliases are the names in `events.k8s.io/v1`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    metadata: Metadata,
    #[serde(alias = "regarding")]
    involved_object: Subject,
    r#type: Text,
    reason: Text,
    #[serde(alias = "note")]
    message: Text,
    #[serde(alias = "deprecatedSource", deserialize_with = "nullable")]
    source: Source,
    #[serde(alias = "reportingController")]
    reporting_component: Text,
    #[serde(alias = "deprecatedCount")]
    count: Option<i64>,
    #[serde(alias = "deprecatedFirstTimestamp")]
    first_timestamp: Option<Time>,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Time>,
    event_time: Option<Time>,
    #[serde(deserialize_with = "nullable")]
    series: Series,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    component: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Series {
    count: Option<i64>,
    last_observed_time: Option<Time>,
}

field_numbers! {
    Event {
        metadata = 1, involved_object = 2, reason = 3, message = 4, source = 5,
        first_timestamp = 6, last_timestamp = 7, count = 8, r#type = 9, event_time = 10,
        series = 11, reporting_component = 14,
    }
    Subject { kind = 1, namespace = 2, name = 3, uid = 4, field_path = 7 }
    Source { component = 1 }
    Series { count = 1, last_observed_time = 2 }
}

impl FromProtobuf for model::Event {
    fn from_protobuf(message: &[u8]) -> Result<Self, Malformed> {
        Event::decode(message).map(Self::from)
    }
}

impl From<Event> for model::Event {
    fn from(event: Event) -> Self {
        let last_seen = real(event.series.last_observed_time).or(real(event.last_timestamp));
        let first_seen = real(event.first_timestamp)
            .or(real(event.event_time))
            .or(event.metadata.creation_timestamp)
            .or(last_seen)
            .unwrap_or_default();
        let count = event.series.count.or(event.count).unwrap_or(1);
        Self {
            uid: event.metadata.uid,
            subject: event.involved_object,
            warning: event.r#type == "Warning",
            reason: event.reason,
            message: event.message,
            source: match event.source.component.is_empty() {
                true => event.reporting_component,
                false => event.source.component,
            },
            count: u32::try_from(count.max(1)).unwrap_or(u32::MAX),
            first_seen,
            last_seen: last_seen.unwrap_or(first_seen),
        }
    }
}
