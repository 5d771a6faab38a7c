//! What the driver of a script is told about a binding. `calls.py` and `calls.js` read it.

use std::path::PathBuf;

use nxlab_core::problem::Passing;
use nxlab_core::value::{Container, Type, Value, described};
use serde_json::{Value as Json, json};

use super::{Binding, Route};

impl Binding {
    /// Returns the types of the driver's typed reader and writer. One that is never used gets a stand-in.
    pub(in crate::language) fn typed_input_and_result(&self) -> (Type, Type) {
        let input = if self.reads_typed() { self.signature.input_type() } else { Type::Tuple(vec![Type::Bool]) };
        let result = if self.writes_typed() { self.signature.returns.clone() } else { Type::Bool };
        (input, result)
    }

    /// Returns a map of the settings, in the described encoding.
    pub(in crate::language) fn settings(&self) -> Vec<u8> {
        let object = self.object.as_ref().zip(self.signature.rules.object.as_ref());
        let by_path = |(path, source): &(PathBuf, String)| (path.to_string_lossy().into_owned(), json!(source));
        let traced_files = self.traced_files.as_ref().map(|files| Json::Object(files.iter().map(by_path).collect()));
        let settings = json!({
            "project": self.module.as_ref().and_then(|module| module.settings()),
            "object": object.map(|(object, calls)| object.settings(calls)),
            "places": self.places(),
            "named_position": self.named_position,
            "is_in_order": self.is_in_order(),
            "argument_count": self.argument_count(),
            "reads_typed": self.reads_typed(),
            "writes_typed": self.writes_typed(),
            "watched": self.watched_arguments(),
            "is_own_code": self.signature.rules.is_own_code,
            "max_items": self.max_items(),
            "listed": self.listed_exceptions(),
            "accepts_unlisted": self.accepts_unlisted_exceptions(),
            "slips": self.slips(),
            "traced_files": traced_files,
            "is_marshalled": self.is_marshalled,
            "benchmark_reading": self.signature.rules.benchmark_reading,
        });
        let settings: Value = serde_json::from_value(settings).expect("JSON without tags is a value");
        let mut bytes = Vec::new();
        described::put(&settings, &mut bytes);
        bytes
    }

    pub(super) fn places(&self) -> Vec<Json> {
        let place = |route: &Route| match route.passing {
            Passing::ByPosition | Passing::Spread => json!([route.passing, route.position]),
            Passing::ByName | Passing::SpreadByName => json!([route.passing, route.name]),
        };
        self.routes.iter().map(place).collect()
    }

    /// Returns how many arguments every call passes, if they all go by position and none is ever left out.
    fn argument_count(&self) -> Option<usize> {
        let is_fixed = self.is_in_order() && !self.routes.iter().any(|route| Value::Omitted.is_of(&route.of));
        (is_fixed && self.object.is_none()).then_some(self.routes.len())
    }

    /// Returns the position and name of each argument whose changes count. Looking at an iterator would use it up.
    pub(in crate::language) fn watched_arguments(&self) -> Vec<(usize, &str)> {
        let mut watched = Vec::new();
        for (index, (route, argument)) in self.routes.iter().zip(&self.signature.arguments).enumerate() {
            let holds_an_iterator = route.of.holds(&|part| matches!(part, Type::Contained(Container::Iterator, _)));
            if self.signature.rules.has_effects && route.of.is_mutable() && !holds_an_iterator {
                watched.push((index, argument.name.as_str()));
            }
        }
        watched
    }
}
