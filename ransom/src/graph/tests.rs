//! The fast features against the paper's example, and against a plain walk from each starter.

use std::collections::{BTreeMap, BTreeSet};

use bitcoin::ScriptBuf;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use super::{Definition, Features, uci::MAX_LENGTH};
use crate::chain::{Ledger, Output};

fn ledger(outputs: Vec<Output>) -> Ledger {
    let above = |number: fn(&Output) -> u32| outputs.iter().map(number).max().unwrap() as usize + 1;
    Ledger {
        transactions: above(|it| it.payer),
        payees: vec![ScriptBuf::new(); above(|it| it.payee)],
        outputs,
    }
}

#[test]
fn the_papers_example_gives_its_values() {
    // Transaction, address, tenths of a bitcoin, and the transaction that spends them.
    let example = [
        (1, 1, 10, Some(2)),
        (1, 2, 30, None),
        (2, 3, 3, None),
        (2, 4, 7, None),
        (3, 9, 20, None),
        (3, 5, 30, Some(6)),
        (4, 6, 4, Some(6)),
        (4, 7, 1, Some(7)),
        (5, 8, 21, None),
        (5, 9, 8, None),
        (6, 10, 34, None),
        (7, 10, 1, None),
    ];
    let outputs = example.map(|(payer, payee, satoshi, spender)| Output {
        payer,
        payee,
        satoshi,
        spender,
    });
    let (a, _) = Definition::Paper.features(&ledger(outputs.into()), 0);
    assert_eq!([1, 2, 3, 10].map(|it| a[it].weight), [0.5, 0.5, 0.25, 1.5]);
    assert_eq!([1, 2, 3, 4, 10].map(|it| a[it].length), [0, 0, 1, 1, 1]);
    assert_eq!(
        a[10],
        Features {
            length: 1,
            weight: 1.5,
            count: 2,
            looped: 1,
            neighbors: 2,
            income: 35
        }
    );
    assert!(a[..10].iter().all(|it| it.looped == 0));
}

/// With more starters than a batch, chains past the cut-off, and reused addresses.
fn random(seed: u64) -> Ledger {
    let mut random = SmallRng::seed_from_u64(seed);
    let (transactions, reuse) = (random.random_range(2..1500), random.random_range(0.0..0.4));
    let (mut outputs, mut tip) = (Vec::<Output>::new(), None::<usize>);
    for payer in 0..transactions {
        let is_link = random.random_bool(0.25);
        let others = if payer == 0 {
            0
        } else {
            [0, 0, 0, 1, 1, 3][random.random_range(0..6)]
        };
        let others: Vec<_> = (0..others)
            .map(|_| random.random_range(0..outputs.len()))
            .filter(|&it| Some(it) != tip)
            .collect();
        for spent in others.into_iter().chain(tip.filter(|_| is_link)) {
            outputs[spent].spender.get_or_insert(payer);
        }
        for _ in 0..random.random_range(1..4) {
            let fresh = outputs.len() as u32;
            let payee = if random.random_bool(reuse) {
                random.random_range(0..=fresh.min(40))
            } else {
                fresh
            };
            outputs.push(Output {
                payer,
                payee,
                satoshi: random.random_range(0..20),
                spender: None,
            });
        }
        if is_link {
            tip = Some(outputs.len() - 1);
            outputs.last_mut().unwrap().satoshi = 20;
        }
    }
    ledger(outputs)
}

