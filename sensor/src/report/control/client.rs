//! A command's end of the control socket.

use std::{
    fs::File,
    io::{self, BufRead, Write},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType, socket_with};

use super::{PATIENCE, Reply, Request, line, socket_in};
use crate::report::status::Status;

#[derive(Debug, thiserror::Error)]
#[error("no sensor is running in {0:?}; start `minerguard run`, or give its --state-dir")]
pub struct NoSensor(PathBuf);

/// Returns the stream on which the sensor in `state_dir` will reply.
pub fn send(state_dir: &Path, request: &Request) -> Result<UnixStream> {
    let send = || {
        let socket = socket_with(
            AddressFamily::UNIX,
            SocketType::STREAM,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let mut stream = UnixStream::from(socket);
        // Connecting to a sensor that hangs would otherwise wait for good, once its queue is full.
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let folder = File::open(state_dir)?;
        rustix::net::connect(&stream, &SocketAddrUnix::new(socket_in(&folder))?)?;
        stream.write_all(&line(request)?)?;
        Ok(stream)
    };
    send().map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => {
            NoSensor(state_dir.into()).into()
        }
        _ => anyhow!("cannot reach the sensor in {state_dir:?}: {error}; try as root"),
    })
}

/// A refusal is a reply like any other.
pub fn exchange(state_dir: &Path, request: &Request) -> Result<Reply> {
    let stream = send(state_dir, request)?;
    let mut text = String::new();
    let read = io::BufReader::new(&stream).read_line(&mut text);
    read.and_then(|_| Ok(serde_json::from_str(&text)?))
        .with_context(|| format!("the sensor in {state_dir:?} does not answer"))
}

impl Reply {
    /// For a reply that is not the one that was hoped for.
    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Refused(why) => anyhow!(why),
            reply => anyhow!("the sensor gave an unexpected reply: {reply:?}"),
        }
    }
}

pub fn status(state_dir: &Path) -> Result<Status> {
    match exchange(state_dir, &Request::Status)? {
        Reply::Status(status) => Ok(*status),
        reply => bail!(reply.into_error()),
    }
}
