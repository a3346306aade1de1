//! Reads a CSV table, also after a spreadsheet has saved it: with another separator, decimal
//! commas, empty rows, or a title above the header.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord};

pub const SEPARATORS: &[u8] = b",;\t|";
/// How far into a file the header may end.
const MAX_PREAMBLE_BYTES: usize = 1 << 20;
const NOT_UTF8: &str = "is not UTF-8 text; save it as \"CSV UTF-8\"";

pub struct Table {
    /// In lower case, with `_` between words.
    pub columns: Vec<String>,
    /// Of the header, by which most rows are quickly told from it.
    initial: Option<u8>,
    reader: csv::Reader<Lines>,
    row: StringRecord,
    /// The decimal mark of the first number that had one, and its line.
    decimal_mark: Option<(char, u64)>,
}

/// Hands out one line at a time, and so knows the line of the last row. The CSV reader's own count
/// is from before any empty lines, and before the second half of a CRLF.
struct Lines {
    source: BufReader<Box<dyn Read>>,
    begun: u64,
    last_byte: u8,
}

impl Lines {
    fn new(source: impl Read + 'static) -> Self {
        Self {
            source: BufReader::new(Box::new(source)),
            begun: 0,
            last_byte: b'\n',
        }
    }

    /// With its ending, or the first half of a CRLF. It is empty at the end, and past `budget`.
    fn next(&mut self, budget: &mut usize) -> Result<String> {
        let (mut line, mut part) = (Vec::new(), [0; 1024]);
        while *budget > 0 && !matches!(line.last(), Some(b'\r' | b'\n')) {
            match self.read(&mut part)? {
                0 => break,
                length => {
                    line.extend(&part[..length]);
                    *budget = budget.saturating_sub(length);
                }
            }
        }
        String::from_utf8(line).map_err(|_| anyhow!("it {NOT_UTF8}"))
    }
}

impl Read for Lines {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let ready = self.source.fill_buf()?;
        let end = memchr::memchr2(b'\r', b'\n', ready).map_or(ready.len(), |it| it + 1);
        let part = &ready[..end.min(out.len())];
        if let Some((&first, &last)) = part.first().zip(part.last()) {
            self.begun +=
                u64::from(self.last_byte == b'\n' || self.last_byte == b'\r' && first != b'\n');
            self.last_byte = last;
        }
        let length = part.len();
        self.source.read(&mut out[..length])
    }
}

fn reader<R: Read>(separator: u8, source: R) -> csv::Reader<R> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
}

fn initial(text: &str) -> Option<u8> {
    let first = text.bytes().find(u8::is_ascii_alphanumeric);
    first.map(|it| it.to_ascii_lowercase())
}

fn column_names(row: &StringRecord) -> Vec<String> {
    row.iter()
        .map(|name| {
            name.trim_start_matches('\u{feff}')
                .trim()
                .to_lowercase()
                .replace([' ', '-'], "_")
        })
        .collect()
}

impl Table {
    /// The header is the first line that has every one of the `required` columns. `-` is standard
    /// input.
    pub fn open(path: &Path, required: &[&str], remedy: &str) -> Result<Self> {
        if path == Path::new("-") {
            return Self::read(io::stdin(), required, remedy);
        }
        Self::read(File::open(path)?, required, remedy)
    }

    pub fn read(source: impl Read + 'static, required: &[&str], remedy: &str) -> Result<Self> {
        let (mut lines, mut budget) = (Lines::new(source), MAX_PREAMBLE_BYTES);
        loop {
            let line = lines.next(&mut budget)?;
            ensure!(
                !line.is_empty(),
                "no header row has the columns {}; {remedy}",
                required.join(", ")
            );
            let headers = SEPARATORS.iter().filter_map(|&separator| {
                let names = reader(separator, line.as_bytes()).records().next()?.ok()?;
                Some((separator, column_names(&names)))
            });
            let has_all = |columns: &[String]| {
                required
                    .iter()
                    .all(|name| columns.iter().any(|it| it == name))
            };
            if let Some((separator, columns)) = headers
                .filter(|it| has_all(&it.1))
                .max_by_key(|it| it.1.len())
            {
                return Ok(Self::of(lines, separator, columns));
            }
        }
    }

