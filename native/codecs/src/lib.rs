//! Audio and image decoders for the `warpfft` tool, behind one C export.
//!
//! [`warpfft_codecs_decode`] reads an open file and writes its samples to another as little-endian floats.
//! The tool reads those as it reads any raw file, so a long recording never has to fit in memory.

mod audio;
mod files;
mod jpeg_image;
mod png_image;
mod raster;
mod tiff_image;

use std::panic::{self, AssertUnwindSafe};

use files::{Input, Output};

/// Why a file was refused, as one or more sentences for the user.
struct Refusal(String);

type Result<T> = std::result::Result<T, Refusal>;

impl<E: std::error::Error> From<E> for Refusal {
    fn from(cause: E) -> Self {
        Refusal(format!("The decoder reports: {}.", cause.to_string().trim().trim_end_matches('.')))
    }
}

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Refusal(format!($($message)*)))
    };
}
use refuse;

/// The decoder to use. `CodecKind` in the tool's `NativeCodecs.cs` mirrors it.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum CodecKind {
    /// FLAC, Ogg Vorbis or AIFF.
    Audio = 0,
    /// MP3, which has no container to state its length or check its frames.
    Mp3 = 1,
    /// A PNG image.
    Png = 2,
    /// A JPEG image.
    Jpeg = 3,
    /// A TIFF image or stack.
    Tiff = 4,
}

/// What was written to the output file. `DecodedLayout` in the tool's `NativeCodecs.cs` mirrors it.
#[repr(C)]
#[derive(Default)]
pub struct DecodedLayout {
    /// The pages of an image. 1 for audio.
    pub pages: u64,
    /// The rows of a page, or the frames of a recording.
    pub rows: u64,
    /// The pixels of a row, or the channels of a frame.
    pub columns: u64,
    /// The size of one float: 4 where that holds every sample exactly, otherwise 8.
    pub sample_bytes: u32,
    /// The sample rate in Hz. 0 for an image.
    pub rate: u32,
    /// The speaker positions as a WAV channel mask. 0 for mono, stereo and unknown positions.
    pub channel_mask: u32,
    /// 1 if an image's colours were converted to grey.
    pub was_colour: u32,
}

/// Decodes the file `input` into the empty file `output`, and refuses one of more than `max_values` samples.
///
/// Returns 0 and fills `layout`, or returns the length of the UTF-8 text that it left in `message`.
///
/// # Safety
///
/// `input` and `output` are open file descriptors, or file handles on Windows, and stay open during the call.
/// `message` points to `capacity` writable bytes, and `capacity` is not 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpfft_codecs_decode(
    kind: CodecKind,
    input: isize,
    output: isize,
    max_values: u64,
    layout: &mut DecodedLayout,
    message: *mut u8,
    capacity: usize,
) -> usize {
    // A decoder that panics on a damaged file must not print to the user's terminal.
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: the caller keeps both files open.
        let (input, output) = unsafe { (files::borrow(input), files::borrow(output)) };
        *layout = decode(kind, Input::new(&input)?, Output::new(&output, max_values))?;
        Ok(())
    }));
    let text = match outcome {
        Ok(Ok(())) => return 0,
        Ok(Err(Refusal(text))) => text,
        Err(_) => "It is damaged.".to_owned(),
    };
    let length = text.len().min(capacity);
    // SAFETY: `message` has room for `capacity` bytes.
    unsafe { message.copy_from_nonoverlapping(text.as_ptr(), length) };
    length
}

fn decode(kind: CodecKind, input: Input, mut output: Output) -> Result<DecodedLayout> {
    match kind {
        CodecKind::Audio | CodecKind::Mp3 => audio::decode(input, &mut output, kind == CodecKind::Mp3)?,
        CodecKind::Png => png_image::decode(input, &mut output)?,
        CodecKind::Jpeg => jpeg_image::decode(input, &mut output)?,
        CodecKind::Tiff => tiff_image::decode(input, &mut output)?,
    }
    output.finish()
}
