//! Finds a file's blocks by their headers alone.

use std::{fs::File, io};

use anyhow::{Context, Result, anyhow, ensure};
use bitcoin::{
    Block, BlockHash, Txid,
    block::Header,
    consensus::{deserialize, deserialize_partial},
    hashes::Hash,
    merkle_tree,
};

use super::file::{BlockFile, MAGIC, MAX_BLOCK_BYTES};

/// The magic and the block's length.
const FRAME_BYTES: u64 = 8;
const START_BYTES: u64 = FRAME_BYTES + Header::SIZE as u64;
const SEARCH_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub file: &'a BlockFile,
    /// Where its record starts. A file of one block has none.
    offset: Option<u64>,
    pub length: u64,
    pub header: Header,
    pub hash: BlockHash,
}

fn damage(file: &BlockFile, offset: u64, fault: &anyhow::Error) -> String {
    format!("{:?}, byte {offset}: {fault:#}", file.path)
}

impl<'a> Entry<'a> {
    fn new(file: &'a BlockFile, offset: Option<u64>, length: u64, start: &[u8]) -> Result<Self> {
        let (header, _) = deserialize_partial::<Header>(start)
            .ok()
            .context("it ends within a block's header")?;
        let hash = header.validate_pow(header.target()).ok();
        let hash =
            hash.context("it is no block's header, or a damaged one: the proof of work fails")?;
        Ok(Self {
            file,
            offset,
            length,
            header,
            hash,
        })
    }

    fn at(file: &'a BlockFile, open: &File, offset: u64, end: u64) -> Result<Self> {
        let start = file.read(open, offset, START_BYTES.min(end - offset))?;
        let Some((length, header)) = start
            .strip_prefix(&MAGIC)
            .and_then(|it| it.split_first_chunk())
        else {
            let hint = if offset == 0 {
                "; a masked file needs its xor.dat beside it"
            } else {
                ""
            };
            return Err(anyhow!("no block of the main network starts here{hint}"));
        };
        let length = u32::from_le_bytes(*length).into();
        ensure!(
            (START_BYTES..=MAX_BLOCK_BYTES).contains(&length),
            "no block has {length} bytes"
        );
        ensure!(
            offset + FRAME_BYTES + length <= end,
            "the file ends within the block"
        );
        Self::new(file, Some(offset), length, header)
    }

    /// The block, with the id of each transaction, or else the place and kind of its damage.
    pub fn read(&self) -> Result<(Block, Vec<Txid>), String> {
        let read = || {
            let bytes = match self.offset {
                Some(at) => {
                    self.file
                        .read(&File::open(&self.file.path)?, at + FRAME_BYTES, self.length)?
                }
                None => self.file.whole()?,
            };
            let block: Block = deserialize(&bytes).context("the block is damaged")?;
            let ids: Vec<_> = block.txdata.iter().map(|it| it.compute_txid()).collect();
            let root = merkle_tree::calculate_root(ids.iter().copied()).map(Hash::to_byte_array);
            ensure!(
                root == Some(self.header.merkle_root.to_byte_array()),
                "the block is damaged: its transactions do not match its header"
            );
            Ok((block, ids))
        };
        read().map_err(|fault| damage(self.file, self.offset.unwrap_or(0), &fault))
    }
}

#[derive(Default)]
pub struct Index<'a> {
    pub entries: Vec<Entry<'a>>,
    pub damage: Vec<String>,
}

/// The next whole record, and whether all before it is blank.
fn search<'a>(
    file: &'a BlockFile,
    open: &File,
    from: u64,
    end: u64,
) -> Result<(Option<Entry<'a>>, bool)> {
    let mut is_blank = true;
    for start in (from..end).step_by(SEARCH_BYTES as usize) {
        let bytes = file.read(open, start, (SEARCH_BYTES + 3).min(end - start))?;
        let entry = |at: usize| Entry::at(file, open, start + at as u64, end).ok();
        if let Some(entry) = memchr::memmem::find_iter(&bytes, &MAGIC).find_map(entry) {
            return Ok((Some(entry), false));
        }
        is_blank &= file.is_blank(&bytes, start);
    }
    Ok((None, is_blank))
}

impl<'a> Index<'a> {
    /// A running node may prune or trim a file at any moment.
    pub fn of(file: &'a BlockFile) -> Result<Self> {
        Self::attempt(file).or_else(|error| match error.downcast_ref().map(io::Error::kind) {
            Some(io::ErrorKind::NotFound) if file.is_of_node => Ok(Self::default()),
            Some(io::ErrorKind::UnexpectedEof) if file.is_open => Self::attempt(file),
            _ => Err(error),
        })
    }

    fn attempt(file: &'a BlockFile) -> Result<Self> {
        let (open, mut index) = (File::open(&file.path)?, Self::default());
        if file.has_records(&open) {
            index.add_records(file, &open)?;
            return Ok(index);
        }
        match file
            .whole()
            .and_then(|bytes| Entry::new(file, None, bytes.len() as u64, &bytes))
        {
            Ok(entry) => index.entries.push(entry),
            Err(fault) => index.damage.push(damage(file, 0, &fault)),
        }
        Ok(index)
    }

    fn add_records(&mut self, file: &'a BlockFile, open: &File) -> Result<()> {
        let (end, mut offset) = (open.metadata()?.len(), 0);
        let unfinished = |place: String| {
            tracing::warn!("{place}; the node may still be writing it, so it is left out")
        };
        while offset < end {
            let entry = match Entry::at(file, open, offset, end) {
                Ok(entry) => entry,
                Err(fault) => {
                    let (_, is_blank) = search(file, open, offset, end)?;
                    // The last record's length may be what is wrong, and hide whole records.
                    let from = self
                        .entries
                        .last()
                        .and_then(|it| it.offset)
                        .map_or(0, |it| it + 1);
                    let (next, _) = search(file, open, from, end)?;
                    let place = damage(file, offset, &fault);
                    match next {
                        None if is_blank => {}
                        // The node has just written it.
                        Some(next) if next.offset == Some(offset) => {}
                        None if file.is_open
                            && (offset > 0 || file.read(open, 0, end.min(4))? == MAGIC) =>
                        {
                            unfinished(place)
                        }
                        _ => self.damage.push(place),
                    }
                    let Some(next) = next else { break };
                    next
                }
            };
            offset = entry.offset.unwrap_or(0) + FRAME_BYTES + entry.length;
            self.entries.push(entry);
        }
        if file.is_open
            && let Some(Err(place)) = self.entries.last().map(Entry::read)
        {
            unfinished(place);
            self.entries.pop();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_a_nodes_file_may_vanish_after_it_was_listed() -> Result<()> {
        for (name, may_vanish) in [("blk00007.dat", true), ("block.bin", false)] {
            let folder = tempfile::tempdir()?;
            fs::write(folder.path().join(name), MAGIC)?;
            let files = BlockFile::all_in(folder.path())?;
            fs::remove_file(&files[0].path)?;
            assert_eq!(Index::of(&files[0]).is_ok(), may_vanish, "{name}");
        }
        Ok(())
    }
}
