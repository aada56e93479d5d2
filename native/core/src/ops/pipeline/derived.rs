//! The nodes that depend only on constants, which a device computes once for each value of those constants.

use std::sync::{Arc, Mutex, Weak};

use warpfft_kernels::pipeline::Program;

use crate::Result;
use crate::backend::lock;
use crate::plan::{Constant, ConstantValues};

/// A device's `Memory` with the derived nodes, for each value of the constants that is current or still in use.
pub(super) struct DerivedNodes<Memory> {
    /// The indices of the constants that the nodes depend on.
    constants: Vec<usize>,
    /// The size of the memory.
    bytes: usize,
    derivations: Mutex<Vec<Derivation<Memory>>>,
}

struct Derivation<Memory> {
    /// The value that each of the constants had.
    values: Vec<Weak<Constant>>,
    memory: Arc<Memory>,
}

impl<Memory> DerivedNodes<Memory> {
    pub fn new(program: &Program) -> Self {
        Self {
            constants: program.derivation_constants(),
            bytes: program.derived_bytes,
            derivations: Mutex::default(),
        }
    }

    /// The nodes for a call's constants, or `None` if the program has none. If those constants have changed, `derive`
    /// has to return new memory with the finished nodes, since earlier calls may still be reading the old.
    pub fn get(
        &self,
        constants: Option<&ConstantValues>,
        derive: impl FnOnce() -> Result<Memory>,
    ) -> Result<Option<Arc<Memory>>> {
        if self.bytes == 0 {
            return Ok(None);
        }
        let identity = |&index| constants.map_or_else(Weak::new, |values| values.identity(index));
        let values = Vec::from_iter(self.constants.iter().map(identity));
        let mut derivations = lock(&self.derivations);
        derivations.retain(|derivation| derivation.values.iter().all(|value| value.strong_count() > 0));
        let has_values = |derivation: &&Derivation<_>| {
            derivation.values.iter().zip(&values).all(|(old, new)| old.ptr_eq(new))
        };
        if let Some(derivation) = derivations.iter().find(has_values) {
            return Ok(Some(Arc::clone(&derivation.memory)));
        }
        let memory = Arc::new(derive()?);
        derivations.push(Derivation { values, memory: Arc::clone(&memory) });
        Ok(Some(memory))
    }
}
