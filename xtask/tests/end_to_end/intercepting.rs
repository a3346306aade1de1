//! The interceptor between real clients and a real site.

use std::{
    fs,
    io::Read,
    os::unix::fs::MetadataExt,
    process::{Command, Stdio},
};

use anyhow::Result;
use minerguard_lab::Engine;
use serde_json::{Value, json};
use xshell::cmd;
use xtask::{
    install,
    paths::{built, shell},
    rig::{Interceptor, Island},
};

use super::scanning::{HONEST, MINER, mining_module};

/// It reports what happened, and what the honest script and two WebSockets gave.
const PAGE: &str = r#"<!doctype html><title>A page</title>
<script src="honest.js?encoding=gzip"></script>
<script src="https://cdn.test/miner.js?encoding=br"></script>
<script src="miner.js?type=text/plain&chunked"></script>
<script type="module">
const echo = (url) => new Promise((done) => {
  const line = new WebSocket(url, ["first", "second"]);
  line.onopen = () => line.send("hello");
  line.onmessage = ({ data }) => done(`${line.protocol} ${data}`);
  line.onerror = () => done("failed");
});
const outcome = (promise) => promise.then(() => "loaded", () => "refused");
const stream = (await fetch("stream?type=text/plain")).body.getReader();
const first = new TextDecoder().decode((await stream.read()).value).trim();
fetch("report?" + new URLSearchParams({
  first,
  text: await (await fetch("honest.js" + (isSecureContext ? "?encoding=zstd" : ""))).text(),
  sum: window.sum?.(2, 3),
  mined: window.mined ?? 0,
  echo: await echo(location.origin.replace("http", "ws")),
  module: await outcome(fetch("miner.wasm?type=application/octet-stream").then((it) => it.arrayBuffer()).then(WebAssembly.compile)),
  local: await outcome(fetch(location.protocol + "//inside.test/honest.js")),
}));
</script>"#;

pub fn island() -> Result<Island> {
    let (island, shell) = (Island::new()?, shell()?);
    island.publish("index.html", PAGE)?;
    island.publish("honest.js", HONEST)?;
    island.publish(
        "honest.js.zstd",
        cmd!(shell, "zstd").stdin(HONEST).output()?.stdout,
    )?;
    island.publish("miner.js", MINER)?;
    island.publish("miner.wasm", mining_module())?;
    Ok(island)
}

pub fn intercept(island: &Island, flags: &[&str]) -> Result<Interceptor> {
    island.intercept(&built("minerguard-scan"), flags)
}

/// The status, and the body if all of it came.
pub fn get(command: &mut Command) -> Result<(u16, Option<Vec<u8>>)> {
    let output = command.output()?;
    Ok((
        String::from_utf8(output.stderr)?.parse()?,
        output.status.success().then_some(output.stdout),
    ))
}

fn events(proxy: &mut Interceptor) -> Result<Vec<Value>> {
    proxy.process.stop()?;
    Ok(proxy
        .process
        .stdout()
        .iter()
        .map(|line| line.parse())
        .collect::<Result<_, _>>()?)
}

