//! `minerguard export`: the feature table of recordings or incidents, one window a row.

use std::{io, path::PathBuf};

use anyhow::{Result, ensure};
use minerguard_models::Model;

use super::{each_snapshot, flags, incidents::Filter, text::inert};
use crate::{
    detect::{
        Detector,
        features::{Features, NAMES},
    },
    recording::Reader,
    snapshot::Pid,
    store::Store,
};

const LEADING: [&str; 8] = [
    "label",
    "family",
    "recording",
    "architecture",
    "browser",
    "pid",
    "seconds",
    "score",
];

#[derive(Clone, Copy, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Label {
    Mining,
    Honest,
}

#[derive(clap::Args)]
pub struct Args {
    /// Files made by `minerguard record`
    #[arg(required_unless_present = "incidents", conflicts_with_all = ["incidents", "Filter"])]
    recordings: Vec<PathBuf>,
    /// What the renderers were doing, for minerguard-train
    #[arg(long, value_enum)]
    label: Option<Label>,
    /// The algorithm or program; training keeps a family's rows together [default: the file's name, or the incident's]
    #[arg(long)]
    family: Option<String>,
    /// Fill the `score` column with this model [default: the built-in one]
    #[arg(long, env = "MINERGUARD_MODEL", value_name = "FILE")]
    model: Option<PathBuf>,
    /// Print glances in place of windows
    #[arg(long, hide = true)]
    glances: bool,
    /// Export the windows that led to stored incidents; needs root
    #[arg(long)]
    incidents: bool,
    #[command(flatten)]
    place: flags::Place,
    #[command(flatten, next_help_heading = "With --incidents")]
    filter: Filter,
}

pub fn main(args: Args) -> Result<()> {
    let model = Model::for_sensor(args.model.as_deref(), &NAMES)?;
    let mut table = Table {
        out: csv::WriterBuilder::new()
            .has_headers(false)
            .from_writer(io::stdout().lock()),
        source: None,
        args: &args,
    };
    for path in &args.recordings {
        let mut reader = Reader::open(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        table.begin(&name, &reader.header.architecture)?;
        let mut detector = Detector::new(reader.header.policy);
        each_snapshot(&mut reader, |snapshot| {
            let seconds = snapshot.at.as_millis() as f64 / 1000.0;
            let decision = detector.step(&snapshot, |features| model.score(&features.0));
            for window in if args.glances {
                decision.glances
            } else {
                decision.windows
            } {
                table.row(
                    (&window.browser, window.pid, Some(seconds)),
                    window.score,
                    &window.features,
                )?;
            }
            Ok(())
        })?;
    }
    if args.incidents {
        export_incidents(&args, &model, &mut table)?;
    }
    Ok(table.out.flush()?)
}

fn export_incidents(args: &Args, model: &Model, table: &mut Table<'_>) -> Result<()> {
    let state_dir = args.place.state_dir()?;
    let incidents = args.filter.select(&state_dir)?;
    ensure!(
        !incidents.is_empty(),
        "no incident matches; `minerguard incidents` lists them"
    );
    for incident in incidents {
        // One at a time, so that a slow reader of the table never keeps the sensor from writing.
        let Some(windows) = Store::read(&state_dir, |store| store.windows(&incident.id))? else {
            continue;
        };
        table.begin(&incident.id, &windows.architecture)?;
        for features in windows.bursts.iter().filter_map(Features::without_history) {
            table.row(
                (&incident.browser, incident.pid, None),
                model.score(&features.0),
                &features,
            )?;
        }
    }
    Ok(())
}

struct Table<'a> {
    out: csv::Writer<io::StdoutLock<'static>>,
    /// The first cells of each row.
    source: Option<[String; 4]>,
    args: &'a Args,
}

impl Table<'_> {
    fn begin(&mut self, name: &str, architecture: &str) -> Result<()> {
        let label = self.args.label.map_or_default(Into::into);
        let source = [
            label,
            self.args.family.as_deref().unwrap_or(name),
            name,
            architecture,
        ];
        if self.source.replace(source.map(inert)).is_none() {
            self.out
                .write_record(LEADING.into_iter().chain(NAMES.iter().map(String::as_str)))?;
        }
        Ok(())
    }

    fn row(
        &mut self,
        (browser, pid, seconds): (&str, Pid, Option<f64>),
        score: Option<f32>,
        features: &Features,
    ) -> Result<()> {
        Ok(self.out.serialize((
            &self.source,
            inert(browser),
            pid,
            seconds,
            score,
            &features.0,
        ))?)
    }
}
