//! What every kind of model promises.

use crate::signal::{noise, sine};
use crate::{HOUR, assert_sound, bits, feed, score, start, train};
use std::sync::LazyLock;
use tinycast_core::alarm::Limits;
use tinycast_core::{Error, Forecaster, LocalTime, Model, Sample};
use tinycast_lab::drivers::are_read_by;
use tinycast_lab::file::ModelFile;
use tinycast_lab::fit::{Options, fit};
use tinycast_lab::replay::{Intervals, Replay, estimates};
use tinycast_lab::series::{Driver, Series};
use tinycast_lab::spec::Spec;

/// As `--model` takes them. A kind with no line here is tested with its defaults.
const SPECS: &[&str] = &[
    "seasonal:period=24",
    "mean:window=7",
    "ar:lags=29",
    "arima:p=2,d=1,q=1",
    "dense:window=48,hidden=8,epochs=5",
    "conv:window=48,filters=4,epochs=5",
    "lstm:window=24,hidden=4,epochs=5",
    "nbeats:window=48,blocks=2,layers=2,width=8,epochs=5",
    "ensemble:of=naive+ar:lags=3+online",
    "online",
    "online:period=1000",
];
const HORIZON: usize = 6;

static MODELS: LazyLock<Vec<(&str, ModelFile)>> = LazyLock::new(|| {
    let is_listed = |name: &&str| SPECS.iter().any(|spec| spec.split(':').next() == Some(name));
    let specs = SPECS.iter().copied().chain(Spec::names().filter(|name| !is_listed(name)));
    let specs: Vec<&str> = specs.collect();
    let plain = specs.iter().map(|&spec| (spec, train(spec, &sine(24, 600), HORIZON)));
    let readers = specs.iter().copied().filter(|spec| are_read_by(&spec.parse().unwrap()));
    plain.chain(readers.map(|spec| (spec, train_with_drivers(spec)))).collect()
});

/// A sine with a past covariate and a future covariate.
fn create_series(step_count: usize) -> Series {
    let create_driver = |name: &str, seed| {
        let values = noise(seed).take(step_count + 3 * HORIZON).map(f64::from).collect();
        Driver { name: name.into(), values, labels: None }
    };
    let values = sine(24, step_count).into_iter().map(f64::from).collect();
    let drivers = vec![create_driver("known", 1), create_driver("past", 2)];
    Series { drivers, ..Series::from_values(values, HOUR) }
}

fn train_with_drivers(spec: &str) -> ModelFile {
    let (known, drivers) = (&["known".into()], &["past".into()]);
    let options = Options { horizon: Some(HORIZON), known, drivers, ..Options::default() };
    fit(&create_series(600), 600, &spec.parse().unwrap(), &options).unwrap().file
}

/// Runs `check` on each model, at its own horizon and past it.
fn for_each_model(check: impl Fn(Model)) {
    for (spec, file) in MODELS.iter() {
        for horizon in [HORIZON, 2 * HORIZON + 1] {
            println!("{spec} at horizon {horizon}");
            check(file.model().with_horizon(horizon).unwrap());
        }
    }
}

/// Readings with gaps, a spike and a flat run, which fill the model's window.
fn eventful(model: &Model) -> Vec<f32> {
    let mut readings = sine(24, model.window() + 200);
    let events = &mut readings[model.window()..];
    events[20..25].fill(f32::NAN);
    events[80] = 60.0;
    events[120..160].fill(19.0);
    readings
}

/// All that a forecaster says at each sample.
fn transcript(forecaster: &mut Forecaster, readings: &[f32], first: usize) -> Vec<String> {
    forecaster.set_limits(Limits { above: Some(26.0), below: Some(10.0), warn: Some(30) });
    let say = |(step, &reading): (usize, &f32)| {
        let drivers: [f32; 8] = std::array::from_fn(|index| ((2 * step + index) % 7) as f32 - 3.0);
        let sample = Sample::new(reading).at(LocalTime(step as i64 * 3_600_000_000));
        let outcome = forecaster.observe(sample.with_drivers(&drivers));
        format!("{outcome:?} {:?}", bits(forecaster))
    };
    readings.iter().enumerate().skip(first).map(say).collect()
}

#[test]
fn forecasting_changes_no_state() {
    for_each_model(|model| {
        let (mut asked, mut left_alone) = (start(model), start(model));
        for reading in eventful(&model) {
            assert_eq!(asked.observe(reading), left_alone.observe(reading));
            assert_eq!(bits(&asked), bits(&asked));
        }
        assert_eq!(asked.save(), left_alone.save());
    });
}

#[test]
fn a_later_value_never_changes_an_earlier_forecast() {
    for_each_model(|model| {
        let readings = eventful(&model);
        let cut = readings.len() - 30;
        let mut changed = readings.clone();
        changed[cut..].iter_mut().for_each(|reading| *reading *= -3.0);
        let [original, changed] =
            [readings, changed].map(|it| transcript(&mut start(model), &it, 0));
        assert_eq!(original[..cut], changed[..cut]);
        assert_ne!(original[cut..], changed[cut..]);
    });
}

#[test]
fn a_replay_gives_the_same_bits() {
    for_each_model(|model| {
        let (mut forecaster, readings) = (start(model), eventful(&model));
        let first = transcript(&mut forecaster, &readings, 0);
        forecaster.reset();
        assert_eq!(transcript(&mut forecaster, &readings, 0), first);
    });
}

