//! The totals that reading adds to, and that features are made from.

use super::{
    signs::{self, Signs},
    windows::Windows,
};

#[derive(Default)]
pub struct Tally {
    /// The offset in the body of what is being read, or of the literal that held it.
    pub place: usize,
    pub windows: Windows,
    /// The signs in the text that is being read.
    pub inside: Signs,
    pub recent: signs::Recent,
    pub code: Code,
    pub strings: Strings,
    pub wasm: Wasm,
    pub evals: usize,
    pub decoders: usize,
    pub writes: usize,
    pub workers: usize,
    pub urls: usize,
}

#[derive(Default)]
pub struct Code {
    pub bytes: usize,
    pub token_bytes: usize,
    pub comment_bytes: usize,
    pub tokens: usize,
    pub names: usize,
    pub name_bytes: usize,
    pub short_names: usize,
    pub generated_names: usize,
    pub nesting: usize,
    pub numbers: usize,
    pub hex_numbers: usize,
    pub computed_members: usize,
    pub functions: usize,
    pub endless_loops: usize,
    pub xors: usize,
    pub shifts: usize,
    /// The most xors and shifts in one stretch of tokens.
    pub densest: usize,
    pub hash_constants: usize,
}

#[derive(Default)]
pub struct Strings {
    pub bytes: usize,
    pub longest: usize,
    /// Of the start of the longest, in bits a byte.
    pub entropy: f32,
    pub escapes: usize,
    pub joins: usize,
    pub decoded: usize,
    pub decoded_bytes: usize,
    pub layers: usize,
    pub longest_opaque: usize,
    pub longest_byte_list: usize,
    pub alphabets: usize,
}

#[derive(Default)]
pub struct Wasm {
    pub instructions: usize,
    pub mixing: usize,
    /// The highest share of mixing in a function that is long enough to tell.
    pub densest: f32,
    pub pages: usize,
}

impl Tally {
    #[inline]
    pub fn note(&mut self, signs: Signs) {
        if signs == 0 {
            return;
        }
        self.inside |= signs;
        self.windows.note(signs, self.place);
        let has = |wanted: Signs| usize::from(signs & wanted != 0);
        self.evals += has(signs::EVAL);
        self.decoders += has(signs::DECODE | signs::CHARACTERS);
        self.writes += has(signs::WRITE);
        self.workers += has(signs::WORKER);
        self.urls += has(signs::URL);
    }
}
