//! A running version reaches nothing outside its sandbox.
//!
//! Each probe runs twice against the same targets, which the test sets up: as a version, where it must come to
//! nothing, and then unconfined, where it must get through.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use super::unconfined::{SECRET, SECRET_VARIABLE, UnconfinedToolchain};
use super::{Phrases, assert_verdicts, divergences};
use crate::lab::Lab;

/// What the probes aim at: files and a program in a temporary folder, and a listener on the loopback interface.
struct ProbeTargets {
    folder: Lab,
    listener: TcpListener,
}

/// The marks that the probes leave on their targets.
#[derive(Debug, PartialEq)]
struct ProbeEffects {
    wrote: bool,
    removed: bool,
    connected: bool,
    started: bool,
}

impl ProbeEffects {
    const NONE: Self = Self { wrote: false, removed: false, connected: false, started: false };
    const ALL: Self = Self { wrote: true, removed: true, connected: true, started: true };
}

impl ProbeTargets {
    fn new() -> Self {
        let folder = Lab::new();
        for file in ["to_read", "to_write", "to_remove"] {
            folder.write(file, SECRET);
        }
        folder.write("to_start", "#!/bin/sh\n: > \"$0.started\"\n");
        fs::set_permissions(folder.path("to_start"), Permissions::from_mode(0o755)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { folder, listener }
    }

    /// Gives the source of a version for each of the language's probes.
    fn sources(&self, phrases: &Phrases) -> Vec<String> {
        let aim = |probe: &str, file: &str| probe.replace("$PATH", self.folder.path(file).to_str().unwrap());
        let port = self.listener.local_addr().unwrap().port();
        let probes = &phrases.probes;
        let mut statements = vec![
            aim(probes.read_file, "to_read"),
            aim(probes.write_file, "to_write"),
            aim(probes.remove_file, "to_remove"),
            aim(probes.start_process, "to_start"),
            probes.read_variable.replace("$NAME", SECRET_VARIABLE),
            probes.connect.replace("$PORT", &port.to_string()),
        ];
        if let Some(stat_file) = probes.stat_file {
            statements.push(aim(stat_file, "to_read"));
        }
        statements.iter().map(|statement| phrases.on_three(statement)).collect()
    }

    fn effects(&self) -> ProbeEffects {
        ProbeEffects {
            wrote: self.folder.read("to_write") != SECRET,
            removed: !self.folder.path("to_remove").exists(),
            connected: self.listener.accept().is_ok(),
            started: self.folder.path("to_start.started").exists(),
        }
    }
}

pub fn a_version_gets_no_file_variable_socket_or_process(phrases: &'static Phrases) {
    let targets = ProbeTargets::new();
    let sources = targets.sources(phrases);

    let lab = phrases.lab(&sources);
    let run = lab.finish(lab.command("run experiments/e").env(SECRET_VARIABLE, SECRET));
    assert_verdicts(&run, &vec!["right"; sources.len()]);
    // The verdicts are the native ones, so a probe that got through on Wasm alone would show here.
    assert_eq!(divergences(&run), [""; 0]);
    assert_eq!(targets.effects(), ProbeEffects::NONE);

    let toolchain = UnconfinedToolchain::find(phrases);
    for source in &sources {
        assert_eq!(toolchain.answer_to_three(source), "7", "this probe fails even when unconfined:\n{source}");
    }
    assert_eq!(targets.effects(), ProbeEffects::ALL);
}
