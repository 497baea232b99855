//! A seasonal profile: the usual change at each phase of a season.

use crate::float::{add, mul};
use crate::history::running::{approach, between, flushed, lesser, rate, within};
use bytemuck::{Pod, Zeroable, cast};

/// The seasons that a model has room for.
pub(super) const SEASONS: usize = 2;

/// The bits of a bin in which no reading has ever come, such as a night of an inverter: −0.
const UNOBSERVED: u32 = 1 << 31;

/// A season's length and how finely it is learned. All zeros is no season.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Season {
    /// The part of a season that one step takes, in 2⁻⁶⁴ths, so a period need not be whole.
    turn: [u32; 2],
    bins: u32,
    /// The seasons over which it forgets.
    memory: u32,
}

impl Season {
    pub(super) const NONE: Self = Self { turn: [0; 2], bins: 0, memory: 0 };

    /// A season of `length / step` steps, or none if that is under two.
    pub(super) fn new(length: u64, step: u64, most_bins: u32, memory: u32) -> Self {
        let period = length.checked_div(step).unwrap_or(0);
        if period < 2 {
            return Self::NONE;
        }
        // Long division, which spares a chip the code for 128 bits. Lengths are under 2⁶³.
        let (mut turn, mut rest) = (0_u64, step);
        for _ in 0..64 {
            let fits = rest << 1 >= length;
            (turn, rest) =
                (turn << 1 | u64::from(fits), (rest << 1) - if fits { length } else { 0 });
        }
        // Bins of a whole number of steps are all alike.
        let bins = period.div_ceil(period.div_ceil(most_bins.max(1).into()).max(1));
        Self { turn: cast(turn), bins: bins as u32, memory }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.bins == 0 || self.memory > 0
    }

    /// The whole seasons in so many steps.
    pub(super) fn whole_in(&self, steps: u32) -> u64 {
        (u64::from(steps) * u64::from(self.turn[1])) >> 32
    }

    pub(super) fn bins(&self) -> usize {
        self.bins as usize
    }

    /// The bin of each step from `tick` on, by the phase of the middle of the step.
    fn bins_from(&self, tick: u64) -> impl Iterator<Item = usize> {
        let (turn, bins) = (cast::<_, u64>(self.turn), u64::from(self.bins));
        let mut phase = tick.wrapping_mul(turn).wrapping_sub(turn / 2);
        core::iter::repeat_with(move || {
            phase = phase.wrapping_add(turn);
            (((phase >> 32) * bins) >> 32) as usize
        })
    }

    /// Sets the change of each step after `tick` to NaN if its bin is unobserved.
    #[cold]
    pub(super) fn mask_unobserved(&self, bins: &[f32], tick: u64, changes: &mut [f32]) {
        for (change, bin) in changes.iter_mut().zip(self.bins_from(tick.wrapping_add(1))) {
            if bins.get(bin).is_some_and(|bin| bin.to_bits() == UNOBSERVED) {
                *change = f32::NAN;
            }
        }
    }

    fn bins_per_step(&self) -> f32 {
        (self.turn[1] as f32 + self.turn[0] as f32 / 4_294_967_296.0) / 4_294_967_296.0
            * self.bins as f32
    }
}

/// All that is learned of a season but its bins, each of which holds a mean change for one step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Profile {
    /// The current bin, and the sum and number of the changes seen in it. A bin learns from them
    /// only once it is left, or it would seem to foresee what it has just been told.
    bin: u32,
    sum: f32,
    steps: u32,
    /// The bins left so far.
    visits: u32,
    /// The recent mean change by the profile, and by the readings.
    expected: f32,
    seen: f32,
    /// How much of the profile comes true, and the mean square of the profile.
    weight: f32,
    power: f32,
}

impl Profile {
    /// Moves on to a step, and returns its expected change. `outlier` is the largest usual error.
    pub fn enter(&mut self, season: &Season, bins: &mut [f32], tick: u64, outlier: f32) -> f32 {
        let bin = season.bins_from(tick).next().unwrap_or(0);
        if bin != self.bin as usize {
            self.leave(season, bins, outlier);
            (self.bin, self.sum, self.steps) = (bin as u32, 0.0, 0);
        }
        self.change(bins, bin)
    }

