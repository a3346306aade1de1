//! Man pages and shell completions, made from the command line's own definition.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result};
use clap::{Command, CommandFactory};
use clap_complete::Shell;

/// Completions would otherwise offer the hidden subcommands too.
fn public() -> Command {
    let all = super::Command::command();
    let shown = all.get_subcommands().filter(|it| !it.is_hide_set());
    Command::new("minerguard")
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .subcommand_required(true)
        .subcommands(shown.cloned())
}

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public(), "minerguard", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

pub fn pages(folder: &Path) -> Result<()> {
    let command = public().after_long_help(
        "The settings are in /etc/minerguard/config.toml, and the manual in /usr/share/doc/minerguard.",
    );
    clap_mangen::generate_to(command, folder)
        .with_context(|| format!("cannot write the man pages in {folder:?}"))
}
