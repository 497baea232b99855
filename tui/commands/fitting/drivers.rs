//! The flags that give a model more than its own readings, and the reading of all those files.

use super::future;
use super::source::Source;
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use tinycast_core::{Model, Step};
use tinycast_lab::backtest::Candidate;
use tinycast_lab::drivers::{self, Stretch, is_same};
use tinycast_lab::fit::Options;
use tinycast_lab::read::{self, Role, Target, find_column};
use tinycast_lab::replay::{choose_aggregate, is_coarser};
use tinycast_lab::series::{Series, Span, describe_step};
use tinycast_lab::spec::Spec;
use tinycast_lab::text::{counted, excerpt, list};

/// The most unseen labels of a `--future` file that get a note each.
const MAX_LABEL_NOTES: usize = 12;

/// Other columns and the calendar as inputs.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "inputs")]
#[command(next_help_heading = "Drivers")]
pub struct Args {
    /// Columns whose past values are inputs
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    drivers: Vec<String>,

    /// Columns that are known in advance, so that their future values are inputs too
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    known: Vec<String>,

    /// More columns, joined by time. Rows past the last reading are their future (may repeat)
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,

    /// A column that marks holidays, a file of their dates, or dates such as 2025-12-25,2026-01-01
    #[arg(long, value_name = "DAYS")]
    holidays: Option<String>,

    /// Treat these readings as missing, such as 2020-03-15..2020-05-31 (may repeat)
    #[arg(long, value_name = "FROM..TO")]
    exclude: Vec<String>,
}

