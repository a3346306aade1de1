//! The formula of every feature. Models name the features that they use, so a released name keeps
//! its meaning, and a new formula gets a new name.

use std::{collections::BTreeMap, fmt, sync::LazyLock};

use minerguard_ebpf::value::KINDS;

use super::history::{History, READINGS};
use crate::{
    instruction::{OP_NAMES, Op, ROLE_NAMES, Role},
    profile::{BUCKETS, Histogram, Profile, RANDOM},
    snapshot::Burst,
};

const KIND_NAMES: [&str; KINDS] = [
    "small",
    "repeated",
    "patterned",
    "address",
    "fraction",
    "random_double",
    "random32",
    "random64",
];

/// The features that an analyst can read at a glance.
const EVIDENCE: [&str; 10] = [
    "code_mixing",
    "churn_heap_scrambled",
    "churn_stack_scrambled",
    "data_register_random",
    "sched_load",
    "sched_wakeup_rate",
    "os_page_fault_rate",
    "pmu_instructions_per_cycle",
    "pmu_branch_misses_per_instruction",
    "pmu_cache_misses_per_instruction",
];

/// The columns of the feature table. Each starts with its source: `code`, `flow`, `data`,
/// `churn`, `sched`, `os`, `pmu` or `history`.
pub static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut names = Vec::new();
    each(&Burst::default(), &History::default(), &mut |name, _| {
        names.push(name.to_string())
    });
    names
});

/// One window's features, in the order of [`NAMES`]. `None` could not be measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Features(pub Vec<Option<f32>>);

impl Features {
    /// `None` if the burst got under half of its samples, which say too little.
    pub fn of(burst: &Burst, history: &History) -> Option<Self> {
        (burst.profile.samples >= burst.length.samples() / 2).then(|| {
            let mut values = Vec::with_capacity(NAMES.len());
            each(burst, history, &mut |_, value| values.push(value));
            Self(values)
        })
    }

    pub fn without_history(burst: &Burst) -> Option<Self> {
        Self::of(burst, &History::default())
    }

    pub fn get(&self, name: &str) -> Option<f32> {
        self.0[NAMES.iter().position(|known| known == name)?]
    }

    pub fn evidence(&self) -> BTreeMap<String, f64> {
        let measured = |name: &str| Some((name.into(), rounded(self.get(name)?)));
        EVIDENCE.into_iter().filter_map(measured).collect()
    }
}

/// To the digits that are worth showing.
pub fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e5).round() / 1e5
}

/// Whether only a machine with hardware counters can measure the feature.
pub fn needs_pmu(name: &str) -> bool {
    name.starts_with("pmu_")
}

/// Takes a name and a value. The name is formatted only by a caller that wants it.
type Emit<'a> = dyn FnMut(fmt::Arguments<'_>, Option<f32>) + 'a;

fn each(burst: &Burst, history: &History, emit: &mut Emit<'_>) {
    code(&burst.profile, emit);
    flow(&burst.profile, emit);
    data(&burst.profile, emit);
    churn(&burst.profile, emit);
    activity(burst, emit);
    for index in 0..READINGS {
        emit(
            format_args!("history_cpu{index:03}"),
            history.reading(index),
        );
    }
}

fn ratio(part: f64, whole: f64) -> Option<f32> {
    (whole > 0.0).then(|| (part / whole) as f32)
}

fn sum<'a>(counts: impl IntoIterator<Item = &'a u32>) -> f64 {
    counts.into_iter().map(|&count| f64::from(count)).sum()
}

/// The shares of samples that had at least so many, up to `most`.
fn tails(name: &str, histogram: &Histogram, most: u32, emit: &mut Emit<'_>) {
    let buckets = BUCKETS.iter().enumerate().skip(1);
    for (bucket, lowest) in buckets.take_while(|&(_, &lowest)| lowest <= most) {
        let share = ratio(sum(&histogram.0[bucket..]), sum(&histogram.0));
        emit(format_args!("{name}_at_least{lowest}"), share);
    }
}

/// What the instructions are.
fn code(profile: &Profile, emit: &mut Emit<'_>) {
    let (ops, samples) = (&profile.code.ops, f64::from(profile.samples));
    let instructions = sum(ops);
    for (name, &count) in OP_NAMES.iter().zip(ops) {
        let share = ratio(count.into(), instructions);
        emit(format_args!("code_{name}"), share);
    }
    let mixing = sum(Op::MIXING.iter().map(|&op| &ops[op as usize]));
    emit(format_args!("code_mixing"), ratio(mixing, instructions));
    for (name, count) in [
        ("run_length", instructions),
        ("lines", profile.code_lines.into()),
        ("pages", profile.code_pages.into()),
    ] {
        emit(format_args!("code_{name}"), ratio(count, samples));
    }
}

/// How the instructions work together.
fn flow(Profile { code, samples, .. }: &Profile, emit: &mut Emit<'_>) {
    let instructions = sum(&code.ops);
    // A store has no result.
    for (maker, users) in ROLE_NAMES.iter().zip(&code.flows[..Role::Store as usize]) {
        for (user, &count) in ROLE_NAMES.iter().zip(users) {
            let share = ratio(count.into(), instructions);
            emit(format_args!("flow_from_{maker}_to_{user}"), share);
        }
    }
    let share = |count: u32| ratio(count.into(), (*samples).into());
    for (role, name) in ROLE_NAMES.iter().enumerate() {
        if role != Role::Xor as usize {
            emit(format_args!("flow_has_{name}"), share(code.roles[role]));
            let with_xor = share(code.roles_with_xor[role]);
            emit(format_args!("flow_has_xor_and_{name}"), with_xor);
        }
    }
    tails("flow_xors", &code.xors, 5, emit);
    tails("flow_depth", &code.depth, 5, emit);
}

