//! The executor, the scheduler and the API server each go away and come back.

use std::time::{Duration, Instant};

use lab::{Behaviour, GpuFault};
use rustix::process::Signal;
use serde_json::json;
use slipway::harness::EventKind::{Assigned, Returned, Running, Succeeded};
use slipway::harness::JobStatus;

use crate::harness::{self, Process, Stack, eventually, pod_of};

#[tokio::test]
async fn a_restart_picks_up_pods_in_every_phase() {
    let mut stack = Stack::start(harness::simulated(2).await).await;
    let reported = stack.submit("exit 0").await;
    stack.succeeded_once(&reported).await;
    let forever = stack.job("sleep 600").await;
    let [running, succeeds, fails, cancelled] = [(); 4].map(|()| stack.scheduler.submit(&forever));
    for id in [&running, &succeeds, &fails, &cancelled] {
        stack.running(id).await;
    }
    // These wait for a node, so that the test decides when they go on.
    let mut gated = stack.lab.pod_spec("sleep 600");
    gated["schedulingGates"] = json!([{"name": "lab.local/gate"}]);
    let gated = stack.job_from(gated).await;
    let [pending, starts, refused] = [(); 3].map(|()| stack.scheduler.submit(&gated));
    for id in [&pending, &starts, &refused] {
        stack.lab.pod_in_phase(&pod_of(id), "Pending").await;
    }

    stack.executor.kill();
    let (lab, ungate) = (&stack.lab, json!({"spec": {"schedulingGates": null}}));
    let refused_pod = pod_of(&refused);
    lab.simulation().behave(move |arrival| match arrival.attempt {
        1 if arrival.pod == refused_pod => Behaviour::allocation_failure("GPU is lost"),
        _ => Behaviour::Command,
    });
    lab.simulation().finish(&pod_of(&succeeds), 0);
    lab.simulation().finish(&pod_of(&fails), 1);
    for id in [&starts, &refused] {
        lab.api().patch_pod(&pod_of(id), &ungate).await.unwrap();
    }
    for (id, phase) in
        [(&succeeds, "Succeeded"), (&fails, "Failed"), (&starts, "Running"), (&refused, "Failed")]
    {
        lab.pod_in_phase(&pod_of(id), phase).await;
    }
    stack.scheduler.with(|scheduler| scheduler.cancel(&cancelled));
    stack.executor.restart();

    stack.lab.pod_gone(&pod_of(&cancelled)).await;
    stack.failed(&fails).await;
    let job = stack.job_when(&refused, "is placed again", |job| job.runs.len() == 2).await;
    assert_eq!(job.runs[0].verdict().unwrap().kind, Returned { attempted: true });
    stack.lab.pod_in_phase(&pod_of(&refused), "Pending").await;
    for id in [&pending, &refused] {
        stack.lab.api().patch_pod(&pod_of(id), &ungate).await.unwrap();
    }
    for id in [&running, &starts, &pending, &refused] {
        stack.running(id).await;
        stack.lab.simulation().finish(&pod_of(id), 0);
    }
    for id in [&reported, &succeeds, &running, &starts, &pending, &refused] {
        let job = stack.succeeded_once(id).await;
        assert_eq!(job.runs.len(), if *id == refused { 2 } else { 1 });
        let mut phases = job.runs.last().unwrap().phases();
        // A crash may repeat a report, but none may be missing.
        assert_eq!(phases.pop(), Some(Succeeded));
        assert!(phases.contains(&Assigned) && phases.contains(&Running), "{id}: {phases:?}");
    }
    assert_eq!((stack.executions(&fails), stack.executions(&cancelled)), (1, 1));
}

