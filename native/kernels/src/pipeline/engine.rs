//! Runs the steps of a [`Program`] in order, on any device.

use std::ops::Range;

use super::program::{Destination, Place, Step};
use super::scratch::ALIGNMENT;
use super::whole_item::Argument;
use super::{Output, Program, Scope};
use crate::InOut;
use crate::graph::{Input, NodeId, Source};

/// What a device does for a program. Each piece of work comes after all that came before.
pub trait Engine {
    /// Why the work failed.
    type Error;

    /// Runs the kernel with that index. Its first argument is its count of elements.
    fn launch(&mut self, kernel: usize, arguments: &[u64]) -> Result<(), Self::Error>;

    /// Runs the transform with that index on `items` items, which are laid out as its problem says. The two addresses
    /// may be equal if both layouts are, and the input's is 0 if the step has no input array. `sources` gives the
    /// arguments of its fused expressions.
    fn transform(
        &mut self,
        index: usize,
        addresses: InOut<u64>,
        items: usize,
        sources: &dyn Fn(Source) -> u64,
    ) -> Result<(), Self::Error>;

    /// Copies bytes between two ranges that do not overlap.
    fn copy(&mut self, addresses: InOut<u64>, bytes: usize) -> Result<(), Self::Error>;
}

/// The addresses that a call works on. Scratch is aligned to 32 bytes.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    /// The start of each input, and then of each output.
    pub arrays: &'a [u64],
    /// The count of items in the whole call.
    pub items: usize,
    /// For each constant, its address. For each parameter, the bits of its parts instead.
    pub constants: &'a [[u64; 2]],
    /// [`Program::derived_bytes`] of memory, which [`Program::derive`] fills.
    pub derived: u64,
    /// The address of [`Program::table`].
    pub table: u64,
    /// [`Program::call_bytes`] of scratch, which keeps its contents during the whole call.
    pub call_scratch: u64,
    /// [`Program::item_bytes`] of scratch for each item of a slice.
    pub slice_scratch: u64,
}

impl Program {
    /// The scratch for each item of a slice. A call that [is in place](Self::is_in_place) also needs a copy of the
    /// inputs that it may overwrite.
    pub fn item_bytes(&self, is_in_place: bool) -> usize {
        let copied = self.inputs.iter().filter(|input| is_in_place && self.may_be_overwritten(input));
        self.item_node_bytes + copied.map(copy_bytes).sum::<usize>()
    }

    /// Whether one of a call's [arrays](Memory::arrays) is both an input and an output.
    pub fn is_in_place(&self, arrays: &[u64]) -> bool {
        (0..self.inputs.len()).any(|input| self.is_overwritten(input, arrays))
    }

    /// The scratch that all the items of a call share: the nodes that depend on parameters but no input, and the
    /// partial sums.
    pub fn call_bytes(&self, items: usize) -> usize {
        self.call_node_bytes + sum_levels(items) * self.partial_sum_bytes
    }

    /// Computes the stored nodes that depend only on `constants`, into the [`Self::derived_bytes`] at `derived`. Calls
    /// may use them until one of the [`Self::derivation_constants`] changes.
    pub fn derive<E: Engine>(
        &self,
        engine: &mut E,
        constants: &[[u64; 2]],
        derived: u64,
    ) -> Result<(), E::Error> {
        let memory =
            Memory { arrays: &[], items: 1, constants, derived, table: 0, call_scratch: 0, slice_scratch: 0 };
        Slice { program: self, memory, items: 0..1, inputs: Vec::new() }.run_scope(engine, Scope::Constants)
    }

    /// Computes the stored nodes that all the items of a call share. It comes before any slice.
    pub fn start_call<E: Engine>(&self, engine: &mut E, memory: Memory) -> Result<(), E::Error> {
        Slice { program: self, memory, items: 0..1, inputs: Vec::new() }.run_scope(engine, Scope::Call)
    }

