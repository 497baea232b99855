//! The digest itself: recent lags, slow levels and seasonal profiles, as a network's inputs.

use super::calendar::{Calendar, Dials};
use super::gauge::Gauge;
use super::origin::Origin;
use super::profile::{Lesson, Profile, Season};
use crate::clock::Clock;
use crate::history::running::{approach, outlier, rate, within};
use crate::layout::{Arena, Reader, last, words};
use crate::member::Input;
use crate::net::{Scaling, UNIT, feature};
use crate::{LocalTime, Step};
use bytemuck::{Pod, Zeroable};

/// Each level remembers four times as long as the one before.
const LEVELS: usize = 4;
/// The most seasons that a summary may have.
pub(super) const MAX_SEASONS: usize = 8;
/// Further than this from its level, a reading would overflow the sums.
const FAR: f32 = 1e15;

/// What a summary is made of. Its seasons and its lags follow it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// The steps that the fastest level remembers.
    pub memory: u32,
    /// The offset below which the series never goes, or `f32::MIN`.
    pub floor: f32,
    /// The cycles that it reads when samples have times.
    pub calendar: Calendar,
    /// The steps that it forecasts.
    pub reach: u16,
    /// The side inputs that it reads.
    pub features: u16,
    /// The number of [`Season`]s: none, or from two to eight. The first holds the distance of the
    /// readings from the second, which is the usual round. A later one that has not come round yet
    /// copies the one before it.
    pub seasons: u16,
    /// The number of pools of recent readings. Each is a u16: how many steps it averages, going
    /// back from the one before the latest.
    pub pools: u16,
}

/// What a summary is told of one step.
#[derive(Clone, Copy, Debug)]
pub struct Past<'a> {
    /// The offsets up to this step, oldest first, with gaps filled.
    pub history: &'a [f32],
    /// Whether this step is a gap.
    pub is_gap: bool,
    /// Its time.
    pub time: Option<LocalTime>,
    /// The series' step.
    pub step: Step,
    /// Its side inputs.
    pub features: &'a [f32],
}

impl<'a> From<&Input<'a>> for Past<'a> {
    fn from(input @ &Input { history, time, step, features, .. }: &Input<'a>) -> Self {
        Self { history, is_gap: input.is_gap(), time, step, features }
    }
}

/// What a run of a summary's inputs tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The step's time of day, or the time of year.
    Date,
    /// How far ahead the step is.
    Distance,
    /// How far the series has lately been from its usual round, scaled to suit the step.
    Departures,
    /// What each season expects of the step.
    Seasons,
    /// How near the floor the series is.
    Floor,
    /// The side inputs.
    Side,
    /// The change from each pool of recent readings to the one before it.
    Lags,
    /// What each season expected of the latest steps.
    Expected,
    /// The two quicker levels.
    Levels,
    /// The two slower ones, which the time of year swings about. A model that does not read that
    /// goes without: after a shift they would pull it back for thousands of steps.
    SlowLevels,
}

/// Each season's [`Profile`] follows this, and then each one's bins.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    clock: Clock,
    readings: u32,
    /// The running mean of about four readings.
    lately: f32,
    levels: [f32; LEVELS],
    /// The mean distance from the fastest level.
    scale: f32,
}

/// A view of a [`Shape`], its seasons and its pools. Training and forecasting both run on it.
#[derive(Clone, Copy, Debug)]
pub struct Summary<'a> {
    shape: &'a Shape,
    seasons: &'a [Season],
    pools: &'a [u16],
}

impl<'a> Summary<'a> {
    /// Reads the start of a digest's section.
    pub fn new(words: &'a [u32]) -> Option<Self> {
        Self::take(&mut Reader(words)).filter(Self::is_sound)
    }

    pub(super) fn take(body: &mut Reader<'a>) -> Option<Self> {
        let shape: &Shape = body.item()?;
        Some(Self {
            shape,
            seasons: body.items(shape.seasons.into())?,
            pools: body.items(shape.pools.into())?,
        })
    }

    pub(super) fn is_sound(&self) -> bool {
        matches!(self.seasons.len(), 0 | 2..=MAX_SEASONS)
            && self.seasons.iter().all(Season::is_sound)
            && self.pools.iter().all(|&pool| pool > 0)
    }

    /// Its inputs in order, and how many each group has.
    #[inline(always)]
    pub fn groups(&self) -> [(Group, usize); 11] {
        let seasons = self.seasons.len().saturating_sub(1);
        let yearly = if self.shape.calendar.has_year() { 2 } else { 0 };
        [
            (Group::Date, 2),
            (Group::Distance, 1),
            (Group::Departures, if seasons > 0 { 2 * Gauge::INPUTS } else { 0 }),
            (Group::Seasons, seasons),
            (Group::Floor, 1),
            (Group::Side, self.features()),
            (Group::Lags, self.pools.len()),
            (Group::Expected, 3 * seasons),
            (Group::Levels, 2),
            (Group::SlowLevels, yearly),
            (Group::Date, yearly),
        ]
    }

    /// The number of inputs that it gives.
    pub fn width(&self) -> usize {
        self.groups().iter().map(|(_, inputs)| inputs).sum()
    }

    /// The number of inputs that [`Origin::aim`] writes.
    pub(super) fn aimed(&self) -> usize {
        self.groups().iter().take(4).map(|(_, inputs)| inputs).sum()
    }

    /// The readings that it looks at.
    pub fn window(&self) -> usize {
        self.pools.iter().fold(1_usize, |steps, &pool| steps.saturating_add(pool.into())).max(2)
    }

