//! A cgroup for one renderer, beneath the one that it is in, so that it keeps every limit it had.

use std::{io, path::PathBuf, thread::sleep, time::Duration};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::cgroup::{Cgroup, Hierarchy};
use crate::collect::pinned::Pinned;

const PREFIX: &str = "minerguard-";
const SUBTREE: &str = "cgroup.subtree_control";
/// A cgroup stays busy while the threads of a process that has ended are still leaving.
const REMOVAL_PAUSES: [u64; 5] = [0, 1, 5, 20, 100];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nest {
    parent: PathBuf,
    /// Makes its name one that nobody can have taken beforehand.
    token: u64,
    /// It has the `cpu` controller of version 2, which beside other processes needs threaded mode.
    is_threaded: bool,
    /// The parent handed that controller down only for nests.
    enables_cpu: bool,
}

impl Nest {
    /// Changes nothing yet.
    pub fn plan(process: &Pinned, hierarchy: Hierarchy, is_threaded: bool) -> Result<Self> {
        let path = hierarchy.locate(&process.folder)?;
        let parent = Cgroup::open(&path).with_context(|| format!("cannot open {path:?}"))?;
        ensure!(
            parent.members()?.contains(&process.id.pid),
            "it is not in {path:?}"
        );
        let has_cpu =
            |file| anyhow::Ok(parent.read(file)?.split_whitespace().any(|it| it == "cpu"));
        ensure!(
            !is_threaded || has_cpu("cgroup.controllers")?,
            "its cgroup has no cpu controller"
        );
        let is_root = || parent.read("cgroup.type").is_err();
        Ok(Self {
            token: rand::random(),
            is_threaded,
            enables_cpu: is_threaded
                && (!has_cpu(SUBTREE)? || !is_root() && parent.has_child_starting(PREFIX)?),
            parent: path,
        })
    }

    pub fn name(&self) -> String {
        format!("{PREFIX}{:016x}", self.token)
    }

    /// snapd knows a snap by the last part of its cgroup's path, so a snap's is repeated within.
    fn snap(&self) -> Option<&str> {
        let name = self.parent.file_name()?.to_str()?;
        name.starts_with("snap.").then_some(name)
    }

    /// Returns the nest, which takes the settings, and the cgroup that holds `process` alone. That
    /// is the nest too, except for a snap.
    pub fn enter(&self, process: &Pinned) -> Result<(Cgroup, Cgroup)> {
        let create = |parent: &Cgroup, name: &str| {
            let child = parent.create(name)?;
            if self.is_threaded {
                child.write("cgroup.type", "threaded")?;
            }
            anyhow::Ok(child)
        };
        let parent = Cgroup::open(&self.parent)?;
        let nest = create(&parent, &self.name())?;
        if self.enables_cpu {
            parent.write(SUBTREE, "+cpu")?;
        }
        let home = match self.snap() {
            Some(name) => create(&nest, name)?,
            None => nest.try_clone()?,
        };
        // The move takes a bare number. It was the renderer's if the renderer outlives the move.
        ensure!(process.is_alive(), "it has ended");
        home.admit(process.id.pid)?;
        ensure!(
            home.members()? == [process.id.pid] && process.is_alive(),
            "it is not alone in its new cgroup"
        );
        Ok((nest, home))
    }

    /// Undoes [`Self::enter`] from any point, also while another process does the same.
    pub fn remove(&self) -> io::Result<()> {
        let mut result = Ok(());
        for pause in REMOVAL_PAUSES {
            sleep(Duration::from_millis(pause));
            result = unless_gone(Cgroup::open(&self.parent).and_then(|it| self.remove_from(&it)));
            if result.is_ok() {
                break;
            }
        }
        result
    }

    fn remove_from(&self, parent: &Cgroup) -> io::Result<()> {
        let vacate = |holder: &Cgroup, name: &str| {
            for pid in holder.child(name)?.members()? {
                parent.admit(pid)?;
            }
            holder.remove(name)
        };
        unless_gone(parent.child(&self.name()).and_then(|nest| {
            // Whatever else fails, the tab runs again. Each file is there for only one method.
            let _ = nest.set_frozen(false);
            let _ = nest.write("cpu.max", "max");
            let _ = nest.write("cpu.cfs_quota_us", "-1");
            if let Some(name) = self.snap() {
                unless_gone(vacate(&nest, name))?;
            }
            vacate(parent, &self.name())
        }))?;
        if self.enables_cpu && !parent.has_child_starting(PREFIX)? {
            parent.write(SUBTREE, "-cpu")?;
        }
        Ok(())
    }
}

fn unless_gone(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
