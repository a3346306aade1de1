//! What the kernel says of a process that may have been acted on, without asking the sensor.

use std::{
    fs,
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use procfs::process::Process;

use super::wait_until;

const NEST: &str = "minerguard-";

/// Its cgroup in each hierarchy.
pub fn cgroups(pid: u32) -> Result<String> {
    Ok(fs::read_to_string(format!("/proc/{pid}/cgroup"))?)
}

pub fn is_nested(pid: u32) -> Result<bool> {
    Ok(cgroups(pid)?.contains(NEST))
}

pub fn is_alive(pid: u32) -> bool {
    let stat = Process::new(pid.cast_signed()).and_then(|it| it.stat());
    stat.is_ok_and(|stat| stat.state != 'Z')
}

/// The CPU time of each of its threads. `stat` would round it to 10 ms.
pub fn thread_times(pid: u32) -> Result<impl Iterator<Item = Result<Duration>>> {
    let threads = Process::new(pid.cast_signed())?.tasks()?;
    Ok(threads.map(|thread| Ok(Duration::from_nanos(thread?.schedstat()?.sum_exec_runtime))))
}

/// The share of a core that it uses over the next `time`.
pub fn load(pid: u32, time: Duration) -> Result<f64> {
    // A browser's threads come and go.
    let ran = || anyhow::Ok(thread_times(pid)?.flatten().sum::<Duration>());
    let (began, before) = (Instant::now(), ran()?);
    sleep(time);
    Ok(ran()?
        .saturating_sub(before)
        .div_duration_f64(began.elapsed()))
}

/// Fails unless it stays within 2% of a core, and still runs.
pub fn check_throttled(pid: u32) -> Result<()> {
    let load = load(pid, Duration::from_secs(4))?;
    ensure!(
        load > 0.0 && load <= 0.02,
        "process {pid} uses {load:.4} of a core"
    );
    Ok(())
}

/// Waits until a busy process is out of the sensor's cgroup and runs freely.
pub fn wait_until_free(pid: u32) -> Result<()> {
    wait_until(&format!("process {pid} to run freely"), || {
        Ok(!is_nested(pid)? && load(pid, Duration::from_millis(300))? > 0.1)
    })
}

/// Every cgroup that a sensor has made on this machine.
pub fn nests() -> Vec<PathBuf> {
    fn within(folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let folders = entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
        let nests = |it: fs::DirEntry| {
            let is_nest = it.file_name().to_string_lossy().starts_with(NEST);
            if is_nest {
                vec![it.path()]
            } else {
                within(&it.path())
            }
        };
        folders.flat_map(nests).collect()
    }
    within(Path::new("/sys/fs/cgroup"))
}
