//! Finds a series' seasons.
//!
//! The calendar and the peaks of the autocorrelation propose periods. Each is then tried on its own
//! band: the series less its moving mean over that period, which takes out all that is slower, and
//! averaged over the shorter seasons, which takes those out. A season is a period at which its band
//! repeats better than at any shorter lag, and better than chance allows.

use tinycast_core::time::Step;

use super::acf::{acf, count_pairs};
use super::spikes::remove_spikes;
use crate::series::calendar::{DAY, HOUR, MINUTE, MONTH, WEEK, length};

/// The longest period that is looked for without the calendar's help.
const LONGEST_FOUND: usize = 16_384;

/// The longest of all, which keeps the transforms to a modest size.
const LONGEST_NAMED: usize = 800_000;

/// A period that the calendar does not name needs at least this [`LagSupport`]: about three cycles
/// between two gaps.
const MIN_SUPPORT: f64 = 0.7;
/// Gaps are periodic if they leave some lag less support than this.
const MAX_PERIODIC_SUPPORT: f64 = 0.5;

/// For each lag, its number of pairs over that of the best-supported lag at least as long.
///
/// Periodic gaps leave some lags few pairs, which are not typical: in business hours, lag 7 only
/// compares opening with closing. It is empty, and so 1 at every lag, unless the gaps are periodic.
struct LagSupport(Vec<f64>);

impl LagSupport {
    fn new(values: &[f64], step: Step) -> Self {
        let day =
            calendar_periods(step).find(|&(_, name)| name == "day").map_or(0, |(period, _)| period);
        let day = day.min(LONGEST_NAMED);
        let values = recent(values, day);
        if !values.iter().any(|value| value.is_nan()) {
            return Self(Vec::new());
        }
        let mut support = count_pairs(values, (2 * day + 1).max(256).min(values.len()));
        let mut max_pairs = 1.0_f64;
        for pairs in support.iter_mut().rev() {
            max_pairs = max_pairs.max(*pairs);
            *pairs /= max_pairs;
        }
        let is_periodic = support.iter().any(|&support| support < MAX_PERIODIC_SUPPORT);
        Self(if is_periodic { support } else { Vec::new() })
    }

    /// The weight of the correlation at `lag`, which is 1 from [`MIN_SUPPORT`] up.
    fn get_weight(&self, lag: usize) -> f64 {
        self.0.get(lag).map_or(1.0, |support| (support / MIN_SUPPORT).min(1.0))
    }
}

/// A pattern that repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Season {
    /// Its length in steps.
    pub period: usize,
    /// How alike one round is to the next, as a correlation from 0 to 1.
    pub strength: f64,
    /// `minute`, `hour`, `day`, `week` or `year`, if it is one.
    pub name: Option<&'static str>,
    /// The variance that it explains, for each step of its period.
    sway: f64,
}

/// The seasons in `values`, strongest first: by how much they move the series from one step to
/// the next, so that a day comes before a year of like size. It takes two rounds to show a season
/// of the calendar, and three for any other.
pub fn seasons(values: &[f64], step: Step) -> Vec<Season> {
    let mut found = search_seasons(values, step);
    // Spikes may hide a season, and may also be one, so both searches count.
    let longest = calendar_periods(step)
        .map(|(period, _)| period)
        .filter(|&period| period <= LONGEST_NAMED.min(values.len() / 2));
    let filtered = remove_spikes(recent(values, longest.fold(LONGEST_FOUND, usize::max)));
    let without_spikes = filtered.map(|filtered| search_seasons(&filtered, step));
    if let Some(without_spikes) = without_spikes.filter(|seasons| !seasons.is_empty()) {
        for season in std::mem::replace(&mut found, without_spikes) {
            merge_season(season, &mut found);
        }
    }
    found.sort_by(|a, b| b.sway.total_cmp(&a.sway));
    found
}

/// Adds `season`, found with the spikes, to those `found` without them. Of two with about the same
/// period, a named or stronger one stays.
fn merge_season(season: Season, found: &mut Vec<Season>) {
    let get_rank = |season: &Season| (season.name.is_some(), season.strength);
    let is_similar = |other: &&mut Season| {
        other.period.abs_diff(season.period) * 6 < other.period.max(season.period)
    };
    match found.iter_mut().find(is_similar) {
        Some(other) if get_rank(&season) > get_rank(other) => *other = season,
        Some(_) => {}
        // Only the spikes have this period. A few may be aligned by chance, so most must repeat,
        // and a period that the calendar does not name comes last.
        None if season.strength < 0.5 => {}
        None if season.name.is_none() => found.push(Season { sway: 0.0, ..season }),
        None => found.push(season),
    }
}

