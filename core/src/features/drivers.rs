//! What a model keeps of its drivers, and how that goes on over the steps ahead.

use super::date::{self, Date};
use crate::history::running::{approach, within};
use crate::layout::Reader;
use crate::{LocalTime, Step};
use bytemuck::{Pod, Zeroable};

/// No scaled value is further from zero. Those of training are within four.
const LIMIT: f32 = 64.0;

/// What is known of a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Role(u32);

impl Role {
    /// Its values up to the latest step. Any that are given for the steps ahead are not read.
    pub const PAST: Self = Self(0);
    /// Its values at the steps ahead too.
    pub const KNOWN: Self = Self(1);
    /// Known, and the clock's offset from UTC in hours: it tells of a change to summer time ahead.
    pub const CLOCK: Self = Self(2);
}

/// How one driver is read: as `(value − centre) · scale`.
///
/// A category is given as its position among the labels, or −1 if it has none, and has a centre of
/// −1 and a scale of 1. So it is read as a count from one, and a flag is a category with one label.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Column {
    /// What is known of it.
    pub role: Role,
    /// The value until one is given.
    pub centre: f32,
    /// Brings it to about ±1.
    pub scale: f32,
    /// The knots of its splines: its scaled quartiles, with the lowest and the highest value.
    pub knots: [f32; 5],
}

/// A driver's state, scaled. It starts as zeros.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Level {
    pub(super) value: f32,
    /// A fast and a slow running mean.
    pub(super) means: [f32; 2],
}

/// How a model reads its drivers.
///
/// It is stored as the rates, the number of columns, those, the number of holidays, and those.
#[derive(Clone, Copy, Debug)]
pub struct Drivers<'a> {
    /// The weights that the fast and the slow mean give to a new value.
    pub rates: [f32; 2],
    /// In the order of [`Sample::with_drivers`](crate::Sample::with_drivers).
    pub columns: &'a [Column],
    /// Days since 1970-01-01, in order.
    pub holidays: &'a [i32],
}

impl<'a> Drivers<'a> {
    #[inline]
    pub(crate) fn view(body: &mut Reader<'a>) -> Option<Self> {
        let (rates, columns) = (*body.item()?, body.count()?);
        let (columns, holidays) = (body.items(columns)?, body.count()?);
        Some(Self { rates, columns, holidays: body.items(holidays)? })
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_sound = |column: &Column| {
            column.role.0 <= Role::CLOCK.0 && column.knots.iter().all(|knot| knot.abs() <= LIMIT)
        };
        self.rates.iter().all(|rate| (0.0..=1.0).contains(rate))
            && self.columns.iter().all(is_sound)
    }

    /// The steps after which the slow mean has forgotten its start, to f32's precision: `e⁻¹⁷`.
    pub fn get_history_steps(&self) -> usize {
        let [_, slow_rate] = self.rates;
        (17.0 / slow_rate) as usize
    }

    /// Takes one step's values. Where one is missing or not finite, the last value holds.
    #[inline]
    pub fn observe(&self, levels: &mut [Level], values: &[f32]) {
        self.update(levels, values, |_| true);
    }

    #[inline]
    fn update(&self, levels: &mut [Level], values: &[f32], is_read: impl Fn(Role) -> bool) {
        for (at, (column, level)) in self.columns.iter().zip(levels).enumerate() {
            if !is_read(column.role) {
                continue;
            }
            let scaled = values.get(at).map(|value| (value - column.centre) * column.scale);
            if let Some(scaled) = scaled.filter(|scaled| scaled.is_finite()) {
                level.value = within(scaled, LIMIT);
            }
            for (mean, rate) in level.means.iter_mut().zip(self.rates) {
                approach(mean, level.value, rate);
            }
        }
    }

    /// Starts at a step whose values `levels` has seen. `rows` has those values, then any of the
    /// steps ahead.
    pub fn walk(
        self,
        levels: &'a mut [Level],
        rows: &'a [f32],
        time: Option<LocalTime>,
        step: Step,
    ) -> Walk<'a> {
        Walk { drivers: self, levels, rows, time, step }
    }

    /// What terms read at a step with these levels and this time.
    #[inline]
    pub fn moment(&self, levels: &'a [Level], time: Option<LocalTime>) -> Moment<'a> {
        let date = time.map(Date::new);
        let is_holiday = date.is_some_and(|date| self.holidays.binary_search(&date.days).is_ok());
        Moment { columns: self.columns, levels, date, is_holiday }
    }
}

/// The drivers and the date at one step.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    pub(super) columns: &'a [Column],
    pub(super) levels: &'a [Level],
    pub(super) date: Option<Date>,
    pub(super) is_holiday: bool,
}

/// The latest step, and then each step ahead. Drivers that are not known stay as they were.
#[derive(Debug)]
pub struct Walk<'a> {
    drivers: Drivers<'a>,
    levels: &'a mut [Level],
    rows: &'a [f32],
    time: Option<LocalTime>,
    step: Step,
}

impl Walk<'_> {
    /// The step that it is at.
    #[inline]
    pub fn moment(&self) -> Moment<'_> {
        self.drivers.moment(self.levels, self.time)
    }

    /// Goes to the next step.
    #[inline]
    pub fn advance(&mut self) {
        let offset = self.offset();
        self.rows = self.rows.get(self.drivers.columns.len()..).unwrap_or_default();
        self.drivers.update(self.levels, self.rows, |role| role != Role::PAST);
        let time = self.time.and_then(|time| date::next(time, self.step));
        self.time = time.map(|time| date::put_forward(time, self.offset() - offset));
    }

    /// The clock, if there is one, is the last driver.
    #[inline]
    fn offset(&self) -> f32 {
        match (self.drivers.columns.last(), self.levels.last()) {
            (Some(Column { role: Role::CLOCK, .. }), Some(level)) => level.value,
            _ => 0.0,
        }
    }
}
