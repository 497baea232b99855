//! Several commands in a row, on one board.

use crate::bench::{Bench, EMULATED, elf, fail, succeed};
use crate::cable::Cable;
use serde_json::Value;
use std::fs;

/// A cold room that stays at 4 °C for two hours, then climbs to 10 °C over three.
fn failing_cold_room() -> impl Iterator<Item = f64> {
    (0..300).map(|minute: i32| {
        let noise = f64::from(minute * 7919 % 13) / 100.0;
        ((4.0 + f64::from(minute.max(120) - 120) / 30.0 + noise) * 100.0).round() / 100.0
    })
}

/// The fields of `board info` that must outlast a restart or a trial.
fn stored(info: &Value) -> [Value; 7] {
    ["model", "source", "bytes", "sensor", "period", "above", "warn"].map(|it| info[it].clone())
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn a_model_and_a_limit_outlast_a_reset_and_raise_an_alarm_that_is_logged() {
    for (board, storage) in EMULATED.into_iter().zip(["flash", "RAM"]) {
        let bench = Bench::new();
        let _cable = Cable::new(&bench, board);
        let new = bench.json("board info --port port");
        assert_eq!([&new["board"], &new["storage"], &new["model"]], [board, storage, "online"]);

        bench.write_minutes("room.csv", failing_cold_room());
        bench.run("train room.csv --model mean:window=3 -o m.tcm");
        bench.run("board push m.tcm --port port");
        let set = bench.json("board set --sensor computer --above 8 --warn 1h --port port");
        assert_eq!(
            [&set["model"], &set["source"], &set["step"]],
            ["mean:window=3", "pushed", "1m"]
        );
        let restarted = bench.json("board restart --port port");
        assert_eq!(stored(&restarted), stored(&set));
        assert_eq!([&set["knew_time"], &restarted["knew_time"]], [true, false]);

        let steps = bench.lines("watch --board --port port room.csv");
        let warning = steps.iter().position(|step| step["alarm"] == "above").unwrap();
        let crossing = failing_cold_room().position(|value| value > 8.0).unwrap();
        assert!((120..crossing - 30).contains(&warning), "{warning} and {crossing}");
        let alarmed = bench.json("board info --port port");
        assert_eq!((&alarmed["pin_high"], &alarmed["above"]), (&true.into(), &8.into()));

        bench.run("board log -o log.csv --port port");
        let log = fs::read_to_string(bench.path("log.csv")).unwrap();
        let raised = format!("2025-03-01T{:02}:{:02}:00,,above,2,", warning / 60, warning % 60);
        assert!(log.contains(&raised) && log.matches(",restart,").count() == 2, "{log}");

        bench.run("train room.csv --model ar -o other.tcm");
        let verdict = bench.json("board verify other.tcm room.csv --port port");
        assert_eq!((&verdict["forecasts"], &verdict["mismatches"]), (&300.into(), &0.into()));
        let after = bench.json("board info --port port");
        assert_eq!((stored(&after), &after["pin_high"]), (stored(&set), &true.into()));
        assert_eq!(bench.run("board log --port port"), log);
        assert!(after["spare_stack"].as_u64() >= Some(1024));

        let forecast = |file| bench.json(&format!("forecast {file} --model ar"))["forecast"].take();
        assert_eq!(forecast("log.csv"), forecast("room.csv"), "the log is fit to train on");
    }
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn what_a_board_cannot_run_is_refused_with_the_reason() {
    let bench = Bench::new();
    let _cable = Cable::new(&bench, "microbit-v1");
    bench.copy_rows("weather.csv", 5000);
    bench.write_minutes("room.csv", failing_cold_room());
    bench.run("train weather.csv --model naive -o old.tcm");
    bench.run("board push old.tcm --port port");
    let before = bench.json("board set --period 10m --port port");

    for (training, reason) in [
        ("weather.csv --model dense:window=200,hidden=200,epochs=1", "flash, and it has 32768"),
        ("weather.csv --model mean:window=2000", "RAM, and it has 8192"),
        ("room.csv --model naive", "step of 1m is no multiple of a period of 10m"),
    ] {
        bench.run(&format!("train {training} -o new.tcm"));
        let message = fail(&mut bench.tinycast("board push new.tcm --port port"));
        assert!(message.contains(reason), "{message}");
    }
    for (setting, reason) in [("--period 7m", "no multiple"), ("--sensor adc2", "adc0 to adc1")] {
        let message = fail(&mut bench.tinycast(&format!("board set {setting} --port port")));
        assert!(message.contains(reason), "{message}");
    }
    assert_eq!(stored(&bench.json("board info --port port")), stored(&before));
    assert_eq!(bench.json("board clear --port port")["model"], "online");
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn a_model_with_drivers_runs_only_where_the_computer_supplies_them() {
    let bench = Bench::new();
    let _cable = Cable::new(&bench, "microbit-v1");
    bench.copy_rows("bikes.csv", 2500);
    bench.run("train bikes.csv --model ridge --known temp --horizon 3 -o known.tcm");
    bench.run("train bikes.csv --model linear:window=24 --drivers temp --horizon 3 -o past.tcm");
    bench.run("train bikes.csv --model ridge --tz America/New_York --horizon 3 -o calendar.tcm");
    assert_eq!(bench.json("inspect calendar.tcm")["drivers"][0]["role"], "clock");
    bench.copy_rows("bikes.csv", 40);
    let assert_refused = |command: &str| {
        let message = fail(&mut bench.tinycast(&format!("{command} --port port")));
        assert!(message.contains("needs the drivers temp,"), "{command}: {message}");
    };

    let expected = stored(&bench.json("board push calendar.tcm --port port"));
    assert_refused("board push known.tcm");
    assert_refused("board push past.tcm");
    assert_refused("watch --board --model known.tcm");
    assert_eq!(bench.json("board verify known.tcm bikes.csv --port port")["mismatches"], 0);
    let steps = bench.lines("watch --board --port port bikes.csv --model past.tcm");
    assert_eq!(steps.iter().filter(|step| step["value"].is_number()).count(), 40);
    assert_eq!(stored(&bench.json("board info --port port")), expected);

    bench.run("board set --sensor computer --port port");
    assert_eq!(bench.json("board push known.tcm --port port")["source"], "pushed");
    assert_refused("board set --sensor temperature");
    bench.run("board clear --port port");
    assert_eq!(bench.json("board set --sensor temperature --port port")["sensor"], "temperature");
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn a_sensor_that_does_not_answer_gives_gaps_and_raises_the_pin() {
    for board in EMULATED {
        let bench = Bench::new();
        let _cable = Cable::new(&bench, board);
        bench.run("board set --sensor adc0 --period 100ms --port port");
        let mut infos = (0..1000).map(|_| bench.json("board info --port port"));
        let lost = infos.find(|info| info["alarms"] == "lost").unwrap();
        assert_eq!((&lost["reading"], &lost["pin_high"]), (&Value::Null, &true.into()));
    }
}

#[test]
#[ignore = "needs QEMU and the Arm targets"]
fn an_emulated_board_is_watched_with_a_model_and_a_file() {
    let bench = Bench::new();
    bench.copy_rows("weather.csv", 200);
    bench.run("train weather.csv --model ar:lags=3 -o m.tcm");
    let watch = "watch weather.csv --model m.tcm --above 5 --warn 6h --json";
    let on_desktop = bench.run(watch);
    for board in EMULATED {
        let on_board = succeed(bench.tinycast(watch).args(["--board", "--emulate", &elf(board)]));
        let fields = |printed: &str| -> Vec<_> {
            let lines = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
            let names = ["time", "value", "expected", "lower", "upper", "alarm"];
            lines.map(|line| names.map(|name| line[name].clone())).collect()
        };
        assert_eq!(fields(&on_board), fields(&on_desktop));
    }
}

#[test]
fn a_port_that_is_missing_or_busy_gets_advice() {
    let bench = Bench::new();
    assert!(fail(&mut bench.tinycast("board info --port nowhere")).contains("nowhere"));
    let (_near, far) = serialport::TTYPort::pair().unwrap();
    let name = serialport::SerialPort::name(&far).unwrap();
    let _monitor = serialport::new(&name, 9600).open().unwrap();
    let message = fail(bench.tinycast("board info --port").arg(&name));
    assert!(message.contains("serial monitor"), "{message}");
}
