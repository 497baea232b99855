//! From a series and a spec to the bytes of a model.

mod domain;
mod gaps;
mod outliers;
mod training;

pub use domain::{Domain, FixedBounds};
pub use training::{Training, choose_origin};

use crate::backtest::{Plan, appraise};
use crate::calibrate::calibrate;
use crate::file::{ModelFile, Section};
use crate::replay::Replay;
use crate::series::Series;
use crate::spec::Spec;
use crate::text::counted;
use crate::{Error, Result};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use tinycast_core::Step;
use tinycast_core::format::{MAX_HORIZON, Tag, Validation};
use tinycast_core::interval::{CALIBRATION, Calibration, tracked_steps};

/// What the user asks of every model.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The steps to forecast. By default one season up to 24 steps, else 24.
    pub horizon: Option<usize>,
    /// The same seed gives the same bytes.
    pub seed: u64,
    /// The most bytes that the file may have.
    pub flash: Option<usize>,
    /// The most bytes that it may run in.
    pub ram: Option<usize>,
    /// Whether the model runs on this computer only, so that no default budget applies.
    pub is_desktop_only: bool,
    /// The bounds of every forecast.
    pub bounds: FixedBounds,
    /// The series' drivers of which only the past may be read.
    pub drivers: &'a [String],
    /// Those that are known in advance.
    pub known: &'a [String],
    /// Days since 1970-01-01, in order.
    pub holidays: &'a [i32],
    /// Told how fitting goes, from any thread. After a `Break`, [`fit`] fails with
    /// [`Error::Cancelled`].
    pub progress: Option<&'a Callback<'a>>,
}

/// Receives [`Progress`], and says whether to go on.
pub type Callback<'a> = dyn Fn(Progress) -> ControlFlow<()> + Sync + 'a;

/// How far fitting is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress<'a> {
    /// What is being fitted.
    pub model: &'a str,
    /// The epochs or candidates done.
    pub done: usize,
    /// The most that there will be.
    pub total: usize,
    /// The latest loss on the readings being fitted.
    pub training_loss: Option<f64>,
    /// The latest loss on the validation part.
    pub validation_loss: Option<f64>,
}

/// What a [`Recipe`](crate::spec::Recipe) makes.
#[derive(Clone, Debug, Default)]
pub struct Fitted {
    /// The spec with its main keys filled in.
    pub spec: String,
    /// Its members, and any sections that go with them.
    pub sections: Vec<Section>,
    /// If those were fitted to the validation part too: the same model, fitted without it.
    pub draft: Option<Vec<Section>>,
    /// The first step that the draft has not seen, if that is not where the validation part starts.
    pub unseen: Option<usize>,
    /// For a network, what quantizing did.
    pub quantizing: Option<Quantizing>,
    /// Lines for the user: what was chosen, and why.
    pub notes: Vec<String>,
}

impl Fitted {
    /// A model of one member that has not seen the validation part.
    pub fn new(spec: impl Into<String>, member: Section) -> Self {
        Self { spec: spec.into(), sections: vec![member], ..Self::default() }
    }

    /// The sections to judge it by on the validation part.
    pub fn unbiased(&self) -> &[Section] {
        self.draft.as_ref().unwrap_or(&self.sections)
    }
}

/// A network's MAE on the validation part, before and after quantizing.
#[derive(Clone, Copy, Debug)]
pub struct Quantizing {
    /// With float weights.
    pub float_mae: f64,
    /// As core runs it.
    pub quantized_mae: f64,
}

impl Quantizing {
    /// The rise in MAE, as a fraction. It can be negative.
    pub fn cost(&self) -> f64 {
        if self.float_mae > 0.0 { self.quantized_mae / self.float_mae - 1.0 } else { 0.0 }
    }
}

/// A model that is ready to save or run.
#[derive(Clone, Debug)]
pub struct Trained {
    /// Its bytes.
    pub file: ModelFile,
    /// For a network, what quantizing did.
    pub quantizing: Option<Quantizing>,
    /// Lines for the user: what was chosen, and why.
    pub notes: Vec<String>,
}

/// Fits `spec` to the steps of `series` before `end`.
pub fn fit(series: &Series, end: usize, spec: &Spec, options: &Options) -> Result<Trained> {
    if options.horizon.is_some_and(|horizon| !(1..=MAX_HORIZON).contains(&horizon)) {
        return Err(Error::Model(tinycast_core::Error::Horizon));
    }
    let is_cancelled = AtomicBool::new(false);
    let progress = |progress: Progress| {
        let flow = options.progress.map_or(ControlFlow::Continue(()), |report| report(progress));
        is_cancelled.fetch_or(flow.is_break(), Ordering::Relaxed);
        flow
    };
    let options = &Options { progress: Some(&progress), ..*options };
    let training = Training::new(series, end, options)?;
    let fitted = spec.recipe().fit(&training)?;
    // A network that stops early returns its best epoch, and epoch 0 is the naive forecast.
    if is_cancelled.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }

    let mut sections = vec![
        Section::new(Tag::COLUMN).with(series.name.as_bytes()),
        Section::new(Tag::SPEC).with(fitted.spec.as_bytes()),
    ];
    let draft = assemble(&training, fitted.unbiased())?;
    let unseen = fitted.unseen.unwrap_or(training.validation);
    if let Some(validation) = validate(&training, &draft, unseen)? {
        sections.push(Section::new(Tag::VALIDATION).with(&[validation]));
    }
    // `online` calibrates itself, on all that it has seen.
    if spec.name() != "online" {
        sections.extend(calibration(&training, &draft, unseen)?);
    }
    sections.extend(fitted.sections);
    let file = assemble(&training, &sections)?;
    training.admit(&fitted.spec, file.bytes().len(), file.model().ram_bytes())?;
    let mut notes = fitted.notes;
    if training.outlier_count > 0 && !file.model().is_naive() {
        let outliers = counted(training.outlier_count, "outlier");
        notes.push(format!("note: left {outliers} out of the fit"));
    }
    Ok(Trained { file, quantizing: fitted.quantizing, notes })
}

