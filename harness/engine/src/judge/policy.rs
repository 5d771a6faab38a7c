//! Every way in which two commands judge the same observation differently.

/// The rules on which the commands differ. All other rules are the same for every command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    pub checked_answers: CheckedAnswers,
    /// Whether a version is at fault where its two substrates disagree, even if the measured answer is right.
    pub divergence_is_a_fault: bool,
    /// Whether a script's divergence is only a note even so. Its users run it natively, and seldom on Wasm.
    pub excuses_scripts_on_wasm: bool,
    pub faulty_reference: FaultyReference,
    /// Whether peers that all fail on an input are a finding. If not, that input is left uncompared.
    pub failing_together_is_a_finding: bool,
    /// Whether the last peer is the first on exact fractions. If it can't stay exact, the input is inconclusive.
    pub last_peer_is_exact: bool,
}

/// The answers that are held to the target's invariants, relations and expected values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckedAnswers {
    All,
    /// An answer that equals the reference's is trusted to keep the checks, as the reference's does. That saves
    /// nearly all of their cost, but misses a relation that the version breaks on the varied input.
    UnlessRight,
    None,
}

/// What follows when the reference itself crashes, diverges or breaks a check on an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultyReference {
    /// The command stops, since a broken reference could pass a broken version.
    IsAnError,
    /// The input is left out if the reference gives no value or diverges.
    IsSkipped,
    /// Its measured value still judges, if it has one.
    StillJudges,
    /// The reference is one peer among the others, so it never judges and its fault is a finding.
    IsAPeer,
}

impl Policy {
    /// For the battery of `run`. It measures one substrate, and counts divergences in a table of their own. The
    /// reference has been vetted on the whole battery before any version is run.
    pub const RUN: Self = Self {
        checked_answers: CheckedAnswers::UnlessRight,
        divergence_is_a_fault: false,
        excuses_scripts_on_wasm: false,
        faulty_reference: FaultyReference::IsAnError,
        failing_together_is_a_finding: true,
        last_peer_is_exact: false,
    };

    /// For `run --fuzz`. Nobody has vetted the reference on the fuzzer's inputs, and one odd input must not cost a
    /// finished run.
    pub const RUN_FUZZ: Self = Self { faulty_reference: FaultyReference::IsSkipped, ..Self::RUN };

    /// For the comparator that shrinks a failure of `run --fuzz`, which then asks no check about an input that
    /// diverges. [`Self::RUN_FUZZ`] still gives the verdict.
    pub const RUN_FUZZ_SHRINKING: Self = Self { divergence_is_a_fault: true, ..Self::RUN_FUZZ };

    /// For `run --practices`. Versions vote as in a unit, where a failure agrees with nothing, and the reference only
    /// says afterwards who was wrong on the measured substrate.
    pub const PRACTICES: Self = Self { faulty_reference: FaultyReference::StillJudges, ..Self::RUN };

    /// For `diff` and `fuzz` without a target. Nobody has promised that an input is valid, so all may reject it.
    pub const DIFF: Self = Self {
        checked_answers: CheckedAnswers::All,
        divergence_is_a_fault: true,
        excuses_scripts_on_wasm: false,
        faulty_reference: FaultyReference::IsAPeer,
        failing_together_is_a_finding: false,
        last_peer_is_exact: false,
    };

    /// For `diff` and `fuzz` with a target, which promises that every input has an answer.
    pub const DIFF_WITH_TARGET: Self = Self { failing_together_is_a_finding: true, ..Self::DIFF };

    /// For `diff --exact`, which asks only whether rounding changes a version's answer.
    pub const DIFF_EXACT: Self = Self {
        checked_answers: CheckedAnswers::None,
        divergence_is_a_fault: false,
        last_peer_is_exact: true,
        ..Self::DIFF
    };

    /// For the gate's standard and full tiers. A pass must hold on both substrates and under every check.
    pub const GATE: Self = Self {
        checked_answers: CheckedAnswers::All,
        divergence_is_a_fault: true,
        excuses_scripts_on_wasm: false,
        faulty_reference: FaultyReference::IsAnError,
        failing_together_is_a_finding: true,
        last_peer_is_exact: false,
    };

    /// For the gate's light tier, which has to be quick, and so asks the checks only for want of a reference.
    pub const GATE_LIGHT: Self = Self { checked_answers: CheckedAnswers::UnlessRight, ..Self::GATE };
}
