//! The layout of a `.tcm` file: a [`Header`], then sections. `docs/formats.md` is its specification.

use crate::layout::Reader;
use crate::resample::Aggregate;
use crate::{Error, Step};
use bytemuck::{Pod, Zeroable};
use core::fmt;

/// The first four bytes of a model file. The last one is mangled by a text-mode transfer.
pub const MAGIC: [u8; 4] = *b"TCM\n";
/// The format version that this build reads and writes.
pub const VERSION: u32 = 1;
/// The most steps that a model forecasts.
pub const MAX_HORIZON: usize = 10_000;
/// The most past readings that a model looks at.
pub const MAX_WINDOW: usize = 1_000_000;
/// The most members that a model joins.
pub const MAX_MEMBERS: usize = 64;
/// The most memory that a model runs in, in bytes.
pub const MAX_RAM: usize = 256 << 20;

/// The values of the [`Tag::AGGREGATE`] section. A new one is appended.
pub const AGGREGATES: [Aggregate; 4] =
    [Aggregate::Sum, Aggregate::Last, Aggregate::Max, Aggregate::Change];

impl Aggregate {
    /// Its name as `--aggregate` takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::TimeWeighted => "hold",
            Self::Sum => "sum",
            Self::Last => "last",
            Self::Max => "max",
            Self::Change => "change",
        }
    }
}

/// The start of a model file.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// [`MAGIC`].
    pub magic: [u8; 4],
    /// [`VERSION`].
    pub version: u32,
    /// The file's length in bytes, this header included.
    pub length: u32,
    /// The [`checksum`] of all that follows this header.
    pub checksum: u32,
}

/// The CRC-32 of zlib and PNG.
pub fn checksum(bytes: &[u8]) -> u32 {
    // A chip checks a model once, so it spares the kilobyte that a table takes.
    #[cfg(target_os = "none")]
    type Method = crc::NoTable;
    #[cfg(not(target_os = "none"))]
    type Method = crc::Table<16>;
    static CRC: crc::Crc<u32, Method> = crc::Crc::<u32, Method>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}

/// A section's name. The case of its first letter is its required flag, as in PNG.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Tag(pub [u8; 4]);

impl Tag {
    /// The [`Series`] that the model forecasts.
    pub const SERIES: Self = Self(*b"SERS");
    /// How several members become one forecast.
    pub const JOIN: Self = Self(*b"JOIN");
    /// How the members' side inputs are made: [`Features`](crate::features::Features).
    pub const FEATURES: Self = Self(*b"FEAT");
    /// The series' upper bound, and which bounds are fixed: [`Bounds`].
    pub const BOUNDS: Self = Self(*b"bnds");
    /// An f32: the size of the series' scheduled spikes, which are not outliers.
    pub const MIN_PEAK: Self = Self(*b"peak");
    /// The series is a direction in degrees: [`AngleRange`](crate::angle::AngleRange).
    pub const ANGLE: Self = Self(*b"ANGL");
    /// The index in [`AGGREGATES`] of how readings become a step, where that is not their mean.
    pub const AGGREGATE: Self = Self(*b"AGGR");
    /// Empty: a step is the time-weighted mean. A reader of evenly spaced readings may skip it.
    pub const TIME_WEIGHTED: Self = Self(*b"hold");
    /// The names and labels of the drivers, as JSON padded with zeros.
    pub const DRIVERS: Self = Self(*b"drvr");
    /// The name of the column, as UTF-8 padded with zeros.
    pub const COLUMN: Self = Self(*b"colm");
    /// What the model is, as `--model` takes it.
    pub const SPEC: Self = Self(*b"spec");
    /// The model's [`Validation`] errors.
    pub const VALIDATION: Self = Self(*b"errs");
    /// A member: seasonal persistence, or with a period of one, persistence.
    pub const SEASONAL: Self = Self(*b"SEAS");
    /// A member: the moving average.
    pub const MEAN: Self = Self(*b"MEAN");
    /// A member: an autoregression.
    pub const AR: Self = Self(*b"AREG");
    /// A member: an autoregression with moving-average terms.
    pub const ARIMA: Self = Self(*b"ARMA");
    /// A member: a dense network.
    pub const DENSE: Self = Self(*b"DENS");
    /// A member: a causal convolution.
    pub const CONV: Self = Self(*b"CONV");
    /// A member: an LSTM.
    pub const LSTM: Self = Self(*b"LSTM");
    /// A member: an N-BEATS network.
    pub const NBEATS: Self = Self(*b"NBTS");
    /// A member that starts from nothing and learns with each sample.
    pub const ONLINE: Self = Self(*b"ONLN");
    /// A member: a linear model and a small network, on a running summary of a long past.
    pub const DIGEST: Self = Self(*b"DGST");
    /// A member: a regression on drivers and the calendar.
    pub const RIDGE: Self = Self(*b"RIDG");

