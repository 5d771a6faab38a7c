//! The fields of one column of a file. A long table repeats its names and values, so each is held once.

use indexmap::IndexSet;

/// A text for each row.
#[derive(Default)]
pub struct TextColumn {
    /// They are in order of first appearance.
    texts: Vec<Box<str>>,
    /// Each row's index in `texts`.
    indices: Vec<u32>,
}

#[derive(Default)]
pub(super) struct TextColumnBuilder {
    texts: IndexSet<Box<str>>,
    indices: Vec<u32>,
}

impl TextColumn {
    pub fn get(&self, row: usize) -> &str {
        &self.texts[self.index_of(row)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.indices.iter().map(|&index| &*self.texts[index as usize])
    }

    /// The texts that the rows share. They all differ, unless some were respelt.
    pub(super) fn texts(&self) -> &[Box<str>] {
        &self.texts
    }

    /// A change to one of these is a change to every row that has it.
    pub(super) fn texts_mut(&mut self) -> &mut [Box<str>] {
        &mut self.texts
    }

    /// The index of this row's text among [`Self::texts`].
    pub(super) fn index_of(&self, row: usize) -> usize {
        self.indices[row] as usize
    }

    pub(super) fn first_row_with(&self, index: usize) -> usize {
        self.indices.iter().position(|&of_row| of_row as usize == index).expect("every text came from a row")
    }
}

impl TextColumnBuilder {
    pub fn push(&mut self, text: &str) {
        let index = match self.indices.last() {
            // Most fields repeat the one above, which is quicker to see than to hash.
            Some(&above) if *self.texts[above as usize] == *text => above,
            _ => self.index_for(text),
        };
        self.indices.push(index);
    }

    pub fn finish(mut self) -> TextColumn {
        self.indices.shrink_to_fit();
        TextColumn { texts: self.texts.into_iter().collect(), indices: self.indices }
    }

    fn index_for(&mut self, text: &str) -> u32 {
        let index = self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0);
        u32::try_from(index).expect("so many texts would not fit in memory")
    }
}
