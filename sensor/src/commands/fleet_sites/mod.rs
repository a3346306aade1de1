//! `minerguard fleet-sites`: the sites that several hosts have each found mining.

mod formats;
mod server;

use std::{
    io::{self, Write},
    num::NonZeroU32,
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use minerguard_common::{site::Origin, whole_file};

use self::{formats::Format, server::Server};
use crate::config::Lifetime;

#[derive(clap::Args)]
pub struct Args {
    /// On how many hosts a site must have been confirmed, without the help of a fleet list
    #[arg(long, value_name = "N", default_value = "3")]
    min_hosts: NonZeroU32,
    /// How far back to look
    #[arg(long, value_name = "TIME", default_value = "7d")]
    since: Lifetime,
    /// What to write
    #[arg(long, default_value = "list")]
    format: Format,
    /// Replace this file, and leave it as it was after an error [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "The server")]
    server: server::Args,
}

pub fn main(args: &Args) -> Result<()> {
    if let Some(path) = &args.output {
        args.format.check_destination(path)?;
    }
    let sites = sites(&Server::new(&args.server)?, args)?;
    let text = args.format.write(&sites)?;
    match &args.output {
        Some(path) => {
            whole_file::replace(path, &text).with_context(|| format!("cannot write {path:?}"))?;
            tracing::info!("sites written to {path:?}: {}", sites.len());
            Ok(())
        }
        None => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}

/// With the number of hosts for each, the most widespread first.
fn sites(server: &Server, args: &Args) -> Result<Vec<(Origin, u64)>> {
    let (range, least) = (args.since.0.as_secs(), args.min_hosts);
    let series = server.query(&format!(
        "count by (site) (count by (site, instance) (\
         last_over_time(minerguard_site_miners{{basis=\"behaviour\"}}[{range}s]))) >= {least}"
    ))?;
    // An empty list must mean that nothing mines, and not that nothing was seen.
    ensure!(
        !series.is_empty()
            || !server
                .query("count(last_over_time(minerguard_recent_sites[1h]))")?
                .is_empty(),
        "no sensor has given this server site names in the last hour; have it scrape with a token or a client certificate"
    );
    let mut sites = Vec::new();
    for mut series in series {
        let label = series.metric.remove("site").unwrap_or_default();
        // Sensors write one spelling, so this is a host that lies, which must not stop the rest.
        match label.parse::<Origin>() {
            Ok(origin) if origin.to_string() == label => {
                sites.push((origin, series.value.1.parse()?))
            }
            _ => {
                tracing::warn!("a `site` label is no origin as sensors write them, and is left out")
            }
        }
    }
    sites.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    Ok(sites)
}
