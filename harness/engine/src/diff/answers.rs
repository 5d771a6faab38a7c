//! An answer as the reports of `diff` and the gate give it.

use nxlab_core::problem::Signature;
use nxlab_core::text::escaped;
use nxlab_core::value::{Conformance, Value};
use nxlab_exec::substrate::Failure;
use serde::Serialize;
use serde_json::Value as Json;

use crate::judge::Answer;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShownAnswer {
    pub kind: ShownKind,
    /// This is null where there is none, which the kind tells from a null that was returned.
    pub value: Json,
    /// This says what the call did instead of returning a value of the declared type.
    pub detail: Option<String>,
    /// This is the class of an exception that is an answer.
    pub raised: Option<String>,
    /// This is an object with the arguments that the call changed, if it changed any.
    pub leaves: Option<Json>,
    /// This is all of it, for people to read.
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShownKind {
    Value,
    /// The call gave no value of the declared type. It may have raised, or returned another.
    Crash,
    Timeout,
}

impl ShownAnswer {
    pub fn new(answer: &Answer, signature: &Signature) -> Self {
        match answer {
            Ok(answer) => Self::of_an_answer(answer, signature),
            Err(failure) => Self::of_a_failure(failure),
        }
    }

    /// Whether the call ended in a way that is no answer at all.
    pub fn is_a_failure(&self) -> bool {
        self.kind != ShownKind::Value && self.raised.is_none()
    }

    fn of_an_answer(answer: &Value, signature: &Signature) -> Self {
        let result = answer.result();
        let has_effects = answer.changed_arguments().next().is_some();
        let mut shown = Self {
            kind: ShownKind::Crash,
            value: Json::Null,
            detail: None,
            raised: None,
            leaves: has_effects.then(|| signature.effects_json(answer)),
            text: escaped(&answer.to_string()),
        };
        let as_it_is = Conformance { translates: false, ignores_case: false, is_unbounded: true };
        if let Some(exception) = answer.exception() {
            shown.raised = Some(exception.class.clone());
            shown.detail = Some(exception.to_string());
        } else if signature.sequence().is_some()
            || result.holds_a_cut_iterator()
            || as_it_is.read(result, &signature.returns).is_some()
        {
            shown.kind = ShownKind::Value;
            shown.value = signature.answer_json(result);
        } else {
            let mismatch = result.mismatch_with(&signature.returns);
            shown.text = shown.text.replacen(&escaped(&result.to_string()), &mismatch, 1);
            shown.detail = Some(format!("it returns {mismatch}"));
        }
        shown
    }

    fn of_a_failure(failure: &Failure) -> Self {
        let (kind, word) =
            if failure.is_timeout() { (ShownKind::Timeout, "timeout") } else { (ShownKind::Crash, "crash") };
        let detail = match failure {
            Failure::WrongType => "the result is not of the declared type".to_owned(),
            Failure::PrintedWrongType(result) => format!("the result is not of the declared type: {result}"),
            _ => failure.message().map_or_else(|| failure.to_string(), str::to_owned),
        };
        let text = match failure {
            Failure::Mistyped(mismatch) => mismatch.clone(),
            _ => format!("{word} ({detail})"),
        };
        Self { kind, value: Json::Null, detail: Some(detail), raised: None, leaves: None, text }
    }
}
