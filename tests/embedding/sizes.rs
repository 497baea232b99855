//! What each part of the core costs in flash, RAM and stack. `--nocapture` shows the table.

use crate::chip::{Chip, M0, M4F, cargo};
use crate::{MODELS, ROOT, bytes, text, train, workshop};
use std::path::Path;
use std::process::Command;
use tinycast_lab::file::ModelFile;

/// The most that the blocks, and a dense model with its parser and intervals, may add on M4F.
const LIMITS: [(&str, u32); 2] = [("blocks", 1 << 10), ("dense", 8 << 10)];

/// The flash and the peak stack of `firmware/sizes`, built with `features`.
fn measure(chip: &Chip, features: &str, model: Option<&Path>) -> [u32; 2] {
    let mut build = cargo(Path::new(ROOT).join("firmware/sizes"));
    bytes(build.args(["build", "--release", "--target", chip.target, "--features", features]));
    let elf = workshop("target").join(chip.target).join("release/tinycast-sizes");
    let sizes = text(Command::new("arm-none-eabi-size").arg(&elf));
    let text_and_data = sizes.lines().nth(1).unwrap().split_whitespace().take(2);
    let flash = text_and_data.map(|size| size.parse::<u32>().unwrap()).sum();

    let mut qemu = chip.run(&elf);
    if let Some(model) = model {
        qemu.args(["-device", &format!("loader,file={},addr=0x20000", model.display())]);
    }
    [flash, u32::from_le_bytes(bytes(&mut qemu).try_into().unwrap())]
}

#[test]
#[ignore = "needs QEMU, the Arm binutils and the Cortex-M targets"]
fn the_core_is_within_its_limits() {
    let chips = [M4F, M0].map(|chip| (measure(&chip, "", None), chip));
    println!("| Part | Flash, M4F | Flash, M0 | Stack, M4F | Stack, M0 | RAM | Model file |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut over: Vec<(&str, u32)> = Vec::new();
    let mut row = |name: &str, features: &str, model: Option<&Path>, ram: usize| {
        let [[m4, m4_stack], [m0, m0_stack]] = chips.each_ref().map(|(empty, chip)| {
            let whole = measure(chip, features, model);
            [whole[0] - empty[0], whole[1] - empty[1]]
        });
        let file = model.map_or(0, |model| model.metadata().unwrap().len());
        println!("| {name} | {m4} | {m0} | {m4_stack} | {m0_stack} | {ram} | {file} |");
        over.extend(LIMITS.iter().filter(|&&(part, limit)| part == name && m4 > limit));
    };

    // A window holds each reading twice, and two indices.
    row("blocks", "blocks", None, size_of::<[[f32; 29]; 2]>() + 8);
    row("blocks on i16", "blocks-i16", None, size_of::<[[i16; 29]; 2]>() + 8);
    let mut model_row = |name: &str, calls: &str, features: &str, model: &str| {
        let path = train(&workshop("sizes"), "model", model);
        let file = ModelFile::load(&path).unwrap();
        let needed = tinycast_lab::export::features(&file.model());
        let features = needed.into_iter().chain(features.split_whitespace());
        let features: String = features.map(|it| format!(",tinycast-core/{it}")).collect();
        row(name, &format!("{calls}{features}"), Some(&path), file.model().ram_bytes());
    };
    for (feature, model) in MODELS {
        model_row(feature, "forecaster", "", model);
    }
    let (_, dense) = MODELS.iter().find(|(feature, _)| *feature == "dense").unwrap();
    model_row("dense, outliers", "forecaster", "outliers", dense);
    model_row("dense, alarms", "forecaster", "alarms", dense);
    model_row("dense, alarms, limits", "limits", "", dense);
    model_row("dense, saved state", "saving", "", dense);
    model_row("default features, limits, saved state", "limits,saving", "default", dense);
    model_row("full, limits, saved state", "limits,saving", "full", dense);
    assert!(over.is_empty(), "these parts are over these limits: {over:?}");
}
