//! Decodes x86-64 code into the operations that a profile counts.

use std::sync::LazyLock;

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind, Register};
use minerguard_ebpf::value::looks_random;

use crate::profile::{Instruction, Op};

static OP_OF_MNEMONIC: LazyLock<Vec<Op>> = LazyLock::new(|| {
    Mnemonic::values()
        .map(|name| op_named(&format!("{name:?}").to_lowercase()))
        .collect()
});

/// The instructions in `code`, up to the first return or unconditional jump. What follows one
/// may be data.
pub fn decode(code: &[u8]) -> impl Iterator<Item = Instruction> {
    let mut left = false;
    Decoder::new(64, code, DecoderOptions::NONE)
        .into_iter()
        .map_while(move |decoded| {
            if left || decoded.is_invalid() {
                return None;
            }
            let op = op(&decoded);
            left = op == Op::Leave;
            let in_memory =
                has_operand(&decoded, OpKind::Memory) && decoded.mnemonic() != Mnemonic::Lea;
            Some(Instruction {
                op,
                uses_stack: in_memory
                    && matches!(decoded.memory_base(), Register::RSP | Register::RBP),
                uses_index: in_memory && decoded.memory_index() != Register::None,
                has_random_constant: has_random_constant(&decoded),
            })
        })
}

fn has_operand(decoded: &iced_x86::Instruction, kind: OpKind) -> bool {
    (0..decoded.op_count()).any(|operand| decoded.op_kind(operand) == kind)
}

fn has_random_constant(decoded: &iced_x86::Instruction) -> bool {
    if decoded.mnemonic() == Mnemonic::Lea {
        // Compilers add a round constant and two registers in one `lea`.
        return decoded.memory_base() != Register::RIP
            && looks_random(decoded.memory_displacement32());
    }
    let last = decoded.op_count().saturating_sub(1);
    // A 64-bit constant whose top is clear is an address.
    decoded.try_immediate(last).is_ok_and(|value| {
        looks_random(if decoded.op_kind(last) == OpKind::Immediate64 {
            value >> 32
        } else {
            value
        } as u32)
    })
}

fn op(decoded: &iced_x86::Instruction) -> Op {
    let count = decoded.op_count();
    let with_itself = count >= 2
        && !has_operand(decoded, OpKind::Memory)
        && decoded.op_kind(count - 1) == OpKind::Register
        && decoded.op_register(count - 1) == decoded.op_register(count - 2);
    match OP_OF_MNEMONIC[decoded.mnemonic() as usize] {
        // The idiom that clears a register mixes nothing.
        Op::Xor if with_itself => Op::Move,
        Op::VectorXor if with_itself => Op::VectorMove,
        Op::Multiply if count == 1 => Op::LongArithmetic,
        Op::Move if decoded.op0_kind() == OpKind::Memory => Op::Store,
        Op::Move if has_operand(decoded, OpKind::Memory) => match decoded.memory_size().size() {
            ..=2 => Op::NarrowLoad,
            _ => Op::Load,
        },
        op => op,
    }
}

/// Sorts a mnemonic by its name, since the hundreds of vector ones follow a naming scheme.
fn op_named(name: &str) -> Op {
    match name {
        "xor" => Op::Xor,
        "rol" | "ror" | "rorx" | "shld" | "shrd" => Op::Rotate,
        "shl" | "sal" | "shr" | "sar" | "shlx" | "shrx" | "sarx" => Op::Shift,
        "and" | "andn" | "or" | "not" | "bzhi" | "bextr" => Op::Logic,
        "add" | "sub" | "inc" | "dec" | "neg" | "lea" => Op::Add,
        "imul" => Op::Multiply,
        "mul" | "mulx" | "adc" | "sbb" | "adcx" | "adox" => Op::LongArithmetic,
        "div" | "idiv" => Op::Divide,
        "popcnt" | "lzcnt" | "tzcnt" | "bsf" | "bsr" | "bt" | "bts" | "btr" | "btc" | "blsr"
        | "blsi" | "blsmsk" | "pdep" | "pext" => Op::BitScan,
        "mov" | "movzx" | "movsx" | "movsxd" => Op::Move,
        "cmp" | "test" => Op::Compare,
        "call" => Op::Call,
        "ret" | "jmp" | "int3" | "ud2" => Op::Leave,
        "push" | "pop" | "leave" => Op::Stack,
        "bswap" | "movbe" => Op::ByteSwap,
        "pause" => Op::Other,
        _ => op_of_family(name.strip_prefix('v').unwrap_or(name)),
    }
}

