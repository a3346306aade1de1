//! A burst's samples, reduced to counts. It is all that is kept of the code that a renderer ran.
//! Recordings store its arrays by position, so the order of [`Op`] is part of their format.

use minerguard_ebpf::{
    Sample,
    value::{KINDS, Kind},
};
use serde::{Deserialize, Serialize};

macro_rules! ops {
    ($($(#[$doc:meta])* $op:ident $name:literal,)*) => {
        /// What an instruction does, in terms that any processor has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($(#[$doc])* $op,)* }

        pub const OP_NAMES: [&str; OPS] = [$($name,)*];
    };
}

pub const OPS: usize = 32;

ops! {
    Xor "xor",
    Rotate "rotate",
    Shift "shift",
    /// And, or and not.
    Logic "logic",
    /// Addition and subtraction, also when done by address arithmetic.
    Add "add",
    Multiply "multiply",
    /// A double-width product or a carry, as in big numbers.
    LongArithmetic "long_arithmetic",
    Divide "divide",
    /// Counting, finding or testing single bits.
    BitScan "bit_scan",
    Load "load",
    /// A load of one or two bytes.
    NarrowLoad "narrow_load",
    Store "store",
    /// A copy from a register or a constant.
    Move "move",
    Compare "compare",
    Branch "branch",
    /// A conditional move or set.
    Select "select",
    Call "call",
    /// A return or an unconditional jump.
    Leave "leave",
    /// Push and pop.
    Stack "stack",
    Float "float",
    /// Between integers and floating point.
    Convert "convert",
    VectorFloat "vector_float",
    VectorXor "vector_xor",
    VectorShift "vector_shift",
    VectorAdd "vector_add",
    VectorMultiply "vector_multiply",
    VectorShuffle "vector_shuffle",
    VectorMove "vector_move",
    VectorOther "vector_other",
    /// A step of a cipher or hash that the processor has built in.
    Crypto "crypto",
    ByteSwap "byte_swap",
    Other "other",
}

impl Op {
    /// The operations from which hashes are built, and which little other code is full of.
    pub const MIXING: [Self; 6] = [
        Self::Xor,
        Self::Rotate,
        Self::Shift,
        Self::VectorXor,
        Self::VectorShift,
        Self::Crypto,
    ];
}

/// The kinds of word that a hash keeps producing.
pub const RANDOM: [Kind; 3] = [Kind::RandomDouble, Kind::Random32, Kind::Random64];

/// The lowest value in each histogram bucket.
pub const MIXING_BUCKETS: [u32; 4] = [0, 1, 2, 4];
pub const RANDOM_BUCKETS: [u32; 6] = [0, 1, 2, 3, 5, 8];

/// One decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    pub uses_stack: bool,
    pub uses_index: bool,
    pub has_random_constant: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// Samples that fell in user code. All counts below but the next are about these.
    pub samples: u32,
    pub kernel_samples: u32,
    /// Distinct 64-byte lines and pages of code.
    pub code_lines: u32,
    pub code_pages: u32,
    /// Every instruction from the sampled one to the next return or jump, within 64 bytes.
    pub ops: [u32; OPS],
    /// The sampled instructions alone.
    pub sampled_ops: [u32; OPS],
    pub stack_operands: u32,
    pub indexed_operands: u32,
    pub random_constants: u32,
    /// Words of each kind, in the general registers, on top of the stack, and where the
    /// registers point.
    pub registers: [u32; KINDS],
    pub stack: [u32; KINDS],
    pub pointees: [u32; KINDS],
    /// Samples by their number of mixing instructions, then of new random words in registers.
    pub mixing_by_random: [[u32; RANDOM_BUCKETS.len()]; MIXING_BUCKETS.len()],
    /// Samples by their number of new random words on the stack.
    pub random_on_stack: [u32; RANDOM_BUCKETS.len()],
}

impl Profile {
    /// Counts `sample`, whose code decodes to `instructions`.
    pub fn add(&mut self, sample: &Sample, instructions: impl Iterator<Item = Instruction>) {
        self.samples += 1;
        self.code_lines += u32::from(sample.new_line);
        self.code_pages += u32::from(sample.new_page);
        let mut mixing = 0;
        for (position, instruction) in instructions.enumerate() {
            self.ops[instruction.op as usize] += 1;
            self.sampled_ops[instruction.op as usize] += u32::from(position == 0);
            self.stack_operands += u32::from(instruction.uses_stack);
            self.indexed_operands += u32::from(instruction.uses_index);
            self.random_constants += u32::from(instruction.has_random_constant);
            mixing += u32::from(Op::MIXING.contains(&instruction.op));
        }
        for kind in 0..KINDS {
            self.registers[kind] += u32::from(sample.registers[kind]);
            self.pointees[kind] += u32::from(sample.pointees[kind]);
            self.stack[kind] += u32::from(sample.stack[kind]);
        }
        let random = |words: &[u8; KINDS]| {
            bucket(
                &RANDOM_BUCKETS,
                RANDOM.iter().map(|&k| u32::from(words[k as usize])).sum(),
            )
        };
        self.mixing_by_random[bucket(&MIXING_BUCKETS, mixing)][random(&sample.registers)] += 1;
        self.random_on_stack[random(&sample.stack)] += 1;
    }
}

fn bucket(lowest: &[u32], value: u32) -> usize {
    lowest.partition_point(|&low| low <= value) - 1
}
