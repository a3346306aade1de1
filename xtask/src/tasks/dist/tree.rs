//! The files that every package installs beneath its prefix.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::licences;
use crate::paths::{deploy, shell, static_sensor, workspace};

const DOC: &str = "share/doc/minerguard";
const FROM_DEPLOY: [(&str, &str); 5] = [
    ("systemd/sysusers.conf", "lib/sysusers.d/minerguard.conf"),
    ("config.toml", "share/doc/minerguard/deploy/config.toml"),
    ("prometheus/rules.yml", "share/minerguard/rules.yml"),
    ("grafana/dashboard.json", "share/minerguard/dashboard.json"),
    (
        "../models/README.md",
        "share/doc/minerguard/models/README.md",
    ),
];

/// Fills `root` with what belongs in `prefix`. Distributions differ on the folder of zsh's completions.
pub fn fill(root: &Path, prefix: &str, zsh: &str) -> Result<()> {
    let (shell, sensor) = (shell()?, static_sensor());
    shell.change_dir(shell.create_dir(root)?);
    shell.copy_file(&sensor, shell.create_dir("bin")?)?;
    for (kind, unit) in [("system", "minerguard"), ("user", "minerguard-notify")] {
        let text = shell.read_file(deploy(&format!("systemd/{unit}.service")))?;
        let text = text.replace("=/usr/bin/", &format!("={prefix}/bin/"));
        shell.write_file(format!("lib/systemd/{kind}/{unit}.service"), text)?;
    }
    for (from, to) in FROM_DEPLOY {
        shell.write_file(to, shell.read_file(deploy(from))?)?;
    }
    for (name, file) in [
        ("bash", "bash-completion/completions/minerguard"),
        ("fish", "fish/vendor_completions.d/minerguard.fish"),
        ("zsh", &format!("zsh/{zsh}/_minerguard")),
    ] {
        let script = cmd!(shell, "{sensor} completions {name}").read()?;
        shell.write_file(format!("share/{file}"), script + "\n")?;
    }
    let pages = shell.create_dir("share/man/man1")?;
    cmd!(shell, "{sensor} man {pages}").quiet().run()?;
    let docs =
        ["README.md", "LICENSE-MIT", "LICENSE-APACHE", "docs"].map(|it| workspace().join(it));
    cmd!(shell, "cp --recursive {docs...} {DOC}")
        .quiet()
        .run()?;
    shell.copy_file(workspace().join("CHANGELOG.md"), format!("{DOC}/changelog"))?;
    shell.write_file(format!("{DOC}/THIRD-PARTY"), licences::text()?)?;
    cmd!(
        shell,
        "gzip -9 --no-name --recursive {pages} {DOC}/changelog {DOC}/THIRD-PARTY"
    )
    .quiet()
    .run()?;
    Ok(())
}
