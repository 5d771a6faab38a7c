//! `nxlab portfolio`: the model and its catalogue.

use serde_json::{Value, json};

use crate::diffing::{files, printed};
use crate::lab::Lab;

const CHECK: &str = "budget_hours = 1.5\n[signals]\ntest_gap = 0.3333333333\n";
pub const OWN: &str = "portfolio p.toml --catalog c.toml";
const DETAILED: &str = "portfolio p.toml --catalog c.toml --details";

pub fn practice<'a>(advice: &'a Value, id: &str) -> &'a Value {
    advice["practices"].as_array().unwrap().iter().find(|practice| practice["id"] == id).unwrap()
}

#[track_caller]
pub fn assert_near(figure: &Value, expected: f64) {
    assert!((figure.as_f64().unwrap() - expected).abs() < 1e-6, "{figure} is not {expected}");
}

/// Each practice is `id, hours saved, c_res, further keys`, and has a failure mode of its own.
fn separate(budget: f64, practices: &[(&str, f64, f64, &str)]) -> Lab {
    let mut project = format!("budget_hours = {budget}\nstakes = 1\n[exposure]\n");
    let mut catalogue = "[setups]\nci = 3\n".to_owned();
    for (id, hours, c_res, keys) in practices {
        project += &format!("{id}-fault = 1\n");
        catalogue += &format!("[[failure_modes]]\nid = '{id}-fault'\nbase_hours = {hours}\n");
        catalogue += &format!("[[practices]]\nid = '{id}'\ncoverage = {{ {id}-fault = 1 }}\nc_res = {c_res}\n{keys}\n");
        catalogue += &["c_ai = 0\n", "h0 = 50\n"].map(|key| if keys.contains(&key[..2]) { "" } else { key }).concat();
    }
    files(&[("p.toml", &project), ("c.toml", &catalogue)])
}

#[test]
fn the_catalogues_check_columns_reproduce() {
    let b = "stakes = 1\nlongevity = 0.8\nteam = 0.7\nregulation = 0.9\nverifiability = 0.9\n".to_owned() + CHECK;
    for (project, checks) in
        [(CHECK, "1.06 0.41 2.07 1.09 0.47 0.95 0.49 1.84"), (&b, "1.94 0.82 3.44 1.72 0.72 2.32 0.85 2.99")]
    {
        let advice = printed(&files(&[("p.toml", project)]), "portfolio p.toml", 0);
        let hours = advice["practices"].as_array().unwrap().iter().map(|it| it["standalone_hours"].as_f64().unwrap());
        assert_eq!(hours.map(|hours| format!("{hours:.2}")).collect::<Vec<_>>().join(" "), checks);
        assert_eq!(advice["not_measured"], json!(["layer-violation", "silent-truncation"]));
        assert_eq!([&advice["source"], &advice["measured_share"]], [&json!("provisional"), &json!(0.0)]);
    }
}

#[test]
fn the_example_gets_the_authors_advice() {
    let advice = printed(&files(&[("p.toml", include_str!("../../../examples/payments.toml"))]), "portfolio p.toml", 0);
    assert_eq!(advice["chosen"].as_array().unwrap()[..2], ["decision-records", "contract-tests"]);
    assert_eq!(practice(&advice, "n-version")["bucket"], "still-dead");
}

#[test]
fn the_optimum_stands_beside_greedys_answer() {
    let lab = separate(1.0, &[("small", 2.0, 0.01, ""), ("large", 100.0, 1.0, ""), ("free", 1.0, 0.0, "")]);
    let advice = printed(&lab, OWN, 0);
    assert_eq!([&advice["chosen"], &advice["net_hours"]], [&json!(["large", "free"]), &json!(101.0)]);
    assert_eq!([&advice["greedy"]["chosen"], &advice["greedy"]["net_hours"]], [&json!(["small", "free"]), &json!(3.0)]);
    lab.nxlab(OWN).expect(0, &["Adopt large and free", "With a larger budget, small would also pay."]);
    lab.nxlab(DETAILED).expect(0, &["97.0 h (g) less", "budget keeps it out"]);
}

#[test]
fn a_setup_is_paid_once_and_a_prerequisite_comes_first() {
    let shared = [("a", 2.0, 0.1, "setup = ['ci']"), ("b", 2.0, 0.2, "setup = ['ci']")];
    assert_eq!(printed(&separate(0.3, &shared), OWN, 0)["net_hours"], 1.0);
    assert_eq!(printed(&separate(0.2, &shared), OWN, 0)["chosen"], json!([]));
    let lab = separate(
        9.0,
        &[("top", 9.0, 1.0, "prereq = ['base']"), ("base", 0.0, 1.0, "c_ai = 1"), ("idle", 0.0, 0.0, "")],
    );
    assert_eq!(printed(&lab, OWN, 0)["chosen"], json!(["base", "top"]));
    lab.nxlab(OWN).expect(0, &["prerequisite of top"]);
}

