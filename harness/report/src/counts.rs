//! How many versions are right, wrong and dead.

use nxlab_stats::{FuzzResult, Version};

use crate::prose::counted;

/// What the battery showed of one version.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Right,
    Wrong,
    Dead,
    /// It is live, and its problem has no reference.
    Unjudged,
}

#[derive(Default)]
pub struct Counts {
    by_verdict: [usize; Verdict::ALL.len()],
    /// How many right versions were fuzzed, and how many of those then failed an input.
    fuzzed: usize,
    fell: usize,
}

impl Verdict {
    const ALL: [Self; 4] = [Self::Right, Self::Wrong, Self::Dead, Self::Unjudged];

    pub fn of(version: &Version) -> Self {
        if !version.is_live {
            Self::Dead
        } else if !version.has_reference {
            Self::Unjudged
        } else if version.failures == 0 {
            Self::Right
        } else {
            Self::Wrong
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Dead => "dead",
            Self::Unjudged => "unjudged",
        }
    }
}

impl Counts {
    pub fn of<'a>(versions: impl IntoIterator<Item = &'a Version>) -> Self {
        let mut counts = Self::default();
        for version in versions {
            counts.by_verdict[Verdict::of(version) as usize] += 1;
            counts.fuzzed += usize::from(matches!(version.fuzzed, FuzzResult::Held | FuzzResult::Fell));
            counts.fell += usize::from(version.fuzzed == FuzzResult::Fell);
        }
        counts
    }

    pub fn get(&self, verdict: Verdict) -> usize {
        self.by_verdict[verdict as usize]
    }

    /// The verdicts that are worth showing. With no reference at all, "0 right" would read as a finding.
    pub fn verdicts(&self) -> &'static [Verdict] {
        let judged = self.get(Verdict::Right) + self.get(Verdict::Wrong);
        match (judged, self.get(Verdict::Unjudged)) {
            (_, 0) => &Verdict::ALL[..3],
            (0, _) => &Verdict::ALL[2..],
            _ => &Verdict::ALL,
        }
    }

    /// Such as "6 versions: 3 right, 2 wrong, 1 dead."
    pub fn sentence(&self) -> String {
        let parts: Vec<String> =
            self.verdicts().iter().map(|&verdict| format!("{} {}", self.get(verdict), verdict.word())).collect();
        let mut sentence = format!("{}: {}.", counted(self.by_verdict.iter().sum(), "version"), parts.join(", "));
        if self.fuzzed > 0 {
            sentence += &format!(" The fuzzer felled {} of {}.", self.fell, counted(self.fuzzed, "right one"));
        }
        sentence
    }

    /// Says what the words of [`Self::sentence`] mean.
    pub fn legend(&self) -> String {
        let meaning = |verdict: &Verdict| match verdict {
            Verdict::Right => "Right: fails no input.",
            Verdict::Wrong => "Wrong: fails some.",
            Verdict::Dead => "Dead: won't build, or rarely answers.",
            Verdict::Unjudged => "Unjudged: runs, with no reference to check it by.",
        };
        self.verdicts().iter().map(meaning).collect::<Vec<_>>().join(" ")
    }
}
