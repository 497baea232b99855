//! Networks, from a series and a spec to forecasts that the core makes.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Mutex;
use tinycast_core::Step;
use tinycast_core::format::Tag;
use tinycast_lab::backtest::{Plan, Score, walk};
use tinycast_lab::file::{ModelFile, Section, memory_for};
use tinycast_lab::fit::{Options, Progress, Trained, fit};
use tinycast_lab::series::Series;
use tinycast_lab::spec::Spec;
use tinycast_lab::{Error, Result, read};

const KINDS: [&str; 5] = ["linear", "dense", "conv", "lstm", "nbeats"];

/// A cycle of 12 steps with a little noise.
fn cycle(length: usize, level: f64, size: f64) -> Series {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let wave = |step: usize| (step as f64 * std::f64::consts::TAU / 12.0).sin();
    let values =
        (0..length).map(|step| level + size * (wave(step) + random.random_range(-0.1..0.1)));
    Series::from_values(values.collect(), Step::Row)
}

fn ahead(horizon: usize) -> Options<'static> {
    Options { horizon: Some(horizon), ..Options::default() }
}

/// `spec` with at most this many epochs, if it has epochs.
fn briefly(spec: &str, epochs: usize) -> String {
    spec.parse::<Spec>().unwrap().with_default("epochs", &epochs.to_string()).to_string()
}

fn train(series: &Series, spec: &str, options: &Options) -> Result<Trained> {
    fit(series, series.len(), &spec.parse()?, options)
}

/// Fits to four fifths of `series`, and scores on the rest.
fn backtest(series: &Series, spec: &str, horizon: usize, stride: usize) -> (Trained, Score) {
    let (start, end) = (series.len() * 4 / 5, series.len());
    let trained = fit(series, start, &spec.parse().unwrap(), &ahead(horizon)).unwrap();
    let plan = Plan { origins: start..end, end, horizon, stride, intervals: Default::default() };
    let score = walk(series, trained.file.model(), &plan, &mut |_| ()).unwrap();
    (trained, score)
}

fn vs_naive(series: &Series, spec: &str, horizon: usize) -> f64 {
    backtest(series, spec, horizon, 1).1.vs_naive().unwrap()
}

#[test]
fn each_kind_learns_a_cycle_and_keeps_it_when_quantized() {
    // Odd sizes, so that every kind of padding is met.
    for spec in [
        "linear:window=25",
        "dense:window=25,hidden=9x7",
        "dense:window=25,hidden=15,skip=no,loss=mse",
        "conv:window=25,filters=5,kernel=3,dilation=2,stride=3,loss=mape",
        "lstm:window=25,hidden=7",
        "nbeats:window=25,blocks=3,layers=3,width=11",
        "nbeats:window=24,blocks=1,layers=1,reach=2",
    ] {
        let (trained, score) = backtest(&cycle(1000, 20.0, 5.0), &briefly(spec, 25), 5, 1);
        assert!(score.vs_naive().unwrap() < 0.1, "{spec}: {:?}", score.vs_naive());
        let cost = trained.quantizing.unwrap().cost();
        assert!(cost.abs() < 0.01, "{spec}: {cost}");
    }
}

#[test]
fn the_unit_of_the_series_does_not_matter() {
    for (level, size) in [(0.0, 1e-20), (8_900_000.0, 0.01), (-1e25, 1e24)] {
        for loss in ["mae", "mse"] {
            let ratio =
                vs_naive(&cycle(600, level, size), &format!("dense:epochs=15,loss={loss}"), 3);
            assert!(ratio < 0.15, "{level} ± {size}, {loss}: {ratio}");
        }
    }
}

#[test]
fn gaps_are_not_learned_as_readings() {
    // Most steps repeat the one before once they are filled, so learning those would give naive.
    let mut series = cycle(2000, 20.0, 5.0);
    let mut random = ChaCha8Rng::seed_from_u64(2);
    series
        .values
        .iter_mut()
        .filter(|_| random.random_bool(0.6))
        .for_each(|value| *value = f64::NAN);
    for spec in ["dense:window=24,epochs=25", "linear:window=24"] {
        assert!(vs_naive(&series, spec, 2) < 0.6, "{spec}");
    }
}

