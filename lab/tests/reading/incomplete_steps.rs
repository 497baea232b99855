//! Steps that their readings cover only in part.

use tinycast_lab::read::{Aggregate, Drivers};

use super::streams::{ticks, values};
use super::*;

/// A reading of 1 at each of `hours`.
fn create_log(hours: impl Iterator<Item = i64>) -> String {
    hours.fold("time,v\n".into(), |text, hour| text + &format!("{},1\n", at(hour * 3600)))
}

fn create_daily_options(aggregate: Aggregate) -> Options {
    Options { aggregate: Some(aggregate), ..every("1d") }
}

#[track_caller]
fn assert_daily_steps(text: &str, aggregate: Aggregate, expected: &str) {
    let options = create_daily_options(aggregate);
    assert_eq!(shown(&read_with(text, &options).0.values), expected, "file, {aggregate:?}");
    assert_eq!(values(&ticks(text, &options)), expected, "stream, {aggregate:?}");
}

#[test]
fn an_unfinished_last_step_is_left_out() {
    use Aggregate::{Last, Max, Mean, Sum, TimeWeighted};
    for aggregate in [Mean, TimeWeighted, Last, Max] {
        assert_daily_steps(&create_log(0..58), aggregate, "1 1");
        assert_daily_steps(&create_log(0..72), aggregate, "1 1 1");
    }
    assert_daily_steps(&create_log(0..71), Sum, "24 24");
    assert_daily_steps(&create_log(0..72), Sum, "24 24 24");
    let (_, summary) = read_with(create_log(0..58), &every("1d"));
    assert!(summary.notes[0].contains("2024-01-12T00:00:00"));
    assert!(refusal(create_log(0..9), &every("1d")).contains("no step of `v` is complete"));
}

#[test]
fn an_incomplete_first_step_is_a_gap() {
    assert_daily_steps(&create_log(2..72), Aggregate::Sum, "_ 24 24");
    assert_daily_steps(&create_log(2..72), Aggregate::Mean, "1 1 1");
    assert_daily_steps(&create_log(20..72), Aggregate::Mean, "_ 1 1");
    assert_daily_steps(&create_log(20..72), Aggregate::Last, "1 1 1");
}

#[test]
fn an_outage_makes_a_gap_of_a_total() {
    let get_hours = || (0..144).filter(|hour| !(60..80).contains(hour));
    assert_daily_steps(&create_log(get_hours()), Aggregate::Sum, "24 24 _ _ 24 24");
    assert_daily_steps(&create_log(get_hours()), Aggregate::Mean, "1 1 1 1 1 1");
    let meter: String = get_hours().map(|hour| format!("{},{hour}\n", at(hour * 3600))).collect();
    assert_daily_steps(&meter, Aggregate::Change, "23 24 _ _ 24 24");
}

#[test]
fn business_hours_and_events_make_complete_days() {
    let read_sums =
        |text: String| shown(&read_with(text, &create_daily_options(Aggregate::Sum)).0.values);
    let create_office_log =
        |end| create_log((0..end).filter(|hour| (9..17).contains(&(hour % 24))));
    assert_eq!(read_sums(create_office_log(96)), "8 8 8 8");
    assert_eq!(read_sums(create_office_log(84)), "8 8 8");
    let events = [0, 1, 5, 6, 7, 12, 14, 22, 30, 45, 49, 59, 60, 66, 70, 73, 76];
    assert_eq!(read_sums(create_log(events.into_iter())), "8 2 5");
}

#[test]
fn a_file_of_drivers_keeps_its_last_step() {
    let options = Options { target: Target::None, drivers: Drivers::All, ..every("1d") };
    assert_eq!(read_with(create_log(20..50), &options).0.drivers[0].values, [1.0; 3]);
}
