//! The Helm chart, against a real kube-apiserver on loopback. No node runs its pods.

use std::{path::Path, process::Command};

use anyhow::Result;
use serde_json::{Value, json};
use xshell::{Shell, cmd};
use xtask::{
    install,
    paths::shell,
    rig::{Podman, Running, free_address, wait_until},
    tasks::dist::{self, VERSION},
};

use crate::packages::run_image;

/// Starts the servers in the shell's folder, and points its `KUBECONFIG` at them.
fn start_cluster(shell: &Shell, bin: &Path) -> Result<[Running; 2]> {
    let (store, peer, api) = (free_address()?, free_address()?, free_address()?);
    cmd!(shell, "openssl genrsa -out accounts.key 2048").output()?;
    let token = cmd!(shell, "openssl rand -hex 16").read()?;
    shell.write_file("tokens.csv", format!("{token},test,1,system:masters"))?;
    let start = |program: &str, flags: String| {
        let mut command = Command::new(bin.join(program));
        Running::start(
            command
                .args(flags.split_whitespace())
                .current_dir(shell.current_dir()),
        )
    };
    let etcd = start("etcd", format!(
        "--listen-client-urls=http://{store} --advertise-client-urls=http://{store} --listen-peer-urls=http://{peer}
         --initial-advertise-peer-urls=http://{peer} --initial-cluster=default=http://{peer}"
    ))?;
    let mut server = start("kube-apiserver", format!(
        "--etcd-servers=http://{store} --bind-address=127.0.0.1 --secure-port={} --advertise-address=127.0.0.1
         --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC
         --service-account-issuer=test --service-account-key-file=accounts.key --allow-privileged
         --service-account-signing-key-file=accounts.key --service-cluster-ip-range=10.0.0.0/24
         --disable-admission-plugins=ServiceAccount",
        api.port()
    ))?;
    let config = json!({
        "current-context": "test",
        "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "test" } }],
        "clusters": [{ "name": "test", "cluster": { "server": format!("https://{api}"), "insecure-skip-tls-verify": true } }],
        "users": [{ "name": "test", "user": { "token": token } }],
    });
    shell.write_file("kubeconfig", config.to_string())?;
    shell.set_var("KUBECONFIG", shell.current_dir().join("kubeconfig"));
    shell.set_var("HOME", shell.current_dir());
    wait_until("the API server", || {
        anyhow::ensure!(!server.has_ended()?, "{}", server.stderr());
        Ok(cmd!(shell, "{bin}/kubectl get namespace default")
            .output()
            .is_ok())
    })?;
    Ok([server, etcd])
}

/// The Prometheus operator's kinds, without their schemas.
fn define(kind: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({ "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.monitoring.coreos.com") },
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": { "kind": kind, "plural": plural },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    })
    .to_string()
}

#[test]
fn the_api_server_accepts_the_chart_and_the_image_starts_with_its_files() -> Result<()> {
    let Some(bin) = install::or_skip(install::kubernetes(), "the chart is not checked")? else {
        return Ok(());
    };
    let (folder, shell) = (tempfile::tempdir()?, shell()?);
    shell.change_dir(folder.path());
    let _cluster = start_cluster(&shell, &bin)?;
    let kubectl = |words: &str| cmd!(shell, "{bin}/kubectl").args(words.split(' ')).quiet();
    for kind in ["PodMonitor", "PrometheusRule"] {
        kubectl("create -f -").stdin(define(kind)).run()?;
    }
    kubectl("wait --for=condition=established crd --all").run()?;
    let get = |kind: &str| {
        anyhow::Ok(
            kubectl(&format!("get {kind} minerguard -o json"))
                .read()?
                .parse::<Value>()?,
        )
    };
    let chart = dist::folder().join(format!("minerguard-{VERSION}.tgz"));
    let values = "--set=image.repository=minerguard,allowList=a.test,podMonitor.labels.release=p,config=actions-per-hour = 5";
    cmd!(shell, "{bin}/helm lint --strict {chart} {values}").run()?;

    let mut secrets = Vec::new();
    for action in ["throttle", "kill", "none"] {
        let action = format!("--set=action={action}");
        let rendered = cmd!(
            shell,
            "{bin}/helm template minerguard {chart} {values} {action}"
        )
        .read()?;
        kubectl("apply --dry-run=server --validate=strict -f -")
            .stdin(rendered)
            .output()?;
        cmd!(
            shell,
            "{bin}/helm upgrade --install minerguard {chart} {values} {action}"
        )
        .output()?;
        let spec = get("daemonset")?["spec"]["template"]["spec"].take();
        let pod =
            json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "p" }, "spec": spec });
        kubectl("create --dry-run=server -f -")
            .stdin(pod.to_string())
            .run()?;
        secrets.push(get("secret")?["data"].take());
    }
    assert_eq!(secrets[0], secrets[2]);
    assert_eq!(get("podmonitor")?["metadata"]["labels"]["release"], "p");
    let promtool = install::promtool()?;
    shell.write_file("rules.json", get("prometheusrule")?["spec"].to_string())?;
    assert!(
        cmd!(shell, "{promtool} check rules rules.json")
            .read()?
            .contains("SUCCESS")
    );

    for (name, text) in get("configmap")?["data"].as_object().unwrap() {
        shell.write_file(format!("config/{name}"), text.as_str().unwrap())?;
    }
    for (name, text) in secrets[0].as_object().unwrap() {
        let bytes = cmd!(shell, "base64 --decode")
            .stdin(text.as_str().unwrap())
            .read()?;
        shell.write_file(format!("secret/{name}"), bytes)?;
    }
    cmd!(shell, "chmod -R o= secret").run()?;
    cmd!(
        shell,
        "openssl verify -CAfile secret/ca.crt -verify_hostname minerguard secret/tls.crt"
    )
    .run()?;
    let container = get("daemonset")?["spec"]["template"]["spec"]["containers"][0].take();
    let capabilities = container["securityContext"]["capabilities"]["add"]
        .as_array()
        .unwrap();
    let mut options = Vec::from_iter(
        capabilities
            .iter()
            .map(|it| format!("--cap-add={}", it.as_str().unwrap())),
    );
    for mount in &container["volumeMounts"].as_array().unwrap()[..2] {
        let [name, path] = ["name", "mountPath"].map(|key| mount[key].as_str().unwrap());
        options.push(format!(
            "--volume={}:{path}:ro",
            folder.path().join(name).display()
        ));
    }
    let podman = Podman::new()?;
    let sensor = run_image(&podman, &Vec::from_iter(options.iter().map(String::as_str)))?;
    let log = sensor.stderr();
    assert!(
        log.contains("https://0.0.0.0:9747") && !log.contains("WARN"),
        "{log}"
    );
    Ok(())
}