    /// Computes the outputs of at most [`Self::max_slice_items`] items. If the program sums the items, its
    /// slices must run in order, and the last one writes the sums.
    pub fn run_slice<E: Engine>(
        &self,
        engine: &mut E,
        memory: Memory,
        items: Range<usize>,
    ) -> Result<(), E::Error> {
        let mut slice = Slice { program: self, memory, items, inputs: Vec::new() };
        let mut copy_offset = self.item_node_bytes;
        for (index, (input, start)) in self.inputs.iter().zip(memory.arrays).enumerate() {
            let bytes = input.element.bytes();
            let skipped = input.view.offset + slice.items.start * input.view.distance;
            let mut address = start.wrapping_add((skipped * bytes) as u64);
            if self.is_overwritten(index, memory.arrays) {
                let original =
                    std::mem::replace(&mut address, slice.address(Place::Scratch(Scope::Item, copy_offset)));
                engine
                    .copy(InOut::new(original, address), slice.items.len() * input.view.distance * bytes)?;
                copy_offset += copy_bytes(input);
            }
            slice.inputs.push(address);
        }
        slice.run_scope(engine, Scope::Item)
    }

    fn may_be_overwritten(&self, Input { element, view }: &Input) -> bool {
        let has_same_size = |output: &Output| {
            !output.sums_items && output.length * output.element.bytes() == view.volume() * element.bytes()
        };
        view.is_dense() && self.outputs.iter().any(has_same_size)
    }

    fn is_overwritten(&self, input: usize, arrays: &[u64]) -> bool {
        self.may_be_overwritten(&self.inputs[input]) && arrays[self.inputs.len()..].contains(&arrays[input])
    }
}

/// The scratch for a copy of one item of an input.
fn copy_bytes(input: &Input) -> usize {
    (input.view.volume() * input.element.bytes()).next_multiple_of(ALIGNMENT)
}

/// The count of partial sums that a call on `items` items keeps: one for each binary digit of that count.
fn sum_levels(items: usize) -> usize {
    items.ilog2() as usize + 1
}

/// Some consecutive items of a call.
struct Slice<'a> {
    program: &'a Program,
    memory: Memory<'a>,
    items: Range<usize>,
    /// The address of the slice's first element in each input.
    inputs: Vec<u64>,
}

impl Slice<'_> {
    fn run_scope<E: Engine>(&self, engine: &mut E, scope: Scope) -> Result<(), E::Error> {
        self.program.steps_of(scope).try_for_each(|step| self.run(engine, step))
    }

    fn run<E: Engine>(&self, engine: &mut E, step: &Step) -> Result<(), E::Error> {
        match *step {
            Step::Map { kernel, ref sources, destination, .. } => {
                let code = &self.program.kernels[kernel];
                let mut arguments =
                    vec![(self.items.len() * code.length) as u64, self.destination(destination)];
                arguments.extend(sources.iter().map(|&source| self.argument(source)));
                engine.launch(kernel, &arguments)
            }
            Step::WholeItems { kernel, ref arguments } => {
                let values = arguments.iter().map(|&argument| match argument {
                    Argument::Source(source) => self.argument(source),
                    Argument::Destination(destination) => self.destination(destination),
                });
                engine.launch(
                    kernel,
                    &Vec::from_iter([self.items.len() as u64, self.memory.table].into_iter().chain(values)),
                )
            }
            Step::Transform { index, output } => {
                let input = self.program.transforms[index].input.map_or(0, |input| self.stored(input));
                let addresses = InOut::new(input, self.stored(output));
                engine.transform(index, addresses, self.items.len(), &|source| self.argument(source))
            }
            Step::SumItems { kernel, items, output, partial_sums_offset } => {
                let offset =
                    self.program.call_node_bytes + sum_levels(self.memory.items) * partial_sums_offset;
                let mut sum = PairwiseSum {
                    engine,
                    kernel,
                    length: self.program.kernels[kernel].length,
                    bytes: self.program.kernels[kernel].bytes,
                    partial_sums: self.memory.call_scratch + offset as u64,
                };
                sum.add_items(self.stored(items), self.items.clone())?;
                if self.items.end == self.memory.items {
                    sum.finish(self.items.end, self.output(output))
                } else {
                    Ok(())
                }
            }
        }
    }

    fn argument(&self, source: Source) -> u64 {
        match source {
            Source::Stored(id) => self.stored(id),
            Source::Input(index) => self.inputs[index],
            Source::Constant(index) => self.memory.constants[index][0],
            Source::Parameter { index, part } => self.memory.constants[index][part],
            Source::NonFiniteFlag => self.address(Place::Scratch(Scope::Call, self.program.flag_offset)),
        }
    }

    fn destination(&self, destination: Destination) -> u64 {
        match destination {
            Destination::Stored(id) => self.stored(id),
            Destination::Output(index) => self.address(Place::Output(index)),
            Destination::NonFiniteFlag => self.argument(Source::NonFiniteFlag),
        }
    }

    fn output(&self, index: usize) -> u64 {
        self.memory.arrays[self.program.inputs.len() + index]
    }

    fn stored(&self, id: NodeId) -> u64 {
        self.address(self.program.places[&id])
    }

    fn address(&self, place: Place) -> u64 {
        match place {
            Place::Input(index) => self.inputs[index],
            Place::Output(index) => {
                let Output { element, length, .. } = self.program.outputs[index];
                self.output(index).wrapping_add((self.items.start * length * element.bytes()) as u64)
            }
            Place::Scratch(Scope::Constants, offset) => self.memory.derived + offset as u64,
            Place::Scratch(Scope::Call, offset) => self.memory.call_scratch + offset as u64,
            Place::Scratch(Scope::Item, offset) => {
                self.memory.slice_scratch + (offset * self.items.len()) as u64
            }
        }
    }
}