fn search_seasons(values: &[f64], step: Step) -> Vec<Season> {
    let support = LagSupport::new(values, step);
    let named =
        calendar_periods(step).filter(|&(period, _)| period <= LONGEST_NAMED.min(values.len() / 2));
    let mut named = named.peekable();
    let mut found = Vec::new();
    let mut scale = 16;
    while scale / 4 * 2 <= values.len() {
        let mut proposed: Vec<_> =
            std::iter::from_fn(|| named.next_if(|&(period, _)| period <= scale))
                .map(|(period, name)| (period, Some(name)))
                .collect();
        if scale <= LONGEST_FOUND {
            proposed.extend(peak(values, &support, scale, &found).map(|period| (period, None)));
        }
        proposed.sort_by_key(|&(period, _)| period);
        for (period, name) in proposed {
            try_period(values, &support, period, name, &mut found);
        }
        scale *= 4;
    }
    found
}

/// Adds `period` to the shorter seasons `found`, if it is one too.
fn try_period(
    values: &[f64],
    support: &LagSupport,
    period: usize,
    name: Option<&'static str>,
    found: &mut Vec<Season>,
) {
    let ratio = |season: &Season| period as f64 / season.period as f64;
    if name.is_none()
        && (support.get_weight(period) < 1.0 || found.iter().any(|season| ratio(season) < 1.2))
    {
        return;
    }
    // A season takes the place of its overtones, and of a rough find of itself.
    let is_apart = |season: &Season| {
        let ratio = ratio(season);
        let is_overtone = ratio < 4.5 && (ratio / ratio.round() - 1.0).abs() < 0.04;
        season.name.is_some() || !(ratio < 1.2 || is_overtone)
    };
    let shorter: Vec<_> = found.iter().copied().filter(is_apart).collect();
    // A weekend may change the shape of the day and leave its mean alone.
    let in_shape =
        || (name == Some("week")).then(|| confirm(values, support, period, name, &[]))?;
    if let Some(season) = confirm(values, support, period, name, &shorter).or_else(in_shape) {
        *found = shorter;
        found.push(season);
    }
}

fn calendar_periods(step: Step) -> impl Iterator<Item = (usize, &'static str)> {
    let cycles =
        [(MINUTE, "minute"), (HOUR, "hour"), (DAY, "day"), (WEEK, "week"), (12 * MONTH, "year")];
    cycles.into_iter().filter_map(move |(cycle, name)| {
        let share = if step == Step::Weekday { 5.0 / 7.0 } else { 1.0 };
        let steps = cycle as f64 * share / length(step) as f64;
        let is_whole = (steps.round() / steps - 1.0).abs() < 0.01;
        (step != Step::Row && steps >= 1.5 && is_whole).then_some((steps.round() as usize, name))
    })
}

/// Enough of the latest values to judge a period by.
fn recent(values: &[f64], period: usize) -> &[f64] {
    let count = (16 * period).clamp(50_000, 3_000_000);
    &values[values.len().saturating_sub(count)..]
}

/// The mean of the `window` values around each one that is no gap. Near the ends it stays whole.
pub(crate) fn moving_mean(values: &[f64], window: usize) -> impl Iterator<Item = f64> {
    let window = window.min(values.len());
    let (mut sum, mut count, mut end) = (0.0, 0.0, 0);
    (0..values.len()).map(move |index| {
        while end < (index + window.div_ceil(2)).clamp(window, values.len()) {
            let leaving = end.checked_sub(window).map_or(f64::NAN, |i| values[i]);
            for (value, weight) in [(values[end], 1.0), (leaving, -1.0)] {
                if !value.is_nan() {
                    sum += weight * value;
                    count += weight;
                }
            }
            end += 1;
        }
        if values[index].is_nan() { f64::NAN } else { sum / count }
    })
}

/// The mean of the values that are no gap.
pub(crate) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let known = values.filter(|value| !value.is_nan());
    let (count, sum) = known.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// What varies faster than `period` and slower than the `shorter` seasons, with its variance.
