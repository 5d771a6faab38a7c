//! A Python file imports its own package and its dependencies, and can do nothing more than read them.

use std::net::TcpListener;
use std::process::Command;

use super::QUICKLY;
use crate::diffing::files;
use crate::evaluating::own_python::{add_environment, pinned_python};
use crate::lab::{Exit, Lab};

const SHOP: [(&str, &str); 4] = [
    ("src/shop/__init__.py", ""),
    ("src/shop/rates.py", "RATE = 3\n"),
    ("src/shop/types.py", "from dataclasses import dataclass\n@dataclass\nclass Item:\n    count: int\n"),
    (
        "src/shop/price.py",
        "from shop.types import Item\nfrom . import rates\ndef price(item: Item) -> int:\n    return item.count * rates.RATE\n",
    ),
];

#[test]
fn two_copies_of_a_package_each_see_their_own() {
    let lab = Lab::two_copies(&SHOP);
    lab.diff_copies("src/shop/price.py", "").expect(0, &["no disagreement", "ran natively"]);
    lab.edit("new/src/shop/rates.py", "3", "4");
    lab.diff_copies("src/shop/price.py", "").expect(1, &["price(Item(count=1))"]);
    lab.diff_copies("src/shop/price.py", "--substrates wasm").expect(2, &["can't run on Wasm"]);
}

#[test]
fn a_package_needs_no_init_file_and_root_names_any_other_folder() {
    let lab = Lab::two_copies(&SHOP[1..]);
    lab.diff_copies("src/shop/price.py", "").expect(0, &["no disagreement"]);
    let source = "from shop.rates import RATE\ndef f(x: int) -> int:\n    return x * RATE\n";
    lab.write("elsewhere/a.py", source).write("elsewhere/b.py", source.replace("* RATE", "* 3"));
    lab.nxlab(&format!("diff elsewhere/a.py elsewhere/b.py {QUICKLY}")).expect(3, &["`shop`", "--root"]);
    lab.nxlab(&format!("diff elsewhere/a.py elsewhere/b.py --root old/src {QUICKLY}")).expect(0, &[]);
    lab.nxlab("diff elsewhere/a.py --root nowhere").expect(2, &["no such folder"]);
}

#[test]
fn dependencies_come_from_the_virtual_environment_whose_own_code_never_runs_unconfined() {
    let source = "from doubler import f as double\ndef f(x: int) -> int:\n    return double(x)\n";
    let lab = files(&[("a.py", source), ("b.py", "def f(x: int) -> int:\n    return 2 * x\n")]);
    let diff = |flags: &str| lab.nxlab(&format!("diff a.py b.py {QUICKLY} {flags}"));
    diff("").expect(3, &["`doubler`", "--python"]);
    let hook = add_environment(&lab).replace("doubler.py", "hook.pth");
    lab.write(&hook, format!("import pathlib; pathlib.Path({:?}).touch()\n", lab.path("touched")));
    diff("").expect(0, &["no disagreement"]);
    assert!(!lab.path("touched").exists());

    std::fs::rename(lab.path(".venv"), lab.path("elsewhere")).unwrap();
    diff("").expect(3, &[]);
    // An interpreter that the user names is theirs to trust, which shows that the hook works.
    diff("--python elsewhere/bin/python").expect(0, &[]);
    assert!(lab.path("touched").exists());
}

#[test]
fn a_project_is_read_only_and_has_no_network_and_no_neighbours() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("__import__('socket').create_connection(('127.0.0.1', {}))", listener.local_addr().unwrap().port());
    let source = |action: &str| {
        format!("import os\nHERE = os.path.dirname(__file__)\ndef f(x: int) -> int:\n    {action}\n    return x\n")
    };
    for (action, code) in [
        ("open(HERE + '/data.txt').read()", 0),
        ("open(HERE + '/data.txt', 'a').write('more')", 3),
        ("open(HERE + '/../../secret.txt').read()", 3),
        (&connect, 3),
    ] {
        let lab = Lab::two_copies(&[("pkg/__init__.py", ""), ("pkg/data.txt", "data"), ("pkg/a.py", &source(action))]);
        lab.write("secret.txt", "secret").diff_copies("pkg/a.py", "").expect(code, &[]);
        assert_eq!(lab.read("new/pkg/data.txt"), "data");
        let mut outside = Command::new(pinned_python());
        Exit::of(outside.args(["-c", "import pkg.a; pkg.a.f(1)"]).current_dir(lab.path("old"))).expect(0, &[]);
    }
}

