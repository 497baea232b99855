//! What a forecaster is told at each step, and what that meant.

use crate::forecaster::{change, tinycast_forecaster, view};
use crate::pointer::{Result, any_items, check, item, put, status};
use crate::tinycast_status;
use tinycast_alarm::*;
use tinycast_core::alarm::Alarm;
use tinycast_core::{LocalTime, Sample};

/// One step's reading or gap. Set the fields that you have, and leave the rest zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct tinycast_sample {
    /// The reading. NaN and infinity are gaps.
    pub value: f32,
    /// Whether the step has no reading. It keeps its place in time.
    pub is_gap: bool,
    /// Whether `value` is less the model's origin, for readings that a float cannot hold.
    pub is_offset: bool,
    /// Whether `time` is given.
    pub has_time: bool,
    /// What a wall clock at the sensor shows, as microseconds since it showed 1970-01-01 00:00.
    pub time: i64,
    /// This step's drivers in the model's order, then a row like that for any steps ahead. A category
    /// is its label's position, or -1 for another. Where a value is NaN or left off, the last holds.
    pub drivers: *const f32,
    /// The length of `drivers`, in floats.
    pub driver_values: usize,
}

unsafe fn read<'a>(sample: *const tinycast_sample) -> Result<Sample<'a>> {
    let given = unsafe { item(sample) }?;
    let sample = match given {
        tinycast_sample { is_gap: true, .. } => Sample::GAP,
        tinycast_sample { is_offset: true, .. } => Sample::offset(given.value),
        _ => Sample::new(given.value),
    };
    let sample = if given.has_time { sample.at(LocalTime(given.time)) } else { sample };
    Ok(sample.with_drivers(unsafe { any_items(given.drivers, given.driver_values) }?))
}

/// What has gone wrong. Each kind keeps its number in every release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum tinycast_alarm {
    /// Nothing.
    #[default]
    TINYCAST_ALARM_NONE = 0,
    /// A reading is far from its forecast.
    TINYCAST_ALARM_SURPRISE = 1,
    /// The level has left its usual range.
    TINYCAST_ALARM_SHIFT = 2,
    /// The sensor has repeated one value for much longer than it usually does.
    TINYCAST_ALARM_STUCK = 3,
    /// The series is above its upper limit, or soon will be.
    TINYCAST_ALARM_ABOVE = 4,
    /// The series is below its lower limit, or soon will be.
    TINYCAST_ALARM_BELOW = 5,
}

impl From<Option<Alarm>> for tinycast_alarm {
    fn from(alarm: Option<Alarm>) -> Self {
        match alarm {
            None => TINYCAST_ALARM_NONE,
            Some(Alarm::Surprise) => TINYCAST_ALARM_SURPRISE,
            Some(Alarm::Shift) => TINYCAST_ALARM_SHIFT,
            Some(Alarm::Stuck) => TINYCAST_ALARM_STUCK,
            Some(Alarm::Above) => TINYCAST_ALARM_ABOVE,
            Some(Alarm::Below) => TINYCAST_ALARM_BELOW,
        }
    }
}

/// What a sample meant. A field that has no value is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct tinycast_outcome {
    /// The reading less the forecast made one step before, if `has_error`.
    pub error: f32,
    /// The steps until a limit is crossed, if `will_cross`: 0 once it is.
    pub crosses_in: u32,
    /// The alarm that this sample raises. One event raises one alarm.
    pub alarm: tinycast_alarm,
    /// Whether there was both a reading and a forecast of it.
    pub has_error: bool,
    /// Whether a limit's alarm is active, with its crossing in sight.
    pub will_cross: bool,
    /// Whether the reading is an outlier, withheld from the model until the next one confirms it.
    pub is_outlier: bool,
}

/// Takes the next step's sample, and forecasts the steps after it. `outcome` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tinycast_observe(
    forecaster: *mut tinycast_forecaster,
    sample: *const tinycast_sample,
    outcome: *mut tinycast_outcome,
) -> tinycast_status {
    let mut unwanted = tinycast_outcome::default();
    let outcome = if outcome.is_null() { &raw mut unwanted } else { outcome };
    unsafe {
        change(forecaster, |forecaster| {
            check(outcome, 1)?;
            let found = forecaster.observe(read(sample)?);
            let found = tinycast_outcome {
                error: found.error.unwrap_or_default(),
                crosses_in: found.crosses_in.unwrap_or_default(),
                alarm: found.alarm.into(),
                has_error: found.error.is_some(),
                will_cross: found.crosses_in.is_some(),
                is_outlier: found.is_outlier,
            };
            put(outcome, found)
        })
    }
}

/// Takes a sample from the past, faster than `tinycast_observe` since it does not forecast. The model
/// learns from it, but intervals and alarms do not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tinycast_recall(
    forecaster: *mut tinycast_forecaster,
    sample: *const tinycast_sample,
) -> tinycast_status {
    unsafe { change(forecaster, |forecaster| read(sample).map(|it| forecaster.recall(it))) }
}

/// Gives the limit whose alarm is still active, if any: the one to drive a pin with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tinycast_limit_alarm(
    forecaster: *const tinycast_forecaster,
    alarm: *mut tinycast_alarm,
) -> tinycast_status {
    status(|| unsafe { put(alarm, view(forecaster)?.limit_alarm().into()) })
}
