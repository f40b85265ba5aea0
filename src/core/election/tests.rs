use super::*;
use crate::config::Config;

const TICK: Duration = Duration::from_millis(100);

/// Replicas that share one Lease.
struct Ballot {
    replicas: [Election; 2],
    cut_off: [bool; 2],
    /// How long a call takes to reach the Lease, and its answer to come back.
    latency: [Duration; 2],
    /// Each with the time of its arrival, its replica, and the time at which the call was sent.
    calls: Vec<(Duration, usize, Duration, LeaseCall)>,
    answers: Vec<(Duration, usize, Duration, Option<Lease>)>,
    lease: Lease,
    now: Duration,
    /// How long each replica has had the right to act.
    acted: [Duration; 2],
}

impl Ballot {
    fn new() -> Self {
        let settings = Config::from_yaml("").unwrap().slipway.leader_election;
        let mut replicas = ["a", "b"].map(|name| Election::new(settings.clone(), name.into()));
        replicas.iter_mut().for_each(Election::stand);
        let (cut_off, latency, calls, answers, lease, now, acted) = Default::default();
        let mut ballot = Self { replicas, cut_off, latency, calls, answers, lease, now, acted };
        assert_eq!(ballot.actors_after(5000), [true, false]);
        ballot
    }

    fn actors(&mut self) -> [bool; 2] {
        let now = self.now;
        self.replicas
            .each_mut()
            .map(|it| matches!(it.role(now), Role::Leader { acts_until, .. } if now < acts_until))
    }

    fn actors_after(&mut self, millis: u64) -> [bool; 2] {
        for _ in 0..millis / 100 {
            self.tick();
            let actors = self.actors();
            assert_ne!(actors, [true, true]);
            (0..2).filter(|index| actors[*index]).for_each(|index| self.acted[index] += TICK);
        }
        self.actors()
    }

    fn tick(&mut self) {
        self.now += TICK;
        let now = self.now;
        for (index, replica) in self.replicas.iter_mut().enumerate() {
            let call = replica.poll(now, Time::EPOCH + now).filter(|_| !self.cut_off[index]);
            self.calls.extend(call.map(|call| (now + self.latency[0], index, now, call)));
        }
        for (_, index, sent, call) in self.calls.extract_if(.., |it| it.0 <= now) {
            let answer = match call {
                LeaseCall::Read => Some(self.lease.clone()),
                LeaseCall::Write(lease) if lease.version != self.lease.version => None,
                LeaseCall::Write(lease) => {
                    self.lease = Lease { version: format!("{now:?}").into(), ..lease };
                    Some(self.lease.clone())
                }
            };
            self.answers.push((now + self.latency[1], index, sent, answer));
        }
        for (_, index, sent, answer) in self.answers.extract_if(.., |it| it.0 <= now) {
            self.replicas[index].see_answer(sent, answer, now);
        }
    }
}

#[test]
fn a_leader_that_is_cut_off_stops_for_good_before_another_starts() {
    let mut ballot = Ballot::new();
    assert_eq!(ballot.actors_after(60_000), [true, false]);
    ballot.cut_off[0] = true;
    assert_eq!(ballot.actors_after(8000), [true, false]);
    assert_eq!(ballot.actors_after(2000), [false, false]);
    assert_eq!(ballot.actors_after(2000), [false, false]);
    assert_eq!(ballot.replicas[0].role, Role::Retired);
    ballot.cut_off[0] = false;
    assert_eq!(ballot.actors_after(1000), [false, false]);
    assert_eq!(ballot.actors_after(4000), [false, true]);
    assert_eq!(ballot.lease.transitions, 2);
}

#[test]
fn a_leader_outlasts_one_call_that_hangs() {
    let mut ballot = Ballot::new();
    ballot.cut_off[0] = true;
    ballot.actors_after(2000);
    ballot.cut_off[0] = false;
    assert_eq!(ballot.actors_after(60_000), [true, false]);
    assert_eq!(ballot.acted[0], ballot.now - TICK);
}

#[test]
fn a_leader_stays_while_each_renewal_is_answered_within_the_deadline() {
    for (millis, least_share) in [(3000, 0.99), (4900, 0.99), (6000, 0.6), (9500, 0.05)] {
        for share_before_landing in [0, 1, 2] {
            let (mut ballot, whole) = (Ballot::new(), Duration::from_millis(millis));
            let before = TICK * (millis as u32 / 200 * share_before_landing);
            ballot.latency = [before, whole - before];
            ballot.actors_after(120_000);
            assert!(ballot.acted[0] > ballot.now.mul_f64(least_share), "{:?}", ballot.latency);
            ballot.latency = Default::default();
            assert_eq!(ballot.actors_after(20_000), [true, false]);
            assert_eq!(ballot.lease.transitions, 1);
        }
    }
}

#[test]
fn a_standby_takes_over_from_a_dead_leader_though_the_server_is_slow() {
    let mut ballot = Ballot::new();
    (ballot.cut_off[0], ballot.latency[1]) = (true, Duration::from_secs(6));
    ballot.actors_after(40_000);
    assert_eq!((ballot.lease.holder.as_str(), ballot.acted[1].is_zero()), ("b", false));
}

#[test]
fn a_released_lease_is_taken_at_once() {
    let mut ballot = Ballot::new();
    ballot.replicas[0].resign();
    ballot.actors_after(100);
    ballot.replicas[1].see_change();
    assert_eq!(ballot.actors_after(200), [false, true]);
}

#[test]
fn a_deleted_lease_is_not_taken_from_its_holder() {
    let mut ballot = Ballot::new();
    ballot.lease = Lease::default();
    ballot.replicas[1].see_change();
    assert_eq!(ballot.actors_after(300), [true, false]);
    assert_eq!(ballot.actors_after(60_000), [true, false]);
}
