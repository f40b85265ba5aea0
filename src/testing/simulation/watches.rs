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

impl World {
    pub fn is_current(&self, stream: Stream, epoch: u32) -> bool {
        self.watches[stream as usize].epoch == epoch
    }

    pub fn close(&mut self, stream: Stream) {
        let watch = &mut self.watches[stream as usize];
        *watch = Watch { epoch: watch.epoch + 1, ..Watch::default() };
    }

    pub fn relist(&mut self, stream: Stream) {
        self.close(stream);
        let delay = self.dice.lag(self.weather.stale_watch * 2);
        self.after(delay, Happening::List(stream, self.watches[stream as usize].epoch));
    }

    pub fn list(&mut self, stream: Stream) {
        self.watches[stream as usize].open = true;
        let (mut items, end): (Vec<_>, _) = match stream {
            Stream::Pods => {
                self.note_what_a_list_misses();
                self.feed(Input::PodsListing);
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
        items.into_iter().for_each(|item| self.emit(stream, item));
    }

    pub fn emit(&mut self, stream: Stream, input: Input) {
        let lag = self.dice.lag(self.weather.stale_watch);
        let watch = &mut self.watches[stream as usize];
        if watch.open {
            watch.busy_until = watch.busy_until.max(self.now + lag);
            let (delay, epoch): (Duration, _) = (watch.busy_until.since(self.now), watch.epoch);
            self.after(delay, Happening::Deliver(stream, epoch, input));
        }
    }

    pub fn broadcast(&mut self, Change { pod, removed }: Change) {
        self.emit(Stream::Pods, if removed { Input::PodDeleted(pod) } else { Input::Pod(pod) });
        if self.process.is_some() && self.dice.percent(self.weather.stale_watch / 4) {
            trace!(self, "the pod watch expires");
            self.relist(Stream::Pods);
        }
    }

    pub fn record(&mut self, mut event: Event) {
        event.uid = smol_str::format_smolstr!("event-{}", self.now.micros());
        self.emit(Stream::Events, Input::Event(Box::new(event.clone())));
        self.events.push(event);
    }
}
