//! `minerguard-train`: makes models for the sensor and the scanner.

mod classic;
mod onnx;
mod output;
mod scanner;
mod sensor;
mod sys;

use std::process::ExitCode;

use clap::Parser;
use minerguard_common::{manual::Manual, program};

/// The static build would otherwise use musl's, which is slow and has one lock.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PROGRAM: &str = "minerguard-train";

/// Trains minerguard's models.
#[derive(Parser)]
#[command(name = PROGRAM, version)]
enum Command {
    /// Train the sensor's model on tables from `minerguard export --label`
    Sensor(sensor::Sensor),
    /// Train the scanner's model on folders of good and bad scripts
    Scanner(scanner::Args),
    #[command(flatten)]
    Manual(Manual),
}

fn main() -> ExitCode {
    program::run(PROGRAM, |command| {
        match command {
            Command::Sensor(args) => sensor::train(&args),
            Command::Scanner(args) => scanner::train(&args),
            Command::Manual(manual) => manual.write::<Command>(PROGRAM),
        }
        .map(program::done)
    })
}
