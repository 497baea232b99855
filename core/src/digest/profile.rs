//! A seasonal profile: the running mean of the readings at each phase of a season.

use super::lerp;
use crate::history::running::{approach, rate, within};
use crate::layout::words;
use bytemuck::{Pod, Zeroable};

/// A season of `bins × span` steps, and how long its profile remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Season {
    /// The values that it keeps.
    pub bins: u16,
    /// The rounds of the season over which it forgets. One keeps the last round only.
    pub memory: u8,
    /// Any of [`STEADY`](Self::STEADY) and [`WEEKENDS`](Self::WEEKENDS).
    pub flags: u8,
    /// The steps in each bin.
    pub span: u32,
}

impl Season {
    /// An odd round, such as one with a holiday, moves the profile little more than any other.
    pub const STEADY: u8 = 1;
    /// Weekends have a set of bins of their own.
    pub const WEEKENDS: u8 = 2;

    /// The words of state that its profile keeps.
    pub fn state_words(&self) -> usize {
        words::<Profile>(1) + self.values()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.bins > 0
            && self.memory > 0
            && self.flags <= Self::STEADY | Self::WEEKENDS
            && (1..=1 << 24).contains(&self.span)
    }

    pub(super) fn has_weekends(&self) -> bool {
        self.flags & Self::WEEKENDS != 0
    }

    /// The bins in all of its sets.
    pub(super) fn values(&self) -> usize {
        usize::from(self.bins) << usize::from(self.has_weekends())
    }

    /// The set of bins for one kind of day.
    #[inline(always)]
    pub(super) fn set<'v>(&self, values: &'v [f32], is_weekend: bool) -> Option<&'v [f32]> {
        let (workdays, weekends) = values.split_at_checked(self.bins.into())?;
        Some(if is_weekend && self.has_weekends() { weekends } else { workdays })
    }
}

/// One step, as a profile takes it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lesson {
    pub tick: u64,
    pub value: f32,
    pub is_gap: bool,
    pub is_weekend: bool,
}

/// All of a profile's state but its bins.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Profile {
    /// The latest bin that was completed, and the steps since.
    done: u32,
    since: u32,
    /// What that bin held before. Steps just after it are read against this, not against today.
    stale: f32,
    /// The readings in the bin being filled.
    sum: f32,
    count: f32,
    /// The bins completed so far, in each set.
    visits: [u32; 2],
    /// How far bins have been from their readings, over about a round.
    miss: f32,
    /// What it expected of the latest step, and running means of that over 4 steps and a round.
    pub expected: [f32; 3],
}

impl Profile {
    /// Takes a step, and returns what it had expected of it: `otherwise`, until it is ready.
    /// `rates` are those of the running means of that.
    #[inline(never)]
    pub fn follow(
        &mut self,
        season: &Season,
        values: &mut [f32],
        lesson: &Lesson,
        otherwise: f32,
        rates: [f32; 2],
    ) -> Option<f32> {
        self.learn(season, values, lesson)?;
        let expected = match self.is_ready(season) {
            true => self.read_step(season, season.set(values, lesson.is_weekend)?, 0)?,
            false => otherwise,
        };
        let [latest, means @ ..] = &mut self.expected;
        *latest = expected;
        means.iter_mut().zip(rates).for_each(|(mean, rate)| approach(mean, expected, rate));
        Some(expected)
    }

    /// In its first round, a gap counts as the value that fills it.
    fn learn(&mut self, season: &Season, values: &mut [f32], lesson: &Lesson) -> Option<()> {
        if self.visits == [0; 2] && self.count == 0.0 {
            values.fill(lesson.value);
            self.stale = lesson.value;
        }
        if !lesson.is_gap || self.completed() < season.bins.into() {
            (self.sum, self.count) = (self.sum + lesson.value, self.count + 1.0);
        }
        let (bin, since) = divide(lesson.tick, season.span)?;
        (self.done, self.since) = (divide(bin, season.bins.into())?.1, since);
        if self.since == 0 {
            self.complete(season, values, lesson.is_weekend && season.has_weekends())?;
        }
        Some(())
    }

