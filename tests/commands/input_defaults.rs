//! What the commands make of faulty readings and of readings within a step, by default.

use crate::program::{Program, numbers};
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

/// A table with a row each minute from midnight.
fn create_log(name: &str, row_count: u32, get_value: impl Fn(u32) -> f64) -> String {
    let format_row =
        |row| format!("2024-01-01T{:02}:{:02}:00,{}\n", row / 60, row % 60, get_value(row));
    format!("time,{name}\n") + &(0..row_count).map(format_row).collect::<String>()
}

/// The lines and the notes of `watch`, which must print the same lines for a stream and a file.
fn run_watch(log: &str, flags: &str) -> (Vec<Value>, String) {
    let program = Program::new();
    program.write("log.csv", log);
    let stdin = std::fs::File::open(program.path("log.csv")).unwrap();
    let output = program.command(&format!("watch - --json {flags}")).stdin(stdin).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let parse_lines = |text: &str| -> Vec<Value> {
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let lines = parse_lines(&stdout);
    let file_lines = parse_lines(&program.stdout(&format!("watch log.csv --json {flags}")));
    let select_fields = |lines: &[Value]| -> Vec<_> {
        lines.iter().map(|line| ["time", "value", "alarm"].map(|key| line[key].clone())).collect()
    };
    assert_eq!(select_fields(&lines), select_fields(&file_lines));
    (lines, String::from_utf8(output.stderr).unwrap())
}

/// Each alarm with its time of day.
fn collect_alarms(log: &str, flags: &str) -> Vec<String> {
    let describe = |line: &Value| {
        Some(format!("{} {}", line["alarm"].as_str()?, &line["time"].as_str()?[11..16]))
    };
    run_watch(log, flags).0.iter().filter_map(describe).collect()
}

#[test]
fn a_limit_checks_each_reading_and_raises_one_alarm_for_each_event() {
    let log = create_log("temp", 605, |minute| match minute {
        62..66 | 200..260 | 603.. => 15.0,
        // Noise around the limit.
        400..420 => 7.9 + 0.2 * f64::from(minute % 2),
        500 => -3.0,
        _ => 4.0,
    });
    assert_eq!(
        collect_alarms(&log, "--every 15m --above 8 --below 0 --warn 1 --model naive"),
        ["above 01:02", "above 03:20", "above 06:41", "below 08:20", "above 10:03"]
    );
}

#[test]
fn a_reading_that_is_a_step_has_no_extra_line() {
    let log = create_log("temp", 30, |minute| if minute == 20 { 15.0 } else { 4.0 });
    for flags in ["--above 8", "--above 8 --every 1m"] {
        let (lines, _) = run_watch(&log, flags);
        assert_eq!((lines.len(), lines[20]["alarm"].as_str()), (30, Some("above")));
    }
}

#[test]
fn a_limit_on_a_total_checks_the_total_so_far() {
    let flags = "--every 15m --above 20 --below 10 --model naive --aggregate";
    let rain = create_log("rain", 120, |minute| if (60..75).contains(&minute) { 3.0 } else { 1.0 });
    assert_eq!(collect_alarms(&rain, &format!("{flags} sum")), ["above 01:06"]);
    let meter =
        create_log("kwh", 120, |minute| f64::from(800 + minute + 2 * (minute.clamp(59, 74) - 59)));
    assert_eq!(collect_alarms(&meter, &format!("{flags} change")), ["above 01:06"]);
}

#[test]
fn an_alarm_is_printed_before_its_step_ends() {
    let program = Program::new();
    let mut command = program.command("watch - --every 15m --above 8 --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let log = create_log("temp", 4, |minute| if minute == 3 { 15.0 } else { 4.0 });
    child.stdin.as_mut().unwrap().write_all(log.as_bytes()).unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(child.wait().unwrap().success());
    let line: Value = serde_json::from_str(&line).unwrap();
    assert_eq!((line["alarm"].as_str(), line["value"].as_f64()), (Some("above"), Some(15.0)));
    assert_eq!((line["crosses_in_steps"].as_u64(), line["model"].as_str()), (Some(0), None));
}

#[test]
fn a_missing_value_code_raises_no_alarm_unless_it_is_kept() {
    let log = create_log("temp", 30, |minute| if minute == 7 { -127.0 } else { 4.0 });
    let flags = "--every 15m --below -50 --model naive";
    let (lines, notes) = run_watch(&log, flags);
    assert_eq!(numbers(&lines.into(), "value"), [4.0, 4.0]);
    assert!(notes.contains("-127 is treated as a missing-value code"), "{notes}");
    assert_eq!(collect_alarms(&log, &format!("{flags} --keep-missing-codes")), ["below 00:07"]);
}

#[test]
fn a_streamed_meter_gets_a_hint_and_its_unfinished_step_a_note() {
    let log = create_log("energy", 35, |minute| f64::from(800 + minute));
    let (lines, notes) = run_watch(&log, "--every 15m");
    assert_eq!((lines.len(), notes.matches("--aggregate change").count()), (2, 1));
    assert!(notes.contains("within the step at 2024-01-01T00:30:00"), "{notes}");
}

#[test]
fn a_forecast_starts_at_the_unfinished_step() {
    let program = Program::with(vec![1.0; 12 * 24 + 5]);
    let forecast = program.stdout("forecast log.csv --every 1d --aggregate sum --horizon 1");
    assert!(forecast.contains("2024-01-13T00:00:00,24"), "{forecast}");
}
