//! Why a table could not be read.

use super::{MAX_COLUMNS, MAX_LINE_BYTES, MAX_STEPS, MAX_VALUES};

/// One line that names the cause and the way out. Text from the file is already safe to print.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is empty; give a table with a reading on each row")]
    Empty,
    #[error("it is not a text table; export it as CSV, in UTF-8 or with a byte-order mark")]
    NotText,
    #[error(
        "no row holds a number or a time; give a table with a reading on each row, which \
         `watch - --record` can make of JSON or labelled lines"
    )]
    NoRows,
    #[error("a line is over {MAX_LINE_BYTES} bytes long; give a table with a reading on each row")]
    LongLine,
    #[error("it has {0} columns and the limit is {MAX_COLUMNS}; put each reading on its own row")]
    ManyColumns(usize),
    #[error(
        "it has over {MAX_STEPS} rows, or {MAX_VALUES} values with its drivers; split the file"
    )]
    ManyRows,
    #[error(
        "rows have {fields} fields under {names} names, as if commas were both separators and \
         decimal marks; export it with semicolons or decimal points"
    )]
    CommasInNumbers { names: usize, fields: usize },
    #[error("no column matches `{wanted}`; the columns are {names}")]
    UnknownColumn { wanted: String, names: String },
    #[error("`{wanted}` could be any of {names}; give more of the name")]
    AmbiguousColumn { wanted: String, names: String },
    #[error("no column holds readings; the columns are {0}; name one with --column")]
    NoValueColumn(String),
    #[error("column `{column}` holds {found}, not numbers; choose another with --column")]
    NotNumbers { column: String, found: String },
    #[error("no step of `{0}` has a value; check --column, --missing, --every and --aggregate")]
    NoValues(String),
    #[error("no step of `{0}` is complete; give a shorter --every")]
    NoCompleteStep(String),
    #[error("driver `{0}` has too many different texts to be a category; leave it out")]
    ManyCategories(String),
    #[error(
        "`{example}` in column `{column}` could be a whole number or a fraction; give \
         --decimal point or --decimal comma"
    )]
    AmbiguousNumber { column: String, example: String },
    #[error("column `{column}` mixes the units {units}; convert them to one")]
    MixedUnits { column: String, units: String },
    #[error(
        "cannot read `{example}` in column `{column}` as a time; name another column with \
         --time, or take the rows as steps with --time none"
    )]
    NotTimes { column: String, example: String },
    #[error(
        "dates like {0} could have the day or the month first; give --date-order dmy or \
         --date-order mdy"
    )]
    AmbiguousDates(String),
    #[error(
        "dates like {0} do not fit one order of day, month and year; write them all alike, or \
         check --date-order"
    )]
    ImpossibleDates(String),
    #[error("every row has the time {0}; name another column with --time, or give --time none")]
    OneTime(String),
    #[error("--time-unit takes a length of time, such as 1ms or 1s")]
    TimeUnit,
    #[error("it stacks several series; choose one with --where {example}, from {choices}")]
    Stacked { example: String, choices: String },
    #[error("no row has {wanted}; the file has {found}")]
    NoMatch { wanted: String, found: String },
    #[error(
        "{rows} rows from {first} to {last} would take {steps} steps of {step}, which is too many; \
         look at the gap after {gap}, or give a longer --every"
    )]
    ManySteps { rows: usize, first: String, last: String, steps: usize, step: String, gap: String },
    #[error("--every {0} needs dates and the series has none; give a duration or a number of rows")]
    NoCalendar(String),
}