    /// For rows with no header above them.
    pub fn headless(source: impl Read + 'static, separator: u8, columns: Vec<String>) -> Self {
        Self::of(Lines::new(source), separator, columns)
    }

    fn of(lines: Lines, separator: u8, columns: Vec<String>) -> Self {
        Self {
            initial: initial(&columns.concat()),
            columns,
            reader: reader(separator, lines),
            row: StringRecord::new(),
            decimal_mark: None,
        }
    }

    /// The first of `names` that the table has.
    pub fn any_column(&self, names: &[&str]) -> Result<Option<usize>> {
        let name = names
            .iter()
            .find(|&name| self.columns.iter().any(|it| it == name));
        name.map(|name| self.column(name)).transpose()
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        let mut positions =
            (0..self.columns.len()).filter(|&position| self.columns[position] == name);
        let position = positions
            .next()
            .with_context(|| format!("it has no column {name:?}"))?;
        ensure!(
            positions.next().is_none(),
            "it has two columns named {name:?}"
        );
        Ok(position)
    }

    /// Moves to the next row that holds data. Tables that were joined repeat their header.
    pub fn advance(&mut self) -> Result<bool> {
        while self.next_record()? {
            let is_header = initial(self.row.as_slice()) == self.initial
                && column_names(&self.row) == self.columns;
            if is_header || self.row.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let overflows = self
                .row
                .iter()
                .skip(self.columns.len())
                .any(|cell| !cell.trim().is_empty());
            ensure!(
                !overflows,
                "line {} has more cells than the header",
                self.line()
            );
            return Ok(true);
        }
        Ok(false)
    }

    fn next_record(&mut self) -> Result<bool> {
        let read = self.reader.read_record(&mut self.row);
        read.map_err(|error| match error.kind() {
            csv::ErrorKind::Utf8 { .. } => anyhow!("line {} {NOT_UTF8}", self.line()),
            _ => error.into(),
        })
    }

    pub fn line(&self) -> u64 {
        self.reader.get_ref().begun
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        self.row.get(column).map(str::trim).with_context(|| {
            format!(
                "line {} ends before {:?}",
                self.line(),
                self.columns[column]
            )
        })
    }

    /// `None` for an empty cell.
    pub fn number(&mut self, column: usize) -> Result<Option<f64>> {
        let (text, line) = (self.text(column)?, self.line());
        if text.is_empty() {
            return Ok(None);
        }
        let mark = text.chars().find(|c| matches!(c, '.' | ','));
        let parsed = if mark == Some(',') {
            text.replace(',', ".").parse()
        } else {
            text.parse()
        };
        let Some(number) = parsed
            .ok()
            .filter(|number| (0.0..=f64::from(f32::MAX)).contains(number))
        else {
            bail!(
                "line {line}: {text:?} in {:?} is not a plain number of at least zero",
                self.columns[column]
            );
        };
        match (mark, self.decimal_mark) {
            (Some(mark), Some((first, first_line))) if mark != first => bail!(
                "line {line}: {text:?} has `{mark}` and line {first_line} has `{first}`, so the \
                 decimal mark is ambiguous; save the table without thousands separators"
            ),
            (Some(mark), None) => self.decimal_mark = Some((mark, line)),
            _ => {}
        }
        Ok(Some(number))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn rows_have_the_line_numbers_that_an_editor_shows() -> Result<()> {
        for ending in ["\n", "\r\n", "\r"] {
            let text = ["Title", "", "a,b", "1,2", "", "", "3,4", "5,6"].join(ending);
            let (mut table, mut lines) = (Table::read(Cursor::new(text), &["a"], "")?, Vec::new());
            while table.advance()? {
                lines.push(table.line());
            }
            assert_eq!(lines, [4, 7, 8], "{ending:?}");
        }
        Ok(())
    }
}