#[test]
fn restored_state_goes_on_with_the_same_bits() {
    for_each_model(|model| {
        let (mut original, mut restored, readings) = (start(model), start(model), eventful(&model));
        let cut = readings.len() - 110;
        transcript(&mut original, &readings[..cut], 0);
        restored.restore(original.save()).unwrap();
        assert_eq!(bits(&restored), bits(&original));
        assert_eq!(
            transcript(&mut restored, &readings, cut),
            transcript(&mut original, &readings, cut)
        );
    });
}

#[test]
fn recalling_gives_the_values_that_observing_does() {
    for_each_model(|model| {
        let (mut observed, mut recalled) = (start(model), start(model));
        let mut readings = sine(24, model.window() + 40);
        readings[model.window() + 30..][..6].fill(f32::NAN);
        feed(&mut observed, &readings);
        readings[..readings.len() - 1].iter().for_each(|&reading| recalled.recall(reading));
        feed(&mut recalled, &readings[readings.len() - 1..]);
        let values = |it: &Forecaster| bits(it).iter().map(|point| point[0]).collect::<Vec<_>>();
        assert_eq!(values(&recalled), values(&observed));
    });
}

#[test]
fn the_declared_history_gives_the_forecast_of_the_whole_history() {
    let series = create_series(1500);
    for_each_model(|model| {
        let (replay, mut forecaster) = (Replay::new(&series, &model).unwrap(), start(model));
        (0..series.len() - 1).for_each(|step| forecaster.recall(replay.sample(step)));
        forecaster.observe(replay.sample(series.len() - 1));
        let actual = replay.forecast(model, series.len(), Intervals::default(), false).unwrap();
        for (actual, expected) in actual.estimates.iter().zip(estimates(&forecaster)) {
            assert!((actual.value - expected.value).abs() < 1e-3, "{actual:?}, {expected:?}");
        }
    });
}

#[test]
fn an_outlier_has_the_effect_of_a_gap() {
    for_each_model(|model| {
        let get_values = |glitch: f32| {
            let (mut forecaster, mut readings) = (start(model), sine(24, model.window() + 60));
            readings[model.window() + 57] = glitch;
            feed(&mut forecaster, &readings);
            forecaster.forecast().iter().map(|point| point.value).collect::<Vec<_>>()
        };
        assert_eq!(get_values(85.0), get_values(f32::NAN));
    });
}

#[test]
fn an_infinity_is_a_gap() {
    for_each_model(|model| {
        let with_gaps = eventful(&model);
        let expected = transcript(&mut start(model), &with_gaps, 0);
        for infinity in [f32::INFINITY, f32::NEG_INFINITY] {
            let replace = |&reading: &f32| if reading.is_nan() { infinity } else { reading };
            let readings: Vec<f32> = with_gaps.iter().map(replace).collect();
            assert_eq!(transcript(&mut start(model), &readings, 0), expected);
        }
    });
}

#[test]
fn gaps_and_wild_readings_never_poison_it() {
    const WILD: [f32; 8] =
        [f32::NAN, f32::MAX, f32::MIN, f32::INFINITY, 1e-42, -0.0, 1e20, f32::NEG_INFINITY];
    for_each_model(|model| {
        let (mut troubled, mut calm) = (start(model), start(model));
        troubled.set_limits(Limits { above: Some(1e30), below: Some(-1e30), warn: Some(5) });
        troubled.observe(Sample::GAP);
        assert!(troubled.forecast().is_empty());
        let clean = sine(24, 2 * model.window() + 1700);
        let (before, after) = clean.split_at(model.window() + 200);
        let mut readings = before.to_vec();
        readings[before.len() - 32..][..8].copy_from_slice(&WILD);
        readings[before.len() - 24..].fill(f32::NAN);
        for reading in readings {
            let outcome = troubled.observe(reading);
            assert!(outcome.error.is_none_or(f32::is_finite));
            assert_eq!(troubled.forecast().len(), model.horizon());
            assert_sound(&troubled);
        }
        feed(&mut calm, before);
        let (recovery, scored) = after.split_at(after.len() - 300);
        let [troubled, calm] = [troubled, calm].map(|mut forecaster| {
            score(&mut forecaster, recovery, 1);
            score(&mut forecaster, scored, 1)
        });
        assert!(troubled.mae < 1.2 * calm.mae, "{troubled:?} against {calm:?}");
        assert!(troubled.width < 1.5 * calm.width, "{troubled:?} against {calm:?}");
    });
}

#[test]
fn it_runs_in_exactly_the_ram_that_it_states() {
    const DIRT: u32 = 0xDEAD_BEEF;
    for_each_model(|model| {
        let (words, readings) = (model.ram_bytes() / 4, eventful(&model));
        let mut memory = vec![DIRT; words + 8];
        let refusal = Forecaster::new(model, &mut memory[..words - 1]).unwrap_err();
        assert_eq!(refusal, Error::Memory { needed: model.ram_bytes() });
        let in_dirt = transcript(&mut Forecaster::new(model, &mut memory).unwrap(), &readings, 0);
        assert_eq!(in_dirt, transcript(&mut start(model), &readings, 0));
        assert_eq!(memory[words..], [DIRT; 8]);
    });
}