#[test]
fn browsers_with_the_printed_policies_load_a_site_but_not_its_miner() -> Result<()> {
    let island = island()?;
    let mut number = 0;
    for (mode, mined, module) in [("alert", "2", "loaded"), ("block", "0", "refused")] {
        let mut proxy = intercept(&island, &["--mode", mode])?;
        island.apply_policies(&proxy)?;
        let schemes = if mode == "block" {
            &["https", "http"][..]
        } else {
            &["https"]
        };
        for engine in [Engine::Chromium, Engine::Firefox] {
            for scheme in schemes {
                let _browser = island.browse(engine, &format!("{scheme}://site.test/"))?;
                let expected = json!({
                    "first": "data: first", "text": HONEST, "sum": "5", "echo": "second hello",
                    "mined": mined, "module": module, "local": "refused",
                });
                assert_eq!(
                    island.report(number)?,
                    expected,
                    "{engine}, {scheme}, {mode}"
                );
                number += 1;
            }
        }
        assert!(island.metric(r#"upstream_failures_total{cause="local_address"}"#)? >= 2.0);
        let events = events(&mut proxy)?;
        assert!(
            events
                .iter()
                .all(|it| it["event"]["action"] == format!("{mode}ed")),
            "{events:?}"
        );
        let foreign = events
            .iter()
            .find(|it| it["url"]["domain"] == "cdn.test")
            .unwrap();
        assert_eq!(foreign["url"]["path"], "/miner.js");
        assert_eq!(
            foreign["minerguard"]["origins"],
            json!(["https://site.test"])
        );
        let printed = format!("{events:?}{}", proxy.process.stderr());
        for private in ["honest", "report", "encoding", "inside.test", "postMessage"] {
            assert!(!printed.contains(private), "{private} in {printed}");
        }
    }
    assert!(
        island
            .requests()
            .iter()
            .all(|it| !it.to_string().contains("inside.test\""))
    );
    Ok(())
}

#[test]
fn clean_traffic_passes_byte_for_byte() -> Result<()> {
    let island = island()?;
    let proxy = intercept(&island, &["--mode", "block"])?;
    assert_eq!(
        fs::metadata(proxy.state_dir.join("authority.key"))?.mode() & 0o777,
        0o600
    );
    for (site, version) in [
        ("https://site.test", "2.0"),
        ("https://site.test:8443", "1.1"),
        ("http://site.test", "1.1"),
    ] {
        for query in [
            "",
            "chunked",
            "encoding=gzip",
            "encoding=br&chunked",
            "encoding=zstd",
        ] {
            let url = format!("{site}/honest.js?{query}");
            let direct = island
                .command("curl")
                .args(["--silent", "--cacert", "root.pem", &url])
                .output()?
                .stdout;
            for protocol in ["--http2", "--http1.1"] {
                let mut curl = island.curl("script", &url);
                curl.args([protocol, "--header", "Accept-Encoding: gzip, dcz, br"]);
                assert_eq!(get(&mut curl)?, (200, Some(direct.clone())), "{url}");
            }
        }
        let mut post = island.curl("empty", &format!("{site}/echo?type=text/plain"));
        post.args([
            "--data-binary",
            "@www/index.html",
            "--header",
            "Cookie: a=1",
            "--header",
            "Cookie: b=2",
        ]);
        assert_eq!(get(&mut post)?, (200, Some(PAGE.into())));
        let [.., script, post] = &island.requests()[..] else {
            unreachable!()
        };
        assert_eq!(
            (&post["version"], &post["headers"]["cookie"]),
            (&json!(version), &json!("a=1; b=2"))
        );
        assert_eq!(script["headers"]["accept-encoding"], "gzip, br");
    }
    assert_eq!(island.metric(r#"bodies_total{verdict="clean"}"#)?, 30.0);
    assert_eq!(island.metric("cache_hits_total")?, 29.0);
    assert_eq!(island.metric("held_bytes")?, 0.0);

    let mut stream = island.curl("empty", "https://site.test/stream?type=text/event-stream");
    let mut stream = stream
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut first = [0; 13];
    stream.stdout.as_mut().unwrap().read_exact(&mut first)?;
    get(&mut island.curl("empty", "https://site.test/finish"))?;
    assert_eq!(
        [&first[..], &stream.wait_with_output()?.stdout].concat(),
        b"data: first\n\ndata: last\n\n"
    );

    let (shell, promtool) = (shell()?, install::promtool()?);
    Ok(cmd!(shell, "{promtool} check metrics")
        .stdin(island.metrics()?)
        .run()?)
}

#[test]
fn what_cannot_be_scanned_is_counted_and_in_block_mode_refused() -> Result<()> {
    let (island, shell) = (island()?, shell()?);
    let padding = cmd!(shell, "zstd")
        .stdin(vec![b' '; 64 << 20])
        .output()?
        .stdout;
    island.publish("bomb.js", "")?;
    island.publish("bomb.js.zstd", padding.repeat(200))?;
    island.publish("deep.js", "(".repeat(100_000) + MINER)?;
    island.publish("large.js", " ".repeat(128 << 20) + MINER)?;
    island.publish("odd.js", "")?;
    island.publish("odd.js.compress", MINER)?;
    let paths = [
        "bomb.js?encoding=zstd",
        "deep.js",
        "large.js",
        "large.js?chunked",
        "odd.js?encoding=compress",
    ];
    for (mode, status, blocked) in [("alert", 200, 0), ("block", 403, paths.len())] {
        let mut proxy = intercept(&island, &["--mode", mode])?;
        for path in paths {
            let (got, body) =
                get(&mut island.curl("script", &format!("https://site.test/{path}")))?;
            assert_eq!((got, body.is_some()), (status, true), "{path}");
            assert!(
                mode == "block"
                    || !path.starts_with("large")
                    || body.unwrap().ends_with(MINER.as_bytes())
            );
        }
        for (reason, count) in [("too_large", 3.0), ("too_deep", 1.0), ("undecodable", 1.0)] {
            assert_eq!(
                island.metric(&format!(r#"unscanned_total{{reason="{reason}"}}"#))?,
                count
            );
        }
        assert_eq!(island.metric(r#"bodies_total{verdict="clean"}"#)?, 0.0);
        let events = events(&mut proxy)?;
        assert_eq!(events.len(), blocked);
        assert!(events.iter().all(|it| it["url"]["path"].is_null()));
    }
    Ok(())
}

#[test]
fn bad_certificates_and_local_addresses_are_refused() -> Result<()> {
    let island = island()?;
    let mut proxy = intercept(&island, &[])?;
    for (site, status) in [
        ("https://site.test:9443", 502),
        ("https://other.test", 502),
        ("https://inside.test", 403),
        ("http://localhost", 403),
        ("http://127.0.0.1", 403),
        ("http://[::ffff:127.0.0.1]", 403),
        ("http://0.0.0.0", 403),
    ] {
        assert_eq!(
            get(&mut island.curl("script", &format!("{site}/honest.js")))?.0,
            status,
            "{site}"
        );
    }
    let mut astray = island.curl("script", "https://site.test/honest.js");
    assert_eq!(get(astray.args(["--header", "Host: inside.test"]))?.0, 421);
    assert_eq!(island.requests(), [] as [Value; 0]);
    assert_eq!(
        island.metric(r#"upstream_failures_total{cause="tls"}"#)?,
        2.0
    );
    proxy.process.stop()?;

    let _proxy = intercept(&island, &["--local", "Inside.Test"])?;
    assert_eq!(
        get(&mut island.curl("script", "https://inside.test/honest.js"))?.0,
        200
    );
    let open = island
        .command(built("minerguard-scan"))
        .args(["proxy", "--listen", "0.0.0.0:1"])
        .output()?;
    assert!(String::from_utf8(open.stderr)?.contains("must be on loopback"));
    Ok(())
}

#[test]
fn a_revoked_certificate_is_refused() -> Result<()> {
    let island = island()?;
    let _proxy = intercept(&island, &[])?;
    // Each twice, as the second connection resumes the first one's session.
    for (port, status) in [(9444, 502), (9445, 200), (9446, 200)].repeat(2) {
        let url = format!("https://site.test:{port}/honest.js?{port}");
        assert_eq!(get(&mut island.curl("script", &url))?.0, status, "{port}");
    }
    assert_eq!(
        island.metric(r#"upstream_failures_total{cause="tls"}"#)?,
        2.0
    );
    assert_eq!(island.metric("revocation_unchecked_total")?, 2.0);
    let asked = json!(island.requests()).to_string();
    let counts = ["root.crl", "lost.crl", r#""9444""#].map(|it| asked.matches(it).count());
    assert_eq!(counts, [1, 1, 0], "{asked}");
    Ok(())
}

#[test]
fn the_lists_are_honoured_and_followed() -> Result<()> {
    let island = island()?;
    fs::write(
        island.path("allow.txt"),
        "\u{feff}# A charity\r\nSite.test\r\n",
    )?;
    fs::write(island.path("private.txt"), "bank.test\ninside.test\n")?;
    let mut proxy = intercept(
        &island,
        &[
            "--mode",
            "block",
            "--allow-list",
            "allow.txt",
            "--no-inspect",
            "private.txt",
        ],
    )?;
    let from = |page: &str, url: &str| {
        anyhow::Ok(get(island.curl("script", url).args(["--referer", page]))?.0)
    };
    assert_eq!(
        from("https://site.test/", "https://cdn.test/miner.js")?,
        200
    );
    assert_eq!(
        from("https://other.test/", "https://site.test/miner.js")?,
        403
    );
    fs::write(island.path("allow.txt"), "")?;
    assert_eq!(
        from("https://site.test/", "https://cdn.test/miner.js")?,
        403
    );

    // Only the site's own root is trusted here, so the tunnel was not opened.
    let untouched = |site: &str| {
        get(island
            .curl("script", &format!("https://{site}/miner.js"))
            .args(["--cacert", "root.pem"]))
    };
    assert_eq!(untouched("bank.test")?, (200, Some(MINER.into())));
    assert_eq!(untouched("inside.test")?, (0, None));
    let actions: Vec<_> = events(&mut proxy)?
        .iter()
        .map(|it| it["event"]["action"].clone())
        .collect();
    assert_eq!(actions, ["allowed", "blocked", "blocked"]);
    Ok(())
}
