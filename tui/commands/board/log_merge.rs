//! Merges a downloaded log into a stored one, so that each row that both have appears once.
//!
//! A download numbers its runs from 1, and its uptimes are exact only modulo [`Entry::WRAP`], so
//! neither identifies a row. Dated rows are matched by time, which also aligns their run with a
//! stored run. A run with no match takes the number before the next run's, and its rows are matched
//! by uptime. That is always possible: a download dates the current run, which is the last that the
//! board overwrites.

use super::log_file::Record;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use tinycast_core::link::Entry;

const UPTIME_MODULUS: i64 = Entry::WRAP as i64;

/// All of `stored`, in order, with the rows of `downloaded` that it lacks. A stored row changes only
/// by gaining a time.
pub fn merge_records(mut stored: Vec<Record>, mut downloaded: Vec<Record>) -> Vec<Record> {
    let mut matches = Matches {
        stored_indices: vec![None; downloaded.len()],
        is_taken: vec![false; stored.len()],
    };
    matches.add(
        &stored,
        &downloaded,
        |record| Some(record.time?.time()),
        |old, new| have_same_uptime(old, new) || have_same_value(old, new),
    );
    align_runs(&mut downloaded, &stored, &matches.stored_indices);
    let get_position =
        |record: &Record| Some((record.run, record.uptime_seconds.rem_euclid(UPTIME_MODULUS)));
    matches.add(&stored, &downloaded, get_position, |old, new| {
        (old.time.is_none() || new.time.is_none()) && have_same_value(old, new)
    });

    // A new row goes before the next row that has a match, or else at the end.
    let (mut insertions, mut new_records) = (HashMap::new(), Vec::new());
    for (record, stored_index) in downloaded.into_iter().zip(matches.stored_indices) {
        match stored_index {
            Some(index) => {
                stored[index].time = stored[index].time.or(record.time);
                insertions.insert(index, std::mem::take(&mut new_records));
            }
            None => new_records.push(record),
        }
    }
    let records = stored.into_iter().enumerate().flat_map(|(index, record)| {
        insertions.remove(&index).into_iter().flatten().chain([record])
    });
    records.chain(new_records).collect()
}

/// A one-to-one matching of downloaded rows to stored rows.
struct Matches {
    /// For each downloaded row.
    stored_indices: Vec<Option<usize>>,
    /// For each stored row.
    is_taken: Vec<bool>,
}

impl Matches {
    /// Pairs unmatched rows that have the same key and event, and satisfy `is_match`.
    fn add<Key: Hash + Eq>(
        &mut self,
        stored: &[Record],
        downloaded: &[Record],
        get_key: impl Fn(&Record) -> Option<Key>,
        is_match: impl Fn(&Record, &Record) -> bool,
    ) {
        let mut indices_by_key = HashMap::<Key, Vec<usize>>::new();
        for (index, key) in
            stored.iter().enumerate().filter_map(|(index, old)| Some((index, get_key(old)?)))
        {
            indices_by_key.entry(key).or_default().push(index);
        }
        for (new, stored_index) in downloaded.iter().zip(&mut self.stored_indices) {
            if stored_index.is_none()
                && let Some(indices) = get_key(new).and_then(|key| indices_by_key.get(&key))
                && let Some(&index) = indices.iter().find(|&&index| {
                    let old = &stored[index];
                    !self.is_taken[index] && old.event == new.event && is_match(old, new)
                })
            {
                (*stored_index, self.is_taken[index]) = (Some(index), true);
            }
        }
    }
}

/// Gives the rows of `downloaded` the run numbers of `stored`, and its uptimes' whole wraps.
fn align_runs(downloaded: &mut [Record], stored: &[Record], stored_indices: &[Option<usize>]) {
    // The last match of each downloaded run, as the stored row and the downloaded uptime.
    let mut anchors = BTreeMap::new();
    for (record, index) in downloaded.iter().zip(stored_indices) {
        anchors.extend(index.map(|index| (record.run, (&stored[index], record.uptime_seconds))));
    }
    let last_anchored_run = anchors.keys().last().copied().unwrap_or(0);
    let last_stored_run = stored.iter().map(|record| record.run).max().unwrap_or(0);
    for record in downloaded {
        let Some((&run, &(anchor, uptime_seconds))) = anchors.range(record.run..).next() else {
            record.run = last_stored_run + (record.run - last_anchored_run);
            continue;
        };
        let difference = anchor.uptime_seconds - uptime_seconds;
        if run == record.run && difference % UPTIME_MODULUS == 0 {
            record.uptime_seconds += difference;
        }
        record.run = anchor.run.saturating_sub(run - record.run);
    }
}

