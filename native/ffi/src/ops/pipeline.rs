//! Pipelines. C# has checked each node's shape and type, and passes the graph as a flat array of nodes.

use std::ffi::c_void;

use interoptopus::{ffi_constant, ffi_function, ffi_type};
use warpfft_core::device::Buffer;
use warpfft_core::ops::Precision::{Double, Single};
use warpfft_core::ops::pipeline::{
    self, Binary, ElementType, Extent, Graph, NodeId, PadMode, Reduction, TransformNode, Unary, View,
};
use warpfft_core::plan::Constants;
use warpfft_core::{Error, Result};

use super::fft::{NativeFamily, NativeVariant};
use crate::choice::{Choice, NativeEnum, native_enum};
use crate::options::NativeOptions;
use crate::pointers::{borrow, free, into_handle, optional, slice, write_result};
use crate::status::{Status, guard};

/// The most inputs of a pipeline, and the most outputs.
#[ffi_constant]
pub const WARPFFT_MAX_PIPELINE_ARRAYS: i32 = 16;

const _: () = assert!(WARPFFT_MAX_PIPELINE_ARRAYS as usize == pipeline::MAX_ARRAYS);

/// Declares an enum of the bindings whose variants stand for those of the same names in `$value`.
macro_rules! mirrored_enum {
    ($(#[doc = $doc:literal])* $name:ident -> $value:ident { $($variant:ident),+ $(,)? }) => {
        native_enum! {
            $(#[doc = $doc])*
            $name("", "choice of a node") -> $value { $($variant => $value::$variant),+ }
        }
    };
}

mirrored_enum! {
    /// What a node does. Its values are, by its kind: Input: the offset, the distance, and each dimension's count and
    /// stride. Constant: its index and dimensions. Parameter: its index. Literal: the bits of both parts as doubles.
    /// Range: the count. Unary and Binary: the operation. Reshape: the dimensions. Transpose: the axes. Slice: the
    /// axis, start, count and step. Pad: the axis, the elements before, the count and the mode. Frames: the length and
    /// the hop. Concatenate: the axis. Transform: the family, the variant, 1 for an inverse, a real inverse's length,
    /// and the axes. Reduce: the reduction and the axes. Interpolate: the mode. OverlapAdd: the hop.
    NativeNodeKind -> NativeNodeKind {
        Input, Constant, Parameter, Literal, Range, Cast, Unary, Binary, Where, Reshape, Transpose, Slice, Pad, Frames,
        Concatenate, Transform, Reduce, SumItems, MatMul, Take, Interpolate, OverlapAdd,
    }
}

mirrored_enum! {
    /// An operation on one element.
    NativeUnary -> Unary {
        Negate, Abs, AbsSquared, Sqrt, Exp, Log, Log10, Sin, Cos, Floor, Real, Imaginary, Phase, Conjugate, Not,
    }
}

mirrored_enum! {
    /// An operation on two elements.
    NativeBinary -> Binary {
        Add, Subtract, Multiply, Divide, Remainder, Pow, Minimum, Maximum, FromParts, Polar, Less, LessOrEqual, Equal,
        And, Or,
    }
}

mirrored_enum! {
    /// What the elements along some axes are reduced to.
    NativeReduction -> Reduction { Sum, Mean, Max, Min, ArgMax, ArgMin }
}

mirrored_enum! {
    /// What lies beyond the ends of an axis.
    NativePadMode -> PadMode { Zero, Edge, Reflect, Symmetric, Wrap }
}

native_enum! {
    /// The type of a node's elements.
    NativeElement("", "element type") -> ElementType {
        Bool => ElementType::Bool,
        Byte => ElementType::Integer { bytes: 1, is_signed: false },
        SByte => ElementType::Integer { bytes: 1, is_signed: true },
        Short => ElementType::Integer { bytes: 2, is_signed: true },
        UShort => ElementType::Integer { bytes: 2, is_signed: false },
        Int => ElementType::INT,
        Half => ElementType::Half,
        Float => ElementType::Real(Single),
        Double => ElementType::Real(Double),
        ComplexF => ElementType::Complex(Single),
        Complex => ElementType::Complex(Double),
    }
}

/// One node of a pipeline. It takes the next words of its request: the indices of its operands, and then its values.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NativeNode {
    pub kind: Choice<NativeNodeKind>,
    pub element: Choice<NativeElement>,
    /// The count of operands, which are earlier nodes.
    pub operand_count: u32,
    /// The count of values.
    pub value_count: u32,
}

/// A graph, and the nodes that a call writes.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PipelineRequest {
    pub options: NativeOptions,
    /// The NativeNode of each node.
    pub nodes: *const c_void,
    /// The words of each node in turn, and then the index of each output.
    pub words: *const u64,
    /// The count of nodes.
    pub node_count: u32,
    /// The count of words.
    pub word_count: u32,
}

fn choice<E: NativeEnum>(word: usize) -> Result<E::Value> {
    Choice::<E>::from_index(word as u32).get()
}

fn malformed() -> Error {
    Error::argument("", "A node of the pipeline has the wrong operands or values.")
}

