//! CUDA C++ to one module of PTX.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;

use cudarc::nvrtc::sys::nvrtcProgram;

use super::link::link;
use super::nvrtc::Nvrtc;
use super::ptx::ALIAS;
use crate::{Error, Result};

/// NVRTC has all that device code takes from these built in, but for the few lines here.
const STAND_INS: [(&[&str], &str); 4] = [
    (
        &[
            "cuda.h",
            "cuda_runtime.h",
            "cuda_runtime_api.h",
            "device_launch_parameters.h",
            "device_functions.h",
        ],
        "",
    ),
    (&["assert.h", "cassert", "stdio.h", "cstdio", "stdlib.h", "cstdlib", "stddef.h", "string.h"], ""),
    (&["stdint.h", "cstdint"], include_str!("integers.h")),
    (&["math.h", "cmath"], include_str!("maths.h")),
];

/// A file's name, as messages and `#include` give it, and its text.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The name.
    pub name: &'a str,
    /// The text.
    pub text: &'a str,
}

/// What to compile, and how. No text may hold a NUL.
pub struct Compilation<'a> {
    /// Each is compiled by itself.
    pub sources: Vec<Source<'a>>,
    /// What they may include.
    pub headers: Vec<Source<'a>>,
    /// NVRTC's own.
    pub options: Vec<&'a str>,
    /// The templates' instances that are wanted, such as `scale<float>`.
    pub instances: Vec<&'a str>,
    /// The oldest GPU to run on, as 10 major + minor. With none it is the compiler's default.
    pub architecture: Option<i32>,
    /// The library or its folder.
    pub compiler: Option<&'a Path>,
}

/// The PTX of one file, with the symbols of its instances, and the compiler's warnings.
struct Unit {
    ptx: String,
    symbols: Vec<String>,
    log: String,
}

impl Compilation<'_> {
    /// The PTX, and the compiler's warnings.
    pub fn run(&self) -> Result<(String, String)> {
        crate::error::require!(!self.sources.is_empty(), "There is no source to compile.");
        let nvrtc = Nvrtc::find(self.compiler)?;
        let options = self.all_options(nvrtc)?;
        let (mut wanted, mut modules, mut aliases, mut log) =
            (self.instances.clone(), Vec::new(), String::new(), String::new());
        for (number, &source) in self.sources.iter().enumerate() {
            let compile = |instances: &[&str]| self.compile(nvrtc, source, &options, instances);
            // Of several files, each makes the instances that it can, and the last must make the rest.
            let is_last = number + 1 == self.sources.len();
            let (own, rest): (Vec<&str>, _) = wanted.iter().partition(|&&instance| {
                is_last
                    || compile(&[instance]).is_ok_and(|unit| {
                        super::ptx::entries(&unit.ptx).iter().any(|entry| entry.symbol == unit.symbols[0])
                    })
            });
            let unit = compile(&own)?;
            aliases.extend(
                own.iter()
                    .zip(&unit.symbols)
                    .map(|(name, symbol)| format!("{ALIAS}{} {symbol}\n", super::code::squeezed(name))),
            );
            (wanted, log) = (rest, log + &unit.log);
            modules.push((source.name, unit.ptx));
        }
        Ok((aliases + &link(&modules)?, log))
    }

    fn all_options(&self, nvrtc: &Nvrtc) -> Result<Vec<String>> {
        let mut options: Vec<String> = self.options.iter().map(|&option| option.to_owned()).collect();
        if let Some(wanted) = self.architecture {
            // PTX for an older GPU runs on a newer one.
            let nearest = nvrtc.architectures.iter().rfind(|&&known| known <= wanted).ok_or_else(|| {
                let ((major, minor), oldest) = (nvrtc.version, nvrtc.architectures.first().unwrap_or(&0));
                Error::Compilation(format!("NVRTC {major}.{minor} compiles for sm_{oldest} and later, not for sm_{wanted}. NVRTC 12 starts at sm_50."))
            })?;
            options.push(format!("--gpu-architecture=compute_{nearest}"));
        }
        options.extend((self.sources.len() > 1).then(|| "--relocatable-device-code=true".to_owned()));
        options.extend(
            nvrtc.header_folders().iter().map(|folder| format!("--include-path={}", folder.display())),
        );
        Ok(options)
    }

    fn compile(&self, nvrtc: &Nvrtc, source: Source, options: &[String], instances: &[&str]) -> Result<Unit> {
        let stand_ins =
            STAND_INS.iter().flat_map(|&(names, text)| names.iter().map(move |&name| Source { name, text }));
        let lacking = stand_ins.filter(|each| self.headers.iter().all(|given| given.name != each.name));
        let headers: Vec<Source> = self.headers.iter().copied().chain(lacking).collect();
        let (own, instances) =
            (Strings::new([source.text, source.name])?, Strings::new(instances.iter().copied())?);
        let (texts, names) = (
            Strings::new(headers.iter().map(|each| each.text))?,
            Strings::new(headers.iter().map(|each| each.name))?,
        );
        let (options, api, mut program) =
            (Strings::new(options.iter().map(String::as_str))?, &nvrtc.functions, std::ptr::null_mut());
        // SAFETY: the strings outlive the program, each count is its array's, and what the program owns is copied
        // before it is destroyed.
        unsafe {
            let mut status = (api.nvrtcCreateProgram)(
                &mut program,
                own.starts[0],
                own.starts[1],
                headers.len() as i32,
                texts.starts.as_ptr(),
                names.starts.as_ptr(),
            );
            if status == 0 {
                instances
                    .starts
                    .iter()
                    .for_each(|&instance| _ = (api.nvrtcAddNameExpression)(program, instance));
                status =
                    (api.nvrtcCompileProgram)(program, options.starts.len() as i32, options.starts.as_ptr());
            }
            let symbol = |&instance| {
                let mut symbol = c"".as_ptr();
                (api.nvrtcGetLoweredName)(program, instance, &mut symbol);
                CStr::from_ptr(symbol).to_string_lossy().into_owned()
            };
            let log = read(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
            let unit = match status {
                0 => Ok(Unit {
                    ptx: read(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX),
                    symbols: instances.starts.iter().map(symbol).collect(),
                    log,
                }),
                _ => Err(failure(source.name, status, &log)),
            };
            (api.nvrtcDestroyProgram)(&mut program);
            unit
        }
    }
}

fn failure(file: &str, status: u32, log: &str) -> Error {
    let advice = if log.contains("host function") {
        "\nPut host code and its includes inside #ifndef __CUDACC_RTC__."
    } else {
        ""
    };
    Error::Compilation(match log.trim() {
        "" => format!("NVRTC failed on {file} with status {status}."),
        log => format!("{log}{advice}"),
    })
}

/// One of a program's texts, by the functions for its size and its bytes.
unsafe fn read(
    program: nvrtcProgram,
    size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> u32,
    bytes: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> u32,
) -> String {
    let mut length = 0;
    // SAFETY: the text, with its NUL, is as long as the first call says.
    let text = unsafe {
        size(program, &mut length);
        let mut text = vec![0u8; length + 1];
        bytes(program, text.as_mut_ptr().cast());
        text
    };
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned()
}

/// An array of C strings.
struct Strings {
    starts: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl Strings {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let owned = texts.into_iter().map(CString::new).collect::<std::result::Result<Vec<_>, _>>();
        let owned = owned
            .map_err(|_| Error::InvalidArgument("A source, a name or an option holds a NUL.".to_owned()))?;
        Ok(Self { starts: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned })
    }
}
