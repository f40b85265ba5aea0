use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prost::Message;

use super::*;
use crate::armada::messages::proto::{
    KubernetesMainObject, KubernetesObject, ObjectMeta, PodSpecWithAvoidList,
};

/// The fields under test, for prost to encode and decode: a second opinion on the hand-made bytes.
mod k8s {
    use super::{Map, Message};

    macro_rules! messages {
        ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
            #[derive(Clone, PartialEq, Message)]
            pub struct $name { $($(#[$attribute])* pub $field: $type,)* }
        )*};
    }

    messages! {
        Pair {
            #[prost(string, tag = "1")] name: String,
            #[prost(string, tag = "2")] value: String,
        }
        Envelope {
            #[prost(message, required, tag = "1")] kind: Pair,
            #[prost(message, required, tag = "2")] object: Object,
        }
        Object {
            #[prost(message, required, tag = "1")] metadata: Metadata,
            #[prost(bytes = "vec", tag = "2")] spec: Vec<u8>,
        }
        Metadata {
            #[prost(string, tag = "1")] name: String,
            #[prost(string, tag = "3")] namespace: String,
            #[prost(btree_map = "string, string", tag = "11")] labels: Map,
            #[prost(btree_map = "string, string", tag = "12")] annotations: Map,
            #[prost(message, repeated, tag = "13")] owners: Vec<Owner>,
            #[prost(string, repeated, tag = "14")] finalizers: Vec<String>,
        }
        Owner {
            #[prost(string, tag = "1")] kind: String,
            #[prost(string, tag = "3")] name: String,
            #[prost(string, tag = "4")] uid: String,
            #[prost(string, tag = "5")] api_version: String,
        }
        PodSpec {
            #[prost(message, repeated, tag = "2")] containers: Vec<Container>,
            #[prost(string, tag = "3")] restart_policy: String,
            #[prost(btree_map = "string, string", tag = "7")] node_selector: Map,
            #[prost(string, optional, tag = "19")] scheduler_name: Option<String>,
            #[prost(message, repeated, tag = "20")] init_containers: Vec<Container>,
            #[prost(int64, tag = "900")] future_varint: i64,
            #[prost(fixed64, tag = "901")] future_fixed: u64,
        }
        Container {
            #[prost(string, tag = "1")] name: String,
            #[prost(message, repeated, tag = "7")] env: Vec<Pair>,
            #[prost(float, tag = "900")] future: f32,
        }
        ServiceSpec {
            #[prost(btree_map = "string, string", tag = "2")] selector: Map,
            #[prost(string, tag = "3")] cluster_ip: String,
        }
        IngressSpec {
            #[prost(message, repeated, tag = "2")] tls: Vec<Tls>,
            #[prost(message, repeated, tag = "3")] rules: Vec<Pair>,
        }
        Tls {
            #[prost(string, repeated, tag = "1")] hosts: Vec<String>,
            #[prost(string, tag = "2")] secret_name: String,
        }
    }
}

fn map(entries: &[(&str, &str)]) -> Map {
    entries.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}

fn pairs(entries: &[(&str, &str)]) -> Vec<k8s::Pair> {
    entries
        .iter()
        .map(|(name, value)| k8s::Pair { name: name.to_string(), value: value.to_string() })
        .collect()
}

fn spec_with_env(env: &[(&str, &str)]) -> k8s::PodSpec {
    let container = |name: &str| k8s::Container { name: name.into(), env: pairs(env), future: 1.5 };
    k8s::PodSpec {
        containers: vec![container("app")],
        init_containers: vec![container("init")],
        ..Default::default()
    }
}

fn lease_of(spec: Vec<u8>, edit: impl FnOnce(&mut SubmitJob, &mut ObjectMeta)) -> JobRunLease {
    let pod = PodSpecWithAvoidList { pod_spec: spec.into(), ..Default::default() };
    let main = KubernetesMainObject {
        object_meta: None,
        object: Some(kubernetes_main_object::Object::PodSpec(pod)),
    };
    let mut job = SubmitJob { job_id: "j1".into(), main_object: Some(main), ..Default::default() };
    let mut metadata = ObjectMeta { namespace: "ns".into(), ..Default::default() };
    edit(&mut job, &mut metadata);
    JobRunLease {
        queue: "q".into(),
        jobset: "set".into(),
        user: "ada".into(),
        groups: vec!["ml".into()],
        job: Some(SubmitJob { object_meta: Some(metadata), ..job }),
        job_run_id: "r1".into(),
    }
}

fn lease(edit: impl FnOnce(&mut SubmitJob, &mut ObjectMeta)) -> JobRunLease {
    lease_of(spec_with_env(&[]).encode_to_vec(), edit)
}

fn attached(name: &str, object: kubernetes_object::Object) -> KubernetesObject {
    let metadata = ObjectMeta {
        namespace: "ns".into(),
        name: name.into(),
        labels: map(&[("team", "a"), ("armada_job_run_id", "forged")]),
        annotations: map(&[("class", "the job's"), ("note", "kept")]),
        ..Default::default()
    };
    KubernetesObject { object_meta: Some(metadata), object: Some(object) }
}

fn service() -> KubernetesObject {
    let spec =
        k8s::ServiceSpec { selector: map(&[("app", "someone-else")]), cluster_ip: "None".into() };
    attached("svc", kubernetes_object::Object::Service(spec.encode_to_vec().into()))
}

fn launch(lease: &JobRunLease) -> Result<Launch, LeaseError> {
    Launch::from_lease(lease, &Config::default(), &Scope::Armada)
}

fn decode<S: Message + Default>(body: &[u8], api_version: &str, kind: &str) -> (k8s::Metadata, S) {
    let envelope = k8s::Envelope::decode(body.strip_prefix(b"k8s\0").unwrap()).unwrap();
    assert_eq!([envelope.kind], *pairs(&[(api_version, kind)]));
    (envelope.object.metadata, S::decode(&*envelope.object.spec).unwrap())
}

fn pod(lease: &JobRunLease) -> (k8s::Metadata, k8s::PodSpec) {
    decode(&launch(lease).unwrap().pod(&PodExtras::default()), "v1", "Pod")
}

const BASE_ENV: [(&str, &str); 3] =
    [("ARMADA_JOB_ID", "j1"), ("ARMADA_QUEUE", "q"), ("ARMADA_JOB_SET_ID", "set")];
const SELECTOR: [(&str, &str); 3] =
    [("armada_job_id", "j1"), ("armada_queue_id", "q"), ("armada_pod_number", "0")];

#[test]
fn a_pod_has_armadas_name_and_metadata_beside_the_jobs_own() {
    let (metadata, _) = pod(&lease(|_, own| {
        (own.labels, own.annotations) = (map(&[("a", "1")]), map(&[("B", "")]))
    }));
    let expected = k8s::Metadata {
        name: "armada-j1-0".into(),
        namespace: "ns".into(),
        labels: map(&[
            &SELECTOR[..],
            &[("a", "1"), ("armada_job_run_id", "r1"), ("armada_pod_count", "1")],
        ]
        .concat()),
        annotations: map(&[("B", ""), ("armada_jobset_id", "set"), ("armada_owner", "ada")]),
        ..Default::default()
    };
    assert_eq!(metadata, expected);
}

#[test]
fn a_job_cannot_forge_a_mark() {
    let forged =
        ["Running", "Failed", "deletion_requested", "has_ingress", "armada_owner", "armada_job_id"];
    let forged: Map = forged
        .iter()
        .chain(&[keys::VERDICT, keys::INVOCATION])
        .map(|k| (k.to_string(), "x".into()))
        .collect();
    let forging = lease(|_, own| (own.labels, own.annotations) = (forged.clone(), forged));
    assert_eq!(pod(&forging), pod(&lease(|_, _| {})));
}

#[test]
fn a_spec_gains_only_the_restart_policy_and_the_variables() {
    let given = k8s::PodSpec {
        restart_policy: "Always".into(),
        node_selector: map(&[("kubernetes.io/hostname", "n1"), ("zone", "z")]),
        scheduler_name: Some("own".into()),
        future_varint: -1,
        future_fixed: 7,
        ..spec_with_env(&[])
    };
    let lease = lease_of(given.encode_to_vec(), |_, _| {});
    let k8s::PodSpec { containers, init_containers, .. } = spec_with_env(&BASE_ENV);
    assert_eq!(
        pod(&lease).1,
        k8s::PodSpec { restart_policy: "Never".into(), containers, init_containers, ..given }
    );
    assert_eq!(launch(&lease).unwrap().node_id.as_deref(), Some("n1"));
}

#[test]
fn the_default_scheduler_fills_an_absent_or_empty_name() {
    let mut config = Config::default();
    config.kubernetes.pod_defaults.scheduler_name = "packer".into();
    for (own, expected) in [(None, "packer"), (Some(""), "packer"), (Some("own"), "own")] {
        let spec = k8s::PodSpec { scheduler_name: own.map(Into::into), ..spec_with_env(&[]) };
        let launch =
            Launch::from_lease(&lease_of(spec.encode_to_vec(), |_, _| {}), &config, &Scope::Armada)
                .unwrap();
        let (_, spec): (_, k8s::PodSpec) = decode(&launch.pod(&PodExtras::default()), "v1", "Pod");
        assert_eq!(spec.scheduler_name.as_deref(), Some(expected));
    }
}

#[test]
fn a_jobs_own_value_for_an_armada_variable_stands() {
    let (_, spec) =
        pod(&lease_of(spec_with_env(&[("ARMADA_QUEUE", "mine")]).encode_to_vec(), |_, _| {}));
    assert_eq!(
        spec.containers[0].env,
        pairs(&[("ARMADA_QUEUE", "mine"), BASE_ENV[0], BASE_ENV[2]])
    );
}

#[test]
fn gang_variables_come_from_annotations_and_uniformity_needs_both_halves() {
    let added = |annotations: &[(&str, &str)]| {
        pod(&lease(|_, own| own.annotations = map(annotations))).1.init_containers[0].env[3..]
            .to_vec()
    };
    let uniformity = [(UNIFORMITY_NAME, "rack"), (UNIFORMITY_VALUE, "")];
    assert_eq!(added(&uniformity), pairs(&uniformity));
    assert_eq!(added(&[uniformity[0], (keys::GANG_ID, "")]), []);
    assert_eq!(
        added(&[(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, "2")]),
        pairs(&[("ARMADA_GANG_ID", "g"), ("ARMADA_GANG_CARDINALITY", "2")])
    );
}

#[test]
fn extras_add_marks_the_finalizer_and_an_attempt_number_that_the_job_cannot_override() {
    let launch =
        launch(&lease_of(spec_with_env(&[(RESTART_ATTEMPT, "99")]).encode_to_vec(), |_, _| {}))
            .unwrap();
    let extras = PodExtras {
        annotations: vec![(keys::LINEAGE, "{}".into())],
        finalizer: true,
        restart_attempt: Some(2),
        is_gated: false,
    };
    let (metadata, spec): (_, k8s::PodSpec) = decode(&launch.pod(&extras), "v1", "Pod");
    assert_eq!(metadata.annotations[keys::LINEAGE], "{}");
    assert_eq!(metadata.finalizers, [keys::FINALIZER]);
    let expected = spec_with_env(&[&BASE_ENV[..], &[(RESTART_ATTEMPT, "2")]].concat());
    assert_eq!(
        (spec.containers, spec.init_containers),
        (expected.containers, expected.init_containers)
    );
}

#[test]
fn a_service_belongs_to_its_pod_and_selects_nothing_else() {
    let launch = launch(&lease(|job, _| job.objects = vec![service()])).unwrap();
    let [attachment] = &launch.attachments("uid-1")[..] else { panic!("expected one attachment") };
    let (metadata, spec): (_, k8s::ServiceSpec) = decode(&attachment.body, "v1", "Service");
    assert_eq!(spec, k8s::ServiceSpec { selector: map(&SELECTOR), cluster_ip: "None".into() });
    assert_eq!(
        metadata.labels,
        map(&[&SELECTOR[..], &[("team", "a"), ("armada_job_run_id", "r1")]].concat())
    );
    let owner = k8s::Owner {
        kind: "Pod".into(),
        name: "armada-j1-0".into(),
        uid: "uid-1".into(),
        api_version: "v1".into(),
    };
    assert_eq!(metadata.owners, [owner]);
    let counts = [keys::HAS_INGRESS, keys::SERVICE_COUNT, keys::INGRESS_COUNT]
        .map(|key| &launch.annotations[key]);
    assert_eq!(counts, ["true", "1", "0"]);
}

#[test]
fn an_ingress_follows_the_services_and_takes_the_clusters_suffixes_and_annotations() {
    let ingress_spec = |suffix: &str, secret: &str| k8s::IngressSpec {
        tls: vec![k8s::Tls {
            hosts: vec![format!("a.{suffix}"), format!("b.{suffix}")],
            secret_name: secret.into(),
        }],
        rules: pairs(&[(&format!("a.{suffix}"), "paths"), (suffix, "")]),
    };
    let ingress = attached(
        "ing",
        kubernetes_object::Object::Ingress(ingress_spec("", "ns-").encode_to_vec().into()),
    );
    let ignored = attached("map", kubernetes_object::Object::ConfigMap(Default::default()));
    let mut config = Config::default();
    config.kubernetes.pod_defaults.ingress.annotations = map(&[("class", "the cluster's")]);
    let lease = lease(|job, _| job.objects = vec![ingress, ignored, service()]);
    let attachments =
        Launch::from_lease(&lease, &config, &Scope::Armada).unwrap().attachments("uid-1");

    assert_eq!(
        attachments.iter().map(|attachment| &*attachment.name).collect::<Vec<_>>(),
        ["svc", "ing"]
    );
    let (metadata, spec): (_, k8s::IngressSpec) =
        decode(&attachments[1].body, "networking.k8s.io/v1", "Ingress");
    assert_eq!(spec, ingress_spec("svc", "ns-ingress-tls-certificate"));
    let expected = [
        ("armada_jobset_id", "set"),
        ("armada_owner", "ada"),
        ("class", "the cluster's"),
        ("note", "kept"),
    ];
    assert_eq!(metadata.annotations, map(&expected));
}

#[test]
fn the_objects_of_a_trial_carry_no_armada_job_id_and_still_find_each_other() {
    let lease = lease(|job, _| job.objects = vec![service()]);
    let launch =
        Launch::from_lease(&lease, &Config::default(), &Scope::Trial("t1".into())).unwrap();
    let (metadata, spec): (_, k8s::ServiceSpec) =
        decode(&launch.attachments("uid-1")[0].body, "v1", "Service");
    assert!(
        !launch.labels.contains_key(keys::JOB_ID) && !metadata.labels.contains_key(keys::JOB_ID)
    );
    assert_eq!(spec.selector[keys::INVOCATION], "t1");
    assert!(spec.selector.iter().all(|(key, value)| launch.labels.get(key) == Some(value)));
}

#[test]
fn a_lease_that_cannot_become_a_pod_says_why() {
    let refusal = |lease| launch(&lease).unwrap_err();
    assert_eq!(refusal(JobRunLease::default()), LeaseError::NoPodSpec);
    assert_eq!(refusal(lease(|job, _| job.main_object = None)), LeaseError::NoPodSpec);
    assert_eq!(refusal(lease(|job, _| job.job_id.clear())), LeaseError::Missing("job id"));
    assert_eq!(refusal(lease_of(vec![0x12, 0x7f, 0], |_, _| {})), LeaseError::Malformed("pod"));
    let cut_short = attached("svc", kubernetes_object::Object::Service(vec![0x12].into()));
    assert_eq!(
        refusal(lease(|job, _| job.objects = vec![cut_short])),
        LeaseError::Malformed("Service")
    );
}

#[test]
fn a_name_that_would_change_a_url_is_refused() {
    for name in
        ["", "..", "a/b", "a?dryRun=All", "a%2f", "a#", "a b", "é", "a\nb", &"a".repeat(254)]
    {
        let mut renamed = service();
        renamed.object_meta.as_mut().unwrap().name = name.into();
        for lease in [
            lease(|_, own| own.namespace = name.into()),
            lease(|job, _| job.objects = vec![renamed]),
        ] {
            let error = launch(&lease).unwrap_err();
            assert!(
                matches!(error, LeaseError::BadName { .. }) && !error.to_string().contains('\n'),
                "{name:?}"
            );
        }
    }
    assert!(matches!(
        launch(&lease(|job, _| job.job_id = "x/exec".into())),
        Err(LeaseError::BadName { .. })
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_spec_is_refused_or_launched_with_its_attempt_number(
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut spec = spec_with_env(&[("A", "1")]).encode_to_vec();
        for (position, byte) in damage {
            *position.get_mut(&mut spec) = byte;
        }
        let objects = [kubernetes_object::Object::Service, kubernetes_object::Object::Ingress];
        for object in objects.map(|kind| attached("name", kind(spec.clone().into()))) {
            match launch(&lease(|job, _| job.objects = vec![object])) {
                Ok(launch) => prop_assert_eq!(launch.attachments("uid-1").len(), 1),
                Err(error) => prop_assert!(matches!(error, LeaseError::Malformed(_))),
            }
        }
        match launch(&lease_of(spec, |_, _| {})) {
            Ok(launch) => prop_assert!(spec::with_env(&launch.spec, &[(RESTART_ATTEMPT, "1")], Winner::Executor).is_ok()),
            Err(error) => prop_assert_eq!(error, LeaseError::Malformed("pod")),
        }
    }
}
