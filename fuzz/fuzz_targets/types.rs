//! A type, and on the next line a value of it in JSON. Both must read back as they print.
#![no_main]

use libfuzzer_sys::fuzz_target;
use nxlab_core::value::{Type, Value};

fuzz_target!(|text: &str| {
    let (written, json) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(of) = written.parse::<Type>() else { return };
    assert_eq!(of.to_string().parse().as_ref(), Ok(&of));
    if let Some(value) = serde_json::from_str(json).ok().and_then(|json| Value::from_json(&json, &of).ok()) {
        assert!(value.is_of(&of));
        assert_eq!(Value::from_json(&serde_json::from_str(&value.to_json(&of).to_string()).unwrap(), &of), Ok(value));
    }
});