#[tokio::test]
async fn outcomes_wait_for_a_scheduler_that_is_away() {
    let stack = Stack::start(harness::simulated(2).await).await;
    let (succeeds, fails) = (stack.submit("sleep 600").await, stack.submit("sleep 600").await);
    stack.running(&succeeds).await;
    stack.running(&fails).await;

    stack.scheduler.stop();
    stack.lab.simulation().finish(&pod_of(&succeeds), 0);
    stack.lab.simulation().finish(&pod_of(&fails), 1);
    let later = stack.submit("exit 0").await;
    stack.status_when("both outcomes wait", |status| status["runs"]["ending"] == 2).await;
    stack.executor.logged("The scheduler is away").await;
    stack.scheduler.resume().unwrap();

    assert_eq!(
        stack.succeeded_once(&succeeds).await.runs[0].phases(),
        [Assigned, Running, Succeeded]
    );
    stack.failed(&fails).await;
    stack.succeeded_once(&later).await;
}

#[tokio::test]
async fn nothing_is_lost_or_repeated_while_the_api_server_is_away() {
    let lab = harness::simulated(2).await;
    lab.break_gpus("node-1", GpuFault::Always);
    let stack = Stack::start(lab).await;
    let (ends, goes_on) = (stack.submit("sleep 600").await, stack.submit("sleep 600").await);
    stack.running(&ends).await;
    stack.running(&goes_on).await;
    let gpu_job = stack.gpu_job(1, "exit 0").await;

    stack.lab.stop_api_server();
    stack.lab.simulation().finish(&pod_of(&ends), 0);
    let meanwhile = stack.scheduler.submit_copies(&gpu_job, 2);
    stack.executor.logged("API server is away").await;
    stack.settle().await;
    stack.lab.restart_api_server().await.unwrap();

    for id in meanwhile.iter().chain([&ends]) {
        stack.succeeded_once(id).await;
    }
    assert_eq!(stack.record(&goes_on).status, JobStatus::Placed);
    stack.lab.simulation().finish(&pod_of(&goes_on), 0);
    assert_eq!(stack.succeeded_once(&goes_on).await.runs.len(), 1);
}

#[tokio::test]
async fn sigterm_ends_the_executor_without_waiting_for_calls_or_touching_pods() {
    let mut stack = Stack::start(harness::simulated(1).await).await;
    let (goes_on, ends) = (stack.submit("sleep 600").await, stack.submit("sleep 600").await);
    stack.running(&goes_on).await;
    stack.running(&ends).await;
    let set_delay = |stack: &Stack, delay| {
        stack
            .scheduler
            .set_faults(|faults| (faults.lease_delay, faults.report_delay) = (delay, delay));
    };
    set_delay(&stack, Duration::from_secs(3600));
    stack.lab.simulation().finish(&pod_of(&ends), 0);
    stack.finished(&ends).await;

    let signalled = Instant::now();
    stack.executor.signal(Signal::TERM);
    assert!(stack.executor.exited().await.success());
    // Well short of the calls' deadlines, with room for a loaded machine.
    assert!(signalled.elapsed() < Duration::from_secs(15), "{:?}", signalled.elapsed());

    set_delay(&stack, Duration::ZERO);
    stack.executor.restart();
    stack.lab.simulation().finish(&pod_of(&goes_on), 0);
    stack.succeeded_once(&goes_on).await;
    stack.succeeded_once(&ends).await;
}

#[tokio::test]
async fn ctrl_c_makes_slipway_run_remove_its_pods_and_no_others() {
    let lab = harness::simulated(2).await;
    lab.api().create_pod("bystander", lab.pod_spec("sleep 600")).await.unwrap();
    let job = json!({"namespace": "default", "podSpec": lab.pod_spec("sleep 600")});
    let file = lab.dir().join("jobs.yaml");
    std::fs::write(&file, json!({"queue": "q", "jobSetId": "s", "jobs": [job, job]}).to_string())
        .unwrap();
    let mut command = lab.slipway();
    command.arg("run").arg(file);
    let mut run = Process::spawn(&lab, command);
    eventually("both jobs run", async || {
        let pods = lab.api().pods().await.unwrap();
        pods.iter().filter(|pod| pod["status"]["phase"] == "Running").count() == 3
    })
    .await;

    run.signal(Signal::INT);
    assert!(!run.exited().await.success());
    let pods = lab.api().pods().await.unwrap();
    assert_eq!(pods.iter().map(|pod| &pod["metadata"]["name"]).collect::<Vec<_>>(), ["bystander"]);
}
