//! Brings another file's rows onto a series' steps.

use super::{find, is_same, labels};
use crate::series::{Clock, Driver, Series, Timeline};
use crate::text::{excerpt, list};
use crate::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::ops::Range;
use tinycast_core::Model;
use tinycast_core::format::MAX_HORIZON;

/// Steps that are forecast together, from the readings before them.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    /// The step after the last reading that may be seen.
    pub origin: usize,
    /// The steps that are wanted, in order. There is at least one.
    pub steps: Vec<usize>,
}

impl Stretch {
    /// All the steps from `origin` to the last that is wanted.
    pub fn span(&self) -> Range<usize> {
        self.origin..self.steps.last().map_or(self.origin, |last| last + 1)
    }
}

/// Adds the drivers of `other` to those of `series`, by time. One that the series has already takes
/// the new values. Drivers then run past the series' readings as far as `other` does: that is their
/// future.
pub fn join(series: &mut Series, other: &Series) -> Result<()> {
    match_clocks(series, other)?;
    let (timeline, theirs) = (series.timeline.clone(), &other.timeline);
    merge(series, other, |step| theirs.index(timeline.time(step)))
}

/// Takes `future`, at the same step, as what is to be forecast, and joins its drivers. With no
/// times, its rows follow the readings. Each of the `known` drivers then needs a value at each row.
///
/// Also returns a note for each label that is unseen by the model: `saved`, or one yet to be fitted.
pub fn extend(
    series: &mut Series,
    future: &Series,
    known: &[String],
    saved: Option<&Model>,
) -> Result<(Vec<Stretch>, Vec<String>)> {
    let (stretches, len) = (stretches(series, future)?, series.len());
    match future.timeline.clock() {
        Clock::Rows => merge(series, future, |step| step.checked_sub(len))?,
        _ => join(series, future)?,
    }
    let mut notes = Vec::new();
    for name in known {
        let driver @ Driver { values, .. } = find(series, name)?;
        let mut steps = (1..).zip(stretches.iter().flat_map(|stretch| &stretch.steps));
        if let Some((row, &step)) =
            steps.find(|(_, step)| values.get(**step).is_none_or(|it| it.is_nan()))
        {
            let (name, time, has_column) =
                (excerpt(name), series.timeline.stamp(step), find(future, name).is_ok());
            return Err(Error::Request(match has_column {
                true => format!("column `{name}` has no value in row {row}, at {time}; fill it in"),
                false => format!(
                    "it lacks the column `{name}`, which the model needs from row {row}, at {time}; add it"
                ),
            }));
        }
        notes.extend(describe_unseen_labels(driver, &series.timeline, &stretches, saved));
    }
    Ok((stretches, notes))
}

/// A note for each label of `driver`, at the steps of `stretches`, that the model has no code for.
/// The model is `saved`, or else is fitted to the steps before each stretch.
fn describe_unseen_labels(
    driver: &Driver,
    timeline: &Timeline,
    stretches: &[Stretch],
    saved: Option<&Model>,
) -> Vec<String> {
    let saved_labels = saved.map(|model| {
        let mut saved_drivers = super::of(model).into_iter();
        let named = saved_drivers.find(|named| is_same(&named.name, &driver.name));
        named.map_or(Vec::new(), |named| named.labels)
    });
    let (mut notes, mut reported, mut row) = (Vec::new(), HashSet::new(), 0);
    for stretch in stretches {
        let seen_labels = saved_labels.clone().unwrap_or_else(|| labels(driver, stretch.origin));
        for &step in &stretch.steps {
            row += 1;
            let label = match &driver.labels {
                Some(labels) => labels[driver.values[step] as usize].clone(),
                // A file may hold only those of a category's labels that look like numbers.
                None => driver.values[step].to_string(),
            };
            let is_seen = seen_labels.iter().any(|seen| is_same(seen, &label));
            if !seen_labels.is_empty() && !is_seen && reported.insert(label.clone()) {
                notes.push(format!(
                    "column `{}` has the label `{}` in row {row}, at {}, and the model knows only {}; it is forecast as none of those",
                    excerpt(&driver.name),
                    excerpt(&label),
                    timeline.stamp(step),
                    list(&seen_labels)
                ));
            }
        }
    }
    notes
}

/// The steps after the last reading, as far as any of the `known` drivers has a value.
pub fn known_future(series: &Series, known: &[String]) -> Range<usize> {
    let end =
        |values: &[f64]| values.iter().rposition(|it| !it.is_nan()).map_or(0, |last| last + 1);
    let origin = end(&series.values);
    let ends = known.iter().flat_map(|name| find(series, name)).map(|driver| end(&driver.values));
    origin..ends.max().unwrap_or(0).clamp(origin, origin + MAX_HORIZON)
}

