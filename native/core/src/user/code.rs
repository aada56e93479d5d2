//! The kernels in some PTX or a cubin, by the names that people know them by.

use cpp_demangle::{DemangleOptions, Symbol};

use super::{cubin, ptx};
use crate::error::require;
use crate::{Error, Result};

/// What is known of a parameter or an argument beside its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A struct, or anything in a cubin.
    Unknown,
    /// An integer or a pointer.
    Integer,
    /// A floating-point number.
    Real,
}

/// One of a kernel's parameters, or an argument for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its size.
    pub bytes: usize,
    /// What it holds.
    pub kind: ParameterKind,
}

pub(super) struct Entry {
    pub symbol: String,
    pub parameters: Vec<Parameter>,
}

/// An image for the driver, and its kernels.
pub struct Code<'a> {
    pub(super) image: &'a [u8],
    /// The image, unless it is a cubin.
    pub(super) text: Option<&'a str>,
    pub(super) entries: Vec<Entry>,
}

impl<'a> Code<'a> {
    /// Reads PTX or a cubin.
    pub fn new(image: &'a [u8]) -> Result<Self> {
        let refusal =
            |cause: &str| Error::InvalidArgument(format!("The code is neither PTX nor a cubin: {cause}."));
        if image.starts_with(cubin::MAGIC) {
            let entries =
                cubin::entries(image).ok_or_else(|| refusal("it is damaged, or is not for a GPU"))?;
            return Ok(Self { image, text: None, entries });
        }
        let text = str::from_utf8(image)
            .map_err(|_| refusal("it is binary, as a fatbin is. Use nvcc -ptx or -cubin"))?;
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        require!(!text.contains('\0'), "The PTX holds a NUL. Save it as UTF-8.");
        ptx::version(text)
            .ok_or_else(|| refusal("it does not start with .version. CUDA C++ has to be compiled first"))?;
        Ok(Self { image, text: Some(text), entries: ptx::entries(text) })
    }

    /// Each kernel's name, with its parameters' types where it is one of several overloads.
    pub fn names(&self) -> Vec<String> {
        let short: Vec<String> = self.entries.iter().map(|entry| readable(&entry.symbol, false)).collect();
        let name = |(entry, name): (&Entry, &String)| {
            readable(&entry.symbol, short.iter().filter(|&other| other == name).count() > 1)
        };
        self.entries.iter().zip(&short).map(name).collect()
    }

    /// Every way to name each kernel, with its position.
    pub(super) fn spellings(&self) -> Vec<(String, usize)> {
        let aliases = self.text.map_or(Vec::new(), ptx::aliases);
        let of = |(position, Entry { symbol, .. }): (usize, &Entry)| {
            let given = aliases.iter().filter(|alias| alias.1 == symbol).map(|alias| alias.0.to_owned());
            let all =
                [symbol.clone(), readable(symbol, false), readable(symbol, true)].into_iter().chain(given);
            all.map(|name| (squeezed(&name), position)).collect::<Vec<_>>()
        };
        self.entries.iter().enumerate().flat_map(of).collect()
    }
}

pub(super) fn squeezed(name: &str) -> String {
    name.split_whitespace().collect()
}

/// A symbol as C++ spells it.
pub(super) fn readable(symbol: &str, has_parameters: bool) -> String {
    let options = DemangleOptions::new().no_return_type();
    let options = if has_parameters { options } else { options.no_params() };
    let mangled =
        Some(symbol).filter(|symbol| symbol.starts_with("_Z")).and_then(|symbol| Symbol::new(symbol).ok());
    mangled
        .and_then(|mangled| mangled.demangle_with_options(&options).ok())
        .unwrap_or_else(|| symbol.to_owned())
}
