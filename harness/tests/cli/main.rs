//! Tests through the binary, each in a tiny lab of its own.

mod bad_input;
mod batteries;
mod comparing;
mod confinement;
mod exchange;
mod generating;
mod interruption;
mod lab;
mod oracles;
mod references;
mod replies;
mod run_folder;
mod running;
mod toolchains;
mod verify;
