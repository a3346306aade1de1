//! One HTML page with the list and the six Mapper graphs. It has no script and loads nothing.

use std::collections::BTreeSet;

use maud::{DOCTYPE, Html, html};

use crate::{
    history::FEATURES,
    mapper::{Cluster, INTERVALS},
    ranking::Finding,
    score::Cloud,
};

/// Of each interval's clusters.
const DRAWN: usize = 10;
const COLUMN: usize = 14;
const ROW: usize = 22;

const STYLE: &str = "
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th { font-size: 12px }
th, td { text-align: left; vertical-align: top; padding: .25rem .6rem; border-bottom: 1px solid #ddd }
td:nth-child(2) { font-family: monospace }
h3 { margin-bottom: 0 }
line { stroke: #bbb }
.listed { stroke: #000; stroke-width: 1.5 }
";

struct Node<'a> {
    cluster: &'a Cluster,
    x: usize,
    y: usize,
    payments: usize,
    listed: usize,
}

fn nodes<'a>(cloud: &'a Cloud, feature: usize, is_listed: &[bool]) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    let intervals = cloud
        .clusters
        .chunk_by(|a, b| (a.feature, a.interval) == (b.feature, b.interval));
    for clusters in intervals.filter(|it| it[0].feature == feature) {
        let node = |cluster: &'a Cluster| Node {
            cluster,
            x: COLUMN * (cluster.interval + 1),
            y: 0,
            payments: cloud.targets.iter().map(|it| cluster.among(it).len()).sum(),
            listed: cluster
                .members
                .iter()
                .filter(|&&it| is_listed[it as usize])
                .count(),
        };
        let mut column: Vec<_> = clusters.iter().map(node).collect();
        column.sort_by_key(|it| std::cmp::Reverse((it.listed > 0, it.cluster.members.len())));
        nodes.extend(column.into_iter().zip(0..DRAWN).map(|(node, row)| Node {
            y: ROW * row + ROW / 2,
            ..node
        }));
    }
    nodes
}

/// Pairs of nodes that share a row.
fn edges(nodes: &[Node], rows: usize) -> BTreeSet<(usize, usize)> {
    let (mut last, mut edges) = (vec![None; rows], BTreeSet::new());
    for (number, node) in nodes.iter().enumerate() {
        let mut others: Vec<_> = node
            .cluster
            .members
            .iter()
            .filter_map(|&it| last[it as usize].replace(number))
            .collect();
        others.dedup();
        edges.extend(others.into_iter().map(|other| (other, number)));
    }
    edges
}

fn graph(cloud: &Cloud, feature: usize, is_listed: &[bool]) -> Html {
    let nodes = nodes(cloud, feature, is_listed);
    let height = nodes.iter().map(|it| it.y + ROW / 2).max().unwrap_or(ROW);
    let usual = cloud.targets.iter().map(|it| it.len()).sum::<usize>() as f64 / cloud.size as f64;
    html! {
        h3 { (FEATURES[feature]) }
        svg viewBox={ "0 0 " (COLUMN * (INTERVALS + 1)) " " (height) } role="img" aria-label={ "Clusters along " (FEATURES[feature]) } {
            @for (from, to) in edges(&nodes, cloud.size) {
                line x1=(nodes[from].x) y1=(nodes[from].y) x2=(nodes[to].x) y2=(nodes[to].y) {}
            }
            @for node in &nodes {
                @let size = node.cluster.members.len();
                @let share = node.payments as f64 / size as f64;
                @let red = (100.0 * share / (share + usual)).round();
                circle .listed[node.listed > 0] cx=(node.x) cy=(node.y) r=(format!("{:.1}", 2.0 + (size as f64).log10().min(5.0)))
                    fill={ "color-mix(in oklab, #d7301f " (red) "%, #9ecae1)" } {
                    title { (size) " rows, " (node.payments) " past payments, " (node.listed) " listed above" }
                }
            }
        }
    }
}

pub fn page(title: &str, summary: &str, findings: &[Finding], cloud: &Cloud) -> String {
    let mut is_listed = vec![false; cloud.size];
    findings.iter().for_each(|it| is_listed[it.row] = true);
    html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { (title) }
            style { (Html::from_already_escaped_const(STYLE)) }
            h1 { (title) }
            p { (summary) }
            table {
                tr { @for title in Finding::TITLES { th { (title) } } }
                @for finding in findings { tr { @for cell in finding.cells() { td { (cell) } } } }
            }
            h2 { "Mapper graphs" }
            p {
                "Each feature rises from left to right, through " (INTERVALS) " overlapping intervals. A dot is a cluster of "
                "the day's rows and past ones, and a line joins clusters that share a row. Redder dots have a greater share of "
                "past ransom payments. A ring marks an address of the list. Each interval shows up to " (DRAWN) " clusters."
            }
            @for feature in 0..FEATURES.len() { (graph(cloud, feature, &is_listed)) }
        }
    }
    .into_string()
}
