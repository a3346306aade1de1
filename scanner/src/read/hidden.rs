//! Recovers the strings that an obfuscator wrote in an alphabet of its own: whole literals in base64,
//! or slices of one long literal in basE91.

use std::collections::{HashMap, HashSet};

use base64::{Engine, alphabet, engine::GeneralPurpose};

use super::{
    decode::{self, LENIENT},
    lexer::{self, Lexer, Token},
};

/// How many of a script's alphabets are tried.
pub const MAX_ALPHABETS: usize = 16;
/// The constants and the strings that are looked at.
const MAX_ITEMS: usize = 100_000;
/// How many times over the long literal is read.
const MAX_OVERLAP: usize = 16;
/// Tokens that are looked back on.
const RECENT: usize = 8;

pub enum Alphabet {
    Base64(Box<GeneralPurpose>),
    /// Each byte's value.
    Base91(Box<[Option<u8>; 256]>),
}

impl Alphabet {
    #[inline]
    pub fn new(literal: &[u8]) -> Option<Self> {
        match literal.len() {
            64 | 65 if !literal.starts_with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef") => {
                let symbols = str::from_utf8(literal.strip_suffix(b"=").unwrap_or(literal)).ok()?;
                let engine = GeneralPurpose::new(&alphabet::Alphabet::new(symbols).ok()?, LENIENT);
                Some(Self::Base64(engine.into()))
            }
            91..=93 => {
                let mut values = [None; 256];
                let mut symbols = (0..).zip(unquoted(literal));
                let is_distinct = symbols
                    .all(|(value, symbol)| values[usize::from(symbol)].replace(value).is_none());
                (is_distinct && values.iter().flatten().count() == 91)
                    .then(|| Self::Base91(values.into()))
            }
            _ => None,
        }
    }

    fn decode(&self, word: &[u8]) -> Option<Vec<u8>> {
        // Nearly all literals fail on their first symbols.
        let (first, mut start) = (word.get(..4)?, [0; 3]);
        let plain = match self {
            Self::Base64(engine) => {
                let length = engine.decode_slice(first, &mut start).ok()?;
                decode::is_text(&start[..length]).then(|| engine.decode(word).ok())?
            }
            Self::Base91(values) => {
                let is_text = decode::is_text(&base91(values, first)?);
                is_text.then(|| base91(values, word))?
            }
        };
        plain.filter(|plain| decode::is_text(plain))
    }
}

/// No alphabet has a backslash, so each one only escapes a quote.
fn unquoted(literal: &[u8]) -> Vec<u8> {
    literal.iter().copied().filter(|&it| it != b'\\').collect()
}

/// Each two symbols hold 13 or 14 bits, the lowest first.
fn base91(values: &[Option<u8>; 256], word: &[u8]) -> Option<Vec<u8>> {
    let (mut plain, mut bits, mut count) = (Vec::new(), 0_u32, 0);
    for pair in word.chunks(2) {
        let value = |place: usize| values[usize::from(pair[place])].map(u32::from);
        let number = value(0)? + if pair.len() == 2 { value(1)? * 91 } else { 0 };
        bits |= number << count;
        count = match (pair.len(), number & 8191) {
            (1, _) => 8,
            (_, 89..) => count + 13,
            _ => count + 14,
        };
        while count >= 8 {
            plain.push(bits as u8);
            (bits, count) = (bits >> 8, count - 8);
        }
    }
    Some(plain)
}

/// What could be encoded, each with its offset: the literals, and the pairs of numbers in calls.
#[derive(Default)]
struct Candidates<'a> {
    literals: Vec<(usize, &'a [u8])>,
    slices: Vec<(usize, [usize; 2])>,
}

impl<'a> Candidates<'a> {
    /// A number may be given as an element of a list of constants.
    fn of(source: &'a str) -> Self {
        let (mut found, mut lexer) = (Self::default(), Lexer::new(source));
        let (mut constants, mut list) = (HashMap::new(), None);
        // The latest tokens, with their values. An element's four tokens are folded into one.
        let mut recent = Vec::new();
        while let Ok(Some((token, text))) = lexer.advance()
            && constants
                .len()
                .max(found.literals.len())
                .max(found.slices.len())
                < MAX_ITEMS
        {
            let (at, mut latest) = (lexer.span.start, (token, text, None));
            match (token, &recent[..]) {
                (Token::String, _) => found.literals.push((at, lexer::inside(text))),
                (Token::Number, _) => {
                    latest.2 = lexer::value(text).map(|it| it as usize);
                    constants.extend(list.zip(latest.2));
                }
                (Token::OpenSquare, &[.., (Token::Name, name, _), (Token::Assign, ..)]) => {
                    list = Some((name, 0))
                }
                (Token::Comma, _) => list = list.map(|(name, index)| (name, index + 1)),
                (
                    Token::Close,
                    &[
                        ..,
                        (Token::Name, name, _),
                        (Token::OpenSquare, ..),
                        (.., Some(index)),
                    ],
                ) => {
                    latest.2 = constants.get(&(name, index)).copied();
                    recent.truncate(recent.len() - 3);
                }
                (
                    Token::Close,
                    &[
                        ..,
                        (Token::OpenRound, ..),
                        (.., Some(start)),
                        (Token::Comma, ..),
                        (.., Some(length)),
                    ],
                ) => {
                    found.slices.push((at, [start, length]));
                }
                (Token::Close, _) => list = None,
                _ => {}
            }
            // Shifting them for each token would cost more than lexing does.
            if recent.len() == 128 * RECENT {
                recent.drain(..recent.len() - RECENT);
            }
            recent.push(latest);
        }
        found
    }
}

/// Calls `visit` with each one's offset and text.
pub fn strings(source: &str, alphabets: &[Alphabet], mut visit: impl FnMut(usize, &[u8])) {
    let Candidates { literals, slices } = Candidates::of(source);
    let longest = literals.iter().map(|it| it.1).max_by_key(|it| it.len());
    let (pool, mut seen) = (unquoted(longest.unwrap_or_default()), HashSet::new());
    let distinct = slices.into_iter().filter(|&(_, slice)| seen.insert(slice));
    let slices =
        distinct.filter_map(|(at, [start, length])| Some((at, pool.get(start..)?.get(..length)?)));
    // Real ones do not overlap, but other calls with two numbers look the same.
    let slices = slices.scan(pool.len() * MAX_OVERLAP, |left, slice| {
        *left = left.checked_sub(slice.1.len())?;
        Some(slice)
    });
    for (at, word) in literals.iter().copied().chain(slices) {
        if let Some(plain) = alphabets.iter().find_map(|alphabet| alphabet.decode(word)) {
            visit(at, &plain);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_are_found_by_numbers_and_by_constants() {
        let symbols = r#"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&()*+,./:;<=>?@[]^_`{|}~\""#;
        let pool = format!(r#"{}fPNKd>OwJh>Io0Tv!8PE"#, " ".repeat(100));
        let source =
            format!("k = [0, 'a', 5, 105]; p = '{pool}'; a[get(100, k[2])] = get(k[0x3], 0xf);");
        let mut found = Vec::new();
        strings(
            &source,
            &[Alphabet::new(symbols.as_bytes()).unwrap()],
            |_, text| found.push(text.to_vec()),
        );
        assert_eq!(found, [&b"test"[..], b"Hello World!"]);
    }
}
