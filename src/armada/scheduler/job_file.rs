//! Job files, in the format that `armadactl submit` reads.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::config::input;

/// One job of a file, before the API server has seen its pod spec.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// Where it stands in its file, such as `jobs[2]`.
    pub path: String,
    pub queue: String,
    pub job_set: String,
    pub client_id: String,
    pub namespace: String,
    pub priority: u32,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// The field that holds the pod spec: `podSpec` or `podSpecs[0]`.
    pub spec_field: &'static str,
    pub spec: Map<String, Value>,
    pub services: Vec<ServiceItem>,
    pub ingresses: Vec<IngressItem>,
}

#[derive(Clone, Debug)]
pub struct ServiceItem {
    pub kind: ServiceType,
    pub ports: Vec<u16>,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceType {
    NodePort,
    Headless,
}

#[derive(Clone, Debug)]
pub struct IngressItem {
    pub ports: Vec<u16>,
    pub annotations: BTreeMap<String, String>,
    pub tls_enabled: bool,
    pub cert_name: String,
    pub use_cluster_ip: bool,
}

/// Reads YAML or JSON, of one document or several. An error begins with the path of the field at fault.
pub fn parse(text: &str) -> anyhow::Result<Vec<Draft>> {
    let documents: Vec<_> =
        input::documents(text)?.into_iter().filter(|it| !it.is_null()).collect();
    ensure!(!documents.is_empty(), "it is empty, where queue, jobSetId and jobs were expected");
    let several = documents.len() > 1;
    let mut drafts = Vec::new();
    for (index, document) in documents.into_iter().enumerate() {
        let prefix = if several { format!("document {}: ", index + 1) } else { String::new() };
        drafts.extend(parse_document(document, prefix)?);
    }
    Ok(drafts)
}

fn parse_document(document: Value, prefix: String) -> anyhow::Result<Vec<Draft>> {
    let mut file = Fields::new(document, prefix, &["queue", "jobSetId", "jobs"])?;
    let (queue, job_set) = (file.required_text("queue")?, file.required_text("jobSetId")?);
    let jobs = file.each("jobs", JOB_FIELDS, |job| parse_job(job, &queue, &job_set))?;
    ensure!(!jobs.is_empty(), "{}jobs: there is no job to run", file.prefix);
    Ok(jobs)
}

/// The last two mean something only to Armada's server.
const JOB_FIELDS: &[&str] = &[
    "namespace",
    "priority",
    "clientId",
    "labels",
    "annotations",
    "requiredNodeLabels",
    "podSpec",
    "podSpecs",
    "services",
    "ingress",
    "scheduler",
    "externalJobUri",
];

fn parse_job(mut job: Fields, queue: &str, job_set: &str) -> anyhow::Result<Draft> {
    let path = job.prefix.trim_end_matches('.').to_owned();
    let mut specs = job.take::<Vec<Map<String, Value>>>("podSpecs")?;
    let (spec_field, mut spec) = match (job.take("podSpec")?, specs.pop()) {
        (Some(spec), None) => ("podSpec", spec),
        (None, Some(spec)) if specs.is_empty() => ("podSpecs[0]", spec),
        (None, Some(_)) => {
            bail!("{path}.podSpecs: a job has one pod; for several, make a gang of jobs")
        }
        (Some(_), Some(_)) => bail!("{path}: give podSpec or podSpecs, not both"),
        (None, None) => bail!("{path}.podSpec: it is missing"),
    };
    for (key, value) in job.text_map("requiredNodeLabels")? {
        if let Value::Object(selector) =
            spec.entry("nodeSelector").or_insert_with(|| Map::new().into())
        {
            selector.insert(key, value.into());
        }
    }
    let ingress_fields = ["type", "ports", "annotations", "tlsEnabled", "certName", "useClusterIP"];
    Ok(Draft {
        queue: queue.to_owned(),
        job_set: job_set.to_owned(),
        client_id: job.text("clientId")?,
        namespace: job.text("namespace")?,
        // The cast saturates, which is how Armada treats a priority out of range.
        priority: job.take::<f64>("priority")?.round() as u32,
        labels: job.text_map("labels")?,
        annotations: job.text_map("annotations")?,
        services: job.each("services", &["type", "ports", "name"], parse_service)?,
        ingresses: job.each("ingress", &ingress_fields, parse_ingress)?,
        spec_field,
        spec,
        path,
    })
}

fn parse_service(mut service: Fields) -> anyhow::Result<ServiceItem> {
    let kind = match service.text("type")?.as_str() {
        "" | "0" | "NodePort" => ServiceType::NodePort,
        "1" | "Headless" => ServiceType::Headless,
        other => bail!("{}type: {other:?} is neither NodePort nor Headless", service.prefix),
    };
    Ok(ServiceItem { kind, ports: service.take("ports")?, name: service.text("name")? })
}

fn parse_ingress(mut ingress: Fields) -> anyhow::Result<IngressItem> {
    Ok(IngressItem {
        ports: ingress.take("ports")?,
        annotations: ingress.text_map("annotations")?,
        tls_enabled: ingress.take("tlsEnabled")?,
        cert_name: ingress.text("certName")?,
        use_cluster_ip: ingress.take("useClusterIP")?,
    })
}

/// The fields of one mapping. As in armadactl their names match in any letter case, but an unknown one is an error.
struct Fields {
    /// The path that leads to each field's name.
    prefix: String,
    values: BTreeMap<&'static str, Value>,
}

/// A value that was meant as text. A fraction is none: `1.10` would come out as `1.1`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text; put the value in quotes")]
enum Scalar {
    Text(String),
    Whole(i64),
    Flag(bool),
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Text(text) => text,
            Scalar::Whole(number) => number.to_string(),
            Scalar::Flag(flag) => flag.to_string(),
        }
    }
}

