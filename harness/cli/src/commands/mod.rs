//! The command line: one file for each command, which parses, calls and prints.

mod analyze;
mod cache;
mod check;
mod compare;
mod completions;
mod contest;
mod corpus;
mod diff;
mod doctor;
mod evaluate;
mod examples;
mod exit;
mod fuzz;
mod gate;
mod health;
mod import;
mod init;
mod machine;
mod merge;
mod new;
mod output;
mod output_flags;
mod portfolio;
mod progress;
mod project;
mod prompts;
mod reporting;
mod run;
mod running;
mod search_flags;
mod select;
mod show;
mod spending;
mod verify;
mod view;
mod words;

use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use nxlab_engine::benchmark::Fetching;
use nxlab_engine::experiment::Experiment;
use nxlab_engine::search::fuzzer;

use exit::Exit;
use output::{complain, print, tell, warn};

/// An N-version differential-testing lab for model-written code.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit codes: 0 done, 1 a check failed, 2 bad usage or input, 3 the lab could not find out."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    New(new::New),
    Run(run::Run),
    Evaluate(evaluate::Evaluate),
    Select(select::Select),
    Merge(merge::Merge),
    Analyze(analyze::Analyze),
    Show(show::Show),
    Verify(verify::Verify),
    Compare(compare::Compare),
    Diff(diff::Diff),
    Fuzz(fuzz::Fuzz),
    Contest(contest::Contest),
    Corpus(corpus::Corpus),
    Gate(gate::Gate),
    Health(health::Health),
    Portfolio(portfolio::Portfolio),
    Prompts(prompts::Prompts),
    Import(import::Import),
    Check(check::Check),
    Doctor(doctor::Doctor),
    Cache(cache::Cache),
    Completions(completions::Completions),
}

fn interface() -> clap::Command {
    examples::with_examples(Arguments::command())
}

pub fn main() -> Exit {
    if std::env::args_os().next().is_some_and(|name| name == fuzzer::NAME) {
        let Err(error) = fuzzer::main();
        tell(error);
        return Exit::CouldNotFindOut;
    }
    nxlab_core::workers::fit_into_the_address_space();
    // Children end with this process, and every file is safe against a kill, so there is nothing to unwind.
    let _ = ctrlc::try_set_handler(|| {
        tell("\ninterrupted: nothing recorded is lost, and the same command resumes a run");
        // SAFETY: ends the process without running exit handlers under the other threads' feet.
        unsafe { libc::_exit(Exit::Interrupted as i32) }
    });
    let arguments = Arguments::from_arg_matches(&interface().get_matches()).unwrap_or_else(|error| error.exit());
    let outcome = match arguments.command {
        Command::Init(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Evaluate(command) => command.execute(),
        Command::Select(command) => command.execute(),
        Command::Merge(command) => command.execute(),
        Command::Analyze(command) => command.execute(),
        Command::Show(command) => command.execute(),
        Command::Verify(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Diff(command) => command.execute(),
        Command::Fuzz(command) => command.execute(),
        Command::Contest(command) => command.execute(),
        Command::Corpus(command) => command.execute(),
        Command::Gate(command) => command.execute(),
        Command::Health(command) => command.execute(),
        Command::Portfolio(command) => command.execute(),
        Command::Prompts(command) => command.execute(),
        Command::Import(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Doctor(command) => command.execute(),
        Command::Cache(command) => command.execute(),
        Command::Completions(command) => command.execute(),
    };
    outcome.unwrap_or_else(|error| {
        complain(&error);
        Exit::from(&error)
    })
}

/// Loads an experiment, and fetches its benchmark if it names a published one.
fn load_experiment(path: &Path, may_fetch: bool) -> nxlab_core::error::Result<Experiment> {
    progress::with_progress(|listener| Experiment::load(path, Fetching { is_allowed: may_fetch, listener }))
}

/// The text of a `--why`.
fn reason(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("give a reason"),
        long if long.len() > 10_000 => Err("give at most 10,000 bytes"),
        reason => Ok(reason.to_owned()),
    }
}
