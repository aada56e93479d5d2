//! As much of PTX's syntax as it takes to list a module's kernels and to join modules.

use super::code::{Entry, Parameter, ParameterKind};

/// Starts a comment that gives the symbol of a template's instance.
pub(super) const ALIAS: &str = "// warpfft-name ";

/// These end with their line.
const LINE_DIRECTIVES: [&str; 5] = [".version", ".target", ".address_size", ".file", ".loc"];

pub(super) fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$%.".contains(letter)
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word_part(letter)).filter(|word| !word.is_empty())
}

/// The text without its comments.
fn bare(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some(at) = text.find(['/', '"']) {
        kept += &text[..at];
        let rest = &text[at..];
        let end = |closing: &str, from: usize| {
            rest[from..].find(closing).map_or(rest.len(), |at| from + at + closing.len())
        };
        let (length, replacement) = match rest.as_bytes() {
            [b'/', b'/', ..] => (end("\n", 2), "\n"),
            [b'/', b'*', ..] => (end("*/", 2), " "),
            [b'"', ..] => (end("\"", 1), &rest[..end("\"", 1)]),
            _ => (1, "/"),
        };
        kept += replacement;
        text = &rest[length..];
    }
    kept + text
}

/// The directives, declarations and definitions at the top of a module.
pub(super) fn statements(text: &str) -> Vec<String> {
    let (text, mut found) = (bare(text), Vec::new());
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (mut depth, mut has_values) = (0usize, false);
        let is_line = words(rest).next().is_some_and(|first| LINE_DIRECTIVES.contains(&first));
        let end = rest.find(|letter| {
            has_values |= letter == '=' && depth == 0;
            depth = (depth + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
            if is_line {
                letter == '\n'
            } else {
                depth == 0 && (letter == ';' || (letter == '}' && !has_values))
            }
        });
        let (statement, after) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
        found.push(statement.trim_end().to_owned());
        rest = after.trim_start();
    }
    found
}

/// The version of the ISA that a module declares.
pub(super) fn version(text: &str) -> Option<(u32, u32)> {
    let text = bare(text);
    let mut first = words(&text);
    let (major, minor) =
        first.next().filter(|&word| word == ".version").and(first.next())?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// The text with a version that a driver for CUDA `driver` takes. A newer compiler marks even plain code as new, and
/// the driver still refuses any instruction that it lacks.
pub(super) fn for_driver(text: &str, driver: i32) -> String {
    let known = match (driver.cast_unsigned() / 1000, driver.cast_unsigned() % 1000 / 10) {
        (10, minor) => (6, 3 + minor),
        (12, minor @ 6..) => (8, minor - 1),
        (major, minor) => (major - 4, minor),
    };
    let newer = version(text).filter(|&declared| declared > known);
    let lower = |line: &str| {
        if line.trim_start().starts_with(".version") {
            format!(".version {}.{}\n", known.0, known.1)
        } else {
            line.to_owned()
        }
    };
    if newer.is_some() { text.split_inclusive('\n').map(lower).collect() } else { text.to_owned() }
}

/// Each name that the compiler was asked for, with its symbol.
pub(super) fn aliases(text: &str) -> Vec<(&str, &str)> {
    text.lines().filter_map(|line| line.strip_prefix(ALIAS)?.trim_end().rsplit_once(' ')).collect()
}

pub(super) fn entries(text: &str) -> Vec<Entry> {
    let entry = |statement: &String| {
        let (head, _) = statement.split_once('{')?;
        let (start, list) = head.split_once('(').unwrap_or((head, ""));
        let symbol = words(start).skip_while(|&word| word != ".entry").nth(1)?.to_owned();
        let declarations = list.split(')').next()?.split(',').filter(|each| !each.trim().is_empty());
        Some(Entry { symbol, parameters: declarations.map(parameter).collect() })
    };
    statements(text).iter().filter_map(entry).collect()
}

/// From such as `.param .align 8 .b8 name[24]`.
fn parameter(declaration: &str) -> Parameter {
    let typed = |word: &str| {
        let (letter, bits) = word.split_at_checked(1)?;
        let kind = match letter {
            "u" | "s" => ParameterKind::Integer,
            "f" => ParameterKind::Real,
            "b" => ParameterKind::Unknown,
            _ => return None,
        };
        Some(Parameter { bytes: bits.parse::<usize>().ok()? / 8, kind })
    };
    let directives = words(declaration).filter(|word| word.starts_with('.')).flat_map(|word| word.split('.'));
    let one = directives
        .into_iter()
        .find_map(typed)
        .unwrap_or(Parameter { bytes: 8, kind: ParameterKind::Unknown });
    match declaration.split_once('[').and_then(|(_, rest)| words(rest).next()?.parse::<usize>().ok()) {
        Some(count) => Parameter { bytes: one.bytes.saturating_mul(count), kind: ParameterKind::Unknown },
        None => one,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_lowered_to_the_drivers_and_never_raised() {
        let text = "// .version 1.0\n.version 8.7\n.target sm_75\n";
        let versions = [10_020, 11_080, 12_040, 12_060, 12_090, 13_000]
            .map(|driver| version(&for_driver(text, driver)).unwrap());
        assert_eq!(versions, [(6, 5), (7, 8), (8, 4), (8, 5), (8, 7), (8, 7)]);
    }

    #[test]
    fn comments_strings_and_values_hide_no_kernel_and_make_none() {
        let text = ".version 6.3\n.file 1 \"//a{\"\n/* .entry no() {} */ .global .b8 t[2] = {1, 2};\n\
                    .entry yes(.param .u64 .ptr .align 1 p, // {\n.param .align 4 .b8 s[12]) { { ret; } }\n.entry bare { ret; }";
        let sizes =
            |entry: Entry| (entry.symbol, entry.parameters.iter().map(|each| each.bytes).collect::<Vec<_>>());
        assert_eq!(
            Vec::from_iter(entries(text).into_iter().map(sizes)),
            [("yes".to_owned(), vec![8, 12]), ("bare".to_owned(), vec![])]
        );
    }
}
