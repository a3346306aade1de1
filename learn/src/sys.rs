//! The one call that needs `unsafe`.
#![expect(unsafe_code, reason = "this is the trainer's one system-call module")]

use std::{env, num::NonZero, thread};

/// Leaves the cores to whole trainings. The matrices are so small that sharing one between threads
/// costs more than it saves, and unless it is told a number, candle reads `/proc/cpuinfo` for each
/// product. It must be called before any thread is started.
pub fn multiply_on_one_thread() -> anyhow::Result<()> {
    const THREADS: &str = "RAYON_NUM_THREADS";
    let given = env::var(THREADS).ok().and_then(|it| it.parse().ok());
    let cores = given.unwrap_or(thread::available_parallelism().map_or(1, NonZero::get));
    // SAFETY: No other thread exists yet that could read the environment.
    unsafe { env::set_var(THREADS, "1") };
    Ok(rayon::ThreadPoolBuilder::new()
        .num_threads(cores)
        .build_global()?)
}
