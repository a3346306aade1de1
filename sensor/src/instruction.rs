//! An instruction, in terms that any processor has. Recordings store counts by position, so the
//! orders of [`Op`] and [`Role`] are part of their format.

macro_rules! named {
    ($(#[$about:meta])* $kind:ident, $count:ident, $names:ident: $($(#[$doc:meta])* $item:ident $name:literal,)*) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind { $($(#[$doc])* $item,)* }

        pub const $count: usize = [$($name,)*].len();
        pub const $names: [&str; $count] = [$($name,)*];
    };
}

named! {
    /// What an instruction does.
    Op, OPS, OP_NAMES:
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

named! {
    /// The part that an instruction plays in a computation, whatever the width of its operands.
    Role, ROLES, ROLE_NAMES:
    Xor "xor",
    Rotate "rotate",
    Shift "shift",
    Logic "logic",
    Add "add",
    Multiply "multiply",
    Long "long",
    BitScan "bit_scan",
    /// As the user of a value, any operand whose address is made from it.
    Load "load",
    Compare "compare",
    Float "float",
    Convert "convert",
    Store "store",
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

    /// `None` for copies and for the flow of control.
    pub fn role(self) -> Option<Role> {
        Some(match self {
            Self::Xor | Self::VectorXor | Self::Crypto => Role::Xor,
            Self::Rotate => Role::Rotate,
            Self::Shift | Self::VectorShift | Self::VectorShuffle | Self::ByteSwap => Role::Shift,
            Self::Logic | Self::VectorOther => Role::Logic,
            Self::Add | Self::VectorAdd => Role::Add,
            Self::Multiply | Self::VectorMultiply => Role::Multiply,
            Self::LongArithmetic | Self::Divide => Role::Long,
            Self::BitScan => Role::BitScan,
            Self::Load | Self::NarrowLoad => Role::Load,
            Self::Compare | Self::Select => Role::Compare,
            Self::Float | Self::VectorFloat => Role::Float,
            Self::Convert => Role::Convert,
            Self::Store => Role::Store,
            Self::Move | Self::VectorMove | Self::Other => return None,
            Self::Branch | Self::Call | Self::Leave | Self::Stack => return None,
        })
    }
}

/// Registers are numbered below this.
pub const REGISTERS: usize = 64;

/// A set of registers, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Registers(pub u64);

impl Iterator for Registers {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    pub reads: Registers,
    pub writes: Registers,
    /// Those from which its memory operand's address is made, if it has one.
    pub address: Option<Registers>,
    /// Whether it is of the kind with which the C library copies long runs of memory.
    pub copies_in_bulk: bool,
}
