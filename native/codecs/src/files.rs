//! The two files of a call: the encoded input and the decoded output.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::mem::ManuallyDrop;

use crate::{CodecError, Result, SampleLayout, bail};

/// Wraps a file that the caller owns, without ever closing it.
///
/// # Safety
///
/// `handle` is an open file descriptor or Windows file handle, and outlives the result.
pub unsafe fn borrow(handle: isize) -> ManuallyDrop<File> {
    #[cfg(unix)]
    // SAFETY: the descriptor is open, and `ManuallyDrop` leaves it so.
    let file = unsafe { std::os::fd::FromRawFd::from_raw_fd(handle as _) };
    #[cfg(windows)]
    // SAFETY: the handle is open, and `ManuallyDrop` leaves it so.
    let file = unsafe { std::os::windows::io::FromRawHandle::from_raw_handle(handle as _) };
    ManuallyDrop::new(file)
}

/// A reader of the input file. Each clone has its own position.
#[derive(Clone)]
pub struct Input<'a> {
    file: &'a File,
    position: u64,
    pub length: u64,
}

impl<'a> Input<'a> {
    pub fn new(file: &'a File) -> Result<Self> {
        Ok(Input { file, position: 0, length: file.metadata()?.len() })
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// A second reader that starts at `position`.
    pub fn at(&self, position: u64) -> Self {
        Input { position, ..*self }
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// The writer of the decoded samples, with the layout of what it has written.
pub struct Output<'a> {
    writer: BufWriter<&'a File>,
    max_values: u64,
    pub layout: SampleLayout,
}

impl<'a> Output<'a> {
    pub fn new(file: &'a File, max_values: u64) -> Self {
        let writer = BufWriter::with_capacity(1 << 18, file);
        Output { writer, max_values, layout: SampleLayout::default() }
    }

    /// Fails if an array with these dimensions has more than `max_values` elements.
    pub fn check_size(&self, dimensions: &[u64]) -> Result<()> {
        let values = dimensions.iter().fold(1, |product: u64, &length| product.saturating_mul(length));
        if values > self.max_values {
            bail!("It has {values} values; the limit is {}.", self.max_values);
        }
        Ok(())
    }

    /// Appends samples as floats of `layout.sample_bytes` bytes.
    pub fn write(&mut self, samples: impl IntoIterator<Item = f64>) -> Result<()> {
        let mut samples = samples.into_iter();
        let outcome = if self.layout.sample_bytes == 4 {
            samples.try_for_each(|sample| self.writer.write_all(&(sample as f32).to_le_bytes()))
        } else {
            samples.try_for_each(|sample| self.writer.write_all(&sample.to_le_bytes()))
        };
        outcome.map_err(write_failure)
    }

    pub fn finish(mut self) -> Result<SampleLayout> {
        self.writer.flush().map_err(write_failure)?;
        Ok(self.layout)
    }
}

fn write_failure(cause: io::Error) -> CodecError {
    CodecError(format!("Its samples could not be written to the folder for temporary files: {cause}."))
}
