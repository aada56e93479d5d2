//! PNG through the `png` crate.

use std::io::BufReader;

use png::{ColorType, Decoder};

use crate::files::{Input, Output};
use crate::raster::{Colour, Raster, SampleKind, allocate, luminance};
use crate::{Result, bail};

pub fn decode(input: Input, output: &mut Output) -> Result<()> {
    let mut decoder = Decoder::new(BufReader::new(input));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    output.check_size(&[height.into(), width.into()])?;

    let mut reader = decoder.read_info()?;
    let info = reader.info();
    if info.animation_control.is_some_and(|animation| animation.num_frames > 1) {
        bail!("It is an animation. Export its frames as a TIFF stack.");
    }
    let colour = match (info.color_type, &info.palette) {
        (ColorType::Grayscale | ColorType::GrayscaleAlpha, _) => Colour::Band(0),
        (ColorType::Rgb | ColorType::Rgba, _) => Colour::Rgb,
        (ColorType::Indexed, Some(palette)) => {
            let grey = |rgb: &[u8]| luminance(rgb[0].into(), rgb[1].into(), rgb[2].into());
            Colour::Palette(palette.chunks_exact(3).map(grey).collect())
        }
        (ColorType::Indexed, None) => bail!("It is damaged: it has no palette."),
    };
    let mut raster = Raster {
        bytes: allocate(reader.output_buffer_size().unwrap_or(usize::MAX))?,
        width: width as usize,
        height: height as usize,
        kind: SampleKind::Unsigned,
        bits: info.bit_depth as usize,
        is_big_endian: true,
        interleaved: info.color_type.samples(),
        plane_bytes: None,
    };
    reader.next_frame(&mut raster.bytes)?;
    raster.write(&colour, output)
}
