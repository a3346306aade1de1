//! `minerguard doctor`: learns what works by trying it.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use minerguard_common::site_list::Text;

use super::{flags, printable};
use crate::{
    collect::{self, Collector, Scope, Source},
    report::{
        control::{client, server},
        http::access::Access,
        listener,
    },
    sensor::check_model,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: flags::Service,
}

pub fn main(args: Args) -> Result<()> {
    let (config, config_error) = match args.flags.file.load() {
        Ok(config) => (config, None),
        Err(error) => (Default::default(), Some(error)),
    };
    let config = args.flags.over(config);
    let mut checks = vec![Source::required("config", config_error)];
    let mut found = None;
    match Collector::start(Scope {
        matchers: config.matchers(),
        only: Vec::new(),
    }) {
        Ok(mut collector) => {
            let snapshot = collector.snapshot();
            checks.push(Source::required("probes", snapshot.as_ref().err()));
            checks.extend(collector.health().sources);
            found = snapshot.ok().map(|snapshot| snapshot.found.len());
        }
        Err(fault) => {
            checks.push(Source::required("probes", Some(&fault)));
            checks.extend(collect::optional_sources());
        }
    }
    let model = config
        .load_model()
        .and_then(|model| check_model(&config, &model, &checks));
    checks.insert(1, Source::required("model", model.err()));
    checks.push(Source::required(
        "action",
        config.responses().action.check().err(),
    ));
    checks.push(Source::required(
        "allow_list",
        Text::read(&config.allow_list()).err(),
    ));
    let state_dir = config.state_dir();
    checks.push(Source::required(
        "state_folder",
        server::check_folder(state_dir).err(),
    ));
    let port = match listener::bind(config.listen()) {
        Err(error) if is_taken(&error) && client::status(state_dir).is_ok() => None,
        bound => bound.err(),
    };
    checks.push(Source::required("port", port));
    checks.push(Source::required("http_access", Access::read(&config).err()));
    if let Some(path) = &config.fleet_list {
        checks.push(Source::optional(
            "fleet_list",
            Text::read_delivered(path).err(),
        ));
    }

    let mut out = io::stdout().lock();
    for check in &checks {
        writeln!(out, "{}", describe(check))?;
    }
    ensure!(
        !checks.iter().any(Source::blinds),
        "detection cannot work until the failures above are fixed"
    );
    writeln!(
        out,
        "\nDetection works. Renderers running now: {}.",
        found.unwrap_or(0)
    )?;
    Ok(())
}

fn is_taken(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::AddrInUse)
}

pub fn describe(source: &Source) -> String {
    let name = source.name.replace('_', " ");
    printable(&match (&source.problem, source.required) {
        (None, _) => format!("ok       {name}"),
        (Some(problem), true) => format!("FAILED   {name}: {problem}"),
        (Some(problem), false) => format!("missing  {name} (not needed for detection): {problem}"),
    })
}
