//! From the files on the command line to the jobs to submit.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use serde_json::json;

use crate::armada::scheduler::{self, Draft, Job};
use crate::cli::Output;
use crate::config::input;
use crate::kubernetes::client::Cluster;
use crate::model::text::one_line;

pub struct File {
    name: String,
    drafts: Vec<Draft>,
}

/// Needs no cluster, so that a mistake in a file is reported before any trouble with the connection.
pub fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<File>> {
    let mut client_ids = BTreeSet::new();
    let mut read_one = |path: &PathBuf| {
        let name = path.display().to_string();
        let parsed = input::read(path, input::JOB_FILE_BYTES).map_err(Into::into);
        let drafts = parsed.and_then(|text| scheduler::parse_job_file(&text));
        let drafts = drafts.map_err(|error| match error.downcast_ref::<input::Error>() {
            Some(error) => anyhow!("{name} {error}"),
            None => error.context(name.clone()),
        })?;
        for draft in drafts.iter().filter(|draft| !draft.client_id.is_empty()) {
            let fresh = client_ids.insert((draft.queue.clone(), draft.client_id.clone()));
            ensure!(
                fresh,
                "{name}: {}.clientId: an earlier job has it, so Armada would drop this one",
                draft.path
            );
        }
        Ok(File { name, drafts })
    };
    paths.iter().map(&mut read_one).collect()
}

pub async fn encode(cluster: &Cluster, files: Vec<File>) -> anyhow::Result<Vec<Job>> {
    let (mut jobs, mut origins) = (Vec::new(), Vec::new());
    for File { name, drafts } in files {
        origins.extend(drafts.iter().map(|draft| format!("{name}: {}", draft.path)));
        jobs.extend(scheduler::encode(&cluster.client(), drafts).await.context(name)?);
    }
    check_gangs(&jobs, &origins)?;
    number_duplicate_names(&mut jobs);
    Ok(jobs)
}

/// A gang that lacks a member would wait for ever.
fn check_gangs(jobs: &[Job], origins: &[String]) -> anyhow::Result<()> {
    let mut sizes = BTreeMap::<_, usize>::new();
    for job in jobs {
        *sizes.entry(job.gang()?.map(|gang| (&job.queue, gang.id))).or_default() += 1;
    }
    for (job, origin) in jobs.iter().zip(origins) {
        let Some(gang) = job.gang()? else { continue };
        let size = sizes.get(&Some((&job.queue, gang.id))).copied().unwrap_or_default();
        ensure!(
            size == gang.cardinality,
            "{origin}.annotations: gangCardinality is {}, but the number of jobs in gang {:?} is {size}",
            gang.cardinality,
            gang.id,
        );
    }
    Ok(())
}

fn number_duplicate_names(jobs: &mut [Job]) {
    let mut by_name = BTreeMap::<String, Vec<&mut Job>>::new();
    for job in jobs {
        by_name.entry(job.name.clone()).or_default().push(job);
    }
    for (name, jobs) in by_name.into_iter().filter(|(_, jobs)| jobs.len() > 1) {
        (1..).zip(jobs).for_each(|(number, job)| job.name = format!("{name}#{number}"));
    }
}

pub fn list(jobs: &[Job], output: Output, out: &mut impl Write) -> io::Result<()> {
    if output == Output::Json {
        let describe = |job: &Job| {
            json!({
                "name": job.name, "queue": job.queue, "jobSet": job.job_set, "namespace": job.namespace,
                "labels": job.labels, "annotations": job.annotations, "requests": job.requests(),
            })
        };
        return writeln!(out, "{}", json!({"jobs": jobs.iter().map(describe).collect::<Vec<_>>()}));
    }
    jobs.iter().try_for_each(|job| {
        let line =
            format!("{}: valid (queue {}, namespace {})", job.name, job.queue, job.namespace);
        writeln!(out, "{}", one_line(&line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(name: &str) -> Job {
        let mut job = Job::from_encoded(Default::default()).unwrap();
        job.name = name.to_owned();
        job
    }

    #[test]
    fn only_jobs_that_share_a_name_are_numbered() {
        let mut jobs = ["worker", "chief", "worker"].map(job);
        number_duplicate_names(&mut jobs);
        assert_eq!(jobs.map(|job| job.name), ["worker#1", "chief", "worker#2"]);
    }

    #[test]
    fn a_gang_must_have_as_many_members_in_its_queue_as_it_says() {
        let origins = ["a.yaml: jobs[0]", "b.yaml: jobs[0]"].map(str::to_owned);
        let member = || job("worker").in_gang("g", 2);
        assert!(check_gangs(&[member(), member()], &origins).is_ok());
        let error =
            check_gangs(&[member(), member().in_queue("other")], &origins).unwrap_err().to_string();
        assert_eq!(
            error,
            "a.yaml: jobs[0].annotations: gangCardinality is 2, but the number of jobs in gang \"g\" is 1"
        );
    }
}
