//! Joins the PTX of several source files into one plain module, as a linker would, but with no GPU and no toolkit.

use std::collections::{HashMap, HashSet};

use super::code::readable;
use super::ptx::{is_word_part, statements, words};
use crate::{Error, Result};

/// What the driver supplies.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Linkage {
    Extern,
    /// Any one of several definitions will do.
    Weak,
    Visible,
    /// Of its file alone.
    Local,
}

/// A function or a variable, declared or defined.
struct Item<'a> {
    file: &'a str,
    text: String,
}

impl Item<'_> {
    /// What comes before its body or its values.
    fn head(&self) -> &str {
        self.text.split(['{', '=', ';']).next().unwrap_or_default()
    }

    fn has(&self, word: &str) -> bool {
        words(self.head()).any(|each| each == word)
    }

    fn is_code(&self) -> bool {
        self.has(".func") || self.has(".entry")
    }

    fn is_definition(&self) -> bool {
        if self.is_code() { self.text.ends_with('}') } else { self.linkage() != Linkage::Extern }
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

    /// The first name outside parentheses. A directive has none.
    fn name(&self) -> Option<&str> {
        let is_name = |word: &&str| !word.starts_with(|first: char| first == '.' || first.is_ascii_digit());
        let name = self.head().split(['(', ')']).step_by(2).flat_map(words).find(is_name);
        name.filter(|_| {
            self.is_code() || [".global", ".const", ".shared"].iter().any(|space| self.has(space))
        })
    }
}

/// One module from those of the named files. A single one is only checked.
pub(super) fn link(modules: &[(&str, String)]) -> Result<String> {
    let items: Vec<Item> = modules
        .iter()
        .enumerate()
        .flat_map(|(number, (file, text))| kept_apart(file, text, number))
        .collect();
    let mut chosen: HashMap<&str, &Item> = HashMap::new();
    for (name, item) in items.iter().filter_map(|item| Some((item.name()?, item))) {
        let rank = |item: &Item| (item.is_definition(), item.linkage());
        let earlier = chosen.entry(name).or_insert(item);
        if !std::ptr::eq(*earlier, item) && [rank(earlier), rank(item)] == [(true, Linkage::Visible); 2] {
            return Err(Error::Compilation(format!(
                "{} is defined twice, in {} and in {}.",
                readable(name, true),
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
    let complain = |item: &Item| {
        format!(
            "{} uses {}, which no source file defines.",
            item.file,
            readable(item.name().unwrap_or_default(), true)
        )
    };
    let missing: Vec<String> = kept().filter(is_missing).map(complain).collect();
    if !missing.is_empty() {
        return Err(Error::Compilation(missing.join("\n")));
    } else if let [(_, only)] = modules {
        return Ok(only.clone());
    }

    // Everything is declared before its first use: functions, then variables, whose values may be functions.
    let header = items.iter().take_while(|item| item.name().is_none()).map(|item| item.text.clone());
    let prototypes =
        kept().filter(|item| item.has(".func")).map(|item| format!("{};", item.head().trim_end()));
    let variables = kept().filter(|item| !item.is_code());
    let bodies = kept().filter(|item| item.is_code() && item.is_definition());
    Ok(header
        .chain(prototypes)
        .chain(variables.chain(bodies).map(|item| item.text.clone()))
        .map(|text| text + "\n")
        .collect())
}

/// A module's items, with its number added to the names that are its own. Line numbers are dropped, since each
/// module counts its files for itself.
fn kept_apart<'a>(file: &'a str, text: &str, number: usize) -> Vec<Item<'a>> {
    let is_kept = |line: &&str| !matches!(words(line).next(), Some(".loc" | ".file"));
    let text: String = text.split_inclusive('\n').filter(is_kept).collect();
    let items: Vec<Item> = statements(&text).into_iter().map(|text| Item { file, text }).collect();
    let locals: HashSet<&str> = items
        .iter()
        .filter(|item| number > 0 && item.linkage() == Linkage::Local)
        .filter_map(Item::name)
        .collect();
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(|letter| !is_word_part(letter));
        if locals.contains(word) {
            format!("{word}${number}{}", &piece[word.len()..])
        } else {
            piece.to_owned()
        }
    };
    items
        .iter()
        .map(|item| Item {
            file,
            text: item.text.split_inclusive(|letter| !is_word_part(letter)).map(rename).collect(),
        })
        .collect()
}
