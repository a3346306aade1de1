//! A file of origins, such as the allow list: one on a line, and `#` starts a comment.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    site::{Origin, Origins},
    whole_file,
};

const MAX_MEBIBYTES: u64 = 16;

/// The file's lines as they were written, so that a change keeps its comments.
pub struct Text(Vec<(String, Option<Origin>)>);

impl Text {
    /// A file that is not there is an empty list.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self(Vec::new())),
            file => Self::parse(&whole_file::read(file?, MAX_MEBIBYTES)?),
        };
        read().with_context(|| format!("cannot use the list {path:?}"))
    }

    /// For a file that should be there.
    pub fn read_delivered(path: &Path) -> Result<Self> {
        let is_there = path.try_exists().unwrap_or(true);
        ensure!(is_there, "the list {path:?} is not there");
        Self::read(path)
    }

    fn parse(text: &str) -> Result<Self> {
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

    pub fn write(&self, path: &Path) -> Result<()> {
        let text: String = self.0.iter().map(|(line, _)| line.as_str()).collect();
        whole_file::replace(path, text).with_context(|| format!("cannot write the list {path:?}"))
    }
}

/// The list in force, which follows its file.
#[derive(Default)]
pub struct SiteList {
    /// Without one, the list is empty.
    path: Option<PathBuf>,
    /// Otherwise a file that is not there is an empty list.
    must_exist: bool,
    stamp: Option<Stamp>,
    pub origins: Origins,
    /// Why the file's latest state is not in force.
    pub problem: Option<String>,
}

type Stamp = Result<(u64, u64, i64, i64), io::ErrorKind>;

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).map_err(|error| error.kind())?;
    Ok((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

impl SiteList {
    /// Fails if the file is bad now.
    pub fn open(path: PathBuf) -> Result<Self> {
        Ok(Self {
            stamp: Some(stamp(&path)),
            origins: Text::read(&path)?.origins(),
            path: Some(path),
            ..Self::default()
        })
    }

    /// Fails if the file is bad now, or not there.
    pub fn open_delivered(path: PathBuf) -> Result<Self> {
        Ok(Self {
            stamp: Some(stamp(&path)),
            origins: Text::read_delivered(&path)?.origins(),
            path: Some(path),
            must_exist: true,
            problem: None,
        })
    }

    /// Turns to a file that something else delivers. Until that is there and good, the list stays
    /// as it was.
    pub fn follow(&mut self, path: Option<PathBuf>) {
        if path.is_none() {
            *self = Self::default();
        }
        (self.path, self.must_exist, self.stamp) = (path, true, None);
        self.refresh();
    }

    /// A file that has become bad leaves the last good list in force.
    pub fn refresh(&mut self) {
        let Some(path) = &self.path else { return };
        let stamp = stamp(path);
        if self.stamp.replace(stamp) == Some(stamp) {
            return;
        }
        let read = if self.must_exist {
            Text::read_delivered
        } else {
            Text::read
        };
        match read(path) {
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
        let mut list = SiteList::open(file.path().into()).unwrap();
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

    #[test]
    fn a_delivered_list_outlasts_its_file_until_it_is_switched_off() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut list) = (folder.path().join("fleet.txt"), SiteList::default());
        list.follow(Some(path.clone()));
        assert!(list.problem.as_ref().unwrap().contains("is not there"));
        fs::write(&path, "a.test\n").unwrap();
        list.refresh();
        assert_eq!(list.problem, None);
        fs::remove_file(path).unwrap();
        list.refresh();
        assert_eq!((list.origins.len(), list.problem.is_some()), (1, true));
        list.follow(None);
        assert_eq!((list.origins.len(), list.problem), (0, None));
    }
}