impl Fields {
    fn new(value: Value, prefix: String, known: &[&'static str]) -> anyhow::Result<Self> {
        let Value::Object(mapping) = value else {
            let place =
                prefix.strip_suffix('.').map_or_else(|| prefix.clone(), |path| format!("{path}: "));
            bail!("{place}expected a mapping with the fields {}", known.join(", "));
        };
        let mut values = BTreeMap::new();
        for (key, value) in mapping {
            let name = known.iter().find(|name| name.eq_ignore_ascii_case(&key));
            let name = name.with_context(|| format!("{prefix}{}", unknown_field(&key, known)))?;
            ensure!(values.insert(*name, value).is_none(), "{prefix}{name}: it is given twice");
        }
        Ok(Self { prefix, values })
    }

    fn take<T: DeserializeOwned + Default>(&mut self, name: &str) -> anyhow::Result<T> {
        let Some(value) = self.values.remove(name).filter(|value| !value.is_null()) else {
            return Ok(T::default());
        };
        serde_path_to_error::deserialize(value).map_err(|error| {
            let within = error.path().to_string();
            let within = within.trim_start_matches('.');
            let dot = if within.is_empty() || within.starts_with('[') { "" } else { "." };
            anyhow!("{}{name}{dot}{within}: {}", self.prefix, error.inner())
        })
    }

    fn text(&mut self, name: &str) -> anyhow::Result<String> {
        Ok(self.take::<Option<Scalar>>(name)?.map(String::from).unwrap_or_default())
    }

    fn required_text(&mut self, name: &str) -> anyhow::Result<String> {
        let text = self.text(name)?;
        ensure!(!text.is_empty(), "{}{name}: it is missing", self.prefix);
        Ok(text)
    }

    fn text_map(&mut self, name: &str) -> anyhow::Result<BTreeMap<String, String>> {
        let map = self.take::<BTreeMap<String, Option<Scalar>>>(name)?;
        Ok(map
            .into_iter()
            .map(|(key, value)| (key, value.map(String::from).unwrap_or_default()))
            .collect())
    }

    fn each<T>(
        &mut self,
        name: &str,
        known: &[&'static str],
        parse: impl Fn(Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let items = self.take::<Vec<Value>>(name)?.into_iter().enumerate();
        items
            .map(|(index, item)| {
                parse(Self::new(item, format!("{}{name}[{index}].", self.prefix), known)?)
            })
            .collect()
    }
}

fn unknown_field(key: &str, known: &[&str]) -> String {
    let key = crate::model::text::clip(key, 64);
    let distance =
        |name: &&&str| strsim::damerau_levenshtein(&name.to_lowercase(), &key.to_lowercase());
    match known.iter().min_by_key(distance).filter(|nearest| distance(nearest) <= 2) {
        Some(nearest) => format!("{key}: there is no such field; did you mean {nearest}?"),
        None => format!("{key}: there is no such field; the fields here are {}", known.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "queue: q\njobSetId: s\njobs:\n";

    #[test]
    fn both_spellings_of_the_pod_spec_and_any_letter_case_are_read() {
        let text = "Queue: q\njobsetid: 7\njobs:\n\
            - {podSpec: {hostname: a}, priority: 1.6, annotations: {size: 3, fast: true}}\n\
            - {PodSpecs: [{hostname: b}], namespace: n, priority: -4, requiredNodeLabels: {zone: east}}";
        let drafts = parse(text).unwrap();
        assert_eq!(
            (drafts[0].job_set.as_str(), drafts[0].priority, drafts[1].priority),
            ("7", 2, 0)
        );
        assert_eq!(drafts[0].annotations.values().collect::<Vec<_>>(), ["true", "3"]);
        assert_eq!((&drafts[1].spec["hostname"], drafts[1].namespace.as_str()), (&"b".into(), "n"));
        assert_eq!(drafts[1].spec["nodeSelector"]["zone"], "east");
    }

    #[test]
    fn an_error_names_the_field() {
        for (jobs, expected) in [
            ("", "jobs: there is no job to run"),
            ("- 3", "jobs[0]: expected a mapping"),
            ("- {}", "jobs[0].podSpec: it is missing"),
            (
                "- {podSpec: {}}\n- {podSpek: {}}",
                "jobs[1].podSpek: there is no such field; did you mean podSpec?",
            ),
            ("- {podSpecs: [{}, {}]}", "jobs[0].podSpecs: a job has one pod"),
            ("- {podSpec: {}, podSpecs: [{}]}", "jobs[0]: give podSpec or podSpecs, not both"),
            (
                "- {podSpec: {}, labels: {v: 1.10}}",
                "jobs[0].labels.v: expected text; put the value in quotes",
            ),
            (
                "- {podSpec: {}, services: [{ports: [80, 70000]}]}",
                "jobs[0].services[0].ports[1]: invalid value",
            ),
            (
                "- {podSpec: {}, services: [{type: Magic}]}",
                "jobs[0].services[0].type: \"Magic\" is neither",
            ),
            ("- {podSpec: {}}\n---\nqueue: q", "document 2: jobSetId: it is missing"),
        ] {
            let error = format!("{:#}", parse(&format!("{HEAD}{jobs}")).unwrap_err());
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
