//! Exact maximum likelihood for a zero-mean ARMA process.

use crate::regression::{Ridge, gram};
use faer::Mat;
use std::ops::ControlFlow;

/// `x[t] = Σ ar[k] · x[t − 1 − k] + e[t] + Σ ma[k] · e[t − 1 − k]`, fitted.
#[derive(Clone, Debug)]
pub struct Arma {
    /// The weights of past values, from lag 1.
    pub ar: Vec<f64>,
    /// The weights of past errors, from lag 1.
    pub ma: Vec<f64>,
    /// The variance of `e`.
    pub sigma2: f64,
    /// The Gaussian log-likelihood.
    pub log_likelihood: f64,
}

impl Arma {
    /// Fits `p` and `q` weights. Values that are not `observed` are inputs, but no targets.
    ///
    /// With the variance solved for, the likelihood is a sum of squares, so this is
    /// Levenberg–Marquardt. It searches over partial autocorrelations, which keeps every trial
    /// stationary and invertible.
    ///
    /// `report` is called before each pass over `values`. `None` if it returns `Break`.
    pub fn fit(
        values: &[f64],
        observed: &[bool],
        p: usize,
        q: usize,
        report: &dyn Fn() -> ControlFlow<()>,
    ) -> Option<Self> {
        let weights = |point: &[f64]| {
            let ma = from_partials(&point[p..]).iter().map(|weight| -weight).collect::<Vec<_>>();
            (from_partials(&point[..p]), ma)
        };
        let residuals = |point: &[f64]| {
            let (ar, ma) = weights(point);
            report().continue_value()?;
            Some(innovations(values, observed, &ar, &ma))
        };
        let mut point = vec![0.0; p + q];
        let mut current = residuals(&point)?;
        let mut damping = 1e-3;
        for _ in 0..100 {
            let Some((better, next)) = descend(&point, &current, &mut damping, &residuals) else {
                break;
            };
            let gain = 1.0 - next.squares() / current.squares();
            (point, current) = (better, next);
            if gain < 1e-11 {
                break;
            }
        }
        // `descend` returns `None` both at a minimum and after a `Break`.
        report().continue_value()?;

        let (ar, ma) = weights(&point);
        let count = current.scaled.len() as f64;
        let mean_square = (current.squares() / count).max(f64::MIN_POSITIVE);
        let log_likelihood = -count / 2.0 * ((std::f64::consts::TAU * mean_square).ln() + 1.0);
        Some(Self { ar, ma, sigma2: mean_square / current.inflation, log_likelihood })
    }

    /// Akaike's information criterion, with the variance as a parameter.
    pub fn aic(&self) -> f64 {
        2.0 * (self.ar.len() + self.ma.len() + 1) as f64 - 2.0 * self.log_likelihood
    }
}

/// One-step errors, scaled so that minimising their squares maximises the likelihood.
struct Innovations {
    scaled: Vec<f64>,
    /// The geometric mean of their variances, over that of `e`.
    inflation: f64,
}

impl Innovations {
    fn squares(&self) -> f64 {
        self.scaled.iter().map(|error| error * error).sum()
    }
}

/// One damped Gauss–Newton step that lowers the sum of squares, if there is one.
fn descend(
    point: &[f64],
    current: &Innovations,
    damping: &mut f64,
    residuals: &dyn Fn(&[f64]) -> Option<Innovations>,
) -> Option<(Vec<f64>, Innovations)> {
    const NUDGE: f64 = 1e-7;
    let nudged = (0..point.len()).map(|at| {
        let mut point = point.to_vec();
        point[at] += NUDGE;
        Some(residuals(&point)?.scaled)
    });
    let nudged = nudged.collect::<Option<Vec<_>>>()?;
    let errors = faer::MatRef::from_column_major_slice(&current.scaled, current.scaled.len(), 1);
    let slope = |row, at: usize| (nudged[at][row] - current.scaled[row]) / NUDGE;
    let jacobian = Mat::from_fn(errors.nrows(), point.len(), slope);
    let ridge = Ridge::new(gram(jacobian.as_ref()).as_ref())?;
    let gradient = jacobian.transpose() * errors;
    while *damping < 1e6 {
        let step = ridge.solve(gradient.as_ref(), *damping * ridge.scale());
        // At ±7 a partial autocorrelation is within 2e-6 of one, and f32 weights cannot get closer.
        let moved = point.iter().zip(step.col(0).iter()).map(|(x, dx)| (x - dx).clamp(-7.0, 7.0));
        let trial: Vec<f64> = moved.collect();
        let next = residuals(&trial)?;
        if next.squares() < current.squares() {
            *damping /= 10.0;
            return Some((trial, next));
        }
        *damping *= 10.0;
    }
    None
}

/// The stationary AR weights whose partial autocorrelations are `tanh` of `point`.
fn from_partials(point: &[f64]) -> Vec<f64> {
    point.iter().map(|x| x.tanh()).fold(Vec::new(), |weights, partial| {
        let pairs = weights.iter().zip(weights.iter().rev());
        pairs.map(|(a, b)| a - partial * b).chain([partial]).collect()
    })
}

/// The Kalman filter on Harvey's state-space form, from the stationary distribution.
fn innovations(values: &[f64], observed: &[bool], ar: &[f64], ma: &[f64]) -> Innovations {
    let size = ar.len().max(ma.len() + 1);
    let ar: Vec<f64> = (0..size).map(|at| ar.get(at).copied().unwrap_or(0.0)).collect();
    let shock: Vec<f64> =
        [1.0].iter().chain(ma).copied().chain([0.0].repeat(size)).take(size).collect();
    let noise = Mat::from_fn(size, size, |i, j| shock[i] * shock[j]);

    // P = T P Tᵀ + noise, by doubling the number of terms summed.
    let mut transition =
        Mat::from_fn(size, size, |i, j| if j == 0 { ar[i] } else { f64::from(j == i + 1) });
    let mut covariance = noise.clone();
    for _ in 0..32 {
        covariance += &transition * &covariance * transition.transpose();
        transition = &transition * &transition;
    }

    // One longer than the state, with a zero at the end to shift in.
    let (mut state, mut gain) = (vec![0.0; size + 1], vec![0.0; size + 1]);
    let (mut scaled, mut log_variances) = (Vec::with_capacity(values.len()), 0.0);
    let (mut weight, mut log_variance, mut is_steady) = (1.0, 0.0, false);
    for (&value, &observed) in values.iter().zip(observed) {
        if !is_steady {
            let variance = covariance[(0, 0)];
            (0..size).for_each(|i| gain[i] = covariance[(i, 0)] / variance);
            // Each entry moves up and left, so this order reads only entries not yet written.
            for (i, j) in (0..size).flat_map(|i| (0..size).map(move |j| (i, j))) {
                let old = if i.max(j) + 1 < size { covariance[(i + 1, j + 1)] } else { 0.0 };
                covariance[(i, j)] = old - gain[i + 1] * gain[j + 1] * variance + noise[(i, j)];
            }
            is_steady = variance < 1.0 + 1e-12;
            (weight, log_variance) =
                if is_steady { (1.0, 0.0) } else { (variance.sqrt().recip(), variance.ln()) };
        }
        let error = value - state[0];
        for i in 0..size {
            state[i] = ar[i] * value + state[i + 1] + gain[i + 1] * error;
        }
        if observed {
            scaled.push(error * weight);
            log_variances += log_variance;
        }
    }
    let inflation = (log_variances / scaled.len() as f64).exp();
    let root = inflation.sqrt();
    scaled.iter_mut().for_each(|error| *error *= root);
    Innovations { scaled, inflation }
}
