//! Starts the HTTP listener as a process of its own with no privileges. It gets the bound port as
//! its standard input, and its line to the sensor as its standard output.

use std::{
    io::{self, BufRead},
    net::{SocketAddr, TcpListener},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::{ExitStatus, Stdio},
};

use anyhow::{Context, Result};
use rustix::{
    process::{Gid, Uid, geteuid},
    thread::{self, CapabilitySet, CapabilitySets},
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use tokio::{
    io::AsyncWriteExt,
    process::{Child, Command},
    sync::mpsc,
};

use super::{
    control::{self, Query},
    http::{self, access::Access},
};
use crate::sys;

const NOBODY: u32 = 65534;

/// What it takes to serve. The listener may share the sensor's user, and without these limits
/// could then open the store and the control socket.
const SYSTEM_CALLS: &[libc::c_long] = &[
    libc::SYS_accept4,
    libc::SYS_brk,
    libc::SYS_clock_gettime,
    libc::SYS_close,
    libc::SYS_epoll_ctl,
    libc::SYS_epoll_pwait,
    libc::SYS_epoll_wait,
    libc::SYS_exit_group,
    libc::SYS_futex,
    libc::SYS_getrandom,
    libc::SYS_madvise,
    libc::SYS_mmap,
    libc::SYS_mprotect,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_read,
    libc::SYS_recvfrom,
    libc::SYS_restart_syscall,
    libc::SYS_rt_sigreturn,
    libc::SYS_sendmsg,
    libc::SYS_sendto,
    libc::SYS_shutdown,
    libc::SYS_write,
    libc::SYS_writev,
];

pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address} (choose another with --listen)"))
}

pub struct Listener {
    port: TcpListener,
    address: SocketAddr,
    queries: mpsc::Sender<Query>,
    access: Access,
    child: Child,
}

impl Listener {
    pub fn start(
        address: SocketAddr,
        access: Access,
        queries: mpsc::Sender<Query>,
    ) -> Result<Self> {
        let port = bind(address)?;
        Ok(Self {
            child: spawn(&port, &access, queries.clone())?,
            address: port.local_addr()?,
            port,
            queries,
            access,
        })
    }

    /// A change takes a new process, so that no connection outlasts the rules that admitted it.
    pub fn set_access(&mut self, access: Access) -> Result<()> {
        if access != self.access {
            self.child = spawn(&self.port, &access, self.queries.clone())?;
            self.access = access;
        }
        Ok(())
    }

    pub fn url(&self) -> String {
        format!("{}://{}", self.access.scheme(), self.address)
    }

    pub fn pid(&self) -> Option<u32> {
        self.child.id()
    }

    pub async fn ended(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }
}

fn spawn(port: &TcpListener, access: &Access, queries: mpsc::Sender<Query>) -> Result<Child> {
    let (mut ours, theirs) = tokio::net::UnixStream::pair()?;
    let greeting = control::line(access)?;
    let child = Command::new("/proc/self/exe")
        .arg0("minerguard")
        .arg("listen")
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::from(OwnedFd::from(port.try_clone()?)))
        .stdout(Stdio::from(OwnedFd::from(theirs.into_std()?)))
        // A Ctrl-C is for the sensor, which ends its listener itself.
        .process_group(0)
        .kill_on_drop(true)
        .spawn()
        .context("cannot start the HTTP listener")?;
    tokio::spawn(async move {
        ours.write_all(&greeting).await?;
        control::converse(ours, queries).await
    });
    Ok(child)
}

/// The listener's own side. It returns when the sensor has gone.
pub async fn serve() -> Result<()> {
    // `pkill -HUP minerguard` reaches this process too.
    sys::ignore_stop_signals();
    drop_privileges().context("the HTTP listener cannot give up its privileges")?;
    let port = TcpListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let sensor = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    port.local_addr()
        .context("only `minerguard run` can start its listener")?;
    sensor.set_nonblocking(false)?;
    // After this line the sensor only answers, so the reader cannot take too much.
    let Some(greeting) = io::BufReader::new(&sensor).lines().next() else {
        return Ok(());
    };
    let gate = serde_json::from_str::<Access>(&greeting?)?.gate()?;
    port.set_nonblocking(true)?;
    sensor.set_nonblocking(true)?;
    let (port, sensor) = (port.try_into()?, sensor.try_into()?);
    sys::release_start_up_memory();
    confine().context("the HTTP listener cannot confine itself (allow the seccomp system call)")?;
    http::serve(port, sensor, gate).await;
    Ok(())
}

fn confine() -> Result<()> {
    let filter = SeccompFilter::new(
        SYSTEM_CALLS
            .iter()
            .map(|&call| (call, Vec::new()))
            .collect(),
        SeccompAction::Errno(libc::EPERM as u32),
        SeccompAction::Allow,
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

/// These calls change the calling thread, which is the process's only one.
fn drop_privileges() -> io::Result<()> {
    thread::set_name(c"minerguard-http")?;
    let held = thread::capabilities(None)?.effective;
    if geteuid().is_root() && held.contains(CapabilitySet::SETUID | CapabilitySet::SETGID) {
        let (uid, gid) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
        thread::set_thread_groups(&[])?;
        thread::set_thread_res_gid(gid, gid, gid)?;
        thread::set_thread_res_uid(uid, uid, uid)?;
    }
    let none = CapabilitySet::empty();
    thread::set_capabilities(
        None,
        CapabilitySets {
            effective: none,
            permitted: none,
            inheritable: none,
        },
    )?;
    Ok(thread::set_no_new_privs(true)?)
}
