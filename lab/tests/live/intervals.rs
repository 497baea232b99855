//! Prediction intervals.

use crate::signal::{NOISE, noise, random_walk, sine};
use crate::{HOUR, feed, score, start, start_online, train};
use tinycast_core::interval::CALIBRATION;
use tinycast_core::{Forecaster, Sample};

fn widths(forecaster: &Forecaster) -> Vec<f32> {
    forecaster.forecast().iter().map(|it| it.upper.unwrap() - it.lower.unwrap()).collect()
}

#[test]
fn each_step_holds_its_level() {
    let walk = random_walk(12_000);
    let file = train("naive", &walk[..2000], 8);
    for level in [0.5, 0.8, 0.95, 0.99] {
        for ahead in [1, 8] {
            let mut forecaster = start(file.model());
            forecaster.set_level(level);
            let coverage = score(&mut forecaster, &walk[2000..], ahead).coverage;
            let chance = 0.06 * (level * (1.0 - level)).sqrt();
            assert!((coverage - level).abs() < chance, "{level} at {ahead}: {coverage}");
        }
    }
}

#[test]
fn a_trained_model_has_intervals_of_the_right_size_at_once() {
    let readings = sine(24, 5000);
    let file = train("ar:lags=29", &readings, 4);
    for (level, sigmas) in [(0.5, 0.674), (0.95, 1.96), (0.99, 2.576)] {
        let mut forecaster = start(file.model());
        forecaster.set_level(level);
        readings[4900..4999].iter().for_each(|&reading| forecaster.recall(reading));
        forecaster.observe(readings[4999]);
        let ratio = widths(&forecaster)[0] / (2.0 * sigmas * NOISE);
        assert!((0.85..1.3).contains(&ratio), "{level}: {ratio}");
    }
}

#[test]
fn a_model_with_no_validation_has_none_until_it_has_seen_errors() {
    let readings = sine(24, 20);
    let file = train("naive", &readings[..5], 3);
    assert_eq!(file.model().section(CALIBRATION), None);
    let mut forecaster = start(file.model());
    feed(&mut forecaster, &readings[..10]);
    assert!(forecaster.forecast().iter().all(|it| it.lower.is_none() && it.upper.is_none()));
    feed(&mut forecaster, &readings[10..]);
    assert!(widths(&forecaster).iter().all(|&width| width > 0.0));
}

#[test]
fn past_the_trained_horizon_they_widen() {
    let walk = random_walk(2000);
    let file = train("naive", &walk, 4);
    let mut forecaster = start(file.model().with_horizon(400).unwrap());
    forecaster.observe(walk[1999]);
    let widths = widths(&forecaster);
    assert!(widths[3..32].is_sorted_by(|near, far| near < far) && widths[31..].is_sorted());
    let growth = widths[399] / widths[3];
    assert!((9.0..11.0).contains(&growth), "{growth}");
}

#[test]
fn they_widen_through_a_gap() {
    let walk = random_walk(2000);
    let file = train("naive", &walk, 12);
    let mut forecaster = start(file.model());
    forecaster.observe(walk[1999]);
    let before = widths(&forecaster);
    feed(&mut forecaster, &[f32::NAN; 5]);
    assert_eq!(widths(&forecaster)[0], before[5]);
    feed(&mut forecaster, &[f32::NAN; 31]);
    let growth = widths(&forecaster)[11] / before[11];
    assert!((1.9..2.2).contains(&growth), "four times the steps ahead: {growth}");
}

#[test]
fn they_follow_a_change_in_the_noise() {
    let scaled = |seed, size: f32| noise(seed).take(2000).map(|it| size * it).collect::<Vec<_>>();
    let file = train("mean:window=20", &scaled(1, 1.0), 1);
    let mut forecaster = start(file.model());
    for (seed, size) in [(2, 30.0), (3, 0.01)] {
        let readings = scaled(seed, size);
        feed(&mut forecaster, &readings[..500]);
        let record = score(&mut forecaster, &readings[500..], 1);
        assert!((0.93..0.97).contains(&record.coverage) && record.width < 5.0 * size, "{record:?}");
    }
}

#[test]
fn a_series_that_rests_at_zero_has_no_negative_bound() {
    let sunlight: Vec<f32> = sine(24, 1000).iter().map(|it| (it - 20.0).max(0.0)).collect();
    let file = train("ar:lags=3", &sunlight, 12);
    for mut forecaster in [start(file.model()), start_online(HOUR, 12)] {
        feed(&mut forecaster, &sunlight[..24]);
        for &reading in &sunlight[24..] {
            forecaster.observe(reading);
            assert!(forecaster.forecast().iter().all(|it| it.lower.unwrap_or(it.value) >= 0.0));
        }
        feed(&mut forecaster, &[-0.1, 0.0]);
        assert!(forecaster.forecast().iter().any(|it| it.lower.unwrap() < 0.0));
    }
}

#[test]
fn a_first_frost_is_forecast() {
    let mut forecaster = start_online(HOUR, 12);
    for step in (1..100).rev() {
        forecaster.observe(Sample::new(0.1 * step as f32));
    }
    assert!(forecaster.forecast().get(11).unwrap().value < -0.5);
    forecaster.observe(0.0);
    let point = forecaster.forecast().get(11).unwrap();
    assert!(point.value < -0.5 && point.lower.unwrap() < point.value, "{point:?}");
}
