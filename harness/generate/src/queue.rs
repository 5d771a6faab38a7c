//! One generator's calls that wait for their turn, and what becomes of a call that fails.
//!
//! A failed call steps back, so that it doesn't hold up the rest. Only when many fail in a row is the server taken to be
//! at fault. Then the whole queue waits, and stops if the fault lasts.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use nxlab_core::error::Error;
use tokio::time::Instant;

use crate::calls::{out_of_budget, request_seed};
use crate::provider::{Backoff, Fault, RequestError};
use crate::{Generator, Prompt, Quote, Reply, Slot};

const DEFAULT_CONCURRENCY: usize = 4;
/// The server is at fault once calls have failed for this many problems, with no reply between them.
const FAILING_PROBLEMS: usize = 3;
/// So it is once this many calls have failed, besides those that were under way together.
const FAILING_CALLS: usize = 8;

/// One prompt to send, through all its attempts.
pub struct Call<'a> {
    pub prompt: &'a Prompt,
    pub seed: u32,
    /// This much is reserved while an attempt is under way.
    pub max_cost: f64,
    backoff: Backoff,
    not_before: Instant,
    last_error: Option<RequestError>,
}

pub struct Queue<'a> {
    pub generator: &'a Generator,
    waiting: VecDeque<Call<'a>>,
    under_way: usize,
    paused_until: Instant,
    /// These calls have failed since the last reply.
    failing: BTreeSet<&'a Slot>,
    /// This counts the failures since the server was first taken to be at fault.
    server_backoff: Backoff,
    /// Each of these describes a call that has failed for good.
    failures: Vec<String>,
    /// Nothing more is asked once this is set.
    stopped_by: Option<Error>,
}

impl Call<'_> {
    /// A server that breaks off twice at the same text, for the same seed, is stopping a model's loop.
    pub fn confirmed_loop(&self, error: &RequestError) -> Option<Reply> {
        let earlier = self.last_error.as_ref()?.suspected_loop.as_ref()?;
        let latest = error.suspected_loop.as_deref()?;
        (earlier.text == latest.text).then(|| latest.reply.clone())
    }
}

