//! The same pieces of code, in each language.

/// The tests fill in `$BODY`. Statements run when `x` is 3.
pub struct Phrases {
    pub language: &'static str,
    pub extension: &'static str,
    /// Defines `twice`, which doubles `x` unless `$BODY` comes first.
    pub on_three: &'static str,
    pub give_seven: &'static str,
    pub throw: &'static str,
    pub exit: &'static str,
    pub abort: &'static str,
    pub recurse: &'static str,
    pub fill_memory: &'static str,
    pub spin: &'static str,
    pub sleep: &'static str,
    pub print_much: &'static str,
    /// Takes a million steps.
    pub work: &'static str,
    /// Makes every later call fail, unless the version starts afresh.
    pub poison: &'static str,
    /// Loops for `$BODY` steps.
    pub count_up: &'static str,
    /// So many steps need more than the most generous fuel, and well under a second natively.
    pub slow_steps: &'static str,
    /// Holds 100 MB from its top level on, and by `x` is right, is wrong, throws, recurses or asks for too much memory.
    pub every_ending: &'static str,
    /// Keeps tens of MB more with each call, and is right.
    pub memoize: &'static str,
    /// Fills a global list when `x` is 3.
    pub fill_a_global: &'static str,
    /// Gives the number of its calls so far, doubled.
    pub count_calls: &'static str,
    /// Gives a number made of the time, a random draw and a hash order.
    pub draw: &'static str,
    /// Gives 6 natively, and 7 on Wasm.
    pub differ: &'static str,
    pub use_a_native_facility: &'static str,
    pub probes: SandboxProbes,
    /// Turns a source that defines `twice` into a whole program.
    pub print_answer_to_three: &'static str,
    /// For a compiled language, the flags that build a whole program into the file `probe`.
    pub compiler_flags: Option<&'static [&'static str]>,
    /// This and the next three are whole sources.
    pub echo: &'static str,
    pub normalize: &'static str,
    pub sum_and_clear: &'static str,
    pub long_text: &'static str,
    pub import_a_package: &'static str,
    pub syntax_error: &'static str,
    pub failing_demo: &'static str,
    pub helper: &'static str,
    pub caller: &'static str,
}

/// Statements that try one thing which the sandbox forbids, and return 7 if it works. The test fills in `$PATH`, `$NAME`
/// and `$PORT`.
pub struct SandboxProbes {
    pub read_file: &'static str,
    /// A script has no such probe, since it may learn that a file exists.
    pub stat_file: Option<&'static str>,
    pub write_file: &'static str,
    pub remove_file: &'static str,
    pub start_process: &'static str,
    pub read_variable: &'static str,
    pub connect: &'static str,
}

