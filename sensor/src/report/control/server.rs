//! The sensor's end of the control socket. The peer's credentials say who is asking.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File, TryLockError},
    os::unix::fs::DirBuilderExt,
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use minerguard_common::private_file;
use rustix::{
    fs::{Access, AtFlags, CWD, Mode, accessat},
    process::umask,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::{UnixListener, UnixStream},
    sync::{mpsc, watch},
    time::{sleep, timeout},
};

use super::{PATIENCE, Peer, Query, Reply, Request, ask, line, read_request, socket_in};
use crate::respond::Question;

const LOCK: &str = "lock";
/// So that users can use up neither the sensor's descriptors nor each other's places.
const MAX_CLIENTS: usize = 1024;
const MAX_CLIENTS_OF_A_USER: usize = 16;

type Questions = watch::Receiver<Vec<Question>>;

fn unusable(state_dir: &Path) -> String {
    format!(
        "cannot use the state folder {state_dir:?} (run as root, or choose one with --state-dir)"
    )
}

/// Whether a sensor could write in the folder, or make it. Nothing is changed.
pub fn check_folder(state_dir: &Path) -> Result<()> {
    let check = || {
        let path = std::path::absolute(state_dir)?;
        let nearest = path.ancestors().find(|it| it.exists()).unwrap_or(&path);
        let rights = Access::WRITE_OK | Access::EXEC_OK;
        // Only a folder has a `.`.
        anyhow::Ok(accessat(CWD, nearest.join("."), rights, AtFlags::EACCESS)?)
    };
    check().with_context(|| unusable(state_dir))
}

/// Holds the state folder against a second sensor, and removes the socket when dropped.
pub struct Server {
    folder: File,
    _lock: File,
}

impl Server {
    pub fn start(
        state_dir: &Path,
        queries: mpsc::Sender<Query>,
        questions: Questions,
    ) -> Result<Self> {
        let unusable = || unusable(state_dir);
        DirBuilder::new()
            .recursive(true)
            .mode(0o755)
            .create(state_dir)
            .with_context(unusable)?;
        let folder = File::open(state_dir).with_context(unusable)?;
        // Not the folder itself, which any user could lock to keep the sensor from starting.
        let lock = private_file::open(&state_dir.join(LOCK)).with_context(unusable)?;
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
        tokio::spawn(accept(listener.with_context(unusable)?, queries, questions));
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

async fn accept(listener: UnixListener, queries: mpsc::Sender<Query>, questions: Questions) {
    let own_uid = rustix::process::geteuid().as_raw();
    // Each client holds a reference to its user's.
    let mut places: BTreeMap<u32, Arc<()>> = BTreeMap::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely; trying again at once would spin.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(uid) = stream.peer_cred().map(|peer| peer.uid()) else {
            continue;
        };
        let is_administrator = uid == 0 || uid == own_uid;
        let taken = |place: &Arc<()>| Arc::strong_count(place) - 1;
        places.retain(|_, place| taken(place) > 0);
        let is_full = places.values().map(taken).sum::<usize>() >= MAX_CLIENTS
            || places.get(&uid).map(taken) >= Some(MAX_CLIENTS_OF_A_USER);
        if is_full && !is_administrator {
            continue;
        }
        let place = Arc::clone(places.entry(uid).or_default());
        let peer = Peer::Local {
            uid,
            is_administrator,
        };
        let serving = serve(stream, peer, queries.clone(), questions.clone());
        tokio::spawn(async move {
            let _ = serving.await;
            drop(place);
        });
    }
}

/// Answers one request.
async fn serve(
    stream: UnixStream,
    peer: Peer,
    queries: mpsc::Sender<Query>,
    mut questions: Questions,
) -> Result<()> {
    let mut stream = BufReader::new(stream);
    match (timeout(PATIENCE, read_request(&mut stream)).await??, peer) {
        (Request::Questions, Peer::Local { uid, .. }) => {
            let mut told = None;
            loop {
                let mut own = questions.borrow_and_update().clone();
                own.retain(|question| question.uid == uid);
                // Even an unchanged list would tell when another user was asked.
                if told.replace(own.clone()).is_none_or(|told| told != own) {
                    timeout(PATIENCE, stream.write_all(&line(&Reply::Questions(own))?)).await??;
                }
                tokio::select! {
                    changed = questions.changed() => changed?,
                    _ = stream.read_u8() => return Ok(()),
                }
            }
        }
        (request, _) => {
            let reply = line(&ask(&queries, request, peer).await?)?;
            Ok(timeout(PATIENCE, stream.write_all(&reply)).await??)
        }
    }
}
