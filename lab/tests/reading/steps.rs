//! Inferring the step, and laying readings on it.

use tinycast_lab::read::{Aggregate, Reason};

use super::*;

/// Row `i` holds `i`, at these milliseconds.
fn logged(rows: i64, millis: impl Fn(i64) -> i64) -> String {
    table("time,v", rows, |i| format!("{},{i}", 1_704_844_800_000 + millis(i)))
}

fn jitter(i: i64, most: i64) -> i64 {
    (i * i * 7919 + i * 104_729) % (2 * most + 1) - most
}

#[test]
fn jitter_drift_and_a_new_phase_leave_one_reading_a_step() {
    let clocks: [(&str, &dyn Fn(i64) -> i64); 7] = [
        ("1m", &|i| i * 60_000 + jitter(i, 5900)),
        ("1m", &|i| i * 60_300),
        ("1m", &|i| i * 59_800 + jitter(i, 1000)),
        ("1m", &|i| i * 60_400 / 1000 * 1000),
        ("1m", &|i| i * 60_000 + i / 1000 * 25_000),
        ("1037ms", &|i| i * 1037),
        ("7m", &|i| i * 420_000),
    ];
    for (step, millis) in clocks {
        let (series, summary) = read(logged(3000, millis));
        assert_eq!(summary.step, step);
        assert!(series.values.iter().copied().eq((0..3000).map(f64::from)), "{summary}");
        let last = (1_704_844_800_000 + millis(2999)) * 1000;
        let miss = (series.timeline.time(2999) - last).abs() as f64 / 1e6;
        assert!(miss < series.timeline.step_seconds().unwrap() / 5.0, "{summary}");
    }
}

#[test]
fn a_coarser_step_keeps_to_the_clock_and_to_its_own_readings() {
    // From 00:02, each a second early.
    let text = logged(13, |i| (i + 2) * 60_000 - 1000);
    for (aggregate, values) in [
        (Aggregate::Mean, "1 5 10"),
        (Aggregate::Sum, "_ 25 50"),
        (Aggregate::Last, "2 7 12"),
        (Aggregate::Max, "2 7 12"),
        (Aggregate::Change, "_ 5 5"),
    ] {
        let (series, _) = read_with(&text, &Options { aggregate: Some(aggregate), ..every("5m") });
        assert_eq!(
            (&*shown(&series.values), &*stamp(&series, 1)),
            (values, "2024-01-10T00:05:00Z")
        );
    }
}

#[test]
fn rows_without_time_can_be_given_a_step_or_grouped() {
    let (series, _) = read_with("4\n2\n9\n1\n5\n", &every("2"));
    assert_eq!(series.values, [3.0, 5.0]);
    assert_eq!(stamp(&read_with("4\n2\n", &every("90s")).0, 2), "180");
}

#[test]
fn months_are_steps() {
    for (dates, step, values, next) in [
        ("2023-11 2023-12 2024-02 2024-03", "1mo", "1 1 _ 1 1", "2024-04-01"),
        ("2023-11-30 2023-12-31 2024-01-31 2024-02-29", "1mo", "1 1 1 1", "2024-03-31"),
        ("2023-Q3 2023-Q4 2024-Q1", "3mo", "1 1 1", "2024-04-01"),
        (
            "2024-01-01 2024-01-29 2024-02-26 2024-03-25 2024-04-22",
            "28d",
            "1 1 1 1 1",
            "2024-05-20",
        ),
    ] {
        let (series, summary) =
            read(dates.split(' ').map(|date| format!("{date},1\n")).collect::<String>());
        assert_eq!((&*summary.step, &*shown(&series.values)), (step, values));
        assert!(stamp(&series, series.len()).starts_with(next));
    }
    let days = table("date,v", 82, |i| format!("{},1", at(i * 86_400).date()));
    let sums = Options { aggregate: Some(Aggregate::Sum), ..every("1mo") };
    assert_eq!(shown(&read_with(days, &sums).0.values), "_ 29 31");
}

#[test]
fn weekdays_step_over_weekends_and_a_stray_sunday() {
    let days = (0..24).filter(|day| (day + 2) % 7 < 5 && *day != 6 || *day == 11);
    let text: String = days.map(|day| format!("{},{day}\n", at(day * 86_400).date())).collect();
    let (series, summary) = read(text);
    assert_eq!(shown(&series.values), "0 1 2 5 _ 7 8 9 12 13 14 15 16 19 20 21 22 23");
    assert_eq!(summary.skipped_for(Reason::Weekend), 1);
    assert_eq!(stamp(&series, series.len()), "2024-02-05T00:00:00");
}

#[test]
fn a_log_of_changes_holds_its_values() {
    let rows = [(0, "0"), (50, "600"), (53, "1200"), (55, "0"), (150, "unavailable"), (250, "6")];
    let row =
        |i: i64| format!("sensor.kettle,{},{}Z", rows[i as usize].1, at(rows[i as usize].0 * 60));
    let text = table("entity_id,state,last_changed", 6, row);
    assert_eq!(shown(&read_with(&text, &every("1h")).0.values), "70 0 0 _ 6");
    let peaks = Options { aggregate: Some(Aggregate::Max), ..every("1h") };
    assert_eq!(shown(&read_with(&text, &peaks).0.values), "1200 0 0 _ 6");
}

#[test]
fn a_large_meter_keeps_its_decimals() {
    let text = table("time,kwh", 40, |i| {
        format!("{},{:.3}", at(i * 60), 8_900_000.032 + 0.003 * i as f64)
    });
    assert_eq!(read(&text).0.values[39], 8_900_000.149);
    let (gains, _) =
        read_with(text, &Options { aggregate: Some(Aggregate::Change), ..every("10m") });
    assert!(gains.values[1..].iter().all(|gain| (gain - 0.03).abs() < 1e-8));
}

#[test]
fn a_column_filled_less_often_than_the_rows_has_its_own_step() {
    let text = table("time,rain,wind", 300, |i| {
        format!("{},{},3", at(i * 600), if i % 6 == 0 { "1" } else { "" })
    });
    assert_eq!(read(text).1.step, "1h");
}

#[test]
fn gaps_at_either_end_keep_their_place() {
    let text =
        table("time,v", 5, |i| format!("{},{}", at(i * 60), ["", "1", "NA", "2", ""][i as usize]));
    let (series, summary) = read(text);
    assert_eq!((&*shown(&series.values), summary.rows, summary.values), ("_ 1 _ 2 _", 5, 2));
}