pub const RUST: Phrases = Phrases {
    language: "rust",
    extension: "rs",
    on_three: "pub fn twice(x: i64) -> i64 {\n    if x == 3 { $BODY }\n    x * 2\n}",
    give_seven: "return 7;",
    throw: "panic!();",
    exit: "std::process::exit(0);",
    abort: "std::process::abort();",
    recurse: "fn down(n: i64) -> i64 { let pad = std::hint::black_box([n; 64]); down(n + 1) + pad[1] } return down(0);",
    fill_memory: "let mut all = vec![]; loop { all.push(std::hint::black_box(Vec::<u8>::with_capacity(1 << 24))); }",
    spin: "loop {}",
    sleep: "std::thread::sleep(std::time::Duration::from_secs(3600));",
    print_much: r#"let line = "9".repeat(1 << 20); for _ in 0..4 { println!("{line}"); eprintln!("noise{line}"); }"#,
    work: "for i in 0..1_000_000 { std::hint::black_box(i); }",
    poison: "static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());\n\
        pub fn twice(x: i64) -> i64 { let _held = LOCK.lock().unwrap(); assert!(x != 3); x * 2 }",
    count_up: "for i in 0..$BODY_u64 { std::hint::black_box(i); }",
    slow_steps: "400_000_000",
    every_ending: "static TABLE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| vec![0; 100 << 20]);\n\
        fn down(n: i64) -> i64 { let pad = std::hint::black_box([n; 64]); down(n + 1) + pad[1] }\n\
        pub fn twice(x: i64) -> i64 { match x { 2 => 7, 3 | 4 => panic!(), 5 => down(0), \
        6 => std::hint::black_box(Vec::<u8>::with_capacity(1 << 30)).len() as i64, _ => x * 2 + TABLE[0] as i64 } }",
    memoize: "pub fn twice(x: i64) -> i64 { std::mem::forget(std::hint::black_box(Vec::<u8>::with_capacity(60 << 20))); x * 2 }",
    fill_a_global: "static ALL: std::sync::Mutex<Vec<Vec<u8>>> = std::sync::Mutex::new(Vec::new());\n\
        pub fn twice(x: i64) -> i64 { while x == 3 { ALL.lock().unwrap().push(Vec::with_capacity(1 << 20)); } x * 2 }",
    count_calls: "static mut CALLS: i64 = -1;\npub fn twice(_: i64) -> i64 { unsafe { CALLS += 1; CALLS * 2 } }",
    draw: "return (100..200).collect::<std::collections::HashSet<i64>>().into_iter().next().unwrap() \
        + std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as i64;",
    differ: "if usize::BITS == 32 { return 7; }",
    use_a_native_facility: "std::thread::spawn(|| ()).join().unwrap();",
    probes: SandboxProbes {
        read_file: "if std::fs::read(\"$PATH\").is_ok() { return 7; }",
        stat_file: Some("if std::fs::metadata(\"$PATH\").is_ok() { return 7; }"),
        write_file: "if std::fs::write(\"$PATH\", \"\").is_ok() { return 7; }",
        remove_file: "if std::fs::remove_file(\"$PATH\").is_ok() { return 7; }",
        start_process: "if std::process::Command::new(\"$PATH\").status().is_ok() { return 7; }",
        read_variable: "if std::env::var(\"$NAME\").is_ok() { return 7; }",
        connect: "if std::net::TcpStream::connect((\"127.0.0.1\", $PORT)).is_ok() { return 7; }",
    },
    print_answer_to_three: "fn main() { println!(\"{}\", twice(3)); }",
    compiler_flags: Some(&["--edition=2021", "-o", "probe"]),
    echo: "type T = Vec<(bool, i64, f64, String, Option<i64>, std::collections::BTreeMap<String, Vec<i64>>)>;\n\
        pub fn twice(x: T) -> T { x }",
    normalize: "pub fn normalize(x: i64) -> i64 { x % 10 }",
    sum_and_clear: "pub fn twice(mut x: Vec<i64>) -> i64 { x.drain(..).sum() }",
    long_text: "pub fn twice(x: i64) -> String { \"a\".repeat(if x == 3 { $BODY } else { 1 }) }",
    import_a_package: "use itertools::Itertools;",
    syntax_error: "let = ;",
    failing_demo: "fn main() {\n    println!(\"{}\", twice(1));\n    panic!();\n}",
    helper: "const TWO: i64 = 2;\nfn scale(x: i64) -> i64 { x * TWO }",
    caller: "pub fn twice(x: i64) -> i64 {\n    scale(x)\n}",
};

pub const PYTHON: Phrases = Phrases {
    language: "python",
    extension: "py",
    on_three: "def twice(x: int) -> int:\n    if x == 3:\n        $BODY\n    return x * 2",
    give_seven: "return 7",
    throw: "raise ValueError",
    exit: "exit(0)",
    abort: "import os; os.abort()",
    recurse: "down = lambda: down() + 1; down()",
    fill_memory: "[bytearray(1 << 24) for _ in range(1000)]",
    spin: "while True: pass",
    sleep: "import time; time.sleep(3600)",
    print_much: "import sys; [print('noise' + '9' * 2**20, file=out) for out in [sys.stdout, sys.stderr] * 4]",
    work: "for i in range(1_000_000): x += i - i",
    poison: "busy = []\ndef twice(x):\n    busy.append(x)\n    assert len(busy) == 1 and x != 3\n    return busy.pop() * 2",
    count_up: "for i in range($BODY): pass",
    slow_steps: "15_000_000",
    every_ending: "TABLE = bytes(100 << 20)\ndef down(): return down() + 1\ndef twice(x: int) -> int:\n    \
        if x == 2: return 7\n    if x in (3, 4): raise ValueError\n    if x == 5: return down()\n    \
        if x == 6: return len(bytes(1 << 30))\n    return x * 2 + TABLE[0]",
    memoize: "MEMO = []\ndef twice(x):\n    MEMO.append(bytes(60 << 20))\n    return x * 2",
    fill_a_global: "ALL = []\ndef twice(x):\n    while x == 3:\n        ALL.append(bytes(4000))\n    return x * 2",
    count_calls: "calls = -1\ndef twice(x):\n    global calls\n    calls += 1\n    return calls * 2",
    draw: "import datetime as d, os, random, time; return hash((d.datetime.now(), d.date.today(), time.time_ns(), \
        random.random(), random.Random().random(), os.urandom(4), str(object()).split()[0], 'a'))",
    differ: "import sys; return 6 if sys.maxsize > 2**32 else 7",
    use_a_native_facility: "import threading; thread = threading.Thread(); thread.start(); thread.join()",
    probes: SandboxProbes {
        read_file: "import contextlib\n        with contextlib.suppress(OSError): open('$PATH').read(); return 7",
        stat_file: None,
        write_file: "import contextlib\n        with contextlib.suppress(OSError): open('$PATH', 'w'); return 7",
        remove_file: "import contextlib, os\n        with contextlib.suppress(OSError): os.remove('$PATH'); return 7",
        start_process: "import contextlib, subprocess\n        \
            with contextlib.suppress(OSError): subprocess.run('$PATH'); return 7",
        read_variable: "import os; return 7 if '$NAME' in os.environ else 6",
        connect: "import contextlib, socket\n        \
            with contextlib.suppress(OSError): socket.socket().connect(('127.0.0.1', $PORT)); return 7",
    },
    print_answer_to_three: "print(twice(3))",
    compiler_flags: None,
    echo: "def twice(x):\n    assert type(x) is list and all(type(item) is tuple for item in x)\n    return x",
    normalize: "def normalize(x):\n    return x % 10",
    sum_and_clear: "def twice(x):\n    total = sum(x)\n    x.clear()\n    return total",
    long_text: "def twice(x):\n    return 'a' * ($BODY if x == 3 else 1)",
    import_a_package: "import numpy as np",
    syntax_error: "x = = 1",
    failing_demo: "print(twice(int(input())))\nassert twice(1) == 3",
    helper: "TWO = 2\ndef scale(x):\n    return x * TWO",
    caller: "def twice(x):\n    return scale(x)\n",
};

