//! A table that a short fragment can fill without allocating.

/// Values by index, each `None` until it is set. The first `N` are stored inline.
pub(super) struct SmallTable<T, const N: usize> {
    inline: [Option<T>; N],
    rest: Vec<Option<T>>,
}

impl<T, const N: usize> SmallTable<T, N> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            inline: [const { None }; N],
            rest: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &Option<T> {
        if index < N {
            &self.inline[index]
        } else {
            self.rest.get(index - N).unwrap_or(&None)
        }
    }

    #[inline]
    pub(super) fn entry(&mut self, index: usize) -> &mut Option<T> {
        if index < N {
            &mut self.inline[index]
        } else {
            self.heap_entry(index - N)
        }
    }

    #[inline(never)]
    fn heap_entry(&mut self, index: usize) -> &mut Option<T> {
        if self.rest.len() <= index {
            self.rest.resize_with(index + 1, || None);
        }
        &mut self.rest[index]
    }
}
