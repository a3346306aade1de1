//! Cost and scrapes as stand-ins for renderers are added, first quiet ones and then busy ones.

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{header, peers, spread, start_sensor, usage::Meter};
use crate::rig::{self, stand_in::Crowd};

/// Quiet renderers, and busy ones.
const STEPS: [(usize, usize); 5] = [(20, 0), (200, 0), (1000, 0), (1000, 1), (1000, 20)];
const TURN: Duration = Duration::from_secs(20);
/// The time for sampling to settle, and then for one round of glances and a window.
const SETTLING: Duration = Duration::from_secs(60);
const BUSY_TURN: Duration = Duration::from_secs(150);

/// Each on a new connection, after a pause that lets the caches cool.
fn scrapes(address: SocketAddr) -> Result<String> {
    let time = |_| {
        sleep(Duration::from_millis(200));
        let (started, mut stream, mut page) =
            (Instant::now(), TcpStream::connect(address)?, String::new());
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n")?;
        stream.read_to_string(&mut page)?;
        ensure!(page.contains(" 200 OK"), "{page}");
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    Ok(spread((0..21).map(time).collect::<Result<Vec<_>>>()?, 1))
}

pub fn report() -> Result<()> {
    let (meter, sensor) = (Meter::new()?, start_sensor("")?);
    header(&[
        "Quiet",
        "Busy",
        "CPU, % of a core",
        "Samples a second",
        "Private, MiB",
        "A scrape, ms",
        "process-exporter's",
    ]);
    let (mut quiet, mut spinning) = (Vec::new(), Vec::new());
    let count = |crowds: &[Crowd]| crowds.iter().flat_map(Crowd::pids).count();
    for (renderers, busy) in STEPS {
        quiet.push(Crowd::start(
            renderers - count(&quiet),
            &["--type=renderer"],
        )?);
        spinning.push(Crowd::start(
            busy - count(&spinning),
            &["--type=renderer", "spin"],
        )?);
        let (wait, turn) = if busy == 0 {
            (TURN / 4, TURN)
        } else {
            (SETTLING, BUSY_TURN)
        };
        sleep(wait);
        let (cost, ours) = (
            meter.measure(&sensor.pids()?, turn)?,
            scrapes(sensor.address)?,
        );
        let address = rig::free_address()?;
        let theirs = peers::exporter(address).and_then(|_exporter| scrapes(address))?;
        println!(
            "| {renderers} | {busy} | {:.3} | {:.0} | {:.1} | {ours} | {theirs} |",
            cost.cpu(),
            cost.samples,
            cost.private
        );
    }
    Ok(())
}
