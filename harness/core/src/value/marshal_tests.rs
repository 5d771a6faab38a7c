use proptest::prelude::*;

use super::*;
use crate::value::{Float, wire};

fn marshalled(value: &Value, of: &Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    from_wire(&wire::encode(value, of), of, &mut bytes);
    bytes
}

fn read(marshalled: &[u8], of: &Type) -> Option<Value> {
    let mut bytes = Vec::new();
    to_wire(marshalled, of, &mut bytes)?;
    Some(wire::decode(&bytes, of).expect("it writes nothing but a value of the type"))
}

fn plain_data() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        (any::<i64>(), 0..64).prop_map(|(number, shift)| Value::Int(number >> shift)),
        (any::<i64>(), 0..100).prop_map(|(number, shift)| Value::integer(BigInt::from(number) << shift)),
        any::<f64>().prop_map(Value::float),
        any::<(f64, f64)>().prop_map(|(real, imaginary)| Value::Complex(Float(real), Float(imaginary))),
        ".{0,4}".prop_map(Value::String),
    ];
    scalar.prop_recursive(3, 20, 4, |inner| {
        let items = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            items().prop_map(Value::List),
            items().prop_map(Value::Tuple),
            items().prop_map(Value::set),
            prop::collection::vec((inner.clone(), inner.clone()), 0..3).prop_map(Value::Map),
        ]
    })
}

#[test]
fn writes_what_python_does() {
    // From `marshal.dumps([-(2**31) - 1, {"a": None}], 2)`.
    let from_python = b"[\x02\0\0\0l\xfd\xff\xff\xff\x01\0\0\0\x02\0{u\x01\0\0\0aN0";
    let entries = vec![(Value::String("a".to_owned()), Value::Null)];
    let value = Value::List(vec![Value::Int(-(1 << 31) - 1), Value::Map(entries)]);
    assert_eq!(marshalled(&value, &Type::Any), from_python);
}

#[test]
fn a_typed_answer_must_plainly_fit() {
    let read_as = |value: Value, of: &str| read(&marshalled(&value, &Type::Any), &of.parse().unwrap());
    let pair = || vec![Value::Int(i64::MIN), Value::Null];
    assert_eq!(read_as(Value::Tuple(pair()), "list<option<int>>"), Some(Value::List(pair())));
    assert_eq!(read_as(Value::Int(3), "float"), Some(Value::float(3.0)));
    assert_eq!(read_as(Value::Tuple(pair()), "tuple<int, option<int>, int>"), None);
    assert_eq!(read_as(Value::Bool(true), "int"), None);
    assert_eq!(read_as(Value::float(3.0), "int"), None);
    assert_eq!(read_as(Value::integer(BigInt::from(1) << 63), "int"), None);
    assert_eq!(read_as(Value::String("<map object at 0x7fffff>".to_owned()), "string"), None);
}

proptest! {
    #![proptest_config(nxlab_testing::seeded(3000))]

    #[test]
    fn plain_data_comes_back_as_it_went(value in plain_data()) {
        prop_assert_eq!(read(&marshalled(&value, &Type::Any), &Type::Any), Some(value));
    }

    #[test]
    fn damaged_bytes_give_a_value_or_none(value in plain_data(), place: prop::sample::Index, byte: u8) {
        let mut bytes = marshalled(&value, &Type::Any);
        prop_assert_eq!(read(&bytes[..place.index(bytes.len())], &Type::Any), None);
        *place.get_mut(&mut bytes) = byte;
        for of in ["any", "list<option<int>>", "map<float>"] {
            read(&bytes, &of.parse().unwrap());
        }
    }
}
