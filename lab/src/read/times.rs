//! Gathers each row's time, and makes one running clock of them.

use jiff::{Timestamp, tz};

use super::date_order;
use super::rows::Row;
use super::time_source::{Date, Part, Scale, Source};
use super::written::{self, Day, Parser};
use super::{DateOrder, DecimalMark, Error, Options, number};
use crate::series::cadence::median;
use crate::series::calendar::{DAY, HOUR, MINUTE, SECOND};
use crate::series::{Clock, Zone};
use crate::text::counted;

/// In place of a time that turned out to be none.
pub(super) const UNREADABLE: i64 = i64::MIN;

/// A time as its row gives it, and its offset from UTC if the row gives that too.
pub(super) type RowTime = (i64, Option<i64>);

pub(super) struct Times {
    pub source: Source,
    parser: Parser,
    decimal: Option<DecimalMark>,
    pub times: Vec<i64>,
    /// Each offset, after the first row that has it.
    offsets: Vec<(usize, i64)>,
}

impl Times {
    pub fn new(source: Source, decimal: Option<DecimalMark>) -> Self {
        Self { source, decimal, parser: Parser::default(), times: Vec::new(), offsets: Vec::new() }
    }

    #[inline]
    pub fn parse(&mut self, row: &Row) -> Option<RowTime> {
        let number =
            |column| number::parse(row.cell(column)).map(|number| number.under(self.decimal));
        let (date, parts) = match self.source {
            Source::Count(column, scale) => return Some((scale.micros(number(column)?)?, None)),
            Source::TimeOfDay(column) => {
                return Some((written::parse(row.cell(column))?.time?, None));
            }
            Source::Calendar(date, ref parts) => (date, parts),
        };
        let whole =
            |column, most| number(column).filter(|n| (0.0..=most).contains(n)).map(|n| n as i64);
        let (midnight, mut time, mut offset) = match date {
            Date::Written(column) => {
                let written = self.parser.parse(row.cell(column))?;
                let midnight = match written.day? {
                    Day::Known(midnight) => midnight,
                    Day::Unordered(numbers) => date_order::pack(numbers),
                };
                (midnight, written.time.unwrap_or(0), written.offset)
            }
            Date::Quarters { year, quarter } => {
                let month = whole(quarter, 4.0)? * 3 - 2;
                (written::date(whole(year, 9000.0)?, month, 1)?, 0, None)
            }
            Date::Parts { year, month, day } => {
                let named = |column| {
                    written::month_named(&str::from_utf8(row.cell(column)).ok()?.to_lowercase())
                };
                let month = month.map_or(Some(1), |i| whole(i, 12.0).or_else(|| named(i)))?;
                let day = day.map_or(Some(1), |column| whole(column, 31.0))?;
                (written::date(whole(year, 9000.0)?, month, day)?, 0, None)
            }
        };
        for &(column, part) in parts {
            time += match part {
                Part::TimeOfDay => {
                    let written = || {
                        let written = written::parse(row.cell(column))?;
                        offset = offset.or(written.offset);
                        written.time
                    };
                    written::time_of_day(row.cell(column))
                        .or_else(written)
                        .filter(|&time| time <= DAY)?
                }
                Part::HoursMinutes => {
                    whole(column, 2400.0).map(|n| n / 100 * HOUR + n % 100 * MINUTE)?
                }
                Part::Units(HOUR) => whole(column, 24.0)? * HOUR,
                Part::Units(unit) => whole(column, 60.0)? * unit,
                Part::DayOfYear => (whole(column, 366.0)? - 1) * DAY,
            };
        }
        Some((midnight + time, offset))
    }

    #[inline]
    pub fn push(&mut self, (time, offset): RowTime) {
        if let Some(offset) = offset
            && self.offsets.last().is_none_or(|&(_, last)| last != offset)
        {
            self.offsets.push((self.times.len(), offset));
        }
        self.times.push(time);
    }

    /// Settles what each stamp means by itself.
    pub fn settle(&mut self, order: Option<DateOrder>) -> Result<(), Error> {
        date_order::settle(&mut self.times, order, UNREADABLE)?;
        // A bare stamp among others with offsets shares its neighbour's.
        let ends = self.offsets.iter().skip(1).map(|&(row, _)| row);
        let mut start = 0;
        for (end, &(_, offset)) in ends.chain([self.times.len()]).zip(&self.offsets) {
            let readable = self.times[start..end].iter_mut().filter(|t| **t != UNREADABLE);
            readable.for_each(|time| *time -= offset);
            start = end;
        }
        Ok(())
    }

    /// Settles what stamps mean by their order, and returns them with their clock.
    pub fn finish(mut self, options: &Options, notes: &mut Vec<String>) -> (Vec<i64>, Clock) {
        let zone = options.zone.clone();
        let clock = match self.source {
            Source::TimeOfDay(_) => {
                self.oldest_first(|times| unwind(times, &[DAY, 12 * HOUR, HOUR], notes));
                Clock::Elapsed
            }
            Source::Count(_, Scale::Elapsed(unit)) => {
                let periods = [32, 16].map(|bits| (2_f64.powi(bits) * unit) as i64);
                self.oldest_first(|times| unwind(times, &periods, notes));
                Clock::Elapsed
            }
            Source::Count(_, Scale::Epoch(_)) => Clock::Utc(zone.unwrap_or_default()),
            _ if !self.offsets.is_empty() => Clock::Utc(zone.unwrap_or_else(|| self.own_zone())),
            _ => zone.map_or(Clock::Wall, |zone| {
                self.oldest_first(|times| place_in_zone(times, &zone));
                Clock::Utc(zone)
            }),
        };
        (self.times, clock)
    }

