//! Prediction intervals that keep their coverage: adaptive conformal prediction on scaled errors.
//!
//! An interval is `value ± scale · mean · correction · tail`. The scale follows the size of
//! one-step errors, the mean is how much larger those of this step ahead are, and the tail belongs
//! to the level. Each miss raises the step's correction and each hit lowers it, in the ratio that
//! leaves the level's share of hits.

use crate::Model;
use crate::float::mul;
use crate::format::Tag;
use crate::history::running::{approach, between, greater, lesser, outlier, rate};
use crate::layout::Reader;
use bytemuck::{Pod, Zeroable};

/// The optional section that holds a model's [`Calibration`], then a count, and the mean
/// scaled error of that many of
/// [`tracked_steps`].
pub const CALIBRATION: Tag = Tag(*b"ivls");

/// One-step errors seen before there is an interval.
const FIRST_ERRORS: u32 = 12;
/// The scores over which a track's mean forgets.
const MEMORY: u32 = 48;
/// The share by which a miss raises a track's correction.
const GAIN: f32 = 0.08;
/// With [`Scale::MAX`], this keeps every width finite.
const MAX_MEAN: f32 = 1e5;

/// The running size of one-step errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Scale {
    recent: f32,
    usual: f32,
    errors: u32,
}

impl Scale {
    const MAX: f32 = 1e28;

    /// Takes the error of a one-step forecast. A reading that repeats the one before says little
    /// of how large errors are, and only counts towards having enough.
    pub(crate) fn push(&mut self, error: f32, is_repeat: bool) {
        self.errors = self.errors.saturating_add(1);
        if is_repeat {
            return;
        }
        let size = lesser(error.abs(), outlier(greater(self.recent, self.usual), Self::MAX));
        approach(&mut self.recent, size, rate(self.errors, 12));
        approach(&mut self.usual, size, rate(self.errors, 256));
        // A wild spell is over when it is over.
        self.usual = lesser(self.usual, 4.0 * self.recent);
    }

    /// Assigning it whole would link `memmove`, which is 1.5 KB on a Cortex-M.
    pub(crate) fn set(&mut self, to: &Self) {
        (self.recent, self.usual, self.errors) = (to.recent, to.usual, to.errors);
    }

    /// A mean absolute error, once there are enough errors.
    pub fn get(&self) -> Option<f32> {
        (self.errors >= FIRST_ERRORS).then_some(0.5 * (self.recent + self.usual))
    }
}

/// What validation says about a model's errors, whatever the level.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Calibration {
    /// The scale at the end of validation.
    pub scale: Scale,
    /// The errors that 1/2, 1/4, ... 1/1024 of them exceed, in mean absolute errors.
    pub tails: [f32; 10],
}

impl Calibration {
    /// For a model with no validation: logistic tails, which lie between normal and Laplace.
    pub const UNKNOWN: Self = Self {
        scale: Scale { recent: 0.0, usual: 0.0, errors: 0 },
        tails: [0.79, 1.40, 1.95, 2.48, 2.99, 3.49, 4.0, 4.5, 5.0, 5.5],
    };

    /// A model's calibration and means. A section that makes no sense counts as none.
    pub(crate) fn of<'a>(model: &Model<'a>) -> Option<(&'a Self, &'a [f32])> {
        let body = model.section(CALIBRATION)?;
        // As bits, the floats from zero to a bound are the integers up to that bound's.
        let mut rest = Reader(body);
        let calibration = rest.item()?;
        let count = rest.count()?;
        let is_sound = body.iter().all(|&word| word <= Scale::MAX.to_bits());
        is_sound.then_some((calibration, rest.items(count)?))
    }
}

/// The share of readings that intervals should hold, and the tail that goes with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub share: f32,
    tail: f32,
}

impl Level {
    pub fn new(share: f32, calibration: Option<&Calibration>) -> Self {
        let share = between(share, 0.01, 0.9999);
        let (mut misses, mut below, mut tail) = (1.0 - share, 0.0, 0.0);
        for &above in &calibration.unwrap_or(&Calibration::UNKNOWN).tails {
            tail = below + (above - below) * 2.0 * (1.0 - misses);
            if misses >= 0.5 {
                break;
            }
            (misses, below) = (2.0 * misses, above);
        }
        Self { share, tail: lesser(tail, 1e3) }
    }
}

/// The errors of one step ahead, and the one forecast that waits to be scored for it.
///
/// Forecasts from neighbouring origins err alike, so scoring one at a time loses little.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Track {
    /// The running mean of absolute errors over the scale at their origins.
    mean: f32,
    /// What hits and misses have made of it.
    correction: f32,
    expected: f32,
    /// The scale when `expected` was forecast, or zero if nothing waits.
    scale: f32,
    wait: u16,
    scores: u16,
}

/// The track of the forecast `index + 1` steps ahead. The first 32 steps have one each, and each
/// doubling after that has 16, so that a long horizon costs little.
const fn track_of(index: usize) -> usize {
    let shift = usize::BITS - (index >> 5).leading_zeros();
    16 * shift as usize + (index >> shift)
}

/// The steps ahead, counted from zero, at which errors are measured.
pub fn tracked_steps(horizon: usize) -> impl Iterator<Item = usize> {
    let next = |&index: &usize| Some(index + (1 << (usize::BITS - (index >> 5).leading_zeros())));
    core::iter::successors(Some(0), next).take_while(move |&index| index < horizon)
}

