//! Joins the PTX of several source files into one plain module, as a linker would, but with no GPU and no toolkit.

use std::collections::{HashMap, HashSet};

use super::code::demangle;
use super::ptx::{is_identifier_character, statements, words};
use crate::{Error, Result};

/// The functions that the driver defines.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Linkage {
    Extern,
    /// Any one of several definitions will do.
    Weak,
    Visible,
    /// Visible only within its own file.
    Local,
}

/// A function or a variable, declared or defined.
struct Item<'a> {
    file: &'a str,
    text: String,
}

impl Item<'_> {
    /// The text before a function's body or a variable's initialiser.
    fn header(&self) -> &str {
        self.text.split(['{', '=', ';']).next().unwrap_or_default()
    }

    fn has(&self, word: &str) -> bool {
        words(self.header()).any(|candidate| candidate == word)
    }

    fn is_function(&self) -> bool {
        self.has(".func") || self.has(".entry")
    }

    fn is_definition(&self) -> bool {
        if self.is_function() { self.text.ends_with('}') } else { self.linkage() != Linkage::Extern }
    }

    fn linkage(&self) -> Linkage {
        match words(&self.text).next() {
            Some(".extern") => Linkage::Extern,
            Some(".weak" | ".common") => Linkage::Weak,
            Some(".visible") => Linkage::Visible,
            // Even a static kernel has to keep its name.
            _ if self.has(".entry") => Linkage::Visible,
            _ => Linkage::Local,
        }
    }

    /// The first identifier outside parentheses, or `None` for a directive.
    fn name(&self) -> Option<&str> {
        let is_name = |word: &&str| !word.starts_with(|first: char| first == '.' || first.is_ascii_digit());
        let name = self.header().split(['(', ')']).step_by(2).flat_map(words).find(is_name);
        name.filter(|_| {
            self.is_function() || [".global", ".const", ".shared"].iter().any(|space| self.has(space))
        })
    }
}

/// Links modules, each of which is a file's name and its PTX. A single module is only checked.
pub(super) fn link(modules: &[(&str, String)]) -> Result<String> {
    let items: Vec<Item> = modules
        .iter()
        .enumerate()
        .flat_map(|(index, (file, text))| items_with_unique_names(file, text, index))
        .collect();
    let mut chosen: HashMap<&str, &Item> = HashMap::new();
    for (name, item) in items.iter().filter_map(|item| Some((item.name()?, item))) {
        let rank = |item: &Item| (item.is_definition(), item.linkage());
        let earlier = chosen.entry(name).or_insert(item);
        if !std::ptr::eq(*earlier, item) && [rank(earlier), rank(item)] == [(true, Linkage::Visible); 2] {
            return Err(Error::Compilation(format!(
                "{} is defined twice, in {} and in {}.",
                demangle(name, true),
                earlier.file,
                item.file
            )));
        } else if rank(item) > rank(earlier) {
            *earlier = item;
        }
    }
    let kept =
        || items.iter().filter(|item| item.name().is_some_and(|name| std::ptr::eq(chosen[name], *item)));
    let is_missing = |item: &&Item| {
        !item.is_definition()
            && !item.has(".shared")
            && !item.name().is_some_and(|name| SYSTEM_CALLS.contains(&name))
    };
    let describe_missing = |item: &Item| {
        format!(
            "{} uses {}, which no source file defines.",
            item.file,
            demangle(item.name().unwrap_or_default(), true)
        )
    };
    let missing: Vec<String> = kept().filter(is_missing).map(describe_missing).collect();
    if !missing.is_empty() {
        return Err(Error::Compilation(missing.join("\n")));
    } else if let [(_, only)] = modules {
        return Ok(only.clone());
    }

    // Everything is declared before its first use: functions, then variables, whose initialisers may name functions.
    let directives = items.iter().take_while(|item| item.name().is_none()).map(|item| item.text.clone());
    let prototypes =
        kept().filter(|item| item.has(".func")).map(|item| format!("{};", item.header().trim_end()));
    let variables = kept().filter(|item| !item.is_function());
    let bodies = kept().filter(|item| item.is_function() && item.is_definition());
    Ok(directives
        .chain(prototypes)
        .chain(variables.chain(bodies).map(|item| item.text.clone()))
        .map(|text| text + "\n")
        .collect())
}

/// A module's items, with its index appended to its local names. Line information is dropped, since each module numbers
/// its source files separately.
fn items_with_unique_names<'a>(file: &'a str, text: &str, index: usize) -> Vec<Item<'a>> {
    let is_kept = |line: &&str| !matches!(words(line).next(), Some(".loc" | ".file"));
    let text: String = text.split_inclusive('\n').filter(is_kept).collect();
    let items: Vec<Item> = statements(&text).into_iter().map(|text| Item { file, text }).collect();
    let locals: HashSet<&str> = items
        .iter()
        .filter(|item| index > 0 && item.linkage() == Linkage::Local)
        .filter_map(Item::name)
        .collect();
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(|character| !is_identifier_character(character));
        if locals.contains(word) {
            format!("{word}${index}{}", &piece[word.len()..])
        } else {
            piece.to_owned()
        }
    };
    items
        .iter()
        .map(|item| Item {
            file,
            text: item
                .text
                .split_inclusive(|character| !is_identifier_character(character))
                .map(rename)
                .collect(),
        })
        .collect()
}
