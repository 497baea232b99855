//! A model file, checked once and then read in place.

use crate::angle::AngleRange;
use crate::dst::ClockSchedule;
use crate::features::Features;
use crate::float::{self, rank};
use crate::format::{self, Bounds, Header, Section, Sections, Series, Tag, Validation};
use crate::format::{MAX_HORIZON, MAX_MEMBERS, MAX_RAM, MAX_WINDOW};
use crate::history::running::{greater, lesser};
use crate::join::Join;
use crate::layout::{Arena, Reader, last, words};
use crate::member::{Input, KINDS, Member, Needs};
use crate::resample::Aggregate;
use crate::{Error, Forecaster, Step};

/// A view of the bytes of a `.tcm` file. Once it has parsed, nothing that it does can panic.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    file: &'a [u32],
    pub(crate) series: &'a Series,
    pub(crate) bounds: Option<&'a Bounds>,
    angle_range: Option<&'a AngleRange>,
    step: Step,
    /// From the first member on.
    members: Sections<'a>,
    count: usize,
    join: Join<'a>,
    /// The body of the section that says how side inputs are made.
    features: Option<&'a [u32]>,
    horizon: usize,
    /// The member, if all that a forecast takes is one call of it.
    sole: Option<Member<'a>>,
    /// Of all members together.
    pub(crate) needs: Needs,
}

impl<'a> Model<'a> {
    /// Checks a model file. It must be aligned to four bytes, and other bytes may follow it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let file = format::open(bytes)?;
        let (mut series, mut join, mut features) = (None, None, None);
        let (mut bounds, mut angle_range) = (None::<&Bounds>, None);
        let (mut members, mut count) = (None, 0);
        let mut rest = sections(file);
        loop {
            let from_here = rest;
            let Some(section @ Section { tag, body }) = rest.next() else { break };
            let is_valid = match tag {
                Tag::SERIES => series.replace(body).is_none(),
                Tag::JOIN if cfg!(feature = "ensemble") => join.replace(body).is_none(),
                Tag::FEATURES if cfg!(feature = "drivers") => {
                    features.replace(body).is_none()
                        && Features::view(body).is_some_and(|it| it.is_sound())
                }
                Tag::BOUNDS => {
                    bounds = Reader(body).item();
                    true
                }
                Tag::ANGLE if cfg!(feature = "angle") => {
                    angle_range = Reader(body).item();
                    angle_range.is_some_and(AngleRange::validate)
                }
                Tag::AGGREGATE => {
                    matches!(body, &[index] if index < format::AGGREGATES.len() as u32)
                }
                _ if KINDS.contains(&tag) => {
                    members.get_or_insert(from_here);
                    count += 1;
                    if count > 1 && !cfg!(feature = "ensemble") {
                        return Err(Error::Unsupported(Tag::JOIN));
                    }
                    count <= MAX_MEMBERS && Member::view(section).is_some_and(|it| it.is_sound())
                }
                _ if tag.is_required() => return Err(Error::Unsupported(tag)),
                _ => true,
            };
            if !is_valid {
                return Err(Error::Malformed(tag));
            }
        }
        if let Some(&tag) = Reader(rest.0).item() {
            return Err(Error::Malformed(tag));
        }

