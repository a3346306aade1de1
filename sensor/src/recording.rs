//! Recordings: a Zstandard stream of JSON lines, a header and then one snapshot a line. Each line
//! is flushed as a whole block, so a file that was cut short keeps every line before the cut.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{detect::Policy, snapshot::Snapshot};

const FORMAT: &str = "minerguard-recording";
const VERSION: u32 = 1;
const COMPRESSION_LEVEL: i32 = 6;
/// A snapshot that finds the most renderers that can be watched takes under 1 MiB.
const MAX_LINE_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub architecture: String,
    pub model_version: String,
    pub policy: Policy,
    /// Whether busy renderers were sampled without a pause.
    pub continuous: bool,
}

/// The first line. Its two own fields are the same in every version.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: String,
    version: u32,
    #[serde(flatten)]
    header: T,
}

#[derive(Debug, thiserror::Error)]
#[error("{path:?} {problem}")]
pub struct Error {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("exists already; name another file, or remove it first")]
    Exists,
    #[error("cannot be written: {0}")]
    Unwritable(io::Error),
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is not a minerguard recording ({0})")]
    Foreign(String),
    #[error("has format version {0}, and this release reads {VERSION}; upgrade minerguard")]
    Version(u32),
    #[error("is truncated: it ends after {snapshots} whole snapshots, {:.1} s in", at.as_secs_f32())]
    Truncated { snapshots: u64, at: Duration },
    #[error("is damaged after {snapshots} snapshots, {:.1} s in ({cause})", at.as_secs_f32())]
    Damaged {
        snapshots: u64,
        at: Duration,
        cause: io::Error,
    },
}

impl Error {
    /// Whether all that was read before it is sound.
    pub fn is_truncation(&self) -> bool {
        matches!(self.problem, Problem::Truncated { .. })
    }
}

fn at(path: &Path) -> impl Fn(Problem) -> Error {
    move |problem| Error {
        path: path.into(),
        problem,
    }
}

pub struct Writer {
    path: PathBuf,
    stream: zstd::Encoder<'static, File>,
}

impl Writer {
    /// Never overwrites a file.
    pub fn create(path: &Path, header: &Header) -> Result<Self, Error> {
        let open = || {
            let mut stream = zstd::Encoder::new(File::create_new(path)?, COMPRESSION_LEVEL)?;
            stream.include_checksum(true)?;
            Ok(stream)
        };
        let stream = open().map_err(|error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => Problem::Exists,
            _ => Problem::Unwritable(error),
        });
        let mut writer = Self {
            path: path.into(),
            stream: stream.map_err(at(path))?,
        };
        writer.line(&Versioned {
            format: FORMAT.into(),
            version: VERSION,
            header,
        })?;
        Ok(writer)
    }

    pub fn write(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.line(snapshot)
    }

    fn line(&mut self, value: &impl Serialize) -> Result<(), Error> {
        let mut write = || {
            let mut line = serde_json::to_vec(value)?;
            line.push(b'\n');
            self.stream.write_all(&line)?;
            self.stream.flush()
        };
        write().map_err(Problem::Unwritable).map_err(at(&self.path))
    }

    pub fn finish(self) -> Result<(), Error> {
        let synced = self.stream.finish().and_then(|file| file.sync_all());
        synced.map_err(Problem::Unwritable).map_err(at(&self.path))
    }
}

pub struct Reader {
    pub header: Header,
    path: PathBuf,
    lines: Lines,
    snapshots: u64,
    at: Duration,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            let stream = File::open(path)
                .and_then(zstd::Decoder::new)
                .map_err(Problem::Unreadable)?;
            let mut lines = Lines {
                stream: BufReader::with_capacity(1 << 17, stream),
                line: Vec::new(),
            };
            let first: Versioned<serde_json::Value> = match lines.next() {
                Ok(Some(first)) => first,
                Ok(None) => return Err(Problem::Foreign("it is empty".into())),
                Err(error) if error.raw_os_error().is_some() => {
                    return Err(Problem::Unreadable(error));
                }
                Err(error) => return Err(Problem::Foreign(format!("no whole header: {error}"))),
            };
            if first.format != FORMAT {
                return Err(Problem::Foreign("it names another format".into()));
            }
            if first.version != VERSION {
                return Err(Problem::Version(first.version));
            }
            let header = serde_json::from_value(first.header)
                .map_err(|e| Problem::Foreign(e.to_string()))?;
            Ok(Self {
                header,
                path: path.into(),
                lines,
                snapshots: 0,
                at: Duration::ZERO,
            })
        };
        open().map_err(at(path))
    }

    /// The next snapshot, or `None` at the proper end.
    pub fn read(&mut self) -> Result<Option<Snapshot>, Error> {
        let snapshot = self.lines.next::<Snapshot>().map_err(|cause| {
            let Self { snapshots, at, .. } = *self;
            match cause.kind() {
                io::ErrorKind::UnexpectedEof => Problem::Truncated { snapshots, at },
                _ => Problem::Damaged {
                    snapshots,
                    at,
                    cause,
                },
            }
        });
        let snapshot = snapshot.map_err(at(&self.path))?;
        if let Some(snapshot) = &snapshot {
            self.snapshots += 1;
            self.at = snapshot.at;
        }
        Ok(snapshot)
    }
}

