//! Reads a Chromium renderer's origins from the annotations that it keeps for a crash report.
//!
//! This is another process's memory, and may hold anything. Every read has a fixed most, and
//! whatever does not fit the layout makes the site unknown.

use std::{collections::BTreeMap, fs::File, os::unix::fs::FileExt};

use minerguard_common::site::Site;

const MAX_SEGMENTS: u64 = 64;
const SEGMENT_BYTES: u64 = 56;
const MAX_NOTES: usize = 64;
/// Chromium has under a hundred.
const MAX_ANNOTATIONS: usize = 1024;

const NOTE_OWNER: [u8; 9] = *b"Crashpad\0";
const NOTE_TYPE: u32 = u32::from_le_bytes(*b"INFO");
const INFO_SIGNATURE: u32 = u32::from_le_bytes(*b"daPC");
const INFO_VERSION: u32 = 1;
/// Where `CrashpadInfo` points to the list.
const LIST_OFFSET: u64 = 48;

const FRAME_COUNT: &str = "web-frame-count";
/// Chromium names no more than these, however many it holds.
const ORIGINS: [&str; 3] = ["loaded-origin-0", "loaded-origin-1", "loaded-origin-2"];
/// It cuts a longer value short, and the rest could pass for another host.
const VALUE_BYTES: usize = 64;

type Annotations = BTreeMap<&'static str, String>;

/// `headers` and `count` are the executable's `AT_PHDR` and `AT_PHNUM`.
pub fn site(memory: &File, headers: u64, count: u64) -> Site {
    let memory = Memory(memory);
    let read = || {
        let list = memory.list(memory.info(headers, count)?)?;
        // The renderer goes on running, and may be in the middle of a change.
        let annotations = memory.annotations(list)?;
        (memory.annotations(list)? == annotations).then_some(annotations)
    };
    read().as_ref().and_then(interpret).unwrap_or_default()
}

fn interpret(annotations: &Annotations) -> Option<Site> {
    let frames: usize = annotations.get(FRAME_COUNT)?.parse().ok()?;
    let values: Vec<_> = ORIGINS.iter().flat_map(|it| annotations.get(it)).collect();
    if values
        .iter()
        .any(|value| !value.bytes().all(|it| it.is_ascii_graphic()))
    {
        return None;
    }
    let is_sure = |value: &&&String| value.len() < VALUE_BYTES - 1 && value.contains("://");
    let origins: Vec<_> = (values.iter().filter(is_sure))
        .flat_map(|value| value.parse())
        .collect();
    let is_internal = |value: &&String| {
        let scheme = value.split_once("://").map(|(scheme, _)| scheme);
        scheme.is_some_and(|scheme| !["http", "https", "file"].contains(&scheme))
    };
    Some(Site {
        is_whole: origins.len() == values.len()
            && (values.len() < ORIGINS.len() || frames == values.len()),
        is_internal: !values.is_empty() && values.iter().all(is_internal),
        origins: origins.into_iter().collect(),
        is_trusted: false,
    })
}

struct Memory<'a>(&'a File);

