//! `arima`: an ARMA model of the series' differences, by exact maximum likelihood.

mod likelihood;

pub use likelihood::Arma;

use crate::file::Section;
use crate::fit::{Fitted, Progress, Training};
use crate::spec::{Keys, Recipe};
use crate::{Error, Result};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tinycast_core::format::Tag;

/// The latest steps that are fitted. More would not move the few weights.
const HISTORY: usize = 30_000;

#[derive(Debug)]
struct Arima {
    p: Option<usize>,
    d: Option<usize>,
    q: Option<usize>,
    drift: Option<bool>,
}

pub(crate) fn recipe(keys: &mut Keys) -> Result<Arc<dyn Recipe>> {
    Ok(Arc::new(Arima {
        p: keys.number("p", 0..=30)?,
        d: keys.number("d", 0..=2)?,
        q: keys.number("q", 0..=30)?,
        drift: keys.flag("drift")?,
    }))
}

impl Recipe for Arima {
    fn fit(&self, training: &Training) -> Result<Fitted> {
        let parameters = self.p.unwrap_or(0) + self.q.unwrap_or(0);
        training.require("this arima model", 3 * parameters + 8)?;
        let differences = |d, end| Differences::new(training, d, end);
        let end = training.end();
        let is_level = |&d: &usize| differences(d, end).is_stationary();
        let d = self.d.or_else(|| (0..2).find(is_level)).unwrap_or(2);
        let all = differences(d, end);
        let has_mean = d == 0 || self.drift.unwrap_or(self.d.is_none() && all.has_clear_mean());

        let most = (training.readings() / 16).min(3);
        let orders = |given: Option<usize>| given.map_or(0..=most, |order| order..=order);
        let orders: Vec<_> =
            orders(self.p).flat_map(|p| orders(self.q).map(move |q| (p, q))).collect();
        // One fit for each order, and one without the validation split.
        let (fit_count, total) = (AtomicUsize::new(0), orders.len() + 1);
        let report = || {
            let done = fit_count.load(Ordering::Relaxed);
            training.report(Progress { model: "arima", done, total, ..Progress::default() })
        };
        let fit_order = |differences: &Differences, p, q| {
            let fit = differences.fit(p, q, has_mean, &report);
            fit_count.fetch_add(1, Ordering::Relaxed);
            fit
        };
        let fits = orders.par_iter().map(|&(p, q)| fit_order(&all, p, q));
        let fits = fits.collect::<Result<Vec<_>>>()?;
        let best = fits.into_iter().min_by(|(a, _), (b, _)| a.aic().total_cmp(&b.aic()));
        let (arma, section) = best.expect("there is at least one order");

        let (p, q) = (arma.ar.len(), arma.ma.len());
        let draft = fit_order(&differences(d, training.validation), p, q)?.1;
        let note = format!(
            "ar {:.5?}, ma {:.5?}, variance {:.5e}, log-likelihood {:.3}, AIC {:.3}",
            arma.ar,
            arma.ma,
            arma.sigma2,
            arma.log_likelihood,
            arma.aic()
        );
        let drift = if has_mean && d > 0 { ",drift=yes" } else { "" };
        let spec = format!("arima:p={p},d={d},q={q}{drift}");
        Ok(Fitted { draft: Some(vec![draft]), notes: vec![note], ..Fitted::new(spec, section) })
    }
}

/// A series differenced `order` times.
struct Differences<'a> {
    order: usize,
    values: Vec<f64>,
    observed: &'a [bool],
    mean: f64,
}

impl<'a> Differences<'a> {
    fn new(training: &'a Training, order: usize, end: usize) -> Self {
        let start = training.start.max(end.saturating_sub(HISTORY));
        let mut values: Vec<f64> =
            training.offsets[start..end].iter().map(|&it| it.into()).collect();
        for _ in 0..order {
            values = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        }
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Self { order, values, observed: &training.observed[start + order..end], mean }
    }

    /// The variance of a long sum, for each term: Newey and West's estimate.
    fn long_run_variance(&self) -> f64 {
        let count = self.values.len() as f64;
        let lags = (4.0 * (count / 100.0).powf(0.25)) as usize;
        let covariance = |lag: usize| {
            let pairs = self.values.iter().zip(&self.values[lag..]);
            pairs.map(|(a, b)| (a - self.mean) * (b - self.mean)).sum::<f64>() / count
        };
        let taper = |lag: usize| 1.0 - lag as f64 / (lags + 1) as f64;
        covariance(0) + 2.0 * (1..=lags).map(|lag| taper(lag) * covariance(lag)).sum::<f64>()
    }

    /// Whether the KPSS test, at 5%, lets it have a steady level.
    fn is_stationary(&self) -> bool {
        let sums = self.values.iter().scan(0.0, |sum, value| {
            *sum += value - self.mean;
            Some(*sum * *sum)
        });
        sums.sum::<f64>() <= 0.463 * (self.values.len() as f64).powi(2) * self.long_run_variance()
    }

    /// Whether its mean is three standard errors from zero.
    fn has_clear_mean(&self) -> bool {
        self.mean * self.mean * self.values.len() as f64 > 9.0 * self.long_run_variance()
    }

    fn fit(
        &self,
        p: usize,
        q: usize,
        has_mean: bool,
        report: &dyn Fn() -> ControlFlow<()>,
    ) -> Result<(Arma, Section)> {
        let mean = if has_mean { self.mean } else { 0.0 };
        let centred: Vec<f64> = self.values.iter().map(|value| value - mean).collect();
        let arma = Arma::fit(&centred, self.observed, p, q, report).ok_or(Error::Cancelled)?;

        // Core runs on levels: multiply the AR polynomial by (1 − B) for each difference.
        let mut polynomial: Vec<f64> = [-1.0].iter().chain(&arma.ar).copied().collect();
        for _ in 0..self.order {
            let shifted = [0.0].iter().chain(&polynomial);
            polynomial = polynomial.iter().chain(&[0.0]).zip(shifted).map(|(a, b)| a - b).collect();
        }
        let narrow = |weights: &[f64]| weights.iter().map(|&it| it as f32).collect::<Vec<_>>();
        let intercept = mean * (1.0 - arma.ar.iter().sum::<f64>());
        let section = Section::new(Tag::ARIMA)
            .with_counts([p + self.order])
            .with(&[intercept as f32])
            .with(&narrow(&polynomial[1..]))
            .with_counts([q])
            .with(&narrow(&arma.ma));
        Ok((arma, section))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::{Options, fit};
    use crate::series::Series;

    #[test]
    fn a_break_cancels_the_fit_within_one_pass_over_the_series() {
        let values = (0..500).map(|step| f64::from(step * step % 97)).collect();
        let series = Series::from_values(values, tinycast_core::Step::Row);
        let report_count = AtomicUsize::new(0);
        let progress = |_: Progress| match report_count.fetch_add(1, Ordering::Relaxed) {
            ..5 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let options = Options { progress: Some(&progress), ..Options::default() };
        let result = fit(&series, series.len(), &"arima:p=9,q=9".parse().unwrap(), &options);
        assert!(matches!(result, Err(Error::Cancelled)));
        // The first Jacobian alone takes 18 passes.
        assert!(report_count.into_inner() < 18);
    }
}
