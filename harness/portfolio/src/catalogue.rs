//! Loads a catalogue of failure modes and practices: the built-in one, or a user's.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use nxlab_core::error::{Error, Result};
use nxlab_core::text::word;
use nxlab_core::text::{Text, excerpt};
use serde::Deserialize;
use toml::Spanned;

use super::model::{Set, members, only};
use super::project::{Answer, Signal};
use super::quantity::{AMOUNT, SHARE, Written, position, read_file, within};
use super::{MANUAL, Source};

const BUILT_IN: &str = include_str!("catalogue.toml");
/// Of practices, of failure modes and of setups.
const MOST: usize = Set::BITS as usize;

pub struct Catalogue {
    pub source: Source,
    pub setups: Vec<(String, f64)>,
    pub modes: Vec<Mode>,
    pub practices: Vec<Practice>,
}

pub struct Mode {
    pub id: String,
    pub base_hours: f64,
    /// The weights of a sum.
    pub exposure: Vec<(Term, f64)>,
    pub impact: Vec<(Answer, f64)>,
    pub is_commercial: bool,
    /// Of `exposure`, and of `impact`.
    pub sources: [Source; 2],
}

#[derive(Clone, Copy)]
pub enum Term {
    Constant,
    Signal(Signal),
    Answer(Answer),
}

pub struct Practice {
    pub id: String,
    /// By failure mode.
    pub coverage: Vec<f64>,
    pub c_ai: f64,
    pub c_res: f64,
    pub h0: f64,
    pub needs_verifiability: f64,
    pub setups: Set,
    /// Itself and its prerequisites, and theirs in turn.
    pub needs: Set,
    /// Its name in `c_res.csv`.
    pub measured_as: String,
    pub only_calibrated: bool,
}

