//! Writes a masked blocks folder with one whole day, 2016-06-01, for the benchmark:
//! `synthetic_day FOLDER ADDRESSES`.
//!
//! Most payments stand alone. A quarter of the addresses
//! are on long chains, which start at much-reused addresses and feed them in turn.

#[path = "../tests/program/mint.rs"]
mod mint;

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result};
use bitcoin::{BlockHash, OutPoint, Transaction, hashes::Hash};
use mint::{BITCOIN, KEY, MIDNIGHT, block, masked, old_coin, payee, payment, record};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

const ADDRESSES_FOR_A_CHAIN: u64 = 1500;
const ADDRESSES_FOR_A_HUB: u64 = 1000;
const TRANSACTIONS_IN_A_BLOCK: usize = 2500;

struct Economy {
    random: SmallRng,
    /// The first ones are the hubs.
    addresses: u64,
    hubs: u64,
    chains: Vec<Option<OutPoint>>,
    /// Not yet spent.
    at_hubs: Vec<OutPoint>,
    elsewhere: Vec<OutPoint>,
}

fn take(coins: &mut Vec<OutPoint>, random: &mut SmallRng) -> Option<OutPoint> {
    (!coins.is_empty()).then(|| coins.swap_remove(random.random_range(0..coins.len())))
}

impl Economy {
    fn fresh(&mut self) -> u64 {
        self.addresses += 1;
        self.addresses - 1
    }

    /// By Zipf's law.
    fn hub(&mut self) -> u64 {
        (self.hubs as f64).powf(self.random.random()) as u64 - 1
    }

    fn amount(&mut self) -> u64 {
        let satoshi =
            (0.4 * BITCOIN as f64 / self.random.random_range(1e-4..1.0f64).powf(1.2)) as u64;
        satoshi
            - if self.random.random_bool(0.3) {
                satoshi % (BITCOIN / 10)
            } else {
                0
            }
    }

    fn pay(
        &mut self,
        mut coins: Vec<OutPoint>,
        payees: &[u64],
    ) -> (Transaction, impl Fn(u32) -> OutPoint + use<>) {
        if coins.is_empty() {
            coins.push(old_coin(self.random.random()));
        }
        let transaction = payment(&coins, payees.iter().map(|&it| (payee(it), self.amount())));
        let id = transaction.compute_txid();
        if payees[0] < self.hubs {
            self.at_hubs.push(OutPoint::new(id, 0));
        }
        (transaction, move |output| OutPoint::new(id, output))
    }

    fn link(&mut self) -> Transaction {
        let chain = self.random.random_range(0..self.chains.len());
        let mut coins = Vec::from_iter(self.chains[chain]);
        if coins.is_empty() || self.random.random_bool(0.02) {
            coins.extend(take(&mut self.at_hubs, &mut self.random));
        }
        let payees = [
            if self.random.random_bool(0.02) {
                self.hub()
            } else {
                self.fresh()
            },
            self.fresh(),
        ];
        let (transaction, output) = self.pay(coins, &payees);
        self.chains[chain] = Some(output(1));
        transaction
    }

    fn transaction(&mut self) -> Transaction {
        let (spends, first) = match self.random.random_range(0..1000) {
            0..250 => return self.link(),
            250..265 => (0, self.hub()),
            265..275 => (
                0,
                self.random.random_range(self.addresses / 2..self.addresses),
            ),
            275..500 => (self.random.random_range(1..3), self.fresh()),
            _ => (0, self.fresh()),
        };
        let coins = (0..spends)
            .filter_map(|_| take(&mut self.elsewhere, &mut self.random))
            .collect();
        let payees = [first, self.fresh()];
        let (transaction, output) = self.pay(coins, &payees);
        self.elsewhere.push(output(1));
        transaction
    }
}

fn main() -> Result<()> {
    let usage = "give a folder and the number of addresses";
    let folder = PathBuf::from(env::args_os().nth(1).context(usage)?);
    let addresses: u64 = env::args().nth(2).context(usage)?.parse()?;
    let hubs = addresses.div_ceil(ADDRESSES_FOR_A_HUB);
    let mut economy = Economy {
        random: SmallRng::seed_from_u64(addresses),
        addresses: hubs,
        hubs,
        chains: vec![None; addresses.div_ceil(ADDRESSES_FOR_A_CHAIN) as usize],
        at_hubs: Vec::new(),
        elsewhere: Vec::new(),
    };
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("xor.dat"), KEY)?;
    let (mut tip, mut file, mut closing) = (BlockHash::all_zeros(), Vec::new(), 0);
    for height in 0.. {
        let wanted = addresses.saturating_sub(economy.addresses).div_ceil(2) as usize;
        closing += u32::from(wanted == 0);
        let transactions =
            (0..wanted.clamp(1, TRANSACTIONS_IN_A_BLOCK)).map(|_| economy.transaction());
        let block = block(
            tip,
            MIDNIGHT + 43_200 + height + closing.min(1) * 86_400,
            transactions.collect(),
        );
        tip = block.block_hash();
        file.extend(record(&block));
        if height % 200 == 199 || closing == 6 {
            fs::write(
                folder.join(format!("blk{:05}.dat", height / 200)),
                masked(&std::mem::take(&mut file)),
            )?;
        }
        if closing == 6 {
            break;
        }
    }
    Ok(())
}
