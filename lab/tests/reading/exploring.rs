//! Autocorrelation and seasons.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use tinycast_core::Step;
use tinycast_lab::explore::{acf, seasons};

const HOURLY: Step = Step::Duration { micros: 3_600_000_000 };

fn noise(seed: u64, count: usize) -> Vec<f64> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn waves(count: usize, parts: &[(f64, f64)]) -> Vec<f64> {
    let wave =
        |t: f64| parts.iter().map(|(period, size)| size * (TAU * t / period).sin()).sum::<f64>();
    noise(1, count)
        .iter()
        .zip(0..)
        .map(|(noise, t)| 0.3 * noise + wave(f64::from(t)) + 0.01 * f64::from(t))
        .collect()
}

fn periods(values: &[f64], step: Step) -> Vec<usize> {
    seasons(values, step).iter().map(|season| season.period).collect()
}

#[test]
fn acf_is_the_direct_sum() {
    for (count, max_lag) in [(5, 9), (128, 127), (1000, 3), (1000, 300)] {
        let values = waves(count, &[(17.0, 1.0)]);
        let mean = values.iter().sum::<f64>() / count as f64;
        let sum = |lag: usize| {
            values.iter().zip(&values[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>()
        };
        let found = acf(&values, max_lag);
        assert_eq!(found.len(), count.min(max_lag + 1));
        assert!(found.iter().enumerate().all(|(lag, r)| (r - sum(lag) / sum(0)).abs() < 1e-12));
    }
    assert_eq!(acf(&[0.1; 9], 2), [1.0, 0.0, 0.0]);
    assert!(acf(&[], 2).is_empty());
}

#[test]
fn gaps_shrink_neither_acf_nor_seasons() {
    let whole = waves(4000, &[(24.0, 20.0)]);
    let holed = whole
        .iter()
        .zip(noise(2, 4000))
        .map(|(&value, luck)| if luck > 0.3 { f64::NAN } else { value });
    let holed: Vec<_> = holed.collect();
    assert!(acf(&whole, 50).iter().zip(acf(&holed, 50)).all(|(a, b)| (a - b).abs() < 0.05));
    assert_eq!(periods(&holed, HOURLY), [24]);
}

#[test]
fn seasons_come_from_the_calendar_and_the_data() {
    for (count, parts, step, expected) in [
        (2000, &[(24.0, 2.0), (168.0, 1.0)][..], HOURLY, &[24, 168][..]),
        (2000, &[(24.0, 1.0), (12.0, 2.0)], HOURLY, &[24]),
        (2000, &[(12.0, 2.0)], HOURLY, &[12]),
        (2000, &[(25.0, 2.0)], HOURLY, &[25]),
        (60, &[(24.0, 3.0)], HOURLY, &[24]),
        (3000, &[(7.0, 1.0), (100.0, 2.0)], Step::Row, &[7, 100]),
        (500, &[(37.2, 1.0)], Step::Row, &[37]),
        (300, &[(5.0, 1.0)], Step::Weekday, &[5]),
        (60, &[(12.0, 1.0)], Step::Months(1), &[12]),
    ] {
        assert_eq!(periods(&waves(count, parts), step), expected, "{parts:?}");
    }
}

#[test]
fn noise_walks_and_ramps_have_no_season() {
    let mut false_finds = 0;
    for seed in 0..60 {
        let noise = noise(seed, [60, 400, 3000][seed as usize % 3]);
        let walk: Vec<_> = noise
            .iter()
            .scan(0.0, |sum, step| Some(*sum + step).inspect(|next| *sum = *next))
            .collect();
        false_finds += seasons(&noise, HOURLY).len() + seasons(&walk, HOURLY).len();
    }
    assert!(false_finds <= 2, "{false_finds} in 120 series");
    let shapes: [fn(f64) -> f64; 4] =
        [|_| 5.1, |t| 8_900_000.032 + 0.003 * t, |t| t * t, |t| (t / 300.0).exp()];
    for (shape, count) in
        shapes.into_iter().flat_map(|shape| [0, 1, 2, 5, 13, 1000].map(|count| (shape, count)))
    {
        let values: Vec<_> = (0..count).map(|t| shape(f64::from(t))).collect();
        assert_eq!(periods(&values, HOURLY), [0; 0]);
    }
}

#[test]
fn spikes_neither_hide_a_season_nor_lose_their_own() {
    for (count, spikes) in [(96, &[10, 41, 95][..]), (480, &[50, 131, 132, 307, 479])] {
        let mut values = waves(count, &[(24.0, 2.0)]);
        spikes.iter().for_each(|&index| values[index] += 65.0);
        assert_eq!(periods(&values, HOURLY), [24]);
    }
    let mut evenly_spaced = waves(480, &[(24.0, 2.0)]);
    evenly_spaced.iter_mut().step_by(67).for_each(|value| *value += 65.0);
    assert_eq!(periods(&evenly_spaced, HOURLY)[0], 24);
    let mut nightly_job = noise(3, 480);
    nightly_job.iter_mut().step_by(24).for_each(|value| *value += 65.0);
    assert_eq!(periods(&nightly_job, HOURLY), [24]);
}

#[test]
fn periodic_gaps_neither_hide_nor_invent_a_daily_season() {
    let shapes: [fn(f64) -> f64; 3] =
        [|phase| (phase * TAU / 2.0).sin(), |phase| phase, |phase| (phase * TAU).sin().abs()];
    for (steps_per_hour, hours, open_days) in [(1, 9..17, 5), (1, 6..20, 7), (12, 7..18, 7)] {
        let step = Step::Duration { micros: 3_600_000_000 / steps_per_hour as u64 };
        let day = 24 * steps_per_hour;
        let create_values = |seed, shape: fn(f64) -> f64| -> Vec<f64> {
            let get_value = |(index, noise): (usize, f64)| {
                let hour = (index % day) as f64 / steps_per_hour as f64;
                let phase = (hour - f64::from(hours.start)) / hours.len() as f64;
                let is_open = (0.0..1.0).contains(&phase) && index / day % 7 < open_days;
                if is_open { 10.0 * shape(phase) + noise } else { f64::NAN }
            };
            noise(seed, 21 * day).into_iter().enumerate().map(get_value).collect()
        };
        for (seed, shape) in (0..).zip(shapes) {
            assert_eq!(periods(&create_values(seed, shape), step), [day], "{hours:?} {seed}");
            assert_eq!(periods(&create_values(seed, |_| 1.0), step), [0; 0], "{hours:?} {seed}");
        }
    }
}
