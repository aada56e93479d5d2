//! Turns the pixel buffer of any image decoder into rows of grey values.

use crate::files::Output;
use crate::{Result, bail};

/// How the bits of one sample are interpreted.
#[derive(Clone, Copy, PartialEq)]
pub enum SampleKind {
    Unsigned,
    Signed,
    Float,
}

/// What the samples of a pixel mean. Further samples, such as alpha, are ignored.
pub enum Colour {
    /// The sample at this index is the value.
    Band(usize),
    Rgb,
    Cmyk,
    YCbCr,
    /// The first sample is an index into these grey values.
    Palette(Vec<f64>),
}

/// One decoded page.
pub struct Raster {
    pub bytes: Vec<u8>,
    pub width: usize,
    pub height: usize,
    pub kind: SampleKind,
    /// The bits of one sample: 1, 2, 4, 8, 16, 32 or 64.
    pub bits: usize,
    pub is_big_endian: bool,
    /// Number of interleaved samples per pixel: 1 for a planar image.
    pub interleaved: usize,
    /// Distance in bytes between consecutive planes, if the image is planar.
    pub plane_bytes: Option<usize>,
}

/// The luminance of a colour, with the weights of scikit-image's `rgb2gray`. A grey keeps its value exactly.
pub fn luminance(red: f64, green: f64, blue: f64) -> f64 {
    green + 0.2125 * (red - green) + 0.0721 * (blue - green)
}

/// Allocates a zeroed buffer, or fails where `vec!` would abort the process.
///
/// The system maps its pages only as they are written, so a false size in a header costs nothing.
pub fn allocate(bytes: usize) -> Result<Vec<u8>> {
    if Vec::<u8>::new().try_reserve_exact(bytes).is_err() {
        bail!("It needs {bytes} bytes of memory, which is more than this machine has.");
    }
    Ok(vec![0; bytes])
}

impl Raster {
    /// Appends the page to the output.
    pub fn write(&self, colour: &Colour, output: &mut Output) -> Result<()> {
        let is_colour = !matches!(colour, Colour::Band(_));
        let fits_single =
            !is_colour && (self.bits <= 16 || (self.bits == 32 && self.kind == SampleKind::Float));
        let sample_bytes = if fits_single { 4 } else { 8 };
        let rows = self.height as u64;
        let columns = self.width as u64;
        let layout = &mut output.layout;
        layout.pages += 1;
        if layout.pages > 1 && (layout.rows, layout.columns) != (rows, columns) {
            let page = layout.pages;
            let first_rows = layout.rows;
            let first_columns = layout.columns;
            bail!("Its page {page} is {rows} x {columns}, and the first is {first_rows} x {first_columns}.");
        }
        if layout.pages > 1 && layout.sample_bytes < sample_bytes {
            bail!("Its page {} has another pixel type than the first.", layout.pages);
        }
        layout.rows = rows;
        layout.columns = columns;
        layout.sample_bytes = layout.sample_bytes.max(sample_bytes);
        layout.was_colour |= u32::from(is_colour);
        for row in 0..self.height {
            output.write((0..self.width).map(|column| self.grey(colour, row, column)))?;
        }
        Ok(())
    }

    pub fn row_bytes(&self) -> usize {
        (self.width * self.interleaved * self.bits).div_ceil(8)
    }

    fn grey(&self, colour: &Colour, row: usize, column: usize) -> f64 {
        let band = |index| self.sample(row, column, index);
        let full_scale = || (u64::MAX >> (64 - self.bits)) as f64;
        match colour {
            Colour::Band(index) => band(*index),
            Colour::Rgb => luminance(band(0), band(1), band(2)),
            Colour::Cmyk => {
                (full_scale() - luminance(band(0), band(1), band(2))) * (1.0 - band(3) / full_scale())
            }
            Colour::YCbCr => {
                // The conversion of ITU-R BT.601, which is TIFF's default.
                let centre = (full_scale() + 1.0) / 2.0;
                let blue = band(1) - centre;
                let red = band(2) - centre;
                band(0) + luminance(1.402 * red, -0.344136 * blue - 0.714136 * red, 1.772 * blue)
            }
            Colour::Palette(greys) => greys[band(0) as usize],
        }
    }

    fn sample(&self, row: usize, column: usize, band: usize) -> f64 {
        let (plane_start, index) = match self.plane_bytes {
            Some(plane_bytes) => (band * plane_bytes, column),
            None => (0, column * self.interleaved + band),
        };
        let bit = index * self.bits;
        let bytes = &self.bytes[plane_start + row * self.row_bytes() + bit / 8..][..self.bits.div_ceil(8)];
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let word = match self.bits {
            ..8 => u64::from(bytes[0] << (bit % 8) >> (8 - self.bits)),
            _ if self.is_big_endian => bytes.iter().fold(0, append),
            _ => bytes.iter().rfold(0, append),
        };
        match (self.kind, self.bits) {
            (SampleKind::Unsigned, _) => word as f64,
            (SampleKind::Signed, bits) => ((word << (64 - bits)) as i64 >> (64 - bits)) as f64,
            (SampleKind::Float, 16) => half::f16::from_bits(word as u16).to_f64(),
            (SampleKind::Float, 32) => f64::from(f32::from_bits(word as u32)),
            (SampleKind::Float, _) => f64::from_bits(word),
        }
    }
}
