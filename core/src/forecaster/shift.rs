//! Lets a trained model follow a series to a new level.
//!
//! A model with an intercept keeps pulling its forecasts back to the level that it was trained at.
//! Once its errors have clearly leant one way, it is shown the series less a shift, which is added
//! to its forecasts again. The shift follows the errors until they lean no more. Before that it is
//! zero, and the forecasts are exactly the model's.

use crate::Model;
use crate::format::Tag;
use crate::history::History;
use crate::history::running::{approach, between, within};
use crate::interval::Scale;
use bytemuck::{Pod, Zeroable};

/// The lean, in mean absolute errors, that counts as evidence: five standard deviations of chance.
const EVIDENCE: f32 = 0.4;

/// Whether this build can run a member that has an intercept.
pub(super) const IS_BUILT: bool = cfg!(any(feature = "ar", feature = "ridge"));

/// Whether a member has an intercept. The others forecast changes, which a shift leaves alone.
pub(super) fn is_anchored(model: &Model) -> bool {
    IS_BUILT
        && model.sections().any(|section| matches!(section.tag, Tag::AR | Tag::ARIMA | Tag::RIDGE))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shift {
    amount: f32,
    /// The running mean of errors over their scale.
    lean: f32,
    /// The lean that it set out to correct, or zero while it rests.
    correcting: f32,
}

impl Shift {
    /// Takes a one-step error. Returns whether that completes the evidence of a shift.
    pub fn follow(&mut self, error: f32, scale: &Scale, history: &mut History) -> bool {
        let Some(scale) = scale.get().filter(|&scale| scale > 0.0) else { return false };
        let size = within(error / scale, 2.0);
        approach(&mut self.lean, size, 1.0 / 128.0);
        let is_resting = self.lean * self.correcting <= 0.0;
        if is_resting {
            self.correcting = if self.lean.abs() > EVIDENCE { self.lean } else { 0.0 };
        }
        if self.correcting == 0.0 {
            return false;
        }
        let step = size * scale / 16.0;
        self.amount += step;
        history.lower(step);
        is_resting
    }

    /// A reading as the model is to see it.
    pub fn remove(&self, reading: f32) -> f32 {
        reading - self.amount
    }

    /// Turns the model's forecast into the series', within `min..=max`. The model has applied
    /// `min` itself, unless the `latest` value of its window is below that.
    #[inline(always)]
    pub fn restore(&self, forecast: &mut [f32], origin: f32, latest: f32, [min, max]: [f32; 2]) {
        let is_shifted = IS_BUILT && self.amount != 0.0;
        if is_shifted || latest < min || max < f32::MAX {
            for value in forecast {
                if is_shifted && (origin + (*value + self.amount)).is_finite() {
                    *value += self.amount;
                }
                *value = between(*value, min, max);
            }
        }
    }
}
