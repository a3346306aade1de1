//! A child process whose output is gathered as it comes, and which is ended by its id.

use std::{
    ffi::OsStr,
    io::{BufRead, BufReader, Read},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, getegid, geteuid, kill_process};

use super::wait_for;
use crate::install::is_root;

/// What the sensor needs at any `perf_event_paranoid`, and for any action.
const CAPABILITIES: &str = "+bpf,+perfmon,+sys_admin,+sys_ptrace,+dac_override,+kill,+sys_nice";

/// Asks for the password now, while the terminal is free.
pub fn ask_for_sudo() -> Result<()> {
    let succeeds = |argument: &[&str]| {
        Command::new("sudo")
            .args(argument)
            .status()
            .is_ok_and(|status| status.success())
    };
    if !is_root() {
        eprintln!("Loading the probes needs privileges, so the sensor is started through sudo.");
        ensure!(
            succeeds(&["true"]),
            "sudo failed; run this as root, or as a user who may use sudo"
        );
    }
    Ok(())
}

/// The words that run a program as the present user, with the right to load probes and act.
pub fn privileged(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(if is_root() { "setpriv" } else { "sudo" });
    if !is_root() {
        let (uid, gid) = (
            geteuid().as_raw().to_string(),
            getegid().as_raw().to_string(),
        );
        command.args([
            "setpriv",
            "--clear-groups",
            "--reuid",
            &uid,
            "--regid",
            &gid,
        ]);
        command.args(["--inh-caps", CAPABILITIES, "--ambient-caps", CAPABILITIES]);
    }
    // The shell gives its id, which sudo would hide, and then becomes the program.
    command
        .args([
            "--pdeathsig",
            "TERM",
            "sh",
            "-c",
            r#"echo "pid $$" >&2; exec "$@""#,
            "sh",
        ])
        .arg(program);
    command
}

type Lines = Arc<Mutex<Vec<String>>>;

pub struct Running {
    child: Child,
    stdout: Lines,
    stderr: Lines,
    readers: Vec<JoinHandle<()>>,
}

fn gather(stream: impl Read + Send + 'static, lines: &Lines) -> JoinHandle<()> {
    let lines = Arc::clone(lines);
    thread::spawn(move || {
        for line in BufReader::new(stream).lines().map_while(Result::ok) {
            lines
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(line);
        }
    })
}

fn copy(lines: &Lines) -> Vec<String> {
    lines.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {command:?}"))?;
        let (stdout, stderr) = (Lines::default(), Lines::default());
        let readers = vec![
            gather(child.stdout.take().context("no stdout")?, &stdout),
            gather(child.stderr.take().context("no stderr")?, &stderr),
        ];
        Ok(Self {
            child,
            stdout,
            stderr,
            readers,
        })
    }

    /// The program's own, even when it runs under sudo.
    pub fn pid(&self) -> u32 {
        let told = |line: &String| line.strip_prefix("pid ")?.parse().ok();
        copy(&self.stderr)
            .iter()
            .find_map(told)
            .unwrap_or(self.child.id())
    }

    pub fn stdout(&self) -> Vec<String> {
        copy(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        copy(&self.stderr).join("\n")
    }

    /// Waits for a line of standard error with `marker`, and returns what follows it.
    pub fn wait_for_log(&mut self, marker: &str) -> Result<String> {
        wait_for(marker, || {
            let found = copy(&self.stderr)
                .iter()
                .find_map(|line| Some(line.split_once(marker)?.1.to_owned()));
            if found.is_none() && self.child.try_wait()?.is_some() {
                anyhow::bail!("it ended with {}:\n{}", self.wait()?, self.stderr());
            }
            Ok(found)
        })
    }

    /// Does nothing once the process has ended, when its id may be another's.
    pub fn signal(&mut self, signal: Signal) -> Result<()> {
        if self.child.try_wait()?.is_none() {
            kill_process(
                Pid::from_raw(self.pid() as i32).context("no process id")?,
                signal,
            )?;
            if signal != Signal::STOP {
                // sudo stops when its child does, and does not go on by itself.
                kill_process(Pid::from_child(&self.child), Signal::CONT)?;
            }
        }
        Ok(())
    }

    /// Once it has, all of its output has been gathered.
    pub fn has_ended(&mut self) -> Result<bool> {
        let has_ended = self.child.try_wait()?.is_some();
        Ok(has_ended && self.wait().is_ok())
    }

    /// Waits for the process to end and for the last of its output.
    pub fn wait(&mut self) -> Result<ExitStatus> {
        let status = wait_for("a process to end", || Ok(self.child.try_wait()?))?;
        self.readers
            .drain(..)
            .for_each(|reader| drop(reader.join()));
        Ok(status)
    }

    /// Ends it gently, and fails unless it then reports success.
    pub fn stop(&mut self) -> Result<()> {
        self.signal(Signal::TERM)?;
        let status = self.wait()?;
        ensure!(
            status.success(),
            "it ended with {status}:\n{}",
            self.stderr()
        );
        Ok(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.signal(Signal::KILL);
        let _ = self.child.wait();
    }
}
