//! The clock, the agenda, and the loop that takes one step after another.

use std::collections::BTreeMap;
use std::time::Duration;

use super::api::Api;
use super::calls::Flight;
use super::dice::Dice;
use super::disasters::Machine;
use super::executor::Process;
use super::pods::{Life, Step};
use super::referee::{Broken, Check, Referee};
use super::sabotage::Sabotage;
use super::scenario::{Scenario, Weather};
use super::watches::Stream;
use crate::core::election::LeaseCall;
use crate::core::io::Input;
use crate::harness::{SchedulerSettings, TestScheduler};
use crate::kubernetes::codec::call::PodRef;
use crate::model::state::StateObject;
use crate::model::{Event, Lease, Pod, Text, Time};

const START: Time = Time::from_micros(1_800_000_000_000_000);
/// How long after the last fault everything must be over.
const TIME_TO_SETTLE: Duration = Duration::from_secs(1800);
/// How far an etcd restore sets the resourceVersions back.
pub const RESTORE_GAP: u64 = 10_000;
const MAX_STEPS: usize = 50_000;

pub enum Happening {
    Submit(usize),
    Boot,
    Land(Box<Flight>),
    /// Each of these begins with the process that it is for.
    Answer(u32, Input),
    List(u32, Stream, u32),
    /// If the watch is still in this epoch.
    Deliver(u32, Stream, u32, Input),
    /// With the time on the process's clock at which the call was sent.
    LeaseCall(u32, Duration, LeaseCall),
    LeaseAnswer(u32, Duration, Option<Box<Lease>>),
    LeaseChange(u32),
    Thaw(u32),
    Record(Box<Event>),
    Pod(usize, Step),
    Probe(PodRef),
    Taint(usize),
    Recover(usize),
    Disaster,
    Calm,
}

pub struct World {
    pub now: Time,
    pub dice: Dice,
    pub scenario: Scenario,
    pub weather: Weather,
    pub calm: bool,
    agenda: BTreeMap<(Time, u64), Happening>,
    scheduled: u64,

    pub scheduler: TestScheduler,
    pub api: Api,
    /// Pods that someone made from a job's, labels and all.
    pub copies: Vec<Pod>,
    pub events: Vec<Event>,
    pub machines: Vec<Machine>,
    /// Every pod that was ever created. A pod's UID holds its index.
    pub lives: Vec<Life>,
    pub lease: Lease,
    pub state: StateObject,
    pub processes: Vec<Process>,
    /// How many processes have started, and how many have had the right to act.
    pub boots: u32,
    pub terms: u32,

    pub referee: Referee,
    pub sabotage: Option<Sabotage>,
    pub history: Option<String>,
}

