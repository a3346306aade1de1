//! Where an x86-64 processor's registers are in a sample.

use aya_ebpf::programs::PerfEventContext;
use minerguard_ebpf::{GENERAL_REGISTERS, value::is_address};

pub type Registers = [u64; GENERAL_REGISTERS];

/// Word offsets in `struct pt_regs`, which starts with the general registers.
const RDX: usize = 12;
const RSI: usize = 13;
const RDI: usize = 14;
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
pub fn general_registers(ctx: &PerfEventContext) -> Registers {
    // The verifier accepts only constant offsets into the context.
    macro_rules! copy {
        ($($index:literal)*) => { [$(register::<$index>(ctx),)*] };
    }
    copy!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14)
}

/// Whether the registers hold the arguments of a `memcpy` of 16 KiB or more.
#[inline(always)]
pub fn suit_long_copy(registers: &Registers) -> bool {
    (is_address(registers[RDI]) & is_address(registers[RSI])).is_set()
        && (16 << 10..1 << 30).contains(&registers[RDX])
}
