//! The keys that give a network its size, and the choice of those that were left out.

use super::conv::Conv;
use super::dense::Dense;
use super::design::{Architecture, Design};
use super::lstm::Lstm;
use super::nbeats::NBeats;
use crate::fit::{Training, assemble};
use crate::spec::Keys;
use crate::{Error, Result};
use std::ops::RangeInclusive;
use tinycast_core::format::MAX_HORIZON;
use tinycast_core::net::{ConvShape, NBeatsShape};

/// With fewer readings, a fifth of them is too few to tell a good fit from a lucky one.
const MIN_READINGS: usize = 20;
const WIDTHS: RangeInclusive<u16> = 1..=16_384;
const MAX_DEPTH: u16 = 64;
/// The most steps that a network predicts at once by default. Beyond, it reads its own forecasts.
const DEFAULT_REACH: usize = 192;
/// What a network of no stated size and with no budget keeps within.
const DEFAULT_FLASH: usize = 32 << 10;
const DEFAULT_RAM: usize = 8 << 10;
/// The window that `linear` likes: two weeks of hours. Its penalty keeps so many weights in check.
const LINEAR_WINDOW: usize = 336;
/// The most weights that a linear path gets by default.
const MAX_SKIP: usize = 12_000;
/// How many times a default width can be halved to fit a budget.
const MAX_HALVINGS: usize = 3;
/// The most positions that a convolution has by default.
const POSITIONS: u16 = 32;

/// An architecture, with the keys that were given for it.
#[derive(Clone, Debug)]
pub enum Kind {
    Linear,
    Dense { hidden: Option<Vec<usize>>, skip: Option<bool> },
    Conv { filters: Option<u16>, kernel: Option<u16>, dilation: u16, stride: Option<u16> },
    Lstm { hidden: Option<u16> },
    NBeats { blocks: Option<u16>, layers: Option<u16>, width: Option<u16> },
}

impl Kind {
    pub fn dense(keys: &mut Keys) -> Result<Self> {
        let expected =
            format!("up to {MAX_DEPTH} widths from 1 to {}, such as 128 or 32x32", WIDTHS.end());
        let hidden = keys.take("hidden", expected, |text| {
            let width =
                |part: &str| part.trim().parse().ok().filter(|width| WIDTHS.contains(width));
            let widths: Option<Vec<usize>> =
                text.split('x').map(|part| width(part).map(usize::from)).collect();
            widths.filter(|widths| widths.len() <= MAX_DEPTH.into())
        })?;
        Ok(Self::Dense { hidden, skip: keys.flag("skip")? })
    }

    pub fn conv(keys: &mut Keys) -> Result<Self> {
        Ok(Self::Conv {
            filters: keys.number("filters", WIDTHS)?,
            kernel: keys.number("kernel", 1..=256)?,
            dilation: keys.number("dilation", 1..=1024)?.unwrap_or(1),
            stride: keys.number("stride", 1..=1024)?,
        })
    }

    pub fn lstm(keys: &mut Keys) -> Result<Self> {
        Ok(Self::Lstm { hidden: keys.number("hidden", 1..=4096)? })
    }

    pub fn nbeats(keys: &mut Keys) -> Result<Self> {
        Ok(Self::NBeats {
            blocks: keys.number("blocks", 1..=1000)?,
            layers: keys.number("layers", 1..=MAX_DEPTH)?,
            width: keys.number("width", WIDTHS)?,
        })
    }

    fn is_sized(&self) -> bool {
        match self {
            Self::Linear => false,
            Self::Dense { hidden, .. } => hidden.is_some(),
            Self::Conv { filters, .. } => filters.is_some(),
            Self::Lstm { hidden } => hidden.is_some(),
            Self::NBeats { blocks, layers, width } => blocks.or(*layers).or(*width).is_some(),
        }
    }

    /// Fills in the keys that were left out, with widths halved `halvings` times.
    fn design(&self, window: u16, features: u16, reach: u16, halvings: usize) -> Design {
        let narrowed = |width: u16| width >> halvings;
        let (inputs, outputs) = (usize::from(window) + usize::from(features), usize::from(reach));
        let architecture = match self.clone() {
            Self::Linear => {
                Architecture::Dense(Dense { inputs, hidden: Vec::new(), outputs, skip: false })
            }
            Self::Dense { hidden, skip } => {
                let hidden = hidden.unwrap_or(vec![narrowed(32).into(); 2]);
                let skip = skip.unwrap_or(inputs * outputs <= MAX_SKIP);
                Architecture::Dense(Dense { inputs, hidden, outputs, skip })
            }
            Self::Conv { filters, kernel, dilation, stride } => {
                // Neighbouring positions overlap by half, or at least leave no reading unseen.
                let spacing = window.div_ceil(POSITIONS);
                let kernel = kernel.unwrap_or((2 * spacing).clamp(5, 256).min(window));
                let stride = stride.unwrap_or(spacing.min(kernel));
                let shape = ConvShape { window, features, reach, kernel, dilation, stride };
                Architecture::Conv(Conv { shape, filters: filters.unwrap_or(narrowed(16)).into() })
            }
            Self::Lstm { hidden } => {
                let hidden = hidden.unwrap_or(narrowed(8)).into();
                Architecture::Lstm(Lstm { window: window.into(), hidden, inputs, outputs })
            }
            Self::NBeats { blocks, layers, width } => {
                let (blocks, layers) = (blocks.unwrap_or(2), layers.unwrap_or(1));
                let width = width.unwrap_or(narrowed(48));
                let shape = NBeatsShape { window, features, reach, blocks, layers, width };
                Architecture::NBeats(NBeats { shape })
            }
        };
        Design { window: window.into(), architecture }
    }
}

