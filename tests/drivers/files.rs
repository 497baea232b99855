//! Drivers that come in other files, and files that will not do.

use crate::commands::{AHEAD, desk};
use crate::{Desk, csv, mae, plant};

#[test]
fn a_joined_file_gives_what_one_file_does() {
    let ((desk, _), hours) = (desk(), plant(1248));
    desk.write("meter.csv", &csv(&hours[..1200], "time,load"));
    desk.write("weather.csv", &csv(hours.iter().rev(), "time,temp,wind,mode"));
    let joined = "meter.csv --with weather.csv --model ridge";
    assert_eq!(
        desk.forecast(&format!("{joined} --known temp,wind,mode"), "value"),
        desk.forecast("log.csv --future future.csv --model ridge", "value")
    );

    let undeclared = desk.forecast(joined, "value");
    desk.write("weather.csv", &csv(&hours[..1200], "time,temp,wind,mode"));
    assert_eq!(desk.forecast(joined, "value"), undeclared);
}

#[test]
fn stamps_with_and_without_offsets_need_a_zone() {
    let (desk, hours) = (Desk::new(), plant(648));
    desk.write("meter.csv", &csv(&hours[..600], "time,load"));
    desk.write("weather.csv", &csv(&hours, "time,temp,wind,mode").replace(":00,", ":00+01:00,"));
    let line = "meter.csv --with weather.csv --known temp,wind,mode --model ridge";
    assert!(desk.refusal(&format!("forecast {line}")).contains("--tz"));
    let values = desk.forecast(&format!("{line} --tz +01:00"), "value");
    assert!(mae(&values, hours[600..].iter().map(|hour| hour.load)) < 1.5);
}

#[test]
fn the_hour_is_the_local_one_across_a_change_to_summer_time() {
    let desk = Desk::new();
    // Hours of March in UTC. Berlin's clocks go forward on the 31st at 01:00.
    let local = |hour: i32| hour + if hour > 30 * 24 { 2 } else { 1 };
    let load = |hour| 50.0 + 40.0 * (f64::from(local(hour)) / 24.0 * std::f64::consts::TAU).cos();
    let row =
        |hour| format!("2024-03-{:02}T{:02}:00Z,{:.3}\n", 1 + hour / 24, hour % 24, load(hour));
    let rows = (0..696).map(row);
    desk.write("log.csv", &format!("time,load\n{}", rows.collect::<String>()));
    let values = desk.forecast("log.csv --tz Europe/Berlin --horizon 48 --model ridge", "value");
    assert!(mae(&values, (696..).map(load)) < 0.1);
}

#[test]
fn a_saved_model_finds_its_columns_and_labels() {
    let (desk, future) = desk();
    let fitted = desk.forecast("log.csv --future future.csv --model ridge", "value");
    desk.json(
        "train log.csv --column load --known temp,wind,mode --horizon 48 --model ridge -o m.tcm",
    );
    desk.write("later.csv", &csv(&plant(1200)[901..], "mode,wind,other,load,time,temp"));
    assert_eq!(desk.forecast("later.csv --future future.csv --model m.tcm", "value"), fitted);

    desk.write("unseen.csv", &csv(&future, AHEAD).replace("half", "turbo"));
    let values = desk.forecast("later.csv --future unseen.csv --model m.tcm", "value");
    assert!(mae(&values, fitted) < 5.0);
    desk.write("bare.csv", &csv(&plant(50), "time,load,temp,mode"));
    assert!(desk.refusal("forecast bare.csv --model m.tcm").contains("driver `wind`"));
}

#[test]
fn a_saved_model_reads_a_finer_file_at_its_own_step() {
    let (desk, _) = desk();
    desk.json("train log.csv --column load --every 1d --horizon 2 --model mean:window=3 -o m.tcm");
    assert_eq!(
        desk.json("forecast log.csv --model m.tcm"),
        desk.json("forecast log.csv --model m.tcm --every 1d")
    );
}

