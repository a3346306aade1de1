//! A burst's samples, reduced to counts. It is all that is kept of the code that a renderer ran.

use minerguard_ebpf::{
    STACK_LINES, Sample,
    change::Change,
    value::{KINDS, Kind},
};
use serde::{Deserialize, Serialize};

use crate::instruction::{Instruction, OPS, Op, REGISTERS, ROLES, Role};

/// The kinds of word that a hash keeps producing.
pub const RANDOM: [Kind; 3] = [Kind::RandomDouble, Kind::Random32, Kind::Random64];

/// The lowest value in each bucket of a [`Histogram`].
pub const BUCKETS: [u32; 7] = [0, 1, 2, 3, 5, 8, 16];

/// Samples, by how many of something each had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram(pub [u32; BUCKETS.len()]);

impl Histogram {
    fn add(&mut self, value: u32) {
        self.0[BUCKETS.partition_point(|&lowest| lowest <= value) - 1] += 1;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// Samples that fell in user code. All counts below but the next are about these.
    pub samples: u32,
    pub kernel_samples: u32,
    /// Samples that fell in a copy of 16 KiB or more.
    pub long_copies: u32,
    /// Distinct 64-byte lines and pages of code.
    pub code_lines: u32,
    pub code_pages: u32,
    pub code: Code,
    /// Words of each kind, in the general registers and on top of the stack.
    pub registers: [u32; KINDS],
    pub stack: [u32; KINDS],
    /// New random words in registers.
    pub random_registers: Histogram,
    pub stack_changes: Changes,
    /// In the lines of memory that the registers lead to.
    pub heap_changes: Changes,
}

/// The instructions from each sampled one to the next return or jump, within 64 bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub ops: [u32; OPS],
    /// How often an instruction of one role passed its result to one of another.
    pub flows: [[u32; ROLES]; ROLES],
    /// Samples that had an instruction of each role, and those that had an xor too.
    pub roles: [u32; ROLES],
    pub roles_with_xor: [u32; ROLES],
    pub xors: Histogram,
    /// The most xors and rotates that one value went through.
    pub depth: Histogram,
}

/// What became of words in memory from one sample to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub scrambled: u32,
    pub plain: u32,
    /// Scrambled words and bytes in the place that had the most. The stack is one place.
    pub widest: Histogram,
    pub widest_bytes: Histogram,
}

impl Profile {
    /// Counts `sample`, whose code decodes to `instructions`.
    pub fn add(&mut self, sample: &Sample, instructions: impl Iterator<Item = Instruction>) {
        self.samples += 1;
        self.code_lines += u32::from(sample.new_line);
        self.code_pages += u32::from(sample.new_page);
        let mut is_copying = false;
        self.code
            .add(instructions.inspect(|instruction| is_copying |= instruction.copies_in_bulk));
        self.long_copies += u32::from(is_copying && sample.suits_long_copy != 0);

        for kind in 0..KINDS {
            self.registers[kind] += u32::from(sample.registers[kind]);
            self.stack[kind] += u32::from(sample.stack[kind]);
        }
        let random = RANDOM.map(|kind| u32::from(sample.registers[kind as usize]));
        self.random_registers.add(random.iter().sum());

        let (stack, heap) = sample.changes.split_at(STACK_LINES);
        self.stack_changes.add(stack, |words, more| words + more);
        self.heap_changes.add(heap, u32::max);
    }
}

impl Code {
    fn add(&mut self, instructions: impl Iterator<Item = Instruction>) {
        // What made each register's value, and how many xors and rotates it has been through.
        let mut values = [(None::<Role>, 0); REGISTERS];
        let (mut counts, mut deepest) = ([0; ROLES], 0);
        for instruction in instructions {
            self.ops[instruction.op as usize] += 1;
            let role = instruction.op.role();
            let (mut source, mut depth) = (instruction.address.map(|_| Role::Load), 0);
            for (maker, so_far) in instruction.reads.map(|register| values[register]) {
                self.flow(maker, role);
                (source, depth) = (source.or(maker), depth.max(so_far));
            }
            for register in instruction.address.unwrap_or_default() {
                self.flow(values[register].0, Some(Role::Load));
            }
            let value = match role {
                Some(Role::Xor | Role::Rotate) => (role, depth + 1),
                Some(Role::Shift | Role::Logic | Role::Add | Role::Multiply) => (role, depth),
                None if matches!(instruction.op, Op::Move | Op::VectorMove) => (source, depth),
                _ => (role, 0),
            };
            for register in instruction.writes {
                values[register] = value;
                deepest = deepest.max(value.1);
            }
            if let Some(role) = role {
                counts[role as usize] += 1;
            }
        }
        let xors = counts[Role::Xor as usize];
        for (role, count) in counts.into_iter().enumerate() {
            self.roles[role] += u32::from(count > 0);
            self.roles_with_xor[role] += u32::from(count > 0 && xors > 0);
        }
        self.xors.add(xors);
        self.depth.add(deepest);
    }

    fn flow(&mut self, maker: Option<Role>, user: Option<Role>) {
        if let (Some(maker), Some(user)) = (maker, user) {
            self.flows[maker as usize][user as usize] += 1;
        }
    }
}

impl Changes {
    /// `join` gives the width of two lines together.
    fn add(&mut self, lines: &[Change], join: fn(u32, u32) -> u32) {
        let (mut widest, mut widest_bytes) = (0, 0);
        for line in lines {
            self.scrambled += u32::from(line.scrambled);
            self.plain += u32::from(line.plain);
            widest = join(widest, line.scrambled.into());
            widest_bytes = join(widest_bytes, line.bytes.into());
        }
        self.widest.add(widest);
        self.widest_bytes.add(widest_bytes);
    }
}
