//! The substrates of one run, for each of its languages. References and versions alike are run through them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::problem::Signature;
use nxlab_core::value::{Type, Value, wire};

use super::native::{NativePrograms, NativeScripts};
use super::wasm::{self, WasmPrograms};
use super::{Batch, Budget, ENGINE_VERSION, Failure, Limits, Loaded, Prepared, Program, Substrate};
use crate::cache::Kept;
use crate::language::{Builder, Language, Platform, Product, Rejection, Search, Toolchain};
use crate::sandbox::Sandbox;

/// Versions of toolchains and engines, by the names that a manifest gives them.
pub type Releases = BTreeMap<String, String>;

/// Where, and with what, code is to run.
pub struct Setup<'a> {
    pub sandbox: &'a Sandbox,
    pub platforms: Vec<Platform>,
    /// Wanted instead of the pinned ones.
    pub releases: Releases,
    pub may_install: bool,
}

/// The measured one first: native where there are two.
type Substrates<'a> = Vec<(Platform, Box<dyn Substrate + 'a>)>;

pub struct Runtime<'a> {
    substrates: BTreeMap<Language, Substrates<'a>>,
    pub sandbox: &'a Sandbox,
    /// Where Rust is among the languages.
    builder: Option<Builder<'a>>,
    /// Those in use.
    pub releases: Releases,
}

/// Stands in for a program that one substrate can't build or load.
struct Unavailable;

impl Loaded for Unavailable {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::for_inputs(inputs);
        while batch.rest(inputs, budget).is_some() {
            batch.push(Err(Failure::Unsupported), Duration::ZERO);
        }
        Ok(batch)
    }
}

impl<'a> Runtime<'a> {
    /// Builds and runs a known-good function first, so that a broken lab is never a model's failure.
    pub fn new(
        languages: &BTreeSet<Language>,
        setup: &Setup<'a>,
        compile_seconds: u64,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let search =
            Search { needs_wasm: setup.platforms.contains(&Platform::Wasm), may_install: setup.may_install, listener };
        let mut runtime =
            Self { substrates: BTreeMap::new(), sandbox: setup.sandbox, builder: None, releases: Releases::new() };
        for &language in languages {
            let tool = &language.tool;
            let found = tool.find(setup.releases.get(tool.name).map_or(tool.pinned_release, String::as_str), search)?;
            runtime.releases.insert(tool.name.to_owned(), found.release.clone());
            let engine = language.engine.iter().map(|engine| (engine.package, engine.release));
            let on_wasm = engine.chain([("wasmtime", ENGINE_VERSION)]).filter(|_| search.needs_wasm);
            runtime.releases.extend(on_wasm.map(|(name, release)| (name.to_owned(), release.to_owned())));
            let mut substrates =
                runtime.substrates_of((language.toolchain)(found, search)?, compile_seconds, listener)?;
            substrates.retain(|(platform, _)| setup.platforms.contains(platform));
            runtime.substrates.insert(language, substrates);
            runtime.try_known_good(language)?;
        }
        Ok(runtime)
    }

    /// The releases in use, and nxlab's own.
    pub fn toolchains(&self) -> Releases {
        self.releases.clone().into_iter().chain([("nxlab".to_owned(), env!("CARGO_PKG_VERSION").to_owned())]).collect()
    }

    fn try_known_good(&self, language: Language) -> Result<()> {
        let broken = |fault: String| {
            Error::lab(
                format!("the lab's own known-good function in {} failed: {fault}", language.title),
                "check the guest toolchain, and that the cache folder (NXLAB_CACHE) allows programs to run",
            )
        };
        let (source, signature) = language.known_good();
        let program = self.prepare(language, source, &signature)?.map_err(|rejection| broken(rejection.to_string()))?;
        let number = |number| wire::encode(&Value::Int(number), &Type::Int);
        for loaded in [&program.measured].into_iter().chain(&program.twin) {
            let outcomes = loaded.run(&[&number(i64::MAX), &number(21)], &Limits::DEFAULT.budget())?.outcomes;
            if !matches!(outcomes.as_slice(), [Err(Failure::Panic(_)), Ok(answer)] if *answer == number(42)) {
                return Err(broken(program.obstacle.unwrap_or_else(|| format!("it gave {outcomes:?}"))));
            }
        }
        Ok(())
    }

    /// Code is rejected only where it doesn't build for the measured substrate.
    pub fn prepare(
        &self,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        Self::prepare_on(&self.substrates[&language], language, source, signature)
    }

    /// On the measured substrate alone.
    pub fn prepare_measured(
        &self,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        Self::prepare_on(&self.substrates[&language][..1], language, source, signature)
    }

    /// On one substrate: Wasm where there is a choice, so that a hang costs fuel rather than a backstop.
    pub fn prepare_once(
        &self,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        let substrates = &self.substrates[&language];
        Self::prepare_on(&substrates[substrates.len() - 1..], language, source, signature)
    }

    /// A library that reports its coverage to the fuzzer. `None` for another language than Rust, or a rejection.
    pub fn build_for_steering(&self, language: Language, source: &str, signature: &Signature) -> Result<Option<Kept>> {
        let builder = self.builder.as_ref().filter(|_| language == Language::RUST);
        Ok(builder.map(|builder| builder.build(source, signature, Product::Steering)).transpose()?.and_then(Result::ok))
    }

    fn prepare_on<'b>(
        substrates: &'b [(Platform, Box<dyn Substrate + 'a>)],
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'b>, Rejection>> {
        let mut obstacle = None;
        let mut loaded = Vec::new();
        for (platform, substrate) in substrates {
            let program = match substrate.prepare(source, signature)? {
                Prepared::Ready(program) => Ok(program),
                Prepared::Unloadable => Err(format!("it doesn't load on {}", platform.name())),
                Prepared::Rejected(rejection) if loaded.is_empty() => return Ok(Err(rejection)),
                Prepared::Rejected(rejection) => Err(format!("it doesn't build for {}: {rejection}", platform.name())),
            };
            loaded.push(program.unwrap_or_else(|reason| {
                obstacle = Some(reason);
                Box::new(Unavailable)
            }));
        }
        let mut loaded = loaded.into_iter();
        let measured = loaded.next().expect("a run has at least one substrate");
        let is_script = language.is_script();
        Ok(Ok(Program { measured, platform: substrates[0].0, twin: loaded.next(), obstacle, is_script }))
    }

    fn substrates_of(
        &mut self,
        toolchain: Toolchain,
        compile_seconds: u64,
        listener: Listener<'a>,
    ) -> Result<Substrates<'a>> {
        let sandbox = self.sandbox;
        let (native, wasm): (Box<dyn Substrate>, Option<Box<dyn Substrate>>) = match toolchain {
            Toolchain::Compiler(compiler) => {
                let builder = self.builder.insert(Builder::new(compiler, sandbox, compile_seconds, listener)?);
                (
                    Box::new(NativePrograms { builder: builder.clone(), sandbox }),
                    Some(Box::new(WasmPrograms::new(builder.clone())?)),
                )
            }
            Toolchain::Scripts(interpreter, guest) => (
                Box::new(NativeScripts { interpreter, sandbox, most_loading: Duration::from_secs(compile_seconds) }),
                guest.map(|guest| wasm::scripts(guest, listener)).transpose()?,
            ),
        };
        Ok([(Platform::Native, native)].into_iter().chain(wasm.map(|wasm| (Platform::Wasm, wasm))).collect())
    }
}
