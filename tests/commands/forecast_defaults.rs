//! Forecasts under default settings, on series with outliers, gaps, bounds, angles and clock changes.

use crate::program::{Program, compute_wave, generate_wave, noise, numbers};
use jiff::ToSpan;
use serde_json::Value;
use std::f64::consts::{PI, TAU};

/// A program with `values` in `log.csv` under `header`, `step_minutes` apart.
fn create_log(header: &str, step_minutes: i64, values: impl IntoIterator<Item = f64>) -> Program {
    let times = jiff::civil::date(2024, 1, 1).at(0, 0, 0, 0).series(step_minutes.minutes());
    let rows: String = times.zip(values).map(|(time, value)| format!("{time},{value}\n")).collect();
    let program = Program::new();
    program.write("log.csv", format!("time,{header}\n{rows}"));
    program
}

/// A sine that peaks at 3,000 at noon, and is negative from 18:00 to 06:00.
fn compute_power(step: usize, steps_per_day: usize) -> f64 {
    let cycle_length = steps_per_day as f64;
    3000.0
        * (PI * ((step % steps_per_day) as f64 - cycle_length / 4.0) / (cycle_length / 2.0)).sin()
}

/// A program with the log of an inverter that writes NaN at night.
fn create_inverter_log(steps_per_day: usize, day_count: usize) -> Program {
    let to_reading = |(step, noise): (usize, f64)| match compute_power(step, steps_per_day) {
        power if power > 1.0 => power * (1.0 + 0.05 * noise),
        _ => f64::NAN,
    };
    let readings = (0..steps_per_day * day_count).zip(noise()).map(to_reading);
    create_log("power (W)", 1440 / steps_per_day as i64, readings)
}

fn run_forecast(program: &Program, flags: &str) -> Value {
    program.json(&format!("forecast log.csv {flags}"))["forecast"].take()
}

/// Asserts the MAE of `forecast` against `get_expected(index)`, and that intervals cover 80% of it.
#[track_caller]
fn assert_accurate(forecast: &Value, get_expected: impl Fn(usize) -> f64, max_mae: f64) {
    let [values, lower, upper] = ["value", "lower", "upper"].map(|field| numbers(forecast, field));
    let indices = 0..values.len();
    let total: f64 = indices.clone().map(|index| (values[index] - get_expected(index)).abs()).sum();
    let mae = total / values.len() as f64;
    assert!(mae < max_mae, "MAE {mae}: {values:?}");
    let covered =
        indices.filter(|&index| (lower[index]..=upper[index]).contains(&get_expected(index)));
    assert!(10 * covered.count() >= 8 * values.len(), "{lower:?} to {upper:?}");
}

#[test]
fn an_outlier_as_the_last_reading_is_left_out_and_reported() {
    let mut values = generate_wave(500);
    for index in [70, 183, 260, 391, 499] {
        values[index] = 61.0;
    }
    let program = Program::with(values);
    for model in ["auto", "ar", "arima:p=3,d=0,q=2", "digest", "online", "seasonal", "linear"] {
        let forecast = run_forecast(&program, &format!("--model {model} --horizon 12"));
        assert_accurate(&forecast, |index| compute_wave(500 + index), 0.7);
    }
    let stderr = String::from_utf8(program.run("forecast log.csv").stderr).unwrap();
    assert!(stderr.contains("the last reading, 61, is an outlier"), "{stderr}");
    assert_eq!(numbers(&run_forecast(&program, "--model naive --horizon 1"), "value"), [61.0]);
}

#[test]
fn the_default_model_ignores_an_outlier_where_it_chooses_persistence() {
    let walk = noise().take(800).scan(100.0, |level, noise| {
        *level += noise;
        Some(*level)
    });
    let walk: Vec<f64> = walk.collect();
    let program = Program::with(walk.iter().copied().chain([900.0]));
    assert_accurate(&run_forecast(&program, "--horizon 3"), |_| walk[799], 1.0);
}