impl Memory<'_> {
    fn bytes<const N: usize>(&self, base: u64, offset: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        let read = self.0.read_exact_at(&mut bytes, base.checked_add(offset)?);
        read.is_ok().then_some(bytes)
    }

    fn u32(&self, base: u64, offset: u64) -> Option<u32> {
        self.bytes(base, offset).map(u32::from_le_bytes)
    }

    fn u64(&self, base: u64, offset: u64) -> Option<u64> {
        self.bytes(base, offset).map(u64::from_le_bytes)
    }

    /// The address of `CrashpadInfo`, to which a note in the executable points.
    fn info(&self, headers: u64, count: u64) -> Option<u64> {
        let segments: Vec<_> = (0..count.min(MAX_SEGMENTS))
            .map(|index| {
                let header = headers.checked_add(index * SEGMENT_BYTES)?;
                Some((
                    self.u32(header, 0)?,
                    self.u64(header, 16)?,
                    self.u64(header, 40)?,
                ))
            })
            .collect::<Option<_>>()?;
        let of_type = |wanted| segments.iter().filter(move |(kind, ..)| *kind == wanted);
        let bias = headers.wrapping_sub(of_type(libc::PT_PHDR).next()?.1);
        of_type(libc::PT_NOTE).find_map(|&(_, at, size)| self.note(at.wrapping_add(bias), size))
    }

    fn note(&self, segment: u64, size: u64) -> Option<u64> {
        let mut at = segment;
        for _ in 0..MAX_NOTES {
            if at - segment >= size {
                break;
            }
            let padded = |offset| Some(u64::from(self.u32(at, offset)?).next_multiple_of(4));
            let content = at.checked_add(12 + padded(0)?)?;
            if self.u32(at, 8)? == NOTE_TYPE && self.bytes(at, 12)? == NOTE_OWNER {
                return Some(content.wrapping_add(self.u64(content, 0)?));
            }
            at = content.checked_add(padded(4)?)?;
        }
        None
    }

    fn list(&self, info: u64) -> Option<u64> {
        let is_known = self.u32(info, 0)? == INFO_SIGNATURE
            && u64::from(self.u32(info, 4)?) >= LIST_OFFSET + 8
            && self.u32(info, 8)? == INFO_VERSION;
        self.u64(info, LIST_OFFSET).filter(|_| is_known)
    }

    /// Only the wanted ones are read: others hold whole URLs.
    fn annotations(&self, list: u64) -> Option<Annotations> {
        let (tail, mut node) = (self.u64(list, 0)?, self.u64(list, 8)?);
        let mut annotations = Annotations::new();
        for _ in 0..MAX_ANNOTATIONS {
            if node == tail {
                return Some(annotations);
            }
            let [next, name, value, size]: [u64; 4] = bytemuck::cast(self.bytes::<32>(node, 0)?);
            let (name, size) = (self.bytes::<16>(name, 0), size as u32 as usize);
            let is_named = |wanted: &&str| {
                name.is_some_and(|name| name.strip_suffix(b"\0") == Some(wanted.as_bytes()))
            };
            // A size of zero marks one that has been cleared.
            if size > 0
                && let Some(name) = ORIGINS.into_iter().chain([FRAME_COUNT]).find(is_named)
            {
                let mut bytes = [0; VALUE_BYTES];
                let bytes = bytes.get_mut(..size)?;
                self.0.read_exact_at(bytes, value).ok()?;
                annotations.insert(name, str::from_utf8(bytes).ok()?.into());
            }
            node = next;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use minerguard_common::site::joined;

    const HEADERS: u64 = 64;
    const NOTE: u64 = 256;
    const INFO: u64 = 512;
    const LIST: u64 = 640;
    const TAIL: u64 = 680;
    const NODES: u64 = 1024;
    const NODE_BYTES: u64 = 256;

    /// A renderer's memory.
    struct Image(Vec<u8>);

    impl Image {
        fn new(frames: usize, origins: &[&str]) -> Self {
            let mut image = Self(vec![0; 4096]);
            image.put(HEADERS, &[libc::PT_PHDR.into(), 0, HEADERS]);
            image.put(
                HEADERS + SEGMENT_BYTES,
                &[libc::PT_NOTE.into(), 0, NOTE, 0, 0, 32],
            );
            image.text(NOTE, b"\x09\0\0\0\x08\0\0\0INFOCrashpad");
            image.put(NOTE + 24, &[INFO - (NOTE + 24)]);
            image.text(INFO, b"daPC\x38\0\0\0\x01");
            image.put(INFO + LIST_OFFSET, &[LIST]);
            image.put(LIST, &[TAIL, NODES]);
            let frames = frames.to_string();
            let others = [
                ("url-chunk", "https://a.test/secret"),
                (FRAME_COUNT, &frames),
            ];
            let all: Vec<_> = ORIGINS
                .into_iter()
                .zip(origins.iter().copied())
                .chain(others)
                .collect();
            for (index, (name, value)) in (0..).zip(&all) {
                let at = NODES + index * NODE_BYTES;
                let is_last = index + 1 == all.len() as u64;
                let next = if is_last { TAIL } else { at + NODE_BYTES };
                let size = value.len().min(VALUE_BYTES) as u64;
                image.put(at, &[next, at + 32, at + 64, size | 1 << 32]);
                image.text(at + 32, name.as_bytes());
                image.text(at + 64, value.as_bytes());
            }
            image
        }

        fn text(&mut self, at: u64, bytes: &[u8]) {
            self.0[at as usize..][..bytes.len()].copy_from_slice(bytes);
        }

        fn put(&mut self, at: u64, words: &[u64]) {
            self.text(at, bytemuck::cast_slice(words));
        }

        fn site(&self) -> Site {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(&self.0).unwrap();
            site(&file, HEADERS, 2)
        }
    }

    #[test]
    fn a_site_is_whole_only_if_chromium_had_room_to_name_it_all() {
        let (a, b, c) = ("https://a.test", "https://b.a.test", "https://c.a.test");
        let long = format!("https://{}.allowed.test.other.test", "x".repeat(43));
        for (frames, origins, named, is_whole) in [
            (1, &[a][..], 1, true),
            (9, &[a, b], 2, true),
            (3, &[a, b, c], 3, true),
            (4, &[a, b, c], 3, false),
            (2, &[a, "null"], 1, false),
            (1, &[&long], 0, false),
        ] {
            let site = Image::new(frames, origins).site();
            assert_eq!(joined(&site.origins, " "), origins[..named].join(" "));
            assert_eq!((site.is_whole, site.is_internal), (is_whole, false));
        }
    }

    #[test]
    fn a_page_cannot_pass_for_the_browsers_own() {
        assert!(Image::new(1, &["chrome://settings"]).site().is_internal);
        for origins in [
            &["chrome://settings", "https://a.test"][..],
            &["null"],
            &["file://"],
            &[],
        ] {
            assert!(!Image::new(2, origins).site().is_internal, "{origins:?}");
        }
    }

    #[test]
    fn junk_gives_an_unknown_site() {
        for (what, at, word) in [
            ("a loop", NODES + NODE_BYTES, NODES),
            ("a bad link", NODES, u64::MAX),
            ("a bad value", NODES + 16, 1 << 62),
            ("a huge size", NODES + 24, u32::MAX.into()),
            ("an escape", NODES + 64, u64::from_le_bytes(*b"\x1b[2J://a")),
            ("no text", NODES + 64, u64::MAX),
            ("a huge note", NOTE, u64::MAX),
            ("another signature", INFO, 0),
        ] {
            let mut image = Image::new(1, &["https://a.test"]);
            image.put(at, &[word]);
            assert_eq!(image.site(), Site::default(), "{what}");
        }
    }

    #[test]
    fn damage_never_brings_out_a_path() {
        let mut random = StdRng::seed_from_u64(0);
        for _ in 0..2000 {
            let mut image = Image::new(1, &["https://a.test"]);
            for _ in 0..8 {
                let word = random.random::<u64>() >> random.random_range(0..64);
                image.put(8 * random.random_range(0..224), &[word]);
            }
            assert!(!format!("{:?}", image.site()).contains("secret"));
        }
    }
}
