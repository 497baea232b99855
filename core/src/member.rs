//! What every kind of model does, and the list of kinds.

use crate::dst::ClockSchedule;
use crate::format::{Section, Tag};
use crate::history::slide;
use crate::layout::{Arena, Reader, copy, last};
use crate::{LocalTime, Step};

/// What a member is given. Values are offsets from the model's origin, and finite.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "some fields are read only by members behind cargo features")]
pub(crate) struct Input<'a> {
    /// Oldest first, with gaps filled. Never empty.
    pub history: &'a [f32],
    /// How many of the latest values are imputed.
    pub gap_count: u32,
    /// The time of the latest value.
    pub time: Option<LocalTime>,
    pub step: Step,
    /// As [`Sample::with_drivers`](crate::Sample::with_drivers) took them.
    pub drivers: &'a [f32],
    /// Inputs other than the series itself, each scaled to about ±1. In a file that does not say
    /// how to make them, they are the drivers.
    pub features: &'a [f32],
    pub clock_schedule: ClockSchedule<'a>,
    /// The lower bound of each member's forecast.
    pub floor: f32,
}

impl Input<'_> {
    /// Whether the latest value is imputed.
    #[allow(dead_code, reason = "only members behind cargo features call it")]
    pub fn is_gap(&self) -> bool {
        self.gap_count > 0
    }
}

/// What a member needs in order to run. Sizes saturate, and the parser refuses what is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Needs {
    /// The readings that it looks at: at least one.
    pub window: usize,
    /// The length of [`Input::features`] that it reads.
    pub features: usize,
    /// The most steps that one `predict` gives: at least one.
    pub reach: usize,
    /// Words that last from step to step. They start as zeros.
    pub state: usize,
    /// Words that last for one call. They start with any contents.
    pub scratch: usize,
}

impl Needs {
    /// Any horizon from a window, and nothing else.
    pub const fn window(window: usize) -> Self {
        Self { window, features: 0, reach: usize::MAX, state: 0, scratch: 0 }
    }
}

/// A kind of model: a view of its section, with its state kept apart.
pub(crate) trait Method<'a>: Sized {
    /// Takes all of its section, checking lengths only: this runs for every forecast.
    fn view(body: &mut Reader<'a>) -> Option<Self>;

    /// The slower checks, such as that no sum can overflow. This runs once, in the parser.
    fn is_sound(&self) -> bool {
        true
    }

    fn needs(&self, horizon: usize) -> Needs;

    /// The past steps that its state depends on. By default, all of them if it has any state.
    fn get_history_steps(&self) -> usize {
        if self.needs(1).state > 0 { usize::MAX } else { 0 }
    }

    /// Whether its state has seasonal profiles, which are indexed by the wall clock.
    fn has_profiles(&self) -> bool {
        false
    }

    /// Updates its state with the latest value, before each `predict`.
    fn learn(&self, _input: &Input, _state: &mut [u32], _scratch: &mut [u32]) -> Option<()> {
        Some(())
    }

    /// Fills `forecast`, which is at most its reach. `None`, as with too short a history, means
    /// persistence.
    fn predict(
        &self,
        input: &Input,
        state: &[u32],
        scratch: &mut [u32],
        forecast: &mut [f32],
    ) -> Option<()>;
}

/// A section that is of one of the [`KINDS`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member<'a> {
    kind: Kind,
    body: &'a [u32],
}

/// `None` if the section is not of the right length.
#[inline(always)]
fn view<'a, M: Method<'a>>(body: &'a [u32]) -> Option<M> {
    let mut body = Reader(body);
    M::view(&mut body).filter(|_| body.0.is_empty())
}

/// A function of its own for each kind, so that none pays for another's registers and stack.
#[inline(never)]
fn predict<'a, M: Method<'a>>(
    body: &'a [u32],
    input: &Input,
    state: &[u32],
    scratch: &mut [u32],
    forecast: &mut [f32],
) -> Option<()> {
    view::<M>(body)?.predict(input, state, scratch, forecast)
}

