//! Generates the kernels of a pipeline in which each thread computes one element.

use crate::Precision;
use crate::graph::{
    Addressing, ArrayExpression, Binary, Call, Evaluator, Node, NodeId, Op, Position, Source, ThreadElement,
};
use crate::ir::{Affine, BlockShape, Builder, Int, Kernel, Predicate, Space};
use crate::planner::MapWork;

/// Threads per block.
pub(super) const THREADS: usize = 256;

/// A pipeline's kernel that is not a transform's. Its first argument is its count of elements. Each thread computes one
/// of those, unless the kernel has all the steps for whole items, which are then its elements. For a coarsened kernel,
/// all that one thread computes counts as one element.
pub struct MapKernel {
    /// The code.
    pub kernel: Kernel,
    /// The functions that the code has inlined.
    pub calls: Vec<Call>,
    /// The count of elements for an item.
    pub length: usize,
    /// The size of what it writes for an item.
    pub bytes: usize,
    /// The count of elements that a block computes.
    elements_per_block: usize,
    /// The most blocks in a launch. Each then loops over its share of the elements.
    pub(super) max_blocks: usize,
    pub(super) description: String,
    expression: Option<ArrayExpression>,
    /// The stored nodes of which each thread reads only the element with its own index.
    pub(super) read_elementwise: Vec<NodeId>,
}

impl MapKernel {
    /// The count of blocks in a launch for that many elements.
    pub fn blocks(&self, elements: usize) -> usize {
        elements.div_ceil(self.elements_per_block).min(self.max_blocks)
    }

    /// The kernel that writes an expression's result. Its further arguments are the destination and the expression's
    /// sources.
    pub(super) fn of(expression: &ArrayExpression) -> Self {
        let node = expression.result();
        let (mut code, index, is_in_bounds) = start_kernel(node.element.precision());
        let destination = code.pointer_parameter(Space::Global);
        // The kernel's result may overwrite a stored node.
        let bindings = expression.declare(&mut code, Space::Global);
        let pointer = code.advance(destination, index, node.element.bytes());
        let (item, linear) = code.div_rem(index, node.volume());
        let linear = Affine::of(&code, linear);
        let position = Position::from_linear(&mut code, linear.clone(), &node.dimensions);
        let own = ThreadElement { index, linear, item_length: node.volume() };
        let mut evaluator =
            Evaluator::new(expression, &bindings, &mut code, item, Addressing::Elementwise(own));
        let value = evaluator.value(expression.root(), &position);
        let Evaluator { accesses, calls, .. } = evaluator;

        node.element.store(&mut code, pointer, value, is_in_bounds);
        let is_read_elementwise =
            |id| accesses.iter().all(|access| access.array != id || access.is_own_element);
        let read_elementwise = expression.enumerate().filter_map(|(id, node)| match node.op {
            Op::Array { source: Source::Stored(stored), .. } if is_read_elementwise(id) => Some(stored),
            _ => None,
        });
        let names = expression.operation_names();
        let description = if names.is_empty() { "Copy".to_owned() } else { names.join(", ") };
        Self {
            calls,
            expression: Some(expression.clone()),
            read_elementwise: read_elementwise.collect(),
            ..Self::writing(node, code.finish("warpfft_pipeline".to_owned()), description)
        }
    }

    /// The kernel that adds items of `node` to others, in place. Its further arguments are the first sum, the first
    /// addend, and the distance between consecutive ones, counted in items.
    pub(super) fn accumulation(node: &Node) -> Self {
        let element = node.element;
        let (mut code, index, is_in_bounds) = start_kernel(element.precision());
        let starts = code.pointer_parameters::<2>(Space::Global);
        let distance = code.int_parameter();
        let (pair, linear) = code.div_rem(index, node.volume());
        let array = code.int_mul(pair, distance);
        let offset = code.mul_const_add(array, node.volume(), linear);
        let [sum, addend] = starts.map(|start| code.advance(start, offset, element.bytes()));
        let [first, second] = [sum, addend].map(|pointer| element.load(&mut code, pointer));
        let total = Binary::Add.emit(&mut code, first, second);
        element.store(&mut code, sum, total, is_in_bounds);
        Self::writing(node, code.finish("warpfft_accumulate".to_owned()), "SumItems".to_owned())
    }

    /// The kernel that has all the steps for `items_per_block` items in each block.
    pub(super) fn of_whole_items(kernel: Kernel, items_per_block: usize, description: String) -> Self {
        Self {
            kernel,
            calls: Vec::new(),
            length: 1,
            bytes: 0,
            elements_per_block: items_per_block,
            max_blocks: usize::MAX,
            description,
            expression: None,
            read_elementwise: Vec::new(),
        }
    }

    fn writing(node: &Node, kernel: Kernel, description: String) -> Self {
        let length = node.volume();
        Self {
            kernel,
            calls: Vec::new(),
            length,
            bytes: length * node.element.bytes(),
            elements_per_block: THREADS,
            max_blocks: usize::MAX,
            description: format!("{description} into {length} values"),
            expression: None,
            read_elementwise: Vec::new(),
        }
    }

    /// The expression of a kernel that [`Self::of`] has made.
    pub(super) fn expression(&self) -> &ArrayExpression {
        self.expression.as_ref().expect("the kernel computes an expression")
    }

    /// What the kernel does for one item, given which of its sources are in global memory and whether its result is.
    pub(super) fn work(&self, is_global: impl Fn(Source) -> bool, writes_global: bool) -> MapWork {
        let item_bytes = |node: &Node| match node.op {
            Op::Array { source, ref view } if is_global(source) => {
                view.volume().min(view.distance) * node.element.bytes()
            }
            _ => 0,
        };
        let read_bytes: usize = self.expression().nodes.iter().map(item_bytes).sum();
        let loaded_bytes = self.kernel.loaded_bytes();
        MapWork {
            elements: self.length,
            instructions: self.kernel.arithmetic_instructions() + self.kernel.memory_instructions(),
            words: (loaded_bytes + self.bytes / self.length).div_ceil(size_of::<u32>()),
            global_bytes: read_bytes.min(self.length * loaded_bytes)
                + if writes_global { self.bytes } else { 0 },
        }
    }
}

/// Starts a kernel whose first argument is its count of elements. Gives the thread's element, and whether that exists.
pub(super) fn start_kernel(precision: Precision) -> (Builder, Int, Predicate) {
    let mut code = builder(precision);
    let count = code.int_parameter();
    let block = code.block();
    let (index, is_in_bounds) = thread_index(&mut code, block, count);
    (code, index, is_in_bounds)
}

pub(super) fn builder(precision: Precision) -> Builder {
    Builder::new(precision, BlockShape { threads: THREADS, shared_bytes: 0, resident_blocks: 1 })
}

/// The index of the thread's element if the thread is in that block, and whether it is below `count`.
pub(super) fn thread_index(code: &mut Builder, block: Int, count: Int) -> (Int, Predicate) {
    let thread = code.thread();
    let index = code.mul_const_add(block, THREADS, thread);
    code.clamp_index(index, count)
}
