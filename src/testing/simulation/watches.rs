//! Lists and watches. Each delivers in order, but may fall behind, and loses what it holds when it starts over.

use std::time::Duration;

use super::api::Change;
use super::world::{Happening, World};
use crate::core::io::Input;
use crate::model::{Event, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Pods,
    Events,
    Nodes,
}

impl Stream {
    pub const ALL: [Self; 3] = [Self::Pods, Self::Events, Self::Nodes];
}

#[derive(Default)]
pub struct Watch {
    epoch: u32,
    open: bool,
    /// When its latest item arrives.
    busy_until: Time,
}

impl Watch {
    pub fn is_open(&self) -> bool {
        self.open
    }
}

impl World {
    pub fn is_current(&self, id: u32, stream: Stream, epoch: u32) -> bool {
        self.processes.iter().any(|it| it.id == id && it.watches[stream as usize].epoch == epoch)
    }

    pub fn relist(&mut self, id: u32, stream: Stream) {
        let (delay, now) = (self.dice.lag(self.weather.stale_watch * 2), self.now);
        let process = self.process(id).unwrap();
        let (epoch, wait) =
            (process.watches[stream as usize].epoch + 1, process.cut_off_until.since(now));
        process.watches[stream as usize] = Watch { epoch, ..Watch::default() };
        self.after(wait + delay, Happening::List(id, stream, epoch));
    }

    pub fn list(&mut self, id: u32, stream: Stream) {
        let process = self.process(id).unwrap();
        process.watches[stream as usize].open = true;
        let is_starting = process.ballot.is_none() && !process.core.is_listed();
        let (mut items, end): (Vec<_>, _) = match stream {
            Stream::Pods => {
                if is_starting {
                    self.note_what_a_list_misses();
                }
                self.feed(id, Input::PodsListing);
                let pods = self.copies.iter().chain(self.api.pods.values());
                let uids = pods.clone().map(|pod| pod.uid.clone()).collect();
                let end = Input::PodsListed { version: self.api.version, uids };
                (pods.map(|pod| Input::Pod(Box::new(pod.clone()))).collect(), end)
            }
            Stream::Events => (
                self.events.iter().map(|event| Input::Event(Box::new(event.clone()))).collect(),
                Input::EventsListed,
            ),
            Stream::Nodes => {
                let nodes = self.machines.iter().filter_map(|machine| machine.node.clone());
                let names = nodes.clone().map(|node| node.name).collect();
                (
                    nodes.map(|node| Input::Node(Box::new(node))).collect(),
                    Input::NodesListed { names },
                )
            }
        };
        items.push(end);
        items.into_iter().for_each(|item| self.emit_to(id, stream, item));
        if stream == Stream::Pods {
            self.pass_barrier(id);
        }
    }

    pub fn emit_to(&mut self, id: u32, stream: Stream, input: Input) {
        let (lag, now) = (self.dice.lag(self.weather.stale_watch), self.now);
        let process = self.process(id).unwrap();
        let watch = &mut process.watches[stream as usize];
        if watch.open {
            watch.busy_until = watch.busy_until.max(now.max(process.cut_off_until) + lag);
            let (delay, epoch): (Duration, _) = (watch.busy_until.since(now), watch.epoch);
            self.after(delay, Happening::Deliver(id, stream, epoch, input));
        }
    }

    pub fn emit(&mut self, stream: Stream, input: impl Fn() -> Input) {
        for index in 0..self.processes.len() {
            let id = self.processes[index].id;
            self.emit_to(id, stream, input());
            if stream == Stream::Pods && self.dice.percent(self.weather.stale_watch / 4) {
                trace!(self, "the pod watch of executor {id} expires");
                self.relist(id, Stream::Pods);
            }
        }
    }

    pub fn broadcast(&mut self, Change { pod, removed }: Change) {
        let input = if removed { Input::PodDeleted } else { Input::Pod };
        self.emit(Stream::Pods, || input(pod.clone()));
    }

    pub fn record(&mut self, mut event: Event) {
        event.uid = smol_str::format_smolstr!("event-{}", self.now.micros());
        self.emit(Stream::Events, || Input::Event(Box::new(event.clone())));
        self.events.push(event);
    }
}
