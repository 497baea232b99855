//! The layout of a forecaster's state, and the updates of its window and forecast.

use super::saved::Label;
use super::shift::Shift;
use crate::alarm::{Anomalies, Guards};
use crate::history::History;
use crate::interval::{Scale, Track};
use crate::layout::{Arena, words};
use crate::member::Input;
use crate::outlier::{Context, Decision, OutlierFilter};
use crate::{Model, Sample};
use bytemuck::{Pod, Zeroable};

/// The state that is of one size for every model.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    /// Filled in when the state is saved.
    pub label: Label,
    pub outliers: OutlierFilter,
    pub has_forecast: u8,
    /// The state of the [`BoundTracker`](super::bounds::BoundTracker).
    pub bound_state: u8,
    pub scale: Scale,
    pub shift: Shift,
    pub anomalies: Anomalies,
    /// The steps since the last reading that the model got.
    pub gap_count: u32,
    pub guards: Guards,
}

pub(super) struct Parts<'a> {
    pub head: &'a mut Head,
    pub forecast: &'a mut [f32],
    pub tracks: &'a mut [Track],
    pub history: History<'a>,
    pub members: &'a mut [u32],
}

impl<'a> Parts<'a> {
    pub fn words(model: &Model) -> usize {
        words::<Head>(1)
            + model.horizon()
            + words::<Track>(Track::count(model.horizon()))
            + History::words(model.window())
            + model.needs.state
    }

    pub fn new(model: &Model, state: &'a mut [u32]) -> Option<Self> {
        let mut state = Arena(state);
        Some(Self {
            head: state.item()?,
            forecast: state.items(model.horizon())?,
            tracks: state.items(Track::count(model.horizon()))?,
            history: History::new(model.window(), &mut state)?,
            members: state.0,
        })
    }

    /// Runs the outlier filter on a centered `reading`.
    #[inline(always)]
    pub fn check_reading(&mut self, model: &Model, reading: f32, min_peak: f32) -> Decision {
        let previous = self.history.values().last();
        let is_filtered = cfg!(feature = "outliers") && !model.is_naive();
        let Some(&previous) = previous.filter(|_| is_filtered) else { return Decision::Accept };
        let (withheld, gap_count) = (self.get_withheld(model), self.head.gap_count);
        let context = Context { previous, withheld, gap_count, step: model.step(), min_peak };
        let value = self.to_window_value(model, reading);
        self.head.outliers.check_reading(value, &context)
    }

    /// Replaces the imputed value before the latest with the outlier that the latest confirmed.
    #[inline(always)]
    pub fn restore_outlier(&mut self, model: &Model) {
        let withheld = self.get_withheld(model);
        if let [.., previous, _] = self.history.values_mut()
            && withheld.is_finite()
        {
            *previous = withheld;
        }
    }

    /// The previous reading, as a value of the window.
    #[inline(always)]
    fn get_withheld(&self, model: &Model) -> f32 {
        self.to_window_value(model, self.head.anomalies.latest())
    }

    /// Appends the `accepted` reading to the window, or else its forecast if `is_predicted`, or
    /// else the last value.
    #[inline(always)]
    pub fn push_step(&mut self, model: &Model, accepted: Option<f32>, is_predicted: bool) {
        let gap_count = &mut self.head.gap_count;
        *gap_count = if accepted.is_some() { 0 } else { gap_count.saturating_add(1) };
        let imputed = self.forecast.first().copied().filter(|_| is_predicted);
        let value = self.to_window_value(model, accepted.or(imputed).unwrap_or(f32::NAN));
        self.history.push(value);
        if let Some(range) = model.angle_range() {
            self.history.lower(range.get_rebase(value));
        }
    }

    /// Forecasts `step_count` steps after `sample`, within `range`. `None` if the window is empty.
    #[inline(always)]
    pub fn predict(
        &mut self,
        model: &Model,
        sample: &Sample,
        range: [f32; 2],
        scratch: &mut [u32],
        step_count: usize,
    ) -> Option<()> {
        let input = build_input(model, &self.history, self.head, sample, range)?;
        let forecast = self.forecast.get_mut(..step_count)?;
        model.forecast(&input, self.members, scratch, forecast)?;
        self.head.shift.restore(forecast, model.origin(), *input.history.last()?, range);
        if let Some(range) = model.angle_range() {
            forecast.iter_mut().for_each(|value| *value = range.wrap_degrees(*value));
        }
        Some(())
    }

    /// A centered `value` less the level shift, and unwrapped if it is an angle.
    #[inline(always)]
    fn to_window_value(&self, model: &Model, value: f32) -> f32 {
        let (value, previous) = (self.head.shift.remove(value), self.history.values().last());
        model.angle_range().map_or(value, |range| range.unwrap_degrees(value, previous.copied()))
    }
}

/// What the members get for `sample`, whose step is the latest in `history`.
#[inline(always)]
pub(super) fn build_input<'a>(
    model: &Model,
    history: &'a History,
    head: &Head,
    sample: &Sample<'a>,
    [floor, _]: [f32; 2],
) -> Option<Input<'a>> {
    Some(Input {
        history: Some(history.values()).filter(|values| !values.is_empty())?,
        gap_count: head.gap_count,
        time: sample.time,
        step: model.step(),
        drivers: sample.drivers,
        features: sample.drivers,
        clock_schedule: sample.clock_schedule,
        floor,
    })
}
