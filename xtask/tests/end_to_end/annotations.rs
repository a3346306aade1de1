//! A real renderer whose crash annotations the test has spoilt.

use std::{fs::File, os::unix::fs::FileExt};

use anyhow::{Context, Result};
use minerguard_lab::{Browser, Engine, Page};
use procfs::process::{MMPermissions, MMapPath, Process};
use serde_json::json;
use xtask::{
    install::is_root,
    rig::{Sensor, start_page},
};

use crate::actions::MINER;

fn word(memory: &File, at: u64) -> Result<u64> {
    let mut bytes = [0; 8];
    memory.read_exact_at(&mut bytes, at)?;
    Ok(u64::from_le_bytes(bytes))
}

/// The node that holds the first origin. It is found by searching, which the sensor does not do.
fn origin_node(process: &Process, memory: &File) -> Result<u64> {
    let program = MMapPath::Path(process.exe()?);
    let data = process
        .maps()?
        .into_iter()
        .filter(|it| it.pathname == program && it.perms.contains(MMPermissions::WRITE));
    let is_info =
        |&at: &u64| word(memory, at).is_ok_and(|it| it.to_le_bytes().starts_with(b"daPC"));
    let mut addresses = data.flat_map(|it| (it.address.0..it.address.1).step_by(8));
    let list = word(
        memory,
        addresses.find(is_info).context("no CrashpadInfo")? + 48,
    )?;
    let mut node = word(memory, list + 8)?;
    loop {
        let mut name = [0; 15];
        memory.read_exact_at(&mut name, word(memory, node + 8)?)?;
        if &name == b"loaded-origin-0" {
            return Ok(node);
        }
        node = word(memory, node)?;
    }
}

#[test]
fn junk_in_the_annotations_gives_an_unknown_site() -> Result<()> {
    if !is_root() {
        eprintln!("SKIPPED: writing to a renderer's memory needs root");
        return Ok(());
    }
    let browser = Browser::launch(Engine::Chromium)?;
    let miner = start_page(&browser, &Page::new(MINER))?;
    let pid = miner.pid();
    let memory = File::options()
        .read(true)
        .write(true)
        .open(format!("/proc/{pid}/mem"))?;
    let node = origin_node(&Process::new(pid.cast_signed())?, &memory)?;
    let origins = || {
        let sensor = Sensor::acting_on(&[pid], "confirm-after = '1s'")?;
        anyhow::Ok(sensor.wait_for_event(pid, "confirmed")?["minerguard"]["origins"].take())
    };
    for (what, at, junk) in [
        ("a loop", node, node),
        ("a bad pointer", node + 16, 1 << 62),
        ("a huge size", node + 24, u32::MAX.into()),
        (
            "an escape",
            word(&memory, node + 16)?,
            u64::from_le_bytes(*b"http://\x1b"),
        ),
    ] {
        let sound = word(&memory, at)?;
        memory.write_all_at(&junk.to_le_bytes(), at)?;
        assert_eq!(origins()?, json!([]), "{what}");
        memory.write_all_at(&sound.to_le_bytes(), at)?;
    }
    assert_eq!(origins()?, json!([miner.origin()]));
    Ok(())
}
