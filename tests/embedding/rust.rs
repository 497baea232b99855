//! Rust firmware: the README's, the Embassy example, and exported models.

use crate::chip::{M0, M4F, cargo};
use crate::{AWKWARD, MODELS, ROOT, awkward_model, bytes, refusal, text, tinycast, train};
use std::fs;
use std::path::Path;
use tinycast_core::self_test::{Pair, SelfTest};
use tinycast_lab::export;
use tinycast_lab::file::{ModelFile, memory_for};

/// The contents of the README's first code block that has this language and this text.
fn readme_block(language: &str, text: &str) -> String {
    let blocks = include_str!("../../core/README.md").split("```").skip(1).step_by(2);
    let mut blocks = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    blocks.find(|block| block.contains(text)).unwrap().into()
}

/// A crate outside the workspace, which finds tinycast-core in this checkout.
fn new_crate(dependencies: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let package = "[package]\nname = 'fresh'\nedition = '2024'";
    let patch = format!("[patch.crates-io]\ntinycast-core.path = '{ROOT}/core'");
    fs::write(folder.path().join("Cargo.toml"), [package, dependencies, &patch].join("\n"))
        .unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    folder
}

fn export(model: &Path, source: &Path) {
    bytes(tinycast().arg("export").arg(model).args(["--rust", "-o"]).arg(source));
}

#[test]
#[ignore = "needs the three bare-metal targets"]
fn a_crate_from_the_readme_builds_for_every_chip() {
    let fresh = new_crate(&readme_block("toml", "[dependencies]"));
    let functions = ["Window", "include_model!", "online::File"].map(|it| readme_block("rust", it));
    let modules = functions.iter().enumerate().map(|(at, it)| format!("pub mod m{at} {{{it}}}\n"));
    let source = format!("#![no_std]\n#![deny(warnings)]\n{}", modules.collect::<String>());
    fs::write(fresh.path().join("src/lib.rs"), source.replace("examples/", "")).unwrap();
    let model = Path::new(ROOT).join("core/examples/weather.tcm");
    fs::copy(model, fresh.path().join("src/weather.tcm")).unwrap();
    for target in [M0.target, M4F.target, "riscv32imc-unknown-none-elf"] {
        bytes(cargo(&fresh).args(["build", "--target", target]));
    }
}

#[test]
#[ignore = "needs the Cortex-M4F target"]
fn the_embassy_example_builds() {
    let folder = Path::new(ROOT).join("firmware/examples/embassy");
    bytes(cargo(folder).args(["build", "--release", "--locked"]));
}

#[test]
#[ignore = "builds a crate of its own"]
fn exported_models_pass_their_self_tests_and_name_a_missing_feature() {
    let fresh =
        new_crate("[dependencies.tinycast-core]\nversion = '0.1'\ndefault-features = false");
    let (folder, source) = (fresh.path(), fresh.path().join("src"));
    let mut main = String::from("#![deny(warnings)]\nmod awkward;\n");
    export(&awkward_model(folder), &source.join("awkward.rs"));
    let mut body = String::from("print!(\"{}{:?}\", awkward::COLUMN, awkward::DRIVERS);\n");
    for (name, model) in MODELS {
        export(&train(folder, name, model), &source.join(format!("{name}.rs")));
        main += &format!("mod {name} {{ include!(\"{name}.rs\"); }}\n");
        body += &format!("{name}::self_test(&mut [0; {name}::WORDS]).unwrap();\n");
        body += &format!("let ram = {name}::start(&mut [0; _]).unwrap().model().ram_bytes();\n");
        body += &format!("assert_eq!(ram, {name}::RAM_BYTES);\n");
    }
    fs::write(source.join("main.rs"), format!("{main}fn main() {{\n{body}}}\n")).unwrap();

    let message = refusal(cargo(folder).arg("check"));
    for (feature, _) in MODELS {
        assert!(message.contains(&format!("needs the feature `{feature}`")), "{message}");
    }
    let printed = text(cargo(folder).args(["run", "--features", "tinycast-core/full"]));
    assert_eq!(printed, format!("{AWKWARD}{:?}", [("door", [AWKWARD, "shut"])]));
}

#[test]
fn a_self_test_is_small_and_depends_on_the_model_and_its_drivers() {
    let folder = tempfile::tempdir().unwrap();
    let long = [("ar", "ar:lags=170"), ("dense", "linear:window=200")];
    for (name, model) in MODELS.iter().chain(&long) {
        let file = ModelFile::load(&train(folder.path(), name, model)).unwrap();
        let trial = export::Trial::new(&file.model()).unwrap();
        let (test, mut memory) = (trial.test(), memory_for(&file.model()));
        assert!(export::features(&file.model()).contains(name), "{model}");
        assert!(size_of_val(test.pairs) + size_of_val(test.drivers) < 256, "{model}");
        assert_eq!(test.run(file.bytes(), &mut memory), Ok(()), "{model}");

        let is_persistence = |pair: &Pair| pair.output == pair.input;
        assert!(!test.pairs.iter().all(is_persistence), "{model}");
        let mut fails = |test: SelfTest| test.run(file.bytes(), &mut memory).is_err();
        assert_eq!(fails(SelfTest { drivers: &[], ..test }), model.contains("--known"), "{model}");
        assert!(*name != "ridge" || fails(SelfTest { step_micros: 0, ..test }));
    }
}

#[test]
fn a_mistake_is_named_and_the_model_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let model = train(folder.path(), "2 rooms", "naive");
    let export = |flags: &[&str]| {
        let mut command = tinycast();
        command.current_dir(&folder).arg("export").arg(&model).args(flags);
        command
    };
    assert!(refusal(&mut export(&[])).contains("--rust|--c"));
    assert!(refusal(&mut export(&["--c", "--name", "a;b"])).contains("try a_b"));
    assert!(refusal(&mut export(&["--c", "-o", "2 rooms.tcm"])).contains("would overwrite"));
    assert!(text(&mut export(&["--c"])).contains("#define MODEL_2_ROOMS_RAM_BYTES "));
}
