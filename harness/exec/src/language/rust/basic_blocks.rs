//! Reads which lines each basic block of a traced Rust program stands for, from the program's own tables.

use std::collections::BTreeSet;
use std::path::Path;

use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use itertools::Itertools;
use object::{Object, ObjectSection};

use crate::language::{Probe, Span};

/// LLVM puts two words here for each block: its address, and whether it starts a function.
const BLOCK_TABLE: &str = "__sancov_pcs";
const WORD_BYTES: usize = 8;

/// Returns a probe for each block, in the order of the flags that `tracing.rs` reports.
///
/// `file_number` gives the position of a source file that is to be traced. A block from any other file has no span.
pub fn block_probes(program: &[u8], mut file_number: impl FnMut(&Path) -> Option<usize>) -> Option<Vec<Probe>> {
    let program = object::File::parse(program).ok()?;
    let section = |name: &str| program.section_by_name(name).and_then(|it| it.data().ok()).unwrap_or_default();
    let load = |id: SectionId| Ok::<_, ()>(EndianSlice::new(section(id.name()), LittleEndian));
    let line_tables = Context::from_dwarf(Dwarf::load(load).ok()?).ok()?;

    let (words, _) = section(BLOCK_TABLE).as_chunks::<WORD_BYTES>();
    let blocks: Vec<(u64, u64)> = words.iter().copied().map(u64::from_le_bytes).tuples().collect();
    let addresses: BTreeSet<u64> = blocks.iter().map(|&(address, _)| address).collect();
    let mut probes = Vec::with_capacity(blocks.len());
    let mut function = 0;
    for (address, starts_a_function) in blocks {
        function += starts_a_function as usize;
        let end = addresses.range(address + 1..).next().copied().unwrap_or(address + 1);
        let mut probe = Probe { function, ..Probe::default() };
        for (_, _, location) in line_tables.find_location_range(address, end).ok()? {
            let (Some(path), Some(line)) = (location.file, location.line) else { continue };
            let Some(file) = file_number(Path::new(path)) else { continue };
            // The later lines of a block may be those of a macro from another file.
            if probe.spans.is_empty() || probe.file == file {
                probe.file = file;
                probe.spans.push(Span { first_line: line as usize, last_line: line as usize, column: None });
            }
        }
        probes.push(probe);
    }
    Some(probes)
}
