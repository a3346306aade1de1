//! A display, a session bus and the dunst notification daemon, all of a test's own.

use std::{ffi::OsStr, fs, process::Command};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::{Running, wait_for, wait_until};

pub struct Desktop {
    pub display: String,
    bus: String,
    /// In the order in which they end.
    parts: Vec<Running>,
    folder: TempDir,
}

/// Starts a server, and returns the address that it prints first.
fn serve(program: &str, arguments: &[&str]) -> Result<(Running, String)> {
    let server = Running::start(Command::new(program).args(arguments))?;
    let address = wait_for(program, || Ok(server.stdout().into_iter().next()))?;
    Ok((server, address))
}

impl Desktop {
    pub const PROGRAMS: [(&str, &str); 4] = [
        ("Xvfb", "xvfb"),
        ("dbus-daemon", "dbus"),
        ("dbus-send", "dbus"),
        ("dunst", "dunst"),
    ];

    pub fn start() -> Result<Self> {
        let folder = TempDir::new()?;
        let (screen, number) = serve(
            "Xvfb",
            &[
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                "1280x720x24",
            ],
        )?;
        let socket = format!("--address=unix:path={}/bus", folder.path().display());
        let (bus, address) = serve(
            "dbus-daemon",
            &["--session", "--nofork", "--print-address", &socket],
        )?;
        let mut desktop = Self {
            display: format!(":{number}"),
            bus: address,
            parts: vec![bus, screen],
            folder,
        };
        // dunst hands its buttons to a menu program, and this one picks the line that a file names.
        let (config, choice) = (
            desktop.folder.path().join("dunstrc"),
            desktop.folder.path().join("choice"),
        );
        fs::write(
            &config,
            format!("[global]\ndmenu = grep -m1 -F -f {}\n", choice.display()),
        )?;
        let dunst = Running::start(
            desktop
                .command("dunst")
                .args(["-print", "-config"])
                .arg(config),
        )?;
        desktop.parts.insert(0, dunst);
        wait_until("dunst", || {
            let mut ask = desktop.command("dbus-send");
            ask.args([
                "--print-reply",
                "--dest=org.freedesktop.DBus",
                "/",
                "org.freedesktop.DBus.GetNameOwner",
                "string:org.freedesktop.Notifications",
            ]);
            Ok(ask.output()?.status.success())
        })?;
        Ok(desktop)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env("DISPLAY", &self.display)
            .env("DBUS_SESSION_BUS_ADDRESS", &self.bus)
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    fn control(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command("dunstctl").args(arguments).output()?;
        ensure!(output.status.success(), "{output:?}");
        Ok(String::from_utf8(output.stdout)?)
    }

    pub fn wait_until_showing(&self, count: usize) -> Result<()> {
        wait_until(&format!("{count} notifications"), || {
            Ok(self.control(&["count", "displayed"])?.trim().parse() == Ok(count))
        })
    }

    /// The text and buttons of every notification so far.
    pub fn shown(&self) -> String {
        self.parts[0].stdout().join("\n")
    }

    /// Presses a button of the one notification, once that is there, and waits for it to go.
    pub fn press(&self, label: &str) -> Result<()> {
        self.wait_until_showing(1)?;
        fs::write(self.folder.path().join("choice"), format!("#{label} ("))?;
        self.control(&["context"])?;
        self.wait_until_showing(0)
    }
}

/// Xvfb removes its socket and lock only if it is asked to stop.
impl Drop for Desktop {
    fn drop(&mut self) {
        self.parts.iter_mut().for_each(|part| drop(part.stop()));
    }
}
