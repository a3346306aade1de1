//! The administrator's list of origins that may mine: one on a line, and `#` starts a comment.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, fchown},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::site::{Origin, Origins};

const MAX_BYTES: u64 = 16 << 20;

/// The file's lines as they were written, so that a change keeps its comments.
pub struct Text(Vec<(String, Option<Origin>)>);

impl Text {
    /// A file that is not there is an empty list.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self(Vec::new())),
            file => Self::parse(&io::read_to_string(file?.take(MAX_BYTES + 1))?),
        };
        read().with_context(|| format!("cannot use the allow list {path:?}"))
    }

    fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() as u64 <= MAX_BYTES, "it is larger than 16 MiB");
        let line = |(number, line): (u32, &str)| {
            // All that follows it would pass for the rest of a comment.
            ensure!(
                !line.trim_end().contains('\r'),
                "line {number} ends in a carriage return alone; save it with LF or CRLF"
            );
            let entry = line.split('#').next().unwrap_or_default();
            let entry = entry.trim_start_matches('\u{feff}').trim();
            let origin = (!entry.is_empty()).then(|| entry.parse()).transpose();
            Ok((
                line.into(),
                origin.with_context(|| format!("line {number}"))?,
            ))
        };
        let lines = (1..).zip(text.split_inclusive('\n')).map(line);
        lines.collect::<Result<_>>().map(Self)
    }

    pub fn origins(&self) -> Origins {
        self.0.iter().flat_map(|(_, it)| it.clone()).collect()
    }

    pub fn add(&mut self, origin: Origin) {
        let is_windows = self
            .0
            .first()
            .is_some_and(|(line, _)| line.ends_with("\r\n"));
        let ending = if is_windows { "\r\n" } else { "\n" };
        if let Some((last, _)) = self.0.last_mut().filter(|(last, _)| !last.ends_with('\n')) {
            last.push_str(ending);
        }
        self.0.push((format!("{origin}{ending}"), Some(origin)));
    }

    pub fn remove(&mut self, origins: &Origins) {
        self.0
            .retain(|(_, it)| it.as_ref().is_none_or(|it| !origins.contains(it)));
    }

    /// Leaves either the old file or the new one, with the old one's owner and mode.
    pub fn write(&self, path: &Path) -> Result<()> {
        let write = || {
            let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
            let folder = path.parent().context("it is no file")?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            let text: String = self.0.iter().map(|(line, _)| line.as_str()).collect();
            draft.write_all(text.as_bytes())?;
            let old = fs::metadata(&path).ok();
            let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
            if let Some(old) = &old {
                fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
            }
            draft
                .as_file()
                .set_permissions(old.map_or(readable, |old| old.permissions()))?;
            draft.as_file().sync_all()?;
            draft.persist(path)?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write the allow list {path:?}"))
    }
}

/// The list in force, which follows its file.
pub struct AllowList {
    path: PathBuf,
    stamp: Stamp,
    pub origins: Origins,
    /// Why the file's latest state is not in force.
    pub problem: Option<String>,
}

type Stamp = Result<(u64, u64, i64, i64), io::ErrorKind>;

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).map_err(|error| error.kind())?;
    Ok((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

impl AllowList {
    pub fn open(path: PathBuf) -> Result<Self> {
        Ok(Self {
            stamp: stamp(&path),
            origins: Text::read(&path)?.origins(),
            problem: None,
            path,
        })
    }

    /// A file that has become bad leaves the last good list in force.
    pub fn refresh(&mut self) {
        let stamp = stamp(&self.path);
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return;
        }
        match Text::read(&self.path) {
            Ok(text) => (self.origins, self.problem) = (text.origins(), None),
            Err(error) => {
                tracing::warn!("{error:#}; the list stays as it was");
                self.problem = Some(format!("{error:#}"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::joined;

    #[test]
    fn a_change_keeps_the_rest_of_the_file_as_it_was_saved() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(
            &file,
            "\u{feff}# Ours\r\n\r\nA.test. # charity\r\nhttp://b.test:80",
        )
        .unwrap();
        let mut text = Text::read(file.path()).unwrap();
        assert_eq!(joined(&text.origins(), " "), "http://b.test https://a.test");
        text.add("c.test".parse().unwrap());
        text.remove(&["http://b.test".parse().unwrap()].into());
        text.write(file.path()).unwrap();
        assert_eq!(
            fs::read_to_string(&file).unwrap(),
            "\u{feff}# Ours\r\n\r\nA.test. # charity\r\nhttps://c.test\r\n"
        );
    }

    #[test]
    fn a_bad_edit_is_reported_by_line_and_leaves_the_list_in_force() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "a.test\n").unwrap();
        let mut list = AllowList::open(file.path().into()).unwrap();
        fs::write(&file, "b.test\nc.test/page\n").unwrap();
        list.refresh();
        assert_eq!(joined(&list.origins, " "), "https://a.test");
        assert!(list.problem.as_ref().unwrap().contains("line 2"));
        assert!(Text::parse("# Ours\rb.test\r").is_err());
        fs::write(&file, "b.test\n").unwrap();
        list.refresh();
        assert_eq!(
            (joined(&list.origins, " "), list.problem),
            ("https://b.test".into(), None)
        );
    }
}
