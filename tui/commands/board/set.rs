//! `tinycast board set`.

use tinycast_core::link::{Alarms, Sensor, Settings};
use tinycast_lab::board::Changes;
use tinycast_lab::board::log::alarm_names;
use tinycast_lab::series::Span;

/// Store settings on the board. Those that are not named stay as they are
#[derive(Debug, clap::Args)]
#[group(id = "settings", required = true, multiple = true)]
#[command(after_help = "\
Examples:
  tinycast board set --above 8 --warn 1h
  tinycast board set --sensor adc0 --scale 0.3226 --offset -50
  tinycast board set --above none --pin surprise,lost")]
pub struct Args {
    /// The time from one reading to the next, from 100ms to 1d. At first it is 1s
    #[arg(long, value_name = "SPAN", value_parser = |text: &str| whole(text, 1000, "milliseconds"))]
    period: Option<u32>,
    /// The log keeps the mean of this long, from 1s to 1d. At first it is 1m
    #[arg(long, value_name = "SPAN", value_parser = seconds)]
    log_every: Option<u32>,
    /// temperature, an analog pin such as adc0, or computer. A change resets scale and offset
    #[arg(long, value_parser = sensor)]
    sensor: Option<Sensor>,
    /// A reading is the sensor's value times this, plus the offset
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    scale: Option<f32>,
    /// Added after the scale
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    offset: Option<f32>,
    /// The upper limit, or none
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = limit)]
    above: Option<Limit>,
    /// The lower limit, or none
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = limit)]
    below: Option<Limit>,
    /// How far ahead to look for a limit, or 0. At first it is 1h
    #[arg(long, value_name = "SPAN", value_parser = seconds)]
    warn: Option<u32>,
    /// What drives the pin: any of above, below, lost, surprise, shift and stuck, or none
    #[arg(long, value_name = "A,B", value_parser = alarms)]
    pin: Option<Alarms>,
}

/// Under another name, so that clap does not take it for a flag whose value may be left out.
type Limit = Option<f32>;

impl Args {
    pub fn changes(&self) -> Changes {
        let Self { period, log_every, sensor, scale, offset, above, below, warn, pin } = *self;
        let (period_millis, log_seconds, warn_seconds) = (period, log_every, warn);
        Changes {
            period_millis,
            log_seconds,
            sensor,
            scale,
            offset,
            above,
            below,
            warn_seconds,
            pin,
        }
    }
}

/// The flags of `board set` that give a board these `settings`.
pub fn format_flags(settings: &Settings) -> String {
    let format_limit = |limit: Limit| limit.map_or("none".into(), |limit| limit.to_string());
    let flags = [
        ("sensor", sensor_name(settings.sensor)),
        ("scale", settings.scale.to_string()),
        ("offset", settings.offset.to_string()),
        ("period", Span::Duration(settings.period()).to_string()),
        ("log-every", format_seconds(settings.log_seconds)),
        ("above", format_limit(settings.above)),
        ("below", format_limit(settings.below)),
        ("warn", format_seconds(settings.warn_seconds)),
        ("pin", format_alarms(settings.pin)),
    ];
    flags.map(|(name, value)| format!("--{name} {value}")).join(" ")
}

/// A duration as `--warn` and `--log-every` take it.
pub fn format_seconds(seconds: u32) -> String {
    match seconds {
        0 => "0".into(),
        _ => Span::Duration(1_000_000 * u64::from(seconds)).to_string(),
    }
}

/// A set of alarms as `--pin` takes it.
pub fn format_alarms(alarms: Alarms) -> String {
    match alarms {
        Alarms::NONE => "none".into(),
        _ => alarm_names(alarms).join(","),
    }
}

/// A sensor as `--sensor` takes it.
pub fn sensor_name(sensor: Sensor) -> String {
    match sensor {
        Sensor::Temperature => "temperature".into(),
        Sensor::Analog(pin) => format!("adc{pin}"),
        Sensor::Computer => "computer".into(),
    }
}

fn sensor(text: &str) -> Result<Sensor, &'static str> {
    let analog = (0..=u8::MAX).map(Sensor::Analog);
    let mut sensors = [Sensor::Temperature, Sensor::Computer].into_iter().chain(analog);
    let found = sensors.find(|&sensor| sensor_name(sensor).eq_ignore_ascii_case(text));
    found.ok_or("give temperature, an analog pin such as adc0, or computer")
}

fn limit(text: &str) -> Result<Limit, &'static str> {
    let is_none = text.eq_ignore_ascii_case("none");
    (!is_none).then(|| text.parse().map_err(|_| "give a number, or none")).transpose()
}

fn alarms(text: &str) -> Result<Alarms, &'static str> {
    let names = text.split(',').map(|name| name.trim().to_lowercase());
    names.filter(|name| name != "none").try_fold(Alarms::NONE, |all, name| {
        let one = (0..8).map(|bit| Alarms(1 << bit)).find(|&one| alarm_names(one) == [&*name]);
        Ok(all.with(one.ok_or("the alarms are above, below, lost, surprise, shift and stuck")?))
    })
}

fn seconds(text: &str) -> Result<u32, String> {
    if text == "0" { Ok(0) } else { whole(text, 1_000_000, "seconds") }
}

/// A time as a number of units, each so many microseconds long.
fn whole(text: &str, unit: u64, units: &str) -> Result<u32, String> {
    match text.parse() {
        Ok(Span::Duration(micros)) if micros.is_multiple_of(unit) => {
            (micros / unit).try_into().map_err(|_| "that is too long".into())
        }
        _ => Err(format!("give a time with its unit, such as 30s, 15m or 1h, in whole {units}")),
    }
}
