//! `minerguard incidents`: the store's incidents, as a table, JSON or CSV.

use std::{io, path::Path};

use anyhow::{Context, Result};
use minerguard_common::site::{Origin, joined};

use super::{flags, text};
use crate::store::{Incident, Moment, Standing, Store};

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON object for each, one on a line
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    place: flags::Place,
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only this incident; may be repeated
    #[arg(long)]
    id: Vec<String>,
    /// Only those seen since then: a time ago such as 7d, or in UTC, 2027-01-31 or 2027-01-31T08:00:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Moment>,
    /// Only those confirmed before then
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Moment>,
    /// Only this origin, or every origin of this host
    #[arg(long, value_parser = site)]
    site: Option<SiteFilter>,
    /// Only this user's, by name or number
    #[arg(long)]
    user: Option<String>,
    /// Only this browser's
    #[arg(long)]
    browser: Option<String>,
    /// Only those in this state
    #[arg(long)]
    state: Option<Standing>,
}

#[derive(Clone)]
enum SiteFilter {
    Origin(Origin),
    Host(String),
}

fn site(text: &str) -> Result<SiteFilter> {
    let origin: Origin = text.parse()?;
    // The colons of an IPv6 address are within brackets.
    let is_exact =
        text.rsplit(']').next().is_some_and(|end| end.contains(':')) || text.contains("://");
    Ok(if is_exact {
        SiteFilter::Origin(origin)
    } else {
        SiteFilter::Host(origin.host().into())
    })
}

fn moment(text: &str) -> Result<Moment> {
    if let Ok(ago) = humantime::parse_duration(text) {
        return Ok(Moment::now().minus(ago));
    }
    let midnight = if text.contains(':') { "" } else { "T00:00:00" };
    let time = humantime::parse_rfc3339_weak(&format!("{text}{midnight}")).ok();
    time.map(Moment::from)
        .context("give a time ago such as 7d, or in UTC, 2027-01-31 or 2027-01-31T08:00:00")
}

impl Filter {
    pub fn select(&self, state_dir: &Path) -> Result<Vec<Incident>> {
        let mut incidents = Store::read(state_dir, Store::incidents)?;
        incidents.retain(|incident| self.matches(incident));
        Ok(incidents)
    }

    fn matches(&self, it: &Incident) -> bool {
        let shows = |site: &SiteFilter| match site {
            SiteFilter::Origin(origin) => it.origins.contains(origin),
            SiteFilter::Host(host) => it.origins.iter().any(|origin| origin.host() == host),
        };
        let is_user = |user: &String| it.user.as_ref() == Some(user) || *user == it.uid.to_string();
        (self.id.is_empty() || self.id.contains(&it.id))
            && self.since.is_none_or(|since| it.last_seen >= since)
            && self.until.is_none_or(|until| it.confirmed_at < until)
            && self.site.as_ref().is_none_or(shows)
            && self.user.as_ref().is_none_or(is_user)
            && self
                .browser
                .as_ref()
                .is_none_or(|name| name.eq_ignore_ascii_case(&it.browser))
            && self.state.is_none_or(|state| state == it.state)
    }
}

pub fn main(args: Args) -> Result<()> {
    let incidents = args.filter.select(&args.place.state_dir()?)?;
    if args.json {
        Ok(text::json_lines(&incidents)?)
    } else if args.csv {
        let mut out = csv::Writer::from_writer(io::stdout().lock());
        out.write_record(cells(&Incident::default()).map(|(title, _)| title))?;
        for incident in &incidents {
            out.write_record(cells(incident).map(|(_, cell)| text::inert(&cell)))?;
        }
        Ok(out.flush()?)
    } else {
        let titles = [
            "INCIDENT",
            "CONFIRMED",
            "STATE",
            "USER",
            "BROWSER",
            "PID",
            "CPU",
            "ACTIONS",
            "SITE",
        ];
        Ok(text::table(titles, incidents.iter().map(row))?)
    }
}

/// What was done about it, each kind once.
fn actions(incident: &Incident) -> String {
    let mut kinds = Vec::new();
    for action in incident.actions.iter().map(|step| step.action.as_str()) {
        if !["confirmed", "cleared", "ended"].contains(&action) && !kinds.contains(&action) {
            kinds.push(action);
        }
    }
    kinds.join(" ")
}

fn cells(it: &Incident) -> [(&'static str, String); 17] {
    let pod = it
        .pod
        .as_ref()
        .map(|pod| match (&pod.namespace, &pod.name) {
            (Some(namespace), Some(name)) => format!("{namespace}/{name}"),
            _ => pod.uid.clone(),
        });
    [
        ("id", it.id.clone()),
        ("state", <&str>::from(it.state).into()),
        ("confirmed_at", it.confirmed_at.to_string()),
        ("last_seen", it.last_seen.to_string()),
        ("pid", it.pid.to_string()),
        ("uid", it.uid.to_string()),
        ("user", it.user.clone().unwrap_or_default()),
        ("browser", it.browser.clone()),
        ("unit", it.unit.clone().unwrap_or_default()),
        ("container", it.container.clone().unwrap_or_default()),
        ("origins", joined(&it.origins, " ")),
        ("cpu_seconds", it.cpu_seconds.to_string()),
        ("score", it.score.map_or_default(|score| score.to_string())),
        ("model_version", it.model_version.clone()),
        ("actions", actions(it)),
        ("basis", <&str>::from(it.basis).into()),
        ("pod", pod.unwrap_or_default()),
    ]
}

fn row(it: &Incident) -> [String; 9] {
    let or = |text: String, instead: &str| {
        if text.is_empty() {
            instead.into()
        } else {
            text
        }
    };
    [
        it.id.clone(),
        it.confirmed_at.to_string(),
        <&str>::from(it.state).into(),
        it.user.clone().unwrap_or_else(|| it.uid.to_string()),
        it.browser.clone(),
        it.pid.to_string(),
        format!("{:.0} s", it.cpu_seconds),
        or(actions(it), "-"),
        or(joined(&it.origins, " "), "unknown"),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_with_a_scheme_or_port_is_one_origin_and_a_bare_host_is_all_of_its() -> Result<()> {
        for (text, meant) in [
            ("a.test:8443", "https://a.test:8443"),
            ("http://a.test", "http://a.test"),
            ("[::1]:81", "https://[::1]:81"),
            ("A.test", "host a.test"),
            ("[::1]", "host [::1]"),
        ] {
            let read = match site(text)? {
                SiteFilter::Origin(origin) => origin.to_string(),
                SiteFilter::Host(host) => format!("host {host}"),
            };
            assert_eq!(read, meant);
        }
        Ok(())
    }
}
