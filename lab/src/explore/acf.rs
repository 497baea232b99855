//! The autocorrelation function.

use phastft::planner::PlannerR2c64;
use phastft::{c2r_fft_f64_with_planner, r2c_fft_f64_with_planner};

use crate::series::known_mean;

/// The autocorrelation at lags 0 to `max_lag`, or to the last lag that `values` has.
///
/// It takes one overall mean and divides every autocovariance by the whole length, as statsmodels
/// does. With gaps, each lag is scaled up for the pairs that it lost. A lag with no pairs gives 0,
/// as does every lag but the first of a constant series.
pub fn acf(values: &[f64], max_lag: usize) -> Vec<f64> {
    let lags = values.len().min(max_lag.saturating_add(1));
    let (count, mean) = known_mean(values).unwrap_or_default();
    let centred = |value: f64| if value.is_nan() { 0.0 } else { value - mean };
    let mut sums = lagged_products(values, lags, centred);
    if count < values.len() {
        let pairs = count_pairs(values, lags);
        for (lag, (sum, pairs)) in sums.iter_mut().zip(pairs).enumerate() {
            let lost = (values.len() - lag) as f64 / pairs.round();
            *sum = if pairs < 0.5 { 0.0 } else { *sum * lost };
        }
    }
    let variance = sums.first().copied().unwrap_or(0.0);
    let correlation = |(lag, sum): (usize, f64)| match sum / variance {
        _ if lag == 0 => 1.0,
        ratio if ratio.is_finite() => ratio.clamp(-1.0, 1.0),
        _ => 0.0,
    };
    sums.into_iter().enumerate().map(correlation).collect()
}

/// For each lag below `lags`, the number of pairs in which neither value is a gap.
pub(super) fn count_pairs(values: &[f64], lags: usize) -> Vec<f64> {
    lagged_products(values, lags, |value| f64::from(!value.is_nan()))
}

/// `Σ x[t]·x[t + k]` for each `k` below `lags`, where `x` is `values` through `map`.
///
/// Blocks no shorter than `lags` meet only themselves and the next, so short transforms that stay
/// in the cache will do. With `X` the spectra of blocks padded to twice their length, the sums are
/// the inverse transform of `Σ conj(X[b])·(X[b] + (-1)^f·X[b + 1])`.
fn lagged_products(values: &[f64], lags: usize, map: impl Fn(f64) -> f64) -> Vec<f64> {
    let block = lags.next_power_of_two().max(128);
    let planner = PlannerR2c64::new(2 * block);
    let mut padded = vec![0.0; 2 * block];
    // Each spectrum is its real and its imaginary parts.
    let [mut spectrum, mut previous, mut total] =
        [(); 3].map(|()| [(); 2].map(|()| vec![0.0; block + 1]));
    for chunk in values.chunks(block) {
        let (data, padding) = padded[..block].split_at_mut(chunk.len());
        data.iter_mut().zip(chunk).for_each(|(x, &v)| *x = map(v));
        padding.fill(0.0);
        let [re, im] = &mut spectrum;
        r2c_fft_f64_with_planner(&padded, re, im, &planner);
        for f in 0..=block {
            let sign = if f % 2 == 0 { 1.0 } else { -1.0 };
            let (before_re, before_im) = (sign * previous[0][f], sign * previous[1][f]);
            total[0][f] += (before_re + re[f]) * re[f] + (before_im + im[f]) * im[f];
            total[1][f] += before_re * im[f] - before_im * re[f];
        }
        std::mem::swap(&mut spectrum, &mut previous);
    }
    c2r_fft_f64_with_planner(&total[0], &total[1], &mut padded, &planner);
    padded.truncate(lags);
    padded
}
