//! Finds and reads the files that are to be scanned.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use indicatif::ProgressBar;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{
    body::{Format, Kind, MAX_BYTES, Unscanned, read_whole},
    har::{self, Entry},
    read::Content,
    web::coding::Coding,
};

/// In a folder, files with these endings are passed over. No browser runs them as they are.
const INERT: &str = "avif bmp css csv eot flac gif ico jpeg jpg json less map md mp3 mp4 ogg otf pdf png scss ttf txt wav webm webp woff woff2";

/// Why a file has no verdict, and the system's own words for it if there are any.
pub type Problem = (Unscanned, Option<String>);

pub fn unreadable(error: impl ToString) -> Problem {
    (Unscanned::Unreadable, Some(error.to_string()))
}

/// What could not be listed has the reason.
pub type Listed = (PathBuf, Option<Problem>);

/// What came of a file, or of one entry in a capture.
pub struct Outcome<T> {
    pub path: PathBuf,
    /// The entry's.
    pub url: Option<String>,
    pub value: Result<T, Problem>,
}

impl<T> Outcome<T> {
    pub fn name(&self) -> String {
        name(&self.path.to_string_lossy(), self.url.as_deref())
    }
}

pub fn name(path: &str, url: Option<&str>) -> String {
    url.map_or_else(|| path.into(), |url| format!("{path} {url}"))
}

/// The files in some paths, in order.
#[derive(Default)]
pub struct Found {
    pub files: Vec<Listed>,
    pub passed_over: usize,
}

impl Found {
    /// A path that is no folder is taken whatever its name.
    pub fn in_paths(paths: &[impl AsRef<Path>]) -> Self {
        let mut found = Self::default();
        paths.iter().for_each(|path| found.add(path.as_ref()));
        found
    }

    fn add(&mut self, root: &Path) {
        if !root.is_dir() {
            return self.files.push((root.into(), None));
        }
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if !entry.file_type().is_file() || is_inert(entry.path()) => {
                    self.passed_over += 1
                }
                Ok(entry) => self.files.push((entry.into_path(), None)),
                // What it leads to has been walked already.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let cause = error.io_error().map(io::Error::to_string);
                    self.files.push((
                        error.path().unwrap_or(root).into(),
                        Some((Unscanned::Unreadable, cause)),
                    ));
                }
            }
        }
    }
}

/// The ending in small letters, and the compression that a further one names.
fn ending(path: &Path) -> (String, Option<Coding>) {
    let of = |path: &Path| {
        path.extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    let coding = match of(path).as_str() {
        "gz" => Coding::Gzip,
        "svgz" => return ("svg".into(), Some(Coding::Gzip)),
        "br" => Coding::Brotli,
        "zst" => Coding::Zstd,
        ending => return (ending.into(), None),
    };
    (of(&path.with_extension("")), Some(coding))
}

fn is_inert(path: &Path) -> bool {
    let (ending, _) = ending(path);
    INERT.split(' ').any(|it| it == ending)
}

/// `-` is standard input.
fn read(path: &Path) -> Result<(Vec<u8>, Kind), Problem> {
    let bytes = if path == "-" {
        read_whole(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| match file.metadata()?.len() as usize {
            length @ ..=MAX_BYTES => read_whole(file, length),
            _ => Ok(None),
        })
    };
    let mut bytes = bytes
        .map_err(unreadable)?
        .ok_or((Unscanned::TooLarge, None))?;
    let (ending, coding) = ending(path);
    if let Some(coding) = coding {
        bytes = coding.decode(&bytes).map_err(|reason| (reason, None))?;
    }
    let kind = match ending.as_str() {
        "js" | "mjs" | "cjs" => Kind::Script,
        "html" | "htm" | "xhtml" | "svg" | "php" => Kind::Page,
        _ => Kind::Unknown,
    };
    Ok((bytes, kind))
}

/// Has `look` read each file, or each body in it if it is a capture. They are read in parallel, and
/// stay in order.
pub fn bodies<T: Send>(
    files: &[Listed],
    progress: &ProgressBar,
    look: impl Fn(&[u8], Format) -> Result<T, Unscanned> + Sync,
) -> Vec<Outcome<T>> {
    let look = |bytes: &[u8], format| look(bytes, format).map_err(|reason| (reason, None));
    let file = |(path, problem): &Listed| {
        let outcome = |url, value| Outcome {
            path: path.clone(),
            url,
            value,
        };
        let entry = |entry: &Entry| {
            let value = entry
                .body()?
                .and_then(|(bytes, format)| look(&bytes, format));
            Some(outcome(Some(entry.request.url.clone()), value))
        };
        let mut outcomes = match problem.clone().map_or_else(|| open(path), Err) {
            Ok(Contents::Body(bytes, kind)) => vec![outcome(None, look(&bytes, kind.into()))],
            Ok(Contents::Capture(entries)) => entries.par_iter().filter_map(entry).collect(),
            Err(problem) => vec![outcome(None, Err(problem))],
        };
        if outcomes.is_empty() {
            let problem = unreadable("the capture holds no script, page or module");
            outcomes.push(outcome(None, Err(problem)));
        }
        progress.inc(1);
        outcomes
    };
    let files = files.par_iter().with_max_len(1);
    files.flat_map_iter(file).collect()
}

enum Contents {
    Body(Vec<u8>, Kind),
    Capture(Vec<Entry>),
}

fn open(path: &Path) -> Result<Contents, Problem> {
    let (ending, coding) = ending(path);
    let entries = if ending == "har" && coding.is_none() {
        har::open(path)
    } else {
        let (bytes, kind) = read(path)?;
        if ending != "har" && (kind != Kind::Unknown || !har::is_capture(&bytes)) {
            return Ok(Contents::Body(bytes, kind));
        }
        har::parse(&bytes)
    };
    let entries = entries.map_err(|error| unreadable(format!("{error:#}")));
    entries.map(Contents::Capture)
}

pub fn features(files: &[Listed], progress: &ProgressBar) -> Vec<Outcome<Vec<f32>>> {
    bodies(files, progress, |bytes, format| {
        Ok(Content::of(bytes, format)?.read()?.features())
    })
}
