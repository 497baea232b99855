//! `tinycast inspect`.

use crate::table::{Table, figure, print_json};
use anyhow::Result;
use crossterm::style::Stylize;
use serde_json::{Map, Value, json};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use tinycast_core::Model;
use tinycast_lab::ar::Statistics;
use tinycast_lab::cycles::Cycles;
use tinycast_lab::drivers::{self, Named};
use tinycast_lab::file::ModelFile;
use tinycast_lab::replay::round_to_f32_digits;
use tinycast_lab::ridge::Explanation;
use tinycast_lab::series::describe_step;
use tinycast_lab::text::printable;

/// Show a saved model's make-up, errors, flash and RAM
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast inspect greenhouse.tcm
  tinycast inspect greenhouse.tcm --json")]
pub struct Args {
    /// A model that `train` saved
    #[arg(value_name = "MODEL.tcm")]
    model: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    Ok(Facts::new(&ModelFile::load(&args.model)?.model()).print(args.json)?)
}

/// What there is to say about a model: single facts, then tables.
#[derive(Default)]
pub struct Facts {
    facts: Map<String, Value>,
    tables: Vec<(&'static str, Table)>,
}

impl Facts {
    pub fn new(model: &Model) -> Self {
        let mut this = Self::default();
        this.add("model", json!(model.spec()));
        this.add("column", json!(model.column()));
        this.add("step", json!(describe_step(model.step())));
        this.add("horizon", json!(model.horizon()));
        this.add("window", json!(model.window()));
        this.add("bytes", json!(model.bytes().len()));
        this.add("ram_bytes", json!(model.ram_bytes()));
        let cycles = Cycles::of(model).map(|Cycles { m0, m4 }| [m0, m4].map(|it| it as u64));
        this.add("estimated_cycles_m0", json!(cycles.map(|[m0, _]| m0)));
        this.add("estimated_cycles_m4", json!(cycles.map(|[_, m4]| m4)));
        this.add("origin", json!(Some(model.origin()).filter(|&origin| origin != 0.0)));
        let validation = model.validation();
        this.add("validation_mae", json!(validation.map(|errors| errors.mae)));
        this.add("vs_naive", json!(validation.map(|errors| errors.mae / errors.naive_mae)));
        this.add("aggregate", json!(model.aggregate().name()));
        let restore = |offset: f32| f64::from(model.origin()) + f64::from(offset);
        let [min, max] = model
            .bounds()
            .map(|bound| bound.map(|offset| round_to_f32_digits(restore(offset), model.origin())));
        this.add("min", json!(min));
        this.add("max", json!(max));
        this.add("angle_start", json!(model.angle_range().map(|range| range.start)));
        if let Some(Statistics { sigma2, aic, bic, terms, .. }) = Statistics::of(model) {
            this.add("sigma2", json!(sigma2));
            this.add("aic", json!(aic));
            this.add("bic", json!(bic));
            this.tables.push(("terms", Table::new(terms)));
        }
        let drivers = drivers::of(model).into_iter().map(|Named { name, role, labels }| {
            let codes = labels.iter().enumerate().map(|(code, label)| format!("{code}={label}"));
            let codes = (!labels.is_empty()).then(|| codes.collect::<Vec<_>>().join(", "));
            json!({"driver": name, "role": role, "codes": codes})
        });
        if drivers.len() > 0 {
            this.tables.push(("drivers", Table::new(drivers)));
        }
        if let Some(explanation) = Explanation::of(model) {
            this.tables.push(("features", Table::new(explanation.strongest())));
        }
        let sections = model.sections().map(|section| {
            json!({"section": section.tag.to_string(), "bytes": 8 + 4 * section.body.len()})
        });
        this.tables.push(("sections", Table::new(sections)));
        this
    }

    pub fn add(&mut self, name: &str, value: Value) {
        self.facts.insert(name.into(), value);
    }

    /// JSON has it all, and so does a terminal. CSV has the single facts.
    pub fn print(mut self, json: bool) -> io::Result<()> {
        if json {
            self.facts
                .extend(self.tables.iter().map(|(name, table)| (name.to_string(), table.json())));
            return print_json(&self.facts.into());
        }
        let mut out = io::stdout();
        if !out.is_terminal() {
            return Table::new([self.facts]).print(&[]);
        }
        for (name, value) in self.facts {
            let text = match value {
                Value::Null => continue,
                Value::String(text) => printable(&text),
                _ => value.as_f64().filter(|_| value.is_f64()).map_or(value.to_string(), figure),
            };
            writeln!(out, "{} {text}", format!("{name:<16}").bold())?;
        }
        self.tables.iter().try_for_each(|(_, table)| writeln!(out).and_then(|()| table.print(&[])))
    }
}
