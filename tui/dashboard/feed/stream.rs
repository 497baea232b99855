//! Lines of text from a pipe, a file that grows or a serial port.

use super::inbox::Inbox;
use super::{Channel, Desk, Link, MAX_CHANNELS, Plan, Sink};
use anyhow::{Result, bail};
use std::time::Instant;
use tinycast_lab::live::History;
use tinycast_lab::read::{Options, Target, find_column};
use tinycast_lab::series::Timeline;
use tinycast_lab::shock::Shock;
use tinycast_lab::stream::{Event, Line, Stepper, Stream, Tick};
use tinycast_lab::text::{excerpt, list};

/// A column that this many lines have not had is reported as missing.
const PATIENCE: u64 = 200;

/// Sorts a stream's readings into channels, and makes steps of each.
pub struct Lines {
    pub(super) inbox: Inbox<Event>,
    options: Options,
    plan: Plan,
    /// Whether channels other than the main one are forecast.
    keeps_all: bool,
    shock: Option<Shock>,
    /// One for each of the desk's channels.
    steppers: Vec<Stepper>,
    ticks: Vec<Tick>,
    /// While the main channel has not come: the names that have, and the lines.
    offered: (Vec<String>, u64),
}

impl Lines {
    pub fn new(
        stream: Stream,
        options: Options,
        plan: Plan,
        shock: Option<Shock>,
        keeps_all: bool,
    ) -> Self {
        let inbox = Inbox::new(stream.map(|batch| Ok(batch?)));
        let (steppers, ticks, offered) = Default::default();
        Self { inbox, options, plan, keeps_all, shock, steppers, ticks, offered }
    }

    pub(super) fn pump(&mut self, desk: &mut Desk, deadline: Instant, sink: Sink) -> Result<bool> {
        let (mut taken, now) = (0_usize, Instant::now());
        while (taken % 16 != 15 || Instant::now() < deadline)
            && let Some(event) = self.inbox.take()?
        {
            taken += 1;
            match event {
                Event::Line(line) => {
                    desk.heard = Some(now);
                    self.sort(&line, desk, sink)?;
                }
                Event::Ignored(text) => desk.ignored = (desk.ignored.0 + 1, text),
                Event::Note(note) => desk.notes.push(note),
                Event::Connected => desk.regain(),
                Event::Lost(reason) => desk.lose(reason),
            }
        }
        if self.inbox.has_ended() && desk.link != Link::Ended {
            desk.link = Link::Ended;
            for index in 0..self.steppers.len() {
                self.steppers[index].finish(|tick| self.ticks.push(tick));
                self.deliver(index, None, desk, sink)?;
            }
            if desk.main.is_none() && !self.offered.0.is_empty() {
                bail!(self.missing());
            }
            return Ok(true);
        }
        Ok(taken > 0)
    }

    fn sort(&mut self, line: &Line, desk: &mut Desk, sink: Sink) -> Result<()> {
        let main = if desk.main.is_none() { self.find_main(line, desk) } else { None };
        for (position, reading) in line.channels.iter().enumerate() {
            let is_main = main == Some(position);
            let known = desk.channels.iter().position(|it| it.live.history.name == reading.name);
            let index = known.unwrap_or(desk.channels.len());
            if known.is_none() {
                if !is_main && (!self.keeps_all || index >= MAX_CHANNELS) {
                    continue;
                }
                let plan = if is_main { self.plan.clone() } else { self.plan.secondary() };
                let stepper = Stepper::new(&self.options).with_channel(reading);
                let mut history = History::stream(reading.name.clone(), reading.unit.clone());
                history.aggregate = stepper.aggregate();
                desk.channels.push(Channel { live: plan.start(history)?, table: None });
                self.steppers.push(stepper);
            }
            desk.main = desk.main.or(is_main.then_some(index));
            let gathered = self.steppers[index]
                .push(line.time.as_ref(), reading.value, |tick| self.ticks.push(tick));
            self.deliver(index, gathered, desk, sink)?;
        }
        Ok(())
    }

    /// The position in `line` of the channel that was asked for, or else of a saved model's own.
    fn find_main(&mut self, line: &Line, desk: &mut Desk) -> Option<usize> {
        let (names, lines) = &mut self.offered;
        for channel in &line.channels {
            if names.len() < tinycast_lab::stream::MAX_CHANNELS && !names.contains(&channel.name) {
                names.push(channel.name.clone());
            }
        }
        let on_line =
            |name: &str| line.channels.iter().position(|it| it.name.eq_ignore_ascii_case(name));
        let Target::Column(wanted) = &self.options.target else {
            let trained_on = self.plan.models.iter().find_map(|(_, model)| model.saved()?.column());
            let position = trained_on.and_then(on_line).unwrap_or(0);
            if names.len() > 1 {
                let name = &line.channels[position].name;
                desk.notes.push(format!("watching {name}; --column picks from {}", list(&*names)));
            }
            return Some(position);
        };
        let found = find_column(names, wanted).ok().and_then(|index| on_line(&names[index]));
        *lines += 1;
        if found.is_none() && *lines == PATIENCE {
            desk.notes.push(self.missing());
        }
        found
    }

    fn missing(&self) -> String {
        let wanted = if let Target::Column(wanted) = &self.options.target { wanted } else { "" };
        format!(
            "no one channel is `{}`; give --column one of {}",
            excerpt(wanted),
            list(&self.offered.0)
        )
    }

    /// Gives a channel the steps that its stepper has made, and then a `reading` within the next.
    fn deliver(
        &mut self,
        index: usize,
        reading: Option<Tick>,
        desk: &mut Desk,
        sink: Sink,
    ) -> Result<()> {
        let notes = self.steppers[index].take_notes();
        let (stepper, live) = (&self.steppers[index], &mut desk.channels[index].live);
        let (clock, step, is_main) = (stepper.clock(), stepper.step(), desk.main == Some(index));
        let apply_shock = |mut tick: Tick| -> Result<Tick> {
            if let Some(shock) = self.shock.as_ref().filter(|_| is_main) {
                let is_shocked =
                    shock.start(&Timeline::new(clock.clone(), tick.stamp.time(), step))? == 0;
                tick.value *= if is_shocked { shock.factor } else { 1.0 };
            }
            Ok(tick)
        };
        for tick in self.ticks.drain(..) {
            let report = live.push(apply_shock(tick)?, clock, step)?;
            if is_main {
                sink(live, report)?;
            }
        }
        if is_main {
            desk.notes.extend(notes);
            if let Some(reading) = reading
                && let Some(report) = live.check_reading(apply_shock(reading)?)
            {
                sink(live, report)?;
            }
        }
        Ok(())
    }
}
