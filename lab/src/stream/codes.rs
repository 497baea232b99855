//! Replaces missing-value codes in a stream's lines by NaN.

use std::collections::HashMap;

use super::Event;
use crate::read::missing_codes::{CodeFilter, describe_code};

/// For each channel name, its filter and the codes that have been reported.
#[derive(Default)]
pub(super) struct StreamCodeFilter(HashMap<String, (CodeFilter, Vec<f32>)>);

impl StreamCodeFilter {
    /// Filters each line, and appends a note at a channel's first occurrence of each code.
    pub fn filter_events(&mut self, events: &mut Vec<Event>) {
        let mut notes = Vec::new();
        for event in events.iter_mut() {
            let Event::Line(line) = event else { continue };
            for channel in &mut line.channels {
                let (filter, reported) = match self.0.get_mut(&channel.name) {
                    Some(state) => state,
                    None => {
                        let filter = CodeFilter::new(&channel.name, channel.unit.as_deref());
                        self.0.entry(channel.name.clone()).or_insert((filter, Vec::new()))
                    }
                };
                if filter.check_reading(channel.value) {
                    let code = std::mem::replace(&mut channel.value, f64::NAN) as f32;
                    if !reported.contains(&code) {
                        reported.push(code);
                        notes.push(Event::Note(describe_code(&channel.name, code)));
                    }
                }
            }
        }
        events.append(&mut notes);
    }
}
