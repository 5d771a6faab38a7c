//! The substrates of one run, for each of its languages. References and versions alike are run through them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use nxlab_core::error::{Error, Result};
use nxlab_core::event::Listener;
use nxlab_core::problem::Signature;
use nxlab_core::value::{Type, Value, wire};

use super::bound::BoundVersion;
use super::native::{NativeProgramSubstrate, NativeScriptSubstrate};
use super::start::Starters;
use super::tracing::TracedProgram;
use super::wasm::{self, WasmProgramSubstrate};
use super::{Batch, Budget, ENGINE_VERSION, Failure, Limits, LoadCheck, LoadResult, LoadedVersion, Program, Substrate};
use crate::cache::CachedFile;
use crate::language::{Artifact, Binding, Language, Module, Platform, Rejection, Toolchain, ToolchainSearch};
use crate::language::{UsersPython, VersionBuilder};
use crate::sandbox::Sandbox;

/// The releases of toolchains and engines, by the names that a manifest gives them.
pub type Releases = BTreeMap<String, String>;

/// Where, and with what, code is to run.
pub struct Setup<'a> {
    pub sandbox: &'a Sandbox,
    pub platforms: Vec<Platform>,
    /// The releases to use in place of the pinned ones.
    pub releases: Releases,
    pub may_install: bool,
    /// A user's own Python, which runs that language natively in place of the pinned one.
    pub python: Option<UsersPython>,
}

/// Turns source in any of a run's languages into a [`Program`].
pub struct Runtime<'a> {
    backends: BTreeMap<Language, LanguageBackend<'a>>,
    pub sandbox: &'a Sandbox,
    /// The releases that were found, and are in use.
    pub releases: Releases,
}

/// What builds and runs one language.
struct LanguageBackend<'a> {
    /// The measured substrate comes first. Where there are two, that is the native one.
    substrates: Vec<PlatformSubstrate<'a>>,
    /// Only a compiled language has a builder.
    builder: Option<Arc<VersionBuilder<'a>>>,
}

struct PlatformSubstrate<'a> {
    platform: Platform,
    substrate: Box<dyn Substrate + 'a>,
}

impl<'a> Runtime<'a> {
    /// Builds and runs a known-good function first, so that a broken lab is never a model's failure.
    pub fn new(
        languages: &BTreeSet<Language>,
        setup: &Setup<'a>,
        compile_seconds: u64,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let needs_wasm = setup.platforms.contains(&Platform::Wasm);
        let search = ToolchainSearch { needs_wasm, may_install: setup.may_install, listener };
        let mut runtime = Self { backends: BTreeMap::new(), sandbox: setup.sandbox, releases: Releases::new() };
        for &language in languages {
            let (release, toolchain) = find_toolchain(language, setup, search)?;
            runtime.releases.insert(language.tool.name.to_owned(), release);
            if needs_wasm {
                runtime.record_wasm_releases(language);
            }
            let backend = LanguageBackend::new(language, toolchain, setup, compile_seconds, listener)?;
            runtime.backends.insert(language, backend);
            runtime.check_known_good(language).map_err(|error| runtime.startup_error(language).unwrap_or(error))?;
        }
        Ok(runtime)
    }

    /// The releases in use, and the release of nxlab itself.
    pub fn toolchains(&self) -> Releases {
        let mut toolchains = self.releases.clone();
        toolchains.insert("nxlab".to_owned(), env!("CARGO_PKG_VERSION").to_owned());
        toolchains
    }

    /// Readies the source on every substrate. It is rejected only where it doesn't build for the measured one.
    pub fn prepare(
        &self,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        self.prepare_with(LoadCheck::Made, language, source, signature)
    }

    pub fn prepare_with(
        &self,
        check: LoadCheck,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        prepare_on(&self.backends[&language].substrates, check, source, Binding::new(language, source, signature))
    }

