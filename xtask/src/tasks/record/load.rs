//! Keeps the machine busy.

use std::{
    hint,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

const THREADS: usize = 2;

/// Threads that spin until it is dropped.
pub struct Load(Arc<AtomicBool>);

impl Load {
    pub fn start() -> Self {
        let ended = Arc::new(AtomicBool::new(false));
        for _ in 0..THREADS {
            let ended = Arc::clone(&ended);
            thread::spawn(move || while !hint::black_box(ended.load(Ordering::Relaxed)) {});
        }
        Self(ended)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
