//! Who is served the metrics, and who the site names.

use std::{fs, path::PathBuf, process::Command};

use anyhow::Result;
use minerguard_lab::{Browser, Engine, Page};
use tempfile::TempDir;
use xshell::cmd;
use xtask::{
    paths::shell,
    rig::{Sensor, start_page, wait_until},
};

use crate::actions::{MINER, settings};

/// An authority with a `server` and a `client`, a `stranger` that it has not signed, and a token.
pub struct Secrets(TempDir);

impl Secrets {
    pub fn new() -> Result<Self> {
        let (folder, shell) = (TempDir::new()?, shell()?);
        shell.change_dir(folder.path());
        let script = r#"
            umask 077
            make() {
                name=$1; shift
                openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$name \
                    -keyout $name.key -out $name.crt "$@"
            }
            leaf='-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1'
            make ca
            make stranger $leaf
            for it in server client; do make $it $leaf -CA ca.crt -CAkey ca.key; done
            openssl rand -hex 32 > token
        "#;
        cmd!(shell, "sh -ec {script}").output()?;
        Ok(Self(folder))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// TLS, with both ways to authenticate.
    pub fn settings(&self) -> String {
        let keys = [
            ("tls-certificate", "server.crt"),
            ("tls-key", "server.key"),
            ("tls-client-ca", "ca.crt"),
            ("token-file", "token"),
        ];
        keys.map(|(key, name)| format!("{key} = {:?}\n", self.file(name)))
            .concat()
    }

    /// The status, which is 000 if the handshake fails, and the body.
    fn fetch(&self, sensor: &Sensor, path: &str, arguments: &[&str]) -> Result<(String, String)> {
        let output = Command::new("curl")
            .args(["--silent", "--noproxy", "*", "--cacert", "ca.crt"])
            .args(["--write-out", "%{stderr}%{http_code}"])
            .args(arguments)
            .arg(format!("https://{}{path}", sensor.address))
            .current_dir(&self.0)
            .output()?;
        Ok((
            String::from_utf8(output.stderr)?,
            String::from_utf8(output.stdout)?,
        ))
    }
}

#[test]
fn a_site_is_named_only_to_a_client_that_authenticates_or_by_an_administrators_word() -> Result<()>
{
    let (browser, secrets) = (Browser::launch(Engine::Chromium)?, Secrets::new()?);
    let miner = start_page(&browser, &Page::new(MINER))?;
    let sensor = Sensor::acting_on(&[miner.pid()], &settings("none"))?;
    let reload = |more: &str| {
        sensor.configure(&(settings("none") + more))?;
        sensor.tell("reload")
    };
    let site = format!(
        r#"minerguard_site_miners{{basis="behaviour",site="{}"}}"#,
        miner.origin()
    );
    sensor.wait_for_event(miner.pid(), "confirmed")?;
    assert!(!sensor.metrics()?.contains("://"));
    reload("public-site-names = true")?;
    assert_eq!(sensor.metric(&site)?, 1.0);

    reload(&secrets.settings())?;
    assert!(sensor.metrics().is_err());
    let token = fs::read_to_string(secrets.file("token"))?;
    let bearer = ["--oauth2-bearer", token.trim()];
    let client = ["--cert", "client.crt", "--key", "client.key"];
    for (arguments, status) in [
        (&bearer[..], "200"),
        (&client, "200"),
        (&[], "401"),
        (&["--oauth2-bearer", &token[1..20]], "401"),
        (&["--cert", "stranger.crt", "--key", "stranger.key"], "000"),
    ] {
        let (got, body) = secrets.fetch(&sensor, "/metrics", arguments)?;
        assert_eq!(
            (got.as_str(), body.contains(&site)),
            (status, status == "200"),
            "{arguments:?}"
        );
    }
    assert_eq!(secrets.fetch(&sensor, "/readyz", &[])?.0, "200");

    // A bad key leaves the old one serving, and a new token shuts out the old.
    fs::write(secrets.file("token"), "a-new-token-of-some-length")?;
    let mismatched = secrets.settings().replace("server.key", "client.key");
    assert!(format!("{:#}", reload(&mismatched).unwrap_err()).contains("cannot be used together"));
    assert_eq!(secrets.fetch(&sensor, "/metrics", &bearer)?.0, "200");
    reload(&secrets.settings())?;
    assert_eq!(secrets.fetch(&sensor, "/metrics", &bearer)?.0, "401");

    drop(browser);
    wait_until("the series to stay, at zero", || {
        Ok(secrets
            .fetch(&sensor, "/metrics", &client)?
            .1
            .contains(&format!("{site} 0")))
    })?;
    wait_until("the earlier listeners to go", || {
        Ok(sensor.pids()?.len() == 2)
    })
}
