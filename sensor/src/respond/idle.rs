//! Idle scheduling, the last resort: the renderer yields to all other work, but is not capped.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use libc::{SCHED_BATCH, SCHED_IDLE, SCHED_OTHER};

use crate::{collect::pinned::Pinned, sys};

/// The scheduling policy of each thread.
pub type Policies = BTreeMap<i32, i32>;

pub fn policies(process: &Pinned) -> Result<Policies> {
    let stats = process.folder.tasks()?.flatten().flat_map(|it| it.stat());
    let policy = |stat: procfs::process::Stat| Some((stat.pid, stat.policy? as i32));
    Ok(stats.filter_map(policy).collect())
}

/// A real-time thread, such as one that plays sound, is left as it is.
fn is_ordinary(policy: i32) -> bool {
    [SCHED_OTHER, SCHED_BATCH].contains(&policy)
}

pub fn apply(process: &Pinned) -> Result<()> {
    change(process, |_, policy| {
        is_ordinary(policy).then_some(SCHED_IDLE)
    })
}

pub fn holds(process: &Pinned) -> bool {
    policies(process).is_ok_and(|now| !now.into_values().any(is_ordinary))
}

pub fn undo(process: &Pinned, before: &Policies) -> Result<()> {
    change(process, |thread, policy| {
        let old = before.get(&thread).copied().unwrap_or(SCHED_OTHER);
        (policy == SCHED_IDLE && is_ordinary(old)).then_some(old)
    })
}

fn change(process: &Pinned, wanted: impl Fn(i32, i32) -> Option<i32>) -> Result<()> {
    // The second round is for threads that were started by one that had not yet been changed.
    for _ in 0..2 {
        for (thread, policy) in policies(process)? {
            match wanted(thread, policy).map(|policy| sys::set_scheduling(thread, policy)) {
                Some(Err(error)) if error.raw_os_error() != Some(libc::ESRCH) => {
                    return Err(error).context("cannot change its scheduling (needs CAP_SYS_NICE)");
                }
                _ => {}
            }
        }
    }
    Ok(())
}
