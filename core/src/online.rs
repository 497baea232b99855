//! A model that starts from nothing and learns with each sample.
//!
//! It forecasts changes. Seasonal profiles explain what they can of each change, and an
//! autoregression on recent changes and on the distance from smoothed levels explains the rest.
//! It moves away from persistence only as far as its record earns.

mod dynamics;
mod file;
mod season;
mod trust;

pub use file::{File, seasons};
pub use season::Season;

use crate::clock::Clock;
use crate::float::{add, mul};
use crate::history::running::{approach, flushed, lesser, outlier, rate, within};
use crate::layout::{Arena, Reader, words};
use crate::member::{Input, Method, Needs};
use bytemuck::{Pod, Zeroable};
use dynamics::{Learner, Recent};
use season::{Profile, SEASONS};
use trust::{Discount, TRIED, Trust};

/// Larger changes count as this, so that their squares stay finite.
const FAR: f32 = 1e15;
/// After more gaps than this, the next reading only sets the level.
const SHORT_GAP: u16 = 3;

/// A series whose daily gap begins within this many mean changes of its lower bound is at that
/// bound during the gap, as an inverter is at night.
pub const SWITCH_OFF_CHANGES: f32 = 3.0;

/// The section holds its seasons, shortest first.
pub(crate) struct Online<'a>(&'a [Season; SEASONS]);

type Bins<'a> = [&'a mut [f32]; SEASONS];

/// The seasons' [`Bins`] follow this.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    clock: Clock,
    /// The running mean absolute error, and the number of errors in it.
    scale: f32,
    errors: u32,
    /// The running mean absolute change: the error of persistence.
    pace: f32,
    /// The changes for which its errors have dwarfed those, as when a series shrinks.
    dwarfed: u32,
    /// The gaps since the last reading.
    gaps: u16,
    /// Whether a bin of the short season has ever been marked as unobserved.
    has_unobserved: u16,
    /// The expected movement in those gaps that their imputed values lack.
    unseen: f32,
    recent: Recent,
    learner: Learner,
    trust: Trust,
    discount: Discount,
    profiles: [Profile; SEASONS],
}

impl<'a> Method<'a> for Online<'a> {
    fn view(body: &mut Reader<'a>) -> Option<Self> {
        body.item().map(Self)
    }

    fn is_sound(&self) -> bool {
        self.0.iter().all(Season::is_sound)
    }

    fn needs(&self, _horizon: usize) -> Needs {
        let bins = self.0.iter().map(Season::bins);
        Needs { state: bins.fold(words::<State>(1), usize::saturating_add), ..Needs::window(2) }
    }

    fn has_profiles(&self) -> bool {
        self.0.iter().any(|season| season.bins() > 0)
    }

    fn learn(&self, input: &Input, state: &mut [u32], _: &mut [u32]) -> Option<()> {
        let mut arena = Arena(state);
        let state: &mut State = arena.item()?;
        let [short, long] = self.0;
        let mut bins: Bins = [arena.items(short.bins())?, arena.items(long.bins())?];
        // A history of one reading is a start, or a restart after an unknown time.
        let &[.., before, latest] = input.history else {
            state.restart(&mut bins);
            state.clock.advance(input.time, input.step);
            return Some(());
        };
        let tick = state.clock.advance(input.time, input.step);
        if let Some(tick) = tick.filter(|_| state.gaps > 0) {
            state.has_unobserved |=
                u16::from(state.profiles[0].mark_unobserved(short, bins[0], tick));
        }
        let profiled = tick.map_or(0.0, |tick| state.enter(self.0, &mut bins, tick));
        // A phase that never has readings is cut out of the series.
        if input.is_gap() && tick.is_some() && state.profiles[0].is_unobserved(bins[0]) {
            return Some(());
        }
        let change = within(latest - before, FAR);
        if input.is_gap() || state.gaps > SHORT_GAP {
            state.coast(profiled, input.is_gap().then_some(change));
            return Some(());
        }
        if tick.is_some() {
            let profiles = state.profiles.iter_mut().zip(&mut bins);
            profiles.fold(change - state.unseen, |rest, (profile, bins)| {
                rest - profile.record(bins, rest)
            });
        }
        state.learn(profiled, change);
        // A night or a weekend can be that quiet. After longer, the series is another one.
        if short.whole_in(state.dwarfed) >= 3 {
            let clock = state.clock;
            bytemuck::write_zeroes(state);
            state.clock = clock;
            bins.iter_mut().for_each(|bins| bins.fill(0.0));
        }
        Some(())
    }

    fn predict(&self, input: &Input, state: &[u32], _: &mut [u32], out: &mut [f32]) -> Option<()> {
        let mut reader = Reader(state);
        let state: &State = reader.item()?;
        out.fill(0.0);
        let mut drift = 0.0;
        if let Some(tick) = state.clock.tick() {
            if state.has_unobserved != 0 {
                let [short, _] = self.0;
                short.mask_unobserved({ reader }.items(short.bins())?, tick, out);
            }
            for (season, profile) in self.0.iter().zip(&state.profiles) {
                let (bins, share) = (reader.items(season.bins())?, state.discount.kept());
                profile.add_changes(season, bins, tick, share, out);
                drift += if out.len() > TRIED { share * profile.drift(bins) } else { 0.0 };
            }
        }
        let latest = *input.history.last()?;
        match state.has_unobserved {
            0 => state.integrate::<false>(latest, drift, input.floor, out),
            _ => state.integrate::<true>(latest, drift, input.floor, out),
        }
        Some(())
    }
}

