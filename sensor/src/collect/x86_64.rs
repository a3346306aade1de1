//! Decodes x86-64 code into the operations that a profile counts.

use std::sync::LazyLock;

use iced_x86::{
    Decoder, DecoderOptions, InstructionInfoFactory, InstructionInfoOptions, Mnemonic, OpAccess,
    OpKind, Register,
};
use minerguard_ebpf::value::looks_random;

use crate::instruction::{Instruction, Op, Registers};

static OP_OF_MNEMONIC: LazyLock<Vec<Op>> = LazyLock::new(|| {
    Mnemonic::values()
        .map(|name| op_named(&format!("{name:?}").to_lowercase()))
        .collect()
});

/// The instructions in `code`, up to the first return or unconditional jump. What follows one
/// may be data.
pub fn decode(code: &[u8]) -> impl Iterator<Item = Instruction> {
    const OPERANDS_ONLY: u32 =
        InstructionInfoOptions::NO_MEMORY_USAGE | InstructionInfoOptions::NO_REGISTER_USAGE;
    let (mut accesses, mut idioms) = (InstructionInfoFactory::new(), Idioms::default());
    let mut left = false;
    Decoder::new(64, code, DecoderOptions::NONE)
        .into_iter()
        .map_while(move |decoded| {
            if left || decoded.is_invalid() {
                return None;
            }
            let info = accesses.info_options(&decoded, OPERANDS_ONLY);
            let (mut reads, mut writes, mut address) = (0, 0, None);
            for operand in 0..decoded.op_count() {
                match (decoded.op_kind(operand), info.op_access(operand)) {
                    (OpKind::Register, access) => {
                        let register = bit(decoded.op_register(operand));
                        match access {
                            OpAccess::Write | OpAccess::CondWrite => writes |= register,
                            OpAccess::ReadWrite | OpAccess::ReadCondWrite => {
                                (reads, writes) = (reads | register, writes | register);
                            }
                            OpAccess::Read | OpAccess::CondRead => reads |= register,
                            _ => {}
                        }
                    }
                    (OpKind::Memory, access) => {
                        let parts = bit(decoded.memory_base()) | bit(decoded.memory_index());
                        match access {
                            OpAccess::NoMemAccess => reads |= parts,
                            _ => address = Some(Registers(parts)),
                        }
                    }
                    _ => {}
                }
            }
            let op = idioms.see_through(&decoded, reads, writes);
            left = op == Op::Leave;
            Some(Instruction {
                op,
                reads: Registers(reads),
                writes: Registers(writes),
                address,
                copies_in_bulk: copies_in_bulk(&decoded, op),
            })
        })
}

/// The register's place in a set: the general ones first, and then the vector ones.
fn bit(register: Register) -> u64 {
    match register {
        _ if register.is_gpr() => 1 << register.full_register().number(),
        _ if register.is_vector_register() => 1 << (32 + register.number()),
        _ => 0,
    }
}

/// Tells what instructions are for, where that is not what they are called. Script engines tag
/// their values with xors and shifts, and vectors have no rotate. Each field is a set of registers.
#[derive(Default)]
struct Idioms {
    tags: u64,
    shifted_left: u64,
    shifted_right: u64,
}

impl Idioms {
    /// Firefox keeps a value's type above this bit.
    const TAG_SHIFT: u64 = 47;

