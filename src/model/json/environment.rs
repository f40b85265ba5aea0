//! A container's variables, reduced as they are read to what bears on its start.

use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::digest::Digest;
use super::nullable;
use crate::model::protobuf::{Malformed, Merge, Value, field_numbers};

#[derive(Default)]
pub struct Environment {
    pub names_gpus: bool,
    /// Of the variables that can stop a start. The others often differ within a job set.
    pub digest: Digest,
}

impl Environment {
    /// Of several variables with one name, the last counts.
    fn note(&mut self, name: &[u8], value: &[u8], source: &[u8]) {
        let is_reference = !source.is_empty();
        if is_reference || name == b"PATH" || name.starts_with(b"NVIDIA_") {
            self.digest.add((name, value, source));
        }
        if name == b"NVIDIA_VISIBLE_DEVICES" {
            self.names_gpus = is_reference || !matches!(value, b"" | b"all" | b"none" | b"void");
        }
    }
}

impl<'de> Deserialize<'de> for Environment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut environment = Self::default();
        for variable in nullable::<_, Vec<Json>>(deserializer)? {
            let name = variable["name"].as_str().unwrap_or_default();
            // In pasted YAML, a value may have lost its quotes.
            let value = match &variable["value"] {
                Json::Null => String::new(),
                Json::String(text) => text.clone(),
                other => other.to_string(),
            };
            let source = variable["valueFrom"].as_object().map(|it| format!("{it:?}"));
            environment.note(
                name.as_bytes(),
                value.as_bytes(),
                source.unwrap_or_default().as_bytes(),
            );
        }
        Ok(environment)
    }
}

impl<'a> Merge<'a> for Environment {
    fn merge(&mut self, value: Value<'a>) -> Result<(), Malformed> {
        #[derive(Default)]
        struct Variable<'a> {
            name: &'a [u8],
            content: &'a [u8],
            source: &'a [u8],
        }
        field_numbers!(Variable<'a> { name = 1, content = 2, source = 3 });
        let Variable { name, content, source } = Variable::read(value)?;
        self.note(name, content, source);
        Ok(())
    }
}
