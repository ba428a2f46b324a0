use std::time::Duration;

use super::*;
use crate::ErrorCode;
use crate::model::Outcome;

fn at(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn later(time: Timestamp, seconds: f64) -> Timestamp {
    time.checked_add(Duration::from_secs_f64(seconds)).unwrap()
}

fn resumed(timing: Timing, at: Timestamp) -> Schedule {
    let resumed = Some(Resumed { at, store: String::new() });
    Schedule {
        id: "0".into(),
        cmd: "true".into(),
        timing,
        timeout: None,
        agent: None,
        pinned: None,
        resumed,
    }
}

fn every(seconds: u64) -> Timing {
    Timing::every(Duration::from_secs(seconds)).unwrap()
}

fn summary(ledger: &Ledger) -> Vec<(u64, Outcome, u64)> {
    ledger.runs.iter().map(|run| (run.run, run.outcome, run.count)).collect()
}

/// What an open terminal runs while the clock goes through `hours`, looked at each minute.
fn fired(expression: &str, zone: &str, start: &str, hours: u32) -> Vec<String> {
    let start = at(start);
    let (schedule, mut ledger) =
        (resumed(Timing::cron(expression, Some(zone)).unwrap(), start), Ledger::default());
    let minutes = (0..hours * 60).map(|minute| later(start, f64::from(minute) * 60.0 + 0.02));
    let due: Vec<Timestamp> =
        minutes.filter_map(|now| ledger.advance(&schedule, now, Some(start))).collect();
    assert_eq!(summary(&ledger), []);
    due.iter().map(|due| due.in_tz(zone).unwrap().strftime("%d %H:%M%:z").to_string()).collect()
}

#[test]
fn half_past_two_fires_once_on_each_daylight_saving_night() {
    let spring = fired("30 2 * * *", "Europe/Berlin", "2027-03-26T23:00Z", 60);
    assert_eq!(spring, ["27 02:30+01:00", "28 03:00+02:00", "29 02:30+02:00"]);
    let autumn = fired("30 2 * * *", "Europe/Berlin", "2027-10-29T23:00Z", 60);
    assert_eq!(autumn, ["30 02:30+02:00", "31 02:30+02:00", "01 02:30+01:00"]);
    let listed = fired("30 1,2 * * *", "America/New_York", "2027-11-07T04:00Z", 6);
    assert_eq!(listed, ["07 01:30-04:00", "07 02:30-05:00"]);
}

#[test]
fn a_time_of_day_that_has_been_does_not_come_again_in_the_repeated_hour() {
    let (timing, second_pass) =
        (Timing::cron("30 2 * * *", Some("europe/berlin")).unwrap(), at("2027-10-31T01:10Z"));
    assert_eq!(timing.due_after(second_pass, second_pass).next(), Some(at("2027-11-01T01:30Z")));
}

#[test]
fn an_hourly_schedule_goes_by_real_hours_through_both_nights() {
    assert_eq!(
        fired("30 * * * *", "Europe/Berlin", "2027-03-28T00:00Z", 2),
        ["28 01:30+01:00", "28 03:30+02:00"]
    );
    assert_eq!(
        fired("30 * * * *", "Europe/Berlin", "2027-10-31T00:00Z", 2),
        ["31 02:30+02:00", "31 02:30+01:00"]
    );
}

#[test]
fn what_fell_due_during_sleep_is_missed_and_never_caught_up() {
    let start = at("2027-01-01T00:00Z");
    let (schedule, mut ledger) = (resumed(every(60), start), Ledger::default());
    assert_eq!(ledger.advance(&schedule, later(start, 59.0), Some(start)), None);
    assert_eq!(
        ledger.advance(&schedule, later(start, 63.0), Some(start)),
        Some(later(start, 60.0))
    );
    assert_eq!(ledger.advance(&schedule, later(start, 200.0), Some(start)), None);
    assert_eq!(summary(&ledger), [(1, Outcome::Missed, 1), (2, Outcome::Missed, 1)]);
    // A clock that is set back repeats nothing.
    assert_eq!(ledger.advance(&schedule, later(start, 120.0), Some(start)), None);
    assert_eq!(
        ledger.advance(&schedule, later(start, 240.0), Some(start)),
        Some(later(start, 240.0))
    );
    // Nor does a terminal run what fell due a moment before it opened.
    assert_eq!(ledger.advance(&schedule, later(start, 301.0), Some(later(start, 300.5))), None);
    assert_eq!(ledger.runs.len(), 3);
    // Resuming it starts afresh, whatever the clock once said.
    let again = resumed(every(60), later(start, 1.0));
    assert_eq!(ledger.advance(&again, later(start, 61.0), Some(start)), Some(later(start, 61.0)));
}

#[test]
fn a_long_absence_is_counted_in_a_few_entries() {
    let start = at("2027-01-01T00:00Z");
    for (timing, days, runs) in [
        (every(1), 365.0, 31_536_000),
        (Timing::cron("*/5 * * * *", Some("UTC")).unwrap(), 2.0, 576),
    ] {
        let (schedule, mut ledger) = (resumed(timing, start), Ledger::default());
        for share in [0.5, 1.0] {
            assert_eq!(
                ledger.advance(&schedule, later(start, share * days * 86_400.0), None),
                None
            );
        }
        assert_eq!(
            (ledger.runs.len(), ledger.runs.iter().map(|run| run.count).sum::<u64>()),
            (10, runs)
        );
    }
}

#[test]
fn the_history_is_bounded_and_keeps_a_run_that_is_under_way() {
    let mut ledger = Ledger::default();
    for outcome in [Outcome::Running].into_iter().chain([Outcome::Failed; 300]) {
        ledger.add(ledger.next(Timestamp::UNIX_EPOCH, outcome));
    }
    let kept = summary(&ledger);
    assert_eq!(
        (kept.len(), kept[0], kept[1].0, kept[99].0),
        (100, (1, Outcome::Running, 1), 203, 301)
    );
}

#[test]
fn a_timing_that_cannot_work_is_refused_with_its_cause() {
    let cases = [
        ("* * * *", "UTC", "no cron expression"),
        ("61 * * * *", "UTC", "no cron expression"),
        ("*/0 * * * *", "UTC", "no cron expression"),
        ("é", "UTC", "no cron expression"),
        ("0 0 30 2 *", "UTC", "never"),
        ("* * * * *", "Mars/Olympus", "no time zone"),
        ("* * * * *", "../../etc/passwd", "no time zone"),
    ];
    for (expression, zone, cause) in cases {
        let error = Timing::cron(expression, Some(zone)).unwrap_err();
        assert!(
            error.code() == ErrorCode::InvalidArgument && error.message().contains(cause),
            "{error}"
        );
    }
    assert_eq!(
        Timing::every(Duration::from_millis(999)).unwrap_err().code(),
        ErrorCode::InvalidArgument
    );
    assert_eq!(Timing::every(Duration::MAX).unwrap_err().code(), ErrorCode::LimitExceeded);
    for expression in
        ["@daily", " 0  9 * *\tmon-FRI\r\n", "*/2 * * * * *", "0 0 29 2 *", "0 0 * * 7"]
    {
        assert!(Timing::cron(expression, None).is_ok(), "{expression}");
    }
}

fn due(expression: &str, zone: &str, after: &str, count: usize) -> Vec<String> {
    let all = Timing::cron(expression, Some(zone)).unwrap().due_after(at(after), at(after));
    all.take(count).map(|due| due.strftime("%m-%d %H:%M").to_string()).collect()
}

/// Vixie cron's rule: a day must match both fields if either begins with `*`, and else just one.
#[test]
fn day_and_weekday_combine_as_in_vixie_cron() {
    type Field = (&'static str, fn(i8) -> bool);
    let days: [Field; 6] = [
        ("*", |_| true),
        ("*/2", |day| day % 2 == 1),
        ("*/10,4", |day| day % 10 == 1 || day == 4),
        ("4,*/10", |day| day % 10 == 1 || day == 4),
        ("1-31/2", |day| day % 2 == 1),
        ("13", |day| day == 13),
    ];
    let weekdays: [Field; 7] = [
        ("*", |_| true),
        ("*/3", |day| day % 3 == 0),
        ("MON", |day| day == 1),
        ("mon-fri", |day| (1..=5).contains(&day)),
        ("5-7", |day| day >= 5 || day == 0),
        ("0-6", |_| true),
        ("7", |day| day == 0),
    ];
    let start = at("2027-01-01T00:00Z");
    for (day, has_day) in days {
        for (weekday, has_weekday) in weekdays {
            let dates = (1..800).map(|days| later(start, f64::from(days) * 86_400.0));
            let wanted: Vec<Timestamp> = dates
                .filter(|date| {
                    let date = date.in_tz("UTC").unwrap();
                    let one = has_day(date.day());
                    let other = has_weekday(date.weekday().to_sunday_zero_offset());
                    if day.starts_with('*') || weekday.starts_with('*') {
                        one && other
                    } else {
                        one || other
                    }
                })
                .collect();
            for seconds in ["", "0 "] {
                let expression = format!("{seconds}0 0 {day} * {weekday}");
                let timing = Timing::cron(&expression, Some("UTC")).unwrap();
                let got: Vec<_> = timing.due_after(start, start).take(wanted.len()).collect();
                assert_eq!(got, wanted, "{expression}");
            }
        }
    }
}

#[test]
fn a_posix_rule_is_a_zone() {
    let times = |zone| due("30 2 * * *", zone, "2027-03-26T23:00Z", 400);
    assert_eq!(times("CET-1CEST,M3.5.0,M10.5.0/3"), times("Europe/Berlin"));
    assert_eq!(times("JST-9"), times("Asia/Tokyo"));
    assert_eq!(times("<+0545>-5:45"), times("Asia/Kathmandu"));
    assert!(Timing::cron("@daily", Some("UTC+2")).unwrap_err().message().contains("westward"));
}

#[test]
fn midnight_is_a_name_for_daily() {
    assert_eq!(due("@midnight", "UTC", "2027-01-01T12:00Z", 2), ["01-02 00:00", "01-03 00:00"]);
}
