//! The kernels of a cubin, which is an ELF file. NVIDIA does not document the records of their parameters, so the
//! tests compare them with the PTX of cubins for old and new GPUs.

use object::LittleEndian;
use object::elf::{FileHeader64, SHT_SYMTAB};
use object::read::elf::{FileHeader, SectionHeader, Sym};

use super::code::{Entry, Parameter, ParameterKind};

pub(super) const MAGIC: &[u8] = b"\x7fELF";

const CUDA_MACHINE: u16 = 190;

/// The bit of a symbol's `st_other` that marks a kernel.
const IS_KERNEL: u8 = 0x10;

/// A record of this format has a length and that many bytes. Any other has two bytes.
const VARIABLE_LENGTH_FORMAT: u8 = 4;

/// The attribute of a record that describes a parameter.
const PARAMETER: u8 = 0x17;

/// That attribute in a kernel with over 4 KB of parameters.
const LARGE_PARAMETER: u8 = 0x45;

/// The kernels of a cubin, or `None` if it is damaged. Every offset is checked here, since the driver is never told the
/// image's length.
pub(super) fn entries(image: &[u8]) -> Option<Vec<Entry>> {
    let header = FileHeader64::<LittleEndian>::parse(image)
        .ok()
        .filter(|header| header.e_machine(LittleEndian) == CUDA_MACHINE)?;
    let sections = header.sections(LittleEndian, image).ok()?;
    header.program_headers(LittleEndian, image).ok()?;
    let symbols = sections.symbols(LittleEndian, image, SHT_SYMTAB).ok()?;
    let entry = |symbol: &object::elf::Sym64<LittleEndian>| {
        let name = str::from_utf8(symbol.name(LittleEndian, symbols.strings()).ok()?).ok()?;
        let (_, info) = sections.section_by_name(LittleEndian, format!(".nv.info.{name}").as_bytes())?;
        Some(Entry { symbol: name.to_owned(), parameters: parameters(info.data(LittleEndian, image).ok()?)? })
    };
    symbols
        .iter()
        .filter(|symbol| symbol.st_type() == object::elf::STT_FUNC && symbol.st_other() & IS_KERNEL != 0)
        .map(entry)
        .collect()
}

fn parameters(mut records: &[u8]) -> Option<Vec<Parameter>> {
    let mut ordinals_and_sizes = Vec::new();
    while let Some((&[format, attribute, low, high], rest)) = records.split_first_chunk() {
        let (value, rest) = rest.split_at_checked(if format == VARIABLE_LENGTH_FORMAT {
            u16::from_le_bytes([low, high]).into()
        } else {
            0
        })?;
        let field = |offset: usize| {
            value.get(offset..)?.first_chunk().map(|&bytes| usize::from(u16::from_le_bytes(bytes)))
        };
        match attribute {
            PARAMETER => ordinals_and_sizes.push((field(4)?, field(10)? >> 2)),
            LARGE_PARAMETER => ordinals_and_sizes.push((field(4)?, field(8)?)),
            _ => {}
        }
        records = rest;
    }
    ordinals_and_sizes.sort_unstable();
    Some(
        ordinals_and_sizes
            .into_iter()
            .map(|(_, bytes)| Parameter { bytes, kind: ParameterKind::Unknown })
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn parameters_have_the_sizes_that_their_ptx_declares() {
        let folder = tempfile::tempdir().unwrap();
        for (target, largest) in
            [("sm_50", 300), ("sm_90", 300), ("sm_90", 20_000), ("sm_120", 300), ("sm_120", 20_000)]
        {
            let text = format!(
                ".version 8.7\n.target {target}\n.address_size 64\n.visible .entry none() {{ ret; }}\n\
                 .visible .entry some(.param .u8 a, .param .u64 b, .param .align 4 .b8 c[{largest}], .param .f32 d) \
                 {{ ret; }}\n"
            );
            std::fs::write(folder.path().join("k.ptx"), text).unwrap();
            let mut assembler = Command::new(std::env::var_os("WARPFFT_PTXAS").unwrap_or("ptxas".into()));
            assert!(
                assembler
                    .args(["--gpu-name", target, "k.ptx", "-o", "k.cubin"])
                    .current_dir(&folder)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            let sizes = |entry: Entry| {
                (entry.symbol, Vec::from_iter(entry.parameters.iter().map(|parameter| parameter.bytes)))
            };
            let mut found = Vec::from_iter(
                entries(&std::fs::read(folder.path().join("k.cubin")).unwrap())
                    .unwrap()
                    .into_iter()
                    .map(sizes),
            );
            found.sort();
            assert_eq!(
                found,
                [("none".to_owned(), vec![]), ("some".to_owned(), vec![1, 8, largest, 4])],
                "{target}"
            );
        }
    }
}