    /// Marks the current bin as unobserved, if it has never had a reading and `tick` leaves it.
    /// Returns whether it did.
    pub fn mark_unobserved(&self, season: &Season, bins: &mut [f32], tick: u64) -> bool {
        let is_empty = self.steps == 0 && season.bins_from(tick).next() != Some(self.bin as usize);
        let bin = bins.get_mut(self.bin as usize).filter(|bin| is_empty && **bin == 0.0);
        bin.map(|bin| *bin = f32::from_bits(UNOBSERVED)).is_some()
    }

    /// Whether the step that was entered is in an unobserved bin.
    pub fn is_unobserved(&self, bins: &[f32]) -> bool {
        bins.get(self.bin as usize).is_some_and(|bin| bin.to_bits() == UNOBSERVED)
    }

    /// Takes the change of the step that was entered, and returns what it expected.
    pub fn record(&mut self, bins: &mut [f32], change: f32) -> f32 {
        if let Some(bin) = bins.get_mut(self.bin as usize).filter(|bin| bin.to_bits() == UNOBSERVED)
        {
            *bin = 0.0;
        }
        self.sum += change;
        self.steps = self.steps.saturating_add(1);
        self.change(bins, self.bin as usize)
    }

    /// Adds a share of the expected change of each step after `tick`.
    pub fn add_changes(
        &self,
        season: &Season,
        bins: &[f32],
        tick: u64,
        share: f32,
        changes: &mut [f32],
    ) {
        let weight = share * self.weight;
        if weight > 0.0 {
            for (change, bin) in changes.iter_mut().zip(season.bins_from(tick.wrapping_add(1))) {
                *change = bins.get(bin).map_or(*change, |&own| add(*change, mul(weight, own)));
            }
        }
    }

    /// The mean change that it expects of a step, over the whole season.
    pub fn drift(&self, bins: &[f32]) -> f32 {
        self.weight * bins.iter().sum::<f32>() / bins.len().max(1) as f32
    }

    fn change(&self, bins: &[f32], bin: usize) -> f32 {
        bins.get(bin).map_or(0.0, |change| self.weight * change)
    }

    fn leave(&mut self, season: &Season, bins: &mut [f32], outlier: f32) -> Option<()> {
        let bin = bins.get_mut(self.bin as usize).filter(|_| self.steps > 0)?;
        let (steps, per_step) = (self.steps as f32, lesser(season.bins_per_step(), 1.0));
        let seasons = self.visits.checked_div(season.bins)?;
        let expected = *bin * steps * per_step;
        // A jump is believed only as it recurs, so that one alone leaves little trace.
        let error = within(self.sum * per_step - expected, outlier * per_step + 4.0 * bin.abs());
        if seasons > 0 {
            // The weight fits the shape over a 24th of the season: from bin to bin there may be
            // little but noise. It is normalised least mean squares, so no size of series matters.
            let smoothing = lesser(24.0 / season.bins as f32, 1.0);
            approach(&mut self.expected, expected, smoothing);
            approach(&mut self.seen, expected + error, smoothing);
            let Self { expected, seen, .. } = *self;
            let rate = rate(self.visits - season.bins + 1, season.bins.saturating_mul(2).max(192));
            approach(&mut self.power, expected * expected, rate);
            if self.power > 0.0 {
                let pull = rate * (seen - self.weight * expected) * (expected / self.power);
                // A season can grow, but one that seems to at first is only not yet learned.
                let most = if seasons < 4 { 1.0 } else { 2.0 };
                self.weight = between(self.weight + pull, 0.0, most);
            }
        }
        *bin = flushed(*bin + rate(seasons.saturating_add(1), season.memory) * error);
        self.visits = self.visits.checked_add(1).unwrap_or(u32::MAX / 2);
        Some(())
    }
}