#[test]
fn a_future_that_will_not_do_is_refused_by_column_and_row() {
    let (desk, future) = desk();
    desk.json("train log.csv --column load --known temp,wind --model ridge -o m.tcm");
    let refusal = |text: String, model: &str| {
        desk.write("bad.csv", &text);
        desk.refusal(&format!("forecast log.csv --column load --future bad.csv --model {model}"))
    };
    assert!(refusal(csv(&future, "time,temp"), "m.tcm").contains("lacks the column `wind`"));
    let cell = format!("{},{:.2}", future[4].time, future[4].temp);
    let gap = csv(&future, AHEAD).replace(&cell, &format!("{},", future[4].time));
    assert!(refusal(gap, "ridge").contains("`temp` has no value in row 5, at 2024-02-20T04:00"));
    assert!(refusal(csv(&future, "time,other"), "ridge").contains("none of its columns other"));
    assert!(refusal(csv(&future, AHEAD), "ar").contains("none of its columns temp"));
    assert!(refusal(csv(&plant(5), AHEAD), "ridge").contains("no reading comes before"));
}

#[test]
fn a_misspelled_driver_in_the_future_file_is_an_error() {
    let (desk, future) = desk();
    for (expected, found) in [
        ("temp", "temperature"),
        ("temp", "Temp (°C)"),
        ("temp", "air_temp"),
        ("temp", "tmp"),
        ("wind", "windSpeed"),
        ("wind", "wnid"),
        ("mode", "mods"),
    ] {
        desk.write("bad.csv", &csv(&future, AHEAD).replacen(expected, found, 1));
        for flags in ["", "--column load --model ridge"] {
            let message = desk.refusal(&format!("forecast log.csv --future bad.csv {flags}"));
            assert!(
                message.contains(&format!("`{found}` does not match `{expected}`")),
                "{message}"
            );
        }
    }
}

#[test]
fn an_unrelated_column_in_the_future_file_is_named_and_ignored() {
    let (desk, future) = desk();
    let line = "log.csv --column load --model ridge --future";
    desk.write("future.csv", &csv(&future, "time,temp,mode"));
    desk.write("wider.csv", &csv(&future, "time,temp,mode,other,load_estimate"));
    assert_eq!(
        desk.forecast(&format!("{line} wider.csv"), "value"),
        desk.forecast(&format!("{line} future.csv"), "value")
    );
    let notes = String::from_utf8(desk.run(&format!("forecast {line} wider.csv")).stderr).unwrap();
    assert!(notes.contains("ignored other, load_estimate"), "{notes}");
}

#[test]
fn an_unseen_label_is_named_with_its_first_row() {
    let (desk, mut future) = desk();
    desk.json("train log.csv --column load --known temp,wind,mode --model ridge -o m.tcm");
    (future[1].mode, future[4].mode, future[9].mode) = ("ECO", "turbo", "turbo");
    desk.write("future.csv", &csv(&future, AHEAD));
    for model in ["ridge", "m.tcm"] {
        let output = desk.run(&format!("forecast log.csv --future future.csv --model {model}"));
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && notes.matches("has the label").count() == 1, "{notes}");
        assert!(
            notes.contains("`mode` has the label `turbo` in row 5, at 2024-02-20T04:00"),
            "{notes}"
        );
    }
}

#[test]
fn excluded_readings_are_left_out_of_the_fit_of_every_column() {
    let (desk, mut hours) = (Desk::new(), plant(600));
    let train_models = |hours: &[crate::Hour]| {
        desk.write("log.csv", &csv(hours, "time,load,temp"));
        desk.json("train log.csv --column all --model ar --exclude 2024-01-10..2024-01-11 -o .");
        ["load.tcm", "temp.tcm"].map(|name| std::fs::read(desk.0.path().join(name)).unwrap())
    };
    let expected = train_models(&hours);
    hours[24 * 9..24 * 11].iter_mut().for_each(|hour| (hour.load, hour.temp) = (150.0, 3.0));
    assert!(train_models(&hours) == expected);
}

#[test]
fn no_output_overwrites_a_file_of_drivers() {
    let (desk, _) = desk();
    for line in ["train log.csv -o", "backtest log.csv --predictions"] {
        let refusal = desk.refusal(&format!("{line} future.csv --column load --with future.csv"));
        assert!(refusal.contains("would overwrite"), "{refusal}");
    }
}