type Name = Spanned<String>;
type Weights = BTreeMap<Name, Written>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogueFile {
    #[serde(default)]
    setups: Weights,
    failure_modes: Spanned<Vec<ModeEntry>>,
    practices: Spanned<Vec<PracticeEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModeEntry {
    id: Name,
    base_hours: Written,
    exposure: Option<Weights>,
    impact: Option<BTreeMap<Answer, Written>>,
    commercial: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PracticeEntry {
    id: Name,
    coverage: Weights,
    c_ai: Written,
    c_res: Written,
    h0: Written,
    needs_verifiability: Option<Written>,
    #[serde(default)]
    setup: Vec<Name>,
    #[serde(default)]
    prereq: Vec<Name>,
    measured_as: Option<String>,
    #[serde(default)]
    only_calibrated: bool,
}

impl Catalogue {
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let built_in = Self::read(&Text::new("the built-in catalogue".to_owned(), BUILT_IN.as_bytes())?, None)?;
        path.map(|path| Self::read(&read_file(path)?, Some(&built_in))).unwrap_or(Ok(built_in))
    }

    fn read(text: &Text, built_in: Option<&Self>) -> Result<Self> {
        let file: CatalogueFile = text.toml(MANUAL)?;
        let source = if built_in.is_some() { Source::Given } else { Source::Provisional };
        let (modes, practices) = (file.failure_modes.get_ref(), file.practices.get_ref());
        for (kind, span, count) in [
            ("failure modes", file.failure_modes.span(), modes.len()),
            ("practices", file.practices.span(), practices.len()),
        ] {
            if count == 0 {
                return Err(Error::input(text.place(span), format!("there are no {kind}"), "add at least one"));
            }
        }
        check_names(text, "failure modes", modes.iter().map(|mode| &mode.id).collect())?;
        check_names(text, "practices", practices.iter().map(|practice| &practice.id).collect())?;
        check_names(text, "setups", file.setups.keys().collect())?;
        let setups = file.setups.iter().map(|(id, hours)| {
            Ok((id.get_ref().clone(), within(text, &format!("the setup `{}`", id.get_ref()), hours, AMOUNT)?))
        });
        let mut practices: Vec<Practice> = practices.iter().map(|entry| entry.read(text, &file)).try_collect()?;
        close_prerequisites(&mut practices).map_err(|cycle| {
            let ids = cycle.iter().map(|&at| format!("`{}`", practices[at].id)).join(" needs ");
            let place = text.place(file.practices.get_ref()[cycle[0]].id.span());
            Error::input(
                place,
                format!("the prerequisites form a cycle: {ids}"),
                "remove one of those `prereq` entries",
            )
        })?;
        let modes = modes.iter().map(|entry| entry.read(text, source, built_in)).try_collect()?;
        Ok(Self { source, setups: setups.collect::<Result<_>>()?, modes, practices })
    }
}

fn check_names(text: &Text, kind: &str, names: Vec<&Name>) -> Result<()> {
    let is_unfit = |name: &str| name.trim().is_empty() || name.chars().count() > 64 || name.contains(char::is_control);
    let refuse = |name: &Name, fault: String, advice: &str| Err(Error::input(text.place(name.span()), fault, advice));
    if let Some(name) = names.get(MOST) {
        refuse(name, format!("there are {} {kind}, and the limit is {MOST}", names.len()), "leave some out")
    } else if let Some(name) = names.iter().find(|name| is_unfit(name.get_ref())) {
        refuse(name, format!("`{}` is no id", excerpt(name.get_ref(), 100)), "give 1 to 64 characters on one line")
    } else if let Some(name) = names.iter().duplicates_by(|name| name.get_ref()).next() {
        refuse(name, format!("two {kind} have the id `{}`", name.get_ref()), "give each its own")
    } else {
        Ok(())
    }
}

/// Turns each practice's direct `needs` into all that it needs. The error is a cycle, with its start at both ends.
fn close_prerequisites(practices: &mut [Practice]) -> Result<(), Vec<usize>> {
    let mut closed: Set = 0;
    while let Some(mut at) = (0..practices.len()).find(|&at| closed & only(at) == 0) {
        let mut path = Vec::new();
        while let Some(next) = members(practices[at].needs & !closed).next() {
            path.push(at);
            if let Some(start) = path.iter().position(|&earlier| earlier == next) {
                return Err([&path[start..], &[next]].concat());
            }
            at = next;
        }
        practices[at].needs = members(practices[at].needs).fold(only(at), |all, other| all | practices[other].needs);
        closed |= only(at);
    }
    Ok(())
}

impl ModeEntry {
    /// What it leaves out comes from the built-in failure mode of the same id, if there is one.
    fn read(&self, text: &Text, source: Source, built_in: Option<&Catalogue>) -> Result<Mode> {
        let id = self.id.get_ref();
        let usual = built_in.and_then(|catalogue| catalogue.modes.iter().find(|mode| mode.id == *id));
        let weight = |written| within(text, &format!("a weight of `{id}`"), written, 0.0..=1000.0);
        let terms = Term::all();
        let term = |(name, written)| {
            let at = position(text, "signal or answer", name, terms.iter().map(|(name, _)| name.as_str()))?;
            Ok((terms[at].1, weight(written)?))
        };
        let exposure = self.exposure.as_ref().map(|own| own.iter().map(term).collect::<Result<_>>()).transpose()?;
        let impact = self
            .impact
            .as_ref()
            .map(|own| own.iter().map(|(&it, written)| Ok((it, weight(written)?))).collect::<Result<_>>());
        let impact: Option<Vec<_>> = impact.transpose()?;
        let inherits_impact = impact.is_none() && usual.is_some_and(|usual| !usual.impact.is_empty());
        Ok(Mode {
            id: id.clone(),
            base_hours: within(text, &format!("`base_hours` of `{id}`"), &self.base_hours, AMOUNT)?,
            sources: [exposure.is_none(), inherits_impact]
                .map(|inherits| if inherits { Source::Provisional } else { source }),
            exposure: exposure.or_else(|| Some(usual?.exposure.clone())).unwrap_or_default(),
            impact: impact.or_else(|| Some(usual?.impact.clone())).unwrap_or_default(),
            is_commercial: self.commercial.or(usual.map(|usual| usual.is_commercial)).unwrap_or(false),
        })
    }
}

impl Term {
    fn all() -> Vec<(String, Self)> {
        let signals = Signal::ALL.map(|signal| (word(signal), Self::Signal(signal)));
        let answers = Answer::ALL.map(|answer| (word(answer), Self::Answer(answer)));
        [("constant".to_owned(), Self::Constant)].into_iter().chain(signals).chain(answers).collect()
    }
}

impl PracticeEntry {
    fn read(&self, text: &Text, file: &CatalogueFile) -> Result<Practice> {
        let id = self.id.get_ref();
        let number = |key: &str, written, range| within(text, &format!("{key} of `{id}`"), written, range);
        let modes = file.failure_modes.get_ref().iter().map(|mode| mode.id.get_ref().as_str());
        let mut coverage = vec![0.0; modes.len()];
        for (mode, written) in &self.coverage {
            coverage[position(text, "failure mode", mode, modes.clone())?] =
                number(&format!("the `{}` coverage", excerpt(mode.get_ref(), 100)), written, SHARE)?;
        }
        let set = |kind: &str, names: &[Name], known: Vec<&Name>| {
            let known = known.iter().map(|name| name.get_ref().as_str());
            names.iter().try_fold(0, |set, name| position(text, kind, name, known.clone()).map(|at| set | only(at)))
        };
        let needs_verifiability =
            self.needs_verifiability.as_ref().map(|it| number("`needs_verifiability`", it, SHARE));
        Ok(Practice {
            id: id.clone(),
            coverage,
            c_ai: number("`c_ai`", &self.c_ai, AMOUNT)?,
            c_res: number("`c_res`", &self.c_res, AMOUNT)?,
            h0: number("`h0`", &self.h0, AMOUNT)?,
            needs_verifiability: needs_verifiability.transpose()?.unwrap_or(0.0),
            setups: set("setup", &self.setup, file.setups.keys().collect())?,
            needs: set("practice", &self.prereq, file.practices.get_ref().iter().map(|it| &it.id).collect())?,
            measured_as: self.measured_as.clone().unwrap_or_else(|| id.clone()),
            only_calibrated: self.only_calibrated,
        })
    }
}
