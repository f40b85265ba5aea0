//! `slipway explain`: the verdict on a pod, and why. It only ever reads.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use futures::StreamExt;
use futures::future::OptionFuture;

use crate::cli::explain::{self, Explainer, Paste, Pasted, Report, Tracker};
use crate::cli::report::{self, Onlooker};
use crate::cli::{Global, Output, Signals, now, test};
use crate::config::{Config, input};
use crate::executor::ledger::Period;
use crate::kubernetes::client::{Change, Cluster, Query};
use crate::kubernetes::codec::call::PodRef;
use crate::model::text::one_line;
use crate::model::{Event, Node, Pod, Time};
use crate::rules::{Rules, first_to_die};

/// How long `--watch` waits for the first answer of the API server.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// Output of `kubectl get pod,events,nodes`, as JSON or YAML; `-` is standard input
    #[arg(conflicts_with_all = ["pod", "watch"])]
    file: Option<PathBuf>,
    /// A pod on the current kube context
    #[arg(long, value_name = "NS/NAME", conflicts_with = "watch")]
    pod: Option<String>,
    /// Follow the cluster, and print each verdict as it changes
    #[arg(long)]
    watch: bool,
    /// With --watch, only this namespace; with --pod NAME, the pod's
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// With --watch, only pods with these labels, such as `armada_job_id`
    #[arg(long, short = 'l', value_name = "LABELS", requires = "watch")]
    selector: Option<String>,
    /// With --watch, print what `slipway report` prints when the watch is interrupted
    #[arg(long, requires = "watch")]
    report: bool,
    /// Judge as of `now` or a time, such as 2025-01-01T12:00:00Z [default: the latest time in FILE]
    #[arg(long, value_name = "TIME", conflicts_with = "watch", value_parser = time)]
    at: Option<Time>,
    /// Also save each pod as a case for `slipway test`, in a new file
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    save_test: Option<PathBuf>,
    /// With --save-test, keep what the app wrote, such as its termination message, to write a rule for it
    #[arg(long, requires = "save_test")]
    keep_app_text: bool,
}

fn time(text: &str) -> Result<Time, &'static str> {
    if text == "now" {
        return Ok(now());
    }
    text.parse().map_err(|_| "expected `now` or a time with its zone, such as 2025-01-01T12:00:00Z")
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let config = global.load_config()?;
    let connect = Cluster::connect(None, &config.kubernetes);
    let file = args.file.as_deref().unwrap_or(Path::new("-"));
    let paste = match &args.pod {
        Some(pod) => fetch(&connect.await?, &config, pod, args.namespace.as_deref()).await?,
        None if args.watch => return watch(&connect.await?, &args, &config, global).await,
        None if args.file.is_none() && io::stdin().is_terminal() => {
            bail!("explain needs a FILE, --pod NS/NAME or --watch")
        }
        None => read_file(file)?,
    };
    let at = match args.at {
        Some(at) => at,
        None if args.pod.is_some() => now(),
        None => announce_time(&paste, &input::name(file)),
    };
    if let Some(file) = &args.save_test {
        test::save(file, &paste, &config, &global.config, args.keep_app_text)?;
    }
    for (index, report) in Explainer::explain_all(&config, &paste, at).iter().enumerate() {
        print(report, index > 0, global.output)?;
    }
    Ok(())
}

pub fn read_file(path: &Path) -> anyhow::Result<Paste> {
    let read = || explain::read(&input::read(path, input::EXPLAIN_BYTES)?);
    read().with_context(|| input::name(path))
}

/// Tells the user the time as of which every command judges saved pods, and returns it.
pub fn announce_time(paste: &Paste, source: &str) -> Time {
    let time = paste.saved_at();
    eprintln!("Judging as of {time}, the latest time in {}.", one_line(source));
    time
}

