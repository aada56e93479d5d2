//! TIFF and BigTIFF through the `tiff` crate, with every page of a stack.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use tiff::ColorType;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};

use crate::files::{Input, Output};
use crate::raster::{Colour, Raster, SampleKind, allocate, luminance};
use crate::{Result, bail};

// Values of the PhotometricInterpretation tag.
const MIN_IS_WHITE: u16 = 0;
const MIN_IS_BLACK: u16 = 1;
const PALETTE: u16 = 3;

/// The bits of the NewSubfileType tag that mark a thumbnail and a transparency mask.
const AUXILIARY_PAGE: u32 = 0b101;

type TiffDecoder<'a> = Decoder<BufReader<PatchedInput<'a>>>;

/// A directory that holds image data.
struct Page {
    index: usize,
    /// The grey value of each index, if the page has a palette.
    palette: Option<Vec<f64>>,
}

pub fn decode(input: Input, output: &mut Output) -> Result<()> {
    let mut decoder = open(PatchedInput { input: input.clone(), patches: Vec::new() })?;
    let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let is_imagej = description.starts_with("ImageJ=");
    let stated_pages = stated_pages(&mut decoder, &description).unwrap_or(0);

    // Every directory is checked against the limit before any pixel is decoded.
    let mut pages = Vec::new();
    let mut patches = Vec::new();
    let mut values: u64 = 0;
    for index in 0.. {
        if decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.unwrap_or(0) & AUXILIARY_PAGE == 0 {
            let photometric = decoder.get_tag_unsigned(Tag::PhotometricInterpretation)?;
            if matches!(photometric, MIN_IS_WHITE | PALETTE) {
                patches.push(min_is_black_patch(&mut decoder)?);
            }
            // ImageJ's palette is a way to display the stored values, and the values are the measurement.
            let has_palette = photometric == PALETTE && !is_imagej;
            pages.push(Page { index, palette: has_palette.then(|| read_palette(&mut decoder)).transpose()? });
            let (width, height) = decoder.dimensions()?;
            values = values.saturating_add(u64::from(width) * u64::from(height));
            output.check_size(&[values])?;
        }
        if !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }

    let is_single_directory_stack = pages.len() == 1 && stated_pages > 1;
    if is_single_directory_stack {
        output.check_size(&[values, stated_pages])?;
    } else if stated_pages > pages.len() as u64 {
        bail!("It is cut short: it states {stated_pages} pages, and {} are present.", pages.len());
    }

    patches.sort_unstable();
    let mut decoder = open(PatchedInput { input: input.clone(), patches })?;
    let page_count = pages.len() as u64;
    for page in pages {
        decoder.seek_to_image(page.index)?;
        let colours = match page.palette {
            Some(greys) => vec![Colour::Palette(greys)],
            None => colours(&mut decoder)?,
        };
        output.check_size(&[values, colours.len() as u64, stated_pages.max(1).div_ceil(page_count)])?;
        let mut raster = read_page(&mut decoder)?;
        for colour in &colours {
            raster.write(colour, output)?;
        }
        if is_single_directory_stack {
            let mut rest = contiguous_pages(&mut decoder, &input, &mut raster, stated_pages)?;
            for _ in 1..stated_pages {
                rest.read_exact(&mut raster.bytes)?;
                colours.iter().try_for_each(|colour| raster.write(colour, output))?;
            }
        }
    }
    Ok(())
}

