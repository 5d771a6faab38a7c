//! Makes a table from typed rows, a column at a time.

use super::{Column, Kind, Table};

/// What a field can hold.
pub trait Field {
    const KIND: Kind;
    fn text(&self) -> String;
}

impl Field for f64 {
    const KIND: Kind = Kind::Figure;

    fn text(&self) -> String {
        assert!(self.is_finite(), "a figure is finite, or else undefined");
        // Adding zero turns −0 into 0.
        (self + 0.0).to_string()
    }
}

impl<T: Field> Field for Option<T> {
    const KIND: Kind = T::KIND;

    fn text(&self) -> String {
        self.as_ref().map(Field::text).unwrap_or_default()
    }
}

macro_rules! plain_fields {
    ($kind:expr; $($plain:ty),*) => {$(
        impl Field for $plain {
            const KIND: Kind = $kind;

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
plain_fields!(Kind::Number; u8, u32, usize, &num_bigint::BigUint);
plain_fields!(Kind::Text; String, &String, &str);

pub struct Builder<'a, T> {
    rows: &'a [T],
    table: Table,
}

impl<'a, T> Builder<'a, T> {
    pub fn new(name: &str, rows: &'a [T]) -> Self {
        Self { rows, table: Table::new(name, Vec::new()) }
    }

    pub fn column<F: Field>(mut self, name: &str, field: impl Fn(&'a T) -> F) -> Self {
        let fields = self.rows.iter().map(|row| field(row).text()).collect();
        self.table.columns.push(Column { name: name.to_owned(), kind: F::KIND, fields });
        self
    }

    /// Takes the named columns from a row of `source`. One that it lacks is empty.
    pub fn labels(mut self, source: &Table, names: &[impl AsRef<str>], source_row: impl Fn(&T) -> usize) -> Self {
        for name in names.iter().map(AsRef::as_ref) {
            let kind = source.column(name).map_or(Kind::Text, |column| column.kind);
            let fields = self.rows.iter().map(|row| source.field(name, source_row(row)).to_owned()).collect();
            self.table.columns.push(Column { name: name.to_owned(), kind, fields });
        }
        self
    }

    pub fn finish(self) -> Table {
        self.table
    }
}