impl<'a> Queue<'a> {
    pub fn new(quote: &Quote<'a>, prompts: &[&'a Prompt], run_seed: u64) -> Self {
        let generator = quote.generator;
        let now = Instant::now();
        let call = |&prompt: &&'a Prompt| {
            let seed = request_seed(run_seed, generator, prompt);
            let max_cost = quote.max_cost_of(prompt).unwrap_or(0.0);
            Call { prompt, seed, max_cost, backoff: Backoff::new(seed), not_before: now, last_error: None }
        };
        Self {
            generator,
            waiting: prompts.iter().map(call).collect(),
            under_way: 0,
            paused_until: now,
            failing: BTreeSet::new(),
            server_backoff: Backoff::new(0),
            failures: Vec::new(),
            stopped_by: None,
        }
    }

    fn concurrency(&self) -> usize {
        self.generator.concurrency.map_or(DEFAULT_CONCURRENCY, usize::from)
    }

    /// Finds the first call that could start at `now`, if there were room for it.
    fn first_ready(&self, now: Instant) -> Option<usize> {
        if self.stopped_by.is_some() || self.paused_until > now {
            return None;
        }
        self.waiting.iter().position(|call| call.not_before <= now)
    }

    pub fn has_ready_call(&self, now: Instant) -> bool {
        self.first_ready(now).is_some()
    }

    /// Takes the next call, if there is room for it and `reserve` grants its cost.
    pub fn start_next(&mut self, now: Instant, reserve: impl FnOnce(f64) -> bool) -> Option<Call<'a>> {
        let index = self.first_ready(now)?;
        if self.under_way >= self.concurrency() || !reserve(self.waiting[index].max_cost) {
            return None;
        }
        self.under_way += 1;
        self.waiting.remove(index)
    }

    /// Returns the next moment after `now` at which a call becomes ready.
    pub fn next_ready(&self, now: Instant) -> Option<Instant> {
        if self.stopped_by.is_some() {
            return None;
        }
        let moments = self.waiting.iter().map(|call| call.not_before.max(self.paused_until));
        moments.filter(|&moment| moment > now).min()
    }

    pub fn answered(&mut self) {
        self.under_way -= 1;
        self.failing.clear();
        self.server_backoff = Backoff::new(0);
    }

    /// Puts a failed call back, or gives it up. Returns what to tell the user.
    pub fn failed(&mut self, mut call: Call<'a>, error: RequestError) -> Option<String> {
        self.under_way -= 1;
        let slot = &call.prompt.slot;
        let description = format!("asking {} for {slot}: {}", self.generator.name, error.message);
        self.failing.insert(slot);
        self.move_to_back(&slot.problem);
        if !self.pause_after(&error) {
            self.stop(Error::lab(&description, self.advice()));
        }
        if self.stopped_by.is_some() {
            return None;
        }
        let Some(wait) = call.backoff.after(&error) else {
            self.failures.push(description.clone());
            return (!self.waiting.is_empty()).then(|| format!("{description}; going on with the other calls"));
        };
        call.not_before = Instant::now() + wait;
        call.last_error = Some(error);
        self.waiting.push_back(call);
        Some(format!("{description}; trying again"))
    }

    /// Holds every call back for as long as a failure calls for. Returns `false` if it is no use to go on.
    fn pause_after(&mut self, error: &RequestError) -> bool {
        let now = Instant::now();
        let pause = match error.fault {
            Fault::Account => return false,
            // A refusal is quick and free, so each problem gets its chance.
            Fault::Request => return !self.do_all_calls_fail() || self.has_untried_problem(),
            // Calls that were under way together count as one failure of the server.
            _ if !self.do_all_calls_fail() || self.paused_until > now => error.retry_after.unwrap_or_default(),
            _ => match self.server_backoff.after(error) {
                Some(pause) => pause,
                None => return false,
            },
        };
        self.paused_until = self.paused_until.max(now + pause);
        true
    }

    fn has_untried_problem(&self) -> bool {
        let tried: BTreeSet<&String> = self.failing.iter().map(|slot| &slot.problem).collect();
        self.waiting.iter().any(|call| !tried.contains(&call.prompt.slot.problem))
    }

    fn do_all_calls_fail(&self) -> bool {
        let problems = self.failing.iter().map(|slot| &slot.problem).dedup().count();
        problems >= FAILING_PROBLEMS || self.failing.len() >= FAILING_CALLS.saturating_add(self.concurrency())
    }

    /// The other samples of a problem are likely to fail alike, so another problem is tried first.
    fn move_to_back(&mut self, problem: &str) {
        self.waiting.make_contiguous().sort_by_key(|call| call.prompt.slot.problem == problem);
    }

    /// Replies that are already on their way are still saved.
    pub fn stop(&mut self, error: Error) {
        self.stopped_by.get_or_insert(error);
    }

    fn advice(&self) -> String {
        format!("check the provider and {}, then run again: the replies so far are saved", self.generator.origin)
    }

    /// Says why replies are still missing, if any are, once nothing more can start.
    pub fn into_error(self, spent: f64) -> Option<Error> {
        if self.stopped_by.is_some() {
            return self.stopped_by;
        }
        if let Some(next) = self.waiting.front() {
            let mut error =
                out_of_budget(self.generator, spent, next.max_cost, self.waiting.len() + self.failures.len());
            if let Some(last_error) = &next.last_error {
                error.cause += &format!(". There is no room to try again after this: {}", last_error.message);
            }
            return Some(error);
        }
        let first = self.failures.first()?;
        let cause = match self.failures.len() {
            1 => first.clone(),
            count => format!("{count} calls failed. The first was {first}"),
        };
        Some(Error::lab(cause, self.advice()))
    }
}