/// The number of pages that ImageJ or tifffile states. Both may write a stack with only its first directory.
fn stated_pages(decoder: &mut TiffDecoder, description: &str) -> Option<u64> {
    if description.starts_with("ImageJ=") {
        return description.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok());
    }
    let (shape, rest) = description.strip_prefix(r#"{"shape": ["#)?.split_once(']')?;
    let multiply = |product: u64, length: &str| product.checked_mul(length.trim().parse().ok()?);
    let samples = shape.split(',').try_fold(1, multiply).filter(|_| rest.contains(r#""truncated": true"#))?;
    let (width, height) = decoder.dimensions().ok()?;
    let bands = decoder.get_tag_u64(Tag::SamplesPerPixel).unwrap_or(1);
    samples.checked_div(u64::from(width) * u64::from(height))?.checked_div(bands)
}

fn open(input: PatchedInput) -> Result<TiffDecoder> {
    // By default the crate refuses a compressed strip of over 128 MiB. No strip can be longer than the file.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = input.input.length as usize;
    Ok(Decoder::new(BufReader::new(input))?.with_limits(limits))
}

/// How to turn the current directory into pages: one page for a colour image, or one for each band.
fn colours(decoder: &mut TiffDecoder) -> Result<Vec<Colour>> {
    Ok(match decoder.colortype()? {
        ColorType::Gray(_) | ColorType::GrayA(_) => vec![Colour::Band(0)],
        ColorType::RGB(_) | ColorType::RGBA(_) => vec![Colour::Rgb],
        ColorType::CMYK(_) | ColorType::CMYKA(_) => vec![Colour::Cmyk],
        ColorType::YCbCr(_) => vec![Colour::YCbCr],
        ColorType::Multiband { num_samples, .. } => {
            // The ExtraSamples tag has 0 for a band of data, and 1 or 2 for alpha.
            let extras = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or_default();
            let is_data = |&band: &usize| band == 0 || extras.get(band - 1).is_none_or(|&extra| extra == 0);
            (0..num_samples.into()).filter(is_data).map(Colour::Band).collect()
        }
        other => bail!("Its pixels are {other:?}. Export it as grey or RGB."),
    })
}

fn read_page(decoder: &mut TiffDecoder) -> Result<Raster> {
    let (width, height) = decoder.dimensions()?;
    let colour = decoder.colortype()?;
    let bits = colour.bit_depth().into();
    let format = decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?.unwrap_or_default();
    let kind = match (format.first().unwrap_or(&1), bits) {
        (1, 1 | 2 | 4 | 8 | 16 | 32 | 64) => SampleKind::Unsigned,
        (2, 8 | 16 | 32 | 64) => SampleKind::Signed,
        (3, 16 | 32 | 64) => SampleKind::Float,
        (format, _) => {
            bail!(
                "Its samples have {bits} bits in format {format}. Export it with 16-bit integers or floats."
            )
        }
    };
    let layout = decoder.image_buffer_layout()?;
    let is_planar = layout.planes > 1;
    let mut raster = Raster {
        bytes: allocate(layout.complete_len)?,
        width: width as usize,
        height: height as usize,
        kind,
        bits,
        is_big_endian: cfg!(target_endian = "big"),
        interleaved: if is_planar { 1 } else { colour.num_samples().into() },
        plane_bytes: layout.plane_stride.filter(|_| is_planar).map(usize::from),
    };
    decoder.read_image_bytes(&mut raster.bytes)?;
    Ok(raster)
}

/// A reader of the pages after the first, in a stack that stores them uncompressed with no directories.
fn contiguous_pages<'a>(
    decoder: &mut TiffDecoder,
    input: &Input<'a>,
    first: &mut Raster,
    pages: u64,
) -> Result<Input<'a>> {
    let is_compressed = decoder.find_tag_unsigned::<u16>(Tag::Compression)?.is_some_and(|method| method != 1);
    let start = decoder.get_tag_u64_vec(Tag::StripOffsets)?[0];
    let page_bytes = first.bytes.len() as u64;
    if is_compressed || input.length.saturating_sub(start) / page_bytes < pages {
        bail!("It is cut short: it states {pages} pages, and they are not all present.");
    }
    first.is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    Ok(input.at(start + page_bytes))
}

/// The grey value of each palette index, from 0 to 255.
fn read_palette(decoder: &mut TiffDecoder) -> Result<Vec<f64>> {
    let map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
    let count = map.len() / 3;
    let level = |index: usize| f64::from(map[index] >> 8);
    Ok((0..count)
        .map(|index| luminance(level(index), level(count + index), level(2 * count + index)))
        .collect())
}

/// The patch that makes the current directory's photometric interpretation min-is-black.
///
/// The crate inverts min-is-white pixels and refuses palette images. As min-is-black, both give their stored values.
fn min_is_black_patch(decoder: &mut TiffDecoder) -> Result<Patch> {
    const BIG_TIFF_VERSION: u16 = 43;
    const LONG_TYPE: u16 = 4;

    decoder.goto_offset_u64(2)?;
    let is_big_tiff = decoder.read_short()? == BIG_TIFF_VERSION;
    let (count_bytes, entry_bytes, value_offset) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let mut entry = decoder.ifd_pointer().map_or(0, |pointer| pointer.0) + count_bytes;
    loop {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            let value_bytes = if decoder.read_short()? == LONG_TYPE { 4 } else { 2 };
            let low_byte = if decoder.byte_order() == ByteOrder::BigEndian { value_bytes - 1 } else { 0 };
            return Ok(Patch { position: entry + value_offset + low_byte, byte: MIN_IS_BLACK as u8 });
        }
        entry += entry_bytes;
    }
}

/// A replacement for one byte of the input file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Patch {
    position: u64,
    byte: u8,
}

/// The input file with single bytes replaced as it is read.
struct PatchedInput<'a> {
    input: Input<'a>,
    /// The patches, sorted by position.
    patches: Vec<Patch>,
}

impl Read for PatchedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.input.position();
        let count = self.input.read(buffer)?;
        let first = self.patches.partition_point(|patch| patch.position < start);
        let end = self.patches.partition_point(|patch| patch.position < self.input.position());
        for &Patch { position, byte } in &self.patches[first..end] {
            buffer[(position - start) as usize] = byte;
        }
        Ok(count)
    }
}

impl Seek for PatchedInput<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.input.seek(target)
    }
}
