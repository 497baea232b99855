//! The range that forecasts and intervals are clamped to. All values are centered.
//!
//! A bound that the user fixed always holds. One that was inferred holds until a reading exceeds
//! it. An untrained model with no bounds infers zero, once readings have rested there and risen.

use crate::Model;
use crate::format::Bounds;

/// Bits of the state: what the accepted readings have shown.
const MIN_EXCEEDED: u8 = Bounds::FIXED_MIN as u8;
const MAX_EXCEEDED: u8 = Bounds::FIXED_MAX as u8;
const RESTED_AT_MIN: u8 = 4;
const ROSE_FROM_MIN: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct BoundTracker {
    min: f32,
    max: f32,
    /// The bits of the state that lift a bound.
    lifting_bits: u8,
    /// The bits of the state that `min` needs.
    required_bits: u8,
}

impl BoundTracker {
    pub fn new(model: &Model, is_trained: bool) -> Self {
        let (min, bounds) = (model.series.floor, model.bounds);
        let infers_zero = min == f32::MIN && bounds.is_none() && !is_trained;
        let Bounds { max, flags } = *bounds.unwrap_or(&Bounds::NONE);
        Self {
            min: if infers_zero { 0.0 - model.origin() } else { min },
            max,
            lifting_bits: !flags as u8,
            required_bits: if infers_zero { ROSE_FROM_MIN } else { 0 },
        }
    }

    /// Updates `state` with an accepted `reading`.
    pub fn update_state(&self, state: &mut u8, reading: f32, is_repeat: bool) {
        if reading > self.min {
            *state |= (*state & RESTED_AT_MIN) << 1;
        } else if reading < self.min {
            *state |= MIN_EXCEEDED;
        } else if is_repeat {
            *state |= RESTED_AT_MIN;
        }
        if reading > self.max {
            *state |= MAX_EXCEEDED;
        }
    }

    /// The state that corresponds to the `lowest` reading, which saved state version 1 kept.
    pub fn migrate_state(&self, lowest: f32) -> u8 {
        let has_met_min = if lowest == self.min { RESTED_AT_MIN | ROSE_FROM_MIN } else { 0 };
        if lowest < self.min { MIN_EXCEEDED } else { has_met_min }
    }

    /// The minimum and the maximum that hold in `state`.
    #[inline(always)]
    pub fn get_range(&self, state: u8) -> [f32; 2] {
        let lifted = state & self.lifting_bits;
        let has_min = lifted & MIN_EXCEEDED == 0 && self.required_bits & !state == 0;
        let has_max = lifted & MAX_EXCEEDED == 0;
        [if has_min { self.min } else { f32::MIN }, if has_max { self.max } else { f32::MAX }]
    }
}
