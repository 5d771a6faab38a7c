//! A call's answer, as bytes and as JSON. It is the result alone, unless the [`CallRules`] allow more.
//!
//! If they do, the bytes start with a mark. [`PLAIN`] is followed by a result of the declared type in the wire encoding,
//! which keeps the usual answer on the fast path. [`DESCRIBED`] is followed by any answer that describes itself.
//!
//! [`CallRules`]: super::CallRules

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::{Raises, Signature};
use crate::value::{Effects, Equality, Type, Value, described, wire};

pub const PLAIN: u8 = 0;
pub const DESCRIBED: u8 = 1;

impl Signature {
    /// Whether an answer is always a result of the declared type, and so has no mark.
    pub fn has_plain_answers(&self) -> bool {
        self.rules.raises == Raises::Nothing && !self.rules.has_effects && !self.rules.returns_anything
    }

    pub fn encode_answer(&self, answer: &Value) -> Vec<u8> {
        if self.has_plain_answers() {
            return wire::encode(answer, &self.returns);
        }
        if answer.is_of(&self.returns) {
            return [&[PLAIN], wire::encode(answer, &self.returns).as_slice()].concat();
        }
        let mut bytes = vec![DESCRIBED];
        described::put(answer, &mut bytes);
        bytes
    }

    /// Returns `None` if the bytes are no answer.
    pub fn decode_answer(&self, bytes: &[u8]) -> Option<Value> {
        match self.plain_result(bytes) {
            Some(result) => wire::decode(result, &self.returns),
            None => described::decode(bytes.strip_prefix(&[DESCRIBED])?),
        }
    }

    /// Whether [`Self::decode_answer`] would give a value.
    pub fn is_an_answer(&self, bytes: &[u8]) -> bool {
        match self.plain_result(bytes) {
            Some(result) => wire::is_of(result, &self.returns),
            None => self.decode_answer(bytes).is_some(),
        }
    }

    /// Returns the result of an answer in the wire encoding, or `None` if the call raised.
    pub fn result_bytes(&self, answer: &[u8]) -> Option<Vec<u8>> {
        if let Some(result) = self.plain_result(answer) {
            return Some(result.to_vec());
        }
        let answer = self.decode_answer(answer)?;
        let result = answer.result();
        result.is_of(&self.returns).then(|| wire::encode(result, &self.returns))
    }

    /// Whether two answers are equal. They are decoded only if their bytes can't settle it.
    pub fn agree(&self, a: &[u8], b: &[u8], equality: Equality) -> bool {
        if a == b {
            return true;
        }
        if self.has_plain_answers() && !equality.unordered && has_one_encoding(&self.returns) {
            return false;
        }
        match (self.decode_answer(a), self.decode_answer(b)) {
            (Some(a), Some(b)) => equality.equal(&equality.canonical(a), &equality.canonical(b)),
            (None, _) | (_, None) => false,
        }
    }

    pub fn input_json(&self, input: &Value) -> Json {
        input.to_json(&self.input_type())
    }

    pub fn answer_json(&self, answer: &Value) -> Json {
        let result = answer.result().to_json(&self.returns);
        if !matches!(answer, Value::WithEffects(_)) {
            return result;
        }
        json!({"$returns": result, "leaves": self.effects_json(answer)})
    }

    /// Returns an object with the arguments that the call changed.
    pub fn effects_json(&self, answer: &Value) -> Json {
        let json_of =
            |name: &str, argument: &Value| argument.to_json(self.type_of_argument(name).unwrap_or(&Type::Any));
        answer.changed_arguments().map(|(name, argument)| (name.as_str(), json_of(name, argument))).collect()
    }

    /// Reads what [`Self::answer_json`] writes. JSON that is a value of the declared type is that value.
    pub fn answer_from_json(&self, json: &Json) -> Result<Value, String> {
        let fault = match self.result_from_json(json) {
            Ok(result) => return Ok(result),
            Err(fault) => fault,
        };
        let (Some(result), Some(changed)) = (json.get("$returns"), json["leaves"].as_object()) else {
            return Err(fault);
        };
        let mut arguments = BTreeMap::new();
        for (name, argument) in changed {
            let of = self.type_of_argument(name).ok_or_else(|| format!("there is no argument `{name}`"))?;
            arguments.insert(name.clone(), Value::from_json(argument, of)?);
        }
        Ok(Value::WithEffects(Box::new(Effects { result: self.result_from_json(result)?, arguments })))
    }

    fn result_from_json(&self, json: &Json) -> Result<Value, String> {
        let returned = Value::from_json(json, &self.returns);
        if returned.is_ok() || json.get("$raises").is_none() {
            return returned;
        }
        let raised: Value = serde_json::from_value(json.clone()).map_err(|error| error.to_string())?;
        let is_allowed = match (&self.rules.raises, raised.exception()) {
            // A check that nxlab recorded has its language, whose class need not be listed.
            (Raises::Listed(classes), Some(exception)) => {
                classes.contains(&exception.class) || json.get("language").is_some()
            }
            (raises, _) => *raises == Raises::Anything,
        };
        if is_allowed { Ok(raised) } else { Err(format!("the target's `raises` doesn't list {}", json["$raises"])) }
    }

    fn type_of_argument(&self, name: &str) -> Option<&Type> {
        self.arguments.iter().find(|argument| argument.name == name).map(|argument| &argument.of)
    }

    fn plain_result<'a>(&self, answer: &'a [u8]) -> Option<&'a [u8]> {
        if self.has_plain_answers() { Some(answer) } else { answer.strip_prefix(&[PLAIN]) }
    }
}

/// Floats have two zeros and many NaNs, and a version may send a map's entries in any order.
fn has_one_encoding(of: &Type) -> bool {
    match of {
        Type::Bool | Type::Int | Type::String => true,
        Type::List(inner) | Type::Option(inner) => has_one_encoding(inner),
        Type::Tuple(fields) => fields.iter().all(has_one_encoding),
        _ => false,
    }
}