    /// The words of state that it keeps. They start as zeros.
    pub fn state_words(&self) -> usize {
        self.seasons.iter().map(Season::state_words).fold(words::<State>(1), usize::saturating_add)
    }

    pub(super) fn seasons(&self) -> usize {
        self.seasons.len()
    }

    pub(super) fn features(&self) -> usize {
        self.shape.features.into()
    }

    pub(super) fn reach(&self) -> usize {
        self.shape.reach.into()
    }

    /// Takes the next step.
    pub fn learn(&self, past: &Past, memory: &mut [u32]) -> Option<()> {
        // A history of one reading is a start, or a restart after an unknown time.
        if past.history.len() == 1 && !Arena(memory).item::<State>()?.clock.lose_phase() {
            memory.fill(0);
        }
        let mut memory = Arena(memory);
        let state: &mut State = memory.item()?;
        let profiles: &mut [Profile] = memory.items(self.seasons.len())?;

        // One wild reading must not leave its mark for months.
        let ([level, ..], latest) = (state.levels, *past.history.last()?);
        let distance = within(latest - level, 4.0 * outlier(state.scale, FAR));
        let value = if state.readings == 0 { within(latest, FAR) } else { level + distance };
        state.readings = state.readings.saturating_add((!past.is_gap).into());
        let rate =
            |memory: u32| if past.is_gap { 0.0 } else { rate(state.readings, memory.max(1)) };
        approach(&mut state.lately, value, rate(4));
        let mut steps = self.shape.memory;
        for level in &mut state.levels {
            approach(level, value, rate(steps));
            steps = steps.saturating_mul(4);
        }
        let [level, ..] = state.levels;
        approach(
            &mut state.scale,
            (value - level).abs(),
            rate(self.shape.memory.saturating_mul(16)),
        );

        let tick = state.clock.advance(past.time, past.step)?;
        let (Some((of_spread, seasons)), Some((spread, profiles))) =
            (self.seasons.split_first(), profiles.split_first_mut())
        else {
            return Some(());
        };
        let is_weekend = self.shape.calendar.is_weekend(past.time);
        let mut lesson = Lesson { tick, value, is_gap: past.is_gap, is_weekend };
        let rates = [rate(4), rate(self.shape.memory)];
        let (spreads, mut expected) = (memory.items(of_spread.values())?, value);
        for (season, profile) in seasons.iter().zip(&mut *profiles) {
            let values = memory.items(season.values())?;
            expected = profile.follow(season, values, &lesson, expected, rates)?;
        }
        let [usual, ..] = profiles.first()?.expected;
        lesson.value = (value - usual).abs();
        spread.follow(of_spread, spreads, &lesson, lesson.value, rates).map(drop)
    }

    /// Writes the inputs that are the same for every step ahead, in [`UNIT`]s, then zeros.
    ///
    /// `None` until the window is full and the first season has come round, and while the phase is
    /// lost or the series has never moved.
    pub fn origin<'s>(
        &self,
        past: &Past,
        memory: &'s [u32],
        inputs: &mut [i16],
    ) -> Option<Origin<'s>>
    where
        'a: 's,
    {
        let mut memory = Reader(memory);
        let state: &State = memory.item()?;
        let profiles: &[Profile] = memory.items(self.seasons.len())?;
        let (&latest, mut earlier) = last(past.history, self.window())?.split_last()?;
        let is_ready =
            self.seasons.iter().zip(profiles).take(2).all(|(season, it)| it.is_ready(season));
        if !is_ready || state.clock.tick().is_none() || state.scale < 1e-30 {
            return None;
        }
        let mut origin = Origin {
            scaling: Scaling { latest, spread: 2.0 * state.scale },
            factor: 0.5 / state.scale,
            reach: self.shape.reach.into(),
            dials: Dials::new(&self.shape.calendar, past.time),
            seasons: self.seasons,
            profiles,
            values: memory.items(memory.0.len())?,
            gauges: Default::default(),
        };
        if let [spread, usual, ..] = profiles {
            let [level, ..] = state.levels;
            let recent = [0, origin.input(state.lately), origin.input(level)];
            let usual = usual.expected.map(|it| origin.input(it));
            let height = (latest - self.shape.floor) * origin.factor;
            origin.gauges =
                Gauge::pair(recent, usual, spread.expected.map(|it| origin.size(it)), height);
        }

        let mut inputs = inputs.get_mut(self.aimed()..)?.iter_mut();
        let mut put = |input| inputs.next().map(|slot| *slot = input);
        put(origin.input(self.shape.floor).max(-2 * UNIT) + UNIT)?;
        past.features.get(..self.features())?.iter().try_for_each(|&value| put(feature(value)))?;
        let mut later = latest;
        for &pool in self.pools {
            let readings;
            (earlier, readings) =
                earlier.split_at_checked(earlier.len().checked_sub(pool.into())?)?;
            let mean = crate::baseline::mean(readings)?;
            put(origin.size(mean - core::mem::replace(&mut later, mean)))?;
        }
        for profile in profiles.iter().skip(1) {
            for expected in profile.expected {
                put(origin.input(expected))?;
            }
        }
        let has_year = self.shape.calendar.has_year();
        let mut levels = state.levels.iter().take(if has_year { LEVELS } else { 2 });
        levels.try_for_each(|&level| put(origin.input(level)))?;
        if has_year {
            self.shape.calendar.time_of_year(past.time).into_iter().try_for_each(put)?;
        }
        inputs.for_each(|padding| *padding = 0);
        Some(origin)
    }
}
