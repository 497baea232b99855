//! `tinycast train --column all`: a model for each numeric column, in a folder.

use super::Args;
use crate::commands::fitting::source::Source;
use crate::table::{Table, print_json};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::collections::HashSet;
use tinycast_lab::fit::fit_each;
use tinycast_lab::output;
use tinycast_lab::read::{Options, Role, Target};
use tinycast_lab::spec::Spec;

pub fn run(args: &Args, spec: &Spec) -> Result<()> {
    ensure!(
        !args.drivers.are_given(),
        "--column all takes no drivers; train such columns one by one"
    );
    let mut source =
        Source::open(&args.file, Options { target: Target::First, ..args.input.options() })?;
    let numbers = source.columns.iter().zip(1..).filter(|(column, _)| column.role == Role::Number);
    let numbers: Vec<_> =
        numbers.map(|(column, position)| (column.name.clone(), position)).collect();
    let (mut columns, mut failures) = (Vec::new(), Vec::new());
    for (name, position) in numbers {
        // Two columns can have one name.
        source.options.target = Target::Column(usize::to_string(&position));
        match source.read(&[], None) {
            Ok((mut series, summary)) => {
                crate::note(&summary);
                summary.notes.iter().for_each(|note| crate::note(format_args!("note: {note}")));
                args.drivers.blank_excluded(&mut series)?;
                columns.push(series);
            }
            Err(error) => failures.push(error.context(name)),
        }
    }
    let Some(step) = columns.first().map(|series| series.step()) else {
        return Err(failures.into_iter().next().context("the file has no column of numbers")?);
    };
    let mut taken = HashSet::new();
    let names = columns.iter().map(|series| file_name(&series.name, &mut taken));
    let paths: Vec<_> = names.map(|name| args.output.join(name)).collect();
    paths.iter().try_for_each(|path| output::check_not_input("-o", path, &[&args.file]))?;
    std::fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot make the folder {}", args.output.display()))?;

    let results =
        args.fitting.with_options(step, |options| Ok(fit_each(&columns, spec, options)))?;
    let mut rows = Vec::new();
    for ((series, result), path) in columns.iter().zip(results).zip(paths) {
        match result.and_then(|trained| trained.file.save(&path).map(|()| trained.file)) {
            Ok(file) => {
                let model = file.model();
                rows.push(json!({
                    "column": series.name,
                    "file": path.to_string_lossy(),
                    "model": model.spec(),
                    "vs_naive": model.validation().map(|errors| errors.mae / errors.naive_mae),
                    "bytes": model.bytes().len(),
                    "ram_bytes": model.ram_bytes(),
                }));
            }
            Err(error) => failures.push(anyhow::Error::from(error).context(series.name.clone())),
        }
    }
    if args.json {
        print_json(&json!({"models": rows}))?;
    } else if !rows.is_empty() {
        Table::new(rows).print(&[])?;
    }
    let last = failures.pop();
    failures.iter().for_each(|error| crate::note(format_args!("tinycast: {error:#}")));
    last.map_or(Ok(()), Err)
}

/// A name that stays in its folder on any system, and that no other column has `taken`.
fn file_name(column: &str, taken: &mut HashSet<String>) -> String {
    let words =
        column.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").chars().take(48).collect();
    let stem = if stem.is_empty() { "column" } else { &stem };
    let numbered = (2..).map(|number| format!("{stem}-{number}.tcm"));
    let mut names = [format!("{stem}.tcm")].into_iter().chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_in_the_folder_and_apart() {
        let mut taken = HashSet::new();
        let names = ["../Temp (°C)", "temp/c", "%"].map(|column| file_name(column, &mut taken));
        assert_eq!(names, ["Temp-C.tcm", "temp-c-2.tcm", "column.tcm"]);
    }
}