    /// Moves the bin that has just ended towards the mean of its readings.
    fn complete(&mut self, season: &Season, values: &mut [f32], is_weekend: bool) -> Option<()> {
        let (bins, done) = (u32::from(season.bins), self.done as usize);
        let (workdays, weekends) = values.split_at_mut_checked(season.bins.into())?;
        let [workday_visits, weekend_visits] = &mut self.visits;
        let mut sets = [(workdays, workday_visits), (weekends, weekend_visits)];
        if is_weekend {
            sets.reverse();
        }
        let [(own, visits), (other, other_visits)] = sets;
        let bin = own.get_mut(done)?;
        self.stale = *bin;
        if self.count > 0.0 {
            let (mut mean, rounds) = (self.sum / self.count, visits.checked_div(bins)?);
            if season.flags & Season::STEADY != 0 {
                let miss = mean - *bin;
                approach(&mut self.miss, miss.abs(), rate(bins, bins));
                mean = if rounds < 2 { mean } else { *bin + within(miss, 2.0 * self.miss) };
            }
            approach(bin, mean, rate(rounds.saturating_add(1), season.memory.into()));
        }
        // A set follows the other one until it has had a round of its own.
        if let Some(other) = other.get_mut(done).filter(|_| *other_visits < bins) {
            *other = *bin;
        }
        (self.sum, self.count) = (0.0, 0.0);
        *visits = visits.checked_add(1).unwrap_or(u32::MAX / 2);
        Some(())
    }

    fn completed(&self) -> u32 {
        let [workdays, weekends] = self.visits;
        workdays.saturating_add(weekends)
    }

    /// Whether it has been all the way round.
    pub fn is_ready(&self, season: &Season) -> bool {
        self.completed() > season.bins.into()
    }

    /// Fills `steps` with the `input` for what it expects of each, from the step `first` ahead,
    /// which is at least one.
    #[inline(always)]
    pub fn read_each(
        &self,
        season: &Season,
        bins: &[f32],
        first: u32,
        mut steps: &mut [i16],
        input: impl Fn(f32) -> i16,
    ) -> Option<()> {
        if season.span > 1 {
            return self.read_between(season, bins, first, steps, input);
        }
        // Each step has a bin of its own, so they are read in order up to the end of each round.
        let mut round = bins.get(self.place(first, bins)?..)?;
        while !steps.is_empty() {
            let within = steps.split_off_mut(..round.len().min(steps.len()))?;
            within.iter_mut().zip(round).for_each(|(step, &bin)| *step = input(bin));
            round = bins;
        }
        Some(())
    }

    /// Draws lines between the middles of wide bins, in integers.
    #[inline(always)]
    fn read_between(
        &self,
        season: &Season,
        bins: &[f32],
        first: u32,
        steps: &mut [i16],
        input: impl Fn(f32) -> i16,
    ) -> Option<()> {
        const BITS: u32 = 16;
        let (width, (after, mut halves)) =
            (season.span.wrapping_mul(2), self.reach(season, first)?);
        let mut place = self.place(after, bins)?;
        let mut to = i32::from(input(self.bin(after, bins)?));
        let (mut from, mut slope) = (0, 0);
        halves = halves.wrapping_add(width);
        for step in steps {
            if halves >= width {
                place = Some(place + 1).filter(|&next| next < bins.len()).unwrap_or(0);
                (from, to, halves) = (to, input(*bins.get(place)?).into(), halves - width);
                slope = ((to - from) << BITS).checked_div(width as i32)?;
            }
            *step = (from + (slope.wrapping_mul(halves as i32) >> BITS)) as i16;
            halves += 2;
        }
        Some(())
    }

    /// What it expects of the step `ahead`, where zero is the latest step.
    pub fn read_step(&self, season: &Season, bins: &[f32], ahead: u32) -> Option<f32> {
        if season.span == 1 {
            return self.bin(ahead, bins);
        }
        let (after, halves) = self.reach(season, ahead)?;
        let (from, to) = (self.bin(after, bins)?, self.bin(after.wrapping_add(1), bins)?);
        Some(lerp(from, to, halves as f32 / season.span.wrapping_mul(2) as f32))
    }

    /// From the middle of the bin that was completed to the step `ahead`: bins, then half steps.
    #[inline(always)]
    fn reach(&self, season: &Season, ahead: u32) -> Option<(u32, u32)> {
        let halves = self.since.wrapping_add(ahead).wrapping_mul(2).wrapping_add(season.span - 1);
        let width = season.span.wrapping_mul(2);
        Some((halves.checked_div(width)?, halves.checked_rem(width)?))
    }

    /// What the bin this many after the one that was completed holds for the steps to come.
    #[inline(always)]
    fn bin(&self, after: u32, bins: &[f32]) -> Option<f32> {
        if after == 0 { Some(self.stale) } else { bins.get(self.place(after, bins)?).copied() }
    }