/// Fits `spec` to all of each series, side by side.
pub fn fit_each(columns: &[Series], spec: &Spec, options: &Options) -> Vec<Result<Trained>> {
    columns
        .par_iter()
        .with_max_len(1)
        .map(|series| fit(series, series.len(), spec, options))
        .collect()
}

/// The file of a model that needs no fitting, such as `online`, for `series` as it is known before
/// step `end`. `None` if `spec` has to be fitted.
pub fn without_data(
    spec: &Spec,
    series: &Series,
    end: usize,
    horizon: usize,
    bounds: FixedBounds,
) -> Option<Result<ModelFile>> {
    let Fitted { spec, sections, .. } = spec.recipe().without_data(series.step())?;
    let readings = &series.values[..end];
    Some(Domain::infer(series, readings, bounds).and_then(|domain| {
        let mut about =
            domain.build_sections(domain.choose_origin(readings), horizon, series.step());
        about.push(Section::new(Tag::SPEC).with(spec.as_bytes()));
        ModelFile::new(about.iter().chain(&sections))
    }))
}

/// A file that runs `sections` on the training series.
pub fn assemble(training: &Training, sections: &[Section]) -> Result<ModelFile> {
    let Training { series, origin, horizon, min_peak, .. } = *training;
    let mut about = training.domain.build_sections(origin, horizon, series.step());
    about.extend((min_peak > 0.0).then(|| Section::new(Tag::MIN_PEAK).with(&[min_peak])));
    let with = |more: &[Section]| ModelFile::new(about.iter().chain(sections).chain(more));
    let file = with(&[])?;
    if !training.features.sections.is_empty() && file.model().side_inputs() > 0 {
        return with(&training.features.sections);
    }
    match training.drivers.section().filter(|_| sections.iter().any(|it| it.tag == Tag::RIDGE)) {
        Some(names) => with(&[names]),
        None => Ok(file),
    }
}

/// The most bytes that [`fit`] adds to what [`assemble`] makes, for a spec of up to 96 bytes.
pub fn overhead(training: &Training) -> usize {
    let column = training.series.name.len().next_multiple_of(4);
    let calibration = size_of::<Calibration>() + 4 + 4 * tracked_steps(training.horizon).count();
    [column, 96, size_of::<Validation>(), calibration].iter().map(|body| 8 + body).sum()
}

/// Scores `draft` on the steps from `start` on, unless they are shorter than the horizon.
fn validate(training: &Training, draft: &ModelFile, start: usize) -> Result<Option<Validation>> {
    /// Enough origins for a steady figure.
    const ORIGINS: usize = 2000;
    let end = training.end();
    // Origins much closer than the horizon make the same errors.
    let stride = ((end - start) / ORIGINS).max(training.horizon / 16) | 1;
    let plan = Plan {
        origins: start..end,
        end,
        horizon: training.horizon,
        stride,
        intervals: Default::default(),
    };
    let score = appraise(training, draft.model(), &plan)?;
    let points = score.errors.points().min(u32::MAX.into()) as u32;
    let errors = score.errors.mae().zip(score.naive.mae());
    Ok(errors.map(|(mae, naive)| Validation { mae: mae as f32, naive_mae: naive as f32, points }))
}

/// What `draft`'s errors from step `validation` on say about intervals, if there are enough.
fn calibration(
    training: &Training,
    draft: &ModelFile,
    validation: usize,
) -> Result<Option<Section>> {
    /// A model that learns has forgotten steps further back than this.
    const MEMORY: usize = 200_000;
    let model = draft.model();
    let replay = Replay::of_training(training, &model);
    let oldest = replay.oldest_needed(&model, validation.saturating_sub(100));
    let oldest = oldest.max(validation.saturating_sub(MEMORY + model.window()));
    let samples: Vec<_> = (oldest..training.end()).map(|step| replay.sample(step)).collect();
    let body = calibrate(model, &samples, validation - oldest);
    Ok(body.map(|body| Section { tag: CALIBRATION, body }))
}

/// The lengths of the seasons of the steps before `end`, strongest first.
pub fn seasons(series: &Series, end: usize) -> Vec<usize> {
    find_periods(&series.values[..end], series.step())
}

fn find_periods(values: &[f64], step: Step) -> Vec<usize> {
    crate::explore::seasons(values, step).iter().map(|season| season.period).collect()
}

/// One season up to 24 steps, else 24.
pub fn default_horizon(seasons: &[usize]) -> usize {
    seasons.first().map_or(24, |&season| season.min(24))
}
