//! Names a Kubernetes pod from what the kubelet leaves on the node, without asking any server.

use std::{fs, path::Path};

use serde::Serialize;

/// It has a folder `NAMESPACE_NAME_UID` for each pod.
pub const LOGS: &str = "/var/log/pods";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pod {
    pub uid: String,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Pod {
    /// The pod that has the cgroup at this path.
    pub fn of(cgroup: &str, logs: &Path) -> Option<Self> {
        let uid = uid(cgroup)?;
        let mut folders = fs::read_dir(logs).into_iter().flatten().flatten();
        let names = folders.find_map(|folder| {
            let folder = folder.file_name().into_string().ok()?;
            let (namespace, name) = folder
                .strip_suffix(&uid)?
                .strip_suffix('_')?
                .split_once('_')?;
            Some((namespace.into(), name.into()))
        });
        let (namespace, name) = names.unzip();
        Some(Self {
            uid,
            namespace,
            name,
        })
    }
}

/// Under systemd, its dashes are underscores. A static pod's has neither.
fn uid(cgroup: &str) -> Option<String> {
    cgroup.split(['/', ':']).find_map(|folder| {
        let (_, rest) = folder.rsplit_once("pod")?;
        let uid = rest.trim_end_matches(".slice").replace('_', "-");
        let digits = uid.replace('-', "");
        (digits.len() == 32 && digits.bytes().all(|it| it.is_ascii_hexdigit())).then_some(uid)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_is_found_under_each_cgroup_driver_and_from_inside_another_pod() {
        let uid = "8c5f1e0a-3b7d-4c2e-9f61-0d4a7b9e2c13";
        let (escaped, id) = (uid.replace('-', "_"), "ab".repeat(32));
        let logs = tempfile::tempdir().unwrap();
        fs::create_dir(logs.path().join(format!("ci_crawler-7_{uid}"))).unwrap();
        for path in [
            format!("/kubepods/burstable/pod{uid}/{id}"),
            format!(
                "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{escaped}.slice/crio-{id}.scope"
            ),
            format!(
                "/system.slice/containerd.service/kubepods-pod{escaped}.slice:cri-containerd:{id}"
            ),
            format!("/../../pod{uid}/{id}"),
        ] {
            let pod = Pod::of(&path, logs.path()).unwrap();
            let names = (
                pod.uid.as_str(),
                pod.namespace.as_deref(),
                pod.name.as_deref(),
            );
            assert_eq!(names, (uid, Some("ci"), Some("crawler-7")), "{path}");
        }
        let unnamed = Pod::of(&format!("/kubepods/pod{}", &id[..32]), logs.path());
        assert_eq!(unnamed.unwrap().name, None);
        assert_eq!(Pod::of(&format!("/libpod-{id}.scope"), logs.path()), None);
    }
}
