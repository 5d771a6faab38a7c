//! The global names that a statement binds, changes and uses. A local of the same name is none of them.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::{Grammar, NodeRole, Scope};
use crate::language::syntax::{text_of, words};

#[derive(Clone, Debug, Default)]
pub struct GlobalNames {
    pub bound: BTreeSet<String>,
    /// The variables whose properties or items are assigned.
    pub changed: BTreeSet<String>,
    pub used: BTreeSet<String>,
}

enum WalkStep<'a> {
    Enter(Node<'a>),
    Leave(Scope<'a>),
}

impl GlobalNames {
    /// Walks the statement in a loop, since a reply may nest deeper than the stack allows.
    pub fn in_statement(statement: Node, source: &str, grammar: &Grammar) -> Self {
        let mut scopes = OpenScopes { source, names: vec![Self::default()] };
        let mut steps = vec![WalkStep::Enter(statement)];
        while let Some(step) = steps.pop() {
            match step {
                WalkStep::Enter(node) => {
                    let role = (grammar.role)(node, source);
                    scopes.record(node, &role);
                    if let Some(scope) = role.opens {
                        scopes.names.push(Self::default());
                        steps.push(WalkStep::Leave(scope));
                    }
                    steps.extend((grammar.operands)(node).into_iter().map(WalkStep::Enter));
                }
                WalkStep::Leave(scope) => scopes.leave(&scope),
            }
        }
        scopes.names.swap_remove(0)
    }

    /// Guesses for code that doesn't parse: it binds the name that its first line declares, and uses all of its words.
    pub fn in_text(text: &str, grammar: &Grammar) -> Self {
        let mut names = Self { used: words(text).map(str::to_owned).collect(), ..Self::default() };
        if let Some(captures) = grammar.declaration.captures(text)
            && let Some(declared) = captures.iter().skip(1).flatten().next()
        {
            names.bound.insert(declared.as_str().to_owned());
        }
        names
    }
}

/// The scopes that a walk is inside.
struct OpenScopes<'a> {
    source: &'a str,
    /// The names found so far in each scope, from the top level inwards.
    names: Vec<GlobalNames>,
}

impl OpenScopes<'_> {
    fn record(&mut self, node: Node, role: &NodeRole) {
        let name = |node: &Node| text_of(*node, self.source).to_owned();
        let is_top_level = self.names.len() == 1;
        let innermost = self.names.last_mut().expect("the top level is never left");
        if role.is_variable {
            innermost.used.insert(name(&node));
        }
        innermost.bound.extend(role.binds.iter().map(name));
        if is_top_level {
            innermost.bound.extend(role.binds_globally.iter().map(name));
        }
        if let Some(variable) = &role.changes {
            innermost.changed.insert(name(variable));
        }
    }

    /// Closes the innermost scope, and passes outwards the names that it uses and doesn't hide.
    fn leave(&mut self, scope: &Scope) {
        let mut inner = self.names.pop().expect("every scope was entered");
        if let Scope::Hiding(parameters) = scope {
            inner.bound.extend(parameters.iter().map(|&node| text_of(node, self.source).to_owned()));
            inner.used.retain(|name| !inner.bound.contains(name));
        }
        let outer = match scope {
            Scope::Global => 0,
            Scope::Hiding(_) | Scope::Transparent => self.names.len() - 1,
        };
        self.names[outer].used.extend(inner.used);
    }
}
