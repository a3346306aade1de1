//! The body of `/download`: random bytes, which is how a compressed or encrypted file looks.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::thread;
use std::time::{Duration, Instant};

pub(crate) const BYTES: usize = 1 << 30;
const BLOCK_BYTES: usize = 1 << 20;
/// How often a download with a rate limit sends something.
const WRITES_PER_SECOND: usize = 50;

/// `rate` is in bytes a second.
pub(crate) fn send(mut to: impl Write, rate: Option<NonZeroUsize>) -> io::Result<()> {
    let random = RandomState::new();
    let block: Vec<u8> = (0..BLOCK_BYTES / size_of::<u64>())
        .flat_map(|index| random.hash_one(index).to_le_bytes())
        .collect();
    let piece = rate.map_or(BLOCK_BYTES, |rate| rate.get().div_ceil(WRITES_PER_SECOND));
    let mut due = Instant::now();
    for piece in (0..BYTES / BLOCK_BYTES).flat_map(|_| block.chunks(piece)) {
        to.write_all(piece)?;
        if let Some(rate) = rate {
            // A reader that stalls earns no credit, as on a real link.
            let time = Duration::from_secs_f64(piece.len() as f64 / rate.get() as f64);
            due = (due + time).max(Instant::now());
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_slows_the_download() {
        let started = Instant::now();
        let mut room = [0; 30_000];
        send(&mut room[..], NonZeroUsize::new(100_000)).unwrap_err();
        assert!(started.elapsed() >= Duration::from_millis(290));
        assert!(room[29_000..].iter().any(|&byte| byte != 0));
    }
}
