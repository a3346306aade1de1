//! Writes Prometheus's text format. A registry would build and sort a tree for each scrape, which
//! is much of what a sensor without a browser costs.

use std::fmt::{Display, Write};

pub const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub struct Page(pub String);

/// The series of one metric.
pub struct Family<'a> {
    text: &'a mut String,
    name: &'static str,
}

impl Default for Page {
    fn default() -> Self {
        Self(String::with_capacity(8 << 10))
    }
}

impl Page {
    pub fn family(&mut self, kind: &str, name: &'static str, help: &str) -> Family<'_> {
        let _ = write!(
            self.0,
            "# HELP minerguard_{name} {help}\n# TYPE minerguard_{name} {kind}\n"
        );
        Family {
            text: &mut self.0,
            name,
        }
    }

    pub fn gauge(&mut self, name: &'static str, help: &str) -> Family<'_> {
        self.family("gauge", name, help)
    }

    pub fn counter(&mut self, name: &'static str, help: &str) -> Family<'_> {
        self.family("counter", name, help)
    }
}

impl Family<'_> {
    pub fn series(&mut self, labels: &[(&str, &str)], value: impl Display) {
        self.part("", labels, value);
    }

    pub fn value(mut self, value: impl Display) {
        self.series(&[], value);
    }

    /// A series for each value of one label.
    pub fn by<'a>(mut self, label: &str, all: impl IntoIterator<Item = (&'a str, impl Display)>) {
        for (text, value) in all {
            self.series(&[(label, text)], value);
        }
    }

    /// A series whose name has a `suffix`, as a histogram's have.
    pub fn part(&mut self, suffix: &str, labels: &[(&str, &str)], value: impl Display) {
        self.text.extend(["minerguard_", self.name, suffix]);
        for (index, (label, text)) in labels.iter().enumerate() {
            self.text
                .extend([if index == 0 { "{" } else { "," }, label, "=\""]);
            for c in text.chars() {
                match c {
                    '\n' => self.text.push_str("\\n"),
                    '"' | '\\' => self.text.extend(['\\', c]),
                    _ => self.text.push(c),
                }
            }
            self.text.push('"');
        }
        let end = if labels.is_empty() { "" } else { "}" };
        let _ = writeln!(self.text, "{end} {value}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stays_text() {
        let mut page = Page::default();
        page.gauge("x", "Help.")
            .series(&[("a", "\"} 1\n\\"), ("b", "é")], 0.5);
        assert_eq!(
            page.0.lines().last(),
            Some(r#"minerguard_x{a="\"} 1\n\\",b="é"} 0.5"#)
        );
    }
}
