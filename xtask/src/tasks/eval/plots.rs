//! The model card's pictures.

use std::{fs, ops::Range, path::Path};

use anyhow::Result;
use minerguard_lab::Class;
use plotters::prelude::*;

use super::{
    figures::{SUSPECT, Test, count, is_lone_miner, seconds, starts_in_busy_tab},
    outcome::Outcome,
    report::{Baselines, SETS, THROTTLES, select},
};

/// Okabe and Ito's, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 4] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];
const LONGEST_SECONDS: f64 = 30.0;

/// A name, and points of which the second part is a percentage.
type Line = (String, Vec<(f64, f64)>);

/// `scores` has the windows of each of `ours`.
pub fn write(
    folder: &Path,
    ours: &[Outcome],
    baselines: &Baselines,
    scores: &[Vec<f64>],
) -> Result<()> {
    fs::create_dir_all(folder)?;
    let [(first, final_test), (second, left_out)] = SETS;
    let recalls = [
        recall(first, ours, final_test),
        recall(second, ours, left_out),
        recall("CPU threshold", &baselines.threshold, |_| true),
    ];
    let axes = ["% of a core", "% of mining runs that reach suspect"];
    draw(&folder.join("recall.svg"), axes, 0.0..100.0, &recalls)?;

    let at = |percent| select(ours, |it| is_lone_miner(it) && it.run.percent == percent);
    let times = [
        time("100% of a core", &at(100)),
        time("25%", &at(25)),
        time("5%", &at(5)),
        time("In a busy tab", &select(ours, starts_in_busy_tab)),
    ];
    let axes = [
        "Seconds from the start",
        "% of mining runs that are suspect",
    ];
    draw(&folder.join("time.svg"), axes, 0.0..LONGEST_SECONDS, &times)?;

    let classes = [Class::Honest, Class::Mining, Class::Hashing, Class::Proving];
    let spreads = classes.map(|class| spread(class, ours, scores));
    let axes = ["Score", "% of windows that score lower"];
    draw(&folder.join("scores.svg"), axes, 0.0..1.0, &spreads)
}

fn recall(name: &str, outcomes: &[Outcome], set: Test) -> Line {
    let point = |percent| {
        let runs = select(outcomes, |it| {
            set(it) && is_lone_miner(it) && it.run.percent == percent
        });
        let found = count(&runs, SUSPECT) as f64;
        (f64::from(percent), 100.0 * found / runs.len() as f64)
    };
    (name.into(), THROTTLES.map(point).into())
}

/// The percentage of `values` that is under each point from zero to `most`. They have weights.
fn cumulative(values: &[(f64, f64)], most: f64) -> Vec<(f64, f64)> {
    let under = |limit: f64| -> f64 {
        let values = values.iter().filter(|&&(value, _)| value <= limit);
        values.map(|&(_, weight)| weight).sum()
    };
    let limits = (0..=150).map(|step| most * f64::from(step) / 150.0);
    let all = under(f64::INFINITY);
    limits
        .map(|limit| (limit, 100.0 * under(limit) / all))
        .collect()
}

fn time(name: &str, runs: &[&Outcome]) -> Line {
    let values: Vec<_> = seconds(runs).into_iter().map(|time| (time, 1.0)).collect();
    (name.into(), cumulative(&values, LONGEST_SECONDS))
}

/// Each run weighs the same.
fn spread(class: Class, ours: &[Outcome], scores: &[Vec<f64>]) -> Line {
    let runs = ours.iter().zip(scores).filter(|(it, _)| it.is(class));
    let values: Vec<_> = runs
        .flat_map(|(_, scores)| {
            scores
                .iter()
                .map(|&score| (score, 1.0 / scores.len() as f64))
        })
        .collect();
    (class.to_string(), cumulative(&values, 1.0))
}

fn draw(file: &Path, [across, up]: [&str; 2], range: Range<f64>, lines: &[Line]) -> Result<()> {
    let picture = SVGBackend::new(file, (640, 360)).into_drawing_area();
    picture.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&picture)
        .margin(16)
        .x_label_area_size(40)
        .y_label_area_size(52)
        .build_cartesian_2d(range, 0.0..101.0)?;
    let (font, number) = (("sans-serif", 16), |value: &f64| {
        format!("{}", *value as f32)
    });
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(font)
        .x_label_formatter(&number)
        .y_label_formatter(&number)
        .x_desc(across)
        .y_desc(up)
        .draw()?;
    for ((name, points), colour) in lines.iter().zip(COLOURS) {
        let pen = colour.stroke_width(2);
        chart
            .draw_series(LineSeries::new(points.iter().copied(), pen))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::MiddleRight)
        .label_font(font)
        .background_style(WHITE)
        .border_style(BLACK)
        .draw()?;
    Ok(picture.present()?)
}
