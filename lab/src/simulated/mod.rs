//! Simulated nodes: this process plays kube-scheduler and every kubelet, against the real API server.
//!
//! They honour node selectors, cordons, taints and the number of GPUs, but neither affinities nor CPU and memory.
//! There are no controllers, so nothing collects garbage.

mod behaviour;
mod kubelet;
mod life;
mod nodes;
mod status;
mod steps;
mod views;
mod watch;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Semaphore, watch as channel};

pub use self::behaviour::{Arrival, Behaviour};
use self::kubelet::Orders;
use self::nodes::Nodes;
pub(crate) use self::nodes::manifest as node_manifest;
pub use self::steps::{Machine, Snag, Step};
use self::views::{NodeView, PodView};
use self::watch::{Change, follow};
use crate::api::Api;
use crate::background::{Task, lock, wait_for};
use crate::cluster::Fleet;
use crate::gpu::GpuFaults;

const CONCURRENT_CALLS: usize = 32;

type Script = Box<dyn FnMut(&Arrival) -> Behaviour + Send>;

#[derive(Clone, Copy, Default)]
struct Tally {
    arrivals: usize,
    executions: usize,
}

/// What the tasks of all pods share.
struct World {
    api: Api,
    calls: Semaphore,
    faults: GpuFaults,
    nodes: Nodes,
    script: Mutex<Script>,
    normal_events: AtomicBool,
    /// The images that [`Behaviour::Steps`] has pulled, each with its node.
    images: Mutex<HashSet<(String, String)>>,
    /// By pod name.
    tallies: Mutex<HashMap<String, Tally>>,
}

struct Pod {
    orders: channel::Sender<Orders>,
    _task: Task,
}

/// The simulated nodes of a cluster.
pub struct Simulation {
    _watches: [Task; 2],
    /// By UID.
    pods: Arc<Mutex<HashMap<String, Pod>>>,
    world: Arc<World>,
}

impl Simulation {
    pub(crate) async fn start(api: Api, fleet: &Fleet) -> Result<Self> {
        let create = |name: String| {
            let (api, node) =
                (api.clone(), nodes::manifest(&name, fleet.gpus, fleet.labels.clone()));
            async move { api.create("/api/v1/nodes", &node).await.map(drop) }
        };
        stream::iter(fleet.names())
            .map(create)
            .buffer_unordered(CONCURRENT_CALLS)
            .try_collect::<()>()
            .await?;

        let world = Arc::new(World {
            api: api.clone(),
            calls: Semaphore::new(CONCURRENT_CALLS),
            faults: fleet.faults.clone(),
            nodes: Nodes::default(),
            script: Mutex::new(Box::new(|_| Behaviour::Command)),
            normal_events: AtomicBool::new(true),
            images: Mutex::default(),
            tallies: Mutex::default(),
        });
        let shared = world.clone();
        let on_node = move |change: Change<NodeView>| shared.nodes.apply(change);
        let node_watch = Task::spawn(follow(api.clone(), "/api/v1/nodes", on_node));
        wait_for("the simulated nodes", || async {
            ensure!(world.nodes.count() >= fleet.size, "some are not listed");
            Ok(())
        })
        .await?;

        let pods = Arc::<Mutex<HashMap<String, Pod>>>::default();
        let (shared, known) = (world.clone(), pods.clone());
        let on_pod = move |change| apply(&shared, &mut lock(&known), change);
        Ok(Self {
            _watches: [node_watch, Task::spawn(follow(api, "/api/v1/pods", on_pod))],
            pods,
            world,
        })
    }

    /// Decides what becomes of each pod that reaches a node from now on, and whose GPUs work.
    pub fn behave(&self, script: impl FnMut(&Arrival) -> Behaviour + Send + 'static) {
        *lock(&self.world.script) = Box::new(script);
    }

    /// Makes the app containers of the pod with this name exit, as soon as they run.
    pub fn finish(&self, pod: &str, exit_code: i32) {
        self.finish_where(|name| name == pod, exit_code);
    }

    /// The same for every pod whose name is picked.
    pub fn finish_where(&self, picked: impl Fn(&str) -> bool, exit_code: i32) {
        for pod in lock(&self.pods).values() {
            if picked(&pod.orders.borrow().pod.metadata.name) {
                pod.orders.send_modify(|orders| orders.exit_code = Some(exit_code));
            }
        }
    }

    /// Whether to write `Normal` events too, four for each pod. Warnings are always written.
    pub fn normal_events(&self, wanted: bool) {
        self.world.normal_events.store(wanted, Ordering::Relaxed);
    }

    pub(crate) fn executions(&self, pod: &str) -> usize {
        lock(&self.world.tallies).get(pod).map_or(0, |tally| tally.executions)
    }
}

fn apply(world: &Arc<World>, pods: &mut HashMap<String, Pod>, change: Change<PodView>) {
    match change {
        Change::Seen(pod) => match pods.get(&pod.metadata.uid) {
            Some(known) => known.orders.send_modify(|orders| orders.pod = Arc::new(pod)),
            None => {
                let uid = pod.metadata.uid.clone();
                let (orders, receiver) =
                    channel::channel(Orders { pod: Arc::new(pod), exit_code: None });
                pods.insert(
                    uid,
                    Pod { orders, _task: Task::spawn(kubelet::tend(world.clone(), receiver)) },
                );
            }
        },
        Change::Gone(pod) => drop(pods.remove(&pod.metadata.uid)),
        Change::Listed(uids) => pods.retain(|uid, _| uids.contains(uid)),
    }
}
