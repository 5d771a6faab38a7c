//! A type, and after a line break what a version might send as a value of it.
#![no_main]

use libfuzzer_sys::fuzz_target;
use nxlab_core::value::{Type, wire};

fuzz_target!(|data: &[u8]| {
    let mut halves = data.splitn(2, |&byte| byte == b'\n');
    let (written, sent) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
    let Ok(of) = String::from_utf8_lossy(written).parse::<Type>() else { return };
    assert_eq!(wire::is_of(sent, &of), wire::decode(sent, &of).is_some());
    if let Some(value) = wire::decode(sent, &of) {
        let again = wire::encode(&value, &of);
        // A map's keys may come in any order, so the bytes themselves may differ. A described value has many spellings.
        assert!(!of.is_basic() || again.len() == sent.len());
        assert_eq!(wire::decode(&again, &of), Some(value));
    }
});
