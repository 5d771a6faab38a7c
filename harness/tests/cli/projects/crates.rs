//! A public Rust function is called through its own crate, which cargo builds in the sandbox.

use std::net::TcpListener;
use std::process::Command;

use crate::lab::{Exit, Lab};

const MANIFEST: &str = "[package]\nname = 'geo-kit'\nversion = '0.1.0'\nedition = '2024'\n\
                        [dependencies]\nfactor = { path = '../factor' }\n";
pub const CRATE: [(&str, &str); 6] = [
    ("factor/Cargo.toml", "[package]\nname = 'factor'\nversion = '0.1.0'\nedition = '2021'\n"),
    ("factor/src/lib.rs", "pub const FACTOR: i64 = 2;\n"),
    ("geo/Cargo.toml", MANIFEST),
    ("geo/src/lib.rs", "#![no_std]\nmod area;\npub mod shapes;\npub use area::{area as surface, label};\n"),
    (
        "geo/src/shapes.rs",
        "#[derive(Debug, PartialEq)]\npub struct Side { pub length: u8 }\n#[derive(Debug)]\npub struct Label(pub(crate) u8);\n",
    ),
    (
        "geo/src/area.rs",
        "use crate::shapes::{Label, Side};\n\
         pub fn area(side: &Side) -> i64 { scaled(side.length) }\n\
         fn scaled(length: u8) -> i64 { i64::from(length) * factor::FACTOR }\n\
         pub fn label(length: u8) -> Label { Label(length / 2) }\n",
    ),
];

#[test]
fn a_function_is_called_by_its_public_path_with_its_dependencies_on_both_substrates() {
    let lab = Lab::two_copies(&CRATE);
    let said = lab.diff_copies("geo/src/area.rs", "--function area").expect(0, &["no disagreement"]).stdout;
    assert!(!said.contains("one substrate") && !said.contains("without its project"), "{said}");
    lab.edit("new/factor/src/lib.rs", "2", "3").edit("new/geo/src/area.rs", "/ 2", "/ 3");
    lab.diff_copies("geo/src/area.rs", "--function area --substrates native").expect(1, &["area(Side(length=1))"]);
    lab.diff_copies("geo/src/area.rs", "--function label --substrates native").expect(1, &["label(2)", "Label(1)"]);
    lab.diff_copies("geo/src/area.rs", "--function scaled --substrates native").expect(3, &["public function"]);
    assert!(!lab.path("new/geo/target").exists() && !lab.path("new/geo/Cargo.lock").exists());
}

#[test]
fn a_struct_with_private_fields_is_drawn_by_its_constructor_and_a_time_counts_from_1970() {
    let source = "use std::time::{Duration, SystemTime};\n\
                  #[derive(Debug)]\npub struct Delay { doubled: u64 }\n\
                  impl Delay { pub fn new(seconds: u8) -> Self { Self { doubled: 2 * u64::from(seconds) } } }\n\
                  pub fn before(time: SystemTime, delay: &Delay) -> SystemTime {\n\
                      time - Duration::from_secs(delay.doubled)\n}\n";
    let manifest = "[package]\nname = 'delay'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n";
    let lab = Lab::two_copies(&[("Cargo.toml", manifest), ("src/lib.rs", source)]);
    lab.edit("new/src/lib.rs", "(delay.doubled)", "(delay.doubled.min(7))");
    let said = ["before(SystemTime(nanos=0,secs=0), Delay(seconds=4))", "secs=-8", "secs=-7"];
    lab.diff_copies("src/lib.rs", "--substrates native --emit-test test.rs").expect(1, &said);
    assert!(lab.read("test.rs").contains("Delay::new(4)"));
}

#[test]
fn every_pointer_may_hold_a_slice_a_string_or_a_value() {
    let pointers = "(Cow<'static, [u8]>, Cow<'static, u8>, Rc<[u8]>, Arc<[u8]>, Rc<str>, Arc<str>)";
    let source = |body: &str| {
        format!(
            "use std::{{borrow::Cow, rc::Rc, sync::Arc}};\nfn f(mut all: {pointers}) -> {pointers} {{ {body} all }}"
        )
    };
    let lab = Lab::new();
    lab.write("a.rs", source("")).write("b.rs", source("all.0.to_mut().push(7);"));
    lab.nxlab("diff a.rs b.rs --inputs 20 --substrates native").expect(1, &["the answers differ"]);
}

#[test]
fn a_crate_steers_the_fuzzer() {
    let lab = Lab::two_copies(&CRATE);
    let check = |condition: &str| {
        format!("pub fn area(x: i64) -> bool {{ {condition} && factor::FACTOR > 0 }}\npub fn label() {{}}")
    };
    lab.write("old/geo/src/area.rs", check("false")).write("new/geo/src/area.rs", check("x == 918273645"));
    let fuzz = "fuzz old/geo/src/area.rs new/geo/src/area.rs --function area --substrates native --stop-at-first --corpus kept";
    lab.nxlab(fuzz).expect(1, &["area(918273645)"]);
}

#[test]
fn a_build_script_runs_but_can_neither_write_the_project_nor_reach_the_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("std::net::TcpStream::connect({:?})", listener.local_addr().unwrap().to_string());
    for (action, code) in
        [("std::fs::read(\"Cargo.toml\")", 0), ("std::fs::write(\"made.txt\", \"\")", 3), (&connect, 3)]
    {
        let lab = Lab::two_copies(&[
            ("Cargo.toml", "[package]\nname = 'built'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n"),
            ("build.rs", &format!("fn main() {{ {action}.unwrap(); println!(\"cargo::rustc-env=WORD=made\"); }}")),
            ("src/lib.rs", "pub fn f(x: u8) -> String { format!(\"{x}{}\", env!(\"WORD\")) }"),
        ]);
        lab.diff_copies("src/lib.rs", "--substrates native").expect(code, &[]);
        assert!(!lab.path("old/made.txt").exists());
        let mut outside = Command::new(env!("CARGO"));
        outside.args(["check", "--offline", "--target-dir", "target"]).current_dir(lab.path("old"));
        Exit::of(&mut outside).expect(0, &[]);
    }
}

#[test]
fn a_dependency_that_was_never_fetched_is_no_fault_of_the_code_and_an_error_in_it_is() {
    let lab = Lab::two_copies(&CRATE);
    lab.edit("new/geo/src/shapes.rs", "length: u8", "length: Absent");
    lab.diff_copies("geo/src/area.rs", "--function label --substrates native").expect(2, &["src/shapes.rs:2"]);
    lab.edit("old/geo/Cargo.toml", "{ path = '../factor' }", "'=999.0.0'");
    lab.diff_copies("geo/src/area.rs", "--function label --substrates native").expect(3, &["cargo fetch"]);
}