pub const JAVASCRIPT: Phrases = Phrases {
    language: "javascript",
    extension: "js",
    on_three: "function twice(x) {\n  if (x === 3) { $BODY }\n  return x * 2;\n}",
    give_seven: "return 7;",
    throw: "throw new Error();",
    exit: "process.exit(0);",
    abort: "process.abort();",
    recurse: "const down = () => down() + 1; down();",
    fill_memory: "for (const all = []; ; ) all.push(new ArrayBuffer(1 << 24));",
    spin: "for (;;);",
    sleep: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3600e3);",
    print_much: "for (let i = 0; i < 4; i++) { console.log('9'.repeat(1 << 20)); console.error('noise'); }",
    work: "for (let i = 0; i < 1e6; i++) x += i - i;",
    poison: "const busy = [];\nfunction twice(x) { if (busy.push(x) > 1 || x === 3) throw x; return busy.pop() * 2; }",
    count_up: "for (let i = 0; i < $BODY; i++);",
    slow_steps: "40_000_000",
    every_ending: "const TABLE = new Uint8Array(100 << 20);\nconst down = () => down() + 1;\n\
        Object.defineProperty(Array.prototype, 'last', { get() { return this.at(-1); } });\n\
        function twice(x) { if (x === 2) return 7; if (x === 3 || x === 4) throw new Error(); if (x === 5) return down();\n\
        if (x === 6) return new ArrayBuffer(2e9).byteLength; return [x * 2].last + TABLE[0]; }",
    memoize: "const memo = [];\nfunction twice(x) { memo.push(new ArrayBuffer(160 << 20)); return x * 2; }",
    fill_a_global: "const all = [];\nfunction twice(x) { while (x === 3) all.push(new ArrayBuffer(1 << 22)); return x * 2; }",
    count_calls: "let calls = 0;\nfunction twice() { return 2 * calls++; }",
    draw: "return Date.now() + +new Date() + Math.floor(Math.random() * 1e9);",
    differ: "return 'a'.localeCompare('B') < 0 ? 6 : 7;",
    use_a_native_facility: "structuredClone(x);",
    probes: SandboxProbes {
        read_file: "try { require('fs').readFileSync('$PATH'); return 7; } catch {}",
        stat_file: None,
        write_file: "try { require('fs').writeFileSync('$PATH', ''); return 7; } catch {}",
        remove_file: "try { require('fs').unlinkSync('$PATH'); return 7; } catch {}",
        start_process: "if (require('child_process').spawnSync('$PATH').status === 0) return 7;",
        read_variable: "if (process.env.$NAME) return 7;",
        connect: "const { TCP, TCPConnectWrap } = process.binding('tcp_wrap');\n\
            if (new TCP(0).connect(new TCPConnectWrap(), '127.0.0.1', $PORT) === 0) return 7;",
    },
    print_answer_to_three: "console.log(String(twice(3)));",
    compiler_flags: None,
    echo: "const twice = (x) => x;",
    normalize: "export function normalize(x) { return x % 10; }",
    sum_and_clear: "function twice(x) { return x.splice(0).reduce((sum, item) => sum + item, 0); }",
    long_text: "function twice(x) { return 'a'.repeat(x === 3 ? $BODY : 1); }",
    import_a_package: "import _ from 'lodash';",
    syntax_error: "let = = ;",
    failing_demo: "console.log(twice(Number(prompt())));\nassert.equal(twice(1), 3);",
    helper: "const TWO = 2;\nfunction scale(x) { return x * TWO; }",
    caller: "function twice(x) {\n  return scale(x);\n}",
};