#[test]
fn a_confirmed_jump_moves_the_forecast() {
    let values = noise().take(300).enumerate();
    let program =
        Program::with(values.map(|(hour, noise)| noise + if hour < 298 { 20.0 } else { 70.0 }));
    // `online` has learned that noise reverts, and expects a part of the jump to do so.
    for (model, expected) in [("online", 58.0..72.0), ("mean:window=2", 69.0..71.0)] {
        let forecast = run_forecast(&program, &format!("--model {model} --horizon 1"));
        assert!(expected.contains(&numbers(&forecast, "value")[0]), "{model}: {forecast}");
    }
}

#[test]
fn a_daily_spike_is_a_pattern() {
    let get_load = |hour: usize| if hour % 24 == 20 { 2000.0 } else { 100.0 };
    let program =
        Program::with((0..480).zip(noise()).map(|(hour, noise)| get_load(hour) + 5.0 * noise));
    assert_accurate(&run_forecast(&program, "--horizon 24"), get_load, 15.0);
}

#[test]
fn a_weekly_spike_is_a_pattern() {
    let get_load = |hour: usize| if hour % 168 == 30 { 200.0 } else { 2.0 };
    let program =
        Program::with((0..690).zip(noise()).map(|(hour, noise)| get_load(hour) + 0.3 * noise));
    assert_accurate(&run_forecast(&program, "--horizon 24"), |index| get_load(690 + index), 0.5);
    program.stdout("train log.csv --model naive -o m.tcm");
    let file = tinycast_lab::file::ModelFile::from_bytes(&program.read("m.tcm")).unwrap();
    let &[bits] = file.model().section(tinycast_core::format::Tag(*b"peak")).unwrap() else {
        panic!()
    };
    assert!((197.0..199.0).contains(&f32::from_bits(bits)));
}

#[test]
fn an_hourly_inverter_is_off_at_night() {
    let program = create_inverter_log(24, 30);
    for model in ["auto", "online"] {
        let forecast = run_forecast(&program, &format!("--model {model} --horizon 24"));
        assert_accurate(&forecast, |hour| compute_power(hour, 24).max(0.0), 100.0);
    }
}

#[test]
fn a_gap_before_the_origin_keeps_the_cycle() {
    for gap_count in [2, 7, 31, 200] {
        let program =
            Program::with(generate_wave(600).into_iter().chain(vec![f64::NAN; gap_count]));
        for model in ["auto", "ar", "digest", "online", "seasonal", "linear"] {
            let forecast = run_forecast(&program, &format!("--model {model} --horizon 24"));
            assert_accurate(&forecast, |index| compute_wave(600 + gap_count + index), 0.6);
        }
    }
}

#[test]
fn an_inverter_that_logs_no_nights_has_no_output_at_night() {
    let program = create_inverter_log(288, 12);
    for model in ["auto", "digest", "online"] {
        let values =
            numbers(&run_forecast(&program, &format!("--model {model} --horizon 12h")), "value");
        assert!(
            values[..66].iter().all(|value| (0.0..150.0).contains(value)),
            "{model}: {values:?}"
        );
        assert!((2400.0..3400.0).contains(&values[143]), "{model}: {values:?}");
    }
}

#[test]
fn a_falling_series_is_forecast_below_zero() {
    let get_level = |step: usize| 12.5 - 0.02 * step as f64;
    let values = (0..600).zip(noise()).map(|(step, noise)| get_level(step) + 0.03 * noise);
    let program = create_log("freezer", 1, values);
    assert_accurate(&run_forecast(&program, "--horizon 80"), |index| get_level(600 + index), 0.2);
}

#[test]
fn bounds_come_from_the_unit_or_the_flags_and_are_stored() {
    let ramp = || (0..60).zip(noise()).map(|(step, noise)| f64::from(35 + step) + 0.1 * noise);
    let find_highest =
        |forecast: Value| numbers(&forecast, "upper").into_iter().fold(0.0, f64::max);
    assert_eq!(find_highest(run_forecast(&create_log("tank [%]", 5, ramp()), "")), 100.0);

    let program = create_log("tank", 5, ramp());
    assert!(find_highest(run_forecast(&program, "")) > 110.0);
    let facts = program.json("train log.csv --min -1.5 --max 90 -o m.tcm");
    assert_eq!([&facts["min"], &facts["max"]], [-1.5, 90.0]);
    assert_eq!(find_highest(run_forecast(&program, "--model m.tcm")), 90.0);
    assert!(program.failure("forecast log.csv --model m.tcm --max 95").contains("train"));
    assert!(program.failure("forecast log.csv --min 5 --max 5").contains("--min 5 must be below"));
}

