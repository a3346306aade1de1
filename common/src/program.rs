//! How every program starts and ends.

use std::{io, process::ExitCode};

use anyhow::Result;
use rustix::process::{Resource, getrlimit, setrlimit};

use crate::log;

/// The exit code of a command that could not do all of its work. It is that of a usage error too.
pub const FAILED: u8 = 2;
/// As a shell reports SIGPIPE.
const READER_GONE: u8 = 141;

pub fn done((): ()) -> ExitCode {
    ExitCode::SUCCESS
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref::<csv::Error>().map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Lets each flag that has a choice of words take them in capitals too.
fn in_any_case(command: clap::Command) -> clap::Command {
    let lenient = |arg: clap::Arg| {
        let takes_values = arg.get_action().takes_values();
        arg.ignore_case(takes_values)
    };
    command.mut_args(lenient).mut_subcommands(in_any_case)
}

/// Raises a limit as far as it goes without privileges.
pub fn raise_limit(resource: Resource) {
    let mut limit = getrlimit(resource);
    limit.current = limit.maximum;
    let _ = setrlimit(resource, limit);
}

/// A reader that has left, such as `head`, is no news. An error that says more than that is shown.
pub fn run<C: clap::Parser>(program: &str, work: impl FnOnce(C) -> Result<ExitCode>) -> ExitCode {
    let mut matches = in_any_case(C::command()).get_matches();
    let command = C::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    log::start();
    work(command).unwrap_or_else(|error| {
        if is_broken_pipe(&error) && error.chain().count() == 1 {
            return READER_GONE.into();
        }
        log::failure(program, &error);
        FAILED.into()
    })
}

pub fn in_runtime<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(work);
    // A lookup of a name cannot be interrupted.
    runtime.shutdown_background();
    outcome
}
