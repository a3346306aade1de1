//! Finds the worst stretch of a body for each pattern of signs, so that other code cannot dilute it.
//!
//! Stretches are measured in properties and strings. Minifiers keep their number, and obfuscators
//! only gather them in one place.

use super::signs::*;

/// Properties and strings in a block.
const STEPS: u32 = 8;
/// The blocks in each span. The last is a whole script.
pub const SPANS: [(&str, usize); 3] = [("near", 4), ("wide", BLOCKS), ("whole", usize::MAX)];
const BLOCKS: usize = 16;

/// Scores a stretch that has something from each of `needs`: one, and one more for each of `counts`
/// that is there, and one less for each of `excuses`.
pub struct Pattern {
    pub name: &'static str,
    needs: &'static [Signs],
    counts: Signs,
    excuses: Signs,
}

const TRADE: Signs = MINER | COIN | RATE | ALGORITHM;
const LEDGER: Signs = TRANSACTION | BALANCE;
const HIDING: Signs = HIDDEN | TINY | OFFSCREEN;
const CHANNEL: Signs = SEND | PIXEL | NAVIGATE | SOCKET;

const fn pattern(
    name: &'static str,
    needs: &'static [Signs],
    counts: Signs,
    excuses: Signs,
) -> Pattern {
    Pattern {
        name,
        needs,
        counts,
        excuses,
    }
}

pub const PATTERNS: [Pattern; 11] = [
    pattern(
        "protocol",
        &[NONCE | JOB],
        NONCE | JOB | SHARE | BLOCK | BLOB | TARGET | POOL | SUBMIT | LOGIN,
        LEDGER,
    ),
    pattern(
        "trade",
        &[TRADE],
        TRADE | POOL | SHARE | THREADS | THROTTLE,
        LEDGER,
    ),
    pattern(
        "miner",
        &[NONCE | TRADE],
        TRADE | NONCE | JOB | SHARE | BLOCK | POOL | THROTTLE,
        CHALLENGE | SECRET | VERIFY | LEDGER,
    ),
    pattern(
        "compute",
        &[NONCE | MINER | ALGORITHM],
        WORKER | WASM | THREADS | HASH | SOCKET | SHARED_MEMORY | ENDLESS,
        0,
    ),
    pattern("puzzle", &[NONCE], CHALLENGE | SECRET | VERIFY, 0),
    pattern(
        "cookie_away",
        &[COOKIE, CHANNEL, URL],
        JAR | ENCODE | QUERY | PIXEL | STORAGE,
        PICK | COOKIE_CARE,
    ),
    pattern(
        "cookie_whole",
        &[JAR, CHANNEL],
        URL | ENCODE | QUERY | ENCODED,
        COOKIE_CARE,
    ),
    pattern(
        "frame_hidden",
        &[FRAME, HIDING, URL],
        HIDING | WRITE | CREATE | PIXEL,
        FRAME_CARE,
    ),
    pattern("frame", &[FRAME, URL], HIDING | ENCODED, FRAME_CARE),
    pattern(
        "eval_decoded",
        &[EVAL, DECODE | CHARACTERS | REVERSE | ENCODED | QUOTED],
        DECODE | CHARACTERS | REVERSE | ENCODED | PACKED | OPAQUE | CHAIN,
        0,
    ),
    pattern(
        "packed",
        &[PACKED | CHAIN | QUOTED, PACKED | EVAL | CHAIN],
        PACKED | URL | EVAL | WRITE | TIMER | DECODE | CHARACTERS,
        0,
    ),
];

#[derive(Clone, Copy, Default)]
pub struct Best {
    pub score: u32,
    pub place: usize,
    /// Those that belong to the pattern.
    pub signs: Signs,
}

pub struct Windows {
    /// The open block first.
    blocks: [Signs; BLOCKS],
    filled: u32,
    whole: Signs,
    /// Each span's signs when it was last scored.
    scored: [Signs; SPANS.len()],
    last_seen: [usize; Signs::BITS as usize],
    pub best: [[Best; SPANS.len()]; PATTERNS.len()],
}

impl Default for Windows {
    fn default() -> Self {
        Self {
            blocks: [0; _],
            filled: 0,
            whole: 0,
            scored: [0; _],
            last_seen: [0; _],
            best: Default::default(),
        }
    }
}

fn bits(mut signs: Signs) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = signs.lowest_one().map(|it| it as usize);
        signs &= signs.wrapping_sub(1);
        bit
    })
}

impl Windows {
    #[inline]
    pub fn note(&mut self, signs: Signs, place: usize) {
        self.blocks[0] |= signs;
        bits(signs).for_each(|bit| self.last_seen[bit] = place);
    }

    /// Counts a property or a string, or with 0 nothing.
    #[inline]
    pub fn advance(&mut self, steps: u32) {
        self.filled += steps;
        if self.filled == STEPS {
            self.close_block();
        }
    }

    /// Ends a script. No stretch reaches from one of a page's scripts into the next.
    pub fn part(&mut self) {
        self.close_block();
        (self.blocks, self.whole) = ([0; _], 0);
    }

    fn close_block(&mut self) {
        self.whole |= self.blocks[0];
        for (span, (_, blocks)) in SPANS.into_iter().enumerate() {
            let recent = self.blocks.get(..blocks);
            let signs = recent.map_or(self.whole, |it| it.iter().fold(0, |all, block| all | block));
            if std::mem::replace(&mut self.scored[span], signs) != signs {
                self.score(span, signs);
            }
        }
        self.blocks.rotate_right(1);
        (self.blocks[0], self.filled) = (0, 0);
    }

    fn score(&mut self, span: usize, signs: Signs) {
        for (pattern, best) in PATTERNS.iter().zip(&mut self.best) {
            if pattern.needs.iter().any(|need| need & signs == 0) {
                continue;
            }
            let count = |wanted: Signs| (wanted & signs).count_ones();
            let score = (1 + count(pattern.counts)).saturating_sub(count(pattern.excuses));
            if score > best[span].score {
                let places = bits(pattern.needs[0] & signs).map(|bit| self.last_seen[bit]);
                best[span] = Best {
                    score,
                    place: places.max().unwrap_or_default(),
                    signs: signs
                        & pattern
                            .needs
                            .iter()
                            .fold(pattern.counts, |all, it| all | it),
                };
            }
        }
    }
}
