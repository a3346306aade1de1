//! Where an x86-64 processor's registers are in a sample.

use aya_ebpf::programs::PerfEventContext;

pub const GENERAL_REGISTERS: usize = 15;

/// Word offsets in `struct pt_regs`, which starts with the general registers.
const INSTRUCTION_POINTER: usize = 16;
const STACK_POINTER: usize = 19;

#[inline(always)]
fn register<const INDEX: usize>(ctx: &PerfEventContext) -> u64 {
    // SAFETY: the context starts with `struct pt_regs`, and the verifier checks the offset.
    unsafe { ctx.ctx.cast::<u64>().add(INDEX).read_volatile() }
}

/// The instruction and stack pointers, unless the sample fell in the kernel.
#[inline(always)]
pub fn user_pointers(ctx: &PerfEventContext) -> Option<(u64, u64)> {
    let code = register::<INSTRUCTION_POINTER>(ctx);
    (code >> 63 == 0).then(|| (code, register::<STACK_POINTER>(ctx)))
}

#[inline(always)]
pub fn copy_general_registers(ctx: &PerfEventContext, words: &mut [u64]) {
    // The verifier accepts only constant offsets into the context.
    macro_rules! copy {
        ($($index:literal)*) => { $(words[$index] = register::<$index>(ctx);)* };
    }
    copy!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14);
}