macro_rules! members {
    ($($(#[$feature:meta])* $tag:ident => $kind:ident($method:ty),)*) => {
        /// The kinds of member that this build can run.
        pub const KINDS: &[Tag] = &[$($(#[$feature])* Tag::$tag,)*];

        #[derive(Clone, Copy, Debug)]
        enum Kind {
            $($(#[$feature])* $kind,)*
        }

        impl<'a> Member<'a> {
            /// `None` for a section that is no member.
            pub fn view(Section { tag, body }: Section<'a>) -> Option<Self> {
                let kind = match tag {
                    $($(#[$feature])* Tag::$tag => Kind::$kind,)*
                    _ => return None,
                };
                Some(Self { kind, body })
            }

            pub fn is_sound(&self) -> bool {
                match self.kind {
                    $($(#[$feature])* Kind::$kind => {
                        view::<$method>(self.body).is_some_and(|it| it.is_sound())
                    })*
                }
            }

            fn own_needs(&self, horizon: usize) -> Option<Needs> {
                Some(match self.kind {
                    $($(#[$feature])* Kind::$kind => view::<$method>(self.body)?.needs(horizon),)*
                })
            }

            pub fn get_history_steps(&self) -> Option<usize> {
                Some(match self.kind {
                    $($(#[$feature])* Kind::$kind => view::<$method>(self.body)?.get_history_steps(),)*
                })
            }

            fn has_profiles(&self) -> Option<bool> {
                Some(match self.kind {
                    $($(#[$feature])* Kind::$kind => view::<$method>(self.body)?.has_profiles(),)*
                })
            }

            pub fn learn(&self, input: &Input, state: &mut [u32], scratch: &mut [u32]) -> Option<()> {
                match self.kind {
                    $($(#[$feature])* Kind::$kind => {
                        view::<$method>(self.body)?.learn(input, state, scratch)
                    })*
                }
            }

            /// Forecasts up to its reach.
            #[inline]
            pub fn predict(
                &self,
                input: &Input,
                state: &[u32],
                scratch: &mut [u32],
                forecast: &mut [f32],
            ) -> Option<()> {
                let predict = match self.kind {
                    $($(#[$feature])* Kind::$kind => predict::<$method>,)*
                };
                predict(self.body, input, state, scratch, forecast)
            }
        }
    };
}

members! {
    SEASONAL => Seasonal(crate::baseline::Seasonal),
    MEAN => Mean(crate::baseline::Mean),
    #[cfg(feature = "ar")]
    AR => Ar(crate::Ar<'a>),
    #[cfg(feature = "dense")]
    DENSE => Dense(crate::net::dense::Dense<'a>),
    #[cfg(feature = "conv")]
    CONV => Conv(crate::net::conv::Conv<'a>),
    #[cfg(feature = "nbeats")]
    NBEATS => NBeats(crate::net::nbeats::NBeats<'a>),
    #[cfg(feature = "lstm")]
    LSTM => Lstm(crate::net::lstm::Lstm<'a>),
    #[cfg(feature = "digest")]
    DIGEST => Digest(crate::digest::Digest<'a>),
    #[cfg(feature = "arima")]
    ARIMA => Arima(crate::arima::Arima<'a>),
    #[cfg(feature = "online")]
    ONLINE => Online(crate::online::Online<'a>),
    #[cfg(feature = "ridge")]
    RIDGE => Ridge(crate::ridge::Ridge<'a>),
}

impl Member<'_> {
    pub fn needs(&self, horizon: usize) -> Needs {
        let needs = self.own_needs(horizon).unwrap_or(Needs::window(0));
        let copies =
            if horizon > needs.reach { needs.window.saturating_add(needs.state) } else { 0 };
        Needs { scratch: needs.scratch.saturating_add(copies), ..needs }
    }

    /// Aligns its `forecast` with the wall clock, across any daylight-saving change.
    #[inline(always)]
    pub fn follow_clock(&self, input: &Input, forecast: &mut [f32]) {
        if let Some(changes) = input.clock_schedule.get_changes() {
            let has_profiles = self.has_profiles() == Some(true);
            let seasonal_steps = if has_profiles { usize::MAX } else { self.needs(1).window };
            changes.shift_forecast(forecast, seasonal_steps);
        }
    }

    /// Whether it repeats the latest reading.
    pub fn is_persistence(&self) -> bool {
        matches!((self.kind, self.body), (Kind::Seasonal, [1]))
    }

    /// Forecasts any horizon. Past its reach, a member takes its own forecasts as readings, into
    /// copies of its window and its state.
    pub fn forecast(
        &self,
        input: &Input,
        state: &[u32],
        scratch: &mut [u32],
        forecast: &mut [f32],
    ) -> Option<()> {
        let Needs { window, reach, state: words, .. } = self.own_needs(forecast.len())?;
        if !cfg!(feature = "recursive") || forecast.len() <= reach {
            return self.predict(input, state, scratch, forecast);
        }
        let mut scratch = Arena(scratch);
        let (history, own_state) = (scratch.items::<f32>(window)?, scratch.items::<u32>(words)?);
        copy(history, last(input.history, window)?);
        copy(own_state, state);
        let mut time = input.time;
        for part in forecast.chunks_mut(reach.max(1)) {
            self.predict(&Input { history, time, ..*input }, own_state, scratch.0, part)?;
            for values in part.chunks(if words > 0 { 1 } else { reach.max(1) }) {
                let new = values.len().min(window);
                slide(history, new);
                copy(history.get_mut(window - new..)?, last(values, new)?);
                if words > 0 {
                    history.last().filter(|value| value.is_finite())?;
                    let input = Input { history, gap_count: 0, time: None, ..*input };
                    self.learn(&input, own_state, scratch.0)?;
                    time = time.map(|time| LocalTime(time.0.wrapping_add(mean_micros(input.step))));
                }
            }
        }
        Some(())
    }
}

/// The length of an average step.
pub(crate) fn mean_micros(step: Step) -> i64 {
    const DAY: i64 = 86_400_000_000;
    match step {
        Step::Row => 0,
        Step::Duration { micros } => micros as i64,
        // 400 Gregorian years have 146,097 days.
        Step::Months(months) => (DAY * 146_097 / 4800).wrapping_mul(months.into()),
        Step::Weekday => DAY * 7 / 5,
    }
}
