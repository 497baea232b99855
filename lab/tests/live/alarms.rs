//! Surprises, shifts and stuck sensors, with default settings.

use crate::signal::{NOISE, noise, sine};
use crate::{HOUR, MINUTE, feed, seconds, start_online};
use tinycast_core::Step;
use tinycast_core::alarm::{Alarm, Limits};

/// A sine's step and period: with its own season, with none, and with another.
const SINES: [(Step, usize); 3] = [(seconds(300), 288), (Step::Row, 50), (MINUTE, 24)];

pub fn alarms(step: Step, readings: &[f32]) -> Vec<(usize, Alarm)> {
    let mut forecaster = start_online(step, 1);
    let raised = |(index, &reading)| Some((index, forecaster.observe(reading).alarm?));
    readings.iter().enumerate().filter_map(raised).collect()
}

pub fn rounded(readings: &[f32], resolution: f32) -> Vec<f32> {
    readings.iter().map(|reading| (reading / resolution).round() * resolution).collect()
}

#[test]
fn a_noisy_sine_raises_at_most_three_in_100_000_samples() {
    for (step, period) in SINES {
        let alarms = alarms(step, &sine(period, 100_000));
        assert!(alarms.len() <= 3, "{period}: {alarms:?}");
    }
}

#[test]
fn spikes_of_ten_deviations_are_caught_on_their_sample_and_once() {
    for (step, period) in SINES {
        let mut readings = sine(period, 21_000);
        let spikes: Vec<usize> = (1000..readings.len()).step_by(101).collect();
        for (&index, sign) in spikes.iter().zip([1.0, -1.0].iter().cycle()) {
            readings[index] += sign * 10.0 * NOISE;
        }
        let alarms = alarms(step, &readings);
        let caught = spikes.iter().filter(|&&index| alarms.contains(&(index, Alarm::Surprise)));
        let caught = caught.count();
        assert!(100 * caught >= 95 * spikes.len(), "{period}: {caught} of {}", spikes.len());
        assert!(alarms.len() <= caught + 3, "{period}: {} for {caught}", alarms.len());
    }
}

#[test]
fn each_freeze_is_one_alarm_within_30_samples() {
    for (step, period) in SINES {
        let (mut readings, freezes) = (sine(period, 9000), [400, 3000, 5000, 7000]);
        for start in freezes {
            let frozen = readings[start - 1];
            readings[start..start + 100].fill(frozen);
        }
        let mut alarms = alarms(step, &readings);
        alarms.retain(|&(_, alarm)| alarm == Alarm::Stuck);
        assert_eq!(alarms.len(), freezes.len(), "{period}: {alarms:?}");
        assert!(
            alarms.iter().zip(freezes).all(|(&(at, _), start)| (start..start + 30).contains(&at))
        );
    }
}

#[test]
fn a_coarse_sensor_is_neither_stuck_nor_surprised_by_its_own_steps() {
    let slow: Vec<f32> = sine(1440, 20_000).iter().map(|reading| reading / 10.0).collect();
    assert_eq!(alarms(MINUTE, &rounded(&slow, 0.25)), []);
}

#[test]
fn nights_of_zeros_become_usual() {
    let light: Vec<f32> = sine(288, 288 * 20).iter().map(|it| (it - 20.0).max(0.0)).collect();
    let alarms = alarms(seconds(300), &light);
    assert!(alarms.iter().all(|&(index, _)| index < 3 * 288), "{alarms:?}");
}

#[test]
fn a_lasting_shift_is_one_alarm() {
    for (size, kind) in [(3.0, Alarm::Shift), (-3.0, Alarm::Shift), (50.0, Alarm::Surprise)] {
        let shifted = |(index, noise)| noise + if index >= 2000 { size } else { 0.0 };
        let readings: Vec<f32> = noise(5).take(5000).enumerate().map(shifted).collect();
        let alarms = alarms(MINUTE, &readings);
        assert!(matches!(alarms[..], [(2000..2040, raised)] if raised == kind), "{alarms:?}");
    }
}

#[test]
fn an_outlier_raises_its_alarms_at_once_and_stays_out_of_the_forecast() {
    let (mut forecaster, readings) = (start_online(HOUR, 3), sine(24, 500));
    forecaster.set_limits(Limits { above: Some(60.0), ..Limits::NONE });
    feed(&mut forecaster, &readings);
    for (outlier, alarm) in [(50.0, Alarm::Surprise), (85.0, Alarm::Above)] {
        let outcome = forecaster.observe(outlier);
        assert_eq!((outcome.is_outlier, outcome.alarm), (true, Some(alarm)));
        assert!(forecaster.forecast().iter().all(|point| (14.0..26.0).contains(&point.value)));
        assert!(!forecaster.observe(readings[453]).is_outlier);
        feed(&mut forecaster, &readings[454..]);
    }
}

#[test]
fn the_reading_after_a_gap_is_no_surprise() {
    let mut readings = sine(100, 3000);
    readings[2000..2025].fill(f32::NAN);
    assert_eq!(alarms(HOUR, &readings), []);
}

#[test]
fn a_constant_and_a_ramp_raise_none() {
    let ramp: Vec<f32> = (0..20_000).map(|step| 0.1 * step as f32).collect();
    assert_eq!((alarms(HOUR, &[21.5; 5000]), alarms(HOUR, &ramp)), (vec![], vec![]));
}