fn op_of_family(name: &str) -> Op {
    const FAMILIES: [(&[&str], Op); 11] = [
        (&["cmov", "set"], Op::Select),
        (&["j"], Op::Branch),
        (&["aes", "sha", "pclmul", "gf2p8", "sm3", "sm4"], Op::Crypto),
        (&["cvt"], Op::Convert),
        (&["pxor", "xorp", "pternlog"], Op::VectorXor),
        (
            &["psll", "psrl", "psra", "prol", "pror", "pshld", "pshrd"],
            Op::VectorShift,
        ),
        (&["padd", "psub"], Op::VectorAdd),
        (&["pmul", "pmadd", "pdp"], Op::VectorMultiply),
        (
            &[
                "pshuf", "shuf", "palignr", "punpck", "unpck", "perm", "pblend",
            ],
            Op::VectorShuffle,
        ),
        (
            &["mov", "pmov", "pinsr", "pextr", "broadcast", "pbroadcast"],
            Op::VectorMove,
        ),
        (&["prefetch"], Op::Other),
    ];
    let family = FAMILIES
        .iter()
        .find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)));
    match family {
        Some(&(_, op)) => op,
        None if name.starts_with('p') => Op::VectorOther,
        None if name.ends_with("ss") || name.ends_with("sd") => Op::Float,
        None if name.ends_with("ps") || name.ends_with("pd") => Op::VectorFloat,
        None => Op::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_are_sorted_by_what_they_do() {
        let cases: [(&[u8], Op); 13] = [
            (&[0x31, 0xd8], Op::Xor),                           // xor eax, ebx
            (&[0x31, 0xc0], Op::Move),                          // xor eax, eax
            (&[0xc1, 0xc8, 0x07], Op::Rotate),                  // ror eax, 7
            (&[0x8b, 0x03], Op::Load),                          // mov eax, [rbx]
            (&[0x0f, 0xb6, 0x03], Op::NarrowLoad),              // movzx eax, byte [rbx]
            (&[0x89, 0x03], Op::Store),                         // mov [rbx], eax
            (&[0x75, 0x10], Op::Branch),                        // jne
            (&[0x48, 0xf7, 0xeb], Op::LongArithmetic),          // imul rbx
            (&[0xc5, 0xf1, 0xef, 0xc2], Op::VectorXor),         // vpxor xmm0, xmm1, xmm2
            (&[0xc5, 0xf1, 0xef, 0xc1], Op::VectorMove),        // vpxor xmm0, xmm1, xmm1
            (&[0xc5, 0xf3, 0x59, 0xc2], Op::Float),             // vmulsd
            (&[0x66, 0x0f, 0x38, 0xdc, 0xc1], Op::Crypto),      // aesenc
            (&[0x66, 0x0f, 0x38, 0x3d, 0xc1], Op::VectorOther), // pmaxsd
        ];
        for (code, op) in cases {
            assert_eq!(
                decode(code).map(|i| i.op).collect::<Vec<_>>(),
                [op],
                "{code:x?}"
            );
        }
    }

    #[test]
    fn decoding_stops_at_a_return_and_at_a_cut_instruction() {
        assert_eq!(decode(&[0x31, 0xd8, 0xc3, 0x31, 0xd8]).count(), 2);
        assert_eq!(decode(&[0x31, 0xd8, 0x81]).count(), 1);
    }

    #[test]
    fn a_round_constant_is_noticed_and_an_address_is_not() {
        let random = |code: &[u8]| decode(code).next().unwrap().has_random_constant;
        assert!(random(&[0x05, 0x98, 0x2f, 0x8a, 0x42])); // add eax, 0x428a2f98
        assert!(!random(&[0x05, 0x10, 0, 0, 0]));
        assert!(!random(&[
            0x48, 0xb8, 0x98, 0x2f, 0x8a, 0x42, 0x3a, 0x7f, 0, 0
        ]));
    }
}
