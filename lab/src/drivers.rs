//! Other columns and the calendar as a model's inputs.
//!
//! A model lists its drivers as [`Named`] columns. A [`Table`] holds them as core takes them, and
//! an `Encoding` says how core is to read them.

mod calendar;
mod encoding;
mod future;
mod join;
mod scenario;
mod side;
mod table;
pub(crate) mod terms;

pub use calendar::{parse_days, parse_range};
pub use future::{Outlook, foresee};
pub use join::{Stretch, extend, join, known_future, stretches};
pub use scenario::Change;
pub use side::Features;
pub use table::Table;

pub(crate) use calendar::Periods;
pub(crate) use encoding::{Encoding, Kind};

use crate::fit::Options;
use crate::series::{Driver, Series};
use crate::spec::Spec;
use crate::text::{excerpt, list};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use tinycast_core::Model;
use tinycast_core::format::Tag;

/// The most drivers of one model.
pub const MAX_DRIVERS: usize = 64;
/// The most labels that a model keeps of a category: the most frequent.
const MAX_LABELS: usize = 64;

/// What a model may know of a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Its values up to the latest step.
    Past,
    /// Its values at the steps ahead too.
    Known,
    /// It is no column, but the clock's offset from UTC in hours, which is known.
    Clock,
}

/// One of a model's drivers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    /// The column's name.
    pub name: String,
    /// What is known of it.
    pub role: Role,
    /// A category's labels, in the order of their codes. A number has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

/// A model's drivers, in the order in which a sample gives them.
pub fn of(model: &Model) -> Vec<Named> {
    let bytes: &[u8] = bytemuck::cast_slice(model.section(Tag::DRIVERS).unwrap_or_default());
    let json = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    serde_json::from_slice(json).unwrap_or_default()
}

/// The steps ahead at which a model may read its drivers. Those of its training still count when
/// it is run at a shorter horizon.
pub(crate) fn reach(model: &Model) -> usize {
    // The section of side inputs ends with its pools ahead and their length.
    let pooled = model.section(Tag::FEATURES).and_then(<[u32]>::last_chunk);
    let pooled = pooled.map_or(0, |&[pools, pool]| pools as usize * pool as usize);
    let reads_ahead = of(model).iter().any(|named| named.role != Role::Past);
    if reads_ahead { model.horizon().max(pooled) } else { 0 }
}

/// Refuses a window model that would reuse its known drivers past the steps that it predicts at once.
pub(crate) fn check_horizon(model: &Model) -> Result<()> {
    let has_known = of(model).iter().any(|named| named.role == Role::Known);
    if has_known && model.section(Tag::FEATURES).is_some() && model.is_recursive() {
        let horizon = model.horizon();
        return Err(Error::Request(format!(
            "this model reads its known drivers for fewer than {horizon} steps; train it with --horizon {horizon}, no reach= and twice as many readings, or use --model ridge"
        )));
    }
    Ok(())
}

/// Whether a model of this kind can read drivers.
pub fn are_read_by(spec: &Spec) -> bool {
    !["naive", "seasonal", "mean", "ar", "arima", "online"].contains(&spec.name())
}

/// Whether two columns, or two labels, are the same but for their case.
pub fn is_same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// The drivers that `options` asks for, with the labels seen before `end`.
pub(crate) fn name(series: &Series, end: usize, options: &Options) -> Result<Vec<Named>> {
    let known = options.known.iter().map(|name| (name, Role::Known));
    let past = options.drivers.iter().map(|name| (name, Role::Past));
    let mut names: Vec<Named> = Vec::new();
    for (name, role) in known.chain(past) {
        let driver = find(series, name)?;
        if !names.iter().any(|earlier| earlier.name == driver.name) {
            names.push(Named { name: driver.name.clone(), role, labels: labels(driver, end) });
        }
    }
    if names.len() > MAX_DRIVERS {
        let count = names.len();
        return Err(Error::Request(format!(
            "there are {count} drivers, and the most is {MAX_DRIVERS}; leave some out"
        )));
    }
    if calendar::has_summer_time(series) {
        names.push(Named { name: "UTC offset (h)".into(), role: Role::Clock, labels: Vec::new() });
    }
    Ok(names)
}

fn find<'a>(series: &'a Series, name: &str) -> Result<&'a Driver> {
    let exact = series.drivers.iter().find(|driver| driver.name == name);
    exact.or_else(|| series.drivers.iter().find(|it| is_same(&it.name, name))).ok_or_else(|| {
        let others = match series.drivers.len() {
            0 => String::new(),
            _ => format!(" beside {}", list(series.drivers.iter().map(|it| &it.name))),
        };
        Error::Request(format!(
            "the model needs the driver `{}`{others}; add that column, or its file with --with",
            excerpt(name)
        ))
    })
}

/// In alphabetical order, so that training again keeps the codes that firmware sends.
fn labels(driver: &Driver, end: usize) -> Vec<String> {
    let Some(labels) = &driver.labels else { return Vec::new() };
    let mut counted: Vec<(usize, &String)> = labels.iter().map(|label| (0, label)).collect();
    for &code in driver.values.iter().take(end).filter(|code| !code.is_nan()) {
        counted[code as usize].0 += 1;
    }
    counted.retain(|&(count, _)| count > 0);
    counted.sort_by_key(|&(count, label)| (std::cmp::Reverse(count), label));
    let mut kept: Vec<String> = counted.iter().take(MAX_LABELS).map(|it| it.1.clone()).collect();
    kept.sort_by_key(|label| label.to_lowercase());
    kept
}