    /// Whether a reader that does not know this section must refuse the file.
    pub const fn is_required(self) -> bool {
        self.0[0] & 0x20 == 0
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One section of a model file. On disk it is the tag, the number of words, and the words.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    /// What it holds.
    pub tag: Tag,
    /// Its contents.
    pub body: &'a [u32],
}

/// The sections of a file, in order.
#[derive(Clone, Copy, Debug)]
pub struct Sections<'a>(pub(crate) &'a [u32]);

impl<'a> Iterator for Sections<'a> {
    type Item = Section<'a>;

    #[inline]
    fn next(&mut self) -> Option<Section<'a>> {
        let mut reader = Reader(self.0);
        let tag = *reader.item()?;
        let words = reader.count()?;
        let body = reader.items(words)?;
        self.0 = reader.0;
        Some(Section { tag, body })
    }
}

/// Checks a file's header and checksum. Returns its words, without any that follow the file.
pub(crate) fn open(bytes: &[u8]) -> Result<&[u32], Error> {
    if bytes.first_chunk().map(|&magic| u32::from_le_bytes(magic))
        != Some(u32::from_le_bytes(MAGIC))
    {
        return Err(Error::NotAModel);
    }
    let found = bytes.len();
    let words = bytes.get(..found & !3).unwrap_or_default();
    let words: &[u32] = bytemuck::try_cast_slice(words).map_err(|_| Error::Misaligned)?;
    let header: &Header =
        Reader(words).item().ok_or(Error::Truncated { needed: size_of::<Header>(), found })?;
    if header.version != VERSION {
        return Err(Error::Version(header.version));
    }
    let needed = header.length as usize;
    let file = bytes.get(..needed).ok_or(Error::Truncated { needed, found })?;
    match (file.get(size_of::<Header>()..), words.get(..needed / 4)) {
        (Some(body), Some(words))
            if needed.is_multiple_of(4) && checksum(body) == header.checksum =>
        {
            Ok(words)
        }
        _ => Err(Error::Checksum),
    }
}

/// What every model says about its series.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Series {
    /// Subtracted from each reading, so that f32 keeps the digits that change.
    pub origin: f32,
    /// No forecast is below this offset from the origin.
    pub floor: f32,
    /// The steps forecast by default.
    pub horizon: u32,
    /// The kind of [`Step`], then the low and high words of its size.
    step: [u32; 3],
}

impl Series {
    /// Describes a series. A `floor` of `f32::MIN` is no floor.
    pub const fn new(origin: f32, floor: f32, horizon: u32, step: Step) -> Self {
        let step = match step {
            Step::Row => [0, 0, 0],
            Step::Duration { micros } => [1, micros as u32, (micros >> 32) as u32],
            Step::Months(months) => [2, months, 0],
            Step::Weekday => [3, 0, 0],
        };
        Self { origin, floor, horizon, step }
    }

    /// The step, unless it is of no known kind or has no length.
    pub(crate) const fn step(&self) -> Option<Step> {
        Some(match self.step {
            [0, 0, 0] => Step::Row,
            [_, 0, 0] if self.step[0] != 3 => return None,
            [1, low, high] => Step::Duration { micros: (high as u64) << 32 | low as u64 },
            [2, months, 0] => Step::Months(months),
            [3, 0, 0] => Step::Weekday,
            _ => return None,
        })
    }
}

/// The body of the [`Tag::BOUNDS`] section. The lower bound is [`Series::floor`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// No forecast is above this offset from the origin. `f32::MAX` is no bound.
    pub max: f32,
    /// Any of [`FIXED_MIN`](Self::FIXED_MIN) and [`FIXED_MAX`](Self::FIXED_MAX).
    pub flags: u32,
}

impl Bounds {
    /// No upper bound, and no fixed lower bound.
    pub const NONE: Self = Self { max: f32::MAX, flags: 0 };
    /// The lower bound holds even after a reading below it.
    pub const FIXED_MIN: u32 = 1;
    /// The upper bound holds even after a reading above it.
    pub const FIXED_MAX: u32 = 2;
}

/// How the model did on readings that it was not fitted to, over its whole horizon.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Validation {
    /// Its mean absolute error.
    pub mae: f32,
    /// That of the naive forecast, on the same points.
    pub naive_mae: f32,
    /// The number of points.
    pub points: u32,
}

/// Bytes that start on a multiple of four, as [`Model::parse`](crate::Model::parse) needs.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(4))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// Like `include_bytes!`, with the alignment that [`Model::parse`](crate::Model::parse) needs.
#[macro_export]
macro_rules! include_model {
    ($path:expr) => {{
        static MODEL: &$crate::format::Aligned<[u8]> =
            &$crate::format::Aligned(*include_bytes!($path));
        &MODEL.0
    }};
}
