//! Whose a confirmed miner is, and where it runs. None of this is read for any other renderer.

use procfs::process::Process;

use super::{
    pod::{self, Pod},
    process::command_line,
    user,
};

/// What Firefox calls the processes of its own pages and of extensions, cut as the kernel cuts it.
const FIREFOX_INTERNAL: [&str; 3] = ["Privileged Cont", "Privileged Mozi", "WebExtensions"];

/// What could not be read is `None` or false.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    pub user: Option<String>,
    pub unit: Option<String>,
    pub container: Option<String>,
    pub pod: Option<Pod>,
    /// It is part of an Electron app.
    pub is_app: bool,
    /// It is for extensions, or for the browser's own pages.
    pub is_internal: bool,
}

impl Identity {
    pub fn read(process: Option<&Process>, uid: u32) -> Self {
        let command = process.and_then(|it| command_line(it).ok());
        let cgroup = process.map_or_default(cgroup);
        let has = |prefix| command.as_ref().is_some_and(|it| it.has_prefix(prefix));
        let name = process
            .and_then(|it| Some(it.stat().ok()?.comm))
            .unwrap_or_default();
        Self {
            user: user::name(uid),
            unit: unit(&cgroup),
            container: container(&cgroup),
            pod: Pod::of(&cgroup, pod::LOGS.as_ref()),
            is_app: has("--app-path="),
            is_internal: has("--extension-process")
                || has("--top-chrome-webui")
                || FIREFOX_INTERNAL.contains(&name.as_str()),
        }
    }
}

/// Its path in the hierarchy in which systemd tracks it.
pub fn cgroup(process: &Process) -> String {
    let cgroups = process.cgroups().into_iter().flatten();
    let tracking = cgroups.filter(|it| it.hierarchy == 0 || it.controllers == ["name=systemd"]);
    let paths = tracking.map(|it| it.pathname);
    paths.max_by_key(String::len).unwrap_or_default()
}

fn unit(cgroup: &str) -> Option<String> {
    let is_unit = |name: &&str| name.ends_with(".scope") || name.ends_with(".service");
    cgroup.rsplit('/').find(is_unit).map(String::from)
}

/// Docker, containerd, CRI-O and podman all name a cgroup after the container's 64 hex digits.
pub fn container(cgroup: &str) -> Option<String> {
    let is_id = |word: &&str| word.len() == 64 && word.bytes().all(|it| it.is_ascii_hexdigit());
    let mut words = cgroup.rsplit(['/', '-', '.', ':']);
    words.find(is_id).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_unit_and_container_are_named() {
        let id = "0123456789abcdef".repeat(4);
        let desktop =
            "/user.slice/user-1000.slice/user@1000.service/app.slice/app-chromium-7.scope";
        assert_eq!(unit(desktop).as_deref(), Some("app-chromium-7.scope"));
        assert_eq!((container(desktop), unit("/")), (None, None));
        for path in [
            format!("/docker/{id}"),
            format!("/machine.slice/libpod-{id}.scope/container"),
            format!("/kubepods.slice/kubepods-pod12_34.slice/cri-containerd-{id}.scope"),
            format!("/system.slice/containerd.service/kubepods-pod1.slice:cri-containerd:{id}"),
        ] {
            assert_eq!(container(&path), Some(id.clone()), "{path}");
        }
    }
}
