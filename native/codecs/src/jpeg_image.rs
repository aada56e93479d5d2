//! JPEG through `zune-jpeg`.

use std::io::Read;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::files::{Input, Output};
use crate::raster::{Colour, Raster, SampleKind, allocate};
use crate::{Result, bail};

/// Huffman coding spends at least one bit on each block of 8 x 8 pixels.
const MAX_PIXELS_PER_BYTE: u64 = 8 * 64;

pub fn decode(mut input: Input, output: &mut Output) -> Result<()> {
    let file_bytes = input.length;
    // The `tiff` crate gives the decoder this type of source too, so only one copy of the decoder is compiled.
    let mut file = allocate(file_bytes as usize)?;
    input.read_exact(&mut file)?;
    // Outside strict mode, the decoder fills what is damaged or missing with grey.
    let options =
        DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    output.check_size(&[height as u64, width as u64])?;
    if (width * height) as u64 > file_bytes * MAX_PIXELS_PER_BYTE {
        bail!(
            "It is damaged: its {file_bytes} bytes cannot hold the {height} x {width} pixels that it states."
        );
    }

    let (space, colour) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (ColorSpace::Luma, Colour::Band(0)),
        _ => (ColorSpace::RGB, Colour::Rgb),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let mut raster = Raster {
        bytes: allocate(width * height * space.num_components())?,
        width,
        height,
        kind: SampleKind::Unsigned,
        bits: 8,
        is_big_endian: false,
        interleaved: space.num_components(),
        plane_bytes: None,
    };
    decoder.decode_into(&mut raster.bytes)?;
    raster.write(&colour, output)
}
