//! Sums up each running pod's samples, for one utilisation event a period. Pure.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::{LivePod, Sample};
use crate::armada::messages::events::About;
use crate::armada::messages::proto::EventSequence;
use crate::config::Config;
use crate::kubernetes::codec::call::PodRef;
use crate::model::{Quantity, Resources, RunId, Text, Time, Uid};

pub struct Periods {
    cluster: String,
    length: Duration,
    /// By pod UID.
    open: HashMap<Uid, Period>,
}

struct Period {
    live_pod: LivePod,
    start: Time,
    peak: Resources,
    sums: BTreeMap<Text, (Quantity, i128)>,
    cumulative: Resources,
}

impl Periods {
    pub fn new(config: &Config) -> Self {
        Self {
            cluster: config.application.cluster_id.clone(),
            length: config.task.utilisation_event_reporting_interval,
            open: HashMap::new(),
        }
    }

    /// The events of the periods that are over, and of the pods that are no longer live.
    pub fn advance(
        &mut self,
        live: Vec<LivePod>,
        samples: &HashMap<RunId, Sample>,
        now: Time,
    ) -> Vec<EventSequence> {
        if self.length.is_zero() {
            return Vec::new();
        }
        let (mut earlier, mut over) = (std::mem::take(&mut self.open), Vec::new());
        for live_pod in live.into_iter().filter(|live_pod| live_pod.running) {
            let uid = live_pod.pod.uid.clone();
            let mut period = earlier.remove(&uid).unwrap_or_else(|| Period::new(live_pod, now));
            if let Some(sample) = samples.get(&period.live_pod.identity.run) {
                period.add(sample);
            }
            if now.since(period.start) >= self.length && !period.peak.is_empty() {
                let next = Period::new(period.live_pod.clone(), now);
                over.push(std::mem::replace(&mut period, next));
            }
            self.open.insert(uid, period);
        }
        over.extend(earlier.into_values().filter(|period| !period.peak.is_empty()));
        over.iter().map(|period| period.event(&self.cluster, now)).collect()
    }
}

impl Period {
    fn new(live_pod: LivePod, start: Time) -> Self {
        let (peak, sums, cumulative) = Default::default();
        Self { live_pod, start, peak, sums, cumulative }
    }

    fn add(&mut self, sample: &Sample) {
        self.peak.raise_to(&sample.current);
        self.cumulative.raise_to(&sample.cumulative);
        for (name, amount) in sample.current.iter() {
            let (sum, count) = self.sums.entry(name.clone()).or_insert((Quantity::ZERO, 0));
            (*sum, *count) = (*sum + amount, *count + 1);
        }
    }

    /// In whole bytes or thousandths. As in Armada, the sum is rounded up and the mean down.
    fn means(&self) -> Resources {
        let mean = |(name, (sum, count)): (&Text, &(Quantity, i128))| {
            let is_bytes = name == "memory" || name == "ephemeral-storage";
            let step = if is_bytes { 1_000_000_000 } else { 1_000_000 };
            (name.clone(), Quantity::from_nanos((sum.nanos() + step - 1) / step / count * step))
        };
        self.sums.iter().map(mean).collect()
    }

    fn event(&self, cluster: &str, now: Time) -> EventSequence {
        let LivePod { identity, pod, node, .. } = &self.live_pod;
        let PodRef { namespace, name, uid } = pod;
        let about = About { cluster, id: identity, namespace, pod_name: name, pod_uid: uid };
        let usage = [&self.peak, &self.means(), &self.cumulative];
        about.sequence(vec![about.utilisation(node, usage, now)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::armada::messages::proto::event_sequence;
    use crate::model::Identity;

    fn periods(seconds: u64) -> Periods {
        Periods { length: Duration::from_secs(seconds), ..Periods::new(&Config::default()) }
    }

    /// Shows the pod of this UID using `cpu`, and gives the peak, mean and total of each event.
    fn step(periods: &mut Periods, second: i64, pod: Option<(&str, &str)>) -> Vec<[String; 3]> {
        let (mut live, mut samples) = (Vec::new(), HashMap::new());
        if let Some((uid, cpu)) = pod {
            let pod = PodRef { namespace: "n".into(), name: "p".into(), uid: uid.into() };
            live.push(LivePod {
                identity: Identity::default(),
                pod,
                node: "a".into(),
                running: true,
            });
            if let Ok(cpu) = cpu.parse() {
                let current = [("cpu".into(), cpu)].into_iter().collect();
                let total = [("cpu".into(), Quantity::from_units(second))].into_iter().collect();
                samples.insert(RunId::default(), Sample { current, cumulative: total });
            }
        }
        let values = |sequence: &EventSequence| match &sequence.events[0].event {
            Some(event_sequence::event::Event::ResourceUtilisation(used)) => [
                &used.max_resources_for_period,
                &used.avg_resources_for_period,
                &used.total_cumulative_usage,
            ]
            .map(|amounts| amounts["cpu"].string.clone().unwrap()),
            other => panic!("{other:?}"),
        };
        let events = periods.advance(live, &samples, Time::from_micros(second * 1_000_000));
        events.iter().map(values).collect()
    }

    #[test]
    fn each_period_and_the_pods_end_get_an_event_of_their_own_samples() {
        let periods = &mut periods(10);
        assert!(step(periods, 0, Some(("a", "1"))).is_empty());
        assert!(step(periods, 3, Some(("a", "unknown"))).is_empty());
        assert!(step(periods, 5, Some(("a", "4"))).is_empty());
        assert_eq!(step(periods, 10, Some(("a", "2"))), [["4", "2333m", "10"]]);
        assert!(step(periods, 15, Some(("a", "1"))).is_empty());
        assert_eq!(step(periods, 16, Some(("replacement", "3"))), [["1", "1", "15"]]);
        assert_eq!(step(periods, 17, None), [["3", "3", "16"]]);
        assert!(periods.open.is_empty());
    }

    #[test]
    fn the_mean_of_one_tiny_sample_is_not_zero() {
        let periods = &mut periods(10);
        assert!(step(periods, 0, Some(("a", "400u"))).is_empty());
        assert_eq!(step(periods, 1, None)[0][1], "1m");
    }

    #[test]
    fn there_is_no_event_without_a_sample_or_with_reporting_off() {
        for (mut periods, cpu) in [(periods(10), "unknown"), (periods(0), "1")] {
            for (second, pod) in [(0, Some(("a", cpu))), (20, Some(("a", cpu))), (40, None)] {
                assert!(step(&mut periods, second, pod).is_empty());
            }
        }
    }
}
