//! Mapper's clusters against scikit-learn's.

use std::{env, fs, process::Command};

use anyhow::Result;
use minerguard_ransom::{
    history::{Point, Row},
    mapper,
    scale::Scale,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::real_data;

fn agrees(points: &[Point]) -> Result<()> {
    let Some(python) = env::var_os("MINERGUARD_PYTHON") else {
        eprintln!(
            "SKIPPED: Mapper is not compared with scikit-learn; `cargo xtask test` sets that up"
        );
        return Ok(());
    };
    let ((_, cloud), file) = (Scale::of(points.iter()), tempfile::NamedTempFile::new()?);
    fs::write(&file, serde_json::to_string(&cloud)?)?;
    let output = Command::new(python)
        .arg("peers/single_linkage.py")
        .arg(file.path())
        .output()?;
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let theirs: Vec<(usize, usize, Vec<u32>)> = serde_json::from_slice(&output.stdout)?;
    let ours: Vec<_> = mapper::clusters(&cloud)
        .into_iter()
        .map(|it| (it.feature, it.interval, it.members))
        .collect();
    assert_eq!(
        ours.iter()
            .zip(&theirs)
            .find(|(ours, theirs)| ours != theirs),
        None
    );
    assert_eq!(ours.len(), theirs.len());
    let parted = ours
        .windows(2)
        .filter(|it| (it[0].0, it[0].1) == (it[1].0, it[1].1));
    assert!(
        parted.count() > 200,
        "too few intervals have several clusters"
    );
    Ok(())
}

#[test]
fn mapper_agrees_with_scikit_learn_on_random_rows() -> Result<()> {
    let mut random = SmallRng::seed_from_u64(8);
    let mut points: Vec<Point> = (0..2000)
        .map(|_| [0.2, 1.0, 2.0, 0.1, 0.5, 3.0].map(|tail| random.random::<f32>().powf(-tail)))
        .collect();
    points.extend_from_within(..30);
    agrees(&points)
}

#[test]
fn mapper_agrees_with_scikit_learn_on_published_rows() -> Result<()> {
    let (Some(folder), mut points) = (real_data(), Vec::new()) else {
        return Ok(());
    };
    Row::read(&folder.join("heist_subset.csv"), false, |row, _| {
        points.push(row.point);
        Ok(())
    })?;
    agrees(&points.into_iter().step_by(10).collect::<Vec<_>>())
}
