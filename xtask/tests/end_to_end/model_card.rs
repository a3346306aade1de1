//! The model card states what the shipped model does.

use anyhow::Result;
use xtask::{paths::workspace, tasks::eval};

#[test]
fn the_card_has_the_final_test_results() -> Result<()> {
    let card = std::fs::read_to_string(workspace().join("models/README.md"))?;
    let rows = eval::rows()?.join("\n");
    assert!(
        rows.contains("mining") && card.contains(&rows),
        "the card should have:\n{rows}"
    );
    Ok(())
}
