//! Reads a table as a logger or an app saved it, and gives a [`Series`].
//!
//! The first rows settle the layout and the columns' roles. One pass then keeps only the columns
//! that are needed. What takes a whole column to decide, such as the order of day and month or the
//! decimal mark, is decided after that pass.

mod choose;
mod date_order;
mod dialect;
mod error;
mod labels;
pub(crate) mod layout;
pub(crate) mod meter;
pub(crate) mod missing_codes;
pub(crate) mod names;
pub(crate) mod number;
mod options;
mod outline;
pub(crate) mod rows;
mod scan;
mod stacked;
mod steps;
mod summary;
mod time_columns;
pub(crate) mod time_source;
pub(crate) mod times;
pub(crate) mod values;
pub(crate) mod written;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use choose::{ColumnInfo, Role};
pub use date_order::DateOrder;
pub use error::Error;
pub use number::DecimalMark;
pub use options::{Drivers, Options, Target, Time};
pub use summary::{Reason, Skipped, Summary};
pub use tinycast_core::resample::Aggregate;

use crate::series::Series;
use choose::Plan;
use layout::Layout;
use rows::Text;

/// The longest line of a file or a stream.
pub const MAX_LINE_BYTES: usize = 256 * 1024;
/// The most columns in a table.
pub const MAX_COLUMNS: usize = 4096;
/// The most rows in a series, and the most steps.
pub const MAX_STEPS: usize = 50_000_000;
/// The most values in a series and its drivers together.
pub const MAX_VALUES: usize = 250_000_000;

/// Reads one series from a file. An error does not name the file: the caller does.
pub fn read(path: &Path, options: &Options) -> Result<(Series, Summary), Error> {
    read_from(File::open(path)?, options)
}

/// Reads one series from any source, such as standard input or a slice of bytes.
pub fn read_from(source: impl Read, options: &Options) -> Result<(Series, Summary), Error> {
    let mut text = Text::new(source)?;
    let mut summary = Summary::default();
    let layout = Layout::find(text.head()?, options.decimal, &mut summary)?;
    let plan = Plan::new(&layout, options, &mut summary)?;
    text.skip(layout.preamble_bytes);
    let readings = scan::scan(text, &layout, plan, options, &mut summary)?;
    let series = steps::lay_out(readings, options, &mut summary)?;
    Ok((series, summary))
}

/// Lists a table's columns and their roles, from its first rows alone.
pub fn columns(source: impl Read, options: &Options) -> Result<Vec<ColumnInfo>, Error> {
    let mut unused = Summary::default();
    let layout = Layout::find(Text::new(source)?.head()?, options.decimal, &mut unused)?;
    choose::describe(&layout, options, &mut unused)
}

/// The position in `names` of the one that a user means by `wanted`: its name in any case, a
/// position from 1, or a prefix that only it has.
pub fn find_column<T: AsRef<str>>(names: &[T], wanted: &str) -> Result<usize, Error> {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    names::find(&names, wanted)
}
