//! The arguments after the call are compared.

use serde_json::json;

use super::{compare, rewritten};

#[test]
fn destroying_an_argument_is_a_finding() {
    let python = "def order(data: list[int]) -> list[int]:\n    return sorted(data)\n";
    let files = rewritten(python, "return sorted", "data.sort()\n    return list");
    files.differ(&["order([0,-1])", "[-1,0], and leaves data = [-1,0]", "--ignore-effects"]);
    assert_eq!(files.first_finding(&[])["answers"][2]["leaves"], json!({"data": [-1, 0]}));
    files.diff(&["--ignore-effects"]).expect(0, &[]);
    compare(&[python, "const order = (data) => data.sort((a, b) => a - b);"]).differ(&["leaves data"]);
    let rust = "fn total(data: &mut Vec<i64>) -> i64 { let sum = data.iter().sum(); sum }";
    rewritten(rust, "; sum", "; data.clear(); sum").differ(&["total([0])", "leaves data = []"]);
}

#[test]
fn functions_that_work_in_place_are_compared() {
    let python = "def flip(xs: list[int], seen: set[int]) -> None:\n    xs.reverse()\n    seen.update(xs)\n";
    let rust =
        "fn flip(xs: &mut [i64], seen: &mut std::collections::HashSet<i64>) { xs.reverse(); seen.extend(&*xs); }";
    let javascript = "function flip(xs, seen) { for (const x of xs.reverse()) seen.add(x); }";
    compare(&[python, rust, javascript]).agree();
    rewritten(python, "xs.reverse()", "xs = xs[::-1]").differ(&["flip([0,1], set())"]);
}

#[test]
fn a_change_of_kind_or_inside_a_record_counts_and_one_of_order_does_not() {
    let python = "def f(xs: list[int], counts: dict[str, int]) -> int:\n    return 0\n";
    rewritten(python, "return", "xs[:] = map(float, xs)\n    return").differ(&["leaves xs = [0.0]"]);
    rewritten(python, "return", "[counts.update({key: counts.pop(key)}) for key in list(counts)[:1]]\n    return")
        .agree();
    let record = "import dataclasses\n@dataclasses.dataclass\nclass Cart:\n    items: list[str]\n\
                  def size(cart: Cart) -> int:\n    return len(cart.items)\n";
    rewritten(record, "len(cart.items)", "len([cart.items.pop() for _ in cart.items[:]])")
        .differ(&["leaves cart = Cart(items=[])"]);
}
