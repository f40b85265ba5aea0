//! The objects that a lease becomes, and what a refusal of them means.

use lab::Behaviour;
use serde_json::{Value, json};
use slipway::harness::EventKind::{Assigned, Failed, IngressInfo, Returned, Running, Succeeded};
use slipway::harness::Job;
use slipway::harness::proto::event_sequence::event::Event;

use super::Failure;
use crate::harness::{self, Stack, eventually, pod_of};

const SERVICES: &str = "/api/v1/namespaces/default/services";
const INGRESSES: &str = "/apis/networking.k8s.io/v1/namespaces/default/ingresses";

/// A job with a node port on 80 and an ingress to 90.
async fn exposed_job(stack: &Stack) -> Job {
    let mut spec = stack.lab.pod_spec("sleep 3600");
    spec["containers"][0]["ports"] = json!([{"containerPort": 80}, {"containerPort": 90}]);
    let file = json!({"queue": "q", "jobSetId": "set", "jobs": [{
        "namespace": "default",
        "podSpec": spec,
        "services": [{"type": "NodePort", "ports": [80]}],
        "ingress": [{"ports": [90], "tlsEnabled": true}],
    }]});
    Job::from_job_file(&stack.lab.api().client(), &file.to_string()).await.unwrap().remove(0)
}

async fn attached(stack: &Stack, collection: &str, id: &str) -> Vec<Value> {
    stack.lab.api().list(&format!("{collection}?labelSelector=armada_job_id%3D{id}")).await.unwrap()
}

#[tokio::test]
async fn services_and_ingresses_are_announced_once_and_removed_when_the_pod_ends() {
    let ingress = json!({"hostnameSuffix": "jobs.example", "certNameSuffix": "cert", "annotations": {"Class": "nginx"}});
    let settings = json!({"kubernetes": {"podDefaults": {"ingress": ingress}}});
    let mut stack = Stack::configured(harness::simulated(1).await, settings).await;
    let id = stack.scheduler.submit(&exposed_job(&stack).await);
    let is_marked = |pod: &Value| pod["metadata"]["annotations"]["ingress_reported"].is_string();
    let pod = stack.lab.pod_when(&pod_of(&id), "is announced", is_marked).await;

    let (services, ingresses) =
        (attached(&stack, SERVICES, &id).await, attached(&stack, INGRESSES, &id).await);
    assert_eq!((services.len(), ingresses.len()), (2, 1));
    let owner = json!([{"apiVersion": "v1", "kind": "Pod", "name": pod_of(&id), "uid": pod["metadata"]["uid"]}]);
    assert!(services.iter().chain(&ingresses).all(|it| it["metadata"]["ownerReferences"] == owner));
    let host = format!("main-90-{}.default.jobs.example", pod_of(&id));
    assert_eq!(
        ingresses[0]["spec"]["tls"],
        json!([{"hosts": [host], "secretName": "default-cert"}])
    );
    assert_eq!(ingresses[0]["metadata"]["annotations"]["Class"], "nginx");

    stack.executor.restart();
    stack.settle().await;
    stack.lab.simulation().finish(&pod_of(&id), 0);
    let run = stack.succeeded_once(&id).await.runs.remove(0);
    let announcements: Vec<_> = run.events.iter().filter(|it| it.kind == IngressInfo).collect();
    let [announcement] = announcements[..] else { panic!("{announcements:?}") };
    let Some(Event::StandaloneIngressInfo(info)) = &announcement.event.event else {
        unreachable!()
    };
    let on_node = format!(
        "{}:{}",
        pod["status"]["hostIP"].as_str().unwrap(),
        services[0]["spec"]["ports"][0]["nodePort"]
    );
    assert_eq!(info.ingress_addresses, [(80, on_node), (90, host)].into());

    eventually("they are removed", async || {
        attached(&stack, SERVICES, &id).await.is_empty()
            && attached(&stack, INGRESSES, &id).await.is_empty()
    })
    .await;
    stack.lab.pod_in_phase(&pod_of(&id), "Succeeded").await;
}

#[tokio::test]
async fn an_ingress_that_the_api_server_refuses_fails_the_job_and_removes_its_pod() {
    let settings =
        json!({"kubernetes": {"podDefaults": {"ingress": {"hostnameSuffix": "not a host"}}}});
    let stack = Stack::configured(harness::simulated(1).await, settings).await;
    let id = stack.scheduler.submit(&exposed_job(&stack).await);

    Failure::of(&stack, &id)
        .await
        .assert_is("user-error/create-refused", "Ingress.networking.k8s.io ");
    stack.lab.pod_gone(&pod_of(&id)).await;
}

