//! `cargo xtask train`: exports the training recordings, and trains the built-in model on them.

use anyhow::Result;
use minerguard_lab::Class;
use xshell::cmd;

use super::{build_programs, corpus::Run};
use crate::paths::{built, shell, target};

#[derive(clap::Args)]
pub struct Args {
    /// Passed on to minerguard-train, such as `--folds 5`
    #[arg(allow_hyphen_values = true)]
    options: Vec<String>,
}

pub fn main(Args { options }: &Args) -> Result<()> {
    build_programs()?;
    let (shell, folder) = (shell()?, target().join("tables"));
    let (sensor, trainer) = (built("minerguard"), built("minerguard-train"));
    let mut runs = Run::all()?;
    // Honest hashing and proving are neither class: only their length tells them from mining.
    runs.retain(|run| matches!(run.workload.class, Class::Mining | Class::Honest));
    runs.retain(|run| !run.is_final_test && run.is_pure());
    runs.sort_by_key(Run::file);
    shell.remove_path(&folder)?;
    for runs in runs.chunk_by(|first, second| first.file().parent() == second.file().parent()) {
        let (label, family) = (runs[0].workload.class.to_string(), &runs[0].workload.family);
        let files = runs.iter().map(Run::file);
        let table = cmd!(
            shell,
            "{sensor} export --label {label} --family {family} {files...}"
        )
        .read()?;
        shell.write_file(folder.join(format!("{label}-{family}.csv")), table + "\n")?;
    }
    let tables = shell.read_dir(&folder)?;
    cmd!(
        shell,
        "{trainer} sensor --out models/sensor.onnx {options...} {tables...}"
    )
    .quiet()
    .run()?;
    println!("The tables are in {}.", folder.display());
    Ok(())
}
