//! Makes a time and channels of a line's fields, whatever format they came in.

use std::collections::HashMap;

use super::{Channel, Event, Line, LineTime, MAX_CHANNELS};
use crate::read::time_source::Scale;
use crate::read::values::Missing;
use crate::read::written::{self, Day, Written};
use crate::read::{DateOrder, Options, Time, names, number};
use crate::series::{Clock, Span, Zone};
use crate::text::excerpt;

/// A name and its text.
pub(super) struct Field {
    name: String,
    text: String,
    /// Empty unless one came apart from the text.
    pub unit: String,
}

impl Field {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.trim().into(), text: text.trim().into(), unit: String::new() }
    }

    fn channel(&self, value: f64, unit: &str) -> Channel {
        let unit = [unit, &self.unit].into_iter().find(|unit| !unit.is_empty());
        Channel {
            name: excerpt(&self.name),
            unit: unit.or(names::bracketed_unit(&self.name)).map(excerpt),
            value,
        }
    }
}

/// What a field's name says that it is.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Time,
    /// It tells one sensor's lines from another's, if it holds text. `sensor:512` is a reading.
    Name,
    /// It does so whatever it holds, as `sensor_id` does.
    Key,
    Id,
    Reading,
}

/// What a field holds.
enum Content {
    Reading(Channel),
    Stamp(Written),
    /// A stamp under a name that does not call it the time, such as `last_seen`.
    Aside(Written),
    Count(f64),
    Key,
    Other,
}

/// The first values of a field that is called just `id`, which may number lines or name sensors.
#[derive(Default)]
struct Ids {
    first: Vec<String>,
    /// One of those came again, as no line number does.
    name_sensors: bool,
}

impl Ids {
    /// Whether `id` is known to be of another sensor than the first, whose channels keep their names.
    fn is_another_sensor(&mut self, id: &str) -> bool {
        // Few enough that a counter has not wrapped around.
        if !self.name_sensors && self.first.len() < 64 {
            self.name_sensors = self.first.iter().any(|earlier| earlier == id);
            self.first.push(id.into());
        }
        self.name_sensors && self.first[0] != id
    }
}

pub(super) struct Interpreter {
    options: Options,
    missing: Missing,
    roles: HashMap<String, Role>,
    ids: Ids,
    channels: Vec<String>,
    scale: Option<Scale>,
    previous_time: i64,
    has_noted_dates: bool,
}

