//! A second process, which undoes the journal when the sensor dies or hangs. It gets its line to
//! the sensor as its standard input, and the journal's folder as its standard output. It logs
//! nothing, since a full log may be why the sensor hangs.

use std::{
    env, fs,
    io::{self, Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use procfs::process::Process;
use tokio::process::{Child, Command};

use super::journal::Journal;
use crate::{
    collect::{host, identity},
    sys,
};

/// Not the sensor's, so that `pkill minerguard` leaves it to do its work.
const NAME: &std::ffi::CStr = c"mg-guardian";
/// A sensor that holds a tab speaks every second.
const SILENCE: Duration = Duration::from_secs(3);
const START_UP: Duration = Duration::from_secs(30);

pub struct Guardian {
    child: Child,
    line: UnixStream,
    is_armed: bool,
}

impl Guardian {
    /// Returns once it is on guard.
    pub fn spawn(journal: &Journal) -> Result<Self> {
        let (mut line, theirs) = UnixStream::pair()?;
        let child = Command::new("/proc/self/exe")
            .arg0(NAME.to_str()?)
            .arg("guard")
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(journal.0.try_clone()?)
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start the guardian")?;
        line.set_read_timeout(Some(START_UP))?;
        line.read_exact(&mut [0])
            .context("the guardian did not start")?;
        line.set_nonblocking(true)?;
        Ok(Self {
            child,
            line,
            is_armed: false,
        })
    }

    /// Says that the sensor lives, and whether it holds a tab or is about to.
    pub fn tell(&mut self, is_holding: bool) -> Result<()> {
        if std::mem::replace(&mut self.is_armed, is_holding) || is_holding {
            let told = self.line.write_all(&[is_holding.into()]);
            told.context("the guardian does not listen")?;
        }
        Ok(())
    }

    pub fn pid(&self) -> Option<u32> {
        self.child.id()
    }

    pub async fn ended(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }
}

/// Whether it would be killed together with the sensor, as everything in a container is.
pub fn shares_fate() -> bool {
    let cgroup = Process::myself().map(|it| identity::cgroup(&it));
    identity::container(&cgroup.unwrap_or_default()).is_some()
        || host::has_own_cgroup_namespace()
        || ["container", "KUBERNETES_SERVICE_HOST"]
            .iter()
            .any(|name| env::var_os(name).is_some())
}

/// The guardian's own side. It returns when the sensor has gone.
pub fn serve() -> Result<()> {
    let mut line = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    line.local_addr()
        .context("only `minerguard run` can start its guardian")?;
    let journal = Journal(io::stdout().as_fd().try_clone_to_owned()?.into());
    sys::ignore_stop_signals();
    rustix::process::setsid()?;
    rustix::thread::set_name(NAME)?;
    // Without CAP_SYS_RESOURCE it is still the smaller of the two, and so the later victim.
    let _ = fs::write("/proc/self/oom_score_adj", "-1000");
    sys::release_start_up_memory();
    line.write_all(&[0])?;
    let mut said = [0];
    loop {
        match line.read(&mut said).map_err(|error| error.kind()) {
            Ok(1) => line.set_read_timeout((said != [0]).then_some(SILENCE))?,
            Err(io::ErrorKind::Interrupted) => {}
            // It stays armed: the sensor may yet finish an action, and hang again.
            Err(io::ErrorKind::WouldBlock) => drop(journal.sweep(None)),
            _ => return journal.sweep(None).map(drop),
        }
    }
}
