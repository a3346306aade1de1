//! The files that hold blocks: Bitcoin Core's `blk*.dat`, and single blocks.

use std::{
    fs::{self, File},
    io::{self, Read},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use bitcoin::hex::FromHex;

/// Starts each record on the main network.
pub const MAGIC: [u8; 4] = [0xf9, 0xbe, 0xb4, 0xd9];
pub const MAX_BLOCK_BYTES: u64 = 4_000_000;
/// The node grows a file by this much, and trims it when it moves on. While it syncs from a
/// snapshot it has two files open.
const GROWTH_BYTES: u64 = 16 << 20;
const SINGLE_BLOCKS: [&str; 4] = ["bin", "blk", "hex", "raw"];

pub struct BlockFile {
    pub path: PathBuf,
    /// What Core 28 and later XOR each byte with.
    key: [u8; 8],
    /// It was found in a node's folder, so days can be expected whole.
    pub is_of_node: bool,
    /// The node may be writing its last block.
    pub is_open: bool,
}

/// 12 for `blk00012.dat`.
fn number(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?;
    name.strip_circumfix("blk", ".dat")?.parse().ok()
}

fn is_named_as_records(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("blk") && name.ends_with(".dat")
}

fn key_in(folder: &Path) -> Result<[u8; 8]> {
    let path = folder.join("xor.dat");
    match fs::read(&path) {
        Ok(key) => key
            .try_into()
            .map_err(|_| anyhow!("{path:?} does not have 8 bytes")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok([0; 8]),
        Err(error) => Err(error).with_context(|| format!("cannot read {path:?}")),
    }
}

impl BlockFile {
    /// `path` is a file, a blocks folder or the data folder above one.
    pub fn all_in(path: &Path) -> Result<Vec<Self>> {
        let file = |path, key| Self {
            path,
            key,
            is_of_node: false,
            is_open: false,
        };
        let kind = fs::metadata(path)?;
        if !kind.is_dir() {
            ensure!(kind.is_file(), "it is neither a file nor a folder");
            return Ok(vec![file(path.into(), key_in(&path.with_file_name(""))?)]);
        }
        let folder = Some(path.join("blocks"))
            .filter(|it| it.is_dir())
            .unwrap_or(path.into());
        let (key, mut files) = (key_in(&folder)?, Vec::new());
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            let ending = path.extension().unwrap_or_default();
            if is_named_as_records(&path)
                || SINGLE_BLOCKS
                    .iter()
                    .any(|it| ending.eq_ignore_ascii_case(it))
            {
                files.push(Self {
                    is_of_node: number(&path).is_some(),
                    is_open: fs::metadata(&path)?.len() % GROWTH_BYTES == 0,
                    ..file(path, key)
                });
            }
        }
        files.sort_by_cached_key(|it| (number(&it.path), it.path.clone()));
        let last = files
            .last_mut()
            .context("it has no blk*.dat, and no block that ends in .bin, .blk, .hex or .raw")?;
        last.is_open = last.is_of_node;
        Ok(files)
    }

    pub fn has_records(&self, file: &File) -> bool {
        is_named_as_records(&self.path) || self.read(file, 0, 4).is_ok_and(|start| start == MAGIC)
    }

    /// Unmasked. The file must be that long.
    pub fn read(&self, file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        file.read_exact_at(&mut bytes, offset)?;
        let key = self.key_at(offset);
        let (words, rest) = bytes.as_chunks_mut::<8>();
        for word in words {
            *word = (u64::from_ne_bytes(*word) ^ u64::from_ne_bytes(key)).to_ne_bytes();
        }
        rest.iter_mut()
            .zip(key)
            .for_each(|(byte, key)| *byte ^= key);
        Ok(bytes)
    }

    fn key_at(&self, offset: u64) -> [u8; 8] {
        let mut key = self.key;
        key.rotate_left((offset % 8) as usize);
        key
    }

    /// Whether `unmasked` bytes are room that the node has set aside. It does not mask that, but a
    /// tool that converts a folder does.
    pub fn is_blank(&self, unmasked: &[u8], offset: u64) -> bool {
        let key = self.key_at(offset);
        unmasked.chunks(8).all(|it| it == &key[..it.len()]) || unmasked.iter().all(|&it| it == 0)
    }

    /// A file of one block, in wire format or as `bitcoin-cli getblock HASH 0` prints it.
    pub fn whole(&self) -> Result<Vec<u8>> {
        let (most, mut bytes) = (2 * MAX_BLOCK_BYTES + 8, Vec::new());
        File::open(&self.path)?.take(most).read_to_end(&mut bytes)?;
        ensure!((bytes.len() as u64) < most, "it is larger than any block");
        // No block is text: its header's link to the last block has zero bytes.
        match str::from_utf8(&bytes) {
            Ok(text) => Vec::from_hex(text.trim_start_matches('\u{feff}').trim())
                .context("it is text, but not a block in hex"),
            Err(_) => Ok(bytes),
        }
    }
}
