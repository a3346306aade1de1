//! A network of its own with a web site, in which browsers' policies and the system's roots can be
//! changed without touching the machine. Its one public address is on its loopback.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use anyhow::{Context, Result};
use minerguard_lab::Engine;
use serde_json::Value;
use tempfile::TempDir;

use super::{Running, certificates, wait_for};
use crate::{
    install::{self, is_root},
    paths::{shell, workspace},
};

const HOSTS: &str =
    "127.0.0.1 localhost inside.test\n192.0.2.1 site.test cdn.test bank.test other.test\n";
const SET_UP: &str = r#"
ip link set lo up && ip address add 192.0.2.1/32 dev lo &&
mount -t overlay overlay -o "lowerdir=/etc,upperdir=$0/etc,workdir=$0/work" /etc &&
echo ready >&2 && exec cat
"#;

pub struct Island {
    pub site: Running,
    holder: Running,
    folder: TempDir,
}

pub struct Interceptor {
    pub process: Running,
    pub state_dir: PathBuf,
}

fn enter(holder: &Running, folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("setpriv");
    command.args(["--pdeathsig", "KILL", "nsenter", "--mount", "--net"]);
    if !is_root() {
        command.args(["--user", "--preserve-credentials"]);
    }
    command
        .arg(format!("--target={}", holder.pid()))
        .arg(format!("--wd={}", folder.display()))
        .arg(program)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("SSL_CERT_FILE", folder.join("root.pem"));
    command
}

impl Island {
    pub fn new() -> Result<Self> {
        install::programs(&[("ip", "iproute2"), ("curl", "curl"), ("openssl", "openssl")])?;
        let (folder, shell) = (TempDir::new()?, shell()?);
        shell.change_dir(&folder);
        shell.write_file("etc/hosts", HOSTS)?;
        shell.create_dir("work")?;
        certificates::issue(&shell)?;
        let mut command = Command::new("unshare");
        command.args((!is_root()).then_some("--map-root-user"));
        let mut holder = Running::start(
            command
                .args(["--mount", "--net", "sh", "-c", SET_UP])
                .arg(folder.path()),
        )?;
        holder.wait_for_log("ready")?;
        let mut site = Running::start(
            enter(&holder, folder.path(), "node")
                .arg(workspace().join("lab/site/server.ts"))
                .arg("."),
        )?;
        site.wait_for_log("serving")?;
        Ok(Self {
            site,
            holder,
            folder,
        })
    }

    /// It runs in the island's folder, and trusts the site's root.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        enter(&self.holder, self.folder.path(), program)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Puts a file on the site.
    pub fn publish(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        Ok(shell()?.write_file(self.path("www").join(name), contents)?)
    }

    /// What the site has been asked for.
    pub fn requests(&self) -> Vec<Value> {
        self.site
            .stdout()
            .iter()
            .flat_map(|line| serde_json::from_str(line))
            .collect()
    }

    /// Waits for a page to ask for `/report`, and returns its query.
    pub fn report(&self, number: usize) -> Result<Value> {
        let reports = || {
            self.requests()
                .into_iter()
                .filter(|it| it["path"] == "/report")
        };
        let report = || Ok(reports().nth(number).map(|it| it["query"].clone()));
        wait_for("a page's report", report).with_context(|| {
            let paths: Vec<_> = self
                .requests()
                .iter()
                .map(|it| it["path"].to_string())
                .collect();
            format!(
                "the site saw {}\n{}",
                paths.join(" "),
                self.metrics().unwrap_or_default()
            )
        })
    }

    pub fn intercept(&self, scanner: &Path, flags: &[&str]) -> Result<Interceptor> {
        let mut process = Running::start(
            self.command(scanner)
                .args(["proxy", "--state-dir"])
                .arg(self.path("state"))
                .args(flags),
        )?;
        process.wait_for_log("listening on")?;
        Ok(Interceptor {
            process,
            state_dir: self.path("state"),
        })
    }

    /// Asks through the proxy, as a browser would for `destination`, and trusts only the proxy.
    pub fn curl(&self, destination: &str, url: &str) -> Command {
        let mut command = self.command("curl");
        command.args([
            "--silent",
            "--no-buffer",
            "--max-time",
            "100",
            "--noproxy",
            "",
            "--proxy",
            "127.0.0.1:9748",
        ]);
        command.args([
            "--cacert",
            "state/authority.pem",
            "--write-out",
            "%{stderr}%{http_code}",
            url,
        ]);
        command.args(["--header", &format!("Sec-Fetch-Dest: {destination}")]);
        command
    }

    pub fn metrics(&self) -> Result<String> {
        let Output { stdout, .. } = self
            .command("curl")
            .args(["--silent", "127.0.0.1:9749/metrics"])
            .output()?;
        Ok(String::from_utf8(stdout)?)
    }

    pub fn metric(&self, series: &str) -> Result<f64> {
        let (page, start) = (self.metrics()?, format!("minerguard_scan_{series} "));
        Ok(page
            .lines()
            .find_map(|line| line.strip_prefix(&start))
            .with_context(|| format!("no {series} in {page}"))?
            .parse()?)
    }

    /// Only the island sees it.
    pub fn write_system_file(&self, path: &str, contents: &str) -> Result<()> {
        Ok(shell()?.write_file(format!("/proc/{}/root{path}", self.holder.pid()), contents)?)
    }

    /// Does what the proxy printed: each line that names a file is followed by its contents.
    pub fn apply_policies(&self, interceptor: &Interceptor) -> Result<()> {
        let printed = interceptor.process.stderr();
        let lines: Vec<_> = printed.lines().collect();
        for pair in lines.windows(2).filter(|pair| pair[1].starts_with('{')) {
            let path = pair[0]
                .split([' ', ':'])
                .find(|word| word.starts_with("/etc/"));
            self.write_system_file(path.context("no file is named")?, pair[1])?;
        }
        Ok(())
    }

    /// A browser with a new profile. All of its processes end with the guard.
    pub fn browse(&self, engine: Engine, url: &str) -> Result<Running> {
        let profile = TempDir::new_in(&self.folder)?.keep();
        let browser = engine.command(&profile, url)?;
        let mut command = self.command("unshare");
        command
            .args(["--pid", "--fork", "--kill-child", "--mount-proc"])
            .arg(format!("--wd={}", profile.display()));
        command.arg(browser.get_program()).args(browser.get_args());
        // It takes itself for root here.
        command.args((engine == Engine::Chromium).then_some("--no-sandbox"));
        command.env_remove("SSL_CERT_FILE").envs(
            browser
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        Running::start(&mut command)
    }
}
