//! `board log` keeps the rows of its output file, and `board flash` saves what it erases.

use crate::bench::{Bench, fail, image, succeed};
use crate::cable::{Cable, Way, sound};
use serde_json::Value;
use std::fs;
use std::process::Command;

const HEADER: &str = "time,value,event,run,uptime_seconds";

fn read_text(bench: &Bench, name: &str) -> String {
    fs::read_to_string(bench.path(name)).unwrap()
}

/// Has a board whose sensor is the computer log `count` readings, a minute apart from `start`.
fn feed_readings(bench: &Bench, start: i64, count: i64) {
    let format_row = |minute: i64| format!("{},{}.5\n", 1_740_787_200 + 60 * minute, minute);
    let rows: String = (start..start + count).map(format_row).collect();
    fs::write(bench.path("feed.csv"), format!("time,value\n{rows}")).unwrap();
    bench.run("watch --board --port port feed.csv --json");
}

/// The readings of [`feed_readings`] in a log, as their minutes.
fn parse_minutes(log: &str) -> Vec<i64> {
    let values = log.lines().filter_map(|line| line.split(',').nth(1)?.strip_suffix(".5"));
    values.map(|value| value.parse().unwrap()).collect()
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn the_log_file_keeps_readings_that_the_board_has_overwritten() {
    let bench = Bench::new();
    // Its log holds from 882 to about 1,000 entries.
    let _cable = Cable::new(&bench, "stm32f405");
    bench.run("board set --sensor computer --period 1m --port port");
    for start in [0, 250, 500] {
        feed_readings(&bench, start, 250);
        bench.run("board log -o log.csv --port port");
        bench.run("board restart --port port");
    }
    bench.run("board log -o log.csv --port port");
    let log = read_text(&bench, "log.csv");
    assert!(parse_minutes(&bench.run("board log --port port"))[0] > 0, "the board has overwritten");
    assert_eq!(parse_minutes(&log), Vec::from_iter(0..750));
    let restarts = log.lines().filter_map(|line| line.split_once(",restart,"));
    assert_eq!(restarts.map(|(_, run)| run).collect::<Vec<_>>(), ["1,0", "2,0", "3,0", "4,0"]);

    bench.run("board log -o log.csv --port port");
    assert_eq!(read_text(&bench, "log.csv"), log);
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn a_log_file_from_a_spreadsheet_is_merged_or_left_unchanged() {
    let bench = Bench::new();
    let _cable = Cable::new(&bench, "microbit-v1");
    bench.run("board set --sensor computer --period 1m --port port");
    feed_readings(&bench, 0, 5);
    let first_log = bench.run("board log --port port");
    feed_readings(&bench, 5, 5);

    let resaved = first_log.replace(',', ";").replace('.', ",").replace('T', " ");
    let resaved = resaved.replace('\n', ";\r\n").replacen("seconds;", "seconds;comment", 1);
    let resaved = format!("\u{feff}{};door open\r\n;;;;;\r\n", resaved.trim_end_matches(";\r\n"));
    fs::write(bench.path("log.csv"), resaved).unwrap();
    bench.run("board log -o log.csv --port port");
    let log = read_text(&bench, "log.csv");
    assert_eq!(parse_minutes(&log), Vec::from_iter(0..10));
    assert!(
        log.starts_with(&format!("{HEADER},comment\n")) && log.contains(",door open\n"),
        "{log}"
    );

    for (contents, expected) in [
        ("time,temperature\n2025-03-01T00:00:00,4\n".into(), "the header time,value,event"),
        (format!("{HEADER}\n3/1/2025 0:00,0.5,,1,0\n"), "row 2: time is `3/1/2025 0:00`"),
        (format!("{HEADER}\n,1,,1,0\n,01. May,,1,0\n"), "row 3: value is `01. May`"),
        (format!("{HEADER}\n2025-03-01T00:00:00,0.5"), "row 2: run is ``"),
    ] {
        fs::write(bench.path("log.csv"), &contents).unwrap();
        let message = fail(&mut bench.tinycast("board log -o log.csv --port port"));
        assert!(message.contains(expected), "{message}");
        assert_eq!(read_text(&bench, "log.csv"), contents);
    }
}

/// Creates a micro:bit v1's drive, and returns the command that flashes it.
fn prepare_flash(bench: &Bench) -> Command {
    fs::create_dir_all(bench.path("drive")).unwrap();
    fs::write(bench.path("drive/DETAILS.TXT"), "Unique ID: 9901000012345678\r\n").unwrap();
    let mut command = bench.tinycast("board flash --drive drive --port port --json");
    command.arg(image("microbit-v1.hex"));
    command
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn flash_saves_a_backup_from_which_a_new_board_is_restored() {
    let bench = Bench::new();
    let cable = Cable::new(&bench, "microbit-v1");
    bench.write_minutes("room.csv", (0..60).map(f64::from));
    bench.run("train room.csv --model mean:window=3 -o m.tcm");
    bench.run("board push m.tcm --port port");
    let old_info = bench.json(
        "board set --sensor computer --scale 0.3226 --offset -50 --period 1500ms --log-every 90s \
         --below -18.5 --warn 0 --pin stuck,lost --port port",
    );
    feed_readings(&bench, 0, 5);
    let log = bench.run("board log --port port");

    let result: Value = succeed(&mut prepare_flash(&bench)).parse().unwrap();
    let backup = |name: &str| format!("{}/{name}", result["backup"].as_str().unwrap());
    assert!(bench.path("drive/tinycast.hex").exists());
    assert_eq!(read_text(&bench, &backup("log.csv")), log);
    assert_eq!(fs::read(backup("model.tcm")).unwrap(), fs::read(bench.path("m.tcm")).unwrap());

    drop(cable);
    let _cable = Cable::new(&bench, "microbit-v1");
    bench.run(&format!("board set {} --port port", read_text(&bench, &backup("settings.txt"))));
    let new_info = bench.json(&format!("board push {} --port port", backup("model.tcm")));
    for field in "model sensor scale offset period log_every above below warn pin".split(' ') {
        assert_eq!(new_info[field], old_info[field], "{field}");
    }
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn a_failed_backup_stops_the_flash_and_other_firmware_does_not() {
    let bench = Bench::new();
    let mut cable = Cable::new(&bench, "microbit-v1");
    let assert_not_flashed = |command: &mut Command, expected: &str| {
        let message = fail(command);
        assert!(message.contains("nothing was flashed") && message.contains(expected), "{message}");
        assert!(!bench.path("drive/tinycast.hex").exists());
    };
    // Only the hello, which is request 1, gets a reply.
    let mut decoder = tinycast_core::link::Decoder::default();
    let mut is_cut = false;
    cable.plug(move |bytes: &[u8], way| {
        if way == Way::ToBoard {
            let mut numbers =
                bytes.iter().filter_map(|&byte| Some(decoder.push(byte)?.ok()?.number));
            is_cut |= numbers.any(|number| number > 1);
        }
        if is_cut { Vec::new() } else { bytes.to_vec() }
    });
    assert_not_flashed(&mut prepare_flash(&bench), "no answer");

    cable.plug(sound);
    let mut on_drive = bench.tinycast("board flash --drive . --port ../port");
    on_drive.arg(image("microbit-v1.hex")).current_dir(bench.path("drive"));
    assert_not_flashed(&mut on_drive, "on the micro:bit's drive");

    cable.pull();
    assert_not_flashed(&mut prepare_flash(&bench), "cannot open port");
    succeed(prepare_flash(&bench).arg("--no-backup"));
    fs::remove_file(bench.path("drive/tinycast.hex")).unwrap();

    cable.plug(|_: &[u8], _| Vec::new());
    let result: Value = succeed(&mut prepare_flash(&bench)).parse().unwrap();
    assert!(result["backup"].is_null() && bench.path("drive/tinycast.hex").exists());
}