    /// Readies a user's file where it lives. `source` is its text as the driver takes it.
    pub fn prepare_module(
        &self,
        module: &Arc<Module>,
        source: &str,
        signature: &Signature,
        is_only_measured: bool,
    ) -> Result<Result<Program<'_>, Rejection>> {
        let all = &self.backends[&module.language].substrates;
        let obstacle = module.why_not_on_wasm();
        let substrates = if is_only_measured || obstacle.is_some() { &all[..1] } else { all };
        if let (Some(obstacle), Platform::Wasm) = (obstacle, all[0].platform) {
            let cause = format!("it can't run on Wasm, since {obstacle}");
            return Err(Error::input(&module.text.origin, cause, "leave out --substrates, or name `native`"));
        }
        let prepared = prepare_on(substrates, LoadCheck::Made, source, Binding::of_module(module, signature))?;
        Ok(prepared.map(|program| Program { obstacle: obstacle.map(str::to_owned).or(program.obstacle), ..program }))
    }

    /// Readies the source on the measured substrate alone.
    pub fn prepare_measured(
        &self,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        prepare_on(
            &self.backends[&language].substrates[..1],
            LoadCheck::Made,
            source,
            Binding::new(language, source, signature),
        )
    }

    /// Readies the source on one substrate: Wasm where there is a choice, so that a hang costs fuel rather than a
    /// backstop.
    pub fn prepare_once(
        &self,
        language: Language,
        source: &str,
        signature: &Signature,
    ) -> Result<Result<Program<'_>, Rejection>> {
        let substrates = &self.backends[&language].substrates;
        prepare_on(
            &substrates[substrates.len() - 1..],
            LoadCheck::Made,
            source,
            Binding::new(language, source, signature),
        )
    }

    /// Builds a library that reports its coverage to the fuzzer. Gives `None` if the language has no such build, or
    /// the code is rejected.
    pub fn build_coverage_library(&self, source: &str, binding: Binding) -> Result<Option<(CachedFile, Binding)>> {
        let language = binding.language;
        let Some(LanguageBackend { builder: Some(builder), .. }) = self.backends.get(&language) else {
            return Ok(None);
        };
        if !builder.compiler().supports_coverage() {
            return Ok(None);
        }
        Ok(builder.build(source, &binding, Artifact::CoverageLibrary)?.ok().map(|library| (library, binding)))
    }

    /// Readies a copy of the source that says which of its code runs. Gives `None` if there can be no such copy, as
    /// where the native substrate is not in use.
    pub fn prepare_traced(&self, source: &str, binding: Binding) -> Result<Option<TracedProgram<'_>>> {
        let LanguageBackend { substrates, builder } = &self.backends[&binding.language];
        match builder {
            _ if substrates[0].platform != Platform::Native => Ok(None),
            None => TracedProgram::of_a_script(&*substrates[0].substrate, source, binding),
            Some(builder) if builder.compiler().supports_coverage() => {
                TracedProgram::of_rust(builder, self.sandbox, source, binding)
            }
            Some(_) => Ok(None),
        }
    }

    fn record_wasm_releases(&mut self, language: Language) {
        if let Some(engine) = &language.engine {
            self.releases.insert(engine.package.to_owned(), engine.release.to_owned());
        }
        self.releases.insert("wasmtime".to_owned(), ENGINE_VERSION.to_owned());
    }

    /// Checks that each substrate reports a failure, and gives a right answer after it.
    fn check_known_good(&self, language: Language) -> Result<()> {
        let broken = |fault: String| {
            Error::lab(
                format!("the lab's own known-good function in {} failed: {fault}", language.title),
                "check the guest toolchain, and that the cache folder (NXLAB_CACHE) allows programs to run",
            )
        };
        let (source, signature) = language.known_good();
        let program = self.prepare(language, source, &signature)?.map_err(|rejection| broken(rejection.to_string()))?;
        let encode = |number| wire::encode(&Value::Int(number), &Type::Int);
        for loaded in [&program.measured].into_iter().chain(&program.on_wasm) {
            let outcomes = loaded.run(&[&encode(i64::MAX), &encode(21)], &Limits::DEFAULT.budget())?.outcomes;
            if !matches!(outcomes.as_slice(), [Err(Failure::Panic(_)), Ok(answer)] if *answer == encode(42)) {
                return Err(broken(program.obstacle.unwrap_or_else(|| format!("it gave {outcomes:?}"))));
            }
        }
        Ok(())
    }

    /// An interpreter that aborts for want of a file looks like one that has run out of memory, until it is asked.
    fn startup_error(&self, language: Language) -> Option<Error> {
        let fault = self.backends[&language].substrates.iter().find_map(|each| each.substrate.startup_fault())?;
        let advice = "it may need a file that the sandbox hides (see docs/running.md). \
            Put micromamba on PATH and let nxlab install its own, or pass `--substrates wasm`";
        Some(Error::lab(fault, advice))
    }
}

