//! The kernels in some PTX or a cubin, and their demangled names.

use cpp_demangle::{DemangleOptions, Symbol};

use super::{cubin, ptx};
use crate::error::require;
use crate::{Error, Result};

/// The type of a parameter or an argument, as far as it is known.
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
    /// The size in bytes.
    pub bytes: usize,
    /// The type, as far as it is known.
    pub kind: ParameterKind,
}

pub(crate) struct Entry {
    pub symbol: String,
    pub parameters: Vec<Parameter>,
}

/// An image for the driver, and its kernels.
pub struct Code<'a> {
    pub(crate) image: &'a [u8],
    /// The image as text, or `None` if it is a cubin.
    pub(crate) text: Option<&'a str>,
    pub(crate) entries: Vec<Entry>,
}

impl<'a> Code<'a> {
    /// Reads PTX or a cubin.
    pub fn new(image: &'a [u8]) -> Result<Self> {
        let invalid =
            |cause: &str| Error::argument("code", format!("The code is neither PTX nor a cubin: {cause}."));
        if image.starts_with(cubin::MAGIC) {
            let entries =
                cubin::entries(image).ok_or_else(|| invalid("it is damaged, or is not for a GPU"))?;
            return Ok(Self { image, text: None, entries });
        }
        let text = str::from_utf8(image)
            .map_err(|_| invalid("it is binary, as a fatbin is. Use nvcc -ptx or -cubin"))?;
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        require!(!text.contains('\0'), "code", "The PTX holds a NUL. Save it as UTF-8.");
        ptx::version(text)
            .ok_or_else(|| invalid("it does not start with .version. CUDA C++ has to be compiled first"))?;
        Ok(Self { image, text: Some(text), entries: ptx::entries(text) })
    }

    /// Each kernel's name, with its parameters' types where it is one of several overloads.
    pub fn names(&self) -> Vec<String> {
        let short: Vec<String> = self.entries.iter().map(|entry| demangle(&entry.symbol, false)).collect();
        let name = |(entry, name): (&Entry, &String)| {
            demangle(&entry.symbol, short.iter().filter(|&other| other == name).count() > 1)
        };
        self.entries.iter().zip(&short).map(name).collect()
    }

    /// Every way to name each kernel, with the kernel's index in the entries.
    pub(crate) fn aliases(&self) -> Vec<(String, usize)> {
        let aliases = self.text.map_or(Vec::new(), ptx::aliases);
        let names_of = |(index, Entry { symbol, .. }): (usize, &Entry)| {
            let given =
                aliases.iter().filter(|alias| alias.symbol == symbol).map(|alias| alias.name.to_owned());
            let all =
                [symbol.clone(), demangle(symbol, false), demangle(symbol, true)].into_iter().chain(given);
            all.map(|name| (without_white_space(&name), index)).collect::<Vec<_>>()
        };
        self.entries.iter().enumerate().flat_map(names_of).collect()
    }
}

pub(crate) fn without_white_space(name: &str) -> String {
    name.split_whitespace().collect()
}

/// A symbol as it is written in C++, with or without the types of its parameters.
pub(crate) fn demangle(symbol: &str, has_parameters: bool) -> String {
    let options = DemangleOptions::new().no_return_type();
    let options = if has_parameters { options } else { options.no_params() };
    let mangled =
        Some(symbol).filter(|symbol| symbol.starts_with("_Z")).and_then(|symbol| Symbol::new(symbol).ok());
    mangled
        .and_then(|mangled| mangled.demangle_with_options(&options).ok())
        .unwrap_or_else(|| symbol.to_owned())
}
