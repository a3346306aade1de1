//! A timer that wakes the process once. The runtime's own wakes it twice for a wait of about a
//! second, and waking is most of what an idle sensor costs.

use std::{io, os::fd::OwnedFd, time::Duration};

use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};
use tokio::io::{Interest, unix::AsyncFd};

use crate::sys;

pub struct Timer(AsyncFd<OwnedFd>);

impl Timer {
    pub fn new() -> io::Result<Self> {
        let flags = TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK;
        sys::awaitable(timerfd_create(TimerfdClockId::Monotonic, flags)?).map(Self)
    }

    /// `wait` must not be zero, which would switch the timer off.
    pub fn set(&self, wait: Duration) -> io::Result<()> {
        let it_value = Timespec::try_from(wait).map_err(io::Error::other)?;
        let once = Itimerspec {
            it_value,
            it_interval: Timespec::default(),
        };
        // Makes the runtime forget the last expiry.
        let _ = self.0.try_io(Interest::READABLE, |_| {
            Err::<(), _>(io::ErrorKind::WouldBlock.into())
        });
        timerfd_settime(self.0.get_ref(), TimerfdTimerFlags::empty(), &once)?;
        Ok(())
    }

    pub async fn sleep(&self, wait: Duration) -> io::Result<()> {
        self.set(wait.max(Duration::from_nanos(1)))?;
        self.expired().await;
        Ok(())
    }

    /// Completes at once from the expiry until the timer is set again.
    pub async fn expired(&self) {
        let _ = self.0.readable().await;
    }
}