struct Lines {
    stream: BufReader<zstd::Decoder<'static, BufReader<File>>>,
    line: Vec<u8>,
}

impl Lines {
    fn next<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        self.line.clear();
        match self
            .stream
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut self.line)? as u64
        {
            0 => Ok(None),
            MAX_LINE_BYTES => Err(io::Error::other(format!(
                "a line is over {} MiB",
                MAX_LINE_BYTES >> 20
            ))),
            _ => serde_json::from_slice(&self.line)
                .map(Some)
                .map_err(io::Error::other),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::snapshot::Burst;

    fn snapshots() -> Vec<Snapshot> {
        let snapshot = |second| Snapshot {
            at: Duration::from_secs(second),
            bursts: vec![Burst {
                pid: second as u32,
                ..Burst::default()
            }],
            ..Snapshot::default()
        };
        (1..=20).map(snapshot).collect()
    }

    fn header() -> Header {
        Header {
            architecture: "x86_64".into(),
            model_version: "1".into(),
            policy: Policy::default(),
            continuous: false,
        }
    }

    fn record(path: &Path) -> Vec<u8> {
        let mut writer = Writer::create(path, &header()).unwrap();
        snapshots()
            .iter()
            .for_each(|snapshot| writer.write(snapshot).unwrap());
        writer.finish().unwrap();
        fs::read(path).unwrap()
    }

    fn read_all(path: &Path) -> (Vec<Snapshot>, Result<(), Error>) {
        let mut read = Vec::new();
        let result = Reader::open(path).and_then(|mut reader| {
            while let Some(snapshot) = reader.read()? {
                read.push(snapshot);
            }
            Ok(())
        });
        (read, result)
    }

    #[test]
    fn what_is_written_is_read_back_and_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("r");
        record(&path);
        assert!(
            Writer::create(&path, &header())
                .err()
                .unwrap()
                .to_string()
                .contains("exists already")
        );
        assert_eq!(Reader::open(&path).unwrap().header, header());
        let (read, result) = read_all(&path);
        assert_eq!((read, result.is_ok()), (snapshots(), true));
    }

    #[test]
    fn a_cut_at_any_byte_yields_what_is_whole_and_says_where_it_ends() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("r");
        let bytes = record(&path);
        let mut counts = Vec::new();
        for length in 0..bytes.len() {
            fs::write(&path, &bytes[..length]).unwrap();
            let (read, result) = read_all(&path);
            assert_eq!(read, snapshots()[..read.len()]);
            let error = result.unwrap_err();
            if !read.is_empty() {
                assert!(error.is_truncation(), "{error}");
                assert!(
                    error
                        .to_string()
                        .contains(&format!("{0} whole snapshots, {0}.0 s in", read.len()))
                );
            }
            counts.push(read.len());
        }
        counts.dedup();
        assert_eq!(counts, (0..=20).collect::<Vec<_>>());
    }

    #[test]
    fn a_changed_byte_is_never_read_as_something_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("r");
        let bytes = record(&path);
        for position in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[position] ^= 1;
            fs::write(&path, changed).unwrap();
            let (read, result) = read_all(&path);
            assert!(result.is_err() || read == snapshots(), "byte {position}");
        }
    }

    #[test]
    fn a_later_version_and_an_endless_line_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("r");
        let later = br#"{"format":"minerguard-recording","version":2}"#.to_vec();
        for (text, message) in [(later, "version 2"), (vec![b' '; 9 << 20], "over 8 MiB")] {
            fs::write(&path, zstd::encode_all(&text[..], 1).unwrap()).unwrap();
            assert!(read_all(&path).1.unwrap_err().to_string().contains(message));
        }
    }
}
