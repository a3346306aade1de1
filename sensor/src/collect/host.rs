//! What the host must allow, and what to tell an operator when it does not.

use std::{fs, io, os::unix::fs::MetadataExt};

use minerguard_common::program::raise_limit;
use rustix::{
    process::{Resource, Rlimit, getrlimit, setrlimit},
    thread::{CapabilitySet, capabilities},
};

/// The inodes that the kernel fixes for its first namespaces.
const HOST_PID_NAMESPACE: u64 = 0xefff_fffc;
const HOST_USER_NAMESPACE: u64 = 0xefff_fffd;
const HOST_CGROUP_NAMESPACE: u64 = 0xefff_fffb;
const OLDEST_KERNEL: procfs::KernelVersion = procfs::KernelVersion {
    major: 5,
    minor: 10,
    patch: 0,
};

/// Something that could not be done, and what to do about it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{problem}. {remedy}")]
pub struct Fault {
    pub problem: String,
    pub remedy: String,
}

impl Fault {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            remedy: remedy.into(),
        }
    }

    pub fn bpf(tried: &str, error: impl Into<anyhow::Error>) -> Self {
        let error = error.into();

        let remedy = io_cause(&error)
            .and_then(limit_remedy)
            .unwrap_or_else(bpf_remedy);
        Self::new(format!("cannot {tried}: {}", error.root_cause()), remedy)
    }

    pub fn perf(tried: &str, error: &io::Error) -> Self {
        let remedy = limit_remedy(error).unwrap_or_else(|| perf_remedy(error));
        Self::new(format!("cannot {tried}: {error}"), remedy)
    }

    pub fn proc(tried: &str, error: impl std::fmt::Display) -> Self {
        Self::new(
            format!("cannot {tried}: {error}"),
            "Let the sensor read /proc (no hidepid or ProtectProc=, or grant CAP_SYS_PTRACE), \
             and check its limit of open files.",
        )
    }
}

/// The failed system call behind `error`, if there is one.
pub fn io_cause(error: &anyhow::Error) -> Option<&io::Error> {
    error.chain().find_map(|cause| cause.downcast_ref())
}

/// Each burst needs a few descriptors for each thread, and kernels before 5.11 count maps as
/// locked memory. A limit that stays too low is named when it is hit.
pub fn raise_limits() {
    let unlimited = Rlimit {
        current: None,
        maximum: None,
    };
    let _ = setrlimit(Resource::Memlock, unlimited);
    raise_limit(Resource::Memlock);
    raise_limit(Resource::Nofile);
}

/// Checks that every process is visible, under the number by which the kernel programs know it.
pub fn check_view() -> Result<(), Fault> {
    let namespace = fs::metadata("/proc/self/ns/pid").map(|namespace| namespace.ino());
    if namespace.is_ok_and(|inode| inode != HOST_PID_NAMESPACE) {
        return Err(Fault::new(
            "the sensor is in a PID namespace of its own, where it cannot see the host's browsers",
            "Start it in the host's (--pid=host for a container, hostPID: true for a pod).",
        ));
    }
    fs::read("/proc/1/stat")
        .map(drop)
        .map_err(|error| Fault::proc("see other users' processes", error))
}

pub fn has_own_cgroup_namespace() -> bool {
    fs::metadata("/proc/self/ns/cgroup").is_ok_and(|it| it.ino() != HOST_CGROUP_NAMESPACE)
}

/// Checks for what it takes to read the path of a sandboxed renderer's executable.
pub fn check_executables() -> Result<(), Fault> {
    match missing(&[CapabilitySet::SYS_PTRACE]) {
        None => Ok(()),
        Some(names) => Err(Fault::new(
            "renderers whose path holds a space, such as some Electron apps, cannot be recognised",
            format!("Run as root, or grant {names}."),
        )),
    }
}

/// Checks for what it takes to read the origins in another user's renderer.
pub fn check_memory() -> Result<(), Fault> {
    let to_open = missing(&[CapabilitySet::DAC_OVERRIDE])
        .and_then(|_| missing(&[CapabilitySet::DAC_READ_SEARCH]));
    match missing(&[CapabilitySet::SYS_PTRACE]).or(to_open) {
        None => Ok(()),
        Some(names) => Err(Fault::new(
            "a miner's site cannot be named",
            format!("Run as root, or grant {names}."),
        )),
    }
}

/// The names of those that this process lacks.
pub fn missing(wanted: &[CapabilitySet]) -> Option<String> {
    let held = capabilities(None).map_or(CapabilitySet::empty(), |sets| sets.effective);
    let lacking = wanted
        .iter()
        .filter(|&&capability| !held.contains(capability));
    let names: Vec<_> = lacking
        .flat_map(CapabilitySet::iter_names)
        .map(|(name, _)| format!("CAP_{name}"))
        .collect();
    (!names.is_empty()).then(|| names.join(" and "))
}

/// CAP_SYS_ADMIN includes what the two narrower capabilities allow.
fn missing_for_tracing() -> Option<String> {
    missing(&[CapabilitySet::SYS_ADMIN])?;
    missing(&[CapabilitySet::BPF, CapabilitySet::PERFMON])
}

fn limit_remedy(error: &io::Error) -> Option<String> {
    let limit = getrlimit(Resource::Nofile).current?;
    (error.raw_os_error() == Some(libc::EMFILE)).then(|| {
        format!("Raise the limit of {limit} open files (ulimit -n, or LimitNOFILE= in systemd).")
    })
}

fn bpf_remedy() -> String {
    let kernel = procfs::KernelVersion::current().unwrap_or(OLDEST_KERNEL);
    let lockdown = fs::read_to_string("/sys/kernel/security/lockdown").unwrap_or_default();
    let user_namespace = fs::metadata("/proc/self/ns/user").map(|namespace| namespace.ino());
    if kernel < OLDEST_KERNEL {
        "Use Linux 5.10 or later.".into()
    } else if let Some(names) = missing_for_tracing() {
        format!("Run as root (sudo), or grant {names}.")
    } else if user_namespace.is_ok_and(|inode| inode != HOST_USER_NAMESPACE) {
        "Run outside this user namespace: only the host's root can load probes.".into()
    } else if lockdown.contains("[confidentiality]") {
        "Boot with lockdown=integrity: kernel lockdown is set to confidentiality.".into()
    } else if (kernel.major, kernel.minor) == (5, 10)
        && getrlimit(Resource::Memlock).current.is_some()
    {
        "Lift the locked-memory limit (ulimit -l unlimited, or LimitMEMLOCK=infinity).".into()
    } else {
        "Allow the bpf system call in any seccomp filter or security module, and use a kernel \
         with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS."
            .into()
    }
}

fn perf_remedy(error: &io::Error) -> String {
    let paranoid = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid");
    let paranoid = paranoid
        .ok()
        .and_then(|text| text.trim().parse::<i32>().ok())
        .unwrap_or(2);
    if matches!(
        error.raw_os_error(),
        Some(libc::ENOENT | libc::EOPNOTSUPP | libc::ENODEV)
    ) {
        "This machine has no such counter; a virtual machine needs its PMU passed through.".into()
    } else if paranoid > 2 && missing(&[CapabilitySet::SYS_ADMIN]).is_some() {
        format!(
            "Run as root (sudo) or grant CAP_SYS_ADMIN, as kernel.perf_event_paranoid is {paranoid}."
        )
    } else if let Some(names) = missing_for_tracing() {
        format!("Run as root (sudo), or grant {names}.")
    } else {
        "Allow the perf_event_open system call in any seccomp filter or security module.".into()
    }
}