    fn see_through(&mut self, decoded: &iced_x86::Instruction, reads: u64, writes: u64) -> Op {
        use Mnemonic::{Pslld, Psllq, Sar, Shl, Shlx, Vpslld, Vpsllq};
        let mnemonic = decoded.mnemonic();
        let last = decoded.op_count().saturating_sub(1);
        let constant = decoded.try_immediate(last).ok();
        let joins_halves = reads & self.shifted_left != 0 && reads & self.shifted_right != 0;
        let op = match (op(decoded), constant) {
            (Op::Shift, Some(Self::TAG_SHIFT)) => Op::Other,
            // Chromium doubles its small integers.
            (Op::Shift, Some(1)) if mnemonic == Sar => Op::Other,
            (Op::Shift, Some(1..=3)) if mnemonic == Shl => Op::Add,
            (Op::Xor, Some(mask)) if !looks_random(mask as u32).is_set() => Op::Logic,
            (Op::Xor, None) if reads & self.tags != 0 => Op::Other,
            (Op::Logic | Op::Xor | Op::VectorOther | Op::VectorXor, _) if joins_halves => {
                Op::Rotate
            }
            (op, _) => op,
        };
        let is_tag = constant.is_some_and(|value| match op {
            Op::Move => value >> 51 == 0x1fff || value == 1,
            _ => mnemonic == Shl && value == Self::TAG_SHIFT,
        });
        let is_shift = matches!(op, Op::Shift | Op::VectorShift);
        let is_left = matches!(mnemonic, Shl | Shlx | Pslld | Psllq | Vpslld | Vpsllq);
        let mark = |set: &mut u64, is_in| *set = *set & !writes | if is_in { writes } else { 0 };
        mark(&mut self.tags, is_tag);
        mark(&mut self.shifted_left, is_shift && is_left);
        mark(&mut self.shifted_right, is_shift && !is_left);
        op
    }
}

/// A repeated string move, or a move that is wider than any in WebAssembly.
fn copies_in_bulk(decoded: &iced_x86::Instruction, op: Op) -> bool {
    match decoded.mnemonic() {
        Mnemonic::Movsb | Mnemonic::Movsq => decoded.has_rep_prefix(),
        _ => op == Op::VectorMove && decoded.memory_size().size() >= 32,
    }
}

fn has_operand(decoded: &iced_x86::Instruction, kind: OpKind) -> bool {
    (0..decoded.op_count()).any(|operand| decoded.op_kind(operand) == kind)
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
    use crate::{instruction::Role, profile::Profile};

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

    fn ops(code: &[&[u8]]) -> Vec<Op> {
        decode(&code.concat()).map(|it| it.op).collect()
    }

    #[test]
    fn unboxing_a_value_is_no_mixing() {
        let tag: &[u8] = &[0x49, 0xbb, 0, 0, 0, 0, 0, 0, 0xfe, 0xff]; // mov r11, tag
        let (xor, shift) = (&[0x4c, 0x31, 0xd8], &[0x48, 0xc1, 0xe8, 47]); // xor rax, r11; shr
        assert_eq!(ops(&[tag, xor, shift]), [Op::Move, Op::Other, Op::Other]);
        assert_eq!(ops(&[xor]), [Op::Xor]);
    }

    #[test]
    fn two_shifts_that_are_joined_are_a_rotate() {
        let (left, right) = (&[0xc1, 0xe0, 7], &[0xc1, 0xeb, 25]); // shl eax, 7; shr ebx, 25
        let or = &[0x09, 0xd8]; // or eax, ebx
        assert_eq!(ops(&[left, right, or])[2], Op::Rotate);
        assert_eq!(ops(&[left, or])[1], Op::Logic);
    }

    #[test]
    fn results_are_followed_through_copies() {
        // xor eax, ebx; mov ecx, eax; ror ecx, 7; mov edx, [rsi + rcx]
        let code = [0x31, 0xd8, 0x89, 0xc1, 0xc1, 0xc9, 7, 0x8b, 0x14, 0x0e];
        let mut profile = Profile::default();
        profile.add(&bytemuck::Zeroable::zeroed(), decode(&code));
        let flows = profile.code.flows;
        assert_eq!(flows[Role::Xor as usize][Role::Rotate as usize], 1);
        assert_eq!(flows[Role::Rotate as usize][Role::Load as usize], 1);
        assert_eq!(flows.as_flattened().iter().sum::<u32>(), 2);
        assert_eq!(profile.code.depth.0, [0, 0, 1, 0, 0, 0, 0]);
    }

    #[test]
    fn only_the_c_librarys_moves_copy_in_bulk() {
        let copies = |code: &[u8]| decode(code).next().unwrap().copies_in_bulk;
        assert!(copies(&[0xf3, 0xa4])); // rep movsb
        assert!(copies(&[0xc5, 0xfe, 0x6f, 0x06])); // vmovdqu ymm0, [rsi]
        assert!(!copies(&[0xc5, 0xfa, 0x6f, 0x06])); // vmovdqu xmm0, [rsi]
        assert!(!copies(&[0xf3, 0xaa])); // rep stosb
    }
}
