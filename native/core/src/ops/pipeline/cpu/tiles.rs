//! Runs a pipeline's kernels on the CPU. A block of threads becomes a tile of elements, a register becomes a row of
//! values, and an instruction becomes one vectorised loop over that row. The results have a GPU's bits.

use std::array::from_fn;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use warpfft_kernels::Precision::{Double, Single};
use warpfft_kernels::ir::{
    Address, BitOperation, Expression, FloatOperation, Instruction, IntOperation, Kernel, Register, Rounding,
    Type, operands,
};
use warpfft_kernels::pipeline::THREADS;

use super::affine::Affine;
use super::pointer;
use crate::backend::cpu::vectorised;

/// The memory of one register. Values of 32 bits, and predicates, which are 0 or 1, use its first half.
pub(super) type Row = [u64; THREADS];

pub(super) struct TiledKernel {
    types: Vec<Type>,
    /// The row of each register. An instruction's result never shares a row with one of its operands.
    row_indices: Vec<usize>,
    row_count: usize,
    /// The instructions whose results are the same in every block.
    invariant: Vec<Instruction>,
    body: Vec<Instruction>,
}

impl TiledKernel {
    pub fn new(kernel: &Kernel) -> Self {
        let mut is_invariant = vec![false; kernel.registers.len()];
        let (invariant, body): (Vec<_>, Vec<_>) = kernel.body.iter().cloned().partition(|instruction| {
            let Instruction::Define(target, expression) = *instruction else { return false };
            is_invariant[target.0] = expression != Expression::Block
                && operands(instruction).iter().all(|operand| is_invariant[operand.0]);
            is_invariant[target.0]
        });

        let instructions = || invariant.iter().chain(&body).enumerate();
        let mut last_uses = vec![0; kernel.registers.len()];
        for (position, instruction) in instructions() {
            for Register(operand) in operands(instruction) {
                let outlives_block = is_invariant[operand] && position >= invariant.len();
                last_uses[operand] = if outlives_block { usize::MAX } else { position };
            }
        }
        let mut row_indices = vec![0; kernel.registers.len()];
        let mut free_rows = Vec::new();
        let mut row_count = 0;
        for (position, instruction) in instructions() {
            if let Some(Register(target)) = result_of(instruction) {
                row_indices[target] = free_rows.pop().unwrap_or(row_count);
                row_count = row_count.max(row_indices[target] + 1);
            }
            for Register(operand) in operands(instruction) {
                if last_uses[operand] == position && !free_rows.contains(&row_indices[operand]) {
                    free_rows.push(row_indices[operand]);
                }
            }
        }
        Self { types: kernel.registers.clone(), row_indices, row_count, invariant, body }
    }

    /// The size of the memory that [`Self::run`] needs for the registers.
    pub fn register_bytes(&self) -> usize {
        self.row_count * size_of::<Row>()
    }

    /// Runs some blocks of a launch.
    ///
    /// # Safety
    /// The arguments are the kernel's. Their memory is as large as the kernel takes it to be, and no other thread uses
    /// what these blocks write.
    pub unsafe fn run(&self, blocks: Range<usize>, arguments: &[u64], rows: &mut [Row]) {
        assert!(rows.len() >= self.row_count);
        let forms = &vec![Cell::new(Form::Values); self.row_count];
        let mut tile =
            Tile { kernel: self, arguments, block: 0, forms, rows: rows.as_mut_ptr(), borrowed: PhantomData };
        vectorised(
            #[inline(always)]
            || {
                let passes = [(&self.invariant, 0..1), (&self.body, blocks)];
                for (instructions, blocks) in passes {
                    for block in blocks {
                        tile.block = block as u32;
                        for instruction in instructions {
                            // SAFETY: passed on from the caller.
                            unsafe { tile.execute(instruction) };
                        }
                    }
                }
            },
        );
    }
}

fn result_of(instruction: &Instruction) -> Option<Register> {
    match *instruction {
        Instruction::Define(target, _) | Instruction::LoadNarrow(target, ..) => Some(target),
        Instruction::Load(ref targets, ..) => Some(targets[0]),
        _ => None,
    }
}