#[test]
fn a_random_walk_is_no_worse_than_naive() {
    for seed in 0..5 {
        let (mut random, mut level) = (ChaCha8Rng::seed_from_u64(seed), 0.0);
        let step = |_| {
            level += random.random_range(-1.0..1.0);
            level
        };
        let series = Series::from_values((0..1000).map(step).collect(), Step::Row);
        for kind in ["dense", "linear"] {
            assert!(vs_naive(&series, kind, 1) <= 1.01, "{kind}, seed {seed}");
        }
    }
}

#[test]
fn a_short_series_gets_a_small_model_or_a_refusal() {
    for kind in KINDS {
        assert!(vs_naive(&cycle(80, 20.0, 5.0), kind, 3) < 0.5, "{kind}");
        assert!(train(&cycle(20, 20.0, 5.0), kind, &ahead(24)).unwrap().file.bytes().len() < 4096);
        let refusal = train(&cycle(19, 20.0, 5.0), kind, &ahead(1)).unwrap_err();
        assert!(matches!(refusal, Error::TooFewRows { needed: 20, found: 19, .. }), "{refusal}");
    }
    let refusal = train(&cycle(50, 20.0, 5.0), "dense:window=60", &ahead(1)).unwrap_err();
    let Error::TooFewRows { needed, .. } = refusal else { panic!("{refusal}") };
    train(&cycle(needed, 20.0, 5.0), "dense:window=60", &ahead(1)).unwrap();
}

#[test]
fn a_constant_series_is_repeated() {
    for kind in KINDS {
        let (trained, score) = backtest(&cycle(100, 7.0, 0.0), kind, 4, 1);
        assert_eq!(score.errors.mae(), Some(0.0));
        assert!(trained.notes[0].contains("repeats the latest value"));
    }
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let series = cycle(500, 20.0, 5.0);
    // Large enough that both the batches and the optimizer are shared out.
    let spec = "nbeats:blocks=2,layers=2,width=260,batch=100,epochs=3";
    let file = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| train(&series, spec, &Options { seed, ..ahead(3) }).unwrap().file)
    };
    assert!(file(1, 0) == file(3, 0));
    assert!(file(1, 0) != file(1, 1));
}