fn plain_paper(ledger: &Ledger, min: u64) -> Vec<Features> {
    let mut payees = vec![Features::default(); ledger.payees.len()];
    let kept: Vec<_> = ledger
        .outputs
        .iter()
        .filter(|it| it.satoshi >= min)
        .collect();
    let is_starter = |it| {
        ledger
            .outputs
            .iter()
            .all(|output| output.spender != Some(it))
    };
    let paid: Vec<_> = (0..ledger.transactions as u32)
        .map(|payer| kept.iter().filter(|it| it.payer == payer).count() as f64)
        .collect();
    for starter in (0..ledger.transactions as u32).filter(|&it| is_starter(it)) {
        // The number of paths, and the weight.
        let mut at = BTreeMap::from([(starter, (1.0, 1.0))]);
        let mut paths = BTreeMap::<u32, f64>::new();
        for output in &kept {
            let Some(&(ways, weight)) = at.get(&output.payer) else {
                continue;
            };
            let share = weight / paid[output.payer as usize];
            *paths.entry(output.payee).or_default() += ways;
            payees[output.payee as usize].weight += share;
            if let Some(spender) = output.spender {
                let next = at.entry(spender).or_default();
                *next = (next.0 + ways, next.1 + share);
            }
        }
        for (payee, ways) in paths {
            payees[payee as usize].count += 1;
            payees[payee as usize].looped += u32::from(ways > 1.0);
        }
    }
    let mut depths = Vec::new();
    for transaction in 0..ledger.transactions as u32 {
        let parents = kept
            .iter()
            .filter(|it| it.spender == Some(transaction))
            .map(|it| depths[it.payer as usize]);
        depths.push(parents.max().unwrap_or(0) + u32::from(!is_starter(transaction)));
    }
    for (payee, features) in (0..).zip(&mut payees) {
        let payers: BTreeSet<_> = kept
            .iter()
            .filter(|it| it.payee == payee)
            .map(|it| it.payer)
            .collect();
        features.neighbors = payers.len() as u32;
        features.length = payers
            .iter()
            .map(|&it| depths[it as usize])
            .max()
            .unwrap_or(0);
        features.income = ledger
            .outputs
            .iter()
            .filter(|it| it.payee == payee)
            .map(|it| it.satoshi)
            .sum();
    }
    payees
}

fn plain_uci(ledger: &Ledger, min: u64) -> Vec<Features> {
    let (transactions, mut payees) = (
        ledger.transactions,
        vec![Features::default(); ledger.payees.len()],
    );
    let mut to = vec![BTreeSet::new(); transactions + payees.len()];
    let mut from = to.clone();
    for output in ledger.outputs.iter().filter(|it| it.satoshi >= min) {
        let address = transactions + output.payee as usize;
        let spend = output.spender.map(|it| (address, it as usize));
        for (source, target) in spend.into_iter().chain([(output.payer as usize, address)]) {
            to[source].insert(target);
            from[target].insert(source);
        }
        payees[output.payee as usize].income += output.satoshi;
    }
    for transaction in 0..transactions {
        let length = from[transaction]
            .iter()
            .map(|it| payees[it - transactions].length + 2)
            .max()
            .unwrap_or(0);
        for payee in to[transaction].iter().map(|it| it - transactions) {
            payees[payee].length = payees[payee].length.max(length);
        }
    }
    for starter in (0..transactions).filter(|&it| from[it].is_empty()) {
        let (mut level, mut arrivals) = (BTreeMap::from([(starter, 1.0)]), vec![0; to.len()]);
        for _ in 0..=MAX_LENGTH {
            for (node, weight) in std::mem::take(&mut level) {
                for &target in &to[node] {
                    let share = weight / to[node].len() as f64;
                    arrivals[target] += 1;
                    if arrivals[target] == 1 {
                        level.insert(target, share);
                    }
                    if let Some(payee) = target.checked_sub(transactions).map(|it| &mut payees[it])
                    {
                        payee.weight += share;
                        payee.count += u32::from(arrivals[target] == 1);
                        payee.looped += u32::from(arrivals[target] == 2);
                    }
                }
            }
        }
    }
    for (node, payee) in (transactions..).zip(&mut payees) {
        payee.neighbors = to[node].union(&from[node]).count() as u32;
        payee.length = payee.length.min(MAX_LENGTH);
    }
    payees
}

fn agrees(definition: Definition, plain: fn(&Ledger, u64) -> Vec<Features>) {
    let (mut longest, mut most) = (0, 0);
    for seed in 0..60 {
        let (ledger, min) = (random(seed), seed % 3 * 2);
        for (fast, plain) in definition
            .features(&ledger, min)
            .0
            .into_iter()
            .zip(plain(&ledger, min))
        {
            assert!(
                (fast.weight - plain.weight).abs() <= 1e-9 * plain.weight,
                "seed {seed}: {fast:?} {plain:?}"
            );
            assert_eq!(
                Features {
                    weight: plain.weight,
                    ..fast
                },
                plain,
                "seed {seed}"
            );
            (longest, most) = (longest.max(fast.length), most.max(fast.looped));
        }
    }
    assert!(
        longest >= MAX_LENGTH && most > 100,
        "the graphs are too easy: {longest} {most}"
    );
}

#[test]
fn the_papers_features_agree_with_a_plain_walk() {
    agrees(Definition::Paper, plain_paper);
}

#[test]
fn the_published_features_agree_with_a_plain_walk() {
    agrees(Definition::Uci, plain_uci);
}
