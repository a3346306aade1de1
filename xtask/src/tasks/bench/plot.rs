//! The picture of each tool's cost with 20 tabs.

use anyhow::Result;
use plotters::prelude::*;

use super::{median, usage::Cost};
use crate::paths::workspace;

const OURS: RGBColor = RGBColor(0, 114, 178);
const THEIRS: RGBColor = RGBColor(150, 150, 150);

type Quantity = (&'static str, fn(&Cost) -> f64, usize);

/// The sensor comes first.
pub fn write(tools: &[(&str, Vec<Cost>)]) -> Result<()> {
    let file = workspace().join("docs/cost.svg");
    let page = SVGBackend::new(&file, (860, 220)).into_drawing_area();
    page.fill(&WHITE)?;
    let quantities: [Quantity; 2] = [
        ("CPU, % of a core", Cost::cpu, 3),
        ("Memory (PSS), MiB", |it| it.pss, 1),
    ];
    for (area, (title, of, decimals)) in page.split_evenly((1, 2)).iter().zip(quantities) {
        let values = Vec::from_iter(tools.iter().map(|(_, costs)| median(costs.iter().map(of))));
        let longest = values.iter().copied().fold(0.0, f64::max);
        let font = ("sans-serif", 16).into_font();
        area.draw(&Text::new(title, (130, 14), font.clone()))?;
        for (row, ((name, _), value)) in (0..).zip(tools.iter().zip(values)) {
            let (top, end) = (45 + 42 * row, 130 + (value / longest * 230.0) as i32);
            let colour = if row == 0 { OURS } else { THEIRS };
            area.draw(&Rectangle::new(
                [(130, top), (end, top + 28)],
                colour.filled(),
            ))?;
            area.draw(&Text::new(*name, (10, top + 9), font.clone()))?;
            area.draw(&Text::new(
                format!("{value:.decimals$}"),
                (end + 8, top + 9),
                font.clone(),
            ))?;
        }
    }
    Ok(page.present()?)
}
