//! A board left to itself.

use crate::rig::{HOUR, MINUTE, Rig, SECOND, build_model, mean};
use tinycast_core::Step;
use tinycast_core::alarm::Alarm;
use tinycast_core::format::Tag;
use tinycast_core::link::{Alarms, Event, Refusal, Request, Sensor};
use tinycast_node::WATCHDOG_SECONDS;

const ABOVE: Alarms = Alarms::of(Alarm::Above);
/// A midnight.
const DAY: i64 = 20_000 * 24 * HOUR as i64;

#[test]
fn a_new_board_forecasts_blinks_and_sleeps() {
    let mut rig = Rig::new();
    rig.wait(10 * MINUTE);
    assert_eq!(rig.reports.len(), 600);
    let last = rig.reports[599];
    assert_eq!((last.offset, last.time, last.points), (Some(20.0), None, 24));
    assert_eq!(last.expected.unwrap().point().value, 20.0);
    let world = rig.world();
    assert_eq!((world.blinks, world.pin), (300, false));
    assert!(world.asleep > world.now / 100 * 99);
}

#[test]
fn the_watchdog_is_fed_between_rare_readings() {
    let mut rig = Rig::new();
    rig.set(|it| it.period_millis = 3_600_000);
    rig.wait(3 * HOUR);
    assert!(rig.world().longest_unfed < u64::from(WATCHDOG_SECONDS) * SECOND / 4);
    assert_eq!(rig.world().readings, 5, "one before the change, and one each hour from it");
}

#[test]
fn a_silent_sensor_gives_gaps_and_raises_the_pin_until_it_is_back() {
    let mut rig = Rig::new();
    rig.sense(|seconds| (!(10.0..200.0).contains(&seconds)).then_some(20.0));
    rig.wait(100 * SECOND);
    let status = rig.status();
    assert_eq!((status.reading, status.alarms, status.pin), (None, Alarms::SENSOR_LOST, true));
    assert_eq!((rig.reports[50].offset, rig.reports[50].points), (None, 24));
    rig.wait(150 * SECOND);
    assert!(!rig.world().pin);
    let expected =
        [Event::Alarm(Alarms::SENSOR_LOST), Event::Reading(20.0), Event::Gap, Event::Gap];
    assert_eq!(rig.events()[1..5], expected);
}

#[test]
fn counts_become_units() {
    let mut rig = Rig::new();
    rig.sense(|_| Some(512.0));
    rig.set(|it| (it.sensor, it.scale, it.offset) = (Sensor::Analog(1), 0.25, -50.0));
    rig.wait(MINUTE);
    assert_eq!(rig.status().reading, Some(78.0));
    assert_eq!(rig.events()[1..], [Event::SensorChanged, Event::Reading(78.0)]);
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let mut rig = Rig::new();
    let before = rig.settings();
    assert_eq!(rig.set(|it| it.period_millis = 0), Some(Refusal::Period));
    assert_eq!(rig.set(|it| it.log_seconds = 0), Some(Refusal::LogInterval));
    assert_eq!(rig.set(|it| it.sensor = Sensor::Analog(2)), Some(Refusal::AnalogPin { pins: 2 }));
    assert_eq!(rig.set(|it| it.scale = f32::NAN), Some(Refusal::Scale));
    assert_eq!(rig.set(|it| (it.above, it.below) = (Some(1.0), Some(2.0))), Some(Refusal::Limits));
    assert_eq!(rig.settings(), before);
}

#[test]
fn a_stored_limit_raises_the_pin_before_it_is_crossed() {
    let mut rig = Rig::new();
    rig.set(|it| it.above = Some(8.0));
    let mut rig = rig.power_cycle();
    // It reaches 8 after two hours.
    rig.sense(|seconds| Some(4.0 + seconds / 1800.0));
    rig.wait(30 * MINUTE);
    assert!(!rig.world().pin);
    rig.wait(60 * MINUTE);
    assert!(rig.world().pin);
    let seconds_left = rig.reports.last().unwrap().crosses_in.unwrap();
    assert!((1500..2100).contains(&seconds_left), "{seconds_left}");
    rig.wait(60 * MINUTE);
    let is_limit = |event: &&Event| matches!(event, Event::Alarm(it) if it.meets(ABOVE));
    assert_eq!(rig.events().iter().filter(is_limit).count(), 1);
    rig.set(|it| it.above = None);
    assert!(!rig.status().pin);
}