#[test]
fn the_cheapest_that_pays_is_priced_with_its_prerequisites() {
    let practices = [
        ("base", 9.0, 5.0, "c_ai = 10"),
        ("top", 9.0, 0.1, "prereq = ['base']"),
        ("idle", 0.0, 0.0, "prereq = ['top']"),
    ];
    let lab = separate(1.0, &practices);
    lab.nxlab(OWN).expect(0, &["The cheapest is top", "5.10 h (g)"]);
    assert_eq!(practice(&printed(&lab, OWN, 0), "idle")["kept_out_by_budget"], false);
}

#[test]
fn a_practice_is_judged_beside_those_that_are_advised() {
    let lab = separate(9.0, &[("a", 10.0, 1.0, ""), ("b", 1.0, 5.0, "")]);
    lab.edit("c.toml", "{ a-fault = 1", "{ a-fault = 0.9").edit("c.toml", "{ b-fault", "{ a-fault = 0.9, b-fault");
    let details = lab.nxlab(DETAILED).expect(0, &["Adopt a.", "* a       revived"]).stdout;
    assert!(details.replace("\n    ", " ").contains("Alone it would pay now"), "{details}");
}

#[test]
fn each_bucket_has_its_practice() {
    let lab = separate(
        9.0,
        &[("a", 3.0, 1.0, ""), ("b", 3.0, 1.0, "h0 = 3"), ("c", 1.0, 1.0, ""), ("d", 1.0, 2.0, "h0 = 1")],
    );
    let advice = printed(&lab, OWN, 0);
    let buckets = ["a", "b", "c", "d"].map(|id| practice(&advice, id)["bucket"].clone());
    assert_eq!(buckets, ["revived", "always-worth", "still-dead", "redundant"]);
    assert_eq!([&advice["net_hours"], &advice["after_human_hours"]["net_hours"]], [8.0, 4.0]);
    assert_eq!(advice["after_human_hours"]["chosen"], json!(["a", "b"]));
    assert_eq!(advice["adopt"], json!(["a", "b"]));
    lab.nxlab(DETAILED)
        .expect(0, &["Adopt a and b,", "If people's time were free, the best choice would be a, b, c and d"]);
}

#[test]
fn the_advice_defines_what_it_adopts_and_calls_none_of_that_dead() {
    for project in [include_str!("../../../examples/payments.toml"), CHECK, "budget_hours = 99\nsignals.test_gap = 1"] {
        let lab = files(&[("p.toml", project)]);
        let adopted = printed(&lab, "portfolio p.toml", 0)["adopt"].as_array().unwrap().len();
        let brief = lab.nxlab("portfolio p.toml").expect(0, &["decision-records: a short note"]).stdout;
        assert_eq!(brief.matches("First step: ").count(), adopted);
        assert!(!brief.contains("dead") && !brief.contains("eigenvalues"), "{brief}");
        let details = lab.nxlab("portfolio p.toml --details").expect(0, &["eigenvalues", "still-dead"]).stdout;
        let advised: Vec<&str> =
            details.lines().filter(|line| line.starts_with("  * ") && line.ends_with("% p")).collect();
        assert!(advised.len() == adopted && advised.iter().all(|row| !row.contains("dead")), "{details}");
    }
}

#[test]
fn overlap_and_marginal_benefits_follow_the_coverage() {
    let lab = separate(9.0, &[("a", 8.0, 1.0, ""), ("b", 2.0, 1.0, ""), ("c", 0.0, 1.0, "")]);
    lab.edit("c.toml", "{ a-fault = 1 }", "{ a-fault = 0.5 }").edit("c.toml", "{ b-fault", "{ a-fault = 0.5, b-fault");
    let advice = printed(&lab, OWN, 0);
    assert_eq!(advice["ranking"][1]["by_failure_mode"], json!([2.0, 0.0, 0.0]));
    assert_eq!([&practice(&advice, "b")["standalone_hours"], &practice(&advice, "b")["marginal_hours"]], [6.0, 4.0]);
    // The matrix is [[2, 2], [2, 4]].
    assert_near(&advice["eigenvalues"][0], 3.0 + 5_f64.sqrt());
    assert_near(&advice["cosines"][0][1], 0.5_f64.sqrt());
    assert_eq!([&advice["effective_rank"], &advice["cosines"][0][2]], [&json!(2), &Value::Null]);
}