/// What the instructions work on, for each sample.
fn data(profile: &Profile, emit: &mut Emit<'_>) {
    let per_sample = |count: f64| ratio(count, profile.samples.into());
    for (place, words) in [("register", &profile.registers), ("stack", &profile.stack)] {
        for (name, &count) in KIND_NAMES.iter().zip(words) {
            emit(
                format_args!("data_{place}_{name}"),
                per_sample(count.into()),
            );
        }
        let random = sum(RANDOM.iter().map(|&kind| &words[kind as usize]));
        emit(format_args!("data_{place}_random"), per_sample(random));
    }
    tails("data_register_random", &profile.random_registers, 8, emit);
}

/// How memory changes from one sample to the next.
fn churn(profile: &Profile, emit: &mut Emit<'_>) {
    let per_sample = |count: u32| ratio(count.into(), profile.samples.into());
    let (stack, heap) = (&profile.stack_changes, &profile.heap_changes);
    for (place, changes) in [("stack", stack), ("heap", heap)] {
        for (how, count) in [("scrambled", changes.scrambled), ("plain", changes.plain)] {
            emit(format_args!("churn_{place}_{how}"), per_sample(count));
        }
    }
    tails("churn_stack_scrambled", &stack.widest, 16, emit);
    tails("churn_heap_scrambled", &heap.widest, 8, emit);
    tails("churn_heap_bytes", &heap.widest_bytes, 8, emit);
}

/// How the renderer ran.
fn activity(burst: &Burst, emit: &mut Emit<'_>) {
    let Burst {
        span,
        totals,
        profile,
        counters,
        ..
    } = burst;
    let per_second = |count: u64| ratio(count as f64, span.as_secs_f64());
    emit(
        format_args!("sched_load"),
        ratio(totals.run.as_secs_f64(), span.as_secs_f64()),
    );
    emit(
        format_args!("sched_switch_rate"),
        per_second(totals.switches),
    );
    emit(
        format_args!("sched_wakeup_rate"),
        per_second(totals.wakeups),
    );
    emit(
        format_args!("sched_thread_rate"),
        per_second(totals.threads_born),
    );

    let all_samples = sum([&profile.samples, &profile.kernel_samples]);
    emit(
        format_args!("os_kernel_share"),
        ratio(profile.kernel_samples.into(), all_samples),
    );
    emit(
        format_args!("os_page_fault_rate"),
        counters.page_faults.and_then(per_second),
    );

    emit(
        format_args!("os_copy_share"),
        ratio(profile.long_copies.into(), profile.samples.into()),
    );

    let per = |part: Option<u64>, whole: Option<u64>| ratio(part? as f64, whole? as f64);
    emit(
        format_args!("pmu_instructions_per_cycle"),
        per(counters.instructions, counters.cycles),
    );
    emit(
        format_args!("pmu_branch_misses_per_instruction"),
        per(counters.branch_misses, counters.instructions),
    );
    emit(
        format_args!("pmu_cache_misses_per_instruction"),
        per(counters.cache_misses, counters.instructions),
    );
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, time::Duration};

    use super::*;

    fn burst() -> Burst {
        let mut burst = Burst {
            span: Duration::from_secs(2),
            ..Burst::default()
        };
        burst.profile.samples = 200;
        burst.profile.code.ops[Op::Xor as usize] = 30;
        burst.profile.code.ops[Op::Rotate as usize] = 20;
        burst.profile.code.ops[Op::Load as usize] = 50;
        burst.profile.code.flows[Role::Add as usize][Role::Xor as usize] = 25;
        burst.profile.stack_changes.widest.0 = [50, 0, 50, 0, 100, 0, 0];
        burst.totals.run = Duration::from_millis(200);
        burst
    }

    fn features(burst: &Burst) -> Option<Features> {
        Features::of(burst, &History::default())
    }

    #[test]
    fn names_are_unique() {
        assert_eq!(NAMES.iter().collect::<BTreeSet<_>>().len(), NAMES.len());
    }

    #[test]
    fn features_follow_their_formulas() {
        let features = features(&burst()).unwrap();
        assert_eq!(features.get("code_xor"), Some(0.3));
        assert_eq!(features.get("code_mixing"), Some(0.5));
        assert_eq!(features.get("flow_from_add_to_xor"), Some(0.25));
        assert_eq!(features.get("churn_stack_scrambled_at_least2"), Some(0.75));
        assert_eq!(features.get("churn_stack_scrambled_at_least3"), Some(0.5));
        assert_eq!(features.get("sched_load"), Some(0.1));
    }

    #[test]
    fn a_counter_that_was_not_read_is_missing_and_not_zero() {
        let mut burst = burst();
        assert_eq!(
            features(&burst).unwrap().get("pmu_instructions_per_cycle"),
            None
        );
        (burst.counters.cycles, burst.counters.instructions) = (Some(1000), Some(2500));
        assert_eq!(
            features(&burst).unwrap().get("pmu_instructions_per_cycle"),
            Some(2.5)
        );
    }

    #[test]
    fn a_starved_burst_is_no_window() {
        let mut burst = burst();
        burst.profile.samples = 99;
        assert_eq!(features(&burst), None);
    }
}