#[test]
fn an_inferred_bound_ends_at_the_first_reading_beyond_it() {
    let create_load = |offset: f64, hour_count| {
        Program::with(generate_wave(hour_count).into_iter().map(move |value| value + offset))
    };
    let (positive, signed) = (create_load(-14.6, 480), create_load(-18.0, 486));
    assert_eq!(positive.json("train log.csv --model seasonal -o m.tcm")["min"], 0.0);
    signed.write("m.tcm", positive.read("m.tcm"));
    let forecast = run_forecast(&signed, "--model m.tcm");
    assert_accurate(&forecast, |index| compute_wave(486 + index) - 18.0, 0.3);
}

#[test]
fn a_direction_is_forecast_and_scored_as_an_angle() {
    let get_direction = |hour: usize| 8.0 * (compute_wave(hour) - 20.0);
    let values = (0..480).zip(noise()).map(|(hour, noise)| get_direction(hour) + 5.0 * noise);
    let program = create_log("wind direction (°)", 60, values.map(|value| value.rem_euclid(360.0)));
    for model in ["auto", "ar", "online", "mean:window=2"] {
        let forecast = run_forecast(&program, &format!("--model {model} --horizon 2"));
        for (hour, value) in (480..).zip(numbers(&forecast, "value")) {
            let error = (value - get_direction(hour) + 180.0).rem_euclid(360.0) - 180.0;
            assert!((0.0..360.0).contains(&value) && error.abs() < 35.0, "{model}: {value}");
        }
    }
    let score = program.score("log.csv --model auto --horizon 24");
    assert!(score["mae"].as_f64().unwrap() < 4.0, "{score}");
}

#[test]
fn a_direction_that_keeps_turning_is_followed() {
    let get_heading = |step: usize| (7.0 * step as f64).rem_euclid(360.0);
    let program = create_log(
        "heading",
        1,
        (0..410).zip(noise()).map(|(step, noise)| get_heading(step) + noise.abs()),
    );
    let values = numbers(&run_forecast(&program, "--model online --horizon 4"), "value");
    for (step, value) in (410..).zip(&values) {
        assert!((value - get_heading(step)).abs() < 3.0, "{values:?}");
    }
}

#[test]
fn only_a_model_for_a_chip_has_a_default_budget() {
    let program = Program::with(generate_wave(720));
    for horizon in [470, 10_000] {
        let forecast = run_forecast(&program, &format!("--horizon {horizon}"));
        assert_accurate(&forecast, |index| compute_wave(720 + index), 0.75);
    }
    for horizon in [470, 600] {
        let train = format!("train log.csv --horizon {horizon} -o m.tcm");
        let message = program.failure(&train);
        let (_, suggestion) = message.split_once("give --ram ").unwrap();
        program.stdout(&format!("{train} --ram {}", suggestion.split(',').next().unwrap()));
        assert_accurate(
            &run_forecast(&program, "--model m.tcm"),
            |index| compute_wave(720 + index),
            0.75,
        );
    }
    assert!(program.failure("forecast log.csv --model ar --flash 100").contains("give --flash "));
}

#[test]
fn a_daily_peak_keeps_its_local_time_across_a_clock_change() {
    let get_load = |hour: i8| if (17..20).contains(&hour) { 2500.0 } else { 300.0 };
    // The logs end before and after the changes in spring and in autumn.
    for (month, day, hour_count) in [(3, 9, 500), (3, 9, 510), (10, 5, 500), (10, 5, 510)] {
        let start = jiff::civil::date(2025, month, day).in_tz("Europe/Berlin").unwrap();
        let get_time = |index: usize| &start + (index as i64).hours();
        let rows = (0..hour_count).zip(noise()).map(|(index, noise)| {
            format!(
                "{},{}\n",
                get_time(index).timestamp(),
                get_load(get_time(index).hour()) + 20.0 * noise
            )
        });
        let program = Program::new();
        program.write("log.csv", format!("time,load\n{}", rows.collect::<String>()));
        for model in ["auto", "digest", "online", "seasonal", "ridge"] {
            let forecast =
                run_forecast(&program, &format!("--tz Europe/Berlin --horizon 30 --model {model}"));
            for (index, value) in (hour_count..).zip(numbers(&forecast, "value")) {
                let time = get_time(index);
                assert!(
                    (value - get_load(time.hour())).abs() < 700.0,
                    "{model}: {value} at {time}"
                );
            }
        }
    }
}

