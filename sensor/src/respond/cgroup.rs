//! A cgroup, reached through a descriptor: its user may own the folders around it.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::MetadataExt,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use procfs::process::{MountInfo, Process};
use rustix::fs::{AtFlags, Dir, Mode, OFlags, mkdirat, openat, unlinkat};

use crate::snapshot::Pid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hierarchy {
    /// Version 2. It can freeze on a hybrid host too, where it has no controllers.
    Unified,
    /// The `cpu` controller of version 1.
    Cpu,
}

impl Hierarchy {
    fn is_at(self, mount: &MountInfo) -> bool {
        match self {
            Self::Unified => mount.fs_type == "cgroup2",
            Self::Cpu => mount.fs_type == "cgroup" && mount.super_options.contains_key("cpu"),
        }
    }

    /// The folder of the cgroup that `process` is in.
    pub fn locate(self, process: &Process) -> Result<PathBuf> {
        let cgroup = process.cgroups()?.into_iter().find(|cgroup| match self {
            Self::Unified => cgroup.hierarchy == 0,
            Self::Cpu => cgroup.controllers.iter().any(|name| name == "cpu"),
        });
        let path = cgroup.context("this host has no such cgroups")?.pathname;
        let mounts = Process::myself()?.mountinfo()?;
        // In a cgroup namespace, both paths are relative to it, and may start with `..`.
        let within = |mount: &MountInfo| {
            let rest = Path::new(&path).strip_prefix(&mount.root).ok()?;
            let descends = rest
                .components()
                .all(|it| matches!(it, Component::Normal(_)));
            descends.then(|| mount.mount_point.join(rest))
        };
        let mut mounts = mounts.iter().filter(|mount| self.is_at(mount));
        mounts
            .find_map(within)
            .context("its cgroup is not mounted here; give the sensor the host's /sys/fs/cgroup")
    }
}

pub struct Cgroup(File);

impl Cgroup {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    fn file(&self, name: &str, flags: OFlags) -> io::Result<File> {
        let flags = flags | OFlags::CLOEXEC | OFlags::NOFOLLOW;
        Ok(openat(&self.0, name, flags, Mode::empty())?.into())
    }

    pub fn child(&self, name: &str) -> io::Result<Self> {
        self.file(name, OFlags::DIRECTORY).map(Self)
    }

    /// Only this process's user can move anything into it, or change it.
    pub fn create(&self, name: &str) -> Result<Self> {
        mkdirat(&self.0, name, Mode::from_raw_mode(0o755)).context("cannot make a cgroup")?;
        let child = self.child(name)?;
        let is_ours = child.0.metadata()?.uid() == rustix::process::geteuid().as_raw();
        ensure!(is_ours, "the new cgroup was replaced by another user's");
        Ok(child)
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        Ok(unlinkat(&self.0, name, AtFlags::REMOVEDIR)?)
    }

    pub fn has_child_starting(&self, prefix: &str) -> io::Result<bool> {
        let mut entries = Dir::read_from(&self.0)?.flatten();
        Ok(entries.any(|it| it.file_name().to_bytes().starts_with(prefix.as_bytes())))
    }

    pub fn read(&self, name: &str) -> io::Result<String> {
        io::read_to_string(self.file(name, OFlags::RDONLY)?)
    }

    pub fn write(&self, name: &str, value: &str) -> io::Result<()> {
        let written = self
            .file(name, OFlags::WRONLY)
            .and_then(|mut it| it.write_all(value.as_bytes()));
        written
            .map_err(|error| io::Error::new(error.kind(), format!("cannot write {name}: {error}")))
    }

    /// A number from a file of keys and values.
    pub fn value(&self, name: &str, key: &str) -> io::Result<u64> {
        let of_line = |line: &str| line.strip_prefix(key)?.strip_prefix(' ')?.parse().ok();
        let value = self.read(name)?.lines().find_map(of_line);
        value.ok_or_else(|| io::Error::other(format!("{name} has no {key}")))
    }

    pub fn set_frozen(&self, is_frozen: bool) -> io::Result<()> {
        self.write("cgroup.freeze", if is_frozen { "1" } else { "0" })
    }

    pub fn admit(&self, pid: Pid) -> io::Result<()> {
        self.write("cgroup.procs", &pid.to_string())
    }

    /// The processes in it, in order.
    pub fn members(&self) -> io::Result<Vec<Pid>> {
        let mut members: Vec<Pid> = match self.read("cgroup.procs") {
            // A threaded cgroup lists only threads.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                let threads = self.read("cgroup.threads")?;
                let owner = |thread: &str| Process::new(thread.parse().ok()?).ok()?.status().ok();
                let owners = threads.lines().filter_map(owner);
                owners.map(|status| status.tgid as Pid).collect()
            }
            listed => listed?.lines().flat_map(str::parse).collect(),
        };
        members.sort_unstable();
        members.dedup();
        Ok(members)
    }
}
