//! `tinycast export`.

use anyhow::Result;
use std::io::{self, Write};
use std::path::PathBuf;
use tinycast_lab::file::ModelFile;
use tinycast_lab::{export, output};

/// Write a saved model as source code for your own firmware
///
/// The source has the model's bytes, the memory that it runs in, and a self-test for the target.
/// It does not build against a library that lacks a cargo feature which the model needs.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("language").required(true), after_help = "\
Examples:
  tinycast export greenhouse.tcm --rust -o src/greenhouse.rs
  tinycast export greenhouse.tcm --c -o greenhouse.h")]
pub struct Args {
    /// A model that `train` saved
    #[arg(value_name = "MODEL.tcm")]
    model: PathBuf,

    /// Write a Rust module, for the crate tinycast-core
    #[arg(long, group = "language")]
    rust: bool,

    /// Write a C header, for the library libtinycast.a
    #[arg(long, group = "language")]
    c: bool,

    /// What the names in a C header start with. By default, the name of the model's file
    #[arg(long, conflicts_with = "rust")]
    name: Option<String>,

    /// Where to save the source, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let file = ModelFile::load(&args.model)?;
    let source = if args.c {
        let stem = args.model.file_stem().unwrap_or_default().to_string_lossy();
        export::c(&file.model(), &args.name.unwrap_or_else(|| export::identifier(&stem)))?
    } else {
        export::rust(&file.model())?
    };
    let Some(path) = args.output else { return Ok(io::stdout().write_all(source.as_bytes())?) };
    output::check_not_input("-o", &path, &[&args.model])?;
    Ok(output::replace(&path, |file| file.write_all(source.as_bytes()))?)
}