/// All that the user said about a network's size.
#[derive(Debug)]
pub struct Request {
    kind: Kind,
    window: Option<usize>,
    reach: Option<usize>,
}

impl Request {
    pub fn new(kind: Kind, max_window: usize, keys: &mut Keys) -> Result<Self> {
        // A window of one has nothing to scale by.
        let window = keys.number("window", 2..=max_window)?;
        Ok(Self { kind, window, reach: keys.number("reach", 1..=MAX_HORIZON)? })
    }

    /// The largest design that suits the series and the budget. It refuses if none fits the budget.
    pub fn settle(&self, training: &Training) -> Result<Design> {
        training.require("this model", MIN_READINGS)?;
        let readings = training.observed[..training.validation].iter().filter(|&&it| it).count();
        // Recursion would reuse the known drivers of the first steps.
        let max_reach = if training.drivers.has_known() { MAX_HORIZON } else { DEFAULT_REACH };
        let reach = self.reach.unwrap_or(training.horizon.min(max_reach).min(readings / 2));
        let mut windows = match self.window {
            Some(window) => vec![window],
            None => windows(training.seasons().first().copied(), reach, readings),
        };
        let long = LINEAR_WINDOW.min(readings / 5);
        if matches!((&self.kind, self.window), (Kind::Linear, None)) && long > windows[0] {
            windows.insert(0, long);
        }
        let features = u16::try_from(training.features.width)
            .map_err(|_| Error::Request("too many drivers for a network; name fewer".into()))?;
        let design = |window: usize, halvings| {
            self.kind.design(window as u16, features, reach as u16, halvings)
        };

        let is_unsized = self.window.or(self.reach).is_none() && !self.kind.is_sized();
        let has_default_budget = is_unsized && !training.options.is_desktop_only;
        // Beyond a few members, each would be too small to be of use.
        let flash = training.options.flash.map(|flash| flash / training.copies);
        let flash = flash.or(has_default_budget.then_some(DEFAULT_FLASH / training.copies.min(3)));
        let ram = training.options.ram.or(has_default_budget.then_some(DEFAULT_RAM));
        // A long window is worth more than wide layers, so those shrink first.
        for &window in &windows {
            for design in (0..MAX_HALVINGS).map(|halvings| design(window, halvings)) {
                if is_within(training, &design, flash, ram)? {
                    training.admit(&design.to_string(), bytes(&design)?, 0)?;
                    return Ok(design);
                }
            }
        }
        let smallest = design(windows[windows.len() - 1], MAX_HALVINGS);
        training.admit(&smallest.to_string(), bytes(&smallest)?, 0)?;
        training.admit(&smallest.to_string(), 0, ram_bytes(training, &smallest)?)?;
        Ok(smallest)
    }
}

/// Whether `design` leaves room for the rest of a model: its names, intervals and alarms.
fn is_within(
    training: &Training,
    design: &Design,
    flash: Option<usize>,
    ram: Option<usize>,
) -> Result<bool> {
    let features: usize = training.features.sections.iter().map(|section| section.size()).sum();
    let rest = 384 + 16 * training.horizon;
    if flash.is_some_and(|flash| {
        design.bytes().is_none_or(|bytes| bytes + (features + rest) / training.copies > flash)
    }) {
        return Ok(false);
    }
    // Members share their memory, but each has a forecast of its own to be joined.
    let joined = if training.copies > 1 { 4 * training.horizon * training.copies } else { 0 };
    ram.map_or(Ok(true), |ram| Ok(ram_bytes(training, design)? + joined <= ram))
}

fn bytes(design: &Design) -> Result<usize> {
    design.bytes().ok_or_else(|| {
        Error::Request(format!(
            "{design} has a layer too wide for a model file; choose a smaller model"
        ))
    })
}

/// Only the core knows what a model runs in, so it is asked about one with no weights yet.
fn ram_bytes(training: &Training, design: &Design) -> Result<usize> {
    training.admit(&design.to_string(), bytes(design)?, 0)?;
    let network = design.network();
    let layers: Vec<_> = network.shapes().iter().map(|shape| shape.zeros()).collect();
    let member = design.quantize(&layers, &vec![0.0; network.inputs()]);
    Ok(assemble(training, &[member])?.model().ram_bytes())
}

/// The windows worth trying on this many readings, longest first.
fn windows(season: Option<usize>, reach: usize, readings: usize) -> Vec<usize> {
    let plain = (4 * reach).clamp(16, 96).min(readings / 8).max(4);
    let mut windows: Vec<usize> = std::iter::successors(Some(plain), |window| Some(window / 2))
        .take_while(|&window| window >= 4)
        .collect();
    if let Some(season) = season {
        // Seven seasons show an hourly series its week. Two are the least that show a season's
        // shape, and one and a bit the least that show where it goes next.
        let many = [7, 4, 3].map(|count| (count * season, 200, 16));
        let few = [(2 * season, 340, 3), (season + 1 + reach.min(season / 4), 400, 3)];
        for (window, longest, readings_each) in many.into_iter().chain(few) {
            if window <= longest && window * readings_each <= readings {
                windows.push(window);
            }
        }
    }
    windows.sort_unstable_by(|a, b| b.cmp(a));
    windows.dedup();
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_follows_the_season_as_far_as_the_data_allows() {
        assert_eq!(windows(Some(24), 24, 20_000), [168, 96, 72, 48, 31, 24, 12, 6]);
        assert_eq!(windows(Some(12), 12, 90)[0], 24);
        assert_eq!(windows(Some(288), 24, 20_000)[0], 313);
        assert_eq!(windows(Some(1440), 24, 20_000)[0], 96);
        assert_eq!(windows(None, 1, 2_000)[0], 16);
        assert_eq!(windows(Some(24), 8, 16), [4]);
    }
}
