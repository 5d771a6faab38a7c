//! nxlab, an N-version differential-testing lab. docs/architecture.md maps the crates.

#[cfg(not(target_os = "linux"))]
compile_error!("nxlab runs on Linux only: its sandbox needs Landlock and seccomp");

mod commands;
mod embedded;
mod scaffold;

/// Runs the command line on this process's arguments.
pub fn main() -> std::process::ExitCode {
    embedded::register();
    (commands::main() as u8).into()
}
