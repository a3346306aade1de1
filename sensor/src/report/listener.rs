//! Starts the HTTP listener as a process of its own with no privileges. It gets the bound port as
//! its standard input, and its line to the sensor as its standard output.

use std::{
    io,
    net::{SocketAddr, TcpListener},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::Stdio,
};

use anyhow::{Context, Result};
use rustix::{
    process::{Gid, Uid, geteuid},
    thread::{self, CapabilitySet, CapabilitySets},
};
use tokio::{
    process::{Child, Command},
    sync::mpsc,
};

use super::{
    control::{self, Query},
    http,
};

const NOBODY: u32 = 65534;

/// Returns the process, and the address that was bound.
pub fn spawn(address: SocketAddr, queries: mpsc::Sender<Query>) -> Result<(Child, SocketAddr)> {
    let port = TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address} (choose another with --listen)"))?;
    let address = port.local_addr()?;
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let child = Command::new("/proc/self/exe")
        .arg0("minerguard")
        .arg("listen")
        .env_clear()
        .current_dir("/")
        .stdin(Stdio::from(OwnedFd::from(port)))
        .stdout(Stdio::from(OwnedFd::from(theirs)))
        // A Ctrl-C is for the sensor, which ends its listener itself.
        .process_group(0)
        .kill_on_drop(true)
        .spawn()
        .context("cannot start the HTTP listener")?;
    tokio::spawn(control::converse(ours.try_into()?, queries));
    Ok((child, address))
}

/// The listener's own side. It returns when the sensor has gone.
pub async fn serve() -> Result<()> {
    drop_privileges().context("the HTTP listener cannot give up its privileges")?;
    let port = TcpListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let sensor = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    port.local_addr()
        .context("only `minerguard run` can start its listener")?;
    port.set_nonblocking(true)?;
    sensor.set_nonblocking(true)?;
    http::serve(port.try_into()?, sensor.try_into()?).await;
    Ok(())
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
