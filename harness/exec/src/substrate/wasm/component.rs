//! An interpreter as a component that exports the driver's three functions.

use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::Listener;
use wasmtime::component::{Component, InstancePre, Linker, TypedFunc};
use wasmtime::{Engine, Store};

use super::scripts::{InterpreterModule, ScriptDriver};
use super::{HostState, machine_code};

pub struct ComponentDriver {
    load: TypedFunc<(), (Vec<u8>,)>,
    answer: TypedFunc<(Vec<u8>,), (Vec<u8>,)>,
}

/// Loads and links the component at `path`.
pub fn open(engine: &Engine, path: &Path, listener: Listener) -> Result<InstancePre<HostState>> {
    // SAFETY: the file is one that wasmtime wrote into nxlab's cache.
    let read = |file: &Path| unsafe { Component::deserialize_file(engine, file) };
    let component = machine_code::load_interpreter(engine, path, Engine::precompile_component, read, listener)?;
    Linker::new(engine).instantiate_pre(&component).on_file("link", path)
}

impl InterpreterModule for InstancePre<HostState> {
    type Driver = ComponentDriver;

    fn engine(&self) -> &Engine {
        self.engine()
    }

    fn start(&self, store: &mut Store<HostState>, job: &[u8]) -> wasmtime::Result<ComponentDriver> {
        let instance = self.instantiate(&mut *store)?;
        let take_job = instance.get_typed_func::<(&[u8],), ()>(&mut *store, "take-job")?;
        take_job.call(&mut *store, (job,))?;
        Ok(ComponentDriver {
            load: instance.get_typed_func(&mut *store, "load")?,
            answer: instance.get_typed_func(store, "answer")?,
        })
    }
}

impl ScriptDriver for ComponentDriver {
    fn load(&self, store: &mut Store<HostState>) -> wasmtime::Result<Vec<u8>> {
        Ok(self.load.call(store, ())?.0)
    }

    fn answer(&self, store: &mut Store<HostState>, input: &[u8]) -> wasmtime::Result<Vec<u8>> {
        Ok(self.answer.call(store, (input.to_vec(),))?.0)
    }
}
