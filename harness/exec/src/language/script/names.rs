//! The global names that a statement binds, changes and uses. A local of the same name is none of them.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::{Grammar, Scope};

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub bound: BTreeSet<String>,
    pub changed: BTreeSet<String>,
    pub used: BTreeSet<String>,
}

enum Step<'a> {
    Enter(Node<'a>),
    Leave(Scope<'a>),
}

impl Names {
    /// A loop, since a reply may nest deeper than the stack allows.
    pub fn in_statement(statement: Node, source: &str, grammar: &Grammar) -> Self {
        let text = |node: &Node| source[node.byte_range()].to_owned();
        let mut scopes = vec![Self::default()];
        let mut steps = vec![Step::Enter(statement)];
        while let Some(step) = steps.pop() {
            let node = match step {
                Step::Enter(node) => node,
                Step::Leave(scope) => {
                    let mut inner = scopes.pop().expect("every scope was entered");
                    if let Scope::Hiding(own) = &scope {
                        inner.bound.extend(own.iter().map(text));
                        inner.used.retain(|name| !inner.bound.contains(name));
                    }
                    let outer = if matches!(scope, Scope::Global) { 0 } else { scopes.len() - 1 };
                    scopes[outer].used.extend(inner.used);
                    continue;
                }
            };
            let (role, is_at_the_top) = ((grammar.role)(node, source), scopes.len() == 1);
            let names = scopes.last_mut().expect("the top level is never left");
            names.used.extend(role.is_variable.then(|| text(&node)));
            names.bound.extend(role.binds.iter().chain(role.binds_globally.iter().filter(|_| is_at_the_top)).map(text));
            names.changed.extend(role.changes.iter().map(text));
            if let Some(scope) = role.opens {
                scopes.push(Self::default());
                steps.push(Step::Leave(scope));
            }
            steps.extend((grammar.operands)(node).into_iter().map(Step::Enter));
        }
        scopes.swap_remove(0)
    }

    /// For code that doesn't parse: the name that its first line declares, and all of its words.
    pub fn in_text(text: &str, grammar: &Grammar) -> Self {
        let declared = grammar.declaration.captures(text).and_then(|found| found.iter().skip(1).flatten().next());
        Self {
            bound: declared.iter().map(|name| name.as_str().to_owned()).collect(),
            changed: BTreeSet::new(),
            used: text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect(),
        }
    }
}