impl<'a> LanguageBackend<'a> {
    fn new(
        language: Language,
        toolchain: Toolchain,
        setup: &Setup<'a>,
        compile_seconds: u64,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let sandbox = setup.sandbox;
        let mut backend = Self { substrates: Vec::new(), builder: None };
        match toolchain {
            Toolchain::Compiler(compiler) => {
                let builder = Arc::new(VersionBuilder::new(language, compiler, sandbox, compile_seconds, listener)?);
                backend.add(Platform::Native, Box::new(NativeProgramSubstrate { builder: builder.clone(), sandbox }));
                backend.add(Platform::Wasm, Box::new(WasmProgramSubstrate::new(builder.clone())?));
                backend.builder = Some(builder);
            }
            Toolchain::Scripts(interpreter, guest) => {
                let max_load_time = Duration::from_secs(compile_seconds);
                let starters = Starters::new(interpreter, sandbox);
                backend.add(Platform::Native, Box::new(NativeScriptSubstrate { starters, max_load_time }));
                if let Some(guest) = guest {
                    backend.add(Platform::Wasm, wasm::script_substrate(guest, listener)?);
                }
            }
        }
        backend.substrates.retain(|substrate| setup.platforms.contains(&substrate.platform));
        Ok(backend)
    }

    fn add(&mut self, platform: Platform, substrate: Box<dyn Substrate + 'a>) {
        self.substrates.push(PlatformSubstrate { platform, substrate });
    }
}

/// Returns the release that runs the language natively, and its toolchain.
fn find_toolchain(language: Language, setup: &Setup, search: ToolchainSearch) -> Result<(String, Toolchain)> {
    if let Some(python) = &setup.python
        && language == Language::PYTHON
    {
        return Ok((python.release.clone(), python.toolchain(search)?));
    }
    let tool = &language.tool;
    let wanted_release = setup.releases.get(tool.name).map_or(tool.pinned_release, String::as_str);
    let installation = tool.find(wanted_release, search)?;
    Ok((installation.release.clone(), (language.toolchain)(installation, search)?))
}

/// The first of `substrates` is the measured one.
fn prepare_on<'a>(
    substrates: &'a [PlatformSubstrate],
    check: LoadCheck,
    source: &str,
    binding: Binding,
) -> Result<Result<Program<'a>, Rejection>> {
    let language = binding.language;
    let binding = Arc::new(binding);
    let needs_no_translation = binding.is_typed && !binding.signature.rules.is_own_code;
    let mut obstacle = None;
    let mut loaded: Vec<Box<dyn LoadedVersion>> = Vec::new();
    for PlatformSubstrate { platform, substrate } in substrates {
        let is_measured = loaded.is_empty();
        let mut binding = binding.clone();
        // A script on Wasm has nothing but its own text.
        if *platform == Platform::Wasm && language.is_script() && binding.module.is_some() {
            Arc::make_mut(&mut binding).module = None;
        }
        let load_result = match check {
            LoadCheck::Made => substrate.load(source, &binding)?,
            LoadCheck::Skipped => substrate.load_unchecked(source, &binding)?,
        };
        match load_result {
            LoadResult::Ready(version) if needs_no_translation => loaded.push(version),
            LoadResult::Ready(version) => loaded.push(Box::new(BoundVersion { version, binding })),
            LoadResult::Rejected(rejection) if is_measured => return Ok(Err(rejection)),
            LoadResult::Rejected(rejection) => {
                let step = if language.is_script() { "load on" } else { "build for" };
                obstacle = Some(format!("it doesn't {step} {}: {rejection}", platform.name()));
                loaded.push(Box::new(Unavailable));
            }
            LoadResult::Unloadable => {
                obstacle = Some(format!("it doesn't load on {}", platform.name()));
                loaded.push(Box::new(Unavailable));
            }
        }
    }
    let mut loaded = loaded.into_iter();
    Ok(Ok(Program {
        measured: loaded.next().expect("a run has at least one substrate"),
        platform: substrates[0].platform,
        on_wasm: loaded.next(),
        obstacle,
        is_script: language.is_script(),
        untried: binding.untried.clone(),
    }))
}

/// Stands in for a version that one substrate can't build or load.
struct Unavailable;

impl LoadedVersion for Unavailable {
    fn run(&self, inputs: &[&[u8]], budget: &Budget) -> Result<Batch> {
        let mut batch = Batch::for_inputs(inputs);
        while batch.rest(inputs, budget).is_some() {
            batch.push(Err(Failure::Unsupported), Duration::ZERO);
        }
        Ok(batch)
    }
}