        let (series, step) = series
            .and_then(|body| Reader(body).item::<Series>())
            .filter(|series| {
                // A finite sum implies a finite origin.
                (series.origin + series.floor).is_finite()
                    && bounds.is_none_or(|bounds| bounds.max >= series.floor)
            })
            .and_then(|series| Some((series, series.step()?)))
            .ok_or(Error::Malformed(Tag::SERIES))?;
        let (members, join) = members
            .zip(join.map_or(Some(Join::MEDIAN), |body| Join::view(body, count)))
            .ok_or(Error::Malformed(Tag::JOIN))?;
        let needs = Needs::window(1);
        Self {
            file,
            series,
            bounds,
            angle_range,
            step,
            members,
            count,
            join,
            features,
            horizon: 0,
            sole: None,
            needs,
        }
        .with_horizon(series.horizon as usize)
    }

    /// The same model for another number of steps. Past what it was trained for, it continues
    /// from its own forecasts.
    pub fn with_horizon(mut self, horizon: usize) -> Result<Self, Error> {
        if !(1..=MAX_HORIZON).contains(&horizon) {
            return Err(Error::Horizon);
        }
        let mut all = Needs::window(1);
        for section in self.members {
            let Some(member) = Member::view(section) else { continue };
            let needs = member.needs(horizon);
            let is_all = self.count == 1 && self.features.is_none() && horizon <= needs.reach;
            self.sole = is_all.then_some(member);
            all.window = all.window.max(needs.window);
            all.features = all.features.max(needs.features);
            all.state = all.state.saturating_add(needs.state);
            all.scratch = all.scratch.max(needs.scratch);
            let is_in_range = (1..=MAX_WINDOW).contains(&needs.window)
                && needs.reach > 0
                && needs.features <= MAX_WINDOW
                && all.state.saturating_add(all.scratch) <= MAX_RAM / 4;
            if !is_in_range {
                return Err(Error::Malformed(section.tag));
            }
            if horizon > needs.reach && !cfg!(feature = "recursive") {
                return Err(Error::Reach(needs.reach));
            }
        }
        if self.is_ensemble() {
            all.scratch += self.count * horizon;
        }
        if let Some(Needs { state, scratch, .. }) = self.features().map(|it| it.needs()) {
            (all.state, all.scratch) = (all.state + state, all.scratch + scratch);
        }
        (self.horizon, self.needs) = (horizon, all);
        Ok(self)
    }

    /// The file.
    pub fn bytes(&self) -> &'a [u8] {
        bytemuck::try_cast_slice(self.file).unwrap_or_default()
    }

    /// The file's checksum, which identifies the model.
    pub fn checksum(&self) -> u32 {
        Reader(self.file).item().map_or(0, |header: &Header| header.checksum)
    }

    /// The exact memory that a [`Forecaster`] needs, state and scratch. The same on every CPU.
    pub fn ram_bytes(&self) -> usize {
        4 * Forecaster::words(self)
    }

    /// The number of steps that it forecasts.
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// The number of past readings that it looks at.
    pub fn window(&self) -> usize {
        self.needs.window
    }

    /// Whether it learns as it runs, so that readings older than its window matter too.
    pub fn learns(&self) -> bool {
        self.needs.state > 0
    }

    /// The past steps that its forecast depends on, or `usize::MAX` if all of them matter.
    pub fn get_history_steps(&self) -> usize {
        let members = self.members.filter_map(Member::view);
        let members = members.filter_map(|member| member.get_history_steps());
        let features = self.features().map(|features| features.drivers.get_history_steps());
        members.chain(features).fold(self.window(), usize::max)
    }

    /// Whether it is the naive forecast alone, which repeats even an outlier.
    pub fn is_naive(&self) -> bool {
        self.sole.is_some_and(|member| member.is_persistence())
    }

    /// How the readings within a step must be combined, as they were for training.
    pub fn aggregate(&self) -> Aggregate {
        let index = self.section(Tag::AGGREGATE).and_then(<[u32]>::first);
        let required = index.and_then(|&index| format::AGGREGATES.get(index as usize).copied());
        let optional = self.section(Tag::TIME_WEIGHTED).map(|_| Aggregate::TimeWeighted);
        required.or(optional).unwrap_or(Aggregate::Mean)
    }

    /// The range of its forecasts, if the series is a direction in degrees.
    #[inline]
    pub fn angle_range(&self) -> Option<&'a AngleRange> {
        self.angle_range.filter(|_| cfg!(feature = "angle"))
    }

    /// The lower and the upper bound of its forecasts, as offsets from the [origin](Self::origin).
    pub fn bounds(&self) -> [Option<f32>; 2] {
        let (min, max) = (self.series.floor, self.bounds.map_or(f32::MAX, |bounds| bounds.max));
        [(min > f32::MIN).then_some(min), (max < f32::MAX).then_some(max)]
    }

    /// Whether its horizon is past a member's reach, so that it continues from its own forecasts.
    pub fn is_recursive(&self) -> bool {
        self.members.filter_map(Member::view).any(|it| it.needs(self.horizon).reach < self.horizon)
    }

    /// The number of side inputs that its members read beside their windows.
    pub fn side_inputs(&self) -> usize {
        self.needs.features
    }

    /// The step that it was trained at.
    pub fn step(&self) -> Step {
        self.step
    }

    /// The value that it subtracts from each reading. It is zero unless f32 would lose digits.
    pub fn origin(&self) -> f32 {
        self.series.origin
    }

    /// The name of the column that it was trained on.
    pub fn column(&self) -> Option<&'a str> {
        self.text(Tag::COLUMN)
    }

    /// What it is, such as `ar:lags=29`.
    pub fn spec(&self) -> Option<&'a str> {
        self.text(Tag::SPEC)
    }

    /// Its errors on readings that it was not fitted to.
    pub fn validation(&self) -> Option<Validation> {
        Reader(self.section(Tag::VALIDATION)?).item().copied()
    }

    /// All of its sections.
    pub fn sections(&self) -> Sections<'a> {
        sections(self.file)
    }

    /// The body of the first section with this tag.
    pub fn section(&self, tag: Tag) -> Option<&'a [u32]> {
        self.sections().find(|section| section.tag == tag).map(|section| section.body)
    }

    /// Forecasts from one window, oldest first, with no state, intervals or alarms.
    ///
    /// The window and the forecast are offsets from the [origin](Self::origin), and the window has
    /// no gaps. `forecast` is filled up to the horizon. `scratch` of [`ram_bytes`](Self::ram_bytes)
    /// is always enough.
    pub fn predict(
        &self,
        window: &[f32],
        scratch: &mut [u32],
        forecast: &mut [f32],
    ) -> Result<(), Error> {
        let Needs { window: needed, features, state, .. } = self.needs;
        if features > 0 || state > 0 || self.angle_range().is_some() {
            return Err(Error::NeedsForecaster);
        }
        let history = last(window, needed).ok_or(Error::Window { needed })?;
        let input = Input {
            history,
            gap_count: 0,
            time: None,
            step: self.step,
            drivers: &[],
            features: &[],
            clock_schedule: ClockSchedule::NONE,
            floor: self.series.floor,
        };
        let steps = forecast.len().min(self.horizon);
        scratch
            .get_mut(..self.needs.scratch)
            .and_then(|scratch| self.forecast(&input, &[], scratch, forecast.get_mut(..steps)?))
            .ok_or(Error::Memory { needed: 4 * self.needs.scratch })?;
        if let Some(&Bounds { max, .. }) = self.bounds {
            Self::apply_max(max, history, forecast.get_mut(..steps).unwrap_or_default());
        }
        Ok(())
    }

    /// Clamps a stateless `forecast` to `max`, unless `history` ends above it.
    #[cold]
    fn apply_max(max: f32, history: &[f32], forecast: &mut [f32]) {
        if history.last().is_some_and(|&latest| latest <= max) {
            forecast.iter_mut().for_each(|value| *value = lesser(*value, max));
        }
    }

    /// Lets each member update its part of `state`.
    pub(crate) fn learn(
        &self,
        input: &Input,
        state: &mut [u32],
        scratch: &mut [u32],
    ) -> Option<()> {
        let mut state = Arena(state);
        if let Some(features) = self.features() {
            features.learn(input, &mut state)?;
        }
        for member in self.members.filter_map(Member::view) {
            member.learn(input, state.items(member.needs(self.horizon).state)?, scratch);
        }
        Some(())
    }

    /// Runs the members and joins them. `None` only if the memory is too small.
    #[inline(always)]
    pub(crate) fn forecast(
        &self,
        input: &Input,
        state: &[u32],
        scratch: &mut [u32],
        forecast: &mut [f32],
    ) -> Option<()> {
        let result = match self.sole {
            Some(member) => {
                let result = member.predict(input, state, scratch, forecast);
                member.follow_clock(input, forecast);
                result
            }
            None if !cfg!(any(
                feature = "drivers",
                feature = "ensemble",
                feature = "recursive"
            )) =>
            {
                None
            }
            None => Some(self.run_members(input, state, scratch, forecast)?),
        };
        self.make_safe(result, *input.history.last()?, input.floor, forecast);
        Some(())
    }

    #[inline(never)]
    fn run_members(
        &self,
        input: &Input,
        state: &[u32],
        memory: &mut [u32],
        forecast: &mut [f32],
    ) -> Option<()> {
        let (latest, steps) = (*input.history.last()?, forecast.len());
        let (mut state, mut scratch) = (Reader(state), Arena(memory));
        let rows =
            if self.is_ensemble() { scratch.items(self.count * steps)? } else { &mut *forecast };
        let input = &match self.features() {
            Some(it) => Input { features: it.compute(input, &mut state, &mut scratch)?, ..*input },
            None => *input,
        };
        let members = self.members.filter_map(Member::view);
        for (member, row) in members.zip(rows.chunks_mut(steps.max(1))) {
            let state = state.items(member.needs(self.horizon).state)?;
            let result = member.forecast(input, state, scratch.0, row);
            member.follow_clock(input, row);
            self.make_safe(result, latest, input.floor, row);
        }
        if self.is_ensemble() {
            self.join.apply(Reader(memory).items(self.count * steps)?, forecast);
        }
        Some(())
    }

    /// What [`forecast`](Self::forecast) left in `scratch`: each member's in turn, if it has several.
    pub(crate) fn member_forecasts<'s>(&self, scratch: &'s [u32]) -> Option<&'s [f32]> {
        Reader(scratch).items(self.count * self.horizon).filter(|_| self.count > 1)
    }

    #[inline]
    fn is_ensemble(&self) -> bool {
        cfg!(feature = "ensemble") && self.count > 1
    }

    /// Without its cargo feature this is a constant, so none of that code is linked.
    #[inline]
    fn features(&self) -> Option<Features<'a>> {
        Features::view(self.features.filter(|_| cfg!(feature = "drivers"))?)
    }

    /// Falls back on persistence where there is no finite forecast, and applies the floor.
    #[inline(always)]
    fn make_safe(&self, result: Option<()>, latest: f32, floor: f32, forecast: &mut [f32]) {
        /// Adding less than 2^102 to a finite origin cannot overflow.
        const SMALL: i32 = (127 + 102) << 23;
        let floor_rank = rank(floor.to_bits()).clamp(-SMALL, SMALL);
        let above_floor = |rank: i32| rank.wrapping_sub(floor_rank) as u32;
        let furthest =
            forecast.iter().fold(0, |most, it| most.max(above_floor(rank(it.to_bits()))));
        if result.is_none() || furthest >= above_floor(SMALL) {
            Self::mend(result, self.series.origin, latest, floor, forecast);
        }
    }

    #[inline(never)]
    fn mend(result: Option<()>, origin: f32, latest: f32, floor: f32, forecast: &mut [f32]) {
        // A series that has gone below its floor has none.
        let floor = if latest < floor { f32::MIN } else { floor };
        for value in forecast {
            if result.is_none() || !float::add(origin, *value).is_finite() {
                *value = latest;
            } else {
                *value = greater(*value, floor);
            }
        }
    }

    fn text(&self, tag: Tag) -> Option<&'a str> {
        let text = core::str::from_utf8(bytemuck::try_cast_slice(self.section(tag)?).ok()?).ok()?;
        Some(text.trim_end_matches('\0'))
    }
}

fn sections(file: &[u32]) -> Sections<'_> {
    Sections(file.get(words::<Header>(1)..).unwrap_or_default())
}