fn have_same_uptime(old: &Record, new: &Record) -> bool {
    (old.uptime_seconds - new.uptime_seconds) % UPTIME_MODULUS == 0
}

fn have_same_value(old: &Record, new: &Record) -> bool {
    old.value.parse::<f32>().ok() == new.value.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::super::log_file::LogFile;
    use super::*;

    /// Rows are separated by spaces, and `@` is short for a date and an hour.
    fn parse_rows(rows: &str) -> Vec<Record> {
        let rows = rows.replace(' ', "\n").replace('@', "2025-03-01T09:");
        let text = format!("time,value,event,run,uptime_seconds\n{rows}");
        LogFile::read(text.as_bytes()).unwrap().records
    }

    #[track_caller]
    fn assert_merge(stored: &str, downloaded: &str, expected: &str) {
        let merged = merge_records(parse_rows(stored), parse_rows(downloaded));
        assert_eq!(merged, parse_rows(expected));
        assert_eq!(merge_records(merged.clone(), parse_rows(downloaded)), merged, "not idempotent");
    }

    #[test]
    fn runs_and_uptimes_continue_after_the_board_has_overwritten_its_oldest_rows() {
        assert_merge(
            "@00:00,1,,1,0 @01:00,2,,2,4194304 @02:00,3,,2,4194364",
            "@02:00,3,,1,60 @03:00,4,,1,120 @04:00,,restart,2,0",
            "@00:00,1,,1,0 @01:00,2,,2,4194304 @02:00,3,,2,4194364 @03:00,4,,2,4194424 @04:00,,restart,3,0",
        );
    }

    #[test]
    fn undated_runs_with_equal_readings_stay_distinct() {
        let stored = ",,restart,1,0 ,5,,1,0 ,5,,1,60 ,,restart,2,0 ,5,,2,0 @00:00,,restart,3,0";
        assert_merge(
            stored,
            ",5,,1,60 ,,restart,2,0 ,5,,2,0 @00:00,,restart,3,0 ,,restart,4,0 ,5,,4,0 @09:00,,restart,5,0",
            &format!("{stored} ,,restart,4,0 ,5,,4,0 @09:00,,restart,5,0"),
        );
        assert_merge(
            stored,
            ",5,,1,0 ,5,,1,60 @30:00,,restart,2,0",
            &format!("{stored} ,5,,4,0 ,5,,4,60 @30:00,,restart,5,0"),
        );
    }

    #[test]
    fn times_from_back_to_back_are_added_and_kept() {
        let undated = ",,restart,1,0 ,5,,1,0 @01:00,,restart,2,0";
        let dated = "@00:00,,restart,1,0 @00:00,5,,1,0 @01:00,,restart,2,0";
        assert_merge(undated, dated, dated);
        assert_merge(dated, undated, dated);
    }

    #[test]
    fn an_hour_that_repeats_when_daylight_saving_ends_is_kept_twice() {
        let both = "@00:00,5,,1,0 @30:00,6,,1,1800 @00:00,5,,1,3600 @30:00,7,,1,5400";
        assert_merge("@00:00,5,,1,0 @30:00,6,,1,1800", both, both);
    }

    #[test]
    fn an_edited_value_is_kept_and_a_missing_row_is_inserted_in_order() {
        assert_merge(
            "@00:00,1.0,,1,0 @02:00,,,1,120",
            "@00:00,1.0,,1,0 @01:00,2.0,,1,60 @02:00,85.0,,1,120",
            "@00:00,1.0,,1,0 @01:00,2.0,,1,60 @02:00,,,1,120",
        );
    }
}
