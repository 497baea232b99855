//! The dashboard and the inline pictures, as a user meets them.

use crate::pty::Terminal;
use crate::{folder_with_log, screen};

#[test]
fn the_demo_goes_through_keys_resizes_and_exit() {
    let folder = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::run("$tinycast", folder.path());
    terminal.shows("rentals").shows("naive").shows("8 steps/s");
    terminal.press(">").shows("15 steps/s").press(" ").shows("paused");
    terminal.press("?").shows("lock the y axis").press("\r");
    terminal.press("y").shows("y locked").press("x\x1b[D").shows("expected");
    terminal.press("2").shows("Error by step ahead").shows("Loss of dense");
    terminal.press("3").shows("8645 readings").press("jjl").shows("Lag 2");
    terminal.press("4").shows("Strongest features").shows("hour≈");
    terminal.resize(40, 12).press("1c").shows("temperature");
    terminal.resize(200, 60).shows("History");
    terminal.press("q").ends_clean(0);
}

#[test]
fn keys_work_while_a_pipe_floods_and_ctrl_c_ends_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::run("yes 21.5 | $tinycast watch -", folder.path());
    terminal.shows("now 21.5").press(" ").shows("paused, ").press("\x03").ends_clean(0);
}

#[test]
fn keys_that_arrive_together_all_work_while_a_pipe_floods() {
    let directory = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::run("yes 21.5 | $tinycast watch -", directory.path());
    terminal.shows("now 21.5").press("y?").shows("lock the y axis").press("\rq").ends_clean(0);
}

#[test]
fn a_silent_source_says_so_until_it_speaks() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.txt");
    std::fs::write(&log, "").unwrap();
    let mut terminal = Terminal::run("$tinycast watch log.txt --follow --above 8", folder.path());
    terminal.shows("Waiting for readings from log.txt");
    std::fs::write(&log, "cold:9.5 door:1\n").unwrap();
    terminal.shows("▲ above 8").press("c").shows("door · 2/2").press("q").ends_clean(0);
}

#[test]
fn a_model_is_trained_and_saved_beside_an_older_one() {
    let folder = folder_with_log(600);
    let older = folder.path().join("temperature-auto.tcm");
    std::fs::write(&older, "older").unwrap();
    let mut terminal = Terminal::run("$tinycast watch log.csv --speed 100000", folder.path());
    terminal.shows("ended").press("t").shows("Residuals of auto");
    terminal.press("s").shows("saved as temperature-auto-2.tcm");
    terminal.press("T").shows("Loss of dense").press("q").ends_clean(0);
    assert_eq!(std::fs::read(older).unwrap(), b"older");
    tinycast_lab::file::ModelFile::load(&folder.path().join("temperature-auto-2.tcm")).unwrap();
}

#[test]
fn a_panic_leaves_the_terminal_clean_and_its_message_in_sight() {
    const NAME: &str = "terminal::a_panic_leaves_the_terminal_clean_and_its_message_in_sight";
    if std::env::var_os("TINYCAST_TEST_PANIC").is_some() {
        let mut screen = screen::Screen::open().unwrap();
        screen.draw(|_, _| panic!("in the middle of a frame")).unwrap();
    }
    let this = std::env::current_exe().unwrap();
    let command = format!(
        "RUST_BACKTRACE=0 TINYCAST_TEST_PANIC=1 '{}' --exact {NAME} --nocapture",
        this.display()
    );
    Terminal::run(&command, &std::env::temp_dir())
        .ends_clean(101)
        .shows("in the middle of a frame");
}

#[test]
fn a_background_panic_leaves_the_screen_open_and_passes_on_its_message() {
    const NAME: &str =
        "terminal::a_background_panic_leaves_the_screen_open_and_passes_on_its_message";
    if std::env::var_os("TINYCAST_TEST_PANIC").is_some() {
        let screen = screen::Screen::open().unwrap();
        std::thread::spawn(|| panic!("pivot 3 is zero")).join().unwrap_err();
        assert!(crossterm::terminal::is_raw_mode_enabled().unwrap() && !screen.is_interrupted());
        return assert!(screen.take_background_panic().unwrap().contains("pivot 3 is zero"));
    }
    let test_binary = std::env::current_exe().unwrap();
    let command = format!("TINYCAST_TEST_PANIC=1 '{}' --exact {NAME}", test_binary.display());
    Terminal::run(&command, &std::env::temp_dir()).ends_clean(0).shows("1 passed");
}

#[test]
fn ctrl_c_during_a_fit_exits_with_130_and_changes_no_file() {
    let directory = folder_with_log(5000);
    let output_path = directory.path().join("temperature.tcm");
    std::fs::write(&output_path, "older").unwrap();
    for arguments in [
        "train log.csv --model lstm:epochs=1000,patience=1000 -o temperature.tcm",
        "train log.csv --model ensemble:of=arima+[lstm:epochs=1000,patience=1000] --column all -o .",
        "train log.csv --model arima:p=30,q=30 -o temperature.tcm",
        "backtest log.csv --model dense --refit 1 --predictions temperature.tcm",
    ] {
        let command = format!("set -f; trap : INT; $tinycast {arguments}");
        // The progress bar appears once the fit has started.
        Terminal::run(&command, directory.path()).shows("───").press("\x03").ends_clean(130);
        assert_eq!(std::fs::read(&output_path).unwrap(), b"older");
        assert_eq!(std::fs::read_dir(&directory).unwrap().count(), 2);
    }
}

#[test]
fn explore_prints_its_pictures_and_saves_them() {
    let folder = folder_with_log(600);
    let hostile = crate::greenhouse(600).replace("humidity", "<b>&damp");
    std::fs::write(folder.path().join("log.csv"), hostile).unwrap();
    let mut terminal = Terminal::run("$tinycast explore log.csv --plot out.svg", folder.path());
    terminal.ends_clean(0).shows("Every day (24 steps").shows("Yes.");
    let svg = std::fs::read_to_string(folder.path().join("out.svg")).unwrap();
    assert!(
        svg.contains("Against &lt;b&gt;&amp;damp") && !svg.contains("<b>") && !svg.contains("NaN")
    );
}