fn add_node(graph: &mut Graph, node: NativeNode, operands: &[NodeId], values: &[usize]) -> Result<NodeId> {
    use NativeNodeKind as Kind;
    let element = node.element.get()?;
    Ok(match (node.kind.get()?, operands, values) {
        (Kind::Input, [], &[offset, distance, ref extents @ ..]) => {
            let extents = extents.as_chunks().0.iter().map(|&[count, stride]| Extent { count, stride });
            graph.input(element, View { offset, distance, extents: extents.collect() })
        }
        (Kind::Constant, [], &[index, ref dimensions @ ..]) => graph.constant(index, element, dimensions),
        (Kind::Parameter, [], &[index]) => graph.parameter(index, element),
        (Kind::Literal, [], &[real, imaginary]) => {
            graph.literal(element, f64::from_bits(real as u64), f64::from_bits(imaginary as u64))
        }
        (Kind::Range, [], &[count]) => graph.range(count),
        (Kind::Cast, &[x], []) => graph.cast(x, element),
        (Kind::Unary, &[x], &[operation]) => graph.unary(choice::<NativeUnary>(operation)?, x),
        (Kind::Binary, &[a, b], &[operation]) => graph.binary(choice::<NativeBinary>(operation)?, a, b),
        (Kind::Where, &[condition, a, b], []) => graph.select(condition, a, b),
        (Kind::Reshape, &[x], dimensions) => graph.reshape(x, dimensions),
        (Kind::Transpose, &[x], axes) => graph.transpose(x, axes),
        (Kind::Slice, &[x], &[axis, start, count, step]) => {
            graph.slice(x, axis, start, count, step.cast_signed())
        }
        (Kind::Pad, &[x], &[axis, before, count, mode]) => {
            graph.pad(x, axis, before, count, choice::<NativePadMode>(mode)?)
        }
        (Kind::Frames, &[x], &[length, hop]) => graph.frames(x, length, hop),
        (Kind::Concatenate, [_, ..], &[axis]) => graph.concatenate(axis, operands),
        (Kind::Transform, &[x], &[family, variant, is_inverse, real_length, ref axes @ ..]) => {
            let family = choice::<NativeFamily>(family)?(choice::<NativeVariant>(variant)?);
            let transform =
                TransformNode { forward: family.forward(), is_inverse: is_inverse != 0, axes: axes.to_vec() };
            graph.transform(x, transform, real_length)
        }
        (Kind::Reduce, &[x], &[reduction, ref axes @ ..]) => {
            graph.reduce(choice::<NativeReduction>(reduction)?, x, axes)
        }
        (Kind::SumItems, &[x], []) => graph.sum_items(x),
        (Kind::MatMul, &[x, matrix], []) => graph.matmul(x, matrix),
        (Kind::Take, &[x, indices], []) => graph.take(x, indices),
        (Kind::Interpolate, &[x, positions], &[mode]) => {
            graph.interpolate(x, positions, choice::<NativePadMode>(mode)?)
        }
        (Kind::OverlapAdd, &[x], &[hop]) => graph.overlap_add(x, hop),
        _ => return Err(malformed()),
    })
}

/// Creates a plan with the action Forward. Each of its calls passes the constants.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_pipeline_create(
    request: *const PipelineRequest,
    plan: *mut *mut c_void,
) -> Status {
    let look_up = |ids: &[NodeId], indices: &[usize]| {
        indices.iter().map(|&index| ids.get(index).copied().ok_or_else(malformed)).collect::<Result<Vec<_>>>()
    };
    // SAFETY: the crate's rules. The library is built for 64-bit targets only.
    unsafe {
        write_result(plan, || {
            let request = borrow::<PipelineRequest>(request.cast())?;
            let mut words = slice(request.words.cast::<usize>(), request.word_count as usize)?;
            let mut graph = Graph::default();
            let mut ids = Vec::new();
            for &node in slice(request.nodes.cast::<NativeNode>(), request.node_count as usize)? {
                let mut next_words = |count: u32| words.split_off(..count as usize).ok_or_else(malformed);
                let operands = look_up(&ids, next_words(node.operand_count)?)?;
                ids.push(add_node(&mut graph, node, &operands, next_words(node.value_count)?)?);
            }
            pipeline::plan(&graph, &look_up(&ids, words)?, request.options.read()?).map(into_handle)
        })
    }
}

/// Creates a set of constants with the current values of another, or an empty one if that is null.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_constants_create(
    original: *const c_void,
    constants: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(constants, || {
            Ok(into_handle(optional::<Constants>(original).cloned().unwrap_or_default()))
        })
    }
}

/// Sets a constant to a copy of host memory.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_constants_set(
    constants: *const c_void,
    index: u32,
    value: *const c_void,
    bytes: u64,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        borrow::<Constants>(constants)?.set(index as usize, slice(value.cast(), bytes as usize)?)
    })
}

/// Sets a constant to a copy of a buffer, after the work queued so far.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_constants_set_buffer(
    constants: *const c_void,
    index: u32,
    buffer: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        borrow::<Constants>(constants)?.set_from_buffer(index as usize, borrow::<Buffer>(buffer)?)
    })
}

/// Frees a set of constants. Their memory on a GPU is freed after the queued work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_constants_free(constants: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Constants>(constants) }
}
