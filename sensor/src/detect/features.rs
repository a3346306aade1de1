//! The formula of every feature. Models name the features that they use, so a released name keeps
//! its meaning, and a new formula gets a new name.

use std::{fmt, sync::LazyLock};

use minerguard_ebpf::value::KINDS;

use crate::{
    profile::{MIXING_BUCKETS, OP_NAMES, Op, Profile, RANDOM, RANDOM_BUCKETS},
    snapshot::Burst,
};

/// Fewer samples than this say too little about what a renderer computes.
const MIN_SAMPLES: u32 = 100;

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

/// The columns of the feature table. Each starts with its source: `code`, `data`, `sched`, `os`,
/// or `pmu`.
pub static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut names = Vec::new();
    each(&Burst::default(), &mut |name, _| {
        names.push(name.to_string())
    });
    names
});

/// One window's features, in the order of [`NAMES`]. `None` could not be measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Features(pub Vec<Option<f32>>);

impl Features {
    /// `None` if the burst is too short to be a window.
    pub fn of(burst: &Burst) -> Option<Self> {
        (burst.profile.samples >= MIN_SAMPLES).then(|| {
            let mut values = Vec::with_capacity(NAMES.len());
            each(burst, &mut |_, value| values.push(value));
            Self(values)
        })
    }

    pub fn get(&self, name: &str) -> Option<f32> {
        self.0[NAMES.iter().position(|known| known == name)?]
    }
}

/// Whether only a machine with hardware counters can measure the feature.
pub fn needs_pmu(name: &str) -> bool {
    name.starts_with("pmu_")
}

/// Takes a name and a value. The name is formatted only by a caller that wants it.
type Emit<'a> = dyn FnMut(fmt::Arguments<'_>, Option<f32>) + 'a;

fn each(burst: &Burst, emit: &mut Emit<'_>) {
    code(&burst.profile, emit);
    data(&burst.profile, emit);
    activity(burst, emit);
}

fn ratio(part: f64, whole: f64) -> Option<f32> {
    (whole > 0.0).then(|| (part / whole) as f32)
}

fn sum<'a>(counts: impl IntoIterator<Item = &'a u32>) -> f64 {
    counts.into_iter().map(|&count| f64::from(count)).sum()
}

/// What the instructions are.
fn code(profile: &Profile, emit: &mut Emit<'_>) {
    let (instructions, decoded) = (sum(&profile.ops), sum(&profile.sampled_ops));
    let share = |count: u32| ratio(count.into(), instructions);
    for (op, name) in OP_NAMES.iter().enumerate() {
        emit(format_args!("code_{name}"), share(profile.ops[op]));
    }
    for (op, name) in OP_NAMES.iter().enumerate() {
        emit(
            format_args!("code_at_{name}"),
            ratio(profile.sampled_ops[op].into(), decoded),
        );
    }
    let mixing = sum(Op::MIXING.iter().map(|&op| &profile.ops[op as usize]));
    emit(format_args!("code_mixing"), ratio(mixing, instructions));
    emit(
        format_args!("code_stack_operands"),
        share(profile.stack_operands),
    );
    emit(
        format_args!("code_indexed_operands"),
        share(profile.indexed_operands),
    );
    emit(
        format_args!("code_random_constants"),
        share(profile.random_constants),
    );
    emit(
        format_args!("code_run_length"),
        ratio(instructions, decoded),
    );
    let samples = f64::from(profile.samples);
    emit(
        format_args!("code_lines"),
        ratio(profile.code_lines.into(), samples),
    );
    emit(
        format_args!("code_pages"),
        ratio(profile.code_pages.into(), samples),
    );
}

/// What the instructions work on, for each sample.
fn data(profile: &Profile, emit: &mut Emit<'_>) {
    let per_sample = |count: f64| ratio(count, profile.samples.into());
    for (place, words) in [
        ("register", &profile.registers),
        ("stack", &profile.stack),
        ("pointee", &profile.pointees),
    ] {
        for (name, &count) in KIND_NAMES.iter().zip(words) {
            emit(
                format_args!("data_{place}_{name}"),
                per_sample(count.into()),
            );
        }
        let random = sum(RANDOM.iter().map(|&kind| &words[kind as usize]));
        emit(format_args!("data_{place}_random"), per_sample(random));
    }
    // Shares of samples with at least so many mixing instructions and new random words.
    for (row, mixing) in MIXING_BUCKETS.iter().enumerate() {
        for (column, random) in RANDOM_BUCKETS
            .iter()
            .enumerate()
            .skip(usize::from(row == 0))
        {
            let cells = profile.mixing_by_random[row..]
                .iter()
                .flat_map(|cells| &cells[column..]);
            emit(
                format_args!("data_mixing{mixing}_random{random}"),
                per_sample(sum(cells)),
            );
        }
    }
    for (column, random) in RANDOM_BUCKETS.iter().enumerate().skip(1) {
        let samples = sum(&profile.random_on_stack[column..]);
        emit(
            format_args!("data_stack_at_least{random}"),
            per_sample(samples),
        );
    }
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
        burst.profile.ops[Op::Xor as usize] = 30;
        burst.profile.ops[Op::Rotate as usize] = 20;
        burst.profile.ops[Op::Load as usize] = 50;
        burst.profile.mixing_by_random[1][2] = 50;
        burst.profile.mixing_by_random[3][5] = 100;
        burst.totals.run = Duration::from_millis(200);
        burst
    }

    #[test]
    fn names_are_unique() {
        assert_eq!(NAMES.iter().collect::<BTreeSet<_>>().len(), NAMES.len());
    }

    #[test]
    fn features_follow_their_formulas() {
        let features = Features::of(&burst()).unwrap();
        assert_eq!(features.get("code_xor"), Some(0.3));
        assert_eq!(features.get("code_mixing"), Some(0.5));
        assert_eq!(features.get("data_mixing1_random2"), Some(0.75));
        assert_eq!(features.get("data_mixing2_random2"), Some(0.5));
        assert_eq!(features.get("sched_load"), Some(0.1));
    }

    #[test]
    fn a_counter_that_was_not_read_is_missing_and_not_zero() {
        let mut burst = burst();
        assert_eq!(
            Features::of(&burst)
                .unwrap()
                .get("pmu_instructions_per_cycle"),
            None
        );
        (burst.counters.cycles, burst.counters.instructions) = (Some(1000), Some(2500));
        assert_eq!(
            Features::of(&burst)
                .unwrap()
                .get("pmu_instructions_per_cycle"),
            Some(2.5)
        );
    }

    #[test]
    fn a_starved_burst_is_no_window() {
        let mut burst = burst();
        burst.profile.samples = MIN_SAMPLES - 1;
        assert_eq!(Features::of(&burst), None);
    }
}