/// What is known of the register that a row belongs to.
#[derive(Clone, Copy)]
enum Form {
    /// The row holds its values.
    Values,
    /// The row holds integers that only rise or only fall from lane to lane.
    Monotonic,
    /// The row is filled in only when an instruction needs it.
    Affine { value: Affine, is_filled: bool },
}

struct Tile<'a> {
    kernel: &'a TiledKernel,
    arguments: &'a [u64],
    block: u32,
    forms: &'a [Cell<Form>],
    rows: *mut Row,
    borrowed: PhantomData<&'a mut [Row]>,
}

/// Evaluates `$body` with `$real` and `$bits` as the float and integer types of a register's precision.
macro_rules! with_real_type {
    ($tile:expr, $register:expr, |$real:ident, $bits:ident| $body:expr) => {
        if $tile.kernel.types[$register.0] == Type::Float(Double) {
            #[allow(dead_code, reason = "a body may need only one of the types")]
            type $real = f64;
            #[allow(dead_code, reason = "a body may need only one of the types")]
            type $bits = u64;
            $body
        } else {
            #[allow(dead_code, reason = "a body may need only one of the types")]
            type $real = f32;
            #[allow(dead_code, reason = "a body may need only one of the types")]
            type $bits = u32;
            $body
        }
    };
}

