//! The models with nothing to fit: naive, seasonal and mean.

use crate::file::Section;
use crate::fit::{Fitted, Training};
use crate::spec::{Keys, Recipe};
use crate::{Error, Result};
use std::sync::Arc;
use tinycast_core::Step;
use tinycast_core::format::{MAX_WINDOW, Tag};

#[derive(Debug)]
enum Baseline {
    Naive,
    Seasonal(Option<usize>),
    Mean(Option<usize>),
}

pub(crate) fn naive(_: &mut Keys) -> Result<Arc<dyn Recipe>> {
    Ok(Arc::new(Baseline::Naive))
}

pub(crate) fn seasonal(keys: &mut Keys) -> Result<Arc<dyn Recipe>> {
    Ok(Arc::new(Baseline::Seasonal(keys.number("period", 1..=MAX_WINDOW)?)))
}

pub(crate) fn mean(keys: &mut Keys) -> Result<Arc<dyn Recipe>> {
    Ok(Arc::new(Baseline::Mean(keys.number("window", 1..=MAX_WINDOW)?)))
}

/// The member that repeats the latest reading.
pub(crate) fn persistence() -> Section {
    Section::new(Tag::SEASONAL).with_counts([1])
}

/// The member that repeats the latest reading that is not an outlier: the mean of one step.
pub(crate) fn filtered_persistence() -> Section {
    Section::new(Tag::MEAN).with_counts([1])
}

impl Recipe for Baseline {
    fn fit(&self, training: &Training) -> Result<Fitted> {
        let season = || training.seasons().first().copied();
        let window = match *self {
            Self::Naive => 1,
            Self::Seasonal(period) => {
                let no_season = "the series shows no season; give one, as in seasonal:period=24";
                period.or_else(season).ok_or(Error::Request(no_season.into()))?
            }
            Self::Mean(window) => {
                window.unwrap_or_else(|| season().unwrap_or(7).min(training.readings()))
            }
        };
        let fitted = self.member(window);
        training.require(&fitted.spec, window)?;
        Ok(fitted)
    }

    fn without_data(&self, _: Step) -> Option<Fitted> {
        match *self {
            Self::Naive => Some(self.member(1)),
            Self::Seasonal(window) | Self::Mean(window) => Some(self.member(window?)),
        }
    }
}

impl Baseline {
    fn member(&self, window: usize) -> Fitted {
        let section = |tag| Section::new(tag).with_counts([window]);
        match self {
            Self::Naive => Fitted::new("naive", persistence()),
            Self::Seasonal(_) => {
                Fitted::new(format!("seasonal:period={window}"), section(Tag::SEASONAL))
            }
            Self::Mean(_) => Fitted::new(format!("mean:window={window}"), section(Tag::MEAN)),
        }
    }
}
