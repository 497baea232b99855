//! Several forecasters over one series as it arrives, in bounded memory.
//!
//! A model that needs no readings starts at once. Another is fitted on a thread of its own, and is
//! scored only on the readings after those that it was fitted to.

mod entrant;
mod history;
mod limits;
mod record;
mod runner;
#[cfg(test)]
mod tests;
mod track;
mod training;

pub use entrant::Entrant;
pub use history::{History, MAX_HISTORY};
pub use record::{Raised, Record};
pub use track::Track;
pub use training::{Curve, Inputs};

use crate::backtest::Candidate;
use crate::fit::FixedBounds;
use crate::read::Aggregate;
use crate::replay::{Estimate, Intervals, Replay};
use crate::series::{Clock, Series, Span};
use crate::spec::Spec;
use crate::stream::Tick;
use crate::{Error, Result};
use limits::LimitMonitor;
use tinycast_core::Step;
use tinycast_core::alarm::Alarm;

/// The readings that settle a stream's step and its models' origin. Until then, each reading
/// starts the models again.
const SETTLING: usize = 9;

/// What the user asks of a watch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// How far to forecast, where it is not each model's own default.
    pub horizon: Option<Span>,
    /// The prediction intervals.
    pub intervals: Intervals,
    /// The upper limit.
    pub above: Option<f64>,
    /// The lower limit.
    pub below: Option<f64>,
    /// How far ahead to look for a limit. By default it is the horizon.
    pub warn: Option<Span>,
    /// The step at which models that need readings are fitted.
    pub fit_at: usize,
    /// The first step that any model is scored on.
    pub scored_from: usize,
    /// Whether readings wait for a fit, so that the result does not depend on timing.
    pub waits: bool,
    /// The seed of a fit.
    pub seed: u64,
    /// The most bytes that a fitted model's file may have.
    pub flash: Option<usize>,
    /// The most bytes that it may run in.
    pub ram: Option<usize>,
    /// The bounds of the models that are not saved ones.
    pub bounds: FixedBounds,
}

impl Settings {
    /// A time counts no steps while a stream's step is unknown, and `check` refuses it after that.
    fn steps(span: Option<Span>, step: Step) -> Option<usize> {
        span?.steps(step).ok()
    }

    fn horizon(&self, step: Step) -> Option<usize> {
        Self::steps(self.horizon, step)
    }

    fn warn(&self, step: Step) -> Option<u32> {
        Self::steps(self.warn, step).map(|steps| steps.try_into().unwrap_or(u32::MAX))
    }

    fn check(&self, step: Step) -> Result<()> {
        for (flag, span) in [("--horizon", self.horizon), ("--warn", self.warn)] {
            if let Some(Err(error)) = span.map(|span| span.steps(step)) {
                return Err(Error::Request(format!("{flag}: {error}")));
            }
        }
        Ok(())
    }
}

/// What one step meant to the model in the lead, or an alarm from a reading within a step.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// The step's time and reading.
    pub tick: Tick,
    /// The forecast of it, made one step before.
    pub expected: Option<Estimate>,
    /// The origin of the model that made it, for [`Estimate::tidy`].
    pub origin: f32,
    /// The alarm that it raised.
    pub alarm: Option<Alarm>,
    /// While a limit's alarm is active, the steps until it is crossed: zero once it is.
    pub crosses_in: Option<u32>,
    /// False for a reading within a step, which no model has seen.
    pub is_step: bool,
    /// Whether the model gets the value only if the next one confirms it.
    pub is_outlier: bool,
}

/// A series and the models that are forecasting it.
pub struct Live {
    /// What has arrived.
    pub history: History,
    /// The models, in the order given.
    pub entrants: Vec<Entrant>,
    /// What was asked for.
    pub settings: Settings,
    /// The model that the user has put in the lead.
    pub chosen: Option<usize>,
    /// The readings so far, up to [`SETTLING`].
    seen: usize,
    limit_monitor: LimitMonitor,
    /// How many of a file's readings within steps have been checked.
    checked_count: usize,
}

/// Whether a model must be fitted before it can run.
pub fn needs_fit(candidate: &Candidate, step: Step) -> bool {
    matches!(candidate, Candidate::Spec(spec) if spec.recipe().without_data(step).is_none())
}

impl Live {
    /// Watches `history` with named models.
    pub fn new(
        history: History,
        models: &[(String, Candidate)],
        settings: Settings,
    ) -> Result<Self> {
        let entrants =
            models.iter().map(|(name, model)| Entrant::new(name.clone(), Some(model.clone())));
        let mut live = Self {
            history,
            entrants: entrants.collect(),
            settings,
            chosen: None,
            seen: 0,
            limit_monitor: LimitMonitor::default(),
            checked_count: 0,
        };
        if live.history.file.is_some() {
            live.check()?;
        }
        live.restart()?;
        Ok(live)
    }

