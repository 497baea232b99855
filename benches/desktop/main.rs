//! `cargo bench --bench desktop`: reading, fitting and training, on one thread.
//!
//! `benches/peers.py` times the Python libraries on cases of the same names and shapes.

mod signals;

use cpu_time::ProcessTime;
use criterion::{Bencher, Criterion, SamplingMode};
use std::cell::Cell;
use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::Duration;
use tinycast_core::Forecaster;
use tinycast_core::net::NBeatsShape;
use tinycast_lab::fit::{self, Options, Progress};
use tinycast_lab::net::{Dense, Examples, Loss, Lstm, NBeats, Network, Schedule};
use tinycast_lab::replay::Replay;
use tinycast_lab::{explore, file, read, ridge};

const MILLION: usize = 1_000_000;

fn main() {
    // The calling thread is the pool's only one.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let mut group = criterion.benchmark_group("desktop");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("read", read).bench_function("ar", ar).bench_function("acf", acf);
    group.bench_function("ridge", ridge).bench_function("online", online);

    let dense = Dense { inputs: 7, hidden: vec![128], outputs: 1, skip: true };
    group.bench_function("dense", |bencher| train(bencher, &dense, 2224, 128, 100));
    let lstm = Lstm { window: 24, hidden: 32, inputs: 24, outputs: 1 };
    group.bench_function("lstm", |bencher| train(bencher, &lstm, 10_000, 128, 1));
    let shape = NBeatsShape { window: 7, features: 0, reach: 1, blocks: 30, layers: 4, width: 512 };
    group.bench_function("nbeats", |bencher| train(bencher, &NBeats { shape }, 2224, 1024, 1));
    group.finish();
    criterion.final_summary();
}

/// Measures CPU time, which other programs disturb less than they do the clock.
fn time<T>(bencher: &mut Bencher, mut work: impl FnMut() -> T) {
    bencher.iter_custom(|runs| {
        let start = ProcessTime::now();
        (0..runs).for_each(|_| drop(black_box(work())));
        start.elapsed()
    });
}

fn read(bencher: &mut Bencher) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, signals::csv(&signals::sensor(MILLION).values)).unwrap();
    time(bencher, || read::read(file.path(), &read::Options::default()).unwrap());
}

/// All of a fit: with its validation, the calibration of its intervals, and its file.
fn ar(bencher: &mut Bencher) {
    let (series, spec) = (signals::sensor(MILLION), "ar:lags=29".parse().unwrap());
    let options = Options { horizon: Some(1), ..Options::default() };
    time(bencher, || fit::fit(&series, series.len(), &spec, &options).unwrap());
}

fn acf(bencher: &mut Bencher) {
    let series = signals::sensor(MILLION);
    time(bencher, || explore::acf(&series.values, 1000));
}

fn ridge(bencher: &mut Bencher) {
    let (rows, width) = (8760, 85);
    let features: Vec<f64> = signals::noise(2).take(rows * width).collect();
    let target = |(row, noise): (&[f64], f64)| row.iter().sum::<f64>() + noise;
    let targets: Vec<f64> = features.chunks(width).zip(signals::noise(3)).map(target).collect();
    let folds = ridge::Folds { count: 5, gap: 0, test: None, max_train: None }.split(rows).unwrap();
    time(bencher, || ridge::search(&features, &targets, &folds, &ridge::alphas()).unwrap());
}

/// 10,000 steps from a cold start. Each learns a reading and forecasts the next, with an interval.
fn online(bencher: &mut Bencher) {
    let series = signals::sensor(10_000);
    let file = fit::without_data(&"online".parse().unwrap(), &series, 0, 1, Default::default())
        .unwrap()
        .unwrap();
    let model = file.model();
    let replay = Replay::new(&series, &model).unwrap();
    let samples: Vec<_> = (0..series.len()).map(|step| replay.sample(step)).collect();
    let mut memory = file::memory_for(&model);
    time(bencher, || {
        let mut forecaster = Forecaster::new(model, &mut memory).unwrap();
        for &sample in &samples {
            forecaster.observe(sample);
            black_box(forecaster.forecast().get(0));
        }
    });
}

/// Times `epochs` over `rows` windows, after one that warms up. That one is not typical: it touches
/// new memory, and the output layers start at zero, so that many of its products are skipped.
fn train(bencher: &mut Bencher, network: &dyn Network, rows: usize, batch: usize, epochs: usize) {
    let [examples, validation] = [rows, 16].map(|rows| windows(rows, network.inputs()));
    let default = Schedule::new(network, rows, 0);
    let schedule = Schedule { epochs: 1 + epochs, batch, patience: usize::MAX, ..default };
    let run = |_| {
        let (start, elapsed) = (Cell::new(None), Cell::new(Duration::ZERO));
        let report = |progress: Progress| {
            if progress.done > 0 {
                start.set(start.get().or(Some(ProcessTime::now())));
            }
            elapsed.set(start.get().map_or(Duration::ZERO, |start| start.elapsed()));
            ControlFlow::Continue(())
        };
        schedule.train(network, network.start(0), &examples, &validation, &report);
        elapsed.get()
    };
    bencher.iter_custom(|runs| (0..runs).map(run).sum());
}

/// Each window less its last value, over its largest distance from that.
fn windows(rows: usize, width: usize) -> Examples {
    let mut examples = Examples::new(width, 1, Loss::Mae);
    for values in signals::sensor(rows + width).values.windows(width + 1) {
        let (window, last) = (&values[..width], values[width - 1]);
        let unit = window.iter().map(|value| (value - last).abs()).fold(0.0, f64::max);
        let inputs: Vec<f32> = window.iter().map(|value| ((value - last) / unit) as f32).collect();
        examples.push(&inputs, last, unit, [Some(values[width])]);
    }
    examples
}