    fn oldest_first(&mut self, change: impl FnOnce(&mut [i64])) {
        let reversed = is_newest_first(&self.times);
        if reversed {
            self.times.reverse();
        }
        change(&mut self.times);
        if reversed {
            self.times.reverse();
        }
    }

    /// The zone that the timestamps' offsets trace, with the changes to come if they identify it.
    fn own_zone(&self) -> Zone {
        let ends = self.offsets.iter().skip(1).map(|&(row, _)| row);
        let runs = self.offsets.iter().zip(ends.chain([self.times.len()]));
        let find_ends = |(&(start, offset), end): (&(usize, i64), usize)| {
            let times = self.times[start..end].iter();
            Some([(*times.clone().min()?, offset), (*times.max()?, offset)])
        };
        let mut offsets: Vec<_> = runs.filter_map(find_ends).flatten().collect();
        offsets.sort_unstable();
        offsets.extend(predict_offsets(&offsets));
        offsets.dedup_by_key(|&mut (_, offset)| offset);
        Zone::Offsets(offsets.into())
    }
}

/// The next four changes of offset, if `observed` times and offsets include a change, and all
/// zones of the database that match them agree.
fn predict_offsets(observed: &[(i64, i64)]) -> Vec<(i64, i64)> {
    let has_change = observed.windows(2).any(|pair| pair[0].1 != pair[1].1);
    let last = observed.last().filter(|_| has_change);
    let Some(last) = last.and_then(|&(time, _)| Timestamp::from_microsecond(time).ok()) else {
        return Vec::new();
    };
    let zones = tz::db().available().filter_map(|name| tz::db().get(name.as_str()).ok());
    let matching = zones.filter(|zone| {
        let zone = Zone::Named(zone.clone());
        observed.iter().all(|&(time, offset)| zone.offset_at(time) == offset)
    });
    let mut predictions = matching.map(|zone| {
        let changes = zone.following(last).take(4).map(|change| {
            (change.timestamp().as_microsecond(), i64::from(change.offset().seconds()) * SECOND)
        });
        changes.collect::<Vec<_>>()
    });
    let first = predictions.next().unwrap_or_default();
    if predictions.all(|other| other == first) { first } else { Vec::new() }
}

pub(super) fn is_newest_first(times: &[i64]) -> bool {
    let directions = times.windows(2).map(|pair| pair[1].cmp(&pair[0]) as i64);
    directions.sum::<i64>() < 0
}

fn place_in_zone(times: &mut [i64], zone: &Zone) {
    let mut previous = i64::MIN;
    for time in times.iter_mut().filter(|time| **time != UNREADABLE) {
        *time = zone.instant_after(previous, *time);
        previous = *time;
    }
}

/// The amount to add to a counter that fell from `from` to `to`, if it only wrapped round one of
/// its `periods`: it then moved on by about its `usual` interval.
pub(crate) fn wrap(from: i64, to: i64, usual: i64, periods: &[i64]) -> Option<i64> {
    let is_wrap = |&period: &i64| {
        let slack = if period == DAY { 12 * HOUR } else { usual.saturating_mul(5).min(period / 4) };
        from < period + period / 12 && (1..=slack).contains(&(to + period - from))
    };
    periods.iter().copied().find(is_wrap)
}

/// Makes a counter run on where it wrapped, or where its logger restarted. How long a restart took
/// is unknown, so it leaves one gap.
fn unwind(times: &mut [i64], periods: &[i64], notes: &mut Vec<String>) {
    let intervals = times.windows(2).map(|pair| pair[1] - pair[0]);
    let mut intervals: Vec<_> = intervals.filter(|&gap| gap > 0).take(1000).collect();
    intervals.sort_unstable();
    let usual = median(&intervals).unwrap_or(SECOND);
    let (mut added, mut restarts) = (0_i64, 0);
    let mut previous = times.first().copied().unwrap_or(0);
    for row in 0..times.len() {
        // A lone count between two that follow on from each other is a torn line, not a restart.
        let next =
            times.get(row + 1).copied().filter(|next| (1..=4 * usual).contains(&(next - previous)));
        let time = &mut times[row];
        if next.is_some_and(|next| !(previous..=next).contains(time)) {
            *time = UNREADABLE;
            continue;
        } else if *time < previous {
            let amount = wrap(previous, *time, usual, periods).unwrap_or_else(|| {
                restarts += 1;
                previous - *time + 2 * usual
            });
            added = (added + amount).min(1 << 58);
        }
        previous = *time;
        *time += added;
    }
    if restarts > 0 {
        let times = counted(restarts, "time");
        notes.push(format!("the time restarts {times}; each run follows the last, after one gap"));
    }
}
