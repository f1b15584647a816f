use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;

/// Ticks `work` in small steps, each of which takes `pause` of real time.
fn toil(work: Ticks, pause: u64) -> Result<(), Stop> {
    (0..work / 10_000).try_for_each(|_| {
        std::thread::sleep(Duration::from_micros(pause));
        tick(10_000)
    })
}

fn winner(entrants: Vec<(Ticks, (Ticks, u64))>) -> Option<(usize, Ticks)> {
    let start = clock();
    let finish = race(entrants, &Moment::default(), |(work, pause)| toil(work, pause), Result::is_ok);
    finish.winner.map(|(index, reading)| (index, reading - start))
}

#[test]
fn a_share_of_work_tells_its_own_end_from_an_outer_one() {
    assert_eq!(within(100, || tick(100)), Ok(Some(())));
    assert_eq!(within(100, || tick(101)), Ok(None));
    assert_eq!(within(1000, || within(100, || tick(500))), Ok(Some(None)));
    assert_eq!(within(100, || within(1000, || tick(500))), Ok(None));
    assert_eq!(timed(Some(Duration::ZERO), || within(100, || toil(MILLISECOND, 10))), Err(Stop::Timeout));
}

#[test]
fn inner_limits_keep_the_outer_deadline_and_a_panic_leaves_none_behind() {
    let brief = Limits { timeout: Some(Duration::ZERO), ..Limits::default() };
    assert_eq!(brief.enforce(|| Limits::default().enforce(|| toil(MILLISECOND, 10))), Err(Stop::Timeout));
    assert!(std::panic::catch_unwind(|| brief.enforce(|| panic!("a test"))).is_err());
    assert_eq!(toil(MILLISECOND, 10), Ok(()));
}

#[test]
fn the_fewest_ticks_win_whatever_the_time_and_the_threads() {
    for threads in [1, 2, 4] {
        threads::limited(Some(threads), || {
            let (quick, slow) = (0, 200);
            assert_eq!(winner(vec![(0, (900_000, quick)), (0, (600_000, slow))]), Some((1, 600_000)));
            assert_eq!(winner(vec![(0, (600_000, slow)), (0, (600_000, quick))]), Some((0, 600_000)));
            assert_eq!(winner(vec![(0, (900_000, slow)), (400_000, (600_000, quick))]), Some((0, 900_000)));
            assert_eq!(winner(vec![(0, (Ticks::MAX, quick)), (400_000, (10_000, slow))]), Some((1, 410_000)));
        });
    }
}

#[test]
fn an_entrant_at_a_quarter_of_the_pace_needs_four_times_the_race() {
    for threads in [1, 2] {
        let winner = |works: [Ticks; 2]| {
            let (start, referee) = (clock(), Arc::new(|_: &[bool], _| vec![FULL_PACE / 4, FULL_PACE]));
            let entrants = works.map(|work| (0, work)).into();
            let race = || paced_race(entrants, Some(referee), &Moment::default(), |it| toil(it, 10), Result::is_ok);
            threads::limited(Some(threads), race).winner.map(|(index, reading)| (index, (reading - start + 50) / 100))
        };
        assert_eq!(winner([200_000, 700_000]), Some((1, 7000)));
        assert_eq!(winner([200_000, 900_000]), Some((0, 8000)));
    }
}

#[test]
fn a_quick_entrant_that_is_yet_to_start_holds_no_slow_one_back() {
    let referee = Arc::new(|_: &[bool], _| vec![FULL_PACE, FULL_PACE / 4, FULL_PACE / 2]);
    let entrants = vec![(0, 900_000), (100_000, Ticks::MAX), (100_000, Ticks::MAX)];
    let race = || paced_race(entrants, Some(referee), &Moment::default(), |it| toil(it, 0), Result::is_ok);
    assert_eq!(timed(Some(Duration::from_secs(60)), race).winner.map(|(index, _)| index), Some(0));
}

#[test]
fn a_race_inside_a_race_counts_as_its_winner() {
    let entrant = |is_nested: bool| match is_nested {
        true => winner(vec![(0, (Ticks::MAX, 0)), (0, (500_000, 200))]).map(drop).ok_or(Stop::GaveUp),
        false => toil(510_000, 0),
    };
    let finish =
        threads::limited(Some(2), || race(vec![(0, false), (0, true)], &Moment::default(), entrant, Result::is_ok));
    assert_eq!(finish.winner.map(|(index, _)| index), Some(1));
}

#[test]
fn a_moment_cancels_the_others_at_the_same_tick_on_every_run() {
    let cancelled_at = |pause: u64| {
        let (moment, start) = (Moment::default(), clock());
        let entrant = |sets: bool| match sets {
            true => toil(300_000, pause).map(|()| moment.set(clock())).map(|()| 0),
            false => moment.cancels(|| toil(Ticks::MAX, 200 - pause)).map(|_| clock() - start),
        };
        race(vec![(0, true), (0, false)], &Moment::default(), entrant, |_| false).results[1]
    };
    assert!(matches!(cancelled_at(0), Some(Ok(300_000..=400_000))));
    assert_eq!(cancelled_at(0), cancelled_at(200));
}

#[test]
fn no_more_threads_work_than_are_allowed() {
    for allowed in [1, 2, 3] {
        let (working, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let step = || {
            most.fetch_max(working.fetch_add(1, Relaxed) + 1, Relaxed);
            std::thread::sleep(Duration::from_micros(100));
            working.fetch_sub(1, Relaxed);
            tick(10_000)
        };
        let entrant = |()| (0..20).try_for_each(|_| step());
        let job = |item| race(vec![(0, ()); 3], &Moment::default(), entrant, Result::is_ok).winner.map(|_| item);
        let mut received = Vec::new();
        let receive = |item| {
            received.extend(item);
            Ok::<_, Stop>(())
        };
        threads::limited(Some(allowed), || threads::in_order(Vec::from_iter(0..5), true, job, receive)).unwrap();
        assert_eq!(received, [0, 1, 2, 3, 4]);
        assert!(most.into_inner() <= allowed);
    }
}
