//! Training, saving and backtesting.

use crate::program::{Program, compute_wave, numbers};

#[test]
fn a_saved_model_forecasts_as_it_did_when_fitted() {
    let program = Program::with_wave(400);
    for model in ["auto", "ar", "dense", "ensemble:of=ar+online,join=mean"] {
        let trained = program.json(&format!("train log.csv --model {model} -o m.tcm"));
        assert_eq!(trained["bytes"], program.read("m.tcm").len());
        assert_eq!(trained["ram_bytes"], program.json("inspect m.tcm")["ram_bytes"]);
        let forecast = |model| program.stdout(&format!("forecast log.csv --model {model}"));
        assert_eq!(forecast("m.tcm"), forecast(model));
    }
}

#[test]
fn a_forecast_goes_on_past_the_trained_horizon() {
    let program = Program::with_wave(1000);
    for model in ["dense", "digest"] {
        program.stdout(&format!("train log.csv --model {model} --horizon 6 -o m.tcm"));
        let rows = program.json("forecast log.csv --model m.tcm --horizon 2d")["forecast"].take();
        assert_eq!(rows[47]["time"], "2024-02-13T15:00:00");
        for (hour, value) in (1000..).zip(numbers(&rows, "value")) {
            let wave = compute_wave(hour);
            assert!((value - wave).abs() < 1.0, "{model} gives {value} for {wave}");
        }
        let ends = numbers(&rows, "lower").into_iter().zip(numbers(&rows, "upper"));
        for (hour, (lower, upper)) in (1000..).zip(ends) {
            // The noise is within ±0.3, and an interval spans most of it.
            let is_covered = (lower..upper).contains(&compute_wave(hour));
            assert!(is_covered && upper - lower > 0.4, "{model}: {lower} to {upper}");
        }
    }
}

#[test]
fn the_seed_alone_decides_the_bytes() {
    let program = Program::with_wave(1200);
    let train = |model, seed, threads| {
        let mut command =
            program.command(&format!("train log.csv --model {model} --seed {seed} -o m.tcm"));
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        program.read("m.tcm")
    };
    for model in ["auto", "ensemble"] {
        assert_eq!(train(model, 1, "1"), train(model, 1, "3"));
    }
    assert_ne!(train("ensemble", 1, "2"), train("ensemble", 2, "2"));
}

#[test]
fn predictions_cover_whole_horizons_and_gaps_are_not_scored() {
    let program = Program::with([1.0, 2.0, 4.0, 8.0, f64::NAN, 32.0, 64.0, 128.0]);
    let score =
        program.score("log.csv --model naive --test 5 --horizon 2 --stride 2 --predictions p.csv");
    assert_eq!((&score["points"], &score["mae"]), (&3.into(), &28.0.into()));
    assert_eq!(
        String::from_utf8(program.read("p.csv")).unwrap(),
        "model,origin,time,ahead,actual,forecast,lower,upper\n\
         naive,2024-01-01T02:00:00,2024-01-01T03:00:00,1,8,4,,\n\
         naive,2024-01-01T02:00:00,2024-01-01T04:00:00,2,,4,,\n\
         naive,2024-01-01T04:00:00,2024-01-01T05:00:00,1,32,8,,\n\
         naive,2024-01-01T04:00:00,2024-01-01T06:00:00,2,64,8,,\n"
    );
}

#[test]
fn a_later_shock_changes_no_earlier_forecast() {
    let program = Program::with_wave(600);
    let before_the_shock = |shock| {
        program.stdout(&format!(
            "backtest log.csv --horizon 1 --refit 50 --predictions p.csv {shock}"
        ));
        let text = String::from_utf8(program.read("p.csv")).unwrap();
        let (early, late): (Vec<_>, Vec<_>) = text
            .lines()
            .map(String::from)
            .partition(|line| !line.contains("01-24T") && !line.contains("01-25T"));
        assert!(early.len() > 100);
        (early, late)
    };
    let (calm, shocked) = (before_the_shock(""), before_the_shock("--shock 2024-01-24=0.01"));
    assert!(calm.0 == shocked.0 && calm.1 != shocked.1);
}

#[test]
fn subset_selection_keeps_only_the_lags_that_help() {
    let mut values = vec![0.0; 12];
    for noise in crate::program::noise().take(3000) {
        values.push(0.4 * values[values.len() - 1] + 0.4 * values[values.len() - 12] + noise);
    }
    let found =
        Program::with(values).json("train log.csv --model ar:criterion=bic,subset=yes -o m.tcm");
    assert_eq!(numbers(&found["terms"], "lag"), [0.0, 1.0, 12.0]);
}
