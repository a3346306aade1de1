//! Tells the sensor which processes are worth a look, and which renderers have ended.
//!
//! A renderer may be forked without an exec, but it always starts threads once its command line
//! is in place. That moment is the cue, which also passes over every single-threaded program.

use aya_ebpf::{
    bindings::BPF_NOEXIST,
    helpers::bpf_get_current_pid_tgid,
    macros::{map, raw_tracepoint},
    maps::{HashMap, RingBuf},
    programs::RawTracePointContext,
};
use aya_log_ebpf::warn;
use minerguard_ebpf::{MAX_CANDIDATES, Tallies};

use crate::maps::{TALLIES, add, current_process, watched};

const CLONE_THREAD: u64 = 0x10000;
const EEXIST: i32 = 17;

/// Processes that started a thread since the sensor last looked.
#[map]
static CANDIDATES: HashMap<u32, u8> = HashMap::with_max_entries(MAX_CANDIDATES, 0);

/// Wakes a sensor that has no renderer to watch. A full ring has rung already.
#[map]
static DOORBELL: RingBuf = RingBuf::with_byte_size(4096, 0);

#[raw_tracepoint(tracepoint = "task_newtask")]
fn task_started(ctx: RawTracePointContext) -> i32 {
    if ctx.arg::<u64>(1) & CLONE_THREAD == 0 {
        return 0;
    }
    let process = current_process();
    if let Some((_, slot)) = watched(process) {
        add(&slot.threads_born, 1);
        return 0;
    }
    let Some(tallies) = TALLIES.get(0) else {
        return 0;
    };
    match CANDIDATES.insert(&process, &0, BPF_NOEXIST.into()) {
        Err(error) if error == -EEXIST => return 0,
        Err(error) => lose_candidate(&ctx, tallies, error),
        Ok(()) => {}
    }
    add(&tallies.candidates, 1);
    let _ = DOORBELL.output(&process, 0);
    0
}

#[inline(always)]
fn lose_candidate(ctx: &RawTracePointContext, tallies: &Tallies, error: i32) {
    // The first loss and then one in 65,536, so that a storm of processes is no storm of logs.
    if tallies.lost_candidates.get().is_multiple_of(1 << 16) {
        warn!(
            ctx,
            "no room to queue a new process (error {}); all processes will be rescanned", error
        );
    }
    add(&tallies.lost_candidates, 1);
}

/// Attached to both exit and exec. After an exec the caller is its process's only thread.
#[raw_tracepoint(tracepoint = "sched_process_exit")]
fn program_ended(_ctx: RawTracePointContext) -> i32 {
    let ids = bpf_get_current_pid_tgid();
    let (process, thread) = ((ids >> 32) as u32, ids as u32);
    if process == thread {
        if let Some((_, slot)) = watched(process) {
            slot.gone.set(1);
        } else {
            let _ = CANDIDATES.remove(&process);
        }
    }
    0
}
