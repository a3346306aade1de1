//! Starts a program in a new network namespace that has only loopback, and hands back a socket
//! that listens inside it. This is the crate's only module with `unsafe`.

#![allow(unsafe_code)]

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::{self, MaybeUninit};
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags, open};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

const REMEDY: &str = "the lab starts no browser that could reach a network. Run as root with \
    CAP_SYS_ADMIN, or allow unprivileged user namespaces (the sysctls user.max_user_namespaces, \
    kernel.unprivileged_userns_clone=1 and kernel.apparmor_restrict_unprivileged_userns=0)";

/// Spawns the command with no network. The listener takes `port` on every loopback address.
pub(crate) fn spawn_offline(mut command: Command, port: u16) -> Result<(Child, TcpListener)> {
    let (ours, theirs) = UnixStream::pair()?;
    let own_id = |id| format!("{id} {id} 1");
    let user = (!geteuid().is_root()).then(|| {
        [
            (c"/proc/self/setgroups", "deny".to_owned()),
            (c"/proc/self/uid_map", own_id(geteuid().as_raw())),
            (c"/proc/self/gid_map", own_id(getegid().as_raw())),
        ]
    });
    let isolate = move || {
        let mut flags = UnshareFlags::NEWNET;
        flags.set(UnshareFlags::NEWUSER, user.is_some());
        // SAFETY: only unsharing the file table is unsafe, and these flags leave it alone.
        unsafe { unshare_unsafe(flags) }?;
        for (file, contents) in user.iter().flatten() {
            let file = open(*file, OFlags::WRONLY, Mode::empty())?;
            rustix::io::write(file, contents.as_bytes())?;
        }
        send(&theirs, &listen(port)?)
    };
    // SAFETY: the closure only makes system calls. It neither allocates nor takes a lock.
    unsafe { command.pre_exec(isolate) };

    let mut child = command.spawn().with_context(|| {
        let program = command.get_program().display();
        format!("cannot start {program} in a new network namespace; {REMEDY}")
    })?;
    let listener = receive(&ours).inspect_err(|_| {
        child.kill().and_then(|()| child.wait()).ok();
    })?;
    Ok((child, listener.into()))
}

fn listen(port: u16) -> io::Result<OwnedFd> {
    let socket = net::socket_with(
        AddressFamily::INET,
        SocketType::STREAM,
        SocketFlags::CLOEXEC,
        None,
    )?;
    raise_loopback(&socket)?;
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, port))?;
    net::listen(&socket, libc::SOMAXCONN)?;
    Ok(socket)
}

fn raise_loopback(socket: &OwnedFd) -> io::Result<()> {
    // SAFETY: `ifreq` is plain C data, for which all zeros is a valid value.
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: SIOCSIFFLAGS reads one `ifreq`, and this one outlives the call.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn send(channel: &UnixStream, socket: &OwnedFd) -> io::Result<()> {
    let sockets = [socket.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&sockets));
    net::sendmsg(
        channel,
        &[IoSlice::new(&[0])],
        &mut control,
        SendFlags::empty(),
    )?;
    Ok(())
}

fn receive(channel: &UnixStream) -> Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT;
    net::recvmsg(
        channel,
        &mut [IoSliceMut::new(&mut [0])],
        &mut control,
        flags,
    )?;
    let socket = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
        _ => None,
    });
    socket.context("the new network namespace sent back no socket")
}
