//! Installs what a fresh Debian or Ubuntu lacks. It says so first, and never removes a package.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result, ensure};
use minerguard_lab::{Engine, on_path};
use xshell::{Cmd, Shell, cmd};

use crate::paths::{STATIC, cache, shell};

const OLDEST_NODE: u32 = 26;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Runs the program that its next argument names as root.
pub fn as_root(shell: &Shell) -> Cmd<'_> {
    if is_root() {
        cmd!(shell, "env")
    } else {
        cmd!(shell, "sudo env")
    }
}

fn apt_get(shell: &Shell) -> Cmd<'_> {
    as_root(shell).args(["DEBIAN_FRONTEND=noninteractive", "apt-get"])
}

fn update_package_lists(shell: &Shell, wanted: &str) -> Result<()> {
    static UPDATED: AtomicBool = AtomicBool::new(false);
    ensure!(
        on_path("apt-get").is_some(),
        "this is not Debian or Ubuntu; please install {wanted}"
    );
    if !UPDATED.swap(true, Ordering::Relaxed) {
        // One unreachable source fails the update, and the others may still have the packages.
        apt_get(shell)
            .args(["update", "-qq"])
            .ignore_status()
            .run()?;
    }
    Ok(())
}

pub fn apt(packages: &[&str]) -> Result<()> {
    apt_with(&[], packages)
}

fn apt_with(choices: &[&str], packages: &[&str]) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    let (shell, names) = (shell()?, packages.join(", "));
    eprintln!("Installing {names} with apt.");
    update_package_lists(&shell, &names)?;
    let options = [
        "install",
        "-y",
        "-qq",
        "--no-remove",
        "--no-install-recommends",
    ];
    apt_get(&shell)
        .args(options)
        .args(choices)
        .args(packages)
        .run()
        .with_context(|| format!("cannot install {names}"))
}

/// Installs the package of each program that is not on the `PATH`.
pub fn programs(wanted: &[(&str, &str)]) -> Result<()> {
    let lacking = wanted
        .iter()
        .filter(|(program, _)| on_path(program).is_none());
    apt(&lacking.map(|&(_, package)| package).collect::<Vec<_>>())
}

/// Everything that it takes to build the lab's pages and open them in `engines`.
pub fn lab(engines: &[Engine]) -> Result<()> {
    let shell = shell()?;
    let node = cmd!(shell, "node --version")
        .read()
        .unwrap_or("none".into());
    let major = node
        .trim_start_matches('v')
        .split('.')
        .next()
        .and_then(|major| major.parse().ok());
    ensure!(
        major >= Some(OLDEST_NODE),
        "the lab needs Node.js {OLDEST_NODE} or later with npm, and this machine has {node}"
    );
    programs(&[("setpriv", "util-linux")])?;
    component(&shell, "rust-src")?;
    let is_ubuntu = shell
        .read_file("/etc/os-release")
        .unwrap_or_default()
        .contains("ubuntu");
    for engine in engines.iter().filter(|engine| engine.program().is_none()) {
        apt(match (engine, is_ubuntu) {
            (Engine::Chromium, false) => &["chromium", "chromium-sandbox"],
            (Engine::Chromium, true) => &["chromium-browser"],
            (Engine::Firefox, false) => &["firefox-esr"],
            (Engine::Firefox, true) => &["firefox"],
            (Engine::Epiphany, _) => &["epiphany-browser"],
        })?;
    }
    if engines.contains(&Engine::Epiphany) {
        programs(&[
            ("xvfb-run", "xvfb"),
            ("xauth", "xauth"),
            ("dbus-run-session", "dbus"),
        ])?;
    }
    Ok(())
}

/// Where `qemu-utils` has come from the backports, the emulator must come from there too.
pub fn qemu() -> Result<()> {
    let Err(error) = programs(&[("qemu-system-x86_64", "qemu-system-x86")]) else {
        return Ok(());
    };
    let shell = shell()?;
    let utils = cmd!(shell, "dpkg-query --show qemu-utils")
        .read()
        .unwrap_or_default();
    if !utils.contains("~bpo") {
        return Err(error);
    }
    let suite = cmd!(shell, "sh -c '. /etc/os-release; echo $VERSION_CODENAME'").read()?;
    let mirrors = cmd!(
        shell,
        "apt-get indextargets --format '$(REPO_URI)' 'Release: '{suite}"
    )
    .read()?;
    let mirror = mirrors.lines().next().context("apt has no mirror")?;
    let (folder, backports) = (shell.create_temp_dir()?, format!("{suite}-backports"));
    let list = folder.path().join("backports.list");
    shell.write_file(&list, format!("deb {mirror} {backports} main\n"))?;
    let source = format!("-oDir::Etc::SourceList={}", list.display());
    apt_get(&shell)
        .args(["update", "-qq", "--no-list-cleanup", &source])
        .ignore_status()
        .run()?;
    apt_with(&[&source, "-t", &backports], &["qemu-system-x86"])
}