/// `source` gives the step of `other` that a step of `series` takes its values from.
fn merge(
    series: &mut Series,
    other: &Series,
    source: impl Fn(usize) -> Option<usize>,
) -> Result<()> {
    let timeline = &series.timeline;
    let sources = (0..series.len() + MAX_HORIZON).map(source);
    let sources: Vec<_> =
        sources.take_while(|row| row.is_none_or(|row| row < other.len())).collect();
    if sources.iter().all(Option::is_none) {
        let (first, last) = (other.timeline.stamp(0), other.timeline.stamp(other.len() - 1));
        let (start, end) = (timeline.stamp(0), timeline.stamp(series.len() - 1));
        return Err(Error::Request(format!(
            "it runs from {first} to {last}, and the readings from {start} to {end}; give a file that covers them"
        )));
    }

    let steps = series.len().max(sources.len());
    for new in &other.drivers {
        let at = series.drivers.iter().position(|driver| is_same(&driver.name, &new.name));
        let at = at.unwrap_or_else(|| {
            let labels = new.labels.as_ref().map(|_| Vec::new());
            series.drivers.push(Driver { name: new.name.clone(), values: Vec::new(), labels });
            series.drivers.len() - 1
        });
        let driver = &mut series.drivers[at];
        driver.values.resize(steps.max(driver.values.len()), f64::NAN);
        let values = recode(new, driver)?;
        for (cell, row) in driver.values.iter_mut().zip(&sources) {
            *cell = row.map(|row| values[row]).filter(|value| !value.is_nan()).unwrap_or(*cell);
        }
    }
    Ok(())
}

/// The values of `new` as `driver` holds them. It gains any labels that it lacks.
fn recode(new: &Driver, driver: &mut Driver) -> Result<Vec<f64>> {
    let Some(labels) = &mut driver.labels else {
        return match new.labels.iter().flatten().next() {
            None => Ok(new.values.clone()),
            Some(label) => Err(Error::Request(format!(
                "`{}` holds text such as `{}`, and numbers beside the readings; write both alike",
                excerpt(&new.name),
                excerpt(label)
            ))),
        };
    };
    let mut codes: HashMap<String, usize> =
        labels.iter().map(|label| label.to_lowercase()).zip(0..).collect();
    let code = |&value: &f64| {
        let label = match &new.labels {
            _ if value.is_nan() => return value,
            Some(labels) => labels[value as usize].clone(),
            None => value.to_string(),
        };
        *codes.entry(label.to_lowercase()).or_insert_with(|| {
            labels.push(label);
            labels.len() - 1
        }) as f64
    };
    Ok(new.values.iter().map(code).collect())
}

/// Refuses times that cannot be compared.
fn match_clocks(series: &Series, other: &Series) -> Result<()> {
    let refusal = match (series.timeline.clock(), other.timeline.clock()) {
        (ours, theirs) if discriminant(ours) == discriminant(theirs) => return Ok(()),
        (Clock::Wall, Clock::Utc(_)) => {
            "its stamps have offsets and the readings' have none; give their zone with --tz"
        }
        (Clock::Utc(_), Clock::Wall) => {
            "its stamps have no offsets and the readings' do; give its zone with --tz"
        }
        _ => "its times are not of the same kind as the readings'; write both alike",
    };
    Err(Error::Request(refusal.into()))
}

/// The steps of `series` at which `other`, which has the same step, has a value. A stretch ends
/// where a reading comes between two of them.
pub fn stretches(series: &Series, other: &Series) -> Result<Vec<Stretch>> {
    let is_rows = *other.timeline.clock() == Clock::Rows;
    if !is_rows {
        match_clocks(series, other)?;
    }
    let mut stretches: Vec<Stretch> = Vec::new();
    for row in (0..other.len()).filter(|&row| !other.values[row].is_nan()) {
        let step = match is_rows {
            true => series.len() + row,
            false => series.timeline.index(other.timeline.time(row)).unwrap_or(0),
        };
        let unseen = stretches.last().map_or(0, |last| last.span().end).min(series.len());
        let between = series.values.get(unseen..step.min(series.len())).unwrap_or_default();
        if let Some(reading) = between.iter().rposition(|value| !value.is_nan()) {
            stretches.push(Stretch { origin: unseen + reading + 1, steps: Vec::new() });
        }
        let time = other.timeline.stamp(row);
        let stretch = stretches.last_mut().ok_or_else(|| {
            Error::Request(format!("no reading comes before {time}; leave out its earliest rows"))
        })?;
        if step - stretch.origin >= MAX_HORIZON {
            return Err(Error::Request(format!(
                "{time} is over {MAX_HORIZON} steps after the last reading before it; leave it out, or take longer steps with --every"
            )));
        }
        stretch.steps.push(step);
    }
    Ok(stretches)
}
