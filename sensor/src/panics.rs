//! The runtime would outlive a task that panics, and the sensor would then only look alive.

use std::{cell::Cell, panic, process};

thread_local! {
    static ARE_CAUGHT: Cell<bool> = const { Cell::new(false) };
}

pub fn abort_on_any() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        if !ARE_CAUGHT.get() {
            process::abort();
        }
    }));
}

/// For `work` that catches its own, as the loader of a malformed model does.
pub fn caught_by<T>(work: impl FnOnce() -> T) -> T {
    ARE_CAUGHT.set(true);
    let result = work();
    ARE_CAUGHT.set(false);
    result
}
