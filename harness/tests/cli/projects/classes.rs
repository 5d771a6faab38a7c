//! Methods, and sequences of calls on an object.

use super::QUICKLY;
use crate::diffing::files;

/// In each cache, `REFRESH` marks the statement that a faulty one forgets.
pub const PYTHON_CACHE: &str = "from collections import OrderedDict
class Cache:
    def __init__(self, capacity):
        self.capacity = capacity
        self._items = OrderedDict()
    def __getitem__(self, key):
        value = self._items[key]
        self._items.move_to_end(key)  # REFRESH
        return value
    def __setitem__(self, key, value):
        self._items[key] = value
        self._items.move_to_end(key)
        if len(self._items) > self.capacity:
            self._items.popitem(last=False)
    def __contains__(self, key):
        return key in self._items
";
pub const TYPESCRIPT_CACHE: &str = "export class Cache<V> {
  #items = new Map<string, V>();
  constructor(private capacity: 1 | 2 | 3) {}
  get(key: string): V | undefined {
    const value = this.#items.get(key);
    if (value !== undefined) this.put(key, value); // REFRESH
    return value;
  }
  put(key: string, value: V): this {
    this.#items.delete(key);
    this.#items.set(key, value);
    if (this.#items.size > this.capacity) this.#items.delete(this.#items.keys().next().value!);
    return this;
  }
  get size(): number { return this.#items.size; }
}
";
pub const RUST_CACHE: &str = "pub struct Cache<V> { capacity: usize, items: Vec<(i64, V)> }
impl<V: Clone> Cache<V> {
    pub fn new(capacity: usize) -> Self { Self { capacity, items: Vec::new() } }
    pub fn get(&mut self, key: i64) -> Option<V> {
        let value = self.items.iter().find(|item| item.0 == key)?.1.clone();
        self.put(key, value.clone()); // REFRESH
        Some(value)
    }
    pub fn put(&mut self, key: i64, value: V) {
        self.items.retain(|item| item.0 != key);
        self.items.push((key, value));
        if self.items.len() > self.capacity { self.items.remove(0); }
    }
}
";

pub fn forgetful(cache: &str) -> String {
    cache.lines().filter(|line| !line.contains("REFRESH")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_cache_that_forgets_to_refresh_is_found_and_the_sequence_is_shrunk() {
    for (extension, cache) in [("py", PYTHON_CACHE), ("ts", TYPESCRIPT_CACHE), ("rs", RUST_CACHE)] {
        let [right, same, wrong] = ["a", "b", "c"].map(|name| format!("{name}.{extension}"));
        let lab = files(&[(&right, cache), (&same, cache), (&wrong, &forgetful(cache))]);
        lab.nxlab(&format!("diff {right} {same} --function Cache --inputs 100")).expect(0, &["no disagreement"]);
        let diff = format!("diff {right} {wrong} --substrates native --json");
        let finding = lab.nxlab(&format!("{diff} --inputs 1000")).expect(1, &[]).json()["findings"][0].take();
        // Two keys fill it, one is read, a third pushes one out, and a last call shows which.
        assert!((5..=6).contains(&finding["input"][1].as_array().unwrap().len()), "{finding}");
        let mut replay = lab.command(&diff);
        crate::lab::Exit::of(replay.arg("--input").arg(finding["input"].to_string())).expect(1, &[]);
    }
}

#[test]
fn a_sequence_reads_as_code_and_private_state_is_no_difference() {
    let with_a_list = "class Cache:
    def __init__(self, capacity):
        self.capacity = capacity
        self.pairs = []
    def __getitem__(self, name):
        value = dict(self.pairs)[name]
        self[name] = value
        return value
    def __setitem__(self, name, value):
        self.pairs = [pair for pair in self.pairs if pair[0] != name] + [(name, value)]
        if len(self.pairs) > self.capacity:
            del self.pairs[0]
    def __contains__(self, name):
        return name in dict(self.pairs)
";
    let lab = files(&[("a.py", PYTHON_CACHE), ("b.py", with_a_list), ("c.py", &forgetful(PYTHON_CACHE))]);
    lab.nxlab(&format!("diff a.py b.py {QUICKLY}")).expect(0, &["no disagreement", "an assumption"]);
    lab.nxlab("diff a.py c.py --inputs 1000 --substrates native").expect(1, &["it = Cache(2); it["]);
}

#[test]
fn a_method_gets_an_object_from_its_constructors_types_and_its_changes_to_that_count() {
    let account = "class Account:
    def __init__(self, balance: int, *, fee: int = 1):
        self.balance, self._fee = 0, fee
        self.balance = balance
    def withdraw(self, amount: int) -> None:
        self.balance -= amount + self._fee
    def exceeds(self, other: 'Account') -> bool:
        return self.balance > other.balance
    @staticmethod
    def half(amount: int) -> int:
        return amount // 2
";
    let wrong = account.replace("+ self._fee", "").replace("> other", ">= other").replace("// 2", "// 3");
    let lab = files(&[("a.py", account), ("b.py", &wrong)]);
    let diff = |flags: &str| lab.nxlab(&format!("diff a.py b.py {QUICKLY} --function Account.{flags}"));
    diff("withdraw").expect(1, &["Account(0).withdraw(0)", "self.balance = -1"]);
    diff("withdraw --ignore-effects").expect(0, &["--function Account."]);
    diff("exceeds").expect(1, &["Account(0).exceeds(Account(balance=0))"]);
    diff("half").expect(1, &["Account.half(2)"]);
    diff("withdrew").expect(2, &["did you mean `Account.withdraw`?"]);
}

#[test]
fn a_pass_names_the_methods_that_it_never_tried_and_needs_one_that_returned() {
    let source = "class Box:
    def works(self, x: int): return x
    def refuses(self, x: int): raise ValueError
    def wants(self, stream: Stream): return 1
";
    let source = format!("from __future__ import annotations\n{source}");
    let lab = files(&[("a.py", &source), ("b.py", &source)]);
    lab.nxlab(&format!("diff a.py b.py {QUICKLY}")).expect(0, &["Never returned: `refuses`", "Never used: `wants`"]);
    lab.edit("a.py", "return x", "raise KeyError").edit("b.py", "return x", "raise KeyError");
    lab.nxlab(&format!("diff a.py b.py {QUICKLY}")).expect(3, &["no call returned"]);
}

#[test]
fn classes_of_two_languages_are_compared_and_a_target_takes_a_method() {
    let python = "class Tally:\n    def __init__(self):\n        self._sum = 0\n    def add_up(self, x: bool) -> int:\n        self._sum += x\n        return self._sum\n";
    let script = "class Tally { #sum = 0; addUp(x) { return (this.#sum += x); } }";
    let solution = "class Solution:\n    def twice(self, x):\n        return 2 * x\n";
    let lab =
        files(&[("a.py", python), ("b.js", script), ("c.js", &script.replace("+= x", "= +x")), ("s.py", solution)]);
    lab.nxlab("diff a.py b.js --inputs 100").expect(0, &["no disagreement"]);
    lab.nxlab(&format!("diff a.py c.js {QUICKLY}")).expect(1, &["it.add_up(true); it.add_up(false)"]);
    lab.nxlab("gate targets/twice s.py --mode light").expect(0, &[]);
    lab.edit("s.py", "2 *", "3 *")
        .nxlab("gate targets/twice s.py --mode light --function Solution.twice")
        .expect(1, &[]);
}