#[test]
fn an_earlier_change_of_offset_identifies_the_next() {
    let start = jiff::civil::date(2024, 10, 20).in_tz("Europe/Berlin").unwrap();
    let get_time = |index: usize| &start + (index as i64).hours();
    let get_load = |index: usize| if get_time(index).hour() == 18 { 900.0 } else { 100.0 };
    // The log ends on the evening before the change of 30 March.
    let row_count = 24 * 161 - 2;
    let rows = (0..row_count)
        .map(|index| format!("{},{}\n", get_time(index).strftime("%FT%T%:z"), get_load(index)));
    let program = Program::new();
    program.write("log.csv", format!("time,load\n{}", rows.collect::<String>()));
    let values =
        numbers(&run_forecast(&program, "--model seasonal:period=24 --horizon 30"), "value");
    assert_eq!(values, (row_count..row_count + 30).map(get_load).collect::<Vec<_>>());
}

#[test]
fn a_meter_that_reads_zero_at_the_end_is_offline() {
    let totals = (0..200).map(|hour| if hour < 197 { 9000.0 + 2.0 * f64::from(hour) } else { 0.0 });
    let forecast = run_forecast(&Program::with(totals), "--aggregate change --horizon 2");
    assert_eq!(numbers(&forecast, "value"), [2.0; 2]);
}

#[test]
fn a_saved_model_keeps_its_aggregate() {
    let totals = (0..24 * 20).map(|hour| 500.0 + 2.0 * f64::from(hour));
    let program = Program::with(totals);
    for (aggregate, expected) in [("change", 48.0), ("max", 1458.0), ("sum", 34_440.0)] {
        let train = format!("train log.csv --every 1d --aggregate {aggregate} --model naive");
        assert_eq!(program.json(&format!("{train} -o {aggregate}.tcm"))["aggregate"], aggregate);
        let forecast = run_forecast(&program, &format!("--model {aggregate}.tcm --horizon 1"));
        assert_eq!(numbers(&forecast, "value"), [expected]);
    }
    assert!(program.stdout("export sum.tcm --rust").contains("Aggregate::Sum;"));
    assert!(program.stdout("export sum.tcm --c").contains("#define SUM_AGGREGATE \"sum\""));
    let message = program.failure("backtest log.csv --model sum.tcm --model max.tcm");
    assert!(message.contains("--aggregate sum"), "{message}");
}

