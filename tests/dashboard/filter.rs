//! `watch` with no terminal.

use crate::{TINYCAST, folder_with_log, greenhouse};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

fn run(folder: &Path, arguments: &str, input: &str) -> Output {
    let mut command = assert_cmd::Command::new(TINYCAST);
    command
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .write_stdin(input)
        .output()
        .unwrap()
}

fn watch(folder: &Path, arguments: &str, input: &str) -> Vec<Value> {
    let output = run(folder, &format!("watch --json {arguments}"), input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn field(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn each_line_is_answered_before_the_next_and_a_closed_pipe_ends_quietly() {
    let mut command = Command::new(TINYCAST);
    command.args(["watch", "-", "--json", "--above", "8"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (reading, alarm) in [(9.5, json!("above")), (9.6, Value::Null)] {
        writeln!(input, "{reading}").unwrap();
        let row: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        assert_eq!((&row["value"], &row["alarm"]), (&json!(reading), &alarm));
    }
    drop(lines);
    while writeln!(input, "9.7").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_flood_loses_no_sample() {
    let folder = tempfile::tempdir().unwrap();
    let input: String = (0..50_000).map(|count| format!("{count}\n")).collect();
    let rows = watch(folder.path(), "- --model naive --horizon 1", &input);
    assert_eq!(field(&rows, "value"), (0..50_000).map(f64::from).collect::<Value>());
}

#[test]
fn a_file_and_the_same_lines_on_a_pipe_agree() {
    let folder = folder_with_log(300);
    let replayed = watch(folder.path(), "log.csv --column hum", "");
    assert_eq!(replayed, watch(folder.path(), "- --column hum", &greenhouse(300)));
    assert_eq!((replayed.len(), &replayed[0]["time"]), (300, &json!("2024-01-01T00:00:00Z")));
    assert!(replayed[299]["lower"].as_f64().unwrap() <= replayed[299]["upper"].as_f64().unwrap());
}

#[test]
fn a_fitted_model_speaks_only_after_the_readings_that_it_was_fitted_on() {
    let folder = folder_with_log(500);
    let rows = watch(folder.path(), "log.csv --model ar --test 100", "");
    assert_eq!(rows.iter().position(|row| row["model"] == "ar"), Some(400));
    let shocked =
        watch(folder.path(), "log.csv --model ar --test 100 --shock 2024-01-19T18:00=0.5", "");
    assert_eq!(rows[..450], shocked[..450]);
    assert_eq!(
        (&shocked[450]["expected"], &shocked[450]["alarm"]),
        (&rows[450]["expected"], &json!("surprise"))
    );
}

#[test]
fn a_stream_is_shocked_recorded_and_printed_as_csv() {
    let folder = tempfile::tempdir().unwrap();
    let output =
        run(folder.path(), "watch --model naive --shock 3=10 --record out.csv", "1\n2\n3\n");
    let lines: Vec<_> = output.stdout.lines().map(Result::unwrap).collect();
    assert!(
        lines[0].starts_with("time,value,expected,") && lines[3].starts_with("3,30,2,"),
        "{lines:?}"
    );
    assert_eq!(
        field(&watch(folder.path(), "out.csv --time none --column value", ""), "value"),
        json!([1.0, 2.0, 3.0])
    );
}

#[test]
fn a_climb_is_announced_with_the_time_left() {
    let folder = tempfile::tempdir().unwrap();
    let reading = |minute: usize| {
        4.0 + minute.saturating_sub(300) as f64 / 30.0
            + (minute.pow(3) * 7919 % 1009) as f64 / 5000.0
    };
    let input: String = (0..480).map(|minute| format!("{}\n", reading(minute))).collect();
    let rows = watch(folder.path(), "- --every 1m --above 8 --warn 1h", &input);
    let raised = rows.iter().position(|row| row["alarm"] == "above").unwrap();
    let left = rows[raised]["crosses_in_seconds"].as_f64().unwrap();
    assert!(raised < 390 && (raised as f64 + left / 60.0 - 420.0).abs() < 30.0, "{}", rows[raised]);
}

#[test]
fn a_mistake_gets_a_line_with_the_way_out() {
    let folder = folder_with_log(50);
    for (arguments, advice) in [
        ("- --column wind", "one of temp, rh"),
        ("- --above 1 --below 5", "swap"),
        ("- --above 9 --warn 1h", "--every"),
        ("log.csv --record out.csv", "--follow"),
        ("log.csv --plot log.csv", ".svg"),
        ("--board --model dense", "tinycast train"),
    ] {
        let output =
            run(folder.path(), &format!("watch {arguments}"), "temp:1 rh:2\ntemp:2 rh:3\n");
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.lines().last().unwrap().contains(advice),
            "{message}"
        );
    }
}
