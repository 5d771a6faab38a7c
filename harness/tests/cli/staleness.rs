//! Which changes to a generator make its replies stale.

use serde_json::json;

use crate::generating::{column, generate, reply, right, stored, with_keys};
use crate::lab::{GENERATOR, Lab, REPLIES, RIGHT};
use crate::mock::Mock;

#[test]
fn whatever_can_change_a_reply_makes_it_stale_and_nothing_else_does() {
    let lab = Lab::new();
    let mock = Mock::serving(&lab, "ollama", right);
    generate(with_keys(&lab, "headers = {X-Api-Key = 'first-secret'}\nextra = {top_p = 1.0}")).expect(0, &[]);
    assert!(!lab.read(REPLIES).contains("secret"));
    let original = lab.read(GENERATOR);
    let stale = [
        ("provider", "'ollama'", "'openai'"),
        ("model", "'tiny'", "'small'"),
        ("url", "'\nheaders", "/other'\nheaders"),
        ("max_tokens", "99", "98"),
        ("headers", "X-Api-Key", "X-Beta"),
        ("extra", "top_p = 1.0", "top_p = 0.9"),
        ("system", "model =", "system = 'Be brief.'\nmodel ="),
        ("context", "model =", "context = 4096\nmodel ="),
        ("send_seed", "model =", "send_seed = false\nmodel ="),
    ];
    for (key, from, to) in stale {
        lab.write(GENERATOR, &original)
            .edit(GENERATOR, from, to)
            .is_refused(&["stale", &format!("`{key}` has changed")]);
    }

    lab.write(GENERATOR, &original).edit(GENERATOR, "first-secret", "second").edit(
        GENERATOR,
        "top_p = 1.0",
        "top_p = 1",
    );
    lab.edit(GENERATOR, "127.0.0.1", "localhost").edit(GENERATOR, "'\nheaders", "/api/chat?key=k'\nheaders");
    with_keys(&lab, "stream = true\nsend_seed = true\ncontext = 8192\ntimeout = 9\nrank = 2");
    assert_eq!(lab.run_with("--generate").verdicts(), ["right"]);
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn a_changed_command_makes_its_replies_stale() {
    let lab = Lab::new();
    generate(lab.write(GENERATOR, "provider = 'command'\ncommand = ['echo', 'No.']")).expect(0, &[]);
    lab.edit(GENERATOR, "No.", "Yes.").is_refused(&["`command` has changed"]);
}

#[test]
fn raising_max_tokens_asks_again_only_for_what_was_cut_off() {
    let lab = Lab::new();
    let mock = Mock::serving(lab.set("samples", 2), "ollama", |count| match count {
        1 => reply("To double", "length"),
        3.. => reply("No.", "stop"),
        _ => right(count),
    });
    let with_limit = |from: &str, to: &str| {
        lab.edit(GENERATOR, &format!("max_tokens = {from}"), &format!("max_tokens = {to}"));
        (lab.run_with("--generate").verdicts().join(" "), mock.requests().len())
    };
    assert_eq!(with_limit("99", "99"), ("right truncated".to_owned(), 2));
    assert_eq!(with_limit("99", "200"), ("right right".to_owned(), 3));
    assert_eq!(with_limit("200", "99"), ("right truncated".to_owned(), 3));
    assert_eq!(with_limit("99", "50"), ("no_code no_code".to_owned(), 5));
    // Several replies now suit each prompt, and those that counted before count again.
    assert_eq!(with_limit("50", "200"), ("right right".to_owned(), 5));
}

#[test]
fn a_reply_of_format_1_stays_valid_until_a_key_that_it_lacked_is_set() {
    let lab = Lab::new();
    let mock = Mock::serving(&lab, "ollama", right);
    let settings = json!({"model": "tiny", "temperature": 0.7, "max_tokens": 99});
    lab.lines(vec![json!({"reply": RIGHT, "finish": "stop", "settings": settings, "seed": 5, "format": 1})]);
    assert_eq!(with_keys(&lab, "context = 2048").run_with("--generate").verdicts(), ["right"]);
    assert_eq!(mock.requests().len(), 0);
    with_keys(&lab, "system = 'Be brief.'").is_refused(&["`system` has changed"]);
}

#[test]
fn a_reply_records_its_time_and_its_model_and_an_alias_that_moved_is_reported() {
    let lab = Lab::new();
    let _mock = Mock::serving(lab.set("samples", 2), "ollama", |count| {
        let (status, mut answer) = right(count);
        answer["model"] = json!(format!("tiny-{count}"));
        (status, answer)
    });
    let before = jiff::Timestamp::now().as_second();
    generate(&lab).expect(0, &["served by 2 models: tiny-0, tiny-1"]);
    let time: jiff::Timestamp = stored(&lab)[0]["time"].as_str().unwrap().parse().unwrap();
    assert!((before..=jiff::Timestamp::now().as_second()).contains(&time.as_second()));
    assert_eq!(column(&lab, "format"), json!([2, 2]));
}

#[test]
fn a_generator_can_be_asked_in_fewer_languages() {
    let lab = Lab::new();
    let mock = Mock::serving(&lab, "ollama", right);
    lab.set("languages", "['python', 'rust']").set("languages_of", "{model = ['rust']}");
    lab.run_with("--generate --substrates native").exit.expect(0, &["only some of the languages"]);
    assert_eq!((mock.requests().len(), column(&lab, "language")), (1, json!(["rust"])));
    lab.set("languages_of", "{model = ['javascript']}").is_refused(&["`languages` doesn't list"]);
    lab.set("languages_of", "{modle = ['rust']}").is_refused(&["`generators` doesn't list"]);
}