/// The lines of `watch --json` with `log.csv` on standard input, and its notes.
fn watch_stream(program: &Program, flags: &str) -> (Vec<Value>, String) {
    let input = std::fs::File::open(program.path("log.csv")).unwrap();
    let output = program.command(&format!("watch - --json {flags}")).stdin(input).output().unwrap();
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    (lines.map(Result::unwrap).collect(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_stream_follows_the_aggregate_of_a_saved_model() {
    let program = Program::with([2.0; 24 * 6]);
    program.stdout("train log.csv --every 1d --aggregate sum --model naive -o m.tcm");
    let (lines, _) = watch_stream(&program, "--model m.tcm");
    assert_eq!(numbers(&lines.into(), "value"), [48.0; 6]);
}

#[test]
fn a_stream_has_outliers_bounds_and_angles() {
    let mut values = generate_wave(400);
    values[398] = 61.0;
    let (lines, notes) = watch_stream(&Program::with(values), "");
    assert!(notes.contains("61 at 2024-01-17T14:00:00 is an outlier"), "{notes}");
    assert_eq!(lines[398]["alarm"], "surprise");
    assert!((lines[399]["expected"].as_f64().unwrap() - compute_wave(399)).abs() < 1.0);

    let ramp = || {
        (0..200)
            .zip(noise())
            .map(|(step, noise)| f64::min(f64::from(step) + 0.1 * noise.abs(), 100.0))
    };
    for (header, flags) in [("charge (%)", ""), ("charge", "--max 100")] {
        let (lines, _) = watch_stream(&create_log(header, 1, ramp()), flags);
        assert!(numbers(&lines[20..].into(), "upper").iter().all(|&upper| upper <= 100.0));
    }

    let directions = noise().take(300).map(|noise| (10.0 * noise).rem_euclid(360.0));
    let (lines, _) = watch_stream(&create_log("wind_dir", 1, directions), "");
    let expected = numbers(&lines[20..].into(), "expected");
    assert!(expected.iter().all(|value| !(25.0..335.0).contains(value)), "{expected:?}");
}

#[test]
fn a_future_file_may_start_after_a_gap() {
    let program = Program::with(generate_wave(480));
    program.write("future.csv", "time\n2024-01-21T06:00\n2024-01-21T07:00\n");
    let forecast = run_forecast(&program, "--future future.csv");
    assert_accurate(&forecast, |index| compute_wave(486 + index), 0.3);
}

#[test]
fn a_digest_with_a_covariate_keeps_its_profiles() {
    let get_level = |step: usize| 20.0 + 4.0 * (step as f64 * TAU / 288.0).sin();
    let times = jiff::civil::date(2024, 1, 1).at(0, 0, 0, 0).series(5.minutes());
    let rows = times.zip(0..2300).zip(noise().zip(noise().skip(5000)));
    let rows = rows.map(|((time, step), (error, other))| {
        format!("{time},{},{other}\n", get_level(step) + 0.2 * error)
    });
    let program = Program::new();
    program.write("log.csv", format!("time,level,other\n{}", rows.collect::<String>()));
    let flags = "--model digest --drivers other --horizon 24";
    assert_accurate(&run_forecast(&program, flags), |index| get_level(2300 + index), 0.2);
    assert!(program.score(&format!("log.csv {flags} --test 100"))["mae"].as_f64().unwrap() < 0.2);

    program.stdout("train log.csv --model linear --known other --horizon 6 -o m.tcm");
    let message = program.failure("backtest log.csv --model m.tcm --horizon 12");
    assert!(message.contains("train it with --horizon 12"), "{message}");
}

#[test]
fn excluding_rows_equals_blanking_them() {
    let create_program = |get_value: fn(usize) -> f64| {
        let mut values = generate_wave(720);
        (240..480).for_each(|hour| values[hour] = get_value(hour));
        Program::with(values)
    };
    let faulty = create_program(|hour| 50.0 + 40.0 * (hour as f64 * TAU / 7.0).sin());
    let blanked = create_program(|_| f64::NAN);
    for command in
        ["forecast log.csv", "forecast log.csv --model seasonal", "train log.csv -o m.tcm"]
    {
        let excluded = faulty.stdout(&format!("{command} --exclude 2024-01-11..2024-01-20"));
        assert_eq!(excluded, blanked.stdout(command), "{command}");
    }
}

#[test]
fn a_saved_model_has_the_same_intervals_in_forecast_and_watch() {
    let program = Program::with(generate_wave(900));
    let rows = String::from_utf8(program.read("log.csv")).unwrap();
    program.write("earlier.csv", &rows[..=rows.trim_end().rfind('\n').unwrap()]);
    for model in ["ar", "digest", "online", "dense:epochs=3"] {
        program.stdout(&format!("train earlier.csv --model {model} -o m.tcm"));
        let forecast = program.json("forecast earlier.csv --model m.tcm")["forecast"][0].take();
        let lines = program.stdout("watch log.csv --model m.tcm --json");
        let watched: Value = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
        assert_eq!(
            [&watched["expected"], &watched["lower"], &watched["upper"]],
            [&forecast["value"], &forecast["lower"], &forecast["upper"]],
            "{model}"
        );
    }
}
