//! No interrupt, second process or mistaken output path destroys a user's data.

#![cfg(unix)]

use crate::program::{Program, failure};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The contents of each file in the program's directory.
fn read_files(program: &Program) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(program.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn sigint_terminates_a_background_job_and_changes_no_file() {
    let program = Program::with_wave(5000);
    program.write("level.tcm", "an earlier model");
    program.write("each.csv", "earlier predictions");
    let expected_files = read_files(&program);
    for arguments in [
        "train log.csv --model arima:p=30,q=30 -o level.tcm",
        "train log.csv --model arima:p=30,q=30 --column all -o .",
        "backtest log.csv --model dense --refit 1 --predictions each.csv",
    ] {
        // A script starts its `&` jobs with SIGINT ignored.
        let mut child = Command::new("sh")
            .args(["-c", &format!("trap '' INT; exec \"$0\" {arguments}")])
            .arg(env!("CARGO_BIN_EXE_tinycast"))
            .current_dir(program.path(""))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut summary = String::new();
        BufReader::new(child.stderr.take().unwrap()).read_line(&mut summary).unwrap();
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGINT), "{summary}");
        assert!(read_files(&program) == expected_files, "{arguments}");
    }
}

#[test]
fn a_second_recorder_is_refused_before_and_after_a_column_is_added() {
    let program = Program::new();
    program.write("other.txt", "b:7 c:8\n");
    let record = || program.command("watch - --model naive --json --record out.csv");
    let run_second = || record().stdin(File::open(program.path("other.txt")).unwrap()).output();
    let mut first = record().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut steps = BufReader::new(first.stdout.take().unwrap()).lines();
    for line in ["a:1", "a:2 b:3"] {
        writeln!(first.stdin.as_ref().unwrap(), "{line}").unwrap();
        // A reading is recorded before its step is printed.
        steps.next().unwrap().unwrap();
        let message = failure(&run_second().unwrap());
        assert!(message.contains("out.csv: another process is writing to it"), "{message}");
    }
    writeln!(first.stdin.take().unwrap(), "a:4").unwrap();
    assert!(first.wait().unwrap().success());
    assert!(run_second().unwrap().status.success(), "the lock ends with its process");

    let recording = String::from_utf8(program.read("out.csv")).unwrap();
    let rows: Vec<_> = recording.lines().map(|line| line.split_once(',').unwrap().1).collect();
    assert_eq!(rows, ["a,b,c", "1,,", "2,3,", "4,,", ",7,8"]);
}

/// Runs each command with `log.csv` as standard input, and with `OUT` replaced by the name of one of
/// its inputs, by a hard link to that, and by a symbolic link.
fn assert_inputs_are_protected(cases: &[(&str, &str)]) {
    let program = Program::with_wave(100);
    program.stdout("train log.csv --model naive -o m.tcm");
    program.write("days.csv", "2024-01-02\n");
    program.write("times.csv", "time\n2024-01-04T00:00:00\n2024-01-04T01:00:00\n");
    for &(arguments, input) in cases {
        fs::hard_link(program.path(input), program.path("hard.svg")).unwrap();
        std::os::unix::fs::symlink(input, program.path("soft.svg")).unwrap();
        let expected_files = read_files(&program);
        // `--plot` takes only a name that ends in `.svg`.
        let own_name = (!arguments.contains("--plot OUT")).then_some(input);
        for output in ["hard.svg", "soft.svg"].into_iter().chain(own_name) {
            let mut command = program.command(&arguments.replace("OUT", output));
            command.stdin(File::open(program.path("log.csv")).unwrap());
            let message = failure(&command.output().unwrap());
            assert!(message.contains("would overwrite an input"), "{arguments}: {message}");
            assert!(read_files(&program) == expected_files, "{arguments} with {output}");
        }
        for link in ["hard.svg", "soft.svg"] {
            fs::remove_file(program.path(link)).unwrap();
        }
    }
}

#[test]
fn train_backtest_and_export_overwrite_none_of_their_inputs() {
    assert_inputs_are_protected(&[
        ("train log.csv -o OUT", "log.csv"),
        ("train - -o OUT", "log.csv"),
        ("train /dev/stdin -o OUT", "log.csv"),
        ("train log.csv --holidays days.csv -o OUT", "days.csv"),
        ("backtest - --predictions OUT", "log.csv"),
        ("backtest log.csv --model naive --model m.tcm --predictions OUT", "m.tcm"),
        ("backtest log.csv --test times.csv --predictions OUT", "times.csv"),
        ("backtest - --plot OUT", "log.csv"),
        ("backtest log.csv --model m.tcm --plot OUT", "m.tcm"),
        ("export m.tcm --rust -o OUT", "m.tcm"),
    ]);
}

#[test]
fn watch_forecast_and_explore_overwrite_none_of_their_inputs() {
    assert_inputs_are_protected(&[
        ("watch - --record OUT", "log.csv"),
        ("watch --record OUT", "log.csv"),
        ("watch log.csv --follow --record OUT", "log.csv"),
        ("watch - --model m.tcm --record OUT", "m.tcm"),
        ("watch - --plot OUT", "log.csv"),
        ("forecast - --plot OUT", "log.csv"),
        ("forecast log.csv --model m.tcm --plot OUT", "m.tcm"),
        ("forecast log.csv --future times.csv --plot OUT", "times.csv"),
        ("explore - --plot OUT", "log.csv"),
    ]);
}

#[test]
fn training_every_column_does_not_overwrite_the_readings() {
    let program = Program::with_wave(100);
    std::os::unix::fs::symlink("log.csv", program.path("level.tcm")).unwrap();
    let expected_files = read_files(&program);
    assert!(
        program.failure("train log.csv --column all -o .").contains("would overwrite an input")
    );
    assert!(read_files(&program) == expected_files);
}

#[test]
fn an_output_that_is_no_input_is_replaced() {
    let program = Program::with_wave(100);
    program.write("naive", "earlier predictions");
    let mut command = program.command("backtest - --model naive --predictions naive");
    let output = command.stdin(File::open(program.path("log.csv")).unwrap()).output().unwrap();
    assert!(output.status.success());
    assert!(program.read("naive").starts_with(b"model,origin,time,ahead,actual"));
}
