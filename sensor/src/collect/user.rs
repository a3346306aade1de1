//! A user's name.

use std::{
    io,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

const PATIENCE: Duration = Duration::from_millis(500);

/// A static build cannot load the modules that know a directory's users, so it asks a program of
/// the host's that can.
pub fn name(uid: u32) -> Option<String> {
    let user = uzers::get_user_by_uid(uid).map(|it| it.name().to_string_lossy().into());
    user.or_else(|| cfg!(target_feature = "crt-static").then(|| ask_getent(uid))?)
}

fn ask_getent(uid: u32) -> Option<String> {
    let mut getent = Command::new("/usr/bin/getent")
        .args(["passwd", &uid.to_string()])
        .env_clear()
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let deadline = Instant::now() + PATIENCE;
    while matches!(getent.try_wait(), Ok(None)) && Instant::now() < deadline {
        sleep(Duration::from_millis(2));
    }
    let _ = getent.kill();
    getent.wait().ok().filter(|status| status.success())?;
    let entry = io::read_to_string(getent.stdout?).ok()?;
    Some(entry.split_once(':')?.0.into())
}
