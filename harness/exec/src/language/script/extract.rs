//! Chooses the code to measure: the last block that defines the function, with what it needs from the others.
//!
//! Code is only ever left out, never changed, and what the parser can't read is left to the interpreter.

use super::block::ScriptBlock;
use super::needs::Needs;
use super::statements::{Statement, is_left_open, may_define_a_function, source_of};
use super::{Grammar, StatementKind, passage};
use crate::language::reply::{Fence, Passage, ReplyEnding};
use crate::language::{Code, Death};

/// Statements are compared with one another, so in a reply with more, the function's block is taken as it is.
const MAX_STATEMENTS: usize = 1000;

/// A reply, cut into one block of statements for each passage.
struct ScriptReply {
    blocks: Vec<ScriptBlock>,
    /// The statement that the end of the reply cuts through. It is in none of the blocks.
    cut_statement: Option<Statement>,
}

pub fn extract(passages: &[Passage], function: &str, ending: ReplyEnding, grammar: &Grammar) -> Result<Code, Death> {
    let ScriptReply { mut blocks, cut_statement } = read_blocks(passages, function, ending, grammar);
    let cut_off = ending == ReplyEnding::CutOff || cut_statement.is_some();
    let Some(chosen) = choose(&blocks, function) else {
        return Err(why_absent(&blocks, function, cut_off, grammar));
    };
    if !blocks[chosen].is_foreign {
        // A translation has helpers of the same names.
        for translation in blocks.iter_mut().filter(|block| block.is_foreign) {
            translation.statements.retain(|statement| !statement.is_broken);
        }
    }
    let block = &blocks[chosen];

    let statement_count: usize = blocks.iter().map(|block| block.statements.len()).sum();
    if statement_count > MAX_STATEMENTS {
        let kept = block.statements.iter().filter(|statement| !grammar.demo.is_match(&statement.text));
        return Ok(Code::new(source_of(kept), cut_off));
    }

    let needs = Needs::of(function, chosen, &blocks, grammar);
    if let Some(cut_statement) = cut_statement {
        let is_needed = cut_statement.names.bound.iter().any(|name| needs.includes(name) && !block.binds(name));
        // No further text could have mended a syntax error.
        if is_needed && !needs.has_a_syntax_error() {
            return Err(Death::cut_short());
        }
    }

    let mut first_tries = Vec::new();
    // The interpreter may accept what the parser couldn't read, and the function may need it.
    if block.has_unparsed_text && block.fence == Fence::Closed {
        first_tries.push(needs.borrowed_source() + &textwrap::dedent(&passages[chosen].text));
    }
    first_tries.push(needs.fullest_source());
    Ok(Code { first_tries, ..Code::new(needs.least_source(), cut_off) })
}

fn read_blocks(passages: &[Passage], function: &str, ending: ReplyEnding, grammar: &Grammar) -> ScriptReply {
    let mut blocks = Vec::new();
    let mut cut_statement = None;
    for (index, passage) in passages.iter().enumerate() {
        let mut statements = passage::statements(passage, function, grammar);
        let is_last = index + 1 == passages.len();
        if is_last && may_be_cut(passage.fence, ending) {
            cut_statement = take_unfinished(&mut statements, ending, grammar);
        }
        blocks.push(ScriptBlock::new(statements, passage, function));
    }
    ScriptReply { blocks, cut_statement }
}

fn may_be_cut(last_fence: Fence, ending: ReplyEnding) -> bool {
    match ending {
        ReplyEnding::CutOff => last_fence != Fence::Closed,
        ReplyEnding::Unknown => last_fence == Fence::Open,
        ReplyEnding::Complete => false,
    }
}

/// Removes and returns the statement that the end of the reply cuts through, if there is one.
fn take_unfinished(statements: &mut Vec<Statement>, ending: ReplyEnding, grammar: &Grammar) -> Option<Statement> {
    if let Some(start) = statements.iter().position(is_open_declaration) {
        // If it is never closed, its unindented lines have been taken for statements of their own.
        let rest: String = statements[start..].iter().map(|statement| statement.text.as_str()).collect();
        if is_left_open(&rest) {
            statements.truncate(start + 1);
            return statements.pop();
        }
    }
    statements.pop_if(|last| match ending {
        ReplyEnding::CutOff => last.is_broken || !(grammar.has_ended)(&last.text),
        ReplyEnding::Unknown | ReplyEnding::Complete => (last.is_broken || last.is_excerpt) && last.binds_a_name(),
    })
}

fn is_open_declaration(statement: &Statement) -> bool {
    statement.is_broken && statement.binds_a_name() && is_left_open(&statement.text)
}

/// Returns the index of the block with the best definition of the function, and of equals the last.
///
/// A whole definition beats an excerpt. After that a function or an export beats any other binding of the name, then
/// a fenced block beats prose, and then the language that was asked for beats another label.
fn choose(blocks: &[ScriptBlock], function: &str) -> Option<usize> {
    let mut best = None;
    for (index, block) in blocks.iter().enumerate() {
        for definition in block.statements.iter().filter(|statement| statement.defines(function)) {
            let is_function = definition.kind == StatementKind::Function || definition.text.contains("export");
            let rank = (!definition.is_excerpt, is_function, block.fence != Fence::None, !block.is_foreign);
            best = best.max(Some((rank, index)));
        }
    }
    best.map(|(_, index)| index)
}

fn why_absent(blocks: &[ScriptBlock], function: &str, cut_off: bool, grammar: &Grammar) -> Death {
    let has_other_functions = blocks.iter().flat_map(|block| &block.statements).any(is_callable);
    Death::without_the_function(function, grammar.title, cut_off, has_other_functions)
}

fn is_callable(statement: &Statement) -> bool {
    let has_callable_kind = matches!(statement.kind, StatementKind::Function | StatementKind::Class);
    // A declaration that doesn't parse has the kind of a function, whatever it declares.
    has_callable_kind && (!statement.is_broken || may_define_a_function(&statement.text))
}

#[cfg(test)]
#[path = "extract_tests.rs"]
mod tests;
