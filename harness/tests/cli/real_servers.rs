//! The providers against Ollama's and llama.cpp's own servers, with SmolLM2 135M. .ci/real-servers starts them.

use crate::dialects::example_at;
use crate::generating::{generate, stored, with_keys};
use crate::lab::{GENERATOR, Lab};

fn address(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; run .ci/real-servers"))
}

/// `generator` must sample greedily, so that both calls give the same reply.
fn check_that_a_stream_gives_the_same_reply(generator: &str, served_model: &str) {
    let [whole, streamed] = [false, true].map(|stream| {
        let lab = Lab::new();
        generate(with_keys(lab.write(GENERATOR, generator), &format!("stream = {stream}"))).expect(0, &[]);
        stored(&lab).remove(0)
    });
    for key in ["reply", "finish", "input_tokens", "output_tokens", "served_model"] {
        assert_eq!(whole[key], streamed[key], "{key}");
    }
    assert_eq!([&whole["finish"], &whole["served_model"]], ["length", served_model]);
    assert!(whole["output_tokens"] == 8 && whole["input_tokens"].as_u64() > Some(40), "{whole}");
}

fn check_that_a_long_prompt_is_no_attempt(generator: &str) {
    let lab = Lab::new();
    lab.write(GENERATOR, generator).write("targets/twice/spec.md", "Double `x`. ".repeat(1000));
    generate(&lab).expect(3, &["context"]);
    assert_eq!(stored(&lab).len(), 0);
}

#[test]
#[ignore = "needs a server; .ci/real-servers starts it and runs this"]
fn llama_cpp() {
    let generator = example_at("llama-cpp", &address("LLAMA_CPP_URL"));
    let generator = generator.replace("max_tokens = 16000", "max_tokens = 8").replace("= 0.6", "= 0");
    check_that_a_stream_gives_the_same_reply(&generator, "smollm2-135m");
    check_that_a_long_prompt_is_no_attempt(&generator);
}

#[test]
#[ignore = "needs a server; .ci/real-servers starts it and runs this"]
fn ollama() {
    let settings = "provider = 'ollama'\nmodel = 'smollm2'\ntemperature = 0\nmax_tokens = 8\ncontext = 1024";
    let generator = format!("{settings}\nurl = '{}'\n", address("OLLAMA_URL"));
    check_that_a_stream_gives_the_same_reply(&generator, "smollm2");
    check_that_a_long_prompt_is_no_attempt(&generator);
}