/// A server from the first of `packages` that has it. Installing one would start it on every
/// interface, so it is only unpacked.
pub fn unpacked(program: &str, packages: &[&str]) -> Result<PathBuf> {
    let root = cache()?.join("unpacked");
    let find = || {
        on_path(program).or(Some(root.join("usr/bin").join(program)).filter(|file| file.is_file()))
    };
    for package in packages {
        if find().is_none() {
            eprintln!("Unpacking the package {package} into {}.", root.display());
            unpack(package, &root)?;
        }
    }
    find().with_context(|| format!("{program} is not in {}", packages.join(" or ")))
}

fn unpack(package: &str, root: &Path) -> Result<()> {
    let shell = shell()?;
    update_package_lists(&shell, package)?;
    let download = shell.create_temp_dir()?;
    shell.change_dir(download.path());
    shell.create_dir(root)?;
    cmd!(shell, "apt-get download -qq {package}").run()?;
    for archive in shell.read_dir(".")? {
        cmd!(shell, "dpkg-deb --extract {archive} {root}").run()?;
    }
    Ok(())
}

pub fn prometheus() -> Result<PathBuf> {
    unpacked("prometheus", &["prometheus"])
}

pub fn promtool() -> Result<PathBuf> {
    unpacked("promtool", &["prometheus", "promtool"])
}

/// A part of the toolchain that `shell` uses.
pub fn component(shell: &Shell, name: &str) -> Result<()> {
    let installed = cmd!(shell, "rustup component list --installed").read()?;
    if !installed.lines().any(|it| it.starts_with(name)) {
        eprintln!("Adding {name} with rustup.");
        cmd!(shell, "rustup component add {name}").run()?;
    }
    Ok(())
}

/// What it takes to link statically.
pub fn static_target() -> Result<()> {
    programs(&[("musl-gcc", "musl-tools")])?;
    let shell = shell()?;
    let library = cmd!(shell, "rustc --print target-libdir --target {STATIC}").read()?;
    if !Path::new(&library).exists() {
        eprintln!("Adding the target {STATIC} with rustup.");
        cmd!(shell, "rustup target add {STATIC}").run()?;
    }
    Ok(())
}

/// The folder that has `helm`, `kubectl`, `kube-apiserver` and `etcd`, from conda-forge.
pub fn kubernetes() -> Result<PathBuf> {
    let root = cache()?.join("conda/kubernetes");
    if !root.join("bin/kubectl").exists() {
        ensure!(
            on_path("micromamba").is_some(),
            "Kubernetes comes from conda-forge, which takes micromamba"
        );
        eprintln!("Installing Kubernetes and Helm into {}.", root.display());
        let shell = shell()?;
        shell.remove_path(&root)?;
        cmd!(shell, "micromamba create --yes --quiet --prefix {root} --override-channels --channel conda-forge etcd kubernetes-client kubernetes-helm kubernetes-server").run()?;
    }
    Ok(root.join("bin"))
}

/// The folder that has `python`, with the peers of `minerguard-ransom`, and `ruff` and `mypy`.
pub fn python() -> Result<PathBuf> {
    let (shell, root, wanted) = (
        shell()?,
        cache()?.join("python"),
        "ransom/peers/requirements.txt",
    );
    let installed = root.join("requirements.txt");
    if shell.read_file(&installed).ok() != Some(shell.read_file(wanted)?) {
        if cmd!(shell, "python3 -c 'import ensurepip'")
            .quiet()
            .ignore_stderr()
            .run()
            .is_err()
        {
            apt(&["python3-venv"])?;
        }
        eprintln!("Installing Python packages into {}.", root.display());
        cmd!(shell, "python3 -m venv --clear {root}").run()?;
        cmd!(
            shell,
            "{root}/bin/pip install --quiet --disable-pip-version-check --requirement {wanted}"
        )
        .run()?;
        shell.copy_file(wanted, installed)?;
    }
    Ok(root.join("bin"))
}

/// Outside CI, a check goes without a tool that cannot be had, and says so.
pub fn or_skip<T>(tool: Result<T>, check: &str) -> Result<Option<T>> {
    match tool {
        Err(error) if std::env::var_os("CI").is_none() => {
            eprintln!("SKIPPED: {check}: {error:#}");
            Ok(None)
        }
        tool => tool.map(Some),
    }
}
