use super::{Metadata, nullable, real};
use crate::model::event::Subject;
use crate::model::protobuf::{View, field_numbers, messages};
use crate::model::{self, Text, Time};

messages! {
    /// The aliases are the names in `events.k8s.io/v1`.
    pub struct Event {
        metadata: Metadata = 1,
        #[serde(alias = "regarding")]
        involved_object: Subject = 2,
        r#type: Text = 9,
        reason: Text = 3,
        #[serde(alias = "note")]
        message: Text = 4,
        #[serde(alias = "deprecatedSource")]
        source: Source = 5 via "nullable",
        #[serde(alias = "reportingController")]
        reporting_component: Text = 14,
        #[serde(alias = "deprecatedCount")]
        count: Option<i64> = 8,
        #[serde(alias = "deprecatedFirstTimestamp")]
        first_timestamp: Option<Time> = 6,
        #[serde(alias = "deprecatedLastTimestamp")]
        last_timestamp: Option<Time> = 7,
        event_time: Option<Time> = 10,
        series: Series = 11 via "nullable",
    }

    struct Source {
        component: Text = 1,
    }

    struct Series {
        count: Option<i64> = 1,
        last_observed_time: Option<Time> = 2,
    }
}

field_numbers!(Subject { kind = 1, namespace = 2, name = 3, uid = 4, field_path = 7 });

impl View for model::Event {
    type Message = Event;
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
