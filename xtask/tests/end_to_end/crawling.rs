//! The crawler on a real site.

use anyhow::Result;
use serde_json::Value;
use xtask::paths::built;

use super::intercepting::{get, intercept, island};

#[test]
fn a_crawl_finds_the_guilty_file_politely_and_fills_the_cache() -> Result<()> {
    let island = island()?;
    for (name, contents) in [
        ("robots.txt", "User-agent: *\nDisallow: /private"),
        (
            "start.html",
            "<a href=one.html#top><a href=private.html><a href=gone.html><a href=//other.test/><a href=/away?redirect=//cdn.test/><script src=//inside.test/honest.js></script>",
        ),
        (
            "one.html",
            "<a href=two.html><a href=start.html><script src=honest.js?encoding=br></script>",
        ),
        (
            "two.html",
            "<a href=three.html><script src=//cdn.test/loader.js></script>",
        ),
        (
            "loader.js",
            "import './miner.js'; console.log('no-such.js')",
        ),
    ] {
        island.publish(name, contents)?;
    }
    let crawl = [
        "site",
        "site[.]test/start.html",
        "--json",
        "--delay",
        "1ms",
        "--state-dir",
        "state",
    ];
    let output = island
        .command(built("minerguard-scan"))
        .args(crawl)
        .output()?;
    let lines: Vec<Value> = String::from_utf8(output.stdout)?
        .lines()
        .map(|it| it.parse().unwrap())
        .collect();
    let lines: Vec<_> = lines
        .iter()
        .map(|it| format!("{} {}", it["verdict"], it["path"]).replace('"', ""))
        .collect();
    assert_eq!(
        lines,
        [
            "clean https://site.test/start.html",
            "unscanned https://inside.test/honest.js",
            "clean https://site.test/one.html",
            "clean https://site.test/honest.js?encoding=br",
            "clean https://site.test/two.html",
            "clean https://cdn.test/loader.js",
            "malicious https://cdn.test/miner.js",
        ]
    );
    assert_eq!(output.status.code(), Some(1));
    let asked = format!("{:?}", island.requests());
    assert!(
        !["private.html", "three.html", "inside.test", "\"/\""]
            .iter()
            .any(|it| asked.contains(it)),
        "{asked}"
    );

    let _proxy = intercept(&island, &["--mode", "block"])?;
    assert_eq!(
        get(&mut island.curl("script", "https://site.test/miner.js?encoding=gzip"))?.0,
        403
    );
    assert_eq!(island.metric("cache_hits_total")?, 1.0);
    Ok(())
}
