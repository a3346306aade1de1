//! `detect` and `backtest` on a made-up history, in which one family asks half a bitcoin.

use std::{fmt::Write, fs};

use anyhow::Result;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use tempfile::TempDir;

use crate::ransom;

const HEADER: &str = "address,year,day,length,weight,count,looped,neighbors,income,label\n";
const DETECT: &str = "detect all.csv --history all.csv --day 2016-02-09";

/// Each day has 40 white rows and three payments.
fn rows(days: std::ops::RangeInclusive<u64>, family: &str) -> Result<String> {
    let mut text = String::new();
    for day in days {
        let mut random = SmallRng::seed_from_u64(day);
        for row in 0..40 {
            let [length, count, neighbors] = [70, 900, 9].map(|most| random.random_range(1..most));
            let (weight, income) = (
                random.random::<f64>(),
                random.random_range(60_000_000..9_000_000_000u64),
            );
            writeln!(
                text,
                "white{day}x{row},2016,{day},{},{weight},{count},0,{neighbors},{income},white",
                2 * length
            )?;
        }
        for row in 0..3 {
            writeln!(
                text,
                "paid{family}{day}x{row},2016,{day},0,0.5,1,0,1,5e+07,{family}"
            )?;
        }
    }
    Ok(text)
}

fn with_table(text: &str) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("all.csv"), text)?;
    Ok(folder)
}

/// Up to the day that `DETECT` asks for.
fn table() -> Result<String> {
    Ok(HEADER.to_owned() + &rows(1..=40, "paduaHalf")?)
}

#[test]
fn every_method_lists_the_payments_first_and_says_why() -> Result<()> {
    let folder = with_table(&table()?)?;
    for method in [
        "blend", "mapper", "exact", "cosine", "dbscan", "k-means", "forest", "boosting",
    ] {
        let found = ransom(
            &folder,
            &format!("{DETECT} --json --family half --method {method}"),
        )?
        .json()?;
        let first: Vec<_> = found
            .iter()
            .take(3)
            .map(|it| it["address"].clone())
            .collect();
        assert_eq!(
            first,
            [0, 1, 2].map(|it| format!("paidpaduaHalf40x{it}")),
            "{method}"
        );
        assert!(
            found[0]["reason"].to_string().contains("Half"),
            "{}",
            found[0]
        );
        assert!(
            found[0]["false_alarm_rate"]
                .as_f64()
                .is_some_and(|it| it > 0.0 && it < 0.01),
            "{}",
            found[0]
        );
    }
    let run = ransom(
        &folder,
        &format!("{DETECT} --method mapper --e1 0.5 --e2 20% --quantile 0.9"),
    )?;
    assert!(
        run.said.contains("3 others are worth a look"),
        "{}",
        run.said
    );
    Ok(())
}

#[test]
fn the_day_itself_and_later_days_teach_nothing() -> Result<()> {
    let folder = with_table(&(table()? + &rows(41..=60, "Later")?))?;
    fs::write(
        folder.path().join("earlier.csv"),
        HEADER.to_owned() + &rows(1..=39, "paduaHalf")?,
    )?;
    for method in ["blend", "mapper"] {
        let line = format!("{DETECT} --csv --method {method}");
        assert_eq!(
            ransom(&folder, &line)?.text(),
            ransom(&folder, &line.replace("y all", "y earlier"))?.text()
        );
    }
    Ok(())
}

