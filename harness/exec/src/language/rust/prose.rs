//! Finds Rust in text that may be prose, or may break off.

use tree_sitter::Node;

use super::items::{Item, Kind, broken_item, collect, is_lead_in, kind_of};
use super::syntax::{descendants, is_word, parse};

const ITEM_STARTS: [&str; 10] =
    ["pub ", "pub(", "impl ", "impl<", "unsafe ", "extern ", "async ", "macro_rules!", "thread_local!", "#["];
/// These start an item, or a sentence.
const PLAIN_KEYWORDS: [&str; 9] = ["fn", "use", "const", "static", "struct", "enum", "type", "trait", "mod"];
/// Each run of code in prose is parsed anew, so these bound the work on a reply of junk.
const MAX_RUNS: usize = 200;
const MAX_RUN_BYTES: usize = 128 << 10;

/// The runs of items in a passage that may hold prose, or may break off. Only a run's last item can have an error.
pub fn runs_of_items(text: &str, function: &str) -> Vec<Vec<Item>> {
    let mut runs = Vec::new();
    let mut next = next_item(text, function, 0, usize::MAX);
    while let Some(start) = next.filter(|_| runs.len() < MAX_RUNS) {
        let source = &text[start..text.floor_char_boundary(start + MAX_RUN_BYTES)];
        let tree = parse(source);
        // The parser may fold sound items into an error that starts after them.
        let is_wrapper = |node: Node| node.is_error() || node == tree.root_node();
        let nodes = descendants(tree.root_node(), is_wrapper).into_iter().filter(|&node| !is_wrapper(node));
        let sound: Vec<Node> = nodes
            .take_while(|&node| {
                !node.has_error()
                    && (is_lead_in(node) || kind_of(node, source).is_some_and(|kind| kind != Kind::Statement))
            })
            .collect();
        let mut run = collect(&sound, source, function);
        let end = start + sound.iter().rfind(|&&node| !is_lead_in(node)).map_or(0, Node::end_byte);
        let rest = start + sound.last().map_or(0, Node::end_byte);
        let rest = text.len() - text[rest..].trim_start().len();
        let is_broken_item = starts_an_item(&text[rest..]);
        // Functions nested in a broken item are its own.
        next = next_item(
            text,
            function,
            line_end(text, rest),
            if is_broken_item { indent_at(text, rest) } else { usize::MAX },
        );
        if is_broken_item {
            run.push(broken_item(&text[end..next.unwrap_or(text.len())]));
        }
        runs.push(run);
    }
    runs
}

/// A block without a first line that only names its language or its file.
pub fn without_label(block: &str) -> &str {
    let (first, rest) = block.trim_start().split_once('\n').unwrap_or_default();
    let name = first.trim_start_matches("# ").trim_end().trim_end_matches(':');
    if name == "rust" || (name.ends_with(".rs") && !name.contains(' ')) { rest } else { block }
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length + 1)
}

fn indent_at(text: &str, at: usize) -> usize {
    at - text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn starts_an_item(text: &str) -> bool {
    match text.lines().next().unwrap_or_default().split(' ').take(3).collect::<Vec<_>>()[..] {
        [keyword, second, ref third @ ..] if PLAIN_KEYWORDS.contains(&keyword) => {
            let is_plain = |word: &str| is_word(word) && !matches!(word, "fn" | "mut" | "unsafe" | "as" | "where");
            !(is_plain(second) && third.first().is_some_and(|third| is_plain(third)))
        }
        _ => ITEM_STARTS.iter().any(|word| text.starts_with(word)),
    }
}

/// Where the first line after `from` starts an item, or goes on to `function` from prose.
fn next_item(text: &str, function: &str, from: usize, most_indent: usize) -> Option<usize> {
    let mut at = from;
    for line in text[from..].split_inclusive('\n') {
        // A fence that shares its line with code is not Markdown's.
        let code = line.trim_start().trim_start_matches('`').trim_start_matches("rust ");
        let inline = line
            .find(&format!("fn {function}("))
            .filter(|&start| line[start..].contains('{') && !code.starts_with("//"));
        let start = if starts_an_item(code) { Some(line.len() - code.len()) } else { inline };
        if let Some(start) = start.filter(|&start| start <= most_indent) {
            return Some(at + start);
        }
        at += line.len();
    }
    None
}
