//! Removes spikes that would dominate a correlation: a Hampel filter on block medians.

/// The number of steps that share a median.
const BLOCK_LENGTH: usize = 32;
/// A spike's residual exceeds this multiple of the 90th percentile: 6.6 sigma for normal noise.
const SPIKE_FACTOR: f64 = 4.0;
/// Spikes with a smaller fraction of the squared residuals do not hide a season.
const MIN_ENERGY_FRACTION: f64 = 0.2;

/// Returns `values` with a gap at each spike, or `None` if spikes are insignificant.
pub(super) fn remove_spikes(values: &[f64]) -> Option<Vec<f64>> {
    let mut scratch = Vec::new();
    let mut residuals = Vec::with_capacity(values.len());
    for block in values.chunks(BLOCK_LENGTH) {
        let median = compute_quantile(block.iter().copied(), 0.5, &mut scratch);
        residuals.extend(block.iter().map(|value| (value - median).abs()));
    }
    let threshold = SPIKE_FACTOR * compute_quantile(residuals.iter().copied(), 0.9, &mut scratch);
    let compute_energy = |min_residual: f64| -> f64 {
        let larger = residuals.iter().filter(|&&residual| residual > min_residual);
        larger.map(|residual| residual * residual).sum()
    };
    let is_significant =
        threshold > 0.0 && compute_energy(threshold) > MIN_ENERGY_FRACTION * compute_energy(0.0);
    let filter =
        |(&value, &residual): (&f64, &f64)| if residual > threshold { f64::NAN } else { value };
    is_significant.then(|| values.iter().zip(&residuals).map(filter).collect())
}

/// The quantile of the `values` that are not NaN, or NaN if there are none.
fn compute_quantile(
    values: impl Iterator<Item = f64>,
    fraction: f64,
    scratch: &mut Vec<f64>,
) -> f64 {
    scratch.clear();
    scratch.extend(values.filter(|value| !value.is_nan()));
    let Some(last) = scratch.len().checked_sub(1) else { return f64::NAN };
    *scratch.select_nth_unstable_by((last as f64 * fraction) as usize, f64::total_cmp).1
}
