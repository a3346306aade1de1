//! Reads the workloads from the folder tree, `workloads/<class>/<family>/<name>[.main].ts`.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};

/// What a workload really does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Mining,
    Honest,
    /// Honest work that consists of hashing or encrypting.
    Hashing,
    /// Zero-knowledge provers, whose arithmetic is close to hashing.
    Proving,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mining => "mining",
            Self::Honest => "honest",
            Self::Hashing => "hashing",
            Self::Proving => "proving",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    pub name: String,
    pub class: Class,
    pub family: String,
    /// It needs the DOM, so it cannot run in a worker.
    pub main_thread: bool,
}

/// The `lab` folder of the checkout.
pub fn root() -> PathBuf {
    let mut folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    folder.pop();
    folder
}

/// Every workload, ordered by class, family and name.
pub fn catalogue() -> Result<Vec<Workload>> {
    let mut workloads: Vec<Workload> = Vec::new();
    for class in [Class::Mining, Class::Honest, Class::Hashing, Class::Proving] {
        let folder = root().join("workloads").join(class.to_string());
        for family in listed(&folder)? {
            for file in listed(&folder.join(&family))? {
                let Some(stem) = file.strip_suffix(".ts") else {
                    continue;
                };
                let name = stem.strip_suffix(".main").unwrap_or(stem);
                if workloads.iter().any(|workload| workload.name == name) {
                    bail!("two workloads are named {name}: rename one");
                }
                workloads.push(Workload {
                    name: name.to_owned(),
                    class,
                    family: family.clone(),
                    main_thread: name != stem,
                });
            }
        }
    }
    Ok(workloads)
}

/// The sorted names in a folder, without shared code and packages. Anything else has none.
fn listed(folder: &Path) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("listing {}", folder.display()))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !(name.starts_with(['_', '.']) || name == "node_modules" || name.ends_with(".d.ts")) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}