#[test]
fn a_known_address_comes_first_and_outside_text_stays_text() -> Result<()> {
    let name = "=<script>\x1b[2J";
    let again = format!(
        "BC1AGAIN,2016,5,9,1,9,9,9,900000000,{name}\nbc1again,2016,40,9,1,9,9,9,700000000,white\n"
    );
    let folder = with_table(&(table()? + &again))?;
    let csv = ransom(
        &folder,
        &format!("{DETECT} --csv --top 1 --report page.html"),
    )?
    .text();
    let lines: Vec<_> = csv.lines().collect();
    assert!(
        lines.len() == 3
            && lines[1].starts_with("1,bc1again,2016-02-09,700000000,'=<script>\u{fffd}[2J,true"),
        "{csv}"
    );
    assert!(!ransom(&folder, DETECT)?.text().contains('\x1b'));
    let page = fs::read_to_string(folder.path().join("page.html"))?;
    assert!(
        page.contains("=&lt;script&gt;") && !page.contains("<script") && !page.contains("http:")
    );
    assert!(
        page.matches("<svg").count() == 6
            && page.contains("<line")
            && page.contains("class=\"listed\"")
    );
    ransom(&folder, &format!("{DETECT} --report ./all.csv"))?.fails_with("would overwrite");
    Ok(())
}

#[test]
fn a_table_from_a_spreadsheet_gives_the_same_list() -> Result<()> {
    let table = table()?;
    let saved = table
        .replace(',', ";")
        .replace('.', ",")
        .replace('\n', "\r\n;;\r\n")
        .replace("5e+07", "5,00E+07")
        .replacen("income", "Income", 1)
        .replacen(";white", ";White.", 1)
        .replacen(";white", ";ｗｈｉｔｅ", 1);
    let line = format!("{DETECT} --json");
    assert_eq!(
        ransom(with_table(&format!("\u{feff}Cases\r\n{saved}"))?, &line)?.text(),
        ransom(with_table(&table)?, &line)?.text()
    );
    Ok(())
}

#[test]
fn a_damaged_row_is_named_by_file_and_line() -> Result<()> {
    for (row, fault) in [
        (
            "a,2016,3,0,1,1,0,1,0.5,white",
            "line 2: income is 0.5, and must be a whole number of satoshi",
        ),
        (
            "a,2015,366,0,1,1,0,1,5,white",
            "line 2: Bitcoin has had no day 366",
        ),
        (
            "a.,2016,3,0,1,1,0,1,5,white",
            "line 2: \"a.\" is no Bitcoin address",
        ),
        ("a,2016,3,0,,1,0,1,5,white", "line 2 has no weight"),
        ("a,2016,3,0,1,1,0,1,5,", "line 2 has no label"),
        ("a,2016,3,0,1", "line 2 ends before \"count\""),
    ] {
        ransom(with_table(&format!("{HEADER}{row}\n"))?, "backtest all.csv")?
            .fails_with(&format!("\"all.csv\": {fault}"));
    }
    let folder = with_table(&table()?)?;
    ransom(&folder, "detect all.csv --history all.csv")?.fails_with("choose one with --day");
    ransom(&folder, &format!("{DETECT} --family Locky"))?.fails_with("only Half");
    Ok(())
}

#[test]
fn a_backtest_counts_every_day_and_only_unseen_addresses() -> Result<()> {
    let seen_before =
        "paidpaduaHalf1x0,2016,30,0,0.5,1,0,1,5e+07,Half\nwhite1x0,2016,30,0,1,1,0,1,5e+07,white\n";
    let folder =
        with_table(&(table()? + seen_before + &rows(51..=51, "Half")? + &rows(52..=52, "Next")?))?;
    let figures = ransom(
        &folder,
        "backtest all.csv --json --family half --family new --false-alarms 5%",
    )?
    .json()?;
    let counts =
        |it: usize| ["days", "ransom_rows", "white_rows"].map(|name| figures[it][name].clone());
    assert_eq!(counts(0), [50, 40 * 3, 40 * 40]);
    // The second day has too little to learn from, and the first family has none before it.
    assert_eq!(figures[0]["recall"]["value"], 39.0 / 40.0);
    assert!(
        figures[0]["false_positive_rate"]["high"]
            .as_f64()
            .is_some_and(|it| it < 0.07),
        "{}",
        figures[0]
    );
    assert_eq!(counts(1), [2, 6, 1040]);
    assert_eq!(figures[1]["recall"]["value"], 0.5);
    Ok(())
}