impl Interpreter {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            missing: Missing::new(&options.missing),
            roles: HashMap::new(),
            ids: Ids::default(),
            channels: Vec::new(),
            scale: None,
            previous_time: i64::MIN,
            has_noted_dates: false,
        }
    }

    pub fn interpret(&mut self, fields: &[Field], events: &mut Vec<Event>) {
        let is_met = |(name, text): &(String, String)| {
            let mut named = fields.iter().filter(|f| f.name.eq_ignore_ascii_case(name));
            named.any(|field| field.text.eq_ignore_ascii_case(text))
        };
        if !self.options.filters.iter().all(is_met) {
            return;
        }
        let (mut stamp, mut aside, mut count) = (Written::default(), None, None);
        let (mut channels, mut keys) = (Vec::new(), String::new());
        for (position, field) in fields.iter().enumerate() {
            match self.content(field, position, fields.len() == 1) {
                Content::Reading(channel) => channels.push(channel),
                Content::Aside(written) => aside = aside.or(Some(written)),
                Content::Stamp(written) => {
                    stamp.day = stamp.day.or(written.day);
                    stamp.time = stamp.time.or(written.time);
                    stamp.offset = stamp.offset.or(written.offset);
                }
                // Of an uptime and a time since 1970, the second says more.
                Content::Count(value) if count.is_none() || Scale::epoch(value).is_some() => {
                    count = Some((&field.name, value));
                }
                Content::Key => keys += &format!("@{}", excerpt(&field.text)),
                Content::Count(_) | Content::Other => {}
            }
        }
        channels.retain_mut(|channel| self.admit(channel, &keys));
        if channels.is_empty() {
            return;
        }
        let time = match count.filter(|_| stamp.day.is_none()) {
            _ if self.options.time == Time::None => None,
            Some((name, value)) => self.counted(name, value),
            None => self.stamped(aside.filter(|_| stamp.day.is_none()).unwrap_or(stamp), events),
        };
        events.push(Event::Line(Line { time, channels }));
    }

    fn content(&mut self, field: &Field, position: usize, is_alone: bool) -> Content {
        let role = self.role(&field.name, position);
        let role = if is_alone { Role::Reading } else { role };
        let cell = field.text.as_bytes();
        let reading = |value, unit| Content::Reading(field.channel(value, unit));
        let is_epoch = |value| field.name == "column 1" && Scale::epoch(value).is_some();
        let is_bare_id = field.name.eq_ignore_ascii_case("id");
        match (role, number::parse(cell)) {
            (Role::Id, _) if is_bare_id && self.ids.is_another_sensor(&field.text) => Content::Key,
            (Role::Id, _) => Content::Other,
            (Role::Key, _) => Content::Key,
            (Role::Time, Some(n))
                if n.as_integer() != n.value && names::is_integer_counter(&field.name) =>
            {
                Content::Count(n.as_integer())
            }
            (_, Some(n)) if role == Role::Time || is_epoch(n.value) => {
                Content::Count(n.under(self.options.decimal))
            }
            (_, Some(n)) if self.missing.has_number(n.value) => reading(f64::NAN, n.unit),
            (_, Some(n)) => reading(n.value, n.unit),
            (Role::Time, None) => written::parse(cell).map_or(Content::Other, Content::Stamp),
            // An empty cell is a gap only in a channel that has had readings.
            _ if self.missing.has_cell(cell) && !cell.is_empty() => reading(f64::NAN, ""),
            _ => match (number::switch_state(cell), written::parse(cell)) {
                (Some(state), _) => reading(state, ""),
                _ if self.channels.contains(&field.name) => reading(f64::NAN, ""),
                (_, Some(written)) if field.name.starts_with("column ") => Content::Stamp(written),
                (_, Some(written @ Written { day: Some(_), time: Some(_), .. })) => {
                    Content::Aside(written)
                }
                _ if role == Role::Name => Content::Key,
                _ => Content::Other,
            },
        }
    }

    fn role(&mut self, name: &str, position: usize) -> Role {
        let time = match &self.options.time {
            Time::Column(wanted) => Some(wanted),
            _ => None,
        };
        if time
            .is_some_and(|time| name.eq_ignore_ascii_case(time) || time.parse() == Ok(position + 1))
        {
            return Role::Time;
        } else if let Some(&role) = self.roles.get(name) {
            return role;
        }
        let is_chosen = |(column, _): &(String, _)| column.eq_ignore_ascii_case(name);
        let role = match (names::is_series_key(name), names::is_id(name)) {
            _ if self.options.filters.iter().any(is_chosen) => Role::Id,
            _ if names::is_time(name) => time.map_or(Role::Time, |_| Role::Id),
            _ if names::is(name, "start stop") => Role::Id,
            (true, true) => Role::Key,
            (true, false) => Role::Name,
            (false, true) => Role::Id,
            (false, false) => Role::Reading,
        };
        if self.roles.len() < 4 * MAX_CHANNELS {
            self.roles.insert(name.into(), role);
        }
        role
    }

    /// Completes a channel's name, and says whether there is room for it.
    fn admit(&mut self, channel: &mut Channel, keys: &str) -> bool {
        channel.name += keys;
        let is_known = self.channels.contains(&channel.name);
        let is_new = !is_known && self.channels.len() < MAX_CHANNELS;
        if is_new {
            self.channels.push(channel.name.clone());
        }
        is_known || is_new
    }

    fn counted(&mut self, name: &str, value: f64) -> Option<LineTime> {
        let scale = match (self.options.time_unit, self.scale) {
            (Some(Span::Duration(micros)), _) => Scale::with_unit(micros as f64, value),
            (_, Some(Scale::Elapsed(unit))) => Scale::with_unit(unit, value),
            // The first count after a start is about one interval.
            _ => Scale::stated(name, value).unwrap_or_else(|| Scale::guess(value)),
        };
        self.scale = (value != 0.0).then_some(scale).or(self.scale);
        let clock = match scale {
            Scale::Elapsed(_) => Clock::Elapsed,
            _ => Clock::Utc(self.options.zone.clone().unwrap_or_default()),
        };
        let micros = scale.micros(value)?;
        Some(LineTime { clock, micros })
    }

    fn stamped(&mut self, stamp: Written, events: &mut Vec<Event>) -> Option<LineTime> {
        let time_of_day = stamp.time.map(|micros| LineTime { clock: Clock::Elapsed, micros });
        let midnight = match stamp.day {
            Some(Day::Known(midnight)) => midnight,
            Some(Day::Unordered(numbers)) => match self.date(numbers.map(i64::from), events) {
                Some(midnight) => midnight,
                // Until the order is known, the time of day still puts readings in their steps.
                None => {
                    let is_gathering = matches!(self.options.every, Some(Span::Duration(_)));
                    return time_of_day
                        .filter(|_| is_gathering && self.options.date_order.is_none());
                }
            },
            None => return time_of_day,
        };
        let wall = midnight + stamp.time.unwrap_or(0);
        let (clock, micros) = match (stamp.offset, self.options.zone.clone()) {
            (None, None) => (Clock::Wall, wall),
            (Some(offset), zone) => {
                let own = || Zone::Offsets([(0, offset)].into());
                (Clock::Utc(zone.unwrap_or_else(own)), wall - offset)
            }
            (None, Some(zone)) => {
                let micros = zone.instant_after(self.previous_time, wall);
                (Clock::Utc(zone), micros)
            }
        };
        self.previous_time = micros;
        Some(LineTime { clock, micros })
    }

    /// A stream has no whole column to look at, so the first date that fits one order settles it.
    fn date(&mut self, numbers: [i64; 3], events: &mut Vec<Event>) -> Option<i64> {
        const NOTE: &str = "the dates could have the day or the month first, so they are \
            ignored; give --date-order dmy or --date-order mdy";
        let fitting = |order: DateOrder| order.date(numbers).map(|_| order);
        let only = fitting(DateOrder::DayFirst).xor(fitting(DateOrder::MonthFirst));
        let order = &mut self.options.date_order;
        *order = order.or(only);
        if order.is_none() && !std::mem::replace(&mut self.has_noted_dates, true) {
            events.push(Event::Note(NOTE.into()));
        }
        (*order)?.date(numbers)
    }
}
