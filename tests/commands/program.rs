//! Runs `tinycast` in a folder of its own.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The folder of real series that the project cannot ship.
pub fn outside_data() -> PathBuf {
    let folder = std::env::var_os("TINYCAST_DATA").expect("TINYCAST_DATA names the data's folder");
    Path::new(&folder).canonicalize().unwrap()
}

pub struct Program(tempfile::TempDir);

impl Program {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one of the outside series in its folder.
    pub fn on(file: &str) -> Self {
        let program = Self::new();
        std::fs::copy(outside_data().join(file), program.path(file)).unwrap();
        program
    }

    /// With these hourly values in `log.csv`. NaN is an empty cell.
    pub fn with(values: impl IntoIterator<Item = f64>) -> Self {
        let start = jiff::civil::date(2024, 1, 1).at(0, 0, 0, 0);
        let rows = start.series(jiff::Span::new().hours(1)).zip(values);
        let rows: String =
            rows.map(|(time, value)| format!("{time},{value}\n").replace("NaN", "")).collect();
        let program = Self::new();
        program.write("log.csv", format!("time,level\n{rows}"));
        program
    }

    /// With a daily wave and some noise in `log.csv`.
    pub fn with_wave(hours: usize) -> Self {
        Self::with(generate_wave(hours))
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(file), contents).unwrap();
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        std::fs::read(self.path(file)).unwrap()
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tinycast"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// What a command that must succeed prints.
    pub fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{line} --json"))).unwrap()
    }

    /// The first row of a backtest.
    pub fn score(&self, arguments: &str) -> Value {
        self.json(&format!("backtest {arguments}"))["results"][0].take()
    }

    /// The one line with which a command fails.
    pub fn failure(&self, line: &str) -> String {
        failure(&self.run(line))
    }
}

/// A daily cycle from 15 to 25.
pub fn compute_wave(hour: usize) -> f64 {
    20.0 + 5.0 * (hour as f64 * std::f64::consts::TAU / 24.0).sin()
}

/// That cycle with noise within ±0.3.
pub fn generate_wave(hour_count: usize) -> Vec<f64> {
    (0..hour_count).zip(noise()).map(|(hour, noise)| compute_wave(hour) + 0.3 * noise).collect()
}

pub fn failure(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{stderr}");
    let (_, message) = stderr.split_once("tinycast: ").unwrap();
    assert_eq!(message.lines().count(), 1, "{stderr}");
    message.trim_end().into()
}

/// The same numbers between −1 and 1 each time.
pub fn noise() -> impl Iterator<Item = f64> {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(7);
    std::iter::repeat_with(move || random.random_range(-1.0..1.0))
}

/// One field of each object in an array, or each number in an array if `field` is empty.
pub fn numbers(rows: &Value, field: &str) -> Vec<f64> {
    let number = |row: &Value| if field.is_empty() { row.as_f64() } else { row[field].as_f64() };
    rows.as_array().unwrap().iter().map(|row| number(row).unwrap()).collect()
}
