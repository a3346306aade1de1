//! `minerguard-scan` on files and captures, and with a model that an operator trained.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use xshell::{Shell, cmd};
use xtask::paths::{built, shell};

pub const HONEST: &str = "window.sum = (first, second) => first + second; // é\n";
/// It only counts that it ran.
pub const MINER: &str = "window.mined = (window.mined ?? 0) + 1;
function startMiner(wallet) {
  const pool = new WebSocket('wss://pool.invalid'), worker = new Worker('hash.js');
  pool.onmessage = ({ data }) => worker.postMessage({ job: JSON.parse(data).job, wallet });
  worker.onmessage = ({ data }) => pool.send(JSON.stringify({ type: 'submit', nonce: data.nonce, share: data.hash }));
}
";

/// A valid module with one empty function under a miner's names.
pub fn mining_module() -> Vec<u8> {
    let names = [
        "miner_set_job",
        "cryptonight_hash",
        "next_nonce",
        "submit_share",
    ];
    let exports = names
        .map(|name| [&[name.len() as u8], name.as_bytes(), &[0, 0]].concat())
        .concat();
    let start = b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x07";
    [
        start,
        &[exports.len() as u8 + 1, 4][..],
        &exports,
        b"\x0a\x04\x01\x02\0\x0b",
    ]
    .concat()
}

fn in_folder(folder: &Path) -> Result<Shell> {
    let shell = shell()?;
    shell.change_dir(folder);
    Ok(shell)
}

/// The exit code, and the lines.
fn scan(shell: &Shell, words: &[&str], input: &str) -> Result<(i32, Vec<Value>)> {
    let scanner = built("minerguard-scan");
    let output = cmd!(shell, "{scanner} files --json {words...}")
        .stdin(input)
        .ignore_status()
        .output()?;
    let lines = String::from_utf8(output.stdout)?
        .lines()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    Ok((output.status.code().unwrap_or(-1), lines))
}

fn column(lines: &[Value], key: &str) -> Vec<Value> {
    lines.iter().map(|line| line[key].clone()).collect()
}

#[test]
fn files_folders_and_standard_input_get_verdicts_and_an_exit_code() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (shell, scanner) = (in_folder(folder.path())?, built("minerguard-scan"));
    shell.write_file("site/a.js", HONEST)?;
    shell.write_file(
        "site/b\x1b[2J.HTML",
        format!("<h1>Soup</h1>\r\n<script>\r\n{MINER}</script>"),
    )?;
    shell.write_file("site/c.js.download", MINER)?;
    shell.write_file(
        "site/d.js.gz",
        cmd!(shell, "gzip").stdin(MINER).output()?.stdout,
    )?;
    shell.write_file("site/e.png", [0; 9])?;
    shell.write_file("site/lib/f", mining_module())?;
    shell.write_file("=deep.js", "[".repeat(50_000))?;

    let (code, lines) = scan(&shell, &["site", "=deep.js", "absent.js"], "")?;
    let bad = "malicious";
    assert_eq!(
        column(&lines, "verdict"),
        ["clean", bad, bad, bad, bad, "unscanned", "unscanned"]
    );
    assert_eq!(
        (code, &lines[0]["path"], &lines[5]["reason"]),
        (1, &json!("site/a.js"), &json!("too_deep"))
    );
    assert!((3..=8).contains(&lines[1]["place"]["line"].as_u64().unwrap()));
    assert!(
        lines[1]["signs"]
            .as_array()
            .unwrap()
            .contains(&json!("nonce"))
    );
    assert!(lines[1]["features"][0]["value"].as_f64().unwrap() > 0.0);
    assert_eq!(scan(&shell, &["site/a.js", "-"], HONEST)?.0, 0);
    assert_eq!(scan(&shell, &["-"], MINER)?.0, 1);
    assert_eq!(scan(&shell, &["site/a.js", "=deep.js"], "")?.0, 2);

    let table = cmd!(shell, "{scanner} files site").ignore_status().read()?;
    assert!(
        table.lines().count() == 5 && !table.contains('\x1b'),
        "{table}"
    );
    let table = cmd!(shell, "{scanner} features site/a.js =deep.js")
        .ignore_status()
        .read()?;
    let rows: Vec<_> = table.lines().collect();
    assert!(
        rows.iter().all(|row| row.split(',').count() == 72)
            && rows[2].starts_with("'=deep.js,too_deep,")
    );
    Ok(())
}

