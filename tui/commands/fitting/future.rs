//! Finds a driver whose column name is misspelled in a `--future` file.

use super::source::Source;
use anyhow::{Result, bail};
use tinycast_lab::drivers::is_same;
use tinycast_lab::read::{self, Role, Target};
use tinycast_lab::text::excerpt;

/// The Jaro-Winkler similarity from which two column names count as spellings of one name.
const MIN_NAME_SIMILARITY: f64 = 0.9;

/// Fails if a column of `future` that the history lacks has nearly the name of a history column
/// that `future` lacks. The history is `main` and `others`. Neither its target column nor those in
/// `past_only` are expected in `future`.
pub fn check_column_names(
    future: &Source,
    main: &Source,
    others: &[Source],
    past_only: &[String],
) -> Result<()> {
    let history = || [main].into_iter().chain(others);
    let main_names = main.names();
    let target = match &main.options.target {
        Target::Column(name) => read::find_column(&main_names, name).ok(),
        _ => None,
    };
    let missing_names: Vec<&str> = (history().flat_map(Source::values))
        .map(|column| column.name.as_str())
        .filter(|&name| future.column(name).is_none())
        .filter(|&name| target.is_none_or(|index| main_names[index] != name))
        .filter(|name| !past_only.iter().any(|past| is_same(past, name)))
        .collect();
    for column in future.columns.iter().filter(|column| column.role != Role::Time) {
        if history().all(|source| source.column(&column.name).is_none())
            && let Some(expected) =
                missing_names.iter().find(|name| are_similar(name, &column.name))
        {
            let (found, expected) = (excerpt(&column.name), excerpt(expected));
            bail!(
                "its column `{found}` does not match `{expected}` in the readings; rename it to `{expected}`, or remove it if it is another quantity"
            );
        }
    }
    Ok(())
}

/// Whether two names differ only in punctuation, word order, an abbreviation, an added word such as
/// a unit, or a typo.
fn are_similar(first: &str, second: &str) -> bool {
    let (first, second) = (split_words(first), split_words(second));
    let abbreviates =
        |short: &str, long: &str| short == long || (short.len() >= 3 && long.starts_with(short));
    let is_subset = |subset: &[String], superset: &[String]| {
        let is_found = |word: &String| {
            superset.iter().any(|other| abbreviates(word, other) || abbreviates(other, word))
        };
        !subset.is_empty() && subset.iter().all(is_found)
    };
    let (first_text, second_text) = (first.concat(), second.concat());
    is_subset(&first, &second)
        || is_subset(&second, &first)
        || strsim::jaro_winkler(&first_text, &second_text) >= MIN_NAME_SIMILARITY
        || (first_text.len() >= 4 && strsim::osa_distance(&first_text, &second_text) <= 1)
}

fn split_words(name: &str) -> Vec<String> {
    let words = name.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
