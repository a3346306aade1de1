//! A random forest (Breiman 2001): unpruned trees on resampled rows, cut by the Gini index.

use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::SliceRandom};

use crate::{Cut, Row, bins::Binned};

#[derive(Clone, Copy)]
enum Node {
    /// With its share of positive rows.
    Leaf(f32),
    /// With the place of its lower branch. The upper one is next to that.
    Split(Cut, u32),
}

pub struct Forest {
    trees: Vec<Vec<Node>>,
}

/// The negative and the positive draws among some rows.
type Counts = [u32; 2];

/// Rises as `counts` get purer.
fn purity(counts: Counts) -> f32 {
    let [no, yes] = counts.map(|it| it as f32);
    (no * no + yes * yes) / (no + yes)
}

struct Grower {
    features: Vec<Binned>,
    order: Vec<usize>,
    random: SmallRng,
    /// All zero between uses.
    histogram: [Counts; 256],
}

impl Grower {
    /// The highest bin of the lower branch, if `feature` parts the rows at all.
    fn best_cut(
        &mut self,
        members: &[(u32, Counts)],
        all: Counts,
        feature: usize,
    ) -> Option<(f32, u8)> {
        let (bins, mut used) = (&self.features[feature].bins, [0u64; 4]);
        for &(row, [no, yes]) in members {
            let bin = usize::from(bins[row as usize]);
            self.histogram[bin] = [self.histogram[bin][0] + no, self.histogram[bin][1] + yes];
            used[bin / 64] |= 1 << (bin % 64);
        }
        let (mut below, mut last, mut best) = ([0, 0], None::<u8>, None::<(f32, u8)>);
        for (word, mut bits) in (0..).zip(used) {
            while bits != 0 {
                let bin = word * 64 + bits.trailing_zeros() as u8;
                bits &= bits - 1;
                if let Some(last) = last.replace(bin) {
                    let gain = purity(below) + purity([all[0] - below[0], all[1] - below[1]]);
                    if best.is_none_or(|(most, _)| gain > most) {
                        best = Some((gain, last.midpoint(bin - 1)));
                    }
                }
                let [no, yes] = std::mem::take(&mut self.histogram[usize::from(bin)]);
                below = [below[0] + no, below[1] + yes];
            }
        }
        best
    }

    /// Tries the square root of the number of features, not counting those that are constant here.
    fn split(&mut self, members: &[(u32, Counts)], all: Counts) -> Option<(usize, u8)> {
        self.order.shuffle(&mut self.random);
        let (mut tried, mut best) = (0, None::<(f32, usize, u8)>);
        for place in 0..self.order.len() {
            let feature = self.order[place];
            let Some((gain, bin)) = self.best_cut(members, all, feature) else {
                continue;
            };
            best = best
                .filter(|it| it.0 >= gain)
                .or(Some((gain, feature, bin)));
            tried += 1;
            if tried == self.order.len().isqrt() {
                break;
            }
        }
        best.map(|(_, feature, bin)| (feature, bin))
    }

    fn tree(&mut self, rows: &[&Row]) -> Vec<Node> {
        let mut members: Vec<_> = (0..rows.len() as u32).map(|row| (row, [0, 0])).collect();
        for _ in rows {
            let row = self.random.random_range(0..rows.len());
            members[row].1[usize::from(rows[row].is_positive)] += 1;
        }
        members.retain(|it| it.1 != [0, 0]);
        let (mut nodes, mut pending) = (vec![Node::Leaf(0.0)], vec![(0, &mut members[..])]);
        while let Some((node, members)) = pending.pop() {
            let all = members
                .iter()
                .fold([0, 0], |sum, (_, it)| [sum[0] + it[0], sum[1] + it[1]]);
            let split = (!all.contains(&0)).then(|| self.split(members, all));
            let Some((feature, bin)) = split.flatten() else {
                nodes[node] = Node::Leaf(all[1] as f32 / (all[0] + all[1]) as f32);
                continue;
            };
            let Binned { thresholds, bins } = &self.features[feature];
            let mut lower = 0;
            for at in 0..members.len() {
                let is_lower = bins[members[at].0 as usize] <= bin;
                members.swap(lower, at);
                lower += usize::from(is_lower);
            }
            let threshold = thresholds[usize::from(bin)];
            nodes[node] = Node::Split(Cut { feature, threshold }, nodes.len() as u32);
            for branch in <[_; 2]>::from(members.split_at_mut(lower)) {
                pending.push((nodes.len(), branch));
                nodes.push(Node::Leaf(0.0));
            }
        }
        nodes
    }
}

impl Forest {
    /// The same rows give the same forest.
    pub fn fit(rows: &[&Row], trees: usize) -> Self {
        let features = Binned::all(rows, u8::MAX);
        let mut grower = Grower {
            order: (0..features.len()).collect(),
            features,
            random: SmallRng::seed_from_u64(0),
            histogram: [[0, 0]; 256],
        };
        let trees = (0..trees).map(|_| grower.tree(rows)).collect();
        Self { trees }
    }

    /// From 0 to 1.
    pub fn score(&self, values: &[f32]) -> f32 {
        let vote = |tree: &Vec<Node>| {
            let mut node = tree[0];
            loop {
                match node {
                    Node::Leaf(share) => return share,
                    Node::Split(cut, lower) => {
                        node = tree[lower as usize + usize::from(cut.is_above(values))]
                    }
                }
            }
        };
        self.trees.iter().map(vote).sum::<f32>() / self.trees.len() as f32
    }
}