#[tokio::test]
async fn a_job_whose_service_name_is_taken_is_handed_back_and_the_holder_stays() {
    let stack = Stack::start(harness::simulated(1).await).await;
    stack.lab.kubectl(&["create", "service", "clusterip", "taken", "--tcp=80"]).unwrap();
    let holder = stack.lab.kubectl(&["get", "service", "taken", "--output=yaml"]).unwrap();
    stack.scheduler.set_faults(|faults| {
        faults.edit_leases = Some(Box::new(|lease| {
            let service = &mut lease.job.as_mut().unwrap().objects[0];
            service.object_meta.as_mut().unwrap().name = "taken".into();
        }));
    });
    // A pod that has started when the refusal comes must fail, so this one never starts.
    stack.lab.simulation().behave(|_| Behaviour::wait("ContainerCreating", ""));
    let id = stack.scheduler.submit(&exposed_job(&stack).await);

    let run = stack.finished(&id).await.runs.remove(0);
    assert_eq!(run.phases().last(), Some(&Returned { attempted: true }));
    let message = run.verdict().unwrap().message();
    assert!(message.starts_with(r#"services "taken" already exists"#), "{message}");
    assert_eq!(stack.lab.kubectl(&["get", "service", "taken", "--output=yaml"]).unwrap(), holder);
}

#[tokio::test]
async fn pods_are_created_as_their_user_and_groups_but_services_as_the_executor() {
    let settings = json!({"kubernetes": {"impersonateUsers": true}});
    let stack = Stack::configured(harness::simulated(1).await, settings).await;
    let lab = &stack.lab;
    lab.kubectl(&["create", "role", "submit", "--verb=create", "--resource=pods"]).unwrap();
    lab.kubectl(&["create", "rolebinding", "submit", "--role=submit", "--group=ml"]).unwrap();
    let may_create = ["auth", "can-i", "create", "pods", "--as=ada", "--as-group=ml"];
    eventually("the role is in force", async || lab.kubectl(&may_create).is_ok()).await;
    stack.scheduler.set_faults(|faults| {
        faults.edit_leases = Some(Box::new(|lease| {
            lease.groups =
                vec!["staff".into(), if lease.user == "ada" { "ml" } else { "sales" }.into()];
        }));
    });
    let mut job = exposed_job(&stack).await;
    let [member, outsider] = ["ada", "bob"].map(|user| {
        job.user = user.into();
        stack.scheduler.submit(&job)
    });

    stack
        .job_when(&member, "is announced", |job| {
            job.runs.iter().any(|run| run.first(IngressInfo).is_some())
        })
        .await;
    Failure::of(&stack, &outsider)
        .await
        .assert_is("user-error/create-refused", r#"pods is forbidden: User "bob" cannot create"#);
}

#[tokio::test]
async fn a_refused_create_fails_the_job_if_it_is_fatal_and_is_otherwise_handed_back() {
    let settings =
        json!({"kubernetes": {"fatalPodSubmissionErrors": ["namespaces \"fatal\" not found"]}});
    let stack = Stack::configured(harness::simulated(1).await, settings).await;
    let mut job = stack.job("exit 0").await;
    let invalid = stack.scheduler.submit(&job.clone().annotated("not a key", ""));
    let [fatal, other] = ["fatal", "other"].map(|namespace| {
        job.namespace = namespace.into();
        stack.scheduler.submit(&job)
    });

    Failure::of(&stack, &invalid).await.assert_is(
        "user-error/create-refused",
        &format!("Pod \"{}\" is invalid", pod_of(&invalid)),
    );
    Failure::of(&stack, &fatal)
        .await
        .assert_is("user-error/create-refused", "namespaces \"fatal\" not found");
    assert_eq!(stack.record(&fatal).runs[0].phases(), [Failed]);
    let run = stack.finished(&other).await.runs.remove(0);
    assert_eq!(run.phases(), [Returned { attempted: true }]);
    assert_eq!(run.verdict().unwrap().message(), "namespaces \"other\" not found");
}

/// Armada's executor takes such annotations for its own, and never reports the job's end.
#[tokio::test]
async fn a_job_that_brings_the_executors_marks_runs_like_any_other() {
    let stack = Stack::start(harness::simulated(1).await).await;
    let mut job = stack.job("sleep 3600").await;
    let marks = [
        "Succeeded",
        "Failed",
        "deletion_requested",
        "has_ingress",
        "slipway/verdict",
        "slipway/format",
    ];
    job.annotations.extend(
        marks.iter().chain(&["Running", "armada_owner"]).map(|key| (key.to_string(), "x".into())),
    );
    job.labels.insert("armada_job_run_id".into(), "another-run".into());
    let id = stack.scheduler.submit(&job);

    let run = stack.running(&id).await.runs.remove(0);
    let metadata = stack.lab.pod_in_phase(&pod_of(&id), "Running").await["metadata"].take();
    assert!(
        metadata["annotations"].as_object().unwrap().values().all(|value| value != "x"),
        "{metadata}"
    );
    assert_eq!(metadata["labels"]["armada_job_run_id"], run.id);
    stack.lab.simulation().finish(&pod_of(&id), 0);
    assert_eq!(stack.succeeded_once(&id).await.runs[0].phases(), [Assigned, Running, Succeeded]);
}
