//! The one cache of the process. It holds compiled kernels, twiddle tables and the plans of one-call functions, within
//! a budget of bytes, and evicts the least recently used first.
//!
//! Values are shared, so an evicted one lives on for as long as a plan uses it.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, LazyLock, Mutex};

use lru::{DefaultHasher, LruCache};

use super::lock;
use crate::Result;

const DEFAULT_BUDGET: usize = 512 << 20;

/// What an entry is taken to hold in addition to the bytes that it reports.
const ENTRY_OVERHEAD_BYTES: usize = 16 << 10;

/// Bounds the count of loaded modules, whose cost in the driver is not known.
const MAX_ENTRIES: usize = 4096;

/// The cache that every plan shares.
pub static SHARED: LazyLock<Cache> = LazyLock::new(|| Cache::new(DEFAULT_BUDGET));

/// Anything that can identify a cached value. Keys of different types never match.
pub(crate) trait Key: Any + Clone + Eq + Hash + Send {}

impl<T: Any + Clone + Eq + Hash + Send> Key for T {}

/// The hash of a key, under which its entry is stored. Of two keys with one hash, the later replaces the earlier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct KeyHash(u64);

/// Values of any type, by keys of any type.
pub struct Cache {
    hasher: DefaultHasher,
    contents: Mutex<Contents>,
}

struct Contents {
    budget: usize,
    /// The sum of the entries' bytes.
    bytes: usize,
    entries: LruCache<KeyHash, Entry>,
}

struct Entry {
    key: Box<dyn Any + Send>,
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

/// How full the cache is.
pub struct CacheUsage {
    /// The bytes that the entries hold. What two entries share is counted twice.
    pub bytes: usize,
    /// The most bytes that the entries may hold.
    pub budget: usize,
}

impl Cache {
    fn new(budget: usize) -> Self {
        let contents = Contents { budget, bytes: 0, entries: LruCache::unbounded() };
        Self { hasher: DefaultHasher::default(), contents: Mutex::new(contents) }
    }

    /// How full the cache is.
    pub fn usage(&self) -> CacheUsage {
        let contents = lock(&self.contents);
        CacheUsage { bytes: contents.bytes, budget: contents.budget }
    }

    /// Sets the budget, and evicts at once what no longer fits.
    pub fn set_budget(&self, bytes: usize) {
        self.update(|contents| {
            contents.budget = bytes;
            None
        });
    }

    pub(crate) fn clear(&self) {
        let mut contents = lock(&self.contents);
        let entries = std::mem::replace(&mut contents.entries, LruCache::unbounded());
        contents.bytes = 0;
        drop(contents);
        drop(entries);
    }

    pub(crate) fn hash<K: Key>(&self, key: &K) -> KeyHash {
        KeyHash(self.hasher.hash_one((TypeId::of::<K>(), key)))
    }

    pub(crate) fn contains<K: Key>(&self, key: &K) -> bool {
        let hash = self.hash(key);
        lock(&self.contents).entries.peek(&hash).is_some_and(|entry| entry.key.downcast_ref() == Some(key))
    }

    /// The value for `key`, which becomes the most recently used.
    pub(crate) fn get<K: Key, V: Any + Send + Sync>(&self, key: &K) -> Option<Arc<V>> {
        let hash = self.hash(key);
        let mut contents = lock(&self.contents);
        let entry = contents.entries.get(&hash).filter(|entry| entry.key.downcast_ref() == Some(key))?;
        Arc::clone(&entry.value).downcast().ok()
    }

    /// Adds a value that holds `bytes`, in place of any other for `key`.
    pub(crate) fn insert<K: Key, V: Any + Send + Sync>(&self, key: &K, value: &Arc<V>, bytes: usize) {
        let hash = self.hash(key);
        let value = Arc::clone(value);
        let entry = Entry { key: Box::new(key.clone()), value, bytes: ENTRY_OVERHEAD_BYTES + bytes };
        self.update(|contents| {
            let replaced = contents.remove(hash);
            contents.add(hash, entry).or(replaced)
        });
    }

    /// The value for `key`. On a miss, `make` gives the value and the bytes that it holds.
    pub(crate) fn get_or_insert<K: Key, V: Any + Send + Sync>(
        &self,
        key: &K,
        make: impl FnOnce() -> Result<(V, usize)>,
    ) -> Result<Arc<V>> {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let (value, bytes) = make()?;
        let value = Arc::new(value);
        self.insert(key, &value, bytes);
        Ok(value)
    }

    /// Notes that `value`, if it is still the one under `hash`, now holds `bytes`.
    pub(crate) fn resize<V>(&self, hash: KeyHash, value: &V, bytes: usize) {
        self.update(|contents| {
            contents.entries.peek(&hash).filter(|entry| std::ptr::addr_eq(&*entry.value, value))?;
            let entry = contents.remove(hash)?;
            contents.add(hash, Entry { bytes: ENTRY_OVERHEAD_BYTES + bytes, ..entry })
        });
    }

    /// Applies `change`, and evicts what no longer fits. Entries are dropped after the lock, since that can be slow.
    fn update(&self, change: impl FnOnce(&mut Contents) -> Option<Entry>) {
        let mut contents = lock(&self.contents);
        let mut removed = Vec::from_iter(change(&mut contents));
        while (contents.bytes > contents.budget || contents.entries.len() > MAX_ENTRIES)
            && let Some((_, entry)) = contents.entries.pop_lru()
        {
            contents.bytes -= entry.bytes;
            removed.push(entry);
        }
        drop(contents);
    }
}

impl Contents {
    /// Gives the entry back if it exceeds the budget by itself, so that it evicts no other.
    fn add(&mut self, hash: KeyHash, entry: Entry) -> Option<Entry> {
        if entry.bytes > self.budget {
            return Some(entry);
        }
        self.bytes += entry.bytes;
        self.entries.put(hash, entry)
    }

    fn remove(&mut self, hash: KeyHash) -> Option<Entry> {
        self.entries.pop(&hash).inspect(|entry| self.bytes -= entry.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET_FOR_TWO: usize = 5 * ENTRY_OVERHEAD_BYTES / 2;

    fn cached_keys(cache: &Cache) -> Vec<u32> {
        (0..10).filter(|key| cache.contains(key)).collect()
    }

    fn touch(cache: &Cache, key: u32, bytes: usize) -> Arc<u32> {
        cache.get_or_insert(&key, || Ok((key, bytes))).unwrap()
    }

    #[test]
    fn the_least_recently_used_entry_is_evicted_when_the_budget_is_spent() {
        let cache = Cache::new(BUDGET_FOR_TWO);
        for key in [1, 2, 1, 3] {
            touch(&cache, key, 0);
        }
        assert_eq!(cached_keys(&cache), [1, 3]);
    }

    #[test]
    fn an_entry_over_the_budget_is_not_kept_and_evicts_no_other() {
        let cache = Cache::new(BUDGET_FOR_TWO);
        let first = touch(&cache, 1, 0);
        touch(&cache, 2, 0);
        touch(&cache, 3, BUDGET_FOR_TWO);
        assert_eq!(cached_keys(&cache), [1, 2]);

        cache.resize(cache.hash(&1u32), &*first, BUDGET_FOR_TWO);
        assert_eq!(cached_keys(&cache), [2]);
        assert_eq!(cache.usage().bytes, ENTRY_OVERHEAD_BYTES);
    }

    #[test]
    fn equal_keys_of_different_types_do_not_match() {
        let cache = Cache::new(DEFAULT_BUDGET);
        touch(&cache, 1, 0);
        assert!(!cache.contains(&1i32));
    }
}
