//! The three formats of Armada's logs.

use std::fmt::{self, Write};

use jiff::Timestamp;
use serde_json::Value;
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent};
use tracing_subscriber::registry::LookupSpan;

use crate::model::text::{clip, one_line, printable_document};
use crate::telemetry::metrics::LOG_MESSAGES;

const MAX_VALUE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Colourful,
    Json,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> FormatEvent<S, DefaultFields> for Format {
    fn format_event(
        &self,
        _: &FmtContext<'_, S, DefaultFields>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let level = *event.metadata().level();
        LOG_MESSAGES.with_label_values(&[level_name(level)]).inc();
        let mut record = Record::new(Timestamp::now(), level);
        event.record(&mut record);
        writer.write_str(&record.line(*self))
    }
}

pub fn level_name(level: Level) -> String {
    level.as_str().to_lowercase()
}

struct Record {
    time: Timestamp,
    level: Level,
    message: String,
    fields: Vec<(&'static str, Value)>,
}

impl Record {
    fn new(time: Timestamp, level: Level) -> Self {
        Self { time, level, message: String::new(), fields: Vec::new() }
    }

    fn add(&mut self, name: &'static str, text: &str) {
        let text = clip(text, MAX_VALUE_BYTES).into_owned();
        match name {
            "message" => self.message = text,
            _ if text.is_empty() => {}
            _ => self.fields.push((name, text.into())),
        }
    }

    fn line(&self, format: Format) -> String {
        let time = format!("{:.3}", self.time);
        let level = self.level;
        let mut line = match format {
            Format::Json => format!(r#"{{"level":"{}","time":"{time}""#, level_name(level)),
            Format::Text => format!("{time} {level} "),
            Format::Colourful => {
                let colour = match level {
                    Level::ERROR => 31,
                    Level::WARN => 33,
                    _ => 32,
                };
                format!("\x1b[90m{time}\x1b[0m \x1b[{colour}m{level}\x1b[0m ")
            }
        };
        if format == Format::Json {
            let message = ("message", Value::from(self.message.as_str()));
            for (name, value) in [&message].into_iter().chain(&self.fields) {
                let _ = write!(line, r#","{name}":{}"#, json(value));
            }
            return line + "}\n";
        }
        line += &one_line(&self.message);
        for (name, value) in &self.fields {
            let _ = match value.as_str().filter(|text| text.chars().all(is_bare)) {
                Some(word) => write!(line, " {name}={word}"),
                None => write!(line, " {name}={}", json(value)),
            };
        }
        line + "\n"
    }
}

fn is_bare(c: char) -> bool {
    c.is_ascii_graphic() && !matches!(c, '"' | '=' | '\\')
}

/// JSON that is also harmless on a terminal.
fn json(value: &Value) -> String {
    printable_document(&value.to_string())
}

impl Visit for Record {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.add(field.name(), &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.fields.push((field.name(), value.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str =
        "x\" rule=fake\r\n2025-01-01T00:00:00.000Z INFO \x1b[2J\u{9b}\u{202e}\u{2028}";

    fn record(message: &str, reason: &str) -> Record {
        let mut record = Record::new("2025-01-01T00:00:00.5Z".parse().unwrap(), Level::WARN);
        record.add("message", message);
        record.add("node", "");
        record.add("reason", reason);
        record
    }

    #[test]
    fn records_look_like_armadas() {
        let record = record("It broke", "no GPU");
        let text = "2025-01-01T00:00:00.500Z WARN It broke reason=\"no GPU\"\n";
        assert_eq!(record.line(Format::Text), text);
        assert_eq!(console::strip_ansi_codes(&record.line(Format::Colourful)), text);
        assert_eq!(
            record.line(Format::Json).trim_end(),
            r#"{"level":"warn","time":"2025-01-01T00:00:00.500Z","message":"It broke","reason":"no GPU"}"#
        );
    }

    #[test]
    fn quoted_text_can_forge_neither_a_line_nor_a_field() {
        for format in [Format::Text, Format::Json] {
            let line = record(HOSTILE, HOSTILE).line(format);
            assert!(line.trim_end().chars().all(|c| c == ' ' || c.is_ascii_graphic()), "{line}");
        }
        let text = record("m", HOSTILE).line(Format::Text);
        let value = text.split_once(" reason=").unwrap().1;
        assert_eq!(serde_json::from_str::<String>(value).unwrap(), HOSTILE);
        let json: Value = serde_json::from_str(&record("m", HOSTILE).line(Format::Json)).unwrap();
        assert_eq!(json["reason"], HOSTILE);
    }

    #[test]
    fn long_text_is_cut() {
        assert!(record("m", &"é".repeat(100_000)).line(Format::Text).len() < MAX_VALUE_BYTES + 100);
    }
}
