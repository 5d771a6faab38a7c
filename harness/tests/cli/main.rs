//! Tests through the binary, each in a tiny lab of its own.

mod analyzing;
mod bad_input;
mod bad_matrices;
mod baselines;
mod batteries;
mod calibrating;
mod comparing;
mod confinement;
mod conformance;
mod exchange;
mod generating;
mod interruption;
mod lab;
mod matrix;
mod oracles;
mod plots;
mod published;
mod recurrence_oracle;
mod references;
mod replies;
mod run_folder;
mod running;
mod toolchains;
mod verify;
