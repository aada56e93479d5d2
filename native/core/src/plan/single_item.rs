//! The fast path for a call on one small item in host memory, for which the general checks would take as long as the
//! work.

use std::sync::Arc;

use super::Array;
use super::placement::Placement;

/// An operation's code for that path.
pub(crate) trait SingleItem: Send + Sync {
    /// Returns false, and does nothing, unless the arrays are valid and hold exactly one item.
    ///
    /// # Safety
    /// Each array is null, or valid for its length.
    unsafe fn run(&self, input: Array, output: Array) -> bool;
}

/// One action's fast path, which stays valid after its plan is freed. So a caller can use it without the atomic
/// operations that would keep the plan alive. It holds only the tables of one short row.
pub struct DetachedItem {
    pub(super) item: Arc<dyn SingleItem>,
    pub(super) placement: Arc<Placement>,
}

impl DetachedItem {
    /// Returns false, and does nothing, unless the arrays are valid and hold exactly one item.
    ///
    /// # Safety
    /// Each array is null, or valid for its length.
    #[inline]
    pub unsafe fn run(&self, input: Array, output: Array) -> bool {
        self.placement.note_single_item_on_cpu();
        // SAFETY: passed on from the caller.
        unsafe { self.item.run(input, output) }
    }
}
