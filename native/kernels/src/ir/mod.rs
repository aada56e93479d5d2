//! The intermediate form of a kernel: straight-line code in which every register is written once.
//!
//! There are no branches. A thread with nothing to do repeats a neighbour's arithmetic with its stores
//! switched off, and a load that is switched off gives zeros. So no register is ever undefined and every
//! thread reaches every barrier. The one exception is [`Instruction::GridStrideLoop`], which whole blocks follow.

mod builder;
mod floats;
mod integers;
mod logarithm;
mod prune;
mod scaling;
mod warp;

pub use builder::{Builder, Float, Int, Pointer, Predicate, VECTOR_BYTES};
pub use integers::Divisor;

use crate::Precision;

/// A register, by its position in [`Kernel::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub usize);

/// What a register or a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// True or false.
    Predicate,
    /// An unsigned 32-bit integer, or an address in shared memory.
    Int,
    /// An address in device memory.
    Pointer,
    /// A real number in the kernel's precision.
    Float,
}

/// An operation on two unsigned integers. It must not overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum IntOperation {
    Add,
    Subtract,
    Multiply,
    /// The upper 32 bits of the 64-bit product.
    MultiplyHigh,
    ShiftRight,
    Minimum,
}

/// An operation on two real numbers, rounded to nearest and never fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The larger operand or, if one is NaN, the other.
    Maximum,
    /// The smaller operand or, if one is NaN, the other.
    Minimum,
    /// The number with the bits of both.
    Or,
}

/// An operation on the bits of a real number and a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum BitOperation {
    And,
    Or,
    Xor,
    ShiftRight,
}

/// A lane of a thread's own warp, which must be whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// The one with the number in this register, below 32.
    At(Register),
    /// The one whose number differs from the thread's in these bits.
    Xor(u32),
    /// The one at `index` in the thread's own group of `width` consecutive lanes. The width is a power of two.
    InGroup {
        /// The position within the group.
        index: u32,
        /// The lanes in a group.
        width: u32,
    },
}

/// A value that depends on its operands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// The kernel's parameter at this position.
    Parameter(usize),
    /// The thread's index in its block.
    Thread,
    /// The block's index in the grid.
    Block,
    /// The address of the block's shared memory.
    SharedBase,
    /// An integer.
    IntConstant(u32),
    /// A real number, as the bits of an f64.
    FloatConstant(u64),
    /// Integer arithmetic.
    Int(IntOperation, Register, Register),
    /// An integer as a [`Type::Pointer`].
    Widen(Register),
    /// A real number that is whole and not negative, as an integer.
    Truncate(Register),
    /// The 32 most significant bits of a real number, as an integer.
    HighWord(Register),
    /// An integer as the nearest real number.
    Convert(Register),
    /// The integer or real number that another lane holds.
    Shuffle(Register, Lane),
    /// Whether two integers are equal.
    Equal(Register, Register),
    /// A pointer plus an integer times a count of bytes, in 64 bits. If the count needs more than 32 bits,
    /// the integer is a widened one.
    Advance(Register, Register, i64),
    /// Whether the first integer or real number is below the second.
    Less(Register, Register),
    /// Whether both flags are set.
    And(Register, Register),
    /// The second operand where the flag is set, else the third.
    Select(Register, Register, Register),
    /// A real number with its sign changed.
    Negate(Register),
    /// The absolute value of a real number.
    Absolute(Register),
    /// Real arithmetic.
    Float(FloatOperation, Register, Register),
    /// a b + c, rounded once.
    MultiplyAdd(Register, Register, Register),
    /// The square root, rounded to nearest.
    SquareRoot(Register),
    /// The real number whose bits are the operation's result.
    Bits(BitOperation, Register, u64),
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Device memory.
    Global,
    /// Device memory that is touched once, so that the caches give it up first.
    Streaming,
    /// Device memory that no kernel writes.
    ReadOnly,
    /// The block's shared memory.
    Shared,
}

/// A register plus a constant count of bytes, which the hardware adds at no cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// The kind of memory.
    pub space: Space,
    /// An [`Type::Int`] for shared memory, else a [`Type::Pointer`].
    pub base: Register,
    /// Bytes past the base.
    pub offset: i64,
}

/// One step of every thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Computes a register.
    Define(Register, Expression),
    /// Reads neighbouring reals, or an integer in device memory, from an address aligned to their joint size, in
    /// the threads where the flag, if any, is set. The other threads get zeros.
    Load(Vec<Register>, Address, Option<Register>),
    /// Writes the same, aligned likewise, in the threads where the flag, if any, is set.
    Store(Address, Vec<Register>, Option<Register>),
    /// Raises an integer in device memory to at least a value, atomically, in the threads where the flag, if any, is set.
    AtomicMax(Address, Register, Option<Register>),
    /// Asks the L2 cache for an address, in the threads where the flag, if any, is set.
    Prefetch(Address, Option<Register>),
    /// Waits for the whole block, and makes its writes visible.
    Barrier,
    /// Runs the rest of the kernel for each `index` below `count`, from the block's own index on and `stride` apart.
    /// A count of 0 ends the kernel at once.
    GridStrideLoop {
        /// Receives the index.
        index: Register,
        /// The end of the indices, which is the same in every thread.
        count: Register,
        /// The blocks in the grid.
        stride: Register,
    },
}

/// What a launch must provide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockShape {
    /// Threads in a block.
    pub threads: usize,
    /// Dynamic shared memory of a block, in bytes.
    pub shared_bytes: usize,
    /// Blocks that must fit on a multiprocessor together.
    pub resident_blocks: usize,
}

/// A whole kernel.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The entry point.
    pub name: String,
    /// The format of every [`Type::Float`].
    pub precision: Precision,
    /// The block it is written for.
    pub block: BlockShape,
    /// The parameters' types, in order.
    pub parameters: Vec<Type>,
    /// Each register's type.
    pub registers: Vec<Type>,
    /// The code.
    pub body: Vec<Instruction>,
}
