//! The kernel programs. They use helpers only and read no kernel structure, so one object loads
//! on every supported kernel, with or without BTF.
#![no_std]
#![no_main]
#![feature(core_intrinsics)]
#![expect(internal_features, reason = "the BPF target has no stable atomic add")]
#![expect(unsafe_code, reason = "kernel helpers and map values are raw pointers")]

mod lifecycle;
mod maps;
mod sampler;
mod scheduler;
mod watch;
mod x86_64;

// The kernel offers its memory-reading helpers only to GPL-compatible programs.
#[unsafe(link_section = "license")]
#[unsafe(no_mangle)]
static LICENSE: [u8; 13] = *b"Dual MIT/GPL\0";

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // The verifier refuses any program that can get here.
    loop {}
}
