use super::*;

fn lane(urgency: Urgency, verb: Verb, namespace: &str) -> LaneKey {
    LaneKey { urgency, verb, namespace: namespace.into() }
}

fn queue_of(config: &Config, count: usize, urgency: Urgency, verb: Verb) -> Queue<usize> {
    let mut queue = Queue::new(config);
    (0..count).for_each(|call| queue.push(lane(urgency, verb, "a"), call));
    queue
}

fn start_all(queue: &mut Queue<usize>, now: Instant) -> (Vec<Slot>, Vec<usize>) {
    std::iter::from_fn(|| queue.pop(now)).unzip()
}

#[test]
fn a_verdict_does_not_wait_for_launches_that_fill_the_window() {
    let now = Instant::now();
    let mut queue = queue_of(&Config::default(), 100, Urgency::Launch, Verb::Submit);
    assert_eq!(start_all(&mut queue, now).1.len(), DEFAULT_WINDOW);
    queue.push(lane(Urgency::Verdict, Verb::Update, "a"), 1000);
    queue.push(lane(Urgency::Verdict, Verb::Delete, "a"), 1001);
    assert_eq!(start_all(&mut queue, now).1, [1000, 1001]);
}

#[test]
fn upkeep_gets_one_place_while_launches_fill_the_window() {
    let now = Instant::now();
    let mut queue = queue_of(&Config::default(), 5, Urgency::Upkeep, Verb::Update);
    (100..200).for_each(|call| queue.push(lane(Urgency::Launch, Verb::Submit, "a"), call));
    let expected: Vec<_> = (100..100 + DEFAULT_WINDOW).chain([0]).collect();
    assert_eq!(start_all(&mut queue, now).1, expected);
}

#[test]
fn upkeep_gives_way_to_a_few_verdicts_and_takes_their_places_afterwards() {
    for limit in [None, Some(32), Some(90)] {
        let (now, mut config) = (Instant::now(), Config::default());
        config.application.update_concurrency_limit = limit;
        let mut queue = queue_of(&config, 4, Urgency::Verdict, Verb::Update);
        (100..200).for_each(|call| queue.push(lane(Urgency::Upkeep, Verb::Update, "a"), call));
        let (slots, calls) = start_all(&mut queue, now);
        assert_eq!(calls, [0, 1, 2, 3, 100]);
        slots.into_iter().for_each(|slot| queue.finish(slot, None, now));
        assert_eq!(start_all(&mut queue, now).1.len(), limit.unwrap_or(DEFAULT_WINDOW));
    }
}

#[test]
fn the_operators_limit_holds_whether_low_or_high() {
    for limit in [1, 2, 200] {
        let mut config = Config::default();
        config.application.submit_concurrency_limit = Some(limit);
        let mut queue = queue_of(&config, 300, Urgency::Launch, Verb::Submit);
        assert_eq!(start_all(&mut queue, Instant::now()).1.len(), limit);
    }
}

#[test]
fn pushback_pauses_and_halves_the_window_once_and_answers_widen_it_again() {
    let start = Instant::now();
    let mut queue = queue_of(&Config::default(), 1000, Urgency::Launch, Verb::Submit);
    for slot in start_all(&mut queue, start).0 {
        queue.finish(slot, Some(&ApiError::default()), start);
    }
    assert!(queue.pop(start).is_none());
    let now = queue.deadline().unwrap();
    let mut widths = Vec::new();
    for _ in 0..12 {
        let (slots, _) = start_all(&mut queue, now);
        widths.push(slots.len());
        slots.into_iter().for_each(|slot| queue.finish(slot, None, now));
    }
    assert_eq!((widths[0], widths[11]), (DEFAULT_WINDOW / 2, DEFAULT_WINDOW));
}

#[test]
fn the_pause_that_the_server_asks_for_is_kept_and_a_webhooks_is_not() {
    let retry_after = Some(Duration::from_secs(7));
    for (message, pause) in [("later", retry_after), ("admission webhook denied", None)] {
        let now = Instant::now();
        let mut queue = queue_of(&Config::default(), 2, Urgency::Launch, Verb::Submit);
        let error = ApiError { retry_after, ..ApiError::from_status(429, message) };
        let slot = queue.pop(now).unwrap().0;
        queue.finish(slot, Some(&error), now);
        assert_eq!(queue.deadline(), pause.map(|pause| now + pause));
        assert_eq!(queue.pop(now + Duration::from_secs(6)).is_some(), pause.is_none());
    }
}

#[test]
fn stops_go_before_the_launches_that_were_waiting() {
    let mut queue = queue_of(&Config::default(), 100, Urgency::Launch, Verb::Submit);
    (100..200).for_each(|call| queue.push(lane(Urgency::Stop, Verb::Delete, "a"), call));
    let expected: Vec<_> = (100..100 + DEFAULT_WINDOW).chain([0]).collect();
    assert_eq!(start_all(&mut queue, Instant::now()).1, expected);
}

/// How many creates of 20 ms finish in a minute, beside namespaces whose creates take 10 s, and
/// the most calls that were ever under way.
fn quick_creates(limit: Option<usize>, hanging: usize) -> (usize, usize) {
    let mut config = Config::default();
    config.application.submit_concurrency_limit = limit;
    let (mut queue, start) = (Queue::new(&config), Instant::now());
    let launches = |namespace: &str| lane(Urgency::Launch, Verb::Submit, namespace);
    for namespace in 0..hanging {
        (0..200).for_each(|_| queue.push(launches(&namespace.to_string()), 10_000));
    }
    (0..50_000).for_each(|_| queue.push(launches("quick"), 20));
    let (mut under_way, mut done, mut peak) = (Vec::new(), 0, 0);
    for millis in (0..60_000).step_by(20) {
        let now = start + Duration::from_millis(millis);
        for (_, slot) in under_way.extract_if(.., |(end, _): &mut (u64, Slot)| *end <= millis) {
            done += usize::from(slot.0.namespace == "quick");
            queue.finish(slot, None, now);
        }
        let started = std::iter::from_fn(|| queue.pop(now));
        under_way.extend(started.map(|(slot, takes)| (millis + takes, slot)));
        peak = peak.max(under_way.len());
    }
    assert_eq!(queue.slow_namespaces().len(), hanging);
    (done, peak)
}

#[test]
fn namespaces_that_hang_leave_another_its_rate_and_are_bounded_themselves() {
    for (limit, hanging) in [(None, 1), (None, 5), (None, 40), (Some(2), 1), (Some(2), 5)] {
        let ((alone, _), (beside, peak)) = (quick_creates(limit, 0), quick_creates(limit, hanging));
        assert!(beside * 10 >= alone * 9, "{beside} of {alone} beside {hanging}");
        assert!(peak <= DEFAULT_WINDOW * (1 + SLOW_WINDOWS), "{peak}");
    }
}