/// A file that says which times to forecast.
#[derive(Clone, Copy, Debug)]
pub enum Times<'a> {
    /// `--future`, whose columns are known drivers.
    Future(&'a Path),
    /// `--test`, whose other columns are not read.
    Test(&'a Path),
}

/// A series, and what the flags say of it.
#[derive(Debug)]
pub struct Job {
    pub series: Series,
    /// The drivers that the models to fit, or the saved ones, know in advance.
    pub known: Vec<String>,
    /// The stretches of [`Times`], if there were any.
    pub stretches: Vec<Stretch>,
    names: Names,
}

/// The inputs of a fit.
#[derive(Debug, Default)]
struct Names {
    past: Vec<String>,
    known: Vec<String>,
    holidays: Vec<i32>,
}

impl Job {
    /// `options` with these inputs.
    pub fn options<'a>(&'a self, options: &Options<'a>) -> Options<'a> {
        let Names { past, known, holidays } = &self.names;
        Options { drivers: past, known, holidays, ..*options }
    }
}

impl Args {
    /// Whether any of these flags names an input.
    pub fn are_given(&self) -> bool {
        self.drivers.len() + self.known.len() + self.with.len() > 0 || self.holidays.is_some()
    }

    /// The paths that a command reads: `file`, those of these flags, and the saved ones of `models`.
    pub fn list_inputs<'a>(&'a self, file: &'a Path, models: &'a [String]) -> Vec<&'a Path> {
        let saved_models = models.iter().filter(|model| model.parse::<Spec>().is_err());
        let other_paths = saved_models.chain(&self.holidays).map(Path::new);
        self.with.iter().map(PathBuf::as_path).chain(other_paths).chain([file]).collect()
    }

    /// Turns the steps of `--exclude` into gaps. A range may extend past the end of the series.
    pub fn blank_excluded(&self, series: &mut Series) -> Result<()> {
        for text in &self.exclude {
            let steps = drivers::parse_range(text, &series.timeline).context("--exclude")?;
            series
                .values
                .iter_mut()
                .take(steps.end)
                .skip(steps.start)
                .for_each(|value| *value = f64::NAN);
        }
        Ok(())
    }

    /// Reads the series that `candidates` will run on. A saved model finds its own column, step
    /// and drivers, unless the flags give others.
    pub fn load(
        &self,
        options: read::Options,
        file: &Path,
        candidates: &[Candidate],
        times: Option<Times>,
    ) -> Result<Job> {
        let mut main = Source::open(file, options)?;
        let others = self.with.iter().map(|path| main.beside(path)).collect::<Result<Vec<_>>>()?;
        let (future, test) = match times {
            Some(Times::Future(path)) => (Some(main.beside(path)?), None),
            Some(Times::Test(path)) => (None, Some(main.beside(path)?)),
            None => (None, None),
        };
        let saved: Vec<Model> = candidates.iter().filter_map(Candidate::saved).collect();
        choose_target(&mut main, saved.first(), future.as_ref());
        main.options.aggregate = choose_aggregate(main.options.aggregate, &saved)?;

        let mut names = self.names(&main, &others)?;
        let named = names.past.iter().chain(&names.known).cloned().collect::<Vec<_>>();
        let reads =
            |it: &Candidate| matches!(it, Candidate::Spec(spec) if drivers::are_read_by(spec));
        let is_read = candidates.iter().any(reads);
        if named.is_empty() {
            names.past = others.iter().flat_map(Source::values).map(|it| it.name.clone()).collect();
        }
        if let Some(future) = &future {
            let columns = [&main].into_iter().chain(&others).flat_map(Source::values);
            let is_given = |name: &str| future.column(name).is_some_and(|it| it.role != Role::Time);
            names.known.extend(columns.map(|it| it.name.clone()).filter(|name| is_given(name)));
        }
        if let Some(future) = future.as_ref().filter(|_| is_read) {
            future::check_column_names(future, &main, &others, &names.past[..self.drivers.len()])
                .with_context(|| format!("--future {}", future.name()))?;
        }
        let own: Vec<_> = saved.iter().flat_map(drivers::of).collect();
        let wanted = own.iter().map(|it| &it.name).chain(&names.known).chain(&names.past);
        let mut wanted: Vec<String> = wanted.cloned().collect();
        wanted.sort();
        wanted.dedup();

        let mut series = read_readings(&main, &wanted, saved.first())?;
        self.blank_excluded(&mut series)?;
        if let Some(name) = named.iter().find(|name| is_same(name, &series.name)) {
            bail!("`{}` is the column to forecast, so it cannot be a driver", excerpt(name));
        }
        for names in [&mut names.past, &mut names.known, &mut wanted] {
            names.retain(|name| !is_same(name, &series.name));
        }
        for other in &others {
            join(&mut series, other, &wanted)
                .with_context(|| format!("--with {}", other.name()))?;
        }
        if !is_read && (!named.is_empty() || !names.holidays.is_empty()) && saved.is_empty() {
            crate::note("note: this model reads no drivers; ridge, linear and the networks do");
        }

        let own = own.into_iter().filter(|it| it.role == drivers::Role::Known).map(|it| it.name);
        let known: Vec<_> = own.chain(names.known.iter().filter(|_| is_read).cloned()).collect();
        let stretches = match (&future, &test) {
            (Some(future), _) => read_future(&mut series, future, &known, saved.first())
                .with_context(|| format!("--future {}", future.name()))?,
            (_, Some(test)) => {
                let (times, _) = test.read(&[], own_step(&series, test))?;
                drivers::stretches(&series, &times)
                    .with_context(|| format!("--test {}", test.name()))?
            }
            _ => Vec::new(),
        };
        ensure!(
            names.holidays.is_empty() || series.timeline.clock().has_calendar(),
            "--holidays lists dates, and the readings have none; mark holidays in a column"
        );
        Ok(Job { series, known, stretches, names })
    }

    /// What the flags name, among the columns of all the files.
    fn names(&self, main: &Source, others: &[Source]) -> Result<Names> {
        let mut columns = main.names();
        columns
            .extend(others.iter().flat_map(Source::names).filter(|it| main.column(it).is_none()));
        let find = |typed: &String| find_column(&columns, typed).map(|at| columns[at].to_string());
        let mut names = Names {
            past: self.drivers.iter().map(find).collect::<Result<_, _>>().context("--drivers")?,
            known: self.known.iter().map(find).collect::<Result<_, _>>().context("--known")?,
            holidays: Vec::new(),
        };
        let Some(typed) = &self.holidays else { return Ok(names) };
        let file = std::fs::read(typed).ok();
        let dates = file.as_deref().map_or(typed.into(), String::from_utf8_lossy);
        names.holidays = drivers::parse_days(&dates).context("--holidays")?;
        if names.holidays.is_empty() {
            ensure!(file.is_none(), "--holidays: the file has no dates like 2024-12-25");
            names.known.push(find(typed).context("--holidays takes a file, dates or a column")?);
        }
        Ok(names)
    }
}

