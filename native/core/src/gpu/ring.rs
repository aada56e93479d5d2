//! Pinned buffers through which pageable memory reaches a GPU. A thread's copy is far slower than the link, so
//! several threads each have a lane of two buffers, and fill or drain one while the other is on the link.

use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};

use super::Gpu;
use crate::Result;
use crate::cuda::{Current, DeviceMemory, Event, PinnedMemory};

/// Each piece costs several calls to the driver, which takes them one at a time. At half this size, that is the limit.
pub(super) const PIECE_BYTES: usize = 1 << 20;

/// More threads than this only compete for the host's memory.
const MAX_LANES: usize = 16;

/// A smaller destination may still be in the cache when its owner reads it.
const MIN_UNCACHED: usize = 16 << 20;

/// One copy between the host and a GPU.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub is_upload: bool,
    pub host: *mut u8,
    /// Bytes into the GPU's memory.
    pub start: usize,
    /// At most [`PIECE_BYTES`], unless the host's side is pinned.
    pub bytes: usize,
    pub is_pinned: bool,
}

// SAFETY: whoever makes pieces lends their memory until the lanes have ended, and no two overlap.
unsafe impl Send for Piece {}
// SAFETY: as above.
unsafe impl Sync for Piece {}

impl Piece {
    /// The count of parts that a lane takes it in.
    pub fn parts(self) -> usize {
        if self.is_pinned { self.bytes.min(1) } else { self.bytes.div_ceil(PIECE_BYTES) }
    }

    pub fn part(self, index: usize) -> Self {
        let skipped = index * PIECE_BYTES;
        let bytes = if self.is_pinned { self.bytes } else { PIECE_BYTES.min(self.bytes - skipped) };
        Self { host: self.host.wrapping_add(skipped), start: self.start + skipped, bytes, ..self }
    }
}

#[derive(Default)]
pub(super) struct Ring(Vec<Lane>);

struct Lane {
    buffers: PinnedMemory,
    /// Each buffer's latest transfer.
    transfers: [Event; 2],
}

impl Ring {
    /// Makes lanes for `bytes` of pageable memory within both limits, and gives their count.
    pub fn reserve(
        &mut self,
        current: &Current,
        bytes: usize,
        threads: usize,
        budget: usize,
    ) -> Result<usize> {
        let lanes = (bytes.min(budget) / (2 * PIECE_BYTES)).clamp(1, threads.min(MAX_LANES));
        while bytes > 0 && self.0.len() < lanes {
            let transfers = [Event::new(current)?, Event::new(current)?];
            self.0.push(Lane { buffers: PinnedMemory::new(current, 2 * PIECE_BYTES)?, transfers });
        }
        Ok(lanes)
    }

    /// A thread's use of a lane, in a job that moves `job_bytes` in all.
    pub fn carrier<'a>(
        &'a self,
        lane: usize,
        gpu: &'a Gpu,
        memory: &'a DeviceMemory,
        job_bytes: usize,
    ) -> Carrier<'a> {
        let is_uncached = job_bytes >= MIN_UNCACHED;
        Carrier { lane: self.0.get(lane), gpu, memory, is_uncached, turn: 0, arriving: None }
    }
}

pub(super) struct Carrier<'a> {
    lane: Option<&'a Lane>,
    gpu: &'a Gpu,
    memory: &'a DeviceMemory,
    is_uncached: bool,
    /// The buffer that is next.
    turn: usize,
    /// A download whose buffer has yet to be drained.
    arriving: Option<(Piece, usize)>,
}

impl Carrier<'_> {
    /// Puts a piece in the GPU's stream of uploads or of downloads, calls `queued`, and then drains the download
    /// before it.
    ///
    /// # Safety
    /// The piece's host memory stays valid until [`Self::drain`] has returned and both streams are synchronized.
    pub unsafe fn carry(
        &mut self,
        current: &Current,
        piece: Piece,
        queued: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let stream = if piece.is_upload { &self.gpu.uploads } else { &self.gpu.downloads };
        // SAFETY: the host's side is the caller's memory, or a buffer of the ring, which holds a piece.
        let queue = |host: *mut u8| unsafe {
            if piece.is_upload {
                stream.upload(current, host, self.memory, piece.start, piece.bytes)
            } else {
                stream.download(current, self.memory, piece.start, host, piece.bytes)
            }
        };
        if piece.is_pinned {
            return queue(piece.host).and_then(|()| queued());
        }
        let (turn, (buffer, transfer)) = (self.turn, self.buffer(self.turn));
        transfer.synchronize(current)?;
        if piece.is_upload {
            assert!(piece.bytes <= PIECE_BYTES);
            // SAFETY: the buffer holds a piece, and its last transfer has ended.
            unsafe { buffer.copy_from_nonoverlapping(piece.host, piece.bytes) };
        }
        queue(buffer)?;
        stream.record(current, transfer)?;
        queued()?;
        self.drain(current)?;
        (self.turn, self.arriving) = (1 - turn, (!piece.is_upload).then_some((piece, turn)));
        Ok(())
    }

    /// Finishes the latest download.
    pub fn drain(&mut self, current: &Current) -> Result<()> {
        let Some((piece, turn)) = self.arriving.take() else { return Ok(()) };
        let (buffer, transfer) = self.buffer(turn);
        transfer.synchronize(current)?;
        // SAFETY: the piece has arrived in the buffer, and `carry` was lent its destination.
        unsafe {
            if self.is_uncached {
                copy_past_the_cache(buffer, piece.host, piece.bytes);
            } else {
                piece.host.copy_from_nonoverlapping(buffer, piece.bytes);
            }
        }
        Ok(())
    }

    fn buffer(&self, turn: usize) -> (*mut u8, &Event) {
        let lane = self.lane.expect("pageable memory has lanes");
        (lane.buffers.start().wrapping_add(turn * PIECE_BYTES), &lane.transfers[turn])
    }
}

/// Streaming stores spare the host's memory a read of each line that is about to be overwritten.
unsafe fn copy_past_the_cache(from: *const u8, to: *mut u8, bytes: usize) {
    let head = to.align_offset(64).min(bytes);
    let tail = bytes - (bytes - head) % 64;
    // SAFETY: the caller vouches for both ranges, and the stores between the head and the tail are aligned.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        for at in (head..tail).step_by(16) {
            _mm_stream_si128(to.add(at).cast::<__m128i>(), _mm_loadu_si128(from.add(at).cast()));
        }
        _mm_sfence();
        to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streaming_copy_moves_its_range_and_no_more_at_any_alignment() {
        let from: Vec<u8> = (1..=250).collect();
        for (start, bytes) in (0..70).flat_map(|start| [0, 1, 63, 64, 65, 200].map(|bytes| (start, bytes))) {
            let mut to = [0; 300];
            // SAFETY: both arrays hold the range.
            unsafe { copy_past_the_cache(from.as_ptr(), to[start..].as_mut_ptr(), bytes) };
            assert_eq!(to[..], [&vec![0; start], &from[..bytes], &vec![0; 300 - start - bytes]].concat());
        }
    }
}