#[test]
fn a_surprise_is_logged_but_drives_the_pin_only_if_asked() {
    for (pin, is_high) in [(Alarms::LIMIT, false), (Alarms::of(Alarm::Surprise), true)] {
        let mut rig = Rig::new();
        rig.set(|it| it.pin = pin);
        rig.sense(|seconds| {
            Some((seconds * seconds).sin() + if seconds > 999.5 { 90.0 } else { 0.0 })
        });
        rig.wait(1000 * SECOND + SECOND / 2);
        assert_eq!(rig.world().pin, is_high);
        assert_eq!(rig.events().last(), Some(&Event::Alarm(Alarms::of(Alarm::Surprise))));
    }
}

#[test]
fn an_hourly_model_gets_the_mean_of_each_hour_of_the_clock() {
    let mut rig = Rig::new();
    rig.push(&mean(1, HOUR));
    rig.tell(Request::SetClock(DAY + 30 * MINUTE as i64));
    rig.sense(|seconds| Some((seconds / 600.0).floor()));
    rig.reports.clear();
    rig.wait(2 * HOUR);
    let steps: Vec<_> =
        rig.reports.iter().map(|it| (it.time, it.offset.unwrap().round())).collect();
    assert_eq!(steps[0], (Some(DAY), 1.0));
    assert_eq!((steps[1].0, steps.len()), (Some(DAY + HOUR as i64), 2));
    assert!((rig.reports[1].offset.unwrap() - 5.5).abs() < 0.01);
}

/// A board at half past midnight, with a reading a minute and an hourly model with this section.
fn start_hourly(tag: Tag, body: &[u32]) -> Rig {
    let mut rig = Rig::new();
    rig.set(|settings| settings.period_millis = 60_000);
    rig.tell(Request::SetClock(DAY + 30 * MINUTE as i64));
    let sections = [(tag, body), (Tag::MEAN, &[1])];
    assert_eq!(rig.push(&build_model(Step::Duration { micros: HOUR }, &sections)), None);
    rig.reports.clear();
    rig
}

#[test]
fn a_model_of_sums_gets_the_sums_of_complete_steps() {
    let mut rig = start_hourly(Tag::AGGREGATE, &[0]);
    rig.wait(3 * HOUR);
    let values: Vec<_> = rig.reports.iter().map(|report| report.offset).collect();
    assert_eq!(values, [None, Some(1200.0), Some(1200.0)]);
}

#[test]
fn a_model_of_changes_gets_them_and_its_limit_ignores_the_meter_total() {
    let mut rig = start_hourly(Tag::AGGREGATE, &[3]);
    rig.sense(|seconds| Some(5000.0 + (seconds / 60.0).round()));
    rig.set(|settings| settings.above = Some(100.0));
    rig.wait(3 * HOUR);
    assert_eq!(rig.reports.last().unwrap().offset, Some(60.0));
    assert!(!rig.events().contains(&Event::Alarm(ABOVE)));
}

#[test]
fn a_model_of_directions_gets_their_circular_mean() {
    let mut rig = start_hourly(Tag::ANGLE, &[0, 0]);
    rig.sense(|seconds| Some(if (seconds / 60.0).round() % 2.0 == 0.0 { 350.0 } else { 20.0 }));
    rig.wait(2 * HOUR);
    assert!((rig.reports.last().unwrap().offset.unwrap() - 5.0).abs() < 0.01);
}

#[test]
fn a_reading_past_a_limit_does_not_wait_for_an_hourly_model() {
    let mut rig = Rig::new();
    rig.push(&mean(1, HOUR));
    rig.set(|it| it.above = Some(25.0));
    // Noise around the limit is one alarm.
    rig.sense(|seconds| Some(if seconds > 60.0 && seconds % 4.0 < 2.0 { 26.0 } else { 24.0 }));
    rig.wait(61 * SECOND);
    assert!(rig.world().pin);
    rig.wait(10 * MINUTE);
    assert_eq!(rig.events().iter().filter(|&&event| event == Event::Alarm(ABOVE)).count(), 1);
}

#[test]
fn a_restart_loses_the_time_until_a_computer_tells_it() {
    let mut rig = Rig::new();
    rig.tell(Request::SetClock(DAY));
    assert!(rig.status().time.is_some());
    let mut rig = rig.power_cycle();
    rig.wait(5 * SECOND);
    assert_eq!((rig.status().time, rig.reports[4].time), (None, None));
    rig.tell(Request::SetClock(DAY + 100 * SECOND as i64));
    rig.wait(SECOND);
    assert_eq!(rig.reports.last().unwrap().time, Some(DAY + 100 * SECOND as i64));
}
