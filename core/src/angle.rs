//! Directions in degrees, as a continuous series that any model can forecast.
//!
//! Each reading is unwrapped to within 180° of the previous value. When the result is more than
//! 270° from the series' center, the window moves by a full turn. That hysteresis keeps values in
//! the trained range, with no discontinuity for a direction that hovers opposite the center.

use bytemuck::{Pod, Zeroable};

const TURN: f32 = 360.0;

/// The body of the [`Tag::ANGLE`](crate::format::Tag::ANGLE) section.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct AngleRange {
    /// The circular mean of the training readings.
    pub center: f32,
    /// Forecasts are in `start..start + 360`.
    pub start: f32,
}

impl AngleRange {
    pub(crate) fn validate(&self) -> bool {
        self.center.abs() <= TURN && self.start.abs() <= TURN
    }

    /// The angle that equals `degrees` modulo 360, in the range of forecasts.
    pub fn wrap_degrees(&self, degrees: f32) -> f32 {
        wrap_from(degrees, self.start)
    }

    /// The angle that equals `degrees` modulo 360 and is nearest to `previous`, or to the center.
    pub fn unwrap_degrees(&self, degrees: f32, previous: Option<f32>) -> f32 {
        wrap_from(degrees, previous.unwrap_or(self.center) - 0.5 * TURN)
    }

    /// What to subtract from a window that ends in the unwrapped `latest`: zero or a full turn.
    pub fn get_rebase(&self, latest: f32) -> f32 {
        let distance = latest - self.center;
        if distance.abs() > 0.75 * TURN { TURN.copysign(distance) } else { 0.0 }
    }
}

/// The signed difference of two angles, in `-180..180`, given their plain `difference`.
pub fn wrap_difference(difference: f32) -> f32 {
    wrap_from(difference, -0.5 * TURN)
}

/// `degrees` modulo 360, in `start..start + 360`. NaN stays NaN.
fn wrap_from(degrees: f32, start: f32) -> f32 {
    let wrapped = degrees - TURN * libm::floorf((degrees - start) / TURN);
    // Rounding can reach the end of the range, or leave it if `degrees` is vast.
    if wrapped < start || wrapped >= start + TURN { start } else { wrapped }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_wrap_and_unwrap_around_north() {
        let range = AngleRange { center: 10.0, start: 0.0 };
        let wrapped = [-5.0, 360.0, 725.0, -1e-9].map(|degrees| range.wrap_degrees(degrees));
        assert_eq!(wrapped, [355.0, 0.0, 5.0, 0.0]);
        assert_eq!(range.unwrap_degrees(355.0, None), -5.0);
        assert_eq!(range.unwrap_degrees(5.0, Some(270.0)), 365.0);
        assert_eq!(
            [-265.0, 275.0, 285.0].map(|value| range.get_rebase(value)),
            [-360.0, 0.0, 360.0]
        );
        assert_eq!(wrap_difference(355.0 - 5.0), -10.0);
    }
}