    /// The position of the model whose forecast and alarms count: the chosen one, or else the
    /// first that runs.
    pub fn lead(&self) -> Option<usize> {
        let runs = |&index: &usize| self.entrants.get(index).is_some_and(|it| it.record.is_some());
        self.chosen.filter(runs).or_else(|| (0..self.entrants.len()).find(runs))
    }

    /// The model at [`lead`](Self::lead), with its record.
    pub fn leader(&self) -> Option<(&Entrant, &Record)> {
        let entrant = &self.entrants[self.lead()?];
        Some((entrant, entrant.record.as_ref()?))
    }

    /// The alarms of the model in the lead and of single readings, oldest first: one for each event.
    pub fn get_alarms(&self) -> Vec<Raised> {
        let model_alarms = self.leader().into_iter().flat_map(|(_, record)| &record.alarms);
        let model_alarms = model_alarms.filter(|raised| !self.limit_monitor.is_duplicate(raised));
        let mut alarms: Vec<_> =
            self.limit_monitor.get_alarms().chain(model_alarms.copied()).collect();
        alarms.sort_by_key(|raised| raised.step);
        alarms
    }

    /// The limit that is passed or soon will be, and the steps until it is.
    pub fn get_crossing(&self) -> Option<(Alarm, u32)> {
        let passed = self.limit_monitor.get_active_alarm().map(|alarm| (alarm, 0));
        passed.or_else(|| self.leader()?.0.crossing())
    }

    /// Whether the latest reading is an outlier that the leading model's forecast leaves out.
    pub fn has_pending_outlier(&self) -> bool {
        let runner = self.leader().and_then(|(entrant, _)| entrant.runner.as_ref());
        runner.is_some_and(|runner| runner.forecaster().has_pending_outlier())
    }

    /// Checks the limits on a reading within the next step, and reports an alarm that it raises.
    pub fn check_reading(&mut self, tick: Tick) -> Option<Report> {
        let leader = self.lead().map(|lead| &self.entrants[lead]);
        // A model's alarm covers the reading if the user saw it, or if the last step was past too.
        let model_alarm = |monitor: &LimitMonitor| {
            let (raised, crossing) = (leader?.get_limit_alarm()?, leader?.crossing());
            (!monitor.is_duplicate(raised) || crossing == Some((raised.alarm, 0)))
                .then_some(raised.alarm)
        };
        let is_total = matches!(self.history.aggregate, Aggregate::Sum | Aggregate::Change);
        let (step, settings) = (self.history.now(), &self.settings);
        let alarm =
            self.limit_monitor.check_reading(step, tick.value, is_total, settings, model_alarm)?;
        Some(Report {
            tick,
            expected: None,
            origin: 0.0,
            alarm: Some(alarm),
            crosses_in: Some(0),
            is_step: false,
            is_outlier: false,
        })
    }

    /// Checks the readings within a file's next step, up to the first that raises an alarm.
    pub fn replay_readings(&mut self) -> Option<Report> {
        loop {
            let reading = *self.history.file.as_ref()?.readings.get(self.checked_count)?;
            if reading.step > self.history.now() {
                return None;
            }
            self.checked_count += 1;
            let tick = Tick { stamp: reading.stamp, local: None, value: reading.value };
            if let Some(report) = self.check_reading(tick) {
                return Some(report);
            }
        }
    }

    /// Takes a file's next step, unless it has ended.
    pub fn replay(&mut self) -> Result<Option<Report>> {
        let step = self.history.now();
        let Some(series) = self.history.file.clone().filter(|series| step < series.len()) else {
            return Ok(None);
        };
        let (timeline, value) = (&series.timeline, series.values[step]);
        let tick = Tick { stamp: timeline.stamp(step), local: None, value };
        self.push(tick, timeline.clock(), timeline.step()).map(Some)
    }

