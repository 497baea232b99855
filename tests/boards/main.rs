//! The real program with the real firmware, under QEMU.

#![cfg(unix)]

mod backups;
mod bench;
mod cable;
mod commands;
mod faults;
mod images;
mod models;
#[path = "../shared/toolchain.rs"]
mod toolchain;
