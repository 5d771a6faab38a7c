//! Puts the same inputs to several implementations, and says who answered what.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use nxlab_core::error::Result;
use nxlab_core::problem::Problem;
use nxlab_core::value::{Value, wire};
use nxlab_exec::substrate::{Call, Failure, Likeness, Limits, Program, Runtime, read_outcome};
use rayon::prelude::*;

use super::VersionSource;
use super::way::{Verdict, verdict};
use crate::battery::{Breach, Checks};

/// A search gives a call this much less than its whole budget, so that inputs which hang cost little.
const HASTE: u64 = 50;

/// A canonical value, or why there is none.
pub type Answer = Result<Value, Failure>;

pub struct BuiltVersion<'a> {
    pub entrant: VersionSource,
    pub program: Program<'a>,
    /// The inputs that have used up the whole budget alone. Waiting for one again would cost seconds.
    hangs: Mutex<HashMap<Vec<u8>, Call>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Judging {
    /// Nobody has promised that an input is valid, so one that all reject is no finding.
    AnyInput,
    /// A target promises that every input has an answer.
    ValidInputs,
    /// The second contender is the first on exact fractions.
    Exact,
}

pub struct Comparator<'a> {
    pub problem: &'a Problem,
    pub checks: &'a Checks<'a>,
    pub contenders: Vec<&'a BuiltVersion<'a>>,
    pub limits: Limits,
    pub judging: Judging,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Hasty,
    /// With the whole budget.
    Patient,
}

/// One input, and what each contender said to it.
#[derive(Clone)]
pub struct Comparison {
    pub input: Value,
    pub said: Vec<Observation>,
    pub verdict: Verdict,
}

#[derive(Clone)]
pub struct Observation {
    pub measured: Answer,
    /// Where both substrates ran it.
    pub on_wasm: Option<Answer>,
    pub diverges: bool,
    pub breaches: Vec<Breach>,
}

impl<'a> BuiltVersion<'a> {
    pub fn new(entrant: VersionSource, problem: &Problem, runtime: &'a Runtime) -> Result<Self> {
        let signature = problem.signature.named(&entrant.function);
        let program = runtime.prepare(entrant.language, &entrant.source, &signature)?.map_err(|rejection| {
            let declaration = (entrant.language.declaration)(&problem.signature);
            let head = declaration.lines().last().unwrap_or_default();
            rejection.in_file(
                &entrant.name,
                &format!("it must stand alone, with the standard library, and be callable as `{head}`"),
            )
        })?;
        Ok(Self::built(entrant, program))
    }

    pub fn built(entrant: VersionSource, program: Program<'a>) -> Self {
        Self { entrant, program, hangs: Mutex::default() }
    }

    fn limits(&self, whole: &Limits, pace: Pace) -> Limits {
        match pace {
            Pace::Hasty => self.program.reduced(whole, HASTE),
            Pace::Patient => *whole,
        }
    }

    /// `whole` is the same on every call.
    fn run(&self, inputs: &[&[u8]], whole: &Limits, pace: Pace) -> Result<Vec<Call>> {
        let (&[input], Pace::Patient) = (inputs, pace) else {
            return self.program.run(inputs, &self.limits(whole, pace));
        };
        let hangs = || self.hangs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = hangs().get(input) {
            return Ok(vec![known.clone()]);
        }
        let calls = self.program.run(inputs, whole)?;
        if calls[0].measured.as_ref().is_err_and(Failure::is_timeout) {
            hangs().insert(input.to_vec(), calls[0].clone());
        }
        Ok(calls)
    }
}

impl Observation {
    /// With no check asked yet.
    pub fn of(call: &Call, problem: &Problem) -> Self {
        Self {
            measured: read_outcome(&call.measured, problem),
            on_wasm: call.on_wasm.as_ref().map(|outcome| read_outcome(outcome, problem)),
            diverges: call.likeness(|native, wasm| problem.agree(native, wasm)) == Likeness::Divergent,
            breaches: Vec::new(),
        }
    }
}

impl Comparison {
    pub fn has_a_time_out(&self) -> bool {
        self.said.iter().any(|said| said.measured.as_ref().is_err_and(Failure::is_timeout))
    }
}

impl Comparator<'_> {
    /// The inputs run in order, from a fresh process or instance. The checks are asked only where the answers alone
    /// show nothing.
    pub fn play(&self, inputs: &[Value], pace: Pace) -> Result<Vec<Comparison>> {
        self.play_and_check(inputs, pace, |round| matches!(round.verdict, Verdict::Agreed | Verdict::Unopposed))
    }

    /// With the whole budget and every check, and nothing run before it.
    pub fn play_alone(&self, input: &Value) -> Result<Comparison> {
        Ok(self.play_and_check(std::slice::from_ref(input), Pace::Patient, |_| true)?.remove(0))
    }

    fn play_and_check(
        &self,
        inputs: &[Value],
        pace: Pace,
        is_to_check: fn(&Comparison) -> bool,
    ) -> Result<Vec<Comparison>> {
        let input_type = self.problem.signature.input_type();
        let encoded = inputs.iter().map(|input| wire::encode(input, &input_type)).collect_vec();
        let encoded = encoded.iter().map(Vec::as_slice).collect_vec();
        let columns = self.contenders.par_iter().map(|contender| self.ask(contender, &encoded, pace));
        let mut columns = columns.collect::<Result<Vec<_>>>()?.into_iter().map(Vec::into_iter).collect_vec();
        let round = |input: &Value| {
            let said = columns.iter_mut().flat_map(Iterator::next).collect_vec();
            Comparison { input: input.clone(), verdict: verdict(&said, self, false), said }
        };
        let mut rounds = inputs.iter().map(round).collect_vec();
        if self.checks.can_judge() && self.judging != Judging::Exact {
            let mut chosen = rounds.iter_mut().zip(encoded).filter(|(round, _)| is_to_check(round)).collect_vec();
            (0..self.contenders.len()).try_for_each(|seat| self.check(seat, &mut chosen, pace))?;
            chosen.into_iter().for_each(|(round, _)| round.verdict = verdict(&round.said, self, true));
        }
        Ok(rounds)
    }

    fn ask(&self, contender: &BuiltVersion, inputs: &[&[u8]], pace: Pace) -> Result<Vec<Observation>> {
        Ok(contender.run(inputs, &self.limits, pace)?.iter().map(|call| Observation::of(call, self.problem)).collect())
    }

    fn check(&self, seat: usize, rounds: &mut [(&mut Comparison, &[u8])], pace: Pace) -> Result<()> {
        let with_a_value = rounds.iter_mut().filter_map(|(round, input)| {
            let said = &mut round.said[seat];
            let answer = wire::encode(said.measured.as_ref().ok()?, &self.problem.signature.returns);
            Some((said, (*input, answer)))
        });
        let (said, answered): (Vec<&mut Observation>, Vec<_>) = with_a_value.unzip();
        let answered = answered.iter().map(|(input, answer)| (*input, answer.as_slice())).collect_vec();
        let contender = self.contenders[seat];
        let breaches = self.checks.breaches(&answered, &contender.program, &contender.limits(&self.limits, pace))?;
        said.into_iter().zip(breaches).for_each(|(said, own)| said.breaches = own);
        Ok(())
    }
}
