//! Audio and image decoders and image encoders for the `warpfft` tool, behind two C exports.
//!
//! [`warpfft_codecs_decode`] reads an open file and writes its samples to another as little-endian floats.
//! The tool reads those as it reads any raw file, so a long recording never has to fit in memory.

mod audio;
mod encoding;
mod files;
mod jpeg_image;
mod png_image;
mod raster;
mod tiff_image;

use std::panic::{self, AssertUnwindSafe};

use files::{Input, Output};

/// Why a file could not be decoded or encoded, as one or more sentences for the user.
struct CodecError(String);

type Result<T> = std::result::Result<T, CodecError>;

impl<E: std::error::Error> From<E> for CodecError {
    fn from(cause: E) -> Self {
        CodecError(format!("The codec reports: {}.", cause.to_string().trim().trim_end_matches('.')))
    }
}

/// Returns early with a formatted [`CodecError`].
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::CodecError(format!($($message)*)))
    };
}
use bail;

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

/// The samples that a decoder has written, or that an encoder is given. `SampleLayout` in the tool's `NativeCodecs.cs`
/// mirrors it.
#[repr(C)]
#[derive(Default)]
pub struct SampleLayout {
    /// Number of pages in an image. 1 for audio.
    pub pages: u64,
    /// Number of rows per page, or of frames in a recording.
    pub rows: u64,
    /// Number of pixels per row, or of channels per frame.
    pub columns: u64,
    /// Size in bytes of one output sample: 4 where an f32 holds every sample exactly, otherwise 8.
    pub sample_bytes: u32,
    /// The sample rate in Hz. 0 for an image.
    pub rate: u32,
    /// The speaker positions as a WAV channel mask. 0 for mono, stereo and unknown positions.
    pub channel_mask: u32,
    /// 1 if an image's colours were converted to grey.
    pub was_colour: u32,
}

/// Decodes the file `input` into the empty file `output`. A file of more than `max_values` samples is an error.
///
/// On success, fills `layout` and returns 0. On failure, writes a UTF-8 error to `message` and returns its length.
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
    layout: &mut SampleLayout,
    message: *mut u8,
    capacity: usize,
) -> usize {
    let work = || {
        // SAFETY: the caller keeps both files open during the call.
        let [input, output] = [input, output].map(|file| unsafe { files::borrow(file) });
        *layout = decode(kind, Input::new(&input)?, Output::new(&output, max_values))?;
        Ok(())
    };
    // SAFETY: passed on from the caller.
    unsafe { report_failure(work, message, capacity) }
}

/// Writes grey pixels to the empty file `output`, as a PNG image or a TIFF stack. The result is as for
/// [`warpfft_codecs_decode`].
///
/// # Safety
///
/// `pixels` points to the aligned pixels that `layout` describes: integers of 1 or 2 bytes for a PNG, with the higher
/// byte first, and floats for a TIFF. The other arguments are as for [`warpfft_codecs_decode`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpfft_codecs_encode(
    kind: CodecKind,
    pixels: *const u8,
    layout: &SampleLayout,
    output: isize,
    message: *mut u8,
    capacity: usize,
) -> usize {
    // SAFETY: passed on from the caller.
    unsafe {
        report_failure(|| encoding::encode(kind, pixels, layout, &files::borrow(output)), message, capacity)
    }
}

/// Returns 0 if `work` succeeds. Otherwise writes its error to `message`, and returns that error's length.
///
/// # Safety
///
/// `message` points to `capacity` writable bytes.
unsafe fn report_failure(work: impl FnOnce() -> Result<()>, message: *mut u8, capacity: usize) -> usize {
    // A decoder that panics on a damaged file must not print to the user's terminal.
    panic::set_hook(Box::new(|_| {}));
    let text = match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return 0,
        Ok(Err(CodecError(text))) => text,
        Err(_) => "It is damaged.".to_owned(),
    };
    let length = text.len().min(capacity);
    // SAFETY: `message` has room for `capacity` bytes.
    unsafe { message.copy_from_nonoverlapping(text.as_ptr(), length) };
    length
}

fn decode(kind: CodecKind, input: Input, mut output: Output) -> Result<SampleLayout> {
    match kind {
        CodecKind::Audio | CodecKind::Mp3 => audio::decode(input, &mut output, kind == CodecKind::Mp3)?,
        CodecKind::Png => png_image::decode(input, &mut output)?,
        CodecKind::Jpeg => jpeg_image::decode(input, &mut output)?,
        CodecKind::Tiff => tiff_image::decode(input, &mut output)?,
    }
    output.finish()
}
