//! Writes grey images.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::slice::from_raw_parts;

use tiff::encoder::colortype::{ColorType, Gray32Float, Gray64Float};
use tiff::encoder::{TiffEncoder, TiffValue};

use crate::{CodecKind, Result, SampleLayout};

/// # Safety
///
/// As for [`crate::warpfft_codecs_encode`].
pub unsafe fn encode(kind: CodecKind, pixels: *const u8, layout: &SampleLayout, file: &File) -> Result<()> {
    let count = (layout.pages * layout.rows * layout.columns) as usize;
    let size = [layout.columns as u32, layout.rows as u32];
    let mut output = BufWriter::new(file);
    // SAFETY: the caller vouches for the count and the type of the pixels.
    unsafe {
        match (kind, layout.sample_bytes as usize) {
            (CodecKind::Png, bytes) => {
                write_png(&mut output, size, bytes, from_raw_parts(pixels, count * bytes))?
            }
            (_, 4) => write_tiff::<Gray32Float>(&mut output, size, from_raw_parts(pixels.cast(), count))?,
            _ => write_tiff::<Gray64Float>(&mut output, size, from_raw_parts(pixels.cast(), count))?,
        }
    }
    Ok(output.flush()?)
}

fn write_png(
    output: &mut BufWriter<&File>,
    [columns, rows]: [u32; 2],
    sample_bytes: usize,
    pixels: &[u8],
) -> Result<()> {
    let mut encoder = png::Encoder::new(output, columns, rows);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(if sample_bytes == 1 { png::BitDepth::Eight } else { png::BitDepth::Sixteen });
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}

fn write_tiff<C: ColorType>(
    output: &mut BufWriter<&File>,
    [columns, rows]: [u32; 2],
    pixels: &[C::Inner],
) -> Result<()>
where
    [C::Inner]: TiffValue,
{
    let mut encoder = TiffEncoder::new(output)?;
    for page in pixels.chunks_exact(columns as usize * rows as usize) {
        encoder.write_image::<C>(columns, rows, page)?;
    }
    Ok(())
}
