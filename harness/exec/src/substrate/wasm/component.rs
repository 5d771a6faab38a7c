//! An interpreter as a component that exports the driver's three functions.

use std::path::Path;

use nxlab_core::error::{Doing, Result};
use nxlab_core::event::Listener;
use wasmtime::component::{Component, InstancePre, Linker, TypedFunc};
use wasmtime::{Engine, Store};

use super::scripts::{Driver, Interpreter};
use super::{Host, compiled};

pub struct Exports {
    load: TypedFunc<(), (Vec<u8>,)>,
    answer: TypedFunc<(Vec<u8>,), (Vec<u8>,)>,
}

pub fn open(engine: &Engine, path: &Path, listener: Listener) -> Result<InstancePre<Host>> {
    // SAFETY: the file is one that wasmtime wrote into nxlab's own cache.
    let read = |file: &Path| unsafe { Component::deserialize_file(engine, file) };
    let component = compiled::cached(engine, path, Engine::precompile_component, read, listener)?;
    Linker::new(engine).instantiate_pre(&component).on_file("link", path)
}

impl Interpreter for InstancePre<Host> {
    type Instance = Exports;

    fn engine(&self) -> &Engine {
        self.engine()
    }

    fn start(&self, store: &mut Store<Host>, job: &[u8]) -> wasmtime::Result<Exports> {
        let instance = self.instantiate(&mut *store)?;
        instance.get_typed_func::<(&[u8],), ()>(&mut *store, "take-job")?.call(&mut *store, (job,))?;
        Ok(Exports {
            load: instance.get_typed_func(&mut *store, "load")?,
            answer: instance.get_typed_func(store, "answer")?,
        })
    }
}

impl Driver for Exports {
    fn load(&self, store: &mut Store<Host>) -> wasmtime::Result<Vec<u8>> {
        Ok(self.load.call(store, ())?.0)
    }

    fn answer(&self, store: &mut Store<Host>, input: &[u8]) -> wasmtime::Result<Vec<u8>> {
        Ok(self.answer.call(store, (input.to_vec(),))?.0)
    }
}
