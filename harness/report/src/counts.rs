//! How many versions are right, wrong and dead.

use nxlab_stats::Version;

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

pub struct Counts([usize; Verdict::ALL.len()]);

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
        let mut counts = [0; Verdict::ALL.len()];
        for version in versions {
            counts[Verdict::of(version) as usize] += 1;
        }
        Self(counts)
    }

    pub fn get(&self, verdict: Verdict) -> usize {
        self.0[verdict as usize]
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
        format!("{}: {}.", counted(self.0.iter().sum(), "version"), parts.join(", "))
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
