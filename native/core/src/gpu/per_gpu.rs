//! Something that a plan has for each GPU that it has met.

use std::sync::{Arc, Mutex};

use super::Gpu;
use crate::threads::lock;

pub(crate) struct PerGpu<T>(Mutex<Vec<Option<Arc<T>>>>);

impl<T> Default for PerGpu<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: From<&'static Gpu>> PerGpu<T> {
    pub fn on(&self, gpu: &'static Gpu) -> Arc<T> {
        let mut each = lock(&self.0);
        let count = each.len().max(gpu.index + 1);
        each.resize(count, None);
        Arc::clone(each[gpu.index].get_or_insert_with(|| Arc::new(gpu.into())))
    }

    pub fn sum(&self, measure: impl Fn(&T) -> usize) -> usize {
        lock(&self.0).iter().flatten().map(|each| measure(each)).sum()
    }
}
