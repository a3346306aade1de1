//! Behaves as a test needs a renderer to. Its last argument says how, and it ends when its
//! standard input closes.

use std::{
    env,
    hint::spin_loop,
    io, thread,
    time::{Duration, Instant},
};

fn main() -> io::Result<()> {
    let behaviour: fn() = match env::args_os().next_back().unwrap_or_default().to_str() {
        Some("spin") => || spin(Duration::MAX),
        Some("hash") => hash,
        Some("slow-hash") => slow_hash,
        Some("churn") => churn,
        Some("nap") => nap,
        Some("gaps") => gaps,
        _ => thread::park,
    };
    thread::spawn(behaviour);
    eprintln!("started");
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}

/// Never yields, and stays in user code.
fn spin(time: Duration) {
    let started = Instant::now();
    while started.elapsed() < time {
        (0..1000).for_each(|_| spin_loop());
    }
}

/// Stirs a state that is no block of any coin.
fn hash() {
    let mut state = [1; 25];
    loop {
        tiny_keccak::keccakf(&mut state);
    }
}

/// Hashes for a tenth of the time.
fn slow_hash() {
    let mut state = [1; 25];
    loop {
        let started = Instant::now();
        while started.elapsed() < Duration::from_millis(20) {
            (0..10).for_each(|_| tiny_keccak::keccakf(&mut state));
        }
        thread::sleep(Duration::from_millis(180));
    }
}

/// Does all its work in threads that live for a fraction of a burst.
fn churn() {
    while thread::spawn(|| spin(Duration::from_millis(20)))
        .join()
        .is_ok()
    {}
}

/// Works in short pulses, with a sleep after each.
fn nap() {
    loop {
        spin(Duration::from_millis(3));
        thread::sleep(Duration::from_millis(7));
    }
}

/// Prints, each second, how many nanoseconds interrupts have taken from it so far.
fn gaps() {
    // Anything longer is another process's turn on the CPU.
    let interrupt = Duration::from_nanos(500)..Duration::from_micros(200);
    let (mut lost, mut last) = (Duration::ZERO, Instant::now());
    loop {
        let until = last + Duration::from_secs(1);
        while last < until {
            let now = Instant::now();
            if interrupt.contains(&(now - last)) {
                lost += now - last;
            }
            last = now;
        }
        println!("{}", lost.as_nanos());
        last = Instant::now();
    }
}