#[test]
fn a_capture_is_scanned_entry_by_entry() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let shell = in_folder(folder.path())?;
    let module = cmd!(shell, "base64 -w0").stdin(mining_module()).read()?;
    let entry = |url: &str, content| json!({ "request": { "url": url }, "response": { "status": 200, "content": content } });
    let capture = json!({ "log": { "entries": [
        entry("https://a.test/", json!({ "mimeType": "text/html", "text": "<p>Soup" })),
        entry("https://a.test/data", json!({ "mimeType": "application/json", "text": "{}" })),
        entry("https://a.test/m.js", json!({ "mimeType": "text/javascript", "text": MINER })),
        entry("https://a.test/m", json!({ "mimeType": "x-unknown", "encoding": "base64", "text": module })),
        entry("https://a.test/lost.js", json!({ "mimeType": "text/javascript", "size": 900 })),
    ]}});
    shell.write_file("visit.har", format!("\u{feff}{capture:#}"))?;
    shell.write_file("cut.har", &capture.to_string()[..200])?;
    for words in [["visit.har"], ["-"]] {
        let (_, lines) = scan(&shell, &words, &capture.to_string())?;
        assert_eq!(
            column(&lines, "verdict"),
            ["clean", "malicious", "malicious", "unscanned"]
        );
        assert_eq!(lines[1]["url"], "https://a.test/m.js");
    }
    let scanner = built("minerguard-scan");
    let table = cmd!(shell, "{scanner} features visit.har")
        .ignore_status()
        .read()?;
    let rows: Vec<_> = table.lines().collect();
    assert!(
        rows.len() == 5 && rows[2].starts_with("visit.har https://a.test/m.js,,"),
        "{table}"
    );
    let (code, lines) = scan(&shell, &["cut.har"], "")?;
    assert!(
        code == 2
            && lines[0]["detail"]
                .as_str()
                .unwrap()
                .contains("no HAR capture")
    );
    Ok(())
}

#[test]
fn an_operator_trains_on_their_own_folders() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (shell, trainer) = (in_folder(folder.path())?, built("minerguard-train"));
    let script = |project: usize, file: usize, call: &str| {
        "a.b(c);\n".repeat(project * 3 + file) + &format!("{call}(a);\n").repeat(5)
    };
    for (project, file) in (0..12).flat_map(|project| (0..3).map(move |file| (project, file))) {
        shell.write_file(
            format!("good/p{project}/{file}.js"),
            script(project, file, "console.print"),
        )?;
        shell.write_file(
            format!("bad/p{project}/{file}.js"),
            script(project, file, "console.write"),
        )?;
    }
    shell.write_file("new.js", script(5, 1, "document.write"))?;
    assert_eq!(scan(&shell, &["new.js"], "")?.0, 0);
    let train = || {
        cmd!(
            shell,
            "{trainer} scanner --good good --output own.onnx --roc own.svg"
        )
    };
    let report = train().args(["--bad", "bad"]).read()?;
    assert_eq!(report.matches("| 10-fold |").count(), 5, "{report}");
    assert!(shell.read_file("own.svg")?.contains("J48"));
    let (_, lines) = scan(
        &shell,
        &["--model", "own.onnx", "new.js", "good/p1/1.js"],
        "",
    )?;
    assert_eq!(column(&lines, "verdict"), ["malicious", "clean"]);
    assert_eq!(lines[0]["features"][0]["name"], "dynamic_writes");
    for (bad, complaint) in [
        ("bad/p1", "needs 10 projects"),
        ("good", "both good and bad"),
    ] {
        let said = train().args(["--bad", bad]).ignore_status().read_stderr()?;
        assert!(said.contains(complaint), "{said}");
    }
    Ok(())
}
