//! Numbers that stand for a missing reading.

use tinycast_lab::read::Drivers;

use super::streams::{ticks, values};
use super::*;

/// A row each minute for the space-separated `readings`, in the column `name` and in a driver.
fn create_log(name: &str, readings: &str) -> String {
    let readings: Vec<_> = readings.split(' ').collect();
    table(&format!("time,{name},driver"), readings.len() as i64, |row| {
        format!("{},{1},{1}", at(row * 60), readings[row as usize])
    })
}

#[test]
fn a_code_far_from_the_other_values_is_missing() {
    let options = Options { drivers: Drivers::All, ..Options::default() };
    for (readings, expected) in [
        ("20 -9999 21 -999 85 -127", "20 _ 21 _ 85 _"),
        ("65535 65535 65535 400 410 32767", "_ _ _ 400 410 _"),
        ("99 1.2 99 99 1.3", "_ 1.2 _ _ 1.3"),
        ("-5 30 999.900024 12", "-5 30 _ 12"),
        ("0 1400 -200 700", "0 1400 _ 700"),
    ] {
        let text = create_log("v", readings);
        let (series, summary) = read_with(&text, &options);
        assert_eq!(shown(&series.values), expected);
        assert_eq!(shown(&series.drivers[0].values), expected);
        assert!(summary.notes.iter().any(|note| note.contains("--keep-missing-codes")));
        assert_eq!(values(&ticks(&text, &options)), expected);
    }
}

#[test]
fn a_code_near_the_other_values_is_a_value() {
    for (name, readings) in [
        ("humidity", "99 40 41 99 99"),
        ("v", "500 -500 -127 -99 255"),
        ("v", "9997 9998 9999 10000"),
        ("v", "60000 64000 65535 65535"),
        ("v", "1001 1000 999 999"),
        ("v", "0 255 0 255"),
        ("cpu", "5 6 99 99 99 4"),
        ("brightness", "5 6 255 255 4"),
        ("visibility_m", "900 1200 9999 9999"),
        ("v", "4 5 99 4"),
        ("v", "20 21 99 20"),
    ] {
        let text = create_log(name, readings);
        assert_eq!(shown(&read(&text).0.values), readings);
        assert_eq!(values(&ticks(&text, &Options::default())), readings);
    }
}

#[test]
fn a_code_that_follows_a_schedule_is_a_state() {
    let day = [["1.5", "2.5"].repeat(8), vec!["99"; 8]].concat();
    let text = create_log("load", &day.repeat(4).join(" "));
    assert_eq!(read(&text).0.gaps(), 0);
    assert!(values(&ticks(&text, &Options::default())).ends_with(&day.repeat(2).join(" ")));
}

#[test]
fn a_column_that_is_mostly_codes_has_the_step_of_its_values() {
    let (series, summary) = read(create_log("v", ["1.5 99 99"; 8].join(" ").as_str()));
    assert_eq!((&*summary.step, &series.values[..8]), ("3m", &[1.5; 8][..]));
}

#[test]
fn a_code_is_removed_before_resampling_unless_it_is_kept() {
    let text = create_log("v", "21 -9999 22 24");
    for (keeps_missing_codes, expected) in [(false, "21 23"), (true, "-4989 23")] {
        let options = Options { keeps_missing_codes, ..every("2m") };
        assert_eq!(shown(&read_with(&text, &options).0.values), expected);
        assert_eq!(values(&ticks(&text, &options)), expected);
    }
}