    /// Takes a stream's next step, whose time is on `clock`. The first few may change `step`.
    pub fn push(&mut self, tick: Tick, clock: &Clock, step: Step) -> Result<Report> {
        let now = self.history.now();
        self.fit_what_is_due()?;
        let lead = self.lead().map(|lead| &self.entrants[lead]);
        let expected = lead.and_then(|lead| lead.record.as_ref()?.forecast.first().copied());
        let origin =
            lead.and_then(|lead| lead.runner.as_ref()).map_or(0.0, |runner| runner.origin());

        self.history.push(&tick, clock, step);
        if self.seen < SETTLING && !tick.value.is_nan() {
            self.seen += 1;
            if self.seen == SETTLING || (self.seen > 1 && *clock == Clock::Rows) {
                self.check()?;
            }
            self.restart()?;
        }
        for Entrant { runner, record, .. } in &mut self.entrants {
            if let (Some(runner), Some(record)) = (runner, record)
                && record.expected.steps().end == now
            {
                runner.update_clock_changes(&self.history, now);
                runner.observe(now, tick.value, tick.local, record);
            }
        }
        self.limit_monitor.end_step(now, tick.value, &self.settings);
        let record = self.leader().map(|(_, record)| record).filter(|_| !tick.value.is_nan());
        let raised = record.and_then(|record| record.alarms.back()).filter(|it| it.step == now);
        let raised = raised.filter(|raised| !self.limit_monitor.is_duplicate(raised));
        let is_past = self.limit_monitor.get_active_alarm().is_some();
        let crosses_in =
            record.and_then(|record| if is_past { Some(0) } else { record.crosses_in });
        let alarm = raised.map(|raised| raised.alarm);
        let is_outlier = !tick.value.is_nan() && self.has_pending_outlier();
        Ok(Report { tick, expected, origin, alarm, crosses_in, is_step: true, is_outlier })
    }

    /// Puts first a model that runs elsewhere, in place of an earlier such one. `sizes` are its
    /// bytes of flash and RAM.
    pub fn host(&mut self, name: String, sizes: (usize, usize)) {
        let now = self.history.now();
        let mut entrant = Entrant::new(name, None);
        entrant.record = Some(Record::new(
            now,
            self.settings.scored_from,
            f64::NAN,
            self.settings.intervals.level,
        ));
        entrant.sizes = Some(sizes);
        self.entrants.retain(|entrant| entrant.candidate.is_some());
        self.entrants.insert(0, entrant);
        self.chosen = None;
    }

    /// Takes what the [hosted](Self::host) model made of a reading, just before that is pushed.
    /// Its report's `expected` is the caller's to fill in. With no `forecast`, the last one holds.
    pub fn relay(
        &mut self,
        reading: f64,
        alarm: Option<Alarm>,
        crosses_in: Option<u32>,
        forecast: &[Estimate],
    ) {
        let hosted = self.entrants.first_mut().filter(|entrant| entrant.candidate.is_none());
        if let Some(record) = hosted.and_then(|entrant| entrant.record.as_mut()) {
            record.observe(reading, alarm, crosses_in);
            let rest = record.forecast.get(1..).filter(|_| forecast.is_empty()).map(<[_]>::to_vec);
            record.expect(rest.as_deref().unwrap_or(forecast).iter().copied());
        }
    }

    /// Fits the model at `index` again on all that has arrived. If it is not one that is fitted,
    /// `other` is fitted instead. Returns the position of the one that is training.
    pub fn train(&mut self, index: Option<usize>, other: &Spec) -> usize {
        let step = self.history.step();
        let is_fitted =
            |entrant: &Entrant| entrant.candidate.as_ref().is_some_and(|it| needs_fit(it, step));
        let name = other.to_string();
        let index = index.filter(|&index| self.entrants.get(index).is_some_and(is_fitted));
        let index = index.or_else(|| self.entrants.iter().position(|entrant| entrant.name == name));
        let index = index.unwrap_or_else(|| {
            self.entrants.push(Entrant::new(name, Some(Candidate::Spec(other.clone()))));
            self.entrants.len() - 1
        });
        self.entrants[index].train(&self.history, &self.settings);
        index
    }

    /// Starts the fits that are due. If one has ended, runs its model and returns its position.
    pub fn collect(&mut self) -> Result<Option<usize>> {
        self.fit_what_is_due()?;
        let Self { history, entrants, settings, .. } = self;
        Ok(entrants.iter_mut().position(|entrant| entrant.collect(false, history, settings)))
    }

    fn fit_what_is_due(&mut self) -> Result<()> {
        let Self { history, entrants, settings, .. } = self;
        for entrant in
            entrants.iter_mut().filter(|it| it.due.is_some_and(|due| due <= history.now()))
        {
            entrant.train(history, settings);
            if settings.waits && entrant.collect(true, history, settings) && entrant.due.is_none() {
                entrant.failure.take().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        for entrant in &mut self.entrants {
            entrant.start(&self.history, &self.settings)?;
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let step = self.history.step();
        let mut saved =
            self.entrants.iter().filter_map(|entrant| entrant.candidate.as_ref()?.saved());
        let like = self
            .history
            .file
            .clone()
            .unwrap_or_else(|| Series::from_values(Vec::new(), step).into());
        saved.try_for_each(|model| Replay::new(&like, &model).map(drop))?;
        self.settings.check(step)
    }
}