#[test]
fn sensitivity_tells_a_close_call_from_a_sure_one() {
    let lab =
        separate(9.0, &[("sure", 90.0, 1.0, ""), ("close", 1.3, 1.0, "c_ai = 1"), ("never", 1.0, 1.0, "c_ai = 9")]);
    let advice = printed(&lab, OWN, 0);
    let [sure, close, never] =
        ["sure", "close", "never"].map(|id| practice(&advice, id)["chosen_share"].as_f64().unwrap());
    assert!((sure, never) == (1.0, 0.0) && (0.3..0.7).contains(&close), "{sure} {close} {never}");
    assert_eq!(advice, printed(&lab, OWN, 0));
}

#[test]
fn size_scales_all_but_setups_and_an_unknown_risk_is_no_penalty() {
    let lab = separate(9.0, &[("a", 2.0, 1.0, "c_ai = 0.5\nsetup = ['ci']")]);
    assert_eq!(printed(lab.edit("p.toml", "stakes", "functions = 4\nstakes"), OWN, 0)["net_hours"], 3.0);
    lab.edit("p.toml", "= 4", "= 10").nxlab(OWN).expect(0, &["Nothing that pays fits", "10.0 h (g)"]);
    let advice = printed(lab.edit("p.toml", "a-fault = 1", ""), OWN, 0);
    assert_eq!([&advice["not_measured"], &advice["effective_rank"]], [&json!(["a-fault"]), &Value::Null]);
    lab.nxlab(OWN).expect(0, &["No advice"]);
}

#[test]
fn the_plots_hold_ids_as_text() {
    let lab = separate(9.0, &[("a", 2.0, 1.0, "")]);
    lab.edit("c.toml", "id = 'a'", "id = '<a>'").nxlab(&format!("{OWN} --out out")).expect(0, &[]);
    for plot in ["marginal-benefits", "overlap"] {
        assert!(lab.read(&format!("out/plots/{plot}.svg")).contains("&lt;a&gt;"));
    }
    lab.nxlab(&format!("{OWN} --out out")).expect(0, &[]);
}

#[test]
fn bad_input_is_refused_by_name() {
    for (file, from, to, words) in [
        ("c.toml", "h0 = 1", "h0 = 1\nprereq = ['b']", &["c.toml:", "cycle", "`a` needs `b` needs `a`"][..]),
        ("c.toml", "['a']", "['b']", &["`b` needs `b`"]),
        ("c.toml", "['a']", "['z']", &["no practice `z`"]),
        ("c.toml", "h0 = 1", "h0 = 1\nsetup = ['cii']", &["no setup `cii`", "did you mean `ci`"]),
        ("c.toml", "{ a-fault", "{ a-falt", &["no failure mode `a-falt`"]),
        ("c.toml", "{ a-fault = 1", "{ a-fault = 1.5", &["`a-fault` coverage of `a` is 1.5"]),
        ("c.toml", "c_res = 1", "c_res = -1", &["`c_res` of `a` is -1"]),
        ("c.toml", "id = 'b'", "id = 'a'", &["two practices have the id `a`"]),
        ("p.toml", "stakes = 1", "stakes = nan", &["p.toml:2", "`stakes` is NaN"]),
        ("p.toml", "stakes", "stake", &["did you mean `stakes`"]),
        ("p.toml", "stakes = 1", "tiers = [1, 1]", &["`tiers` adds up to 2"]),
        ("p.toml", "stakes = 1", "signals = { test_gaps = 0 }", &["did you mean `test_gap`"]),
        ("p.toml", "a-fault", "fault-z", &["no failure mode `fault-z`"]),
    ] {
        let lab = separate(9.0, &[("a", 1.0, 1.0, "h0 = 1"), ("b", 1.0, 1.0, "prereq = ['a']")]);
        lab.edit(file, from, to).nxlab(OWN).expect(2, words);
    }
    separate(9.0, &[("a", 1.0, 1.0, "only_calibrated = true")]).nxlab(OWN).expect(2, &["`only_calibrated`"]);
    let ids: Vec<String> = (0..65).map(|at| format!("p{at}")).collect();
    let many: Vec<_> = ids.iter().map(|id| (id.as_str(), 1.0, 1.0, "")).collect();
    separate(9.0, &many).nxlab(OWN).expect(2, &["the limit is 64"]);
    assert_eq!(printed(&separate(9.0, &many[1..]), OWN, 0)["net_hours"], 9.0);
}
