//! What the planner knows about a GPU.

/// Threads per warp.
pub(crate) const WARP: usize = 32;

/// Bytes that all the banks of shared memory serve in one cycle.
pub(crate) const BANK_ROW_BYTES: usize = 128;

/// Size of a cache line: the unit of a prefetch, and the largest single PCIe transaction.
pub(crate) const CACHE_LINE_BYTES: usize = 128;

/// Size of a sector, the smallest unit in which global memory is read or written.
pub(crate) const SECTOR_BYTES: usize = 32;

/// The padding that aligns rows is at most their length over this divisor. More would idle too many threads of a tile.
pub(crate) const ROW_PADDING_DIVISOR: usize = 16;

/// The most blocks of a kernel that usually has nothing to do. They fill a large GPU, yet if they exit at once, they
/// cost no more than the launch.
pub(crate) const MAX_CONDITIONAL_BLOCKS: usize = 1024;

/// The GPU clocks that it takes to read the scratch of a slice. The idle time between launches is then a few percent.
const SLICE_CLOCKS: f64 = 262_144.0;

const MAX_SLICE_BYTES: usize = 512 << 20;

/// A GPU's resources, as plain data so that tests can plan for GPUs they do not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Number of streaming multiprocessors (SMs).
    pub multiprocessors: usize,
    /// Maximum number of threads in a block.
    pub threads_per_block: usize,
    /// Maximum number of threads resident on a multiprocessor.
    pub threads_per_multiprocessor: usize,
    /// Maximum number of blocks resident on a multiprocessor.
    pub blocks_per_multiprocessor: usize,
    /// Maximum number of 32-bit registers that a block can use.
    pub registers_per_block: usize,
    /// Number of 32-bit registers per multiprocessor.
    pub registers_per_multiprocessor: usize,
    /// Maximum shared memory that a block can opt in to, in bytes.
    pub shared_per_block: usize,
    /// Shared memory per multiprocessor, in bytes.
    pub shared_per_multiprocessor: usize,
    /// Size of the L2 cache in bytes.
    pub l2_bytes: usize,
    /// Peak bandwidth of global memory, in bytes per clock per multiprocessor.
    pub bytes_per_clock: f64,
    /// How many times faster f32 arithmetic is than f64.
    pub double_slowdown: f64,
}

impl Limits {
    /// Shared memory that the system may reserve per block, in bytes.
    pub const RESERVED_SHARED_BYTES: usize = 1024;

    /// The most scratch for a slice of more than one item, where a batch cannot stay in the cache.
    pub fn max_slice_bytes(&self) -> usize {
        ((SLICE_CLOCKS * self.bytes_per_clock) as usize * self.multiprocessors).min(MAX_SLICE_BYTES)
    }
}
