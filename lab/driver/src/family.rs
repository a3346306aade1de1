//! A browser's processes, which end with their owner however the owner ends.

use std::collections::HashMap;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use procfs::process::Process;
use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};

/// Waits for its input to close, which the kernel does even for an owner that is killed. A
/// parent-death signal would reach one process only, and would fire when the launching thread
/// ends. The grace lets Xvfb take its files out of /tmp. Removal is retried because dying
/// processes may still be writing.
const WATCHDOG: &str = r#"
read -r _
kill -s TERM -- "-$1" && sleep 0.5
kill -s KILL -- "-$1"
for _ in 1 2 3 4 5; do rm -rf -- "$2" && break; sleep 1; done
"#;

pub(crate) struct Family {
    leader: Child,
    watchdog: Child,
}

impl Family {
    /// Takes over the leader of a process group, and a folder to remove once the group has ended.
    pub fn adopt(mut leader: Child, folder: &Path) -> Result<Self> {
        let watchdog = Command::new("sh")
            .args(["-c", WATCHDOG, "lab-watchdog", &leader.id().to_string()])
            .arg(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of a Ctrl-C or a test runner that ends the owner's group.
            .process_group(0)
            .spawn()
            .inspect_err(|_| {
                kill_process_group(Pid::from_child(&leader), Signal::KILL).ok();
                leader.wait().ok();
            })
            .context("starting sh to watch over the browser")?;
        Ok(Self { leader, watchdog })
    }

    pub fn leader(&self) -> u32 {
        self.leader.id()
    }

    /// Asks `/proc`, because reaping the leader would free the group's id.
    pub fn leader_ended(&self) -> bool {
        let stat = Process::new(self.leader().cast_signed()).and_then(|leader| leader.stat());
        !stat.is_ok_and(|stat| stat.state != 'Z')
    }

    /// The leader and all its descendants.
    pub fn members(&self) -> Result<Vec<i32>> {
        let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
        for stat in procfs::process::all_processes()?.flat_map(|process| process?.stat()) {
            children.entry(stat.ppid).or_default().push(stat.pid);
        }
        let mut members = Vec::new();
        let mut unvisited = vec![self.leader().cast_signed()];
        while let Some(pid) = unvisited.pop() {
            members.push(pid);
            unvisited.extend(children.remove(&pid).unwrap_or_default());
        }
        Ok(members)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Sandboxes move some descendants out of the group.
        let members = self.members().unwrap_or_default();
        for pid in members.into_iter().filter_map(Pid::from_raw) {
            if getpgid(Some(pid)) != Ok(Pid::from_child(&self.leader)) {
                kill_process(pid, Signal::KILL).ok();
            }
        }
        // Waiting closes the watchdog's input. The leader is reaped last, so that the group's id
        // cannot have been reused by then.
        self.watchdog.wait().ok();
        self.leader.wait().ok();
    }
}
