//! What is about to be done to each renderer, written down first, so that another process can undo
//! it. The files need not outlast the machine, since neither do cgroups.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io,
    os::{
        fd::AsRawFd,
        unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
    },
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{idle, nest::Nest};
use crate::{
    collect::pinned::{Pinned, ProcessId},
    snapshot::Pid,
};

const FOLDER: &str = "holds";
const VERSION: u32 = 1;
/// How long the guardian of an earlier sensor may take to finish.
const HANDOVER: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Nest(Nest),
    /// With the policies that its threads had.
    Idle(idle::Policies),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    version: u32,
    /// Names its file.
    token: u64,
    process: ProcessId,
    change: Change,
}

impl Intent {
    /// It may have been carried out in part, or not at all.
    fn undo(&self) -> Result<()> {
        match &self.change {
            Change::Idle(before) => {
                let process = Pinned::open(&self.process)?;
                let undo = |it: Pinned| {
                    idle::undo(&it, before)
                        .or_else(|error| if it.is_alive() { Err(error) } else { Ok(()) })
                };
                process.map_or(Ok(()), undo)
            }
            Change::Nest(nest) => {
                nest.remove()?;
                // The path may mean something else here than it did to the sensor.
                let process = Pinned::open(&self.process)?;
                let mut cgroups = process
                    .into_iter()
                    .flat_map(|it| it.folder.cgroups())
                    .flatten();
                let is_inside = |it: procfs::ProcessCGroup| {
                    it.pathname.contains(&nest.name()) && !it.pathname.ends_with(" (deleted)")
                };
                ensure!(
                    !cgroups.any(is_inside),
                    "its cgroup cannot be reached from here"
                );
                Ok(())
            }
        }
    }
}

pub struct Journal(pub File);

impl Journal {
    pub fn open(state_dir: &Path) -> io::Result<Self> {
        let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
        let folder = File::options()
            .read(true)
            .custom_flags(flags)
            .open(state_dir.join(FOLDER));
        folder.map(Self)
    }

    /// Takes it over for a sensor and its guardian, once any earlier guardian has finished.
    pub fn claim(state_dir: &Path) -> Result<Self> {
        let path = state_dir.join(FOLDER);
        let cannot = || format!("cannot use {path:?}");
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&path)
            .with_context(cannot)?;
        let journal = Self::open(state_dir).with_context(cannot)?;
        let (folder, user) = (journal.0.metadata()?, rustix::process::geteuid());
        ensure!(
            folder.uid() == user.as_raw() && folder.mode() & 0o077 == 0,
            "{path:?} must belong to the sensor's user, and be closed to all others"
        );
        let deadline = Instant::now() + HANDOVER;
        loop {
            match journal.0.try_lock() {
                Ok(()) => return Ok(journal),
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
                _ if Instant::now() > deadline => {
                    bail!(
                        "an earlier sensor's mg-guardian still holds {path:?}; end it with SIGKILL"
                    )
                }
                _ => sleep(Duration::from_millis(10)),
            }
        }
    }

    fn folder(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }

    fn file(&self, intent: &Intent) -> PathBuf {
        let name = format!("{}-{:016x}.json", intent.process.pid, intent.token);
        self.folder().join(name)
    }

    pub fn record(&self, process: &ProcessId, change: Change) -> Result<Intent> {
        let intent = Intent {
            version: VERSION,
            token: rand::random(),
            process: process.clone(),
            change,
        };
        let draft = self.folder().join("draft");
        fs::write(&draft, serde_json::to_vec(&intent)?)
            .and_then(|()| fs::rename(&draft, self.file(&intent)))
            .context("cannot note in the state folder how to undo it")?;
        Ok(intent)
    }

    /// False once another process has undone it.
    pub fn has(&self, intent: &Intent) -> bool {
        self.file(intent).exists()
    }

    pub fn undo(&self, intent: &Intent) -> Result<()> {
        let pid = intent.process.pid;
        intent
            .undo()
            .with_context(|| format!("cannot release process {pid}"))?;
        // Another process may have been first, and undoing twice does no harm.
        let _ = fs::remove_file(self.file(intent));
        Ok(())
    }

    /// Undoes what was done to `only`, or to all. One that fails does not stop the others.
    pub fn sweep(&self, only: Option<Pid>) -> Result<Vec<Pid>> {
        let (mut released, mut failure) = (Vec::new(), Ok(()));
        for entry in fs::read_dir(self.folder())? {
            match read(&entry?.path()) {
                Ok(Some(intent)) if only.is_none_or(|pid| pid == intent.process.pid) => {
                    released.push(intent.process.pid);
                    failure = failure.and(self.undo(&intent));
                }
                other => failure = failure.and(other.map(drop)),
            }
        }
        failure.map(|()| released)
    }
}

fn read(path: &Path) -> Result<Option<Intent>> {
    if path.extension().is_none_or(|ending| ending != "json") {
        return Ok(None);
    }
    let cannot = || {
        format!(
            "cannot read {:?} in the folder `{FOLDER}`",
            path.file_name().unwrap_or_default()
        )
    };
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.with_context(cannot)?,
    };
    // A power cut can leave it empty, and has then undone it as well.
    if bytes.is_empty() {
        return Ok(fs::remove_file(path).map(|()| None)?);
    }
    let intent: Intent = serde_json::from_slice(&bytes).with_context(cannot)?;
    ensure!(
        intent.version == VERSION,
        "{}: it is from a later release",
        cannot()
    );
    Ok(Some(intent))
}
