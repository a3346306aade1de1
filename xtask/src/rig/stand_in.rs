//! Starts the `stand-in` program as a renderer.

use std::{
    ffi::OsStr,
    io::{self, PipeWriter, Read},
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use anyhow::Result;

use super::Running;
use crate::paths::target;

pub fn program() -> PathBuf {
    target().join("debug/stand-in")
}

/// With Chromium's kind of command line.
pub fn renderer(behaviour: &str) -> Result<Running> {
    start(program(), &["--type=renderer", behaviour])
}

/// Returns once it has started its first thread.
pub fn start(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Running> {
    let mut process = Running::start(Command::new(program).args(arguments))?;
    process.wait_for_log("started")?;
    Ok(process)
}

/// Many stand-ins, which share their pipes.
pub struct Crowd {
    children: Vec<Child>,
    /// They end with it, should this process die.
    _input: PipeWriter,
}

impl Crowd {
    /// Returns once each has started its first thread.
    pub fn start(count: usize, arguments: &[&str]) -> Result<Self> {
        let ((input, _input), (mut greetings, output)) = (io::pipe()?, io::pipe()?);
        let mut crowd = Self {
            children: Vec::new(),
            _input,
        };
        let mut command = Command::new(program());
        command
            .args(arguments)
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(output);
        for _ in 0..count {
            crowd.children.push(command.spawn()?);
        }
        drop(command);
        greetings.read_exact(&mut vec![0; count * "started\n".len()])?;
        Ok(crowd)
    }

    pub fn pids(&self) -> impl Iterator<Item = u32> {
        self.children.iter().map(Child::id)
    }
}

impl Drop for Crowd {
    fn drop(&mut self) {
        self.children.iter_mut().for_each(|it| drop(it.kill()));
        self.children.iter_mut().for_each(|it| drop(it.wait()));
    }
}
