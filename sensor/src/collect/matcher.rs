//! Recognises renderers by the structure of their command line, wherever they are installed.

use serde::Deserialize;

/// A process is a renderer of `browser` if every condition that is given holds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Matcher(Unchecked);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Unchecked {
    browser: String,
    program: Option<String>,
    first_argument: Option<String>,
    last_argument: Option<String>,
    argument_prefix: Option<String>,
}

impl TryFrom<Unchecked> for Matcher {
    type Error = &'static str;

    fn try_from(rule: Unchecked) -> Result<Self, Self::Error> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let conditions = [
            &rule.program,
            &rule.first_argument,
            &rule.last_argument,
            &rule.argument_prefix,
        ];
        if !(1..=32).contains(&rule.browser.len()) || !rule.browser.chars().all(plain) {
            Err("`browser` must be 1 to 32 letters, digits, `-`, `_` or `.`")
        } else if conditions.iter().all(|condition| condition.is_none()) {
            Err(
                "this would match every process; give `program`, `first-argument`, \
                 `last-argument` or `argument-prefix`",
            )
        } else if conditions
            .iter()
            .any(|condition| condition.as_deref() == Some(""))
        {
            Err("a condition is empty; give it a value or remove it")
        } else if rule
            .program
            .as_ref()
            .is_some_and(|program| program.contains('/'))
        {
            Err("`program` is a file name without its folder")
        } else {
            Ok(Self(rule))
        }
    }
}

impl Matcher {
    /// The more specific ones come first.
    pub fn built_in() -> Vec<Self> {
        let text = |text: &str| Some(text.to_owned());
        let rule = |browser: &str| Unchecked {
            browser: browser.into(),
            ..Unchecked::default()
        };
        let chromium = |browser| Unchecked {
            first_argument: text("--type=renderer"),
            ..rule(browser)
        };
        [
            Unchecked {
                argument_prefix: text("--app-path="),
                ..chromium("electron")
            },
            Unchecked {
                program: text("chrome"),
                ..chromium("chrome")
            },
            Unchecked {
                program: text("msedge"),
                ..chromium("edge")
            },
            Unchecked {
                program: text("brave"),
                ..chromium("brave")
            },
            chromium("chromium"),
            Unchecked {
                first_argument: text("-contentproc"),
                last_argument: text("tab"),
                ..rule("firefox")
            },
            Unchecked {
                program: text("WebKitWebProcess"),
                ..rule("webkit")
            },
            Unchecked {
                program: text("WPEWebProcess"),
                ..rule("webkit")
            },
        ]
        .map(Self)
        .into()
    }

    pub fn browser(&self) -> &str {
        &self.0.browser
    }

    pub fn matches(&self, command: &CommandLine) -> bool {
        let is = |wanted: &Option<String>, actual: Option<&String>| {
            wanted.is_none() || wanted.as_ref() == actual
        };
        let Self(rule) = self;
        is(&rule.program, Some(&command.program))
            && is(&rule.first_argument, command.arguments.first())
            && is(&rule.last_argument, command.arguments.last())
            && (rule.argument_prefix.as_ref()).is_none_or(|prefix| command.has_prefix(prefix))
    }
}

/// A command line can hold URLs, so it is matched and dropped, never logged.
pub struct CommandLine {
    /// Without its folder.
    program: String,
    arguments: Vec<String>,
}

impl CommandLine {
    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.arguments.iter().any(|it| it.starts_with(prefix))
    }

    /// Reads the text of `/proc/PID/cmdline`. Browsers overwrite it with a single string of words,
    /// and then only the `executable`'s path tells whether a space is part of the program's name.
    pub fn parse(text: &str, executable: impl FnOnce() -> Option<String>) -> Self {
        let text = text.trim_end_matches('\0');
        let (path, arguments) = match text.split_once('\0') {
            Some((path, arguments)) => (path, arguments.split('\0').map(String::from).collect()),
            None => {
                let executable = executable().unwrap_or_default();
                let known = executable.strip_suffix(" (deleted)").unwrap_or(&executable);
                let known_length = if text.starts_with(known) {
                    known.len()
                } else {
                    0
                };
                let end = text[known_length..]
                    .find(' ')
                    .map_or(text.len(), |at| known_length + at);
                (
                    &text[..end],
                    text[end..].split_whitespace().map(String::from).collect(),
                )
            }
        };
        Self {
            program: path.rsplit('/').next().unwrap_or(path).into(),
            arguments,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn browser(text: &str, executable: &str) -> Option<String> {
        let command = CommandLine::parse(text, || Some(executable.into()));
        Matcher::built_in()
            .iter()
            .find(|m| m.matches(&command))
            .map(|m| m.browser().into())
    }

    #[test]
    fn renderers_are_found_in_both_forms_wherever_they_are_installed() {
        let renderer = "--type=renderer\0--lang=en-US";
        let tab = "-contentproc\0-isForBrowser\0-parentPid\x0012\x007\0tab";
        for (path, arguments, name) in [
            ("/usr/lib/chromium/chromium", renderer, "chromium"),
            ("/opt/google/chrome/chrome", renderer, "chrome"),
            ("/opt/microsoft/msedge/msedge", renderer, "edge"),
            ("/app/brave/brave", renderer, "brave"),
            (
                "/snap/chromium/3002/usr/lib/chromium-browser/chrome",
                renderer,
                "chrome",
            ),
            ("/home/u/chrome-headless-shell", renderer, "chromium"),
            (
                "/opt/Some App/some app",
                "--type=renderer\0--app-path=/opt/app.asar",
                "electron",
            ),
            ("/usr/lib/firefox-esr/firefox-esr", tab, "firefox"),
            ("/snap/firefox/5437/usr/lib/firefox/firefox", tab, "firefox"),
            ("/app/lib/librewolf/librewolf", tab, "firefox"),
            (
                "/usr/libexec/webkitgtk-6.0/WebKitWebProcess",
                "13\x0021",
                "webkit",
            ),
        ] {
            let separate = format!("{path}\0{arguments}\0");
            let joined = format!(
                "{}\0\0\0",
                separate.trim_end_matches('\0').replace('\0', " ")
            );
            assert_eq!(browser(&separate, path).as_deref(), Some(name), "{path}");
            assert_eq!(browser(&joined, path).as_deref(), Some(name), "{path}");
            let upgraded = format!("{path} (deleted)");
            assert_eq!(browser(&joined, &upgraded).as_deref(), Some(name), "{path}");
        }
    }

    #[test]
    fn a_renderer_that_was_started_through_proc_self_exe_is_found() {
        let text = "/proc/self/exe --type=renderer --app-path=/opt/Some App/app.asar";
        assert_eq!(
            browser(text, "/opt/Some App/app").as_deref(),
            Some("electron")
        );
    }

    #[test]
    fn other_processes_of_a_browser_are_passed_over() {
        for text in [
            "/usr/bin/chromium\0http://a.test/?--type=renderer\0",
            "/usr/bin/chromium http://a.test/ --type=renderer",
            "/usr/bin/chromium --app=data:, --type=renderer",
            "/usr/bin/chromium --type=zygote",
            "/usr/bin/firefox\0-contentproc\0-parentPid\x0012\0socket\0",
            "/usr/bin/firefox\0--search\0tab\0",
            "bwrap\0--args\x0030\0--\0/usr/libexec/WebKitWebProcess\0",
            "",
        ] {
            assert_eq!(browser(text, "/usr/bin/chromium"), None, "{text}");
        }
    }
}
