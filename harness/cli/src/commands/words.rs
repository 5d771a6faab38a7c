//! The words that flags accept for the library's enums, which know nothing of clap.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use nxlab_core::text::word;
use nxlab_core::value::ExceptionMatch;
use nxlab_exec::language::Platform;
use nxlab_gate::Mode;
use nxlab_gate::evidence::MarkKind;
use serde::Serialize;

pub fn platform() -> impl TypedValueParser<Value = Platform> {
    one_of(&[(Platform::Native, None), (Platform::Wasm, None)])
}

pub fn mode() -> impl TypedValueParser<Value = Mode> {
    one_of(&[
        (Mode::Light, Some("The edge cases and the corpus")),
        (Mode::Standard, Some("Also the battery and the invariants, on both substrates")),
        (Mode::Full, Some("Also fuzzing")),
    ])
}

pub fn exception_match() -> impl TypedValueParser<Value = ExceptionMatch> {
    one_of(&[
        (ExceptionMatch::Any, Some("Nothing: any two agree")),
        (ExceptionMatch::Class, Some("Their class")),
        (ExceptionMatch::Message, Some("Their class and their message")),
    ])
}

pub fn mark() -> impl TypedValueParser<Value = MarkKind> {
    one_of(&[
        (MarkKind::Override, Some("A person went against the verdict")),
        (MarkKind::FalsePositive, Some("It failed code that was right")),
        (MarkKind::FalseNegative, Some("It passed code that was wrong")),
        (MarkKind::Clear, Some("Takes back the run's earlier marks")),
    ])
}

/// Accepts each variant under the name that files give it. The text beside it is its help.
fn one_of<T>(choices: &'static [(T, Option<&'static str>)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Serialize + Send + Sync,
{
    let values = choices.iter().map(|(variant, help)| PossibleValue::new(word(variant)).help(*help));
    PossibleValuesParser::new(values).map(move |given| {
        let mut variants = choices.iter().map(|(variant, _)| *variant);
        variants.find(|variant| word(variant) == given).expect("clap accepts only the listed words")
    })
}
