//! What the CPU and GPU forms of a pipeline share.

use std::sync::Arc;

use warpfft_kernels::graph::{Graph, NodeId};
use warpfft_kernels::pipeline::{ConstantUse, Program};

use crate::Result;
use crate::plan::{Arguments, Constant, ConstantValues};

pub(super) struct PipelineProblem {
    pub graph: Graph,
    pub outputs: Vec<NodeId>,
    /// The unfused program, which the CPU runs. That of a GPU has the same arrays and constants.
    pub program: Program,
    /// The constants of a pipeline that has its own. Otherwise each call brings them.
    pub constants: Option<Arc<ConstantValues>>,
}

impl PipelineProblem {
    /// The values that a call's constants have.
    pub fn constant_values<'a>(&'a self, arguments: &'a Arguments) -> Option<&'a ConstantValues> {
        self.constants.as_deref().or(arguments.constants.as_deref())
    }

    /// The size of the pipeline's own constants.
    pub fn own_constant_bytes(&self) -> usize {
        let constants = self.program.constants.iter().filter(|_| self.constants.is_some());
        constants.map(|used| used.length * used.element.bytes()).sum()
    }

    /// The [constants of a call](warpfft_kernels::pipeline::Memory::constants), where `address_of` locates an array.
    pub fn constant_arguments(
        &self,
        arguments: &Arguments,
        address_of: impl Fn(&Constant) -> Result<u64>,
    ) -> Result<Vec<[u64; 2]>> {
        let none = ConstantValues::default();
        let values = self.constant_values(arguments).unwrap_or(&none);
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