impl State {
    /// Turns the seasonal changes in `out` into a forecast from `latest`. `drift` is their mean.
    #[inline(always)]
    fn integrate<const IS_MASKED: bool>(
        &self,
        mut latest: f32,
        drift: f32,
        floor: f32,
        out: &mut [f32],
    ) {
        let (mut forecast, mut moved, mut recent) = (latest, self.unseen, self.recent);
        let (weights, damping, mut left) = (self.learner.weights(), self.trust.damping(), 1.0);
        for (step, (value, trust)) in out.iter_mut().zip(self.trust.by_step()).enumerate() {
            // A step that is cut out is masked as NaN. The value holds through it, unless the
            // sensor switched off on its way to the floor.
            if IS_MASKED && value.is_nan() {
                if forecast - floor <= SWITCH_OFF_CHANGES * self.pace {
                    (latest, forecast) = (latest + (floor - forecast), floor);
                }
                *value = forecast;
                continue;
            }
            let mut change = recent.next(weights);
            if step < TRIED {
                moved = add(moved, add(*value, change));
                forecast = add(latest, mul(trust, moved));
            } else {
                // No trial has gone this far, and the weights may not be stable. So all fades away
                // but the round of the seasons, which has earned a weight of its own.
                left = flushed(left * damping);
                change = flushed(change * left);
                forecast += *value - drift + trust * (left * drift + change);
            }
            recent.shift(change);
            *value = forecast;
        }
    }

    fn restart(&mut self, bins: &mut Bins) {
        if !self.clock.lose_phase() {
            self.profiles = Zeroable::zeroed();
            bins.iter_mut().for_each(|bins| bins.fill(0.0));
        }
        (self.recent, self.gaps, self.unseen) = Zeroable::zeroed();
        self.trust.interrupt();
    }

    /// Only this much of an error is learned from. The rest is a jump in level.
    fn outlier(&self) -> f32 {
        outlier(self.scale, FAR)
    }

    /// Moves the profiles on to a step, and returns the change that they expect of it.
    fn enter(&mut self, seasons: &[Season; SEASONS], bins: &mut Bins, tick: u64) -> f32 {
        let outlier = self.outlier();
        let profiles = self.profiles.iter_mut().zip(seasons).zip(bins);
        profiles.map(|((profile, season), bins)| profile.enter(season, bins, tick, outlier)).sum()
    }

    /// The change to expect from the seasons, and from the autoregression.
    fn expect(&self, profiled: f32) -> (f32, f32) {
        (self.discount.kept() * profiled, within(self.recent.next(self.learner.weights()), FAR))
    }

    /// Takes a step that teaches nothing: a gap, or the reading that ends a long one. For a gap,
    /// `imputed_change` is the change that the window already shows.
    fn coast(&mut self, profiled: f32, imputed_change: Option<f32>) {
        let (seasonal, own) = self.expect(profiled);
        let own = if (self.gaps as usize) < TRIED { own } else { 0.0 };
        self.recent.push(own);
        self.trust.interrupt();
        let unseen = self.unseen + seasonal + own;
        (self.gaps, self.unseen) = match imputed_change {
            Some(change) => (self.gaps.saturating_add(1), within(unseen - change, FAR)),
            None => (0, 0.0),
        };
    }

    /// Takes the change since the last reading.
    fn learn(&mut self, profiled: f32, change: f32) {
        let ((seasonal, own), outlier) = (self.expect(profiled), self.outlier());
        let error = change - self.unseen - (seasonal + own);
        let kept = within(error, outlier);
        // A repeat says little of how large errors are, and exact forecasts of a series that moves
        // must not shrink the scale to nothing.
        if change != 0.0 {
            self.errors = self.errors.saturating_add(1);
            let size = lesser(kept.abs() + change.abs() / 64.0, outlier);
            approach(&mut self.scale, size, rate(self.errors, 64));
            approach(&mut self.pace, lesser(change.abs(), outlier), rate(self.errors, 64));
            let is_dwarfed = self.scale > 4.0 * self.pace;
            self.dwarfed = if is_dwarfed { self.dwarfed.saturating_add(1) } else { 0 };
        }
        self.discount.learn(profiled, self.learner.weights(), kept, self.scale);
        self.learner.learn(&self.recent, kept, self.scale);
        self.recent.push(own + kept);
        if self.dwarfed == 1 {
            self.recent = Recent::zeroed();
        }
        let weights = self.learner.weights();
        self.trust.score(change, error, seasonal + self.unseen, &self.recent, weights);
        (self.gaps, self.unseen) = (0, 0.0);
    }
}
