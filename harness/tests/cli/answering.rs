//! What a run says first: the counts, and the answer in three sentences.

use crate::lab::Lab;
use crate::matrix::{Sketch, versions};

/// The terminal's text on one line. The page must open with the same answer.
fn answer(columns: &str, parts: &[Sketch]) -> String {
    let run = Lab::of(columns, parts).analyze("");
    let printed = run.exit.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let page = run.read("report.html").replace("&#x27;", "'");
    let opening = page.split_once("id=\"answer\">").unwrap().1.split_once("</div>").unwrap().0;
    let sentences: Vec<&str> = opening.lines().filter_map(|it| it.strip_prefix("<p>")?.strip_suffix("</p>")).collect();
    assert!(sentences.len() == 3 && printed.contains(&sentences.join(" ")), "{sentences:?} in {printed}");
    printed
}

#[track_caller]
fn assert_says(parts: &[Sketch], words: &[&str]) {
    let answer = answer("problem,model", parts);
    assert!(words.iter().all(|words| answer.contains(words)), "{answer}");
}

#[test]
fn the_counts_come_first() {
    let printed = answer("problem,model", &[versions("p,a", ".... .... .... x... ..7. D")]);
    assert!(printed.starts_with("6 versions: 3 right, 2 wrong, 1 dead."), "{printed}");
    assert!(printed.contains("a is the only model, and 50.0% of the versions are right."), "{printed}");
}

#[test]
fn a_right_version_that_fell_to_the_fuzzer_is_never_passed_over() {
    let lab = Lab::of("problem,fuzzed", &[versions("p,fell", "...."), versions("p,held", "....")]);
    lab.analyze("").exit.expect(0, &["2 right, 0 wrong, 0 dead. The fuzzer felled 1 of 2 right ones."]);
    lab.nxlab("show m").expect(0, &["right    v0  but fell to the fuzzer\nright    v1\n"]);
}

#[test]
fn the_best_and_the_worst_are_named_with_how_sure_that_is() {
    let right = versions("p,good", &".... ".repeat(30));
    let wrong = versions("p,bad", &"xxxx ".repeat(30));
    let clear = "The best model is good, with 100% of its versions right, and the worst is bad, with 0%. On these problems that gap is too wide to be chance.";
    assert_says(&[wrong.clone(), right.clone()], &[clear]);
    let close = versions("p,close", &(".... ".repeat(29) + "x..."));
    assert_says(&[wrong.clone(), right.clone(), close], &["chance, but close could be as good as the best."]);
    assert_says(&[wrong, right, versions("p,dead", &"D ".repeat(30))], &["the worst is a tie between bad and dead"]);
    assert_says(&[versions("p,a", "x... ...."), versions("p,b", ".... ....")], &["That could be chance"]);
    assert_says(&[versions("p,a", "x... ...."), versions("p,b", ".... .x..")], &["The models all tie, with 50.0%"]);
}

#[test]
fn models_are_ranked_only_on_what_all_of_them_wrote() {
    assert_says(&[versions("p,a", "x..."), versions("q,b", "....")], &["none is called best or worst"]);
    let easy = versions("p,a,rust", &".... ".repeat(9));
    let parts = [easy, versions("p,a,python", "x... x..."), versions("p,b,python", ".... x...")];
    let printed = answer("problem,model,language", &parts);
    assert!(
        printed.contains("On the 1 problem that every model wrote in python, the best model is b, with 50.0%"),
        "{printed}"
    );
}

#[test]
fn voting_pays_only_where_it_is_shown_to_be_the_cheapest() {
    let of_each_problem = |model: &str, answers: &str| -> Sketch {
        (0..60).flat_map(|problem| versions(&format!("p{problem},{model}"), answers)).collect()
    };
    let middle = of_each_problem("middle", "1... .2.. ..3. .... .... .... .... .... .... ....");
    let parts = [middle, of_each_problem("weak", "1... 1... 1... 1..."), versions("p0,few", ".... .... ....")];
    assert_says(&parts, &["pays for middle, does not pay for weak, and may or may not pay for few."]);
}

#[test]
fn many_models_fit_one_screen_and_the_details_have_them_all() {
    let model = |number: usize| {
        versions(
            &format!("p,a-model-with-a-rather-long-name-{number}"),
            &(".... ".repeat(3 * number) + &"x... ".repeat(20)),
        )
    };
    let lab = Lab::of("problem,model", &(0..16).map(model).collect::<Vec<_>>());
    let brief = lab.analyze("--out a").exit.stdout;
    assert!(brief.lines().count() <= 24 && brief.lines().all(|line| line.chars().count() <= 80), "{brief}");
    assert!(brief.contains("… 9 more") && !brief.contains("catch rate"), "{brief}");
    lab.analyze("--details").exit.expect(0, &["long-name-7 ", "catch rate"]);
}