/// Sums items in one binary tree, however they are divided into slices. It works as a binary counter does: while digit
/// k of the count of items so far is 1, partial sum k holds the 2^k items that the digit stands for.
struct PairwiseSum<'a, E> {
    engine: &'a mut E,
    /// The index of the accumulation kernel.
    kernel: usize,
    /// The count of an item's elements, and their size.
    length: usize,
    bytes: usize,
    partial_sums: u64,
}

impl<E: Engine> PairwiseSum<'_, E> {
    /// Adds the items with these indices, which are at `start` and are overwritten.
    fn add_items(&mut self, start: u64, items: Range<usize>) -> Result<(), E::Error> {
        let mut first = items.start;
        while first < items.end {
            // This is the largest subtree that starts at the first item and lies within the slice.
            let height = first.trailing_zeros().min((items.end - first).ilog2());
            let root = start + ((first - items.start) * self.bytes) as u64;
            for level in 0..height {
                let sibling = root + (self.bytes << level) as u64;
                self.add(root, sibling, 1 << (height - level - 1), 2 << level)?;
            }
            let carries = (first >> height).trailing_ones();
            for level in height..height + carries {
                self.add(root, self.partial_sum(level), 1, 0)?;
            }
            self.engine.copy(InOut::new(root, self.partial_sum(height + carries)), self.bytes)?;
            first += 1 << height;
        }
        Ok(())
    }

    /// Writes the sum of all `count` items to `output`.
    fn finish(&mut self, count: usize, output: u64) -> Result<(), E::Error> {
        let lowest = count.trailing_zeros();
        let total = self.partial_sum(lowest);
        for level in (lowest + 1..=count.ilog2()).filter(|level| count >> level & 1 == 1) {
            self.add(total, self.partial_sum(level), 1, 0)?;
        }
        self.engine.copy(InOut::new(total, output), self.bytes)
    }

    /// Adds `pairs` addends to as many sums. Consecutive pairs are `distance` items apart.
    fn add(&mut self, sum: u64, addend: u64, pairs: usize, distance: usize) -> Result<(), E::Error> {
        self.engine.launch(self.kernel, &[(pairs * self.length) as u64, sum, addend, distance as u64])
    }

    fn partial_sum(&self, level: u32) -> u64 {
        self.partial_sums + u64::from(level) * self.bytes as u64
    }
}
