//! Builds the kernel programs, so that any machine gets the bytes that are committed.

use std::{env, fs, path::PathBuf};

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::{
    install,
    paths::{cache, shell, target, workspace},
};

const OBJECT: &str = "sensor-ebpf/probes-x86_64.o";
/// Another compiler gives other bytes. The linker runs on this one's own LLVM.
const RUST: &str = "1.100.1";
const LLVM: &str = "23";
const LINKER: &str = "0.13.0";

pub struct Toolchain {
    shell: Shell,
    llvm: PathBuf,
}

pub fn write() -> Result<()> {
    fs::write(workspace().join(OBJECT), Toolchain::install()?.build()?)?;
    println!("Wrote {OBJECT}.");
    Ok(())
}

impl Toolchain {
    pub fn install() -> Result<Self> {
        let shell = shell()?;
        if !cmd!(shell, "rustc --version").read()?.contains(RUST) {
            eprintln!("Installing Rust {RUST} with rustup, for the kernel programs alone.");
            cmd!(
                shell,
                "rustup toolchain install {RUST} --profile minimal --component clippy"
            )
            .run()?;
            shell.set_var("RUSTUP_TOOLCHAIN", RUST);
        }
        install::component(&shell, "rust-src")?;
        install::component(&shell, "llvm-tools")?;
        let host = PathBuf::from(cmd!(shell, "rustc --print target-libdir").read()?);
        let root = cache()?.join(format!("bpf-linker-{LINKER}-{RUST}"));
        let path = env::var_os("PATH").unwrap_or_default();
        let path = [root.join("bin")]
            .into_iter()
            .chain(env::split_paths(&path));
        shell.set_var("PATH", env::join_paths(path)?);
        if !cmd!(shell, "env bpf-linker --version")
            .ignore_stderr()
            .read()
            .is_ok_and(|version| version.contains(LINKER))
        {
            eprintln!("Building bpf-linker {LINKER} into {}.", root.display());
            let flags = format!(
                "-Clink-arg=-Wl,-rpath,{0}\x1f-Clink-arg={0}/libLLVM-{LLVM}-rust-{RUST}-stable.so",
                host.display()
            );
            cmd!(shell, "cargo install bpf-linker@{LINKER} --locked --debug --force --root {root} --no-default-features --features llvm-{LLVM},no-llvm-linking")
                .env("CARGO_ENCODED_RUSTFLAGS", flags)
                .env_remove("CARGO_TARGET_DIR")
                .run()?;
        }
        Ok(Self {
            shell,
            llvm: host.with_file_name("bin"),
        })
    }

    fn cargo(&self, subcommand: &str) -> Cmd<'_> {
        let target = target().join("probes");
        cmd!(
            self.shell,
            "cargo {subcommand} --locked --package minerguard-ebpf --features kernel --profile ebpf"
        )
        .args([
            "--target",
            "bpfel-unknown-none",
            "-Zbuild-std=core",
            "--target-dir",
        ])
        .arg(target)
        .env("RUSTC_BOOTSTRAP", "1")
        .env(
            "CARGO_ENCODED_RUSTFLAGS",
            r#"--cfg=bpf_target_arch="x86_64""#,
        )
    }

    fn build(&self) -> Result<Vec<u8>> {
        self.cargo("build").run()?;
        let built = target().join("probes/bpfel-unknown-none/ebpf/probes");
        let (shell, nm, objcopy) = (
            &self.shell,
            self.llvm.join("llvm-nm"),
            self.llvm.join("llvm-objcopy"),
        );
        // Local symbols' names hold hashes of the folders that the build ran in.
        let symbols = cmd!(shell, "{nm} --no-sort --just-symbol-name {built}").read()?;
        let hashed = symbols
            .lines()
            .filter(|name| name.starts_with('_') || name.contains('.'));
        let renames = hashed
            .enumerate()
            .map(|(number, name)| format!("--redefine-sym={name}=local{number}"));
        Ok(
            cmd!(shell, "{objcopy} --strip-debug {renames...} {built} -")
                .output()?
                .stdout,
        )
    }

    /// Lints the kernel programs, and fails if the committed object is not what they build to.
    pub fn check(&self) -> Result<()> {
        self.cargo("clippy").args(["--", "-Dwarnings"]).run()?;
        let committed = fs::read(workspace().join(OBJECT))?;
        ensure!(
            self.build()? == committed,
            "{OBJECT} is stale; run `cargo xtask ebpf` and commit it"
        );
        Ok(())
    }
}
