//! Each forecast beside what happened, as CSV.

use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use tinycast_lab::backtest::Prediction;
use tinycast_lab::output;
use tinycast_lab::series::Series;
use tinycast_lab::text::csv_cell;

const WRITE_FAILED: &str = "cannot write the predictions to the system's temporary directory";

/// The file of `--predictions`. Rows are spooled to an unnamed temporary file, which the operating
/// system deletes however the process ends.
pub struct Predictions {
    path: PathBuf,
    spool: BufWriter<File>,
    written: io::Result<()>,
}

impl Predictions {
    pub fn create(path: &Path) -> Result<Self> {
        output::check(path)?;
        let mut spool = BufWriter::new(tempfile::tempfile().context(WRITE_FAILED)?);
        let written = writeln!(spool, "model,origin,time,ahead,actual,forecast,lower,upper");
        Ok(Self { path: path.into(), spool, written })
    }

    pub fn push(&mut self, model: &str, series: &Series, prediction: Prediction) {
        let Prediction { origin, step, actual, .. } = prediction;
        let estimate = prediction.estimate.tidy(prediction.model_origin);
        let (lower, upper) = estimate.interval.unzip();
        let numbers = [Some(actual).filter(|it| !it.is_nan()), Some(estimate.value), lower, upper];
        let numbers =
            numbers.map(|number| number.map_or(String::new(), |it| it.to_string())).join(",");
        let (made, time) = (series.timeline.stamp(origin - 1), series.timeline.stamp(step));
        if self.written.is_ok() {
            self.written = writeln!(
                self.spool,
                "{},{made},{time},{},{numbers}",
                csv_cell(model),
                step - origin + 1
            );
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.written.and_then(|()| self.spool.rewind()).context(WRITE_FAILED)?;
        Ok(output::replace(&self.path, |file| io::copy(self.spool.get_mut(), file).map(drop))?)
    }
}
