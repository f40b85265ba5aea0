//! Reading and editing protobuf. Prost judges the edits, as a second decoder.

use prost::Message;

use super::Target;
use crate::armada::messages::proto::{
    JobRunLease, KubernetesMainObject, KubernetesObject, ObjectMeta, PodSpecWithAvoidList,
    SubmitJob, kubernetes_main_object, kubernetes_object,
};
use crate::config::Config;
use crate::kubernetes::codec::launch::{Launch, PodExtras};
use crate::model::protobuf::View;
use crate::model::{Event, Node, Pod, Scope};

#[derive(Clone, PartialEq, Message)]
struct Nested {
    #[prost(bytes = "vec", tag = "2")]
    inner: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
struct PodSpec {
    #[prost(message, repeated, tag = "2")]
    containers: Vec<Container>,
    #[prost(bytes = "vec", tag = "3")]
    restart_policy: Vec<u8>,
    #[prost(message, repeated, tag = "7")]
    node_selector: Vec<Pair>,
    #[prost(int64, repeated, packed = "false", tag = "900")]
    unknown_to_slipway: Vec<i64>,
}

#[derive(Clone, PartialEq, Message)]
struct Container {
    #[prost(message, repeated, tag = "7")]
    env: Vec<Pair>,
    #[prost(fixed32, tag = "900")]
    unknown_to_slipway: u32,
}

#[derive(Clone, PartialEq, Message)]
struct Pair {
    #[prost(bytes = "vec", tag = "1")]
    name: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    value: Vec<u8>,
}

fn pair(name: &str, value: &str) -> Pair {
    Pair { name: name.into(), value: value.into() }
}

fn launch(pod_spec: &[u8], attached: Option<kubernetes_object::Object>) -> Option<Launch> {
    let metadata = ObjectMeta { namespace: "ns".into(), name: "name".into(), ..Default::default() };
    let pod = PodSpecWithAvoidList { pod_spec: pod_spec.to_vec().into(), ..Default::default() };
    let object = Some(kubernetes_main_object::Object::PodSpec(pod));
    let attach =
        |object| KubernetesObject { object_meta: Some(metadata.clone()), object: Some(object) };
    let job = SubmitJob {
        job_id: "job".into(),
        main_object: Some(KubernetesMainObject { object_meta: None, object }),
        objects: attached.into_iter().map(attach).collect(),
        object_meta: Some(metadata),
        ..Default::default()
    };
    let lease = JobRunLease {
        queue: "q".into(),
        jobset: "set".into(),
        job_run_id: "run".into(),
        job: Some(job),
        ..Default::default()
    };
    Launch::from_lease(&lease, &Config::default(), &Scope::Armada).ok()
}

fn sample_pod() -> Vec<u8> {
    let container =
        Container { env: vec![pair("A", "1"), pair("ARMADA_QUEUE", "x")], unknown_to_slipway: 7 };
    let spec = PodSpec {
        containers: vec![container; 2],
        restart_policy: "Always".into(),
        node_selector: vec![pair("kubernetes.io/hostname", "node-1")],
        unknown_to_slipway: vec![-1, 300],
    };
    spec.encode_to_vec()
}

/// The spec in a request's body: after the magic number, field 2 of field 2.
fn spec_of(body: &[u8]) -> Vec<u8> {
    let object = Nested::decode(&body[4..]).unwrap().inner;
    Nested::decode(&*object).unwrap().inner
}

const KEYS: [&str; 6] = ["\x12\x00", "\x1a\x00", "\x3a\x00", "\x10\x01", "\x13", "\x12\x7f"];

#[test]
fn an_edited_pod_spec_keeps_all_that_it_had() {
    Target { cases: 5000, samples: &[sample_pod()], tokens: &KEYS }.bytes(|bytes| {
        let Some(launch) = launch(bytes, None) else { return false };
        let edited = spec_of(&launch.pod(&PodExtras::default()));
        let Ok(before) = PodSpec::decode(bytes) else { return true };
        let after = PodSpec::decode(&*edited).unwrap();
        assert_eq!(after.restart_policy, b"Never");
        assert_eq!(after.node_selector, before.node_selector);
        assert_eq!(after.unknown_to_slipway, before.unknown_to_slipway);
        assert_eq!(after.containers.len(), before.containers.len());
        for (after, before) in after.containers.iter().zip(&before.containers) {
            assert_eq!(after.unknown_to_slipway, before.unknown_to_slipway);
            assert!(after.env.starts_with(&before.env));
            assert!(after.env.iter().any(|variable| variable.name == b"ARMADA_JOB_ID"));
        }
        true
    });
}

#[test]
fn an_edited_service_or_ingress_is_still_a_message() {
    // A selector entry or a TLS block, then a rule.
    let samples = [b"\x12\x09\x0a\x04host\x12\x01s\x1a\x08\x0a\x04host\x12\x00"];
    let pod = sample_pod();
    for kind in [kubernetes_object::Object::Service, kubernetes_object::Object::Ingress] {
        Target { cases: 2000, samples: &samples, tokens: &KEYS }.bytes(|bytes| {
            let Some(launch) = launch(&pod, Some(kind(bytes.to_vec().into()))) else {
                return false;
            };
            let [attachment] = &launch.attachments("uid")[..] else { panic!("not one attachment") };
            <()>::decode(&*spec_of(&attachment.body)).unwrap();
            true
        });
    }
}

#[test]
fn a_damaged_pod_from_the_api_server_is_read_or_refused() {
    let field = |number: u32, parts: &[&[u8]]| {
        let mut encoded = Vec::new();
        prost::encoding::bytes::encode(number, &parts.concat(), &mut encoded);
        encoded
    };
    let name = field(1, &[b"app"]);
    let time = b"\x08\x80\x80\x80\x80\x06\x10\x01";
    let metadata =
        field(1, &[&name, &field(8, &[time]), &field(12, &[&pair("Failed", "x").encode_to_vec()])]);
    let request = field(2, &[&field(1, &[b"cpu"]), &field(2, &[&field(1, &[b"500m"])])]);
    let spec = field(2, &[&field(2, &[&name, &field(8, &[&request])])]);
    let ended = field(3, &[b"\x08\x2a", &field(6, &[time])]);
    let status = field(3, &[&field(1, &[b"Failed"]), &field(8, &[&name, &field(2, &[&ended])])]);
    let sample = [metadata, spec, status].concat();
    let pod = Pod::from_protobuf(&sample).unwrap();
    assert_eq!(pod.containers[0].termination().unwrap().exit_code, 42);

    Target { cases: 20_000, samples: &[sample], tokens: &KEYS }.bytes(|bytes| {
        let _ = (Node::from_protobuf(bytes), Event::from_protobuf(bytes));
        let Ok(pod) = Pod::from_protobuf(bytes) else { return false };
        assert!(pod.last_change() >= pod.created && !pod.created.to_string().is_empty());
        true
    });
}