/// None if that is only rounding error, as in a constant or a ramp.
fn band(values: &[f64], period: usize, shorter: &[Season]) -> Option<(Vec<f64>, f64)> {
    let values = recent(values, period);
    let level = mean(values.iter().copied());
    let indexed = || {
        values
            .iter()
            .zip(0_u32..)
            .filter(|(value, _)| !value.is_nan())
            .map(|(value, i)| (value - level, f64::from(i)))
    };
    // Without its trend, the series is level where the moving mean stands still at either end.
    let middle = mean(indexed().map(|(_, i)| i));
    let slope = mean(indexed().map(|(x, i)| x * (i - middle)))
        / mean(indexed().map(|(_, i)| (i - middle).powi(2)));
    let level_value = |(value, i): (&f64, u32)| value - level - slope * (f64::from(i) - middle);
    let mut smooth: Vec<_> = values.iter().zip(0..).map(level_value).collect();
    for season in shorter {
        smooth = moving_mean(&smooth, season.period).collect();
    }
    let band: Vec<_> =
        moving_mean(&smooth, period).zip(&smooth).map(|(slow, x)| x - slow).collect();
    let variance = mean(band.iter().map(|x| x * x));
    let rounding = 1e-13 * mean(values.iter().map(|value| value.abs()));
    (variance.sqrt() > rounding).then_some((band, variance))
}

/// The correlation at each lag, not shrunk for the pairs that long lags lack, and weighted by
/// its `support`.
fn correlations(band: &[f64], support: &LagSupport, max_lag: usize) -> Vec<f64> {
    let unshrunk = |(lag, r): (usize, f64)| {
        r * band.len() as f64 / (band.len() - lag) as f64 * support.get_weight(lag)
    };
    acf(band, max_lag).into_iter().enumerate().map(unshrunk).collect()
}

/// The first lag at which `r` has fallen away from lag 0.
fn dip(r: &[f64]) -> Option<usize> {
    r.iter().position(|&r| r < 0.0)
}

/// The lag of up to about `scale` at which the series repeats best.
fn peak(values: &[f64], support: &LagSupport, scale: usize, shorter: &[Season]) -> Option<usize> {
    let longest = (scale + scale / 4).min(values.len() / 3);
    let (band, _) = band(values, scale.min(values.len()), shorter)?;
    let r = correlations(&band, support, (8 * longest).min(band.len() / 2));
    let lags = dip(&r)?.max(2)..=longest;
    let best = lags.clone().map(|lag| r[lag]).fold(0.0, f64::max);
    let near_best = lags.clone().find(|&lag| r[lag] > 0.9 * best)?;
    // The multiples of a period place it more sharply than its own broad peak does.
    let around = near_best - near_best / 16..=(near_best + near_best / 5).min(longest);
    let multiples = ((r.len() - 1) / around.end()).min(8);
    let comb = |tenths: &usize| (1..=multiples).map(|k| r[(k * tenths + 5) / 10]).sum::<f64>();
    let tenths =
        (around.start() * 10..=around.end() * 10).max_by(|a, b| comb(a).total_cmp(&comb(b)))?;
    Some((tenths + 5) / 10)
}

fn confirm(
    values: &[f64],
    support: &LagSupport,
    period: usize,
    name: Option<&'static str>,
    shorter: &[Season],
) -> Option<Season> {
    let (band, variance) = band(values, period, shorter)?;
    let reach = period / 4;
    let r = correlations(&band, support, period + reach.max(1));
    let changes: Vec<_> = band.iter().zip(&band[period..]).map(|(before, x)| x - before).collect();
    let energies = band.iter().zip(&band[period..]).map(|(before, x)| x * x + before * before);
    let strength = 1.0 - mean(changes.iter().map(|change| change * change)) / mean(energies);

    // Bartlett's formula, on what does not repeat, says how many independent pairs that rests on.
    let inflation = 2.0 * acf(&changes, reach).iter().map(|r| r * r).sum::<f64>() - 1.0;
    let pairs = changes.iter().filter(|change| !change.is_nan()).count() as f64 / inflation;
    let score = strength.min(0.999).atanh() * (pairs - 1.0).max(0.0).sqrt();
    let (least_strength, least_score) = if name.is_some() { (0.05, 3.0) } else { (0.25, 5.0) };

    let noise = (1.0 - strength * strength) / pairs.sqrt();
    let highest = |lags: std::ops::Range<usize>| lags.map(|lag| r[lag]).fold(-1.0, f64::max);
    let (dip, near) = (dip(&r[..period])?, period - reach);
    let is_peak = r[period] + 2.0 * noise + 0.01 >= highest(near..r.len());
    let is_first = r[period] > highest(dip..near) + 0.01 + if name.is_some() { 0.0 } else { noise };
    let stands_out = strength >= least_strength && score >= least_score;
    (stands_out && is_peak && is_first).then_some(Season {
        period,
        strength,
        name,
        sway: strength * variance / period as f64,
    })
}
