//! `tinycast board info`, which the commands that change a board end with too.

use super::set::{format_alarms, format_seconds, sensor_name};
use crate::commands::inspect::Facts;
use crate::note;
use anyhow::Result;
use serde_json::{Value, json};
use tinycast_core::link::Source;
use tinycast_lab::board::{Board, explain};
use tinycast_lab::series::{Span, Stamp, describe_step};

pub fn print(board: &mut Board, json: bool) -> Result<()> {
    let (running, settings, status) = (board.running()?, board.settings()?, board.status()?);
    let hello = board.hello();
    if let Some(reason) = running.passed_over {
        note(format_args!("note: the board cannot run its stored model: {}", explain(reason)));
    }
    if !board.knew_time() {
        note("note: the board has started after an outage of unknown length; its clock is now set");
    }
    // By way of text, 0.1 does not become 0.10000000149.
    let number = |value: f32| value.to_string().parse::<Value>().ok();
    let source = match running.source {
        Source::Default => "default",
        Source::BuiltIn => "built in",
        Source::Pushed => "pushed",
        Source::Trial => "trial",
    };
    let facts = json!({
        "board": hello.board,
        "firmware": hello.firmware,
        "link": hello.version,
        "kinds": hello.kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        "storage": if hello.has_flash { "flash" } else { "RAM" },
        "max_bytes": hello.flash_bytes,
        "max_ram_bytes": hello.ram_bytes,
        "log_entries": hello.log_entries,
        "model": running.spec,
        "source": source,
        "column": running.column,
        "step": describe_step(running.step),
        "horizon": running.horizon,
        "bytes": running.bytes,
        "ram_bytes": running.ram_bytes,
        "sensor": sensor_name(settings.sensor),
        "period": Span::Duration(settings.period()).to_string(),
        "log_every": format_seconds(settings.log_seconds),
        "scale": number(settings.scale),
        "offset": number(settings.offset),
        "above": settings.above.map(number),
        "below": settings.below.map(number),
        "warn": format_seconds(settings.warn_seconds),
        "pin": format_alarms(settings.pin),
        "time": status.time.map(|micros| Stamp::Wall(micros - micros.rem_euclid(1_000_000))),
        "knew_time": board.knew_time(),
        "uptime_seconds": status.uptime_seconds,
        "reading": status.reading.map(number),
        "alarms": format_alarms(status.alarms),
        "pin_high": status.pin,
        "step_micros": status.step_micros,
        "spare_stack": status.spare_stack,
    });
    let mut all = Facts::default();
    facts.as_object().into_iter().flatten().for_each(|(name, fact)| all.add(name, fact.clone()));
    Ok(all.print(json)?)
}