/// With no `--column`: a saved model's own, or else the only numbers that the future lacks.
fn choose_target(main: &mut Source, saved: Option<&Model>, future: Option<&Source>) {
    let trained = saved.and_then(|model| main.column(model.column()?));
    let numbers = main.values().filter(|column| column.role == Role::Number);
    let unknown: Vec<_> = numbers
        .filter(|it| future.is_some_and(|future| future.column(&it.name).is_none()))
        .collect();
    let chosen = trained.or(unknown.first().copied().filter(|_| unknown.len() == 1));
    if let (Target::First, Some(column)) = (&main.options.target, chosen) {
        main.options.target = Target::Column(column.name.clone());
    }
}

fn read_readings(main: &Source, drivers: &[String], saved: Option<&Model>) -> Result<Series> {
    let (mut series, mut summary) = main.read(drivers, None)?;
    let step = saved.map(Model::step).filter(|&step| is_coarser(step, series.step()));
    if let Some(step) = step.filter(|_| main.options.every.is_none()) {
        (series, summary) = main.read(drivers, Some(step.into()))?;
        let (step, aggregate) = (describe_step(step), series.aggregate.name());
        summary.notes.push(format!("read at the model's step, {step}, by --aggregate {aggregate}"));
    }
    if let Some(column) = saved.and_then(Model::column).filter(|it| !is_same(it, &series.name)) {
        let name = &series.name;
        summary.notes.push(format!("the model was trained on '{column}', and runs on '{name}'"));
    }
    crate::note(&summary);
    summary.notes.iter().for_each(|note| crate::note(format_args!("note: {note}")));
    Ok(series)
}

/// The series' step, if `other` has times to lay on it.
fn own_step(series: &Series, other: &Source) -> Option<Span> {
    let has_times = other.columns.iter().any(|column| column.role == Role::Time);
    (has_times && series.step() != Step::Row).then(|| series.step().into())
}

/// A finer file gives the mean of each step. A coarser one's values hold over theirs.
fn join(series: &mut Series, source: &Source, drivers: &[String]) -> Result<()> {
    let (mut other, _) = source.read(drivers, None)?;
    if is_coarser(series.step(), other.step()) {
        (other, _) = source.read(drivers, Some(series.step().into()))?;
    }
    ensure!(
        !other.drivers.is_empty(),
        "none of its columns is a driver; name them with --known or --drivers"
    );
    Ok(drivers::join(series, &other)?)
}

fn read_future(
    series: &mut Series,
    future: &Source,
    known: &[String],
    saved: Option<&Model>,
) -> Result<Vec<Stretch>> {
    let values =
        future.values().filter(|it| it.role != Role::Empty && !is_same(&it.name, &series.name));
    let values: Vec<_> = values.map(|column| &column.name).collect();
    let is_used = |name: &&String| known.iter().any(|known| is_same(known, name));
    let (other, _) = future.read(known, own_step(series, future))?;
    let (stretches, mut notes) = drivers::extend(series, &other, known, saved)?;
    ensure!(
        values.is_empty() || values.iter().any(is_used),
        "none of its columns {} would be used; they need the same names beside the readings, and a model that reads them, such as --model ridge",
        list(values)
    );
    if notes.len() > MAX_LABEL_NOTES {
        let omitted_count = notes.drain(MAX_LABEL_NOTES..).count();
        notes.push(format!("and {}", counted(omitted_count, "more unseen label")));
    }
    if !values.iter().all(is_used) {
        let ignored = list(values.iter().filter(|name| !is_used(name)));
        notes.push(format!("ignored {ignored}, which the model has no known driver for"));
    }
    notes
        .iter()
        .for_each(|note| crate::note(format_args!("note: --future {}: {note}", future.name())));
    Ok(stretches)
}
