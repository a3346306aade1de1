//! A ring buffer from the kernel that can be awaited.

use aya::maps::{MapData, RingBuf};
use tokio::io::unix::AsyncFd;

use super::{host::Fault, probes::Probes};
use crate::sys;

pub struct Ring(AsyncFd<RingBuf<MapData>>);

impl Ring {
    pub fn take(probes: &mut Probes, name: &str) -> Result<Self, Fault> {
        sys::awaitable(probes.take(name)?)
            .map(Self)
            .map_err(|error| Fault::bpf(&format!("wait on the map {name}"), error))
    }

    /// Waits until the kernel asks for attention, which it need not do for every record.
    pub async fn rung(&self) {
        if let Ok(mut ready) = self.0.readable().await {
            ready.clear_ready();
        }
    }

    pub fn drain(&mut self, mut each: impl FnMut(&[u8])) {
        while let Some(record) = self.0.get_mut().next() {
            each(&record);
        }
    }
}
