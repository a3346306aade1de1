//! Reads what the sensor needs to know about a process from `/proc`.

use std::{io::Read, time::Duration};

use procfs::{
    ProcError, ProcResult,
    process::{Process, StatFlags},
};
use rustix::time::{ClockId, clock_gettime};

use super::matcher::{CommandLine, Matcher};
use crate::snapshot::{Pid, Renderer, recordable};

/// Firefox's longest content process has about 1 KiB, and Chromium's about 4.
const MAX_COMMAND_BYTES: u64 = 128 << 10;

/// One process. Its `/proc` folder is held open, so a reused PID cannot stand in for it.
pub struct Handle(Process);

impl Handle {
    pub fn open(pid: Pid) -> ProcResult<Self> {
        Process::new(pid as i32).map(Self)
    }

    /// Describes the process if it is a renderer, and gives the clock tick at which it started.
    pub fn renderer(&self, matchers: &[Matcher]) -> ProcResult<Option<(Renderer, u64)>> {
        let command = command_line(&self.0)?;
        let Some(matcher) = matchers.iter().find(|matcher| matcher.matches(&command)) else {
            return Ok(None);
        };
        let stat = self.0.stat()?;
        let ticks = |ticks| Duration::from_millis(ticks * 1000 / procfs::ticks_per_second());
        let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
        let renderer = Renderer {
            pid: self.0.pid as Pid,
            uid: self.uid()?,
            browser: matcher.browser().into(),
            age: recordable(uptime.saturating_sub(ticks(stat.starttime))),
            earlier_run: ticks(stat.utime + stat.stime),
        };
        Ok(Some((renderer, stat.starttime)))
    }

    /// A sandboxed renderer's folder belongs to root, so the owner is in `status` alone. That file
    /// also holds the process's name, which need not be UTF-8, and which `procfs` then refuses.
    fn uid(&self) -> ProcResult<u32> {
        let status = text(&self.0, "status")?;
        let ids = status
            .split('\n')
            .find_map(|line| line.strip_prefix("Uid:"));
        ids.and_then(|ids| ids.split_whitespace().next()?.parse().ok())
            .ok_or(ProcError::Incomplete(None))
    }

    /// The flag is set before the kernel announces an exit, so a process that is alive here will
    /// be announced later.
    pub fn is_alive(&self) -> bool {
        self.0
            .stat()
            .is_ok_and(|stat| stat.flags & StatFlags::PF_EXITING.bits() == 0)
    }
}

pub fn command_line(process: &Process) -> ProcResult<CommandLine> {
    let executable = || Some(process.exe().ok()?.to_string_lossy().into_owned());
    Ok(CommandLine::parse(&text(process, "cmdline")?, executable))
}

fn text(process: &Process, file: &str) -> ProcResult<String> {
    let mut bytes = Vec::with_capacity(4096);
    process
        .open_relative(file)?
        .take(MAX_COMMAND_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy_owned(bytes))
}

/// Whether `error` only means that the process has ended.
pub fn has_ended(error: &ProcError) -> bool {
    match error {
        ProcError::NotFound(_) | ProcError::Incomplete(_) => true,
        ProcError::Io(error, _) => error.raw_os_error() == Some(libc::ESRCH),
        _ => false,
    }
}

pub fn all() -> std::io::Result<Vec<Pid>> {
    numbered_folders("/proc")
}

pub fn threads(pid: Pid) -> std::io::Result<Vec<Pid>> {
    numbered_folders(&format!("/proc/{pid}/task"))
}

fn numbered_folders(path: &str) -> std::io::Result<Vec<Pid>> {
    let mut numbers = Vec::new();
    for entry in std::fs::read_dir(path)? {
        numbers.extend(
            entry?
                .file_name()
                .to_str()
                .and_then(|name| name.parse::<Pid>().ok()),
        );
    }
    Ok(numbers)
}
