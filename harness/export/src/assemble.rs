//! Gives a program the helpers and the imports that it uses, and no others, so that it is short enough to file.

use std::collections::BTreeSet;

fn words(code: &str) -> BTreeSet<&str> {
    code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect()
}

/// The lines that are no comment.
fn code(text: &str) -> String {
    let is_comment = |line: &&str| ["# ", "//", "\"\"\""].iter().any(|mark| line.trim_start().starts_with(mark));
    text.lines().filter(|line| !is_comment(line)).collect::<Vec<_>>().join("\n")
}

/// Each of `functions` is defined by `keyword`. They keep their order.
pub(crate) fn used_functions<'a>(functions: &[&'a str], keyword: &str, body: &str) -> Vec<&'a str> {
    // It is called, or passed on.
    let is_called = |function: &str, text: &str| {
        let name = function.split_once(keyword).and_then(|(_, rest)| rest.split(['(', '<']).next());
        let mut uses = name.into_iter().flat_map(|name| text.match_indices(name));
        uses.any(|(at, name)| {
            text[at + name.len()..].starts_with(['(', ','])
                && !text[..at].ends_with(|last: char| last.is_alphanumeric() || "_.".contains(last))
        })
    };
    let (mut text, mut used) = (code(body), BTreeSet::new());
    while let Some(next) = (0..functions.len()).find(|at| !used.contains(at) && is_called(functions[*at], &text)) {
        used.insert(next);
        text = format!("{text}\n{}", code(functions[next]));
    }
    used.into_iter().map(|at| functions[at]).collect()
}

/// Each line imports one name, with which it ends. One that ends in a comment is for the word there.
pub(crate) fn used_imports<'a>(imports: impl Iterator<Item = &'a str>, text: &str) -> Vec<&'a str> {
    let code = code(text);
    let words = words(&code);
    let used = imports
        .filter(|line| line.trim_end_matches(';').rsplit([' ', ':']).next().is_some_and(|name| words.contains(name)));
    used.map(|line| line.split(" //").next().unwrap_or(line)).collect()
}

/// Text from the case, which must stay inside its comment.
pub(crate) fn comment(text: &str) -> String {
    let is_direction = |letter: char| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |letter: char| match letter.is_control() || is_direction(letter) {
        true => letter.escape_unicode().to_string(),
        false => letter.to_string(),
    };
    let short: String = text.chars().take(400).map(shown).collect();
    if text.chars().count() > 400 { short + " ..." } else { short }
}
