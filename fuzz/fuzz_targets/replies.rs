//! A reply, in every language and as a line of the store, and a user's source file.
#![no_main]

use libfuzzer_sys::fuzz_target;
use nxlab_exec::language::{Language, ReplyEnding};
use nxlab_generate::Reply;

fuzz_target!(|text: &str| {
    for language in Language::all() {
        for ending in [ReplyEnding::Complete, ReplyEnding::CutOff] {
            if let Ok(code) = language.extract(text, "twice", ending) {
                assert!(code.source.contains("twice"), "code without the function");
            }
        }
        language.outline(text);
        assert!((language.adopt)(text).lines().count() >= text.trim_end().lines().count(), "lines were lost");
    }
    if let Ok(reply) = Reply::parse("fuzz", text) {
        let stored = Reply::parse("fuzz", &serde_json::to_string(&reply).unwrap()).unwrap();
        assert_eq!((stored.slot(), &stored.reply), (reply.slot(), &reply.reply));
    }
});