/// The pod with its events and its node, and the patterns that its log has.
async fn fetch(
    cluster: &Cluster,
    config: &Config,
    pod: &str,
    namespace: Option<&str>,
) -> anyhow::Result<Paste> {
    let namespace = namespace.unwrap_or(cluster.default_namespace());
    let (namespace, name) = pod.split_once('/').unwrap_or((namespace, pod));
    if [namespace, name].iter().any(|part| part.trim_matches('.').is_empty() || part.contains('/'))
    {
        bail!("--pod takes NAMESPACE/NAME or NAME, not {pod:?}");
    }
    let pod = cluster.get_pod(namespace, name).await;
    let pod = pod.with_context(|| format!("cannot read the pod {namespace}/{name}"))?;
    let pod =
        pod.with_context(|| format!("there is no pod {name} in the namespace {namespace}"))?;
    let query = Query::events().within(namespace).fields(format!("involvedObject.uid={}", pod.uid));
    let mut events = cluster.list(&query).await.context("cannot read the pod's events")?;
    events.retain(|event: &Event| !event.is_slipways());
    let mut log = Vec::new();
    if let Some(container) = first_to_die(&pod) {
        let patterns = Rules::new(config).log_patterns;
        match cluster.match_log(&PodRef::to(&pod), &container.name, &patterns).await {
            Ok(matches) => log = matches,
            Err(error) => eprintln!("The log cannot be read, and could change the blame: {error}"),
        }
    }
    // A job's owner may not be allowed to see its node's signals.
    let node =
        Query::nodes().fields(format!("metadata.name={}", pod.node.as_deref().unwrap_or_default()));
    let nodes = cluster.list(&node).await.unwrap_or_default();
    Ok(Paste { pods: vec![Pasted { pod, events }], nodes, log })
}

async fn watch(
    cluster: &Cluster,
    args: &Args,
    config: &Config,
    global: &Global,
) -> anyhow::Result<()> {
    let within = |query: Query| args.namespace.iter().fold(query, Query::within);
    let pods = within(Query::pods()).labels(args.selector.as_deref().unwrap_or_default());
    let events = within(Query::events()).fields("involvedObject.kind=Pod");
    // A watch waits out every fault, so a missing permission or a bad selector has to show here.
    for (query, what) in [(&pods, "pods"), (&events, "events")] {
        let page = tokio::time::timeout(PATIENCE, cluster.check_listable(query)).await;
        page.context("the API server does not answer")?
            .with_context(|| format!("cannot list {what}"))?;
    }
    let mut pods = cluster.watch::<Pod>(pods);
    let mut events = cluster.watch::<Event>(events);
    let mut tracker = Tracker::new(Explainer::new(config));
    // Nodes only tell the domains apart, and someone who may read one namespace may not list them.
    match tokio::time::timeout(PATIENCE, cluster.list::<Node>(&Query::nodes())).await {
        Ok(Ok(nodes)) => nodes.into_iter().for_each(|node| tracker.node_seen(node, now())),
        _ => eprintln!("The nodes cannot be listed, so all count as one pool and type."),
    }
    tracker.onlooker = args.report.then(|| Onlooker::since(now()));
    let mut signals = args.report.then(Signals::listen).transpose()?;
    let (mut has_pods, mut has_events, mut announced) = (false, false, false);
    let mut has_printed = false;
    loop {
        // A verdict on half of the evidence would be wrong.
        let ready = has_pods && has_events;
        if ready && !std::mem::replace(&mut announced, true) {
            eprintln!("Watching. Pods that start and run as usual are not shown.");
        }
        while let Some(report) = ready.then(|| tracker.poll(now())).flatten() {
            print(&report, std::mem::replace(&mut has_printed, true), global.output)?;
        }
        let pause = tracker.next_due().filter(|_| ready).map(|due| due.since(now()));
        tokio::select! {
            Some(change) = pods.next() => match change {
                Change::Applied(pod) => tracker.pod_changed(pod),
                Change::Deleted(pod) => tracker.pod_gone(&pod.uid, now()),
                Change::Listed { keys, .. } => {
                    tracker.pods_listed(&keys, now());
                    has_pods = true;
                }
                Change::Listing | Change::Alive => {}
            },
            Some(change) = events.next() => match change {
                Change::Applied(event) => tracker.event_changed(event),
                Change::Deleted(event) => tracker.event_expired(&event),
                Change::Listed { .. } if ready => tracker.events_listed(),
                Change::Listed { .. } => has_events = true,
                Change::Listing | Change::Alive => {}
            },
            () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            Some(()) = OptionFuture::from(signals.as_mut().map(Signals::next)) => break,
        }
    }
    if let Some(onlooker) = tracker.onlooker {
        if has_printed && global.output == Output::Text {
            writeln!(io::stdout())?;
        }
        let until = now();
        let summary = onlooker.summary(Period { until, ..Period::ALL }, until);
        global.print(&summary, &report::lines(&summary, &[], report::DEFAULT_TOP))?;
    }
    Ok(())
}

fn print(report: &Report, follows_another: bool, output: Output) -> io::Result<()> {
    let gap = if follows_another { "\n" } else { "" };
    match output {
        Output::Json => writeln!(io::stdout(), "{}", serde_json::to_string(report)?),
        Output::Text => write!(io::stdout(), "{gap}{report}"),
    }
}
