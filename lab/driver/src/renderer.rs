//! Finds the process behind a page without knowing anything about the browser: the page takes
//! memory on command, and only one process grows every time.

use anyhow::{Result, bail};
use procfs::process::Process;

use crate::family::Family;
use crate::protocol::Order;
use crate::site::Site;

const BALLAST_BYTES: u64 = 32 << 20;
const MOST_ROUNDS: usize = 10;

pub(crate) fn find(site: &Site, family: &Family) -> Result<u32> {
    let mut suspects = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let grown = grow(site, family)?;
        suspects.retain(|pid| grown.contains(pid));
        match suspects[..] {
            [] => suspects = grown,
            [pid] => {
                site.demand(Order::Shrink)?;
                return Ok(pid);
            }
            _ => {}
        }
    }
    bail!("no single process grew with the page at {}", site.origin())
}

/// Has the page take more memory, and returns the processes that grew by about that much.
fn grow(site: &Site, family: &Family) -> Result<Vec<u32>> {
    let members = family.members()?.into_iter();
    let before: Vec<_> = members
        .filter_map(|pid| Some((pid, anonymous_bytes(pid)?)))
        .collect();
    site.demand(Order::Grow {
        bytes: BALLAST_BYTES,
    })?;
    let expected = BALLAST_BYTES * 3 / 4..BALLAST_BYTES * 3 / 2;
    let grown = before.into_iter().filter(|&(pid, before)| {
        anonymous_bytes(pid).is_some_and(|now| expected.contains(&now.saturating_sub(before)))
    });
    Ok(grown.map(|(pid, _)| pid.cast_unsigned()).collect())
}

fn anonymous_bytes(pid: i32) -> Option<u64> {
    Some(Process::new(pid).ok()?.status().ok()?.rssanon? * 1024)
}
