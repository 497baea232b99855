//! What one model has forecast, and how that turned out.

use super::Track;
use crate::backtest::Score;
use crate::replay::{Estimate, align_angle};
use std::collections::VecDeque;
use tinycast_core::Metrics;
use tinycast_core::alarm::Alarm;

/// The steps for which past forecasts are kept.
const PAST: usize = 1 << 16;
/// The most forecasts that wait to be scored. A longer horizon is scored at a stride.
const PENDING: usize = 64;
pub(super) const ALARMS: usize = 1000;

/// An alarm, with the step that raised it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Raised {
    /// The step.
    pub step: usize,
    /// Its kind.
    pub alarm: Alarm,
    /// The reading.
    pub value: f64,
    /// For a limit, the steps that were left until it would be crossed.
    pub crosses_in: Option<u32>,
}

#[derive(Clone, Debug, Default)]
struct Pending {
    origin: usize,
    naive: f64,
    estimates: Vec<Estimate>,
}

/// A model's forecasts, scores and alarms, in bounded memory.
#[derive(Clone, Debug)]
pub struct Record {
    /// The forecast of the steps after the latest.
    pub forecast: Vec<Estimate>,
    /// For each step, the forecast made one step before.
    pub expected: Track,
    /// Whole forecasts laid end to end: one made every horizon.
    pub chain: Track,
    /// Each reading less what was expected.
    pub residuals: Track,
    /// Over every step of the horizon, beside naive on the same points.
    pub score: Score,
    /// The errors at each step ahead.
    pub by_step: Vec<Metrics>,
    /// The latest alarms, oldest first.
    pub alarms: VecDeque<Raised>,
    /// While a limit's alarm is active, the steps until it is crossed: zero once it is.
    pub crosses_in: Option<u32>,
    /// Whether errors are differences of angles.
    pub(super) is_angle: bool,
    pending: VecDeque<Pending>,
    /// What is left of the chain's last forecast.
    link: VecDeque<f64>,
    /// The first step that is scored.
    scored_from: usize,
    latest: f64,
    level: f32,
}

impl Record {
    /// A record from step `start` on. `latest` is the last reading before that, or NaN.
    pub(super) fn new(start: usize, scored_from: usize, latest: f64, level: f32) -> Self {
        let track = Track::new(start, PAST);
        Self {
            forecast: Vec::new(),
            expected: track.clone(),
            chain: track.clone(),
            residuals: track,
            score: Score::default(),
            by_step: Vec::new(),
            alarms: VecDeque::new(),
            crosses_in: None,
            is_angle: false,
            pending: VecDeque::new(),
            link: VecDeque::new(),
            scored_from,
            latest,
            level,
        }
    }

    /// Whether one of the chain's forecasts starts at `step`.
    pub fn starts_link(&self, step: usize) -> bool {
        (self.chain.steps().end + self.link.len())
            .abs_diff(step)
            .is_multiple_of(self.forecast.len())
    }

    /// Scores what was forecast for the next step, and takes the alarm that its reading raised.
    pub(super) fn observe(&mut self, reading: f64, alarm: Option<Alarm>, crosses_in: Option<u32>) {
        let step = self.expected.steps().end;
        let expected = self.forecast.first().map_or(f64::NAN, |estimate| estimate.value);
        self.expected.push(expected);
        self.residuals.push(align_angle(reading, expected, self.is_angle) - expected);
        self.chain.push(self.link.pop_front().unwrap_or(f64::NAN));
        for Pending { origin, naive, estimates } in &self.pending {
            if let Some(&estimate) = estimates.get(step - origin) {
                let actual = align_angle(reading, estimate.value, self.is_angle);
                let naive = align_angle(*naive, actual, self.is_angle);
                self.score.push(actual, estimate, naive, self.level);
                self.by_step[step - origin].push(actual, estimate.value);
            }
        }
        if !reading.is_nan() {
            (self.latest, self.crosses_in) = (reading, crosses_in);
        }
        if let Some(alarm) = alarm {
            self.score.alarms += 1;
            self.alarms.push_back(Raised { step, alarm, value: reading, crosses_in });
            self.alarms.drain(..self.alarms.len().saturating_sub(ALARMS));
        }
    }

    /// Takes the forecast of the steps after those observed.
    pub(super) fn expect(&mut self, forecast: impl Iterator<Item = Estimate>) {
        self.forecast.clear();
        self.forecast.extend(forecast);
        let (origin, horizon) = (self.expected.steps().end, self.forecast.len());
        if self.link.is_empty() {
            self.link.extend(self.forecast.iter().map(|estimate| estimate.value));
        }
        let is_due = origin.is_multiple_of(horizon.div_ceil(PENDING));
        if is_due && origin >= self.scored_from && !self.latest.is_nan() {
            let is_over = |oldest: &mut Pending| oldest.origin + oldest.estimates.len() <= origin;
            let mut estimates = self.pending.pop_front_if(is_over).unwrap_or_default().estimates;
            estimates.clone_from(&self.forecast);
            self.pending.push_back(Pending { origin, naive: self.latest, estimates });
            self.by_step.resize(self.by_step.len().max(horizon), Metrics::new());
        }
    }
}
