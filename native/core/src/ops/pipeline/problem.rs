//! What the CPU and GPU forms of a pipeline share.

use warpfft_kernels::pipeline::{ConstantUse, Program, TransformStep};
use warpfft_kernels::{Axis, Direction, Domain, Fusion, Problem, TransformKind, View};

use crate::Result;
use crate::plan::{Arguments, Constant, ConstantValues};

pub(super) struct PipelineProblem {
    pub program: Program,
    /// One for each of the program's transforms.
    pub transforms: Vec<ScaledTransform>,
}

pub(super) struct ScaledTransform {
    pub problem: Problem,
    /// The factor on every output.
    pub scale: f64,
}

impl PipelineProblem {
    pub fn new(program: Program) -> Self {
        Self { transforms: program.transforms.iter().map(ScaledTransform::new).collect(), program }
    }

    /// One item's working set: its scratch, or the largest array that a transform reads or writes if that is larger.
    pub fn working_set_bytes(&self) -> usize {
        let transformed = self.transforms.iter().map(|transform| transform.problem.item_bytes().max());
        transformed.fold(self.program.item_bytes, usize::max)
    }

    /// The most items in a slice that keeps about `target_bytes` in the cache, or that is one item.
    pub fn slice_items(&self, target_bytes: usize) -> usize {
        (target_bytes / self.working_set_bytes().max(1)).clamp(1, self.program.max_slice_items())
    }

    /// The [constants of a call](warpfft_kernels::pipeline::Memory::constants), where `address_of` locates an array.
    pub fn constant_arguments(
        &self,
        arguments: &Arguments,
        address_of: impl Fn(&Constant) -> Result<u64>,
    ) -> Result<Vec<[u64; 2]>> {
        let none = ConstantValues::default();
        let values = arguments.constants.as_deref().unwrap_or(&none);
        let count = self.program.constants.iter().map(|used| used.index + 1).fold(0, usize::max);
        let mut words = vec![[0; 2]; count];
        for &ConstantUse { index, element, length, is_parameter } in &self.program.constants {
            let constant = values.get(index, length * element.bytes())?;
            if is_parameter {
                for (word, part) in
                    words[index].iter_mut().zip(constant.on_host()?.chunks(element.scalar_bytes()))
                {
                    bytemuck::bytes_of_mut(word)[..part.len()].copy_from_slice(part);
                }
            } else {
                words[index][0] = address_of(constant)?;
            }
        }
        Ok(words)
    }
}

impl ScaledTransform {
    /// The transform with the default norm, which scales the inverse.
    fn new(step: &TransformStep) -> Self {
        let TransformStep { transform, precision, dimensions, .. } = step;
        let axes =
            Vec::from_iter(transform.axes.iter().map(|&index| Axis { index, length: dimensions[index] }));
        let mut bin_dimensions = dimensions.clone();
        if let (TransformKind::Fourier(Domain::Real, _), Some(last)) = (transform.forward, axes.last()) {
            bin_dimensions[last.index] = last.length / 2 + 1;
        }
        let forward = Problem {
            kind: transform.forward,
            precision: *precision,
            axes,
            input: View::dense(dimensions),
            output: View::dense(&bin_dimensions),
            fusion: Fusion::default(),
        };
        if !transform.is_inverse {
            return Self { problem: forward, scale: 1.0 };
        }
        let period: f64 = forward.axes.iter().map(|axis| forward.kind.period(axis.length) as f64).product();
        let kind = match forward.kind {
            TransformKind::Fourier(domain, _) => TransformKind::Fourier(domain, Direction::Inverse),
            TransformKind::Trigonometric(trigonometric) => {
                TransformKind::Trigonometric(trigonometric.inverse())
            }
        };
        let problem = Problem { kind, input: forward.output, output: forward.input, ..forward };
        Self { problem, scale: period.recip() }
    }
}
