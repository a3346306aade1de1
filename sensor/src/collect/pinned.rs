//! One process, held so that no later owner of its PID can stand in for it.

use std::{fs, os::fd::OwnedFd};

use anyhow::{Context, Result};
use procfs::process::Process;
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::Errno,
    process::{PidfdFlags, Signal, pidfd_open, pidfd_send_signal},
};
use serde::{Deserialize, Serialize};

use super::process::has_ended;
use crate::snapshot::Pid;

/// Names a process for good.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProcessId {
    pub boot: String,
    pub pid: Pid,
    /// In clock ticks since the boot.
    pub started: u64,
}

impl ProcessId {
    pub fn key(&self) -> String {
        format!("{}/{}/{}", self.boot, self.pid, self.started)
    }
}

pub fn this_boot() -> std::io::Result<String> {
    Ok(fs::read_to_string("/proc/sys/kernel/random/boot_id")?
        .trim()
        .into())
}

pub struct Pinned {
    pub id: ProcessId,
    /// Its folder in `/proc`.
    pub folder: Process,
    pidfd: OwnedFd,
}

impl Pinned {
    /// `None` if that process has ended.
    pub fn open(id: &ProcessId) -> Result<Option<Self>> {
        let cannot = || format!("cannot open process {}", id.pid);
        let pid = rustix::process::Pid::from_raw(id.pid as i32).with_context(cannot)?;
        let pidfd = match pidfd_open(pid, PidfdFlags::empty()) {
            // The last two mean that the number is now a thread's.
            Err(Errno::SRCH | Errno::INVAL | Errno::NOENT) => return Ok(None),
            opened => opened.with_context(cannot)?,
        };
        // It had the number before the pidfd was opened, so if it still has, the pidfd is its own.
        let opened = Process::new(id.pid as i32).and_then(|it| Ok((it.stat()?.starttime, it)));
        let (started, folder) = match opened {
            Err(error) if has_ended(&error) => return Ok(None),
            opened => opened.with_context(cannot)?,
        };
        let is_same = started == id.started && this_boot().with_context(cannot)? == id.boot;
        let id = id.clone();
        Ok(is_same.then_some(Self { id, folder, pidfd }))
    }

    pub fn is_alive(&self) -> bool {
        let mut exit = [PollFd::new(&self.pidfd, PollFlags::IN)];
        poll(&mut exit, Some(&Timespec::default())) == Ok(0)
    }

    pub fn kill(&self) -> Result<()> {
        pidfd_send_signal(&self.pidfd, Signal::KILL).context("cannot send it SIGKILL")
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn only_the_process_that_was_named_is_opened() {
        let mut child = Command::new("sleep").arg("600").spawn().unwrap();
        let stat = Process::new(child.id() as i32).unwrap().stat().unwrap();
        let id = ProcessId {
            boot: this_boot().unwrap(),
            pid: child.id(),
            started: stat.starttime,
        };
        let (mut earlier, mut other_boot) = (id.clone(), id.clone());
        earlier.started -= 1;
        other_boot.boot.clear();
        let strangers = [earlier, other_boot].map(|id| Pinned::open(&id).unwrap().is_some());
        let pinned = Pinned::open(&id).unwrap().unwrap();
        let was_alive = pinned.is_alive();
        pinned.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(strangers, [false, false]);
        assert!(was_alive && !pinned.is_alive());
        assert!(Pinned::open(&id).unwrap().is_none());
    }
}