impl World {
    pub fn new(seed: u64, sabotage: Option<Sabotage>, keep_history: bool) -> Self {
        let mut dice = Dice::new(seed);
        let scenario = Scenario::roll(seed, &mut dice);
        let settings =
            SchedulerSettings { ingestion_delay: scenario.ingestion_delay, ..Default::default() };
        Self {
            now: START,
            weather: scenario.weather,
            calm: false,
            agenda: BTreeMap::new(),
            scheduled: 0,
            scheduler: TestScheduler::new(settings),
            api: Api { version: 100 * RESTORE_GAP, ..Api::default() },
            copies: Vec::new(),
            events: Vec::new(),
            machines: (0..scenario.nodes)
                .map(|index| Machine::new(index, &scenario.weather, &mut dice))
                .collect(),
            lives: Vec::new(),
            lease: Lease::default(),
            state: StateObject::default(),
            processes: Vec::new(),
            boots: 0,
            terms: 0,
            referee: Referee::default(),
            history: keep_history.then(|| super::describe::scenario(&scenario)),
            sabotage,
            scenario,
            dice,
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.now.since(START)
    }

    pub fn after(&mut self, delay: Duration, happening: Happening) {
        self.scheduled += 1;
        self.agenda.insert((self.now + delay, self.scheduled), happening);
    }

    /// For the Lease and the ConfigMap.
    pub fn next_version(&mut self) -> Text {
        self.scheduled += 1;
        smol_str::format_smolstr!("{}", self.scheduled)
    }

    pub fn has_calls_under_way(&self) -> bool {
        let is_call = |it: &_| matches!(it, Happening::Land(_) | Happening::Answer(..));
        self.agenda.values().any(is_call) || self.processes.iter().any(|it| it.frozen.is_some())
    }

    pub fn run(&mut self) -> Result<(), Broken> {
        for job in 0..self.scenario.plans.len() {
            self.after(self.scenario.plans[job].submitted, Happening::Submit(job));
        }
        (0..self.scenario.replicas).for_each(|_| self.after(Duration::ZERO, Happening::Boot));
        self.after(Duration::ZERO, Happening::Disaster);
        self.after(self.scenario.storm, Happening::Calm);
        let limit = START + self.scenario.storm + TIME_TO_SETTLE;
        self.run_until(|world| {
            world.now > limit || (world.agenda.is_empty() && world.unfinished().is_none())
        })?;
        self.unfinished().map_or(Ok(()), Err)?;

        // Caches may keep something of a finished job for a while, but not for ever.
        trace!(self, "a day passes");
        let (hours, boots) = (Duration::from_hours(25), self.boots);
        self.now = self.now + hours;
        // The Lease has been renewed all the while.
        for ballot in self.processes.iter_mut().filter_map(|it| it.ballot.as_mut()) {
            ballot.started = ballot.started + hours;
        }
        let limit = self.now + Duration::from_secs(1);
        self.run_until(|world| world.now > limit && !world.has_calls_under_way())?;
        // One that has only just started has had no time to forget.
        self.processes.retain(|process| process.id <= boots);
        self.judge_the_end()
    }

    fn run_until(&mut self, is_over: impl Fn(&Self) -> bool) -> Result<(), Broken> {
        for _ in 0..MAX_STEPS {
            self.step();
            self.judge_queued_gangs();
            if let Some(broken) = self.referee.broken.take() {
                return Err(broken);
            }
            if is_over(self) {
                return Ok(());
            }
        }
        Err(Broken { check: Check::Settles, detail: "the executor spins".to_owned() })
    }

    fn step(&mut self) {
        let next = self.agenda.first_key_value().map(|(&(at, _), _)| at);
        let awake = self.processes.iter().filter(|process| process.frozen.is_none());
        let wake = awake.filter_map(|process| Some((process.wake?, process.id))).min();
        if let Some((wake, id)) = wake.filter(|(wake, _)| next.is_none_or(|next| *wake < next)) {
            self.now = self.now.max(wake);
            self.poll(id);
        } else if let Some(((at, _), happening)) = self.agenda.pop_first() {
            self.now = at;
            self.handle(happening);
        }
        for change in std::mem::take(&mut self.api.changes) {
            self.pod_changed(&change);
            self.broadcast(change);
        }
    }

    pub fn handle(&mut self, happening: Happening) {
        if let Happening::Answer(id, _)
        | Happening::List(id, ..)
        | Happening::Deliver(id, ..)
        | Happening::LeaseAnswer(id, ..)
        | Happening::LeaseChange(id) = happening
            && let Some(held) = self.process(id).and_then(|process| process.frozen.as_mut())
        {
            return held.push(happening);
        }
        match happening {
            Happening::Submit(job) => {
                trace!(self, "job {job} is submitted");
                self.scheduler.submit(job.to_string(), self.scenario.plans[job].job.clone());
            }
            Happening::Boot => self.boot(),
            Happening::Land(flight) => self.land(*flight),
            Happening::Answer(id, input) => self.feed(id, input),
            Happening::List(id, stream, epoch) if self.is_current(id, stream, epoch) => {
                self.list(id, stream)
            }
            Happening::Deliver(id, stream, epoch, input) if self.is_current(id, stream, epoch) => {
                self.feed(id, input)
            }
            Happening::List(..) | Happening::Deliver(..) => {}
            Happening::LeaseCall(id, sent, call) => self.land_lease_call(id, sent, call),
            Happening::LeaseAnswer(id, sent, lease) => {
                self.tell_election(id, |it, now| it.see_answer(sent, lease.map(|it| *it), now));
            }
            Happening::LeaseChange(id) => self.tell_election(id, |it, _| it.see_change()),
            Happening::Thaw(id) => self.thaw(id),
            Happening::Record(event) => self.record(*event),
            Happening::Pod(pod, step) => self.advance(pod, step),
            Happening::Probe(pod) => self.run_probe(pod),
            Happening::Taint(machine) => self.taint(machine),
            Happening::Recover(machine) => self.recover(machine),
            Happening::Disaster => self.strike(),
            Happening::Calm => self.calm_down(),
        }
    }
}
