//! The statements of one passage that count as code.

use super::StatementKind;
use super::statements::Statement;
use crate::language::reply::{Fence, Passage};

pub struct ScriptBlock {
    pub statements: Vec<Statement>,
    pub fence: Fence,
    /// Whether its fence names another language.
    pub is_foreign: bool,
    /// Whether the passage has text that the parser couldn't read, even if that has been left out.
    pub has_unparsed_text: bool,
}

impl ScriptBlock {
    /// Leaves out what may be prose, and all but one definition of the function.
    pub fn new(mut statements: Vec<Statement>, passage: &Passage, function: &str) -> Self {
        let has_unparsed_text = statements.iter().any(|statement| statement.is_broken);
        statements.retain(|statement| is_code(statement, passage.fence));
        Self {
            statements: with_one_definition(statements, function),
            fence: passage.fence,
            is_foreign: passage.is_foreign,
            has_unparsed_text,
        }
    }

    pub fn binds(&self, name: &str) -> bool {
        self.statements.iter().any(|statement| statement.names.bound.contains(name))
    }

    /// Whether it uses the function without defining it.
    pub fn is_usage_example(&self, function: &str) -> bool {
        let uses_it = self.statements.iter().any(|statement| statement.names.used.contains(function));
        uses_it && !self.statements.iter().any(|statement| statement.defines(function))
    }
}

fn is_code(statement: &Statement, fence: Fence) -> bool {
    if statement.binds_a_name() {
        return true;
    }
    if statement.is_broken {
        return false;
    }
    // Outside a fence, only what could be no sentence counts. A lone word parses too.
    fence != Fence::None || statement.names.used.len() >= 2
}

/// Leaves out a definition that the same block goes on to replace, or only sketches.
fn with_one_definition(statements: Vec<Statement>, function: &str) -> Vec<Statement> {
    let is_definition =
        |statement: &Statement| statement.kind == StatementKind::Function && statement.defines(function);
    let last_whole = statements.iter().rposition(|statement| is_definition(statement) && !statement.is_excerpt);
    let best = last_whole.or_else(|| statements.iter().rposition(is_definition));
    let mut kept = Vec::new();
    for (index, statement) in statements.into_iter().enumerate() {
        if Some(index) == best || !is_definition(&statement) {
            kept.push(statement);
        }
    }
    kept
}
