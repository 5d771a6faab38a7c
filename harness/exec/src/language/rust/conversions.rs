//! Writes the code that lets the driver take and put a version's own structs and enums.

use itertools::Itertools;
use nxlab_core::value::EnumType;

/// A struct, or one variant of an enum.
pub struct Shape {
    /// This is the name of the record that it crosses as.
    pub name: String,
    /// This is how an `impl` of its type names it.
    pub path: String,
    /// These are as the source spells them, and in a tuple they are positions.
    pub fields: Vec<String>,
}

/// Returns the name under which a field crosses.
pub fn field_name(field: &str) -> String {
    if field.starts_with(|c: char| c.is_ascii_digit()) { format!("field{field}") } else { field.replace("r#", "") }
}

pub fn for_records(implemented: &str, shapes: &[Shape]) -> String {
    let mut takes = String::new();
    let mut puts = String::new();
    for Shape { name, path, fields } in shapes {
        let taken = fields.iter().map(|field| format!("{field}: take_field(bytes)")).join(", ");
        takes += &format!("{name:?} => {path} {{ {taken} }},\n");
        let bound = fields.iter().zip(0..).map(|(field, index)| format!("{field}: part{index}")).join(", ");
        let put =
            fields.iter().zip(0..).map(|(field, index)| format!("({:?}, part{index})", field_name(field))).join(", ");
        puts += &format!("{path} {{ {bound} }} => put_record({name:?}, &[{put}], out),\n");
    }
    by_name(implemented, &takes, &puts)
}

pub fn for_members(implemented: &str, EnumType { name, members }: &EnumType) -> String {
    let takes: String = members.iter().map(|member| format!("{member:?} => Self::{member} {{}},\n")).collect();
    let put = |member| format!("Self::{member} {{}} => put_texts(tag::MEMBER, &[{name:?}, {member:?}], out),\n");
    by_name(implemented, &takes, &members.iter().map(put).collect::<String>())
}

pub fn for_a_tuple_struct(implemented: &str, fields: usize) -> String {
    let parts = (0..fields).map(|index| format!("part{index}")).join(", ");
    both(
        implemented,
        &format!("let ({parts}) = Take::take(bytes); Self({parts})"),
        &format!("let Self({parts}) = self; Put::put(&({parts}), out)"),
    )
}

pub fn for_a_built_struct(implemented: &str, constructor: &str, arguments: usize) -> String {
    let arguments = vec!["take_field(bytes)"; arguments].join(", ");
    both(
        implemented,
        &format!("take_name(bytes); Self::{constructor}({arguments})"),
        "Put::put(&format!(\"{self:?}\"), out)",
    )
}

fn by_name(implemented: &str, takes: &str, puts: &str) -> String {
    both(
        implemented,
        &format!("match take_name(bytes) {{\n{takes}_ => unreachable!() }}"),
        &format!("match self {{\n{puts}}}"),
    )
}

fn both(implemented: &str, take: &str, put: &str) -> String {
    format!(
        "impl Take for {implemented} {{ fn take(bytes: &mut &[u8]) -> Self {{ {take} }} }}\n\
         impl Put for {implemented} {{ fn put(&self, out: &mut Vec<u8>) {{ {put} }} }}\n"
    )
}
