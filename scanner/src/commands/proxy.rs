//! `minerguard-scan proxy`: the interceptor as a service.

use std::{env, fs, net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result, ensure};
use minerguard_common::{
    program::raise_limit, signals::stop_signal, site::Origin, site_list::SiteList,
};
use rustix::process::{self, DumpableBehavior, Resource};
use tokio::net::{TcpListener, TcpSocket};

use super::{ModelFlag, PROGRAM};
use crate::{
    cache::Cache,
    proxy::{self, List, Mode, Settings, authority::Authority, policies},
    web::{client::Upstream, dial::Dialer},
};

const BACKLOG: u32 = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// What to do about a finding
    #[arg(
        long,
        env = "MINERGUARD_SCAN_MODE",
        value_enum,
        default_value = "alert"
    )]
    mode: Mode,
    /// Where browsers connect, on loopback
    #[arg(
        long,
        env = "MINERGUARD_SCAN_LISTEN",
        default_value = "127.0.0.1:9748",
        value_name = "ADDR"
    )]
    listen: SocketAddr,
    /// Where to serve /metrics and /healthz
    #[arg(
        long,
        env = "MINERGUARD_SCAN_METRICS",
        default_value = "127.0.0.1:9749",
        value_name = "ADDR"
    )]
    metrics: SocketAddr,
    /// For the key, the policies and the cache [default: ~/.local/state/minerguard-scan]
    #[arg(long, env = "MINERGUARD_SCAN_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Sites whose code is never blocked, in the format of the sensor's allow list
    #[arg(long, env = "MINERGUARD_SCAN_ALLOW_LIST", value_name = "FILE")]
    allow_list: Option<PathBuf>,
    /// Sites that pass untouched, in the same format
    #[arg(long, env = "MINERGUARD_SCAN_NO_INSPECT", value_name = "FILE")]
    no_inspect: Option<PathBuf>,
    /// Domains that the policies send past the proxy, such as an intranet's
    #[arg(long, env = "MINERGUARD_SCAN_DIRECT", value_delimiter = ',', value_parser = host, value_name = "DOMAINS")]
    direct: Vec<String>,
    /// Hosts to inspect although they have a local address; any page can then reach them
    #[arg(long, env = "MINERGUARD_SCAN_LOCAL", value_delimiter = ',', value_parser = host, value_name = "HOSTS")]
    local: Vec<String>,
    #[command(flatten)]
    model: ModelFlag,
}

fn host(text: &str) -> Result<String> {
    let origin: Origin = text.trim().trim_start_matches(['*', '.']).parse()?;
    ensure!(
        !text.contains("://") && origin.port() == 443,
        "give a host alone, without a scheme or a port"
    );
    Ok(origin.host().into())
}

fn list(path: Option<PathBuf>) -> Result<List> {
    // With a misspelt name, the sites that were to be left alone would be opened.
    let list = path.map(SiteList::open_delivered).transpose()?;
    Ok(List::new(list.unwrap_or_default()))
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

fn state_dir(given: Option<PathBuf>) -> Result<PathBuf> {
    let base = env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let usual = || {
        Some(
            base.or(Some(env::home_dir()?.join(".local/state")))?
                .join(PROGRAM),
        )
    };
    let folder = given
        .or_else(usual)
        .context("there is no home folder; give --state-dir")?;
    fs::create_dir_all(&folder)
        .and_then(|()| folder.canonicalize())
        .with_context(|| format!("cannot use the folder {folder:?}"))
}

pub async fn main(args: Args) -> Result<()> {
    ensure!(
        args.listen.ip().is_loopback(),
        "--listen must be on loopback, as the proxy asks nobody who they are"
    );
    // Its memory holds the key, and whatever the browsers send.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    raise_limit(Resource::Nofile);

    let (stop, judge) = (stop_signal()?, args.model.judge()?);
    let (allowed, uninspected) = (list(args.allow_list)?, list(args.no_inspect)?);
    let upstream = Upstream::new(Dialer {
        local_hosts: args.local.into(),
    })?;
    let (browsers, scrapers) = (bind(args.listen)?, bind(args.metrics)?);
    let folder = state_dir(args.state_dir)?;
    let authority = Authority::open(&folder)?;
    eprintln!(
        "{}",
        policies::publish(&authority, browsers.local_addr()?, &args.direct)?
    );
    tracing::info!(
        "in {} mode with model {:?}; metrics at http://{}/metrics; listening on {}",
        <&str>::from(args.mode),
        judge.model.metadata().version,
        scrapers.local_addr()?,
        browsers.local_addr()?,
    );
    let cache = Cache::new(judge, Some(&folder));
    let settings = Settings {
        mode: args.mode,
        cache,
        authority,
        upstream,
        allowed,
        uninspected,
    };
    tokio::select! {
        () = stop => Ok(()),
        outcome = proxy::serve(settings, browsers, scrapers) => outcome,
    }
}