    /// The index of the bin this many after the one that was completed.
    #[inline(always)]
    fn place(&self, after: u32, bins: &[f32]) -> Option<usize> {
        (self.done.wrapping_add(after) as usize).checked_rem(bins.len())
    }
}

/// The quotient and the remainder. A chip is far quicker at 32 bits, which most ticks fit in.
fn divide(tick: u64, by: u32) -> Option<(u64, u32)> {
    Some(match u32::try_from(tick) {
        Ok(tick) => (tick.checked_div(by)?.into(), tick.checked_rem(by)?),
        Err(_) => (tick.checked_div(by.into())?, tick.checked_rem(by.into())? as u32),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a profile expects of the latest step and the next eight, after these values.
    fn expectations(season: Season, values: impl Iterator<Item = u8>) -> [f32; 9] {
        let (mut profile, mut bins) = (Profile::zeroed(), std::vec![0.0; season.bins.into()]);
        for (tick, value) in (1..).zip(values) {
            let lesson = Lesson { tick, value: value.into(), is_gap: false, is_weekend: false };
            profile.learn(&season, &mut bins, &lesson).unwrap();
        }
        let mut steps = [(64.0 * profile.read_step(&season, &bins, 0).unwrap()) as i16; 9];
        profile.read_each(&season, &bins, 1, &mut steps[1..], |it| (64.0 * it) as i16).unwrap();
        steps.map(|step| f32::from(step) / 64.0)
    }

    #[test]
    fn a_memory_of_one_is_the_last_round() {
        let expected = expectations(Season { bins: 4, memory: 1, flags: 0, span: 1 }, 0..10);
        assert_eq!(expected, [5.0, 6.0, 7.0, 8.0, 9.0, 6.0, 7.0, 8.0, 9.0]);
    }

    #[test]
    fn a_steady_profile_shrugs_off_one_odd_bin_but_follows_a_shift() {
        let season = Season { bins: 50, memory: 3, flags: Season::STEADY, span: 1 };
        let holiday = (0..500).map(|step| if step == 450 { 190 } else { 100 });
        assert!((100.0..102.0).contains(&expectations(season, holiday)[1]));
        let shift = (0..1000).map(|step| if step < 500 { 100 } else { 190 });
        assert!((185.0..=190.0).contains(&expectations(season, shift)[1]));
    }

    #[test]
    fn weekends_follow_workdays_only_until_they_have_had_a_round() {
        let season = Season { bins: 2, memory: 1, flags: Season::WEEKENDS, span: 1 };
        let (mut profile, mut values, mut ticks) = (Profile::zeroed(), [0.0; 4], 1..);
        let mut after_day = |value, is_weekend| {
            for tick in ticks.by_ref().take(2) {
                let lesson = Lesson { tick, value, is_gap: false, is_weekend };
                profile.learn(&season, &mut values, &lesson).unwrap();
            }
            [false, true].map(|is_weekend| season.set(&values, is_weekend).unwrap()[0])
        };
        after_day(7.0, false);
        assert_eq!(after_day(8.0, false), [8.0, 8.0]);
        assert_eq!(after_day(1.0, true), [8.0, 1.0]);
        assert_eq!(after_day(9.0, false), [9.0, 1.0]);
    }

    #[test]
    fn steps_read_together_are_those_read_alone() {
        let bins = [10.0, 20.0, 30.0, 40.0, 50.0];
        for (span, first, done) in [(1, 1, 4), (1, 33, 1), (2, 1, 3), (3, 2, 0), (7, 1, 4)] {
            let season = Season { bins: 5, memory: 1, flags: 0, span };
            let (profile, mut steps) = (Profile { done, ..Profile::zeroed() }, [0; 12]);
            profile.read_each(&season, &bins, first, &mut steps, |it| it as i16).unwrap();
            let alone = |at| {
                let mut step = [0];
                profile
                    .read_each(&season, &bins, first + at as u32, &mut step, |it| it as i16)
                    .unwrap();
                step[0]
            };
            assert_eq!(steps, core::array::from_fn(alone));
        }
    }

    #[test]
    fn wide_bins_still_follow_a_ramp() {
        for end in 40..44 {
            let expected = expectations(Season { bins: 5, memory: 1, flags: 0, span: 4 }, 0..end);
            assert_eq!(expected, core::array::from_fn(|ahead| f32::from(end - 21 + ahead as u8)));
        }
    }
}
