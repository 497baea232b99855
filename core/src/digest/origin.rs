//! Looking ahead from one step: the inputs that differ for each step that is forecast.

use super::calendar::Dials;
use super::gauge::Gauge;
use super::profile::{Profile, Season};
use super::summary::MAX_SEASONS;
use crate::float::{add, mul};
use crate::layout::copy;
use crate::net::{Scaling, UNIT, feature};

/// A [`Summary`](super::Summary) at one step, ready to look ahead from it.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// What the outputs mean.
    pub scaling: Scaling,
    /// One over the spread.
    pub(super) factor: f32,
    pub(super) reach: u32,
    pub(super) dials: Dials,
    pub(super) seasons: &'a [Season],
    pub(super) profiles: &'a [Profile],
    /// Each season's bins in turn.
    pub(super) values: &'a [f32],
    pub(super) gauges: [Gauge; 2],
}

impl Origin<'_> {
    /// Writes the first inputs, which say what is known of the step `ahead`, counted from one.
    pub fn aim(&self, ahead: u32, inputs: &mut [i16]) -> Option<()> {
        let mut rows = [[0]; MAX_SEASONS];
        let rows = rows.get_mut(..self.seasons.len())?;
        self.expect(ahead, 1, rows)?;
        self.aim_with(ahead, rows, 0, inputs)
    }

    /// The same, for the step `at` in rows that [`expect`](Self::expect) has written.
    #[inline(always)]
    pub(super) fn aim_with<const STEPS: usize>(
        &self,
        ahead: u32,
        rows: &[[i16; STEPS]],
        at: usize,
        inputs: &mut [i16],
    ) -> Option<()> {
        let ([sine, cosine, distance], rest) = inputs.split_first_chunk_mut()?;
        [*sine, *cosine] = self.dials.time_of_day(ahead);
        // Near steps differ more from each other than far ones do.
        let curve = ahead.wrapping_add(self.reach / 4);
        *distance = ahead.wrapping_mul(2 * UNIT as u32).checked_div(curve)? as i16;

        let [spread, seasons @ ..] = rows else { return Some(()) };
        let ([by_spread, by_height], usual) = (&self.gauges, seasons.first()?);
        let (first, rest) = rest.split_first_chunk_mut()?;
        let (second, rest) = rest.split_first_chunk_mut()?;
        (*first, *second) = (by_spread.read(*spread.get(at)?), by_height.read(*usual.get(at)?));
        for (input, season) in rest.iter_mut().zip(seasons) {
            *input = *season.get(at)?;
        }
        Some(())
    }

    /// Writes a row for each season, with its inputs for `count` steps from the step `first` ahead.
    #[inline(never)]
    pub(super) fn expect<const STEPS: usize>(
        &self,
        first: u32,
        count: usize,
        rows: &mut [[i16; STEPS]],
    ) -> Option<()> {
        // The first row is of distances, and the others of values.
        let (mut values, mut before, mut zero) = (self.values, &[0; STEPS], 0.0);
        for ((season, profile), row) in self.seasons.iter().zip(self.profiles).zip(rows) {
            let values = values.split_off(..season.values())?;
            if !profile.is_ready(season) {
                copy(row, before);
            } else {
                let (mut ahead, mut steps) = (first, row.get_mut(..count)?);
                while !steps.is_empty() {
                    let (is_weekend, run) = match season.has_weekends() {
                        true => self.dials.like_days(ahead, steps.len()),
                        false => (false, steps.len()),
                    };
                    let (bins, own) =
                        (season.set(values, is_weekend)?, steps.split_off_mut(..run)?);
                    profile.read_each(season, bins, ahead, own, |it| self.size(add(it, -zero)))?;
                    ahead = ahead.wrapping_add(run as u32);
                }
            }
            (before, zero) = (row, self.scaling.latest);
        }
        Some(())
    }

    /// Forecasts `latest + profile(step) − profile(now)`, by the profile that keeps weekends apart
    /// if there is one, or else by the first.
    #[cold]
    pub(super) fn follow_profile(&self, forecast: &mut [f32]) -> Option<()> {
        let index = self.seasons.iter().position(Season::has_weekends).unwrap_or(1);
        let (season, profile) = (self.seasons.get(index)?, self.profiles.get(index)?);
        let start =
            self.seasons.iter().take(index).map(Season::values).fold(0, usize::wrapping_add);
        let values = self.values.get(start..)?.get(..season.values())?;
        let [now, ..] = profile.expected;
        for (ahead, value) in (1..=u32::MAX).zip(forecast) {
            let bins = season.set(values, self.dials.like_days(ahead, 1).0)?;
            *value = self.scaling.latest + (profile.read_step(season, bins, ahead)? - now);
        }
        Some(())
    }

    /// A value as an input.
    #[inline(always)]
    pub(super) fn input(&self, value: f32) -> i16 {
        self.size(add(value, -self.scaling.latest))
    }

    /// A distance as an input.
    #[inline(always)]
    pub(super) fn size(&self, distance: f32) -> i16 {
        feature(mul(distance, self.factor))
    }
}