impl Tile<'_> {
    /// # Safety
    /// As for [`TiledKernel::run`].
    #[inline(always)]
    unsafe fn execute(&mut self, instruction: &Instruction) {
        // SAFETY: passed on from the caller.
        unsafe {
            match *instruction {
                Instruction::Define(target, ref expression) => self.define(target, expression),
                Instruction::Load(ref targets, address, None) if targets.len() == 1 => {
                    with_real_type!(self, targets[0], |Real, Bits| self
                        .load::<Bits, Bits>(targets[0], address));
                }
                Instruction::LoadNarrow(target, address, 1) => self.load::<u8, u32>(target, address),
                Instruction::LoadNarrow(target, address, _) => self.load::<u16, u32>(target, address),
                Instruction::Store(address, ref values, Some(guard)) if values.len() == 1 => {
                    with_real_type!(self, values[0], |Real, Bits| self.store(
                        address,
                        values[0],
                        guard,
                        |x: Bits| x
                    ));
                }
                Instruction::StoreNarrow(address, value, 1, Some(guard)) => {
                    self.store(address, value, guard, |x: u32| x as u8);
                }
                Instruction::StoreNarrow(address, value, _, Some(guard)) => {
                    self.store(address, value, guard, |x: u32| x as u16);
                }
                _ => unreachable!("a pipeline's kernels have no {instruction:?}"),
            }
        }
    }

    #[inline(always)]
    fn define(&mut self, target: Register, expression: &Expression) {
        let affine = |register| self.affine(register);
        if let Some(value) =
            Affine::evaluate(expression, affine, |a, count| self.uniform_after_shift(a, count))
        {
            return self.set_affine(target, value);
        }
        let is_real = |register: Register| matches!(self.kernel.types[register.0], Type::Float(_));
        match *expression {
            Expression::Parameter(index) if self.kernel.types[target.0] == Type::Pointer => {
                self.set_affine(target, Affine::uniform(self.arguments[index].cast_signed()));
            }
            Expression::Parameter(index) if !is_real(target) => {
                self.set_affine(target, Affine::uniform((self.arguments[index] as u32).into()));
            }
            Expression::Parameter(index) => {
                with_real_type!(self, target, |Real, Bits| self.fill(target, self.arguments[index] as Bits));
            }
            Expression::Thread => self.set_affine(target, Affine::LANE),
            Expression::Block => self.set_affine(target, Affine::uniform(self.block.into())),
            Expression::IntConstant(value) => self.set_affine(target, Affine::uniform(value.into())),
            Expression::FloatConstant(bits) => {
                with_real_type!(self, target, |Real, Bits| self.fill(target, f64::from_bits(bits) as Real));
            }
            Expression::Int(operation, a, b) => self.integer_arithmetic(target, operation, a, b),
            Expression::Widen(a) => self.map(target, [a], |[a]: [u32; 1]| u64::from(a)),
            Expression::Advance(base, index, stride) => {
                let (bases, stride) = (self.read::<u64>(base), stride.cast_unsigned());
                if self.kernel.types[index.0] == Type::Int {
                    let (indices, stride) = (self.read::<u32>(index), u64::from(stride as u32));
                    self.write(target, |lane| bases[lane].wrapping_add(u64::from(indices[lane]) * stride));
                } else {
                    self.map(target, [base, index], |[base, index]: [u64; 2]| {
                        base.wrapping_add(index.wrapping_mul(stride))
                    });
                }
            }
            Expression::Less(a, b) if !is_real(a) => {
                self.map(target, [a, b], |[a, b]: [u32; 2]| u32::from(a < b))
            }
            Expression::Equal(a, b) if !is_real(a) => {
                self.map(target, [a, b], |[a, b]: [u32; 2]| u32::from(a == b))
            }
            Expression::And(a, b) => self.map(target, [a, b], |[a, b]: [u32; 2]| a & b),
            Expression::Not(a) => self.map(target, [a], |[a]: [u32; 1]| a ^ 1),
            Expression::Select(flag, a, b) => with_real_type!(self, target, |Real, Bits| {
                let flags = self.read::<u32>(flag);
                let [a, b] = [self.read::<Bits>(a), self.read::<Bits>(b)];
                self.write(target, |lane| {
                    let mask = Bits::from(flags[lane]).wrapping_neg();
                    (a[lane] & mask) | (b[lane] & !mask)
                });
            }),
            Expression::Less(a, b) => with_real_type!(self, a, |Real, Bits| {
                self.map(target, [a, b], |[a, b]: [Real; 2]| u32::from(a < b));
            }),
            Expression::Equal(a, b) => with_real_type!(self, a, |Real, Bits| {
                self.map(target, [a, b], |[a, b]: [Real; 2]| u32::from(a == b));
            }),
            Expression::HighWord(a) if self.kernel.types[a.0] == Type::Float(Single) => {
                self.map(target, [a], |[a]: [u32; 1]| a);
            }
            Expression::HighWord(a) => self.map(target, [a], |[a]: [u64; 1]| (a >> 32) as u32),
            Expression::ToSigned(a) => with_real_type!(self, a, |Real, Bits| {
                self.map(target, [a], |[a]: [Real; 1]| a.round_ties_even() as i32);
            }),
            Expression::ChangePrecision(a) if self.kernel.types[a.0] == Type::Float(Single) => {
                self.map(target, [a], |[a]: [f32; 1]| f64::from(a));
            }
            Expression::ChangePrecision(a) => self.map(target, [a], |[a]: [f64; 1]| a as f32),
            _ => self.real_arithmetic(target, expression),
        }
    }

    #[inline(always)]
    fn integer_arithmetic(&mut self, target: Register, operation: IntOperation, a: Register, b: Register) {
        use IntOperation::*;
        match operation {
            Add | WrappingAdd => self.map(target, [a, b], |[a, b]: [u32; 2]| a.wrapping_add(b)),
            Subtract | WrappingSubtract => self.map(target, [a, b], |[a, b]: [u32; 2]| a.wrapping_sub(b)),
            Multiply | WrappingMultiply => self.map(target, [a, b], |[a, b]: [u32; 2]| a.wrapping_mul(b)),
            MultiplyHigh => {
                self.map(target, [a, b], |[a, b]: [u32; 2]| ((u64::from(a) * u64::from(b)) >> 32) as u32);
                if self.affine(a).is_some() && self.affine(b).and_then(Affine::as_uniform).is_some() {
                    self.form(target).set(Form::Monotonic);
                }
            }
            ShiftRight => self.map(target, [a, b], |[a, b]: [u32; 2]| a.wrapping_shr(b)),
            Minimum => self.map(target, [a, b], |[a, b]: [u32; 2]| a.min(b)),
            Divide => self.map(target, [a, b], |[a, b]: [u32; 2]| a / b),
        }
    }

    #[inline(always)]
    fn real_arithmetic(&mut self, target: Register, expression: &Expression) {
        use Expression::*;
        use FloatOperation::*;
        with_real_type!(self, target, |Real, Word| match *expression {
            Convert(a) => self.map(target, [a], |[a]: [u32; 1]| a as Real),
            FromSigned(a) => self.map(target, [a], |[a]: [i32; 1]| a as Real),
            Round(Rounding::Nearest, a) => self.map(target, [a], |[a]: [Real; 1]| a.round_ties_even()),
            Round(Rounding::Down, a) => self.map(target, [a], |[a]: [Real; 1]| a.floor()),
            Negate(a) => self.map(target, [a], |[a]: [Real; 1]| -a),
            Absolute(a) => self.map(target, [a], |[a]: [Real; 1]| a.abs()),
            SquareRoot(a) => self.map(target, [a], |[a]: [Real; 1]| a.sqrt()),
            Float(Add, a, b) => self.map(target, [a, b], |[a, b]: [Real; 2]| a + b),
            Float(Subtract, a, b) => self.map(target, [a, b], |[a, b]: [Real; 2]| a - b),
            Float(Multiply, a, b) => self.map(target, [a, b], |[a, b]: [Real; 2]| a * b),
            Float(Divide, a, b) => self.map(target, [a, b], |[a, b]: [Real; 2]| a / b),
            Float(Maximum, a, b) => self.map(target, [a, b], |[a, b]: [Real; 2]| a.max(b)),
            Float(Minimum, a, b) => self.map(target, [a, b], |[a, b]: [Real; 2]| a.min(b)),
            MultiplyAdd(a, b, c) => self.map(target, [a, b, c], |[a, b, c]: [Real; 3]| a.mul_add(b, c)),
            Bits(BitOperation::And, a, mask) => self.map(target, [a], |[a]: [Word; 1]| a & mask as Word),
            Bits(BitOperation::Or, a, mask) => self.map(target, [a], |[a]: [Word; 1]| a | mask as Word),
            Bits(BitOperation::Xor, a, mask) => self.map(target, [a], |[a]: [Word; 1]| a ^ mask as Word),
            Bits(BitOperation::ShiftLeft, a, count) => self.map(target, [a], |[a]: [Word; 1]| a << count),
            Bits(BitOperation::ShiftRight, a, count) => self.map(target, [a], |[a]: [Word; 1]| a >> count),
            _ => unreachable!("a pipeline's kernels have no {expression:?}"),
        });
    }

    /// # Safety
    /// Each lane's address holds a `Stored`.
    #[inline(always)]
    unsafe fn load<Stored: Pod, Loaded: Pod + From<Stored>>(&mut self, target: Register, address: Address) {
        let element = |base: u64| pointer(base.wrapping_add_signed(address.offset)).cast::<Stored>();
        // SAFETY: passed on from the caller.
        let read = |element: *mut Stored| Loaded::from(unsafe { element.read_unaligned() });
        let Some(bases) = self.affine(address.base) else {
            return self.map(target, [address.base], |[base]: [u64; 1]| read(element(base)));
        };
        // With a constant step, the compiler uses vectors. The parts of complex numbers have a step of 2.
        let first = element(bases.first.cast_unsigned());
        match bases.step / size_of::<Stored>() as i64 {
            0 => self.fill(target, read(first)),
            1 => self.write(target, |lane| read(first.wrapping_add(lane))),
            2 => self.write(target, |lane| read(first.wrapping_add(2 * lane))),
            step => self.write(target, |lane| read(first.wrapping_offset(step as isize * lane as isize))),
        }
    }

    /// # Safety
    /// A `Stored` may be written at the address of each lane whose guard is set.
    #[inline(always)]
    unsafe fn store<T: Pod, Stored>(
        &self,
        address: Address,
        value: Register,
        guard: Register,
        narrow: impl Fn(T) -> Stored,
    ) {
        let element = |base: u64| pointer(base.wrapping_add_signed(address.offset)).cast::<Stored>();
        let values = self.read::<T>(value);
        // SAFETY: passed on from the caller.
        let write =
            |element: *mut Stored, lane: usize| unsafe { element.write_unaligned(narrow(values[lane])) };
        if let (Some(bases), Some(1)) =
            (self.affine(address.base), self.affine(guard).and_then(Affine::as_uniform))
        {
            let first = element(bases.first.cast_unsigned());
            match bases.step / size_of::<Stored>() as i64 {
                1 => return (0..THREADS).for_each(|lane| write(first.wrapping_add(lane), lane)),
                2 => return (0..THREADS).for_each(|lane| write(first.wrapping_add(2 * lane), lane)),
                _ => {}
            }
        }
        let bases = self.read::<u64>(address.base);
        let guards = self.read::<u32>(guard);
        (0..THREADS).filter(|&lane| guards[lane] != 0).for_each(|lane| write(element(bases[lane]), lane));
    }

    #[inline(always)]
    fn form(&self, register: Register) -> &Cell<Form> {
        &self.forms[self.kernel.row_indices[register.0]]
    }

    #[inline(always)]
    fn affine(&self, register: Register) -> Option<Affine> {
        if let Form::Affine { value, .. } = self.form(register).get() { Some(value) } else { None }
    }

    #[inline(always)]
    fn set_affine(&self, target: Register, value: Affine) {
        self.form(target).set(Form::Affine { value, is_filled: false });
    }

    /// An integer that is shifted to the right, if the result is known to be the same in every lane.
    #[inline(always)]
    fn uniform_after_shift(&self, register: Register, count: i64) -> Option<i64> {
        let (first, last) = match self.form(register).get() {
            Form::Values => return None,
            Form::Monotonic => {
                let &[first, .., last] = self.read::<u32>(register);
                (first.into(), last.into())
            }
            Form::Affine { value, .. } => (value.first, value.last()),
        };
        (first >> count == last >> count).then_some(first >> count)
    }

    #[inline(always)]
    fn fill<T: Pod>(&self, target: Register, value: T) {
        self.write(target, |_| value);
    }

    #[inline(always)]
    fn map<const N: usize, T: Pod, U: Pod>(
        &self,
        target: Register,
        sources: [Register; N],
        function: impl Fn([T; N]) -> U,
    ) {
        // `array::map` would not be inlined here, and so would not be vectorised.
        let mut rows = [self.read::<T>(sources[0]); N];
        for index in 1..N {
            rows[index] = self.read(sources[index]);
        }
        self.write(target, |lane| function(from_fn(|index| rows[index][lane])));
    }

    #[inline(always)]
    fn read<T: Pod>(&self, register: Register) -> &[T; THREADS] {
        if let Form::Affine { value, is_filled: false } = self.form(register).get() {
            if size_of::<T>() == size_of::<u64>() {
                self.write(register, |lane| value.at(lane));
            } else {
                self.write(register, |lane| {
                    (value.first as u32).wrapping_add((value.step as u32).wrapping_mul(lane as u32))
                });
            }
            self.form(register).set(Form::Affine { value, is_filled: true });
        }
        // SAFETY: the row is not that of the instruction's result, which alone is being written.
        unsafe { &*self.row(register) }
    }

    /// Fills a row that is not borrowed: that of the instruction's result, or of an operand that has not been read.
    #[inline(always)]
    fn write<T: Pod>(&self, target: Register, value: impl Fn(usize) -> T) {
        self.form(target).set(Form::Values);
        // SAFETY: no operand shares the row of a result, and an operand's own is filled before its first borrow.
        let row = unsafe { &mut *self.row::<T>(target) };
        for (lane, element) in row.iter_mut().enumerate() {
            *element = value(lane);
        }
    }

    #[inline(always)]
    fn row<T: Pod>(&self, register: Register) -> *mut [T; THREADS] {
        const { assert!(size_of::<T>() <= size_of::<u64>()) };
        self.rows.wrapping_add(self.kernel.row_indices[register.0]).cast()
    }
}
