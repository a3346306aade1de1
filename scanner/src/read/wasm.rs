//! Adds a WebAssembly module to the tally: its names, its strings and its mix of instructions.

use wasmparser::{
    FunctionBody, Parser, Payload, TypeRef, VisitOperator, VisitSimdOperator, WasmFeatures,
};

use super::{signs, tally::Tally, text};
use crate::body::Unscanned;

/// The mix of a shorter function says little.
const MIN_INSTRUCTIONS: usize = 200;
/// Shorter runs of printable bytes turn up in any table.
const MIN_STRING: usize = 6;

/// At `layer` 0 the module is the whole body, and places are offsets into it.
pub fn read(tally: &mut Tally, bytes: &[u8], layer: usize) -> Result<(), Unscanned> {
    tally.note(signs::WASM);
    let mut parser = Parser::new(0);
    parser.set_features(WasmFeatures::all());
    let mut payloads = parser.parse_all(bytes);
    let outcome = payloads.try_for_each(|payload| section(tally, payload?, layer));
    outcome.map_err(|_| Unscanned::Malformed)
}

fn section(tally: &mut Tally, payload: Payload, layer: usize) -> wasmparser::Result<()> {
    if let (0, Some((_, range))) = (layer, payload.as_section()) {
        tally.place = range.start as usize;
    }
    let mut pages = 0;
    match payload {
        Payload::ImportSection(imports) => {
            for import in imports.into_imports() {
                let import = import?;
                text::read(tally, import.name.as_bytes(), layer + 1);
                if let TypeRef::Memory(memory) = import.ty {
                    pages = pages.max(memory.initial);
                }
            }
        }
        Payload::ExportSection(exports) => {
            for export in exports {
                text::read(tally, export?.name.as_bytes(), layer + 1);
            }
        }
        Payload::MemorySection(memories) => {
            for memory in memories {
                pages = pages.max(memory?.initial);
            }
        }
        Payload::DataSection(segments) => {
            for segment in segments {
                strings(tally, segment?.data, layer);
            }
        }
        Payload::CustomSection(custom) if custom.name() == "name" => {
            strings(tally, custom.data(), layer);
        }
        Payload::CodeSectionEntry(body) => function(tally, &body)?,
        _ => {}
    }
    tally.wasm.pages = tally.wasm.pages.max(pages.min(u32::MAX.into()) as usize);
    Ok(())
}

fn strings(tally: &mut Tally, data: &[u8], layer: usize) {
    let runs = data.split(|byte| !matches!(byte, b' '..=b'~'));
    for run in runs.filter(|run| run.len() >= MIN_STRING) {
        text::read(tally, run, layer + 1);
    }
}

fn function(tally: &mut Tally, body: &FunctionBody) -> wasmparser::Result<()> {
    let (mut reader, mut instructions, mut mixing) = (body.get_operators_reader()?, 0, 0);
    while !reader.eof() {
        instructions += 1;
        mixing += usize::from(reader.visit_operator(&mut IsMixing)?);
    }
    let wasm = &mut tally.wasm;
    wasm.instructions += instructions;
    wasm.mixing += mixing;
    if instructions >= MIN_INSTRUCTIONS {
        wasm.densest = wasm.densest.max(mixing as f32 / instructions as f32);
    }
    Ok(())
}

/// Tells xors, shifts and rotations from other instructions, without building each with its
/// operands.
struct IsMixing;

macro_rules! visits {
    ($(@$set:ident $name:ident $({ $($operand:ident: $kind:ty),* })? => $visit:ident $stack:tt)*) => {
        $(fn $visit(&mut self $($(, _: $kind)*)?) -> bool {
            matches!(
                stringify!($name),
                "I32Xor" | "I32Shl" | "I32ShrU" | "I32Rotl" | "I32Rotr"
                    | "I64Xor" | "I64Shl" | "I64ShrU" | "I64Rotl" | "I64Rotr"
                    | "V128Xor" | "I32x4Shl" | "I32x4ShrU" | "I64x2Shl" | "I64x2ShrU"
            )
        })*
    };
}

impl<'a> VisitOperator<'a> for IsMixing {
    type Output = bool;

    fn simd_visitor(&mut self) -> Option<&mut dyn VisitSimdOperator<'a, Output = bool>> {
        Some(self)
    }

    wasmparser::for_each_visit_operator!(visits);
}

impl VisitSimdOperator<'_> for IsMixing {
    wasmparser::for_each_visit_simd_operator!(visits);
}