#[test]
fn bytecode_from_before_a_quick_edit_is_not_run() {
    let lab = Lab::two_copies(&SHOP);
    Exit::of(Command::new(pinned_python()).args(["-m", "compileall", "-q"]).arg(lab.path("new"))).expect(0, &[]);
    let rates = lab.path("new/src/shop/rates.py");
    let compiled = lab.path("new/src/shop/__pycache__").read_dir().unwrap().flatten();
    let written = rates.metadata().unwrap().modified().unwrap();
    let set_time = |path, time| std::fs::File::open(path).unwrap().set_modified(time).unwrap();
    compiled.for_each(|bytecode| set_time(bytecode.path(), written));
    lab.edit("new/src/shop/rates.py", "3", "4");
    set_time(rates, written + std::time::Duration::from_nanos(1));
    lab.diff_copies("src/shop/price.py", "").expect(1, &[]);
}

#[test]
fn a_file_that_needs_nothing_of_its_package_runs_even_if_that_does_not_load() {
    let lab = Lab::two_copies(&[
        ("pkg/__init__.py", "import absent\n"),
        ("pkg/a.py", "def f(x: int) -> int:\n    return x\n"),
    ]);
    lab.diff_copies("pkg/a.py", "").expect(0, &["ran without its project", "`absent`"]);
}

#[test]
fn the_clock_and_the_random_source_are_the_same_for_every_call() {
    let source =
        "import random, time\ndef f(x: int) -> float:\n    PREAMBLE\n    return random.random() + time.time()\n";
    // The second file draws more on one input, which must not shift its later answers.
    let drawing = "if x == 1: r = random.random() + time.time(); random.random(); time.time(); return r";
    let lab = files(&[("a.py", &source.replace("PREAMBLE", "pass")), ("b.py", &source.replace("PREAMBLE", drawing))]);
    lab.nxlab(&format!("diff a.py b.py {QUICKLY}")).expect(0, &["no disagreement"]);
}

#[test]
fn a_function_that_an_object_refers_to_counts_by_its_name_unless_it_is_a_closure() {
    let start = "class Failure(Exception):\n    def __init__(self, source):\n        self.source = source\n";
    let source = |held: &str| format!("{start}def f(x: int):\n    return Failure({held})\n");
    let lab = Lab::new();
    let diff = |old: &str, new: &str| {
        lab.write("a.py", source(old)).write("b.py", source(new));
        lab.nxlab("diff a.py b.py --function f --inputs 20 --substrates native")
    };
    diff("f", "f").expect(0, &[]);
    diff("f", "Failure.__init__").expect(1, &["<function f>"]);
    diff("lambda: 1", "lambda: 2").expect(3, &["no data"]);
}

#[test]
fn a_module_that_puts_a_proxy_in_its_own_place_still_has_its_functions() {
    let source = "import sys\ndef f(x: int):\n    return x + 1\nmodule = sys.modules[__name__]\n\
                  class Proxy:\n    def __getattr__(self, name):\n        return getattr(module, name)\n\
                  sys.modules[__name__] = Proxy()\n";
    let lab = Lab::two_copies(&[("pkg/__init__.py", ""), ("pkg/a.py", source)]);
    lab.edit("new/pkg/a.py", "+ 1", "+ 2")
        .diff_copies("pkg/a.py", "--function f --substrates native")
        .expect(1, &["f(0)"]);
}
