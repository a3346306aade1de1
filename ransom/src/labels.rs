//! Lists of known ransom addresses: CSV, plain lines, and GraphSense TagPacks.

use std::{
    fs::File,
    io::Cursor,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use bitcoin::{Address, Network, Script, ScriptBuf};
use foldhash::HashMap;
use icu_normalizer::ComposingNormalizerBorrowed;
use minerguard_common::{
    table::{SEPARATORS, Table},
    text::inert,
    whole_file,
};
use serde::Deserialize;
use serde_saphyr::Spanned;

/// The label of an address that is on no list.
pub const WHITE: &str = "white";
/// For a list that names no family.
const UNNAMED: &str = "ransomware";
const MAX_MEBIBYTES: u64 = 1024;

/// `Locky` for `princetonLocky`: the published labels start with the study that gave them.
pub fn family_name(label: &str) -> &str {
    let without = |study: &&str| {
        label
            .split_at_checked(study.len())
            .filter(|it| it.0.eq_ignore_ascii_case(study))
    };
    let name = ["montreal", "padua", "princeton"].iter().find_map(without);
    name.map(|it| it.1)
        .filter(|it| !it.is_empty())
        .unwrap_or(label)
}

/// The same for `DMA Locker` and `montrealDMALocker`, and in full-width letters.
pub fn label_key(label: &str) -> String {
    let label = ComposingNormalizerBorrowed::new_nfkc().normalize(label);
    let letters = family_name(&label)
        .chars()
        .filter(|it| it.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// What a pack says of all its tags, or a tag of itself.
#[derive(Deserialize)]
struct Tag {
    address: Option<Spanned<String>>,
    label: Option<String>,
    currency: Option<String>,
    network: Option<String>,
    abuse: Option<String>,
    category: Option<String>,
    #[serde(default)]
    concepts: Vec<String>,
    tags: Option<Vec<Tag>>,
}

impl Tag {
    fn subjects(&self) -> impl Iterator<Item = &String> {
        self.abuse
            .iter()
            .chain(&self.category)
            .chain(&self.concepts)
    }
}

fn script(address: &str) -> Option<ScriptBuf> {
    let address = address
        .trim()
        .parse::<Address<_>>()
        .ok()?
        .require_network(Network::Bitcoin);
    Some(address.ok()?.script_pubkey())
}

#[derive(Default)]
pub struct Labels(HashMap<ScriptBuf, String>);

impl Labels {
    /// The first label of an address stands.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut labels = Self::default();
        for path in paths {
            labels
                .add_file(path)
                .with_context(|| format!("cannot use the list {path:?}"))?;
        }
        Ok(labels)
    }

    pub fn of(&self, script: &Script) -> &str {
        self.0.get(script).map_or(WHITE, String::as_str)
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let text = whole_file::read(File::open(path)?, MAX_MEBIBYTES)?;
        let ending = path.extension().unwrap_or_default();
        let added = match ["yaml", "yml"]
            .iter()
            .any(|it| ending.eq_ignore_ascii_case(it))
        {
            true => self.add_pack(&text, path)?,
            false => self.add_table(text)?,
        };
        ensure!(added > 0, "it has no Bitcoin address of ransomware");
        Ok(())
    }

    fn add(&mut self, address: &str, label: Option<&str>, line: u64) -> Result<usize> {
        let script = script(address)
            .with_context(|| format!("line {line}: {address:?} is no Bitcoin address"))?;
        let label = label
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .unwrap_or(UNNAMED);
        if label_key(label) == WHITE {
            return Ok(0);
        }
        self.0.entry(script).or_insert_with(|| inert(label));
        Ok(1)
    }

    fn add_table(&mut self, text: String) -> Result<usize> {
        // A list has a header unless its first line starts with an address.
        let first = text.trim_start_matches(|it: char| !it.is_alphanumeric());
        let end = first
            .find(|it: char| !it.is_alphanumeric())
            .unwrap_or(first.len());
        let mut table = if script(&first[..end]).is_some() {
            let rest = first.as_bytes()[end..]
                .iter()
                .take_while(|&&it| it != b'\n');
            let separator = rest
                .copied()
                .find(|it| SEPARATORS.contains(it))
                .unwrap_or(b',');
            Table::headless(
                Cursor::new(text),
                separator,
                ["address", "label"].map(String::from).into(),
            )
        } else {
            Table::read(
                Cursor::new(text),
                &["address"],
                "name one so, or start each line with an address",
            )?
        };
        let (address, label) = (
            table.column("address")?,
            table.any_column(&["label", "family"])?,
        );
        let mut added = 0;
        while table.advance()? {
            let label = label.and_then(|it| table.text(it).ok());
            added += self.add(table.text(address)?, label, table.line())?;
        }
        Ok(added)
    }

    fn add_pack(&mut self, text: &str, path: &Path) -> Result<usize> {
        // The size of the text bounds these. The limits on nesting and aliases stay.
        let budget = serde_saphyr::budget! { max_events: usize::MAX, max_nodes: usize::MAX, max_total_scalar_bytes: 1 << 30 };
        let options = serde_saphyr::options! { budget: budget, with_snippet: false };
        let pack: Tag = serde_saphyr::from_str_with_options(text, options)
            .map_err(|error| anyhow!("{error}"))?;
        let (tags, mut added) = (pack.tags.as_ref().context("it has no `tags`")?, 0);
        for tag in tags {
            let field = |get: fn(&Tag) -> Option<&String>| get(tag).or(get(&pack));
            let chain = field(|it| it.network.as_ref().or(it.currency.as_ref()));
            let subjects: Vec<_> = tag.subjects().chain(pack.subjects()).collect();
            if chain.is_none_or(|it| it.eq_ignore_ascii_case("BTC"))
                && (subjects.is_empty()
                    || subjects.iter().any(|it| it.eq_ignore_ascii_case(UNNAMED)))
                && let Some(address) = tag.address.as_ref().or(pack.address.as_ref())
            {
                let label = field(|it| it.label.as_ref()).map(String::as_str);
                added += self.add(&address.value, label, address.referenced.line())?;
            }
        }
        if added < tags.len() {
            tracing::info!(
                "{path:?}: {} tags are not of Bitcoin addresses of ransomware, and label nothing",
                tags.len() - added
            );
        }
        Ok(added)
    }
}
