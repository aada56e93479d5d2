//! The kernels of a cubin, which is an ELF file. NVIDIA does not document the records of their parameters, so the
//! tests compare them with the PTX of cubins for old and new cards.

use object::LittleEndian;
use object::elf::{FileHeader64, SHT_SYMTAB};
use object::read::elf::{FileHeader, SectionHeader, Sym};

use super::code::{Entry, Parameter, ParameterKind};

pub(super) const MAGIC: &[u8] = b"\x7fELF";

const CUDA_MACHINE: u16 = 190;

/// In a symbol's `st_other`.
const IS_KERNEL: u8 = 0x10;

/// A record of this format has a length and that many bytes. Any other has two bytes.
const SIZED: u8 = 4;

/// The attributes of a parameter: the usual one, and that of a kernel with over 4 KB of them.
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;

/// Nothing if any part of the file lies outside it, since the driver is never told its length.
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
    let mut found = Vec::new();
    while let Some((&[format, attribute, low, high], rest)) = records.split_first_chunk() {
        let (value, rest) =
            rest.split_at_checked(if format == SIZED { u16::from_le_bytes([low, high]).into() } else { 0 })?;
        let number =
            |at: usize| value.get(at..)?.first_chunk().map(|&bytes| usize::from(u16::from_le_bytes(bytes)));
        match attribute {
            PARAMETER => found.push((number(4)?, number(10)? >> 2)),
            LARGE_PARAMETER => found.push((number(4)?, number(8)?)),
            _ => {}
        }
        records = rest;
    }
    found.sort_unstable();
    Some(found.into_iter().map(|(_, bytes)| Parameter { bytes, kind: ParameterKind::Unknown }).collect())
}
