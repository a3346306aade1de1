//! The control socket in the state folder, and the protocol that it shares with the HTTP
//! listener: one JSON line asks, and one answers.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, BufRead, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{DirBuilderExt, OpenOptionsExt},
    },
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use rustix::{fs::Mode, process::umask};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{UnixListener, UnixStream},
    sync::{Semaphore, mpsc, oneshot},
    time::{sleep, timeout},
};

use super::status::Status;

const SOCKET: &str = "control.sock";
const LOCK: &str = "lock";
const MAX_REQUEST_BYTES: u64 = 1024;
const MAX_CLIENTS: usize = 32;
/// How long either side waits for the other.
pub const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Status,
    Metrics,
    Ready,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    Status(Box<Status>),
    Metrics(String),
    Ready,
    NotReady(String),
    Refused(String),
}

/// Who is asking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Peer {
    /// Root, or the sensor's own user.
    Administrator,
    User(u32),
    /// The HTTP listener, and so anyone who can reach its port.
    Network,
}

/// A request on its way to the sensor's loop.
pub struct Query {
    pub request: Request,
    pub peer: Peer,
    pub reply: oneshot::Sender<Reply>,
}

pub async fn ask(queries: &mpsc::Sender<Query>, request: Request, peer: Peer) -> Result<Reply> {
    let (reply, answer) = oneshot::channel();
    queries
        .send(Query {
            request,
            peer,
            reply,
        })
        .await?;
    Ok(answer.await?)
}

pub fn line(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// Answers requests until the peer hangs up.
pub async fn converse(stream: UnixStream, peer: Peer, queries: mpsc::Sender<Query>) -> Result<()> {
    let mut stream = BufReader::new(stream);
    let mut text = String::new();
    while (&mut stream)
        .take(MAX_REQUEST_BYTES)
        .read_line(&mut text)
        .await?
        > 0
    {
        let reply = ask(&queries, serde_json::from_str(&text)?, peer).await?;
        stream.write_all(&line(&reply)?).await?;
        text.clear();
    }
    Ok(())
}

/// A socket's path is limited to about 100 bytes, so it is named through its open folder.
fn socket_in(folder: &File) -> PathBuf {
    format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()).into()
}

/// Holds the state folder against a second sensor, and removes the socket when dropped.
pub struct Server {
    folder: File,
    _lock: File,
}

impl Server {
    pub fn start(state_dir: &Path, queries: mpsc::Sender<Query>) -> Result<Self> {
        let unusable = || {
            format!(
                "cannot use the state folder {state_dir:?} (run as root, or choose one with --state-dir)"
            )
        };
        DirBuilder::new()
            .recursive(true)
            .mode(0o755)
            .create(state_dir)
            .with_context(unusable)?;
        let folder = File::open(state_dir).with_context(unusable)?;
        // Not the folder itself, which any user could lock to keep the sensor from starting.
        let lock = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .custom_flags(libc::O_NOFOLLOW)
            .open(state_dir.join(LOCK));
        let lock = lock.with_context(unusable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another sensor is using {state_dir:?}; stop it, or choose another --state-dir"
                )
            }
            locked => locked.with_context(unusable)?,
        }
        let path = socket_in(&folder);
        // One is left behind by a sensor that was killed.
        let _ = fs::remove_file(&path);
        // Anyone may ask, and the peer's credentials decide what they are told. A chmod after the
        // bind could be led elsewhere by whoever else can write in the folder.
        let usual = umask(Mode::from_raw_mode(0o111));
        let listener = UnixListener::bind(&path);
        umask(usual);
        tokio::spawn(accept(listener.with_context(unusable)?, queries));
        Ok(Self {
            folder,
            _lock: lock,
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = fs::remove_file(socket_in(&self.folder));
    }
}

async fn accept(listener: UnixListener, queries: mpsc::Sender<Query>) {
    let own_uid = rustix::process::geteuid().as_raw();
    let user_places = Arc::new(Semaphore::new(MAX_CLIENTS));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely; trying again at once would spin.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        // Users share a few places, so that they can neither use up descriptors nor lock root out.
        let (peer, place) = match stream.peer_cred().map(|peer| peer.uid()) {
            Ok(uid) if uid == 0 || uid == own_uid => (Peer::Administrator, None),
            Ok(uid) if let Ok(place) = user_places.clone().try_acquire_owned() => {
                (Peer::User(uid), Some(place))
            }
            _ => continue,
        };
        let conversation = timeout(PATIENCE, converse(stream, peer, queries.clone()));
        tokio::spawn(async move {
            let _ = conversation.await;
            drop(place);
        });
    }
}

/// Asks the sensor that runs in `state_dir`.
pub fn status(state_dir: &Path) -> Result<Status> {
    let connect = || std::os::unix::net::UnixStream::connect(socket_in(&File::open(state_dir)?));
    let mut stream = connect().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => anyhow!(
            "no sensor is running in {state_dir:?}; start `minerguard run`, or give its --state-dir"
        ),
        _ => anyhow!("cannot reach the sensor in {state_dir:?}: {error}; try as root"),
    })?;
    let mut exchange = || -> io::Result<Reply> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(&line(&Request::Status)?)?;
        let mut text = String::new();
        io::BufReader::new(&stream).read_line(&mut text)?;
        Ok(serde_json::from_str(&text)?)
    };
    match exchange().with_context(|| format!("the sensor in {state_dir:?} does not answer"))? {
        Reply::Status(status) => Ok(*status),
        reply => bail!("the sensor in {state_dir:?} gave no status: {reply:?}"),
    }
}
