//! One candidate of `auto`, and its errors on readings that it was not fitted to.

use crate::Result;
use crate::backtest::{Plan, appraise_each};
use crate::file::ModelFile;
use crate::fit::{self, Fitted, Training};
use crate::replay::align_angle;
use crate::spec::Spec;

/// A fitted candidate. All trials of the same folds have errors for the same points.
pub struct Trial {
    /// Fitted to the first fold, which is the whole training part.
    pub fitted: Fitted,
    /// Each forecast less its reading.
    errors: Vec<f64>,
}

impl Trial {
    pub fn run(spec: &Spec, folds: &[Training]) -> Result<Self> {
        let (whole, shorter) = folds.split_first().expect("there is a fold");
        let fitted = spec.recipe().fit(whole)?;
        admit(whole, &fitted)?;
        let mut errors = validation_errors(spec, whole, &fitted)?;
        for fold in shorter {
            // Where a fold is too short for it, it would have been passed over for naive.
            let fitted = spec
                .recipe()
                .fit(fold)
                .unwrap_or_else(|_| Fitted::new("naive", crate::baseline::persistence()));
            errors.extend(validation_errors(spec, fold, &fitted)?);
        }
        Ok(Self { fitted, errors })
    }

    /// NaN if there was nothing to validate on.
    pub fn mae(&self) -> f64 {
        self.blend(self, 0.0)
    }

    /// Whether it forecasts the latest reading or an average, and no pattern.
    pub fn is_flat(&self) -> bool {
        let spec = self.fitted.spec.as_str();
        spec.starts_with("mean") || ["naive", "ar:lags=0"].contains(&spec)
    }

    /// The MAE of this forecast with a `share` of another's.
    pub fn blend(&self, other: &Self, share: f32) -> f64 {
        let errors = self.errors.iter().zip(&other.errors);
        errors.map(|(own, other)| (own + f64::from(share) * (other - own)).abs()).sum::<f64>()
            / self.errors.len() as f64
    }

    /// Whether its gain is more than the standard error of that.
    pub fn clearly_beats(&self, other: &Self) -> bool {
        let sizes = |trial: &Self| trial.errors.iter().map(|error| error.abs()).collect::<Vec<_>>();
        // Neighbouring errors share their causes, so long stretches count as one.
        crate::net::is_clear_gain(&sizes(other), &sizes(self), self.errors.len() / 16)
    }
}

/// The file of a model, unless it would be over the budget.
pub fn admit(training: &Training, fitted: &Fitted) -> Result<ModelFile> {
    let file = fit::assemble(training, &fitted.sections)?;
    training.admit(
        &fitted.spec,
        file.bytes().len() + fit::overhead(training),
        file.model().ram_bytes(),
    )?;
    Ok(file)
}

fn validation_errors(spec: &Spec, training: &Training, fitted: &Fitted) -> Result<Vec<f64>> {
    let (start, end) = (training.validation, training.end());
    let file = match fitted.unseen {
        // Its draft has seen some of the validation part.
        Some(unseen) if unseen > start => {
            fit::assemble(training, &spec.recipe().fit(&training.until(start)?)?.sections)?
        }
        _ => fit::assemble(training, fitted.unbiased())?,
    };
    // A short series is judged on the steps ahead that it can show.
    let horizon = training.horizon.min((end - start).div_ceil(2)).max(1);
    let stride = crate::net::stride((end - start).max(100 * horizon));
    let plan = Plan { origins: start..end, end, horizon, stride, intervals: Default::default() };
    let mut errors = Vec::new();
    appraise_each(training, file.model(), &plan, &mut |step, forecast, _| {
        let target = f64::from(training.origin) + f64::from(training.offsets[step]);
        let error = forecast - align_angle(target, forecast, training.series.is_angle);
        errors.extend(training.observed[step].then_some(error));
    })?;
    Ok(errors)
}
