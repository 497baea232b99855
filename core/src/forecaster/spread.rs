//! The textbook interval of an ensemble: its members' mean ± z standard deviations.
//!
//! It shows how far the members disagree, which is mostly far less than how far they err.

use super::{Forecaster, Head};
use crate::layout::Reader;
use core::f32::consts::FRAC_1_SQRT_2;

impl Forecaster<'_> {
    /// The spread of its members in the forecast that the latest [`observe`](Self::observe) made.
    /// `None` if it has only one member, or has observed nothing since it was started or restored.
    pub fn spread(&self) -> Option<Spread<'_>> {
        let head: &Head = Reader(self.state).item()?;
        let rows = self.model.member_forecasts(self.scratch)?;
        let (horizon, shift) = (self.model.horizon(), -head.shift.remove(0.0));
        (self.has_scratch && head.has_forecast != 0).then(|| Spread {
            rows,
            horizon,
            shift,
            deviations: deviations(self.level.share),
        })
    }
}

/// Every member's forecast of the steps ahead.
#[derive(Clone, Copy, Debug)]
pub struct Spread<'a> {
    /// Each member's forecast in turn.
    rows: &'a [f32],
    horizon: usize,
    /// Added to each of those to give an offset from the model's origin.
    shift: f32,
    deviations: f32,
}

impl Spread<'_> {
    /// The ends of the interval `index + 1` steps ahead, as offsets from the model's
    /// [origin](crate::Model::origin).
    pub fn get(&self, index: usize) -> Option<(f32, f32)> {
        let values = crate::join::column(self.rows, self.horizon, index);
        let count = values.clone().count() as f32;
        let mean = values.clone().fold(0.0, |sum, value| sum + value) / count;
        let squares = values.fold(0.0, |sum, value| sum + (value - mean) * (value - mean));
        let (centre, width) = (mean + self.shift, self.deviations * libm::sqrtf(squares / count));
        Some((centre - width, centre + width)).filter(|(low, high)| (high - low).is_finite())
    }
}

/// The z within which a normal distribution has this share, by bisection.
fn deviations(level: f32) -> f32 {
    let (mut z, mut step) = (4.0, 2.0);
    for _ in 0..22 {
        z += if libm::erff(z * FRAC_1_SQRT_2) < level { step } else { -step };
        step *= 0.5;
    }
    z
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_the_textbook_one() {
        let rows = &[8.0, 1.0, 12.0, 1.0];
        let spread = Spread { rows, horizon: 2, shift: 100.0, deviations: deviations(0.95) };
        let (low, high) = spread.get(0).unwrap();
        assert!((low - 106.08).abs() < 1e-3 && (high - 113.92).abs() < 1e-3);
        assert_eq!((spread.get(1), spread.get(2)), (Some((101.0, 101.0)), None));
    }
}
