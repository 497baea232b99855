//! The main loop: read the sensor when it is time, answer the computer, and sleep.

use crate::Board;
use crate::clock::{Clock, SECOND};
use crate::flash::Flash;
use crate::journal::Journal;
use crate::kept::Kept;
use crate::log::Log;
use crate::outbox::Outbox;
use crate::sampler::{self, ClosedStep, StepAggregator, StepRule};
use crate::session::{Next, Room, Session};
use crate::siren::Siren;
use tinycast_core::link::{Decoder, Event, Fed, MAX_FRAME, Message, Refusal, Reply, Report};
use tinycast_core::link::{Sensor, Settings};
use tinycast_core::resample::Aggregate;

/// The LED is lit for the first part of each beat. An alarm turns that around.
const BEAT: u64 = 2 * SECOND;
const BLINK: u64 = SECOND / 20;
/// A trial ends when its computer has been silent for this long.
const PATIENCE: u64 = 30 * SECOND;
/// The model is told of this many missed steps one by one. More are an interruption.
const MOST_MISSED: u64 = 1000;

pub(crate) struct Node<'a, B, F> {
    pub board: B,
    pub room: Room,
    pub clock: Clock,
    pub journal: Journal<'a, F>,
    pub kept: Kept,
    pub log: Log<'a, F>,
    pub outbox: Outbox,
    pub siren: Siren,
    /// The latest command's number and reply, so that a repeat of it is not carried out again.
    pub answered: Option<(u8, Reply<'static>)>,
    pub reading: Option<f32>,
    pub step_micros: u32,
    model_steps: StepAggregator,
    log_steps: StepAggregator,
    /// How the board's own model gets its steps, and the steps that it has not been told of.
    step_rule: StepRule,
    missed: u64,
    /// Uptimes.
    next_reading: u64,
    last_save: u64,
    last_request: u64,
}

impl<'a, B: Board, F: Flash> Node<'a, B, F> {
    pub fn start(
        mut board: B,
        journal: &'a mut [F; 2],
        log: &'a mut F,
        room: Room,
        settings: Settings,
    ) -> Self {
        let clock = Clock::new(board.micros());
        let (journal, mut log) = (Journal::open(journal), Log::open(log));
        let by_watchdog = board.was_reset_by_watchdog();
        note!("{=str} starts, by the watchdog: {=bool}", B::NAME, by_watchdog);
        log.append(Event::Restart { by_watchdog }, clock.now(), &clock);
        Self {
            kept: Kept::load(&journal).map_or(Kept { pushed: None, settings }, |(kept, _)| kept),
            board,
            room,
            clock,
            journal,
            log,
            outbox: Outbox::default(),
            siren: Siren::default(),
            answered: None,
            reading: None,
            step_micros: 0,
            model_steps: StepAggregator::default(),
            log_steps: StepAggregator::default(),
            step_rule: StepRule { step_micros: 0, aggregate: Aggregate::Mean, is_angle: false },
            missed: 0,
            next_reading: 0,
            last_save: 0,
            last_request: 0,
        }
    }

    pub fn serve(&mut self, session: &mut Session<F>, decoder: &mut Decoder) -> Next {
        let save_interval = Kept::save_interval(session.forecaster.saved_bytes(), &self.journal);
        if !session.is_trial() {
            self.siren.model = session.forecaster.limit_alarm().into();
            let model = session.forecaster.model();
            let (aggregate, is_angle) = (model.aggregate(), model.angle_range().is_some());
            self.step_rule = StepRule { step_micros: session.pace, aggregate, is_angle };
        }
        loop {
            self.board.feed_watchdog();
            self.clock.follow(self.board.micros());
            let now = self.clock.uptime();
            if now >= self.next_reading {
                self.sample(session);
            }
            if session.is_trial() {
                if now - self.last_request > PATIENCE {
                    return Next::Own;
                }
            } else if now - self.last_save >= save_interval {
                // Worn flash must not stop the alarms.
                self.save(self.kept, session.forecaster.save()).ok();
            }
            if let Some(next) = self.listen(session, decoder) {
                return next;
            }

            let (beat, alarm) = (now - now % BEAT, self.is_pin_high());
            let is_blink = now < beat + BLINK;
            self.board.show(alarm, is_blink != alarm);
            if self.outbox.flush(&mut self.board) {
                let wake = self.next_reading.min(beat + if is_blink { BLINK } else { BEAT });
                self.board.sleep(self.clock.counter_at(wake));
            }
        }
    }

    /// Gives the last reply time to leave.
    pub fn finish(&mut self) {
        let end = self.clock.uptime() + SECOND / 10;
        while self.clock.uptime() < end {
            if self.outbox.flush(&mut self.board) {
                self.board.sleep(self.clock.counter_at(end));
            }
            self.clock.follow(self.board.micros());
        }
    }

    pub fn is_pin_high(&self) -> bool {
        self.siren.alarms().meets(self.kept.settings.pin)
    }