impl Track {
    pub const fn count(horizon: usize) -> usize {
        track_of(horizon.saturating_sub(1)) + 1
    }

    fn score(&mut self, error: f32, level: Level) {
        let size = error.abs() / self.scale;
        if !size.is_finite() {
            return;
        }
        self.scores = self.scores.checked_add(1).unwrap_or(MEMORY as u16);
        let is_miss = size > self.multiplier() * level.tail;
        let pull = if is_miss { level.share } else { level.share - 1.0 };
        // 1 + x + x²/2 is close to exp(x), with which the pulls cancel at the level.
        let x = pull * GAIN;
        self.correction = between(self.correction * (1.0 + x * (1.0 + 0.5 * x)), 0.25, 16.0);
        let size = lesser(size, 8.0 * self.mean);
        approach(&mut self.mean, size, rate(u32::from(self.scores) + 2, MEMORY));
        // A long run of exact forecasts must not leave it too far to climb back.
        self.mean = between(self.mean, 0.125, MAX_MEAN);
    }

    fn multiplier(&self) -> f32 {
        mul(self.mean, self.correction)
    }
}

/// The readings that show a calibrated model how large its errors are at present.
pub(crate) const WARM_UP: u16 = 48;

/// Starts tracks from the means that a model's validation gave, as far as there are any. The steps
/// past those sit out the warm-up, whose few errors would only make their widening ragged.
pub(crate) fn start(tracks: &mut [Track], means: &[f32]) {
    let wait = if means.is_empty() { 0 } else { WARM_UP };
    tracks.fill(Track { correction: 1.0, wait, ..Track::zeroed() });
    for (track, &mean) in tracks.iter_mut().zip(means) {
        (track.mean, track.scores, track.wait) = (between(mean, 0.125, MAX_MEAN), MEMORY as u16, 0);
    }
}

/// Drops the forecasts that wait to be scored.
pub(crate) fn interrupt(tracks: &mut [Track]) {
    for track in tracks {
        (track.wait, track.scale) = (0, 0.0);
    }
}

/// Scores the forecasts that were made for this reading, and keeps new ones in their place.
/// `get_error` gives the reading's error from a forecast of it, or NaN for a gap.
pub(crate) fn advance(
    tracks: &mut [Track],
    get_error: impl Fn(f32) -> f32,
    forecast: &[f32],
    scale: &Scale,
    level: Level,
) {
    let scale = scale.get().unwrap_or(0.0);
    let (mut nearer, mut nearer_steps) = (1.0, 1);
    for (track, index) in tracks.iter_mut().zip(tracked_steps(forecast.len())) {
        let steps = index + 1;
        if track.scores == 0 {
            // Until it is measured, an error grows with the root of the steps, as in a random walk.
            let growth = (3 * steps + nearer_steps) as f32 / (steps + 3 * nearer_steps) as f32;
            track.mean = nearer * growth;
        }
        track.wait = track.wait.saturating_sub(1);
        if track.wait == 0 {
            let has_scored = track.scale > 0.0;
            track.score(get_error(track.expected), level);
            // Resting now and then keeps a step of a whole season from seeing one phase only.
            let rests = has_scored && index > 0 && track.scores % 3 == 0;
            (track.scale, track.wait) = if rests { (0.0, 1) } else { (scale, steps as u16) };
            track.expected = forecast.get(index).copied().unwrap_or_default();
        }
        (nearer, nearer_steps) = (track.mean, steps);
    }
}

/// The half-widths of one forecast's intervals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Widths<'a> {
    tracks: &'a [Track],
    unit: f32,
    gaps: usize,
    horizon: usize,
}

impl<'a> Widths<'a> {
    /// `gaps` is the number of steps since the last reading, which each forecast is further by.
    pub fn new(
        tracks: &'a [Track],
        scale: &Scale,
        level: Level,
        gaps: u32,
        horizon: usize,
    ) -> Option<Self> {
        Some(Self { tracks, unit: scale.get()? * level.tail, gaps: gaps as usize, horizon })
    }

    pub fn get(&self, index: usize) -> Option<f32> {
        let index = index.saturating_add(self.gaps);
        let (track, unit) = match self.tracks.get(track_of(index)) {
            Some(track) => (track, self.unit),
            None => (self.tracks.last()?, self.extrapolate_unit(index)),
        };
        Some(mul(unit, track.multiplier()))
    }

    /// Past the last track, the width grows with the square root of the steps.
    #[cold]
    fn extrapolate_unit(&self, index: usize) -> f32 {
        let ratio = (index as f32 + 1.0) / self.horizon as f32;
        // Halving the exponent gives the square root, at most 6% too large.
        self.unit * f32::from_bits((ratio.to_bits() >> 1) + (127 << 22))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tracked_step_is_the_first_of_its_track() {
        for horizon in [1, 24, 32, 33, 64, 65, 288, 10_000] {
            assert!(tracked_steps(horizon).map(track_of).eq(0..Track::count(horizon)));
        }
        assert_eq!((Track::count(24), Track::count(10_000)), (24, 164));
    }

    #[test]
    fn tails_are_interpolated_between_halvings() {
        let tail = |share| Level::new(share, None).tail;
        assert_eq!((tail(0.25), tail(0.5), tail(0.75)), (0.395, 0.79, 1.4));
        assert!((tail(0.95) - 2.68).abs() < 0.01 && tail(0.9999) > tail(0.999));
    }
}
