//! The builder and the substrates of one run, through which references and versions alike are run.

use super::{Batch, Failure, Limits, Loaded, Native, Substrate, Wasm};
use crate::error::{Error, Result};
use crate::language::{Builder, Platform, Rejection};
use crate::problem::Signature;
use crate::sandbox::Sandbox;
use crate::value::{Type, Value, wire};

pub struct Bench<'a> {
    builder: Builder<'a>,
    /// The measured one first: native where there are two.
    substrates: Vec<Box<dyn Substrate + 'a>>,
}

/// Code that is ready to run.
pub struct Program<'a> {
    /// On the substrate whose answers are measured.
    pub measured: Box<dyn Loaded + 'a>,
    /// On Wasm, where a run has both substrates.
    pub twin: Option<Box<dyn Loaded + 'a>>,
    /// Why one of them can answer nothing, if so.
    pub obstacle: Option<String>,
}

/// Stands in for a program that one substrate can't build or load.
struct Unavailable;

impl Loaded for Unavailable {
    fn run(&self, inputs: &[&[u8]], _: &Limits) -> Result<Batch> {
        Ok(Batch { outcomes: vec![Err(Failure::Unsupported); inputs.len()], most_work: 0 })
    }
}

impl<'a> Bench<'a> {
    /// Builds and runs a known-good function first, so that a broken lab is never a model's failure.
    pub fn new(builder: Builder<'a>, sandbox: &'a Sandbox, platforms: &[Platform]) -> Result<Self> {
        let mut substrates: Vec<Box<dyn Substrate>> = Vec::new();
        if platforms.contains(&Platform::Native) {
            substrates.push(Box::new(Native(sandbox)));
        }
        if platforms.contains(&Platform::Wasm) {
            substrates.push(Box::new(Wasm::new()?));
        }
        let bench = Self { builder, substrates };
        bench.try_known_good()?;
        Ok(bench)
    }

    fn try_known_good(&self) -> Result<()> {
        let broken = |fault: String| {
            Error::lab(
                format!("the lab's own known-good function failed: {fault}"),
                "check the guest toolchain, and that the cache folder (NXLAB_CACHE) allows programs to run",
            )
        };
        let (source, signature) = Builder::known_good();
        let program = self.prepare(source, &signature)?.map_err(|rejection| broken(rejection.to_string()))?;
        let number = |number| wire::encode(&Value::Int(number), &Type::Int);
        for loaded in [&program.measured].into_iter().chain(&program.twin) {
            let outcomes = loaded.run(&[&number(i64::MAX), &number(21)], &Limits::LEAST)?.outcomes;
            if !matches!(outcomes.as_slice(), [Err(Failure::Panic(_)), Ok(answer)] if *answer == number(42)) {
                return Err(broken(program.obstacle.unwrap_or_else(|| format!("it gave {outcomes:?}"))));
            }
        }
        Ok(())
    }

    /// Code is rejected only where it doesn't build for the measured substrate.
    pub fn prepare(&self, source: &str, signature: &Signature) -> Result<Result<Program<'_>, Rejection>> {
        let mut obstacle = None;
        let mut loaded = Vec::new();
        for substrate in &self.substrates {
            let name = substrate.platform().name();
            let program = match self.builder.build(source, signature, substrate.platform())? {
                Ok(path) => substrate.load(&path)?.ok_or_else(|| format!("it doesn't load on {name}")),
                Err(rejection) if loaded.is_empty() => return Ok(Err(rejection)),
                Err(rejection) => Err(format!("it doesn't build for {name}: {rejection}")),
            };
            loaded.push(program.unwrap_or_else(|reason| {
                obstacle = Some(reason);
                Box::new(Unavailable)
            }));
        }
        let mut loaded = loaded.into_iter();
        let measured = loaded.next().expect("a run has at least one substrate");
        Ok(Ok(Program { measured, twin: loaded.next(), obstacle }))
    }
}