#[test]
fn a_cancelled_fit_yields_no_model() {
    let series = cycle(500, 20.0, 5.0);
    let losses = Mutex::new(Vec::new());
    let stop_at_three = |progress: Progress| {
        losses.lock().unwrap().extend(progress.validation_loss);
        if progress.done < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let cancelled =
        train(&series, "dense", &Options { progress: Some(&stop_at_three), ..ahead(3) });
    assert!(matches!(cancelled, Err(tinycast_lab::Error::Cancelled)));
    let losses = losses.into_inner().unwrap();
    assert!(losses.len() == 3 && losses[2] < losses[0], "{losses:?}");

    let stop_at_once = |_: Progress| ControlFlow::Break(());
    for spec in ["auto", "ensemble", "pick:of=dense+naive"] {
        let result = train(&series, spec, &Options { progress: Some(&stop_at_once), ..ahead(3) });
        assert!(matches!(result, Err(tinycast_lab::Error::Cancelled)), "{spec}");
    }
}

#[test]
fn defaults_shrink_to_fit_a_budget() {
    let series = cycle(2000, 20.0, 5.0);
    for kind in KINDS {
        let spec = briefly(kind, 1);
        let file = train(&series, &spec, &ahead(300)).unwrap().file;
        assert!(file.bytes().len() <= 32 << 10, "{kind}");
        let options = Options { flash: Some(2048), ram: Some(1024), ..ahead(12) };
        let file = train(&series, &spec, &options).unwrap().file;
        assert!((700..=2048).contains(&file.bytes().len()), "{kind}: {}", file.bytes().len());
    }
}

#[test]
fn what_cannot_fit_is_refused_before_training() {
    let never = |_: Progress| panic!("training started");
    let options = Options { progress: Some(&never), ..ahead(1) };
    for (spec, options, expected) in [
        ("dense:window=7,hidden=128", Options { flash: Some(1024), ..options }, "flash"),
        ("conv:window=7,filters=128", Options { ram: Some(1024), ..options }, "RAM"),
        ("nbeats:blocks=1000,layers=64,width=16384", options, "flash"),
        ("dense:hidden=15000x15000", options, "memory to train"),
    ] {
        let refusal = train(&cycle(200, 20.0, 5.0), spec, &options).unwrap_err();
        assert!(
            matches!(refusal, Error::TooLarge { memory, .. } if memory == expected),
            "{refusal}"
        );
    }
}

#[test]
fn a_damaged_section_is_refused_or_gives_finite_forecasts() {
    let series = cycle(200, 20.0, 5.0);
    let window: Vec<f32> = series.values.iter().map(|&value| value as f32).collect();
    for (tag, spec) in [
        (Tag::CONV, "conv:window=5,filters=3,kernel=3,epochs=5"),
        (Tag::NBEATS, "nbeats:window=5,blocks=2,layers=2,width=3,epochs=5"),
    ] {
        let file = train(&series, spec, &ahead(3)).unwrap().file;
        let part = |tag| Section::new(tag).with(file.model().section(tag).unwrap());
        let (about, member, mut refused) = (part(Tag::SERIES), part(tag), 0);
        for at in 0..2 * member.body.len() {
            for half in [0, 1, 4, 0x7f80, 0x8000, u16::MAX] {
                let mut damaged = member.clone();
                bytemuck::cast_slice_mut(&mut damaged.body)[at] = half;
                let Ok(file) = ModelFile::new([&about, &damaged]) else {
                    refused += 1;
                    continue;
                };
                let (model, mut forecast) = (file.model(), [f32::NAN; 3]);
                if model.predict(&window, &mut memory_for(&model), &mut forecast).is_ok() {
                    assert!(forecast.iter().all(|value| value.is_finite()), "{spec}, {at}");
                }
            }
        }
        assert!(refused > 20, "{spec}");
    }
}

fn outside(file: &str, column: &str) -> Series {
    let folder = std::env::var("TINYCAST_DATA").expect("TINYCAST_DATA names the data folder");
    let options =
        read::Options { target: read::Target::Column(column.into()), ..read::Options::default() };
    read::read(&Path::new(&folder).join(file), &options).unwrap().0
}

#[test]
#[ignore = "needs TINYCAST_DATA"]
fn no_network_loses_to_naive_on_bitcoin() {
    let series = outside("bitcoin.csv", "Closing Price (USD)");
    let tutorial = [
        "dense:window=7,hidden=128",
        "conv:window=7,filters=128,kernel=5",
        "lstm:window=7,hidden=128",
    ];
    for spec in KINDS.into_iter().chain(tutorial) {
        let (trained, score) = backtest(&series, spec, 1, 1);
        assert!(score.vs_naive().unwrap() <= 1.01, "{spec}: {:?}", score.vs_naive());
        assert!(trained.quantizing.unwrap().cost() <= 0.005, "{spec}");
    }
    for kind in KINDS {
        assert!(vs_naive(&series, &format!("{kind}:window=30"), 7) <= 1.02, "{kind}");
    }
}

#[test]
#[ignore = "needs TINYCAST_DATA"]
fn dense_forecasts_a_day_of_oil_temperature() {
    let (trained, score) = backtest(&outside("etth1.csv", "OT"), "dense", 24, 24);
    assert!(score.vs_naive().unwrap() <= 0.75, "{:?}", score.vs_naive());
    assert!(trained.quantizing.unwrap().cost() <= 0.005);
}

#[test]
#[ignore = "needs TINYCAST_DATA"]
fn each_kind_forecasts_a_day_of_air_temperature() {
    let series = outside("beijing-pollution.csv", "TEMP");
    for kind in KINDS {
        let (trained, score) = backtest(&series, kind, 24, 24);
        assert!(score.errors.mae().unwrap() <= 2.20, "{kind}: {:?}", score.errors.mae());
        assert!(trained.file.bytes().len() <= 32 << 10, "{kind}");
        assert!(trained.quantizing.unwrap().cost() <= 0.005, "{kind}");
    }
}