    /// Stores `kept` and a model's state, and only then goes by `kept`.
    pub fn save(&mut self, kept: Kept, state: &[u8]) -> Result<(), Refusal> {
        self.last_save = self.clock.uptime();
        kept.store(state, &mut self.journal)?;
        let (old, new) = (self.kept.settings, kept.settings);
        if !new.same_series(&old) {
            (self.model_steps, self.log_steps, self.siren, self.reading) = Default::default();
            self.log.append(Event::SensorChanged, self.clock.now(), &self.clock);
        }
        if (new.above, new.below) != (old.above, old.below) {
            self.siren.forget_limits();
        }
        if new.period() != old.period() {
            self.next_reading = self.clock.uptime();
        }
        if state.is_empty() {
            (self.model_steps, self.missed) = Default::default();
        }
        self.kept = kept;
        Ok(())
    }

    pub fn set_clock(&mut self, now: i64) {
        if let Some(jump) = self.clock.set(now) {
            self.model_steps.follow_jump(jump);
            self.log_steps.follow_jump(jump);
            self.log.tell_time(&self.clock);
        }
    }

    /// Takes a fed sample as the sensor's.
    pub fn adopt(&mut self, fed: &Fed, session: &mut Session<F>) -> Report {
        if let Some(time) = fed.time {
            self.set_clock(time);
        }
        let time = fed.time.unwrap_or(self.clock.now());
        self.reading = fed.offset.map(|offset| offset + session.forecaster.model().origin());
        self.siren.hear(self.reading, &self.kept.settings, 1);
        self.log.append(self.reading.map_or(Event::Gap, Event::Reading), time, &self.clock);
        let report = self.step(fed, session);
        self.announce(time);
        report
    }

    /// Handles what has come, up to the end of one frame, so that no flood can hold up sampling.
    fn listen(&mut self, session: &mut Session<F>, decoder: &mut Decoder) -> Option<Next> {
        for _ in 0..MAX_FRAME {
            match decoder.push(self.board.receive()?) {
                None => continue,
                Some(Err(_)) => self.outbox.post(&Message::Garbled),
                Some(Ok(frame)) => {
                    self.last_request = self.clock.uptime();
                    return self.answer(frame, session);
                }
            }
            break;
        }
        None
    }

    fn sample(&mut self, session: &mut Session<F>) {
        let settings = self.kept.settings;
        let period = settings.period();
        let due = self.clock.uptime() - (self.clock.uptime() - self.next_reading) % period;
        self.next_reading = due + period;
        if settings.sensor == Sensor::Computer {
            return;
        }
        let times = [due, self.next_reading].map(|uptime| self.clock.at(uptime));
        self.reading = sampler::read(&mut self.board, &settings);
        let rule = self.step_rule;

        let interval = period.max(u64::from(settings.log_seconds) * SECOND);
        let log_rule = StepRule { step_micros: interval, aggregate: Aggregate::Mean, ..rule };
        for ClosedStep { start, value, .. } in self.log_steps.push(log_rule, times, self.reading) {
            self.log.append(value.map_or(Event::Gap, Event::Reading), start, &self.clock);
        }
        for ClosedStep { start, value, missed } in self.model_steps.push(rule, times, self.reading)
        {
            if session.is_trial() {
                self.missed += 1;
            } else {
                let offset = value.map(|value| value - session.forecaster.model().origin());
                let offset = offset.filter(|offset| offset.is_finite());
                let fed = Fed { offset, time: self.clock.local(start), drivers: 0 };
                let report = self.step(&fed, session);
                self.outbox.post(&Message::Step(report));
            }
            self.missed += missed;
        }
        // A limit on totals applies to the total so far, which can only show that it is too high.
        let (value, below) = match rule.is_total() {
            true => {
                (self.reading.map(|_| self.model_steps.get_open_value().unwrap_or(f32::MIN)), None)
            }
            false => (self.reading, settings.below),
        };
        self.siren.hear(value, &Settings { below, ..settings }, rule.step_micros / period);
        self.announce(times[0]);
    }

    /// A step of the board's own model.
    fn step(&mut self, fed: &Fed, session: &mut Session<F>) -> Report {
        match core::mem::take(&mut self.missed) {
            missed @ ..=MOST_MISSED => (1..=missed).rev().for_each(|back| {
                let time = fed.time.map(|time| time - (back * session.pace) as i64);
                session.forecaster.recall(Fed { offset: None, time, drivers: 0 }.join(&[]));
                self.board.feed_watchdog();
            }),
            _ => session.forecaster.interrupt(),
        }
        let report = session.step(fed, &mut self.board);
        self.siren.model = report.alarm.with(session.forecaster.limit_alarm().into());
        self.step_micros = report.micros;
        note!("{}, next {}", self.reading, session.forecaster.forecast().get(0));
        report
    }

    fn announce(&mut self, time: i64) {
        if let Some(alarms) = self.siren.news() {
            note!("alarms {=u8:06b}", alarms.0);
            self.log.append(Event::Alarm(alarms), time, &self.clock);
        }
    }
}
