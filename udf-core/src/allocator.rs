//! An allocator for functions that make a few short-lived strings and vectors for each row.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The sizes that small requests are rounded up to. A `String` that grows within one does not move.
const SIZES: [usize; 3] = [64, 128, 256];
const ALIGNMENT: usize = 16;
/// How many freed blocks of each size a thread keeps: 28 kB in all.
const KEPT_BLOCKS: usize = 64;

/// The system's allocator, with a few freed small blocks kept on each thread for its next requests.
///
/// The feature `allocator` makes it the global allocator. To use one of your own, leave that off.
pub struct Allocator;

/// Freed blocks of one size, each of which starts with the address of the next.
struct FreeList {
    first: Cell<*mut u8>,
    /// How many more blocks it takes: none until the thread has opened it, and none once the thread ends.
    space: Cell<usize>,
}

struct Lists {
    by_size: [FreeList; SIZES.len()],
    is_opened: Cell<bool>,
    allocations: Cell<u64>,
}

/// Frees a thread's blocks as it ends. `LISTS` has no destructor itself, which makes it quicker to reach.
struct Closer;

thread_local! {
    static LISTS: Lists = const {
        Lists {
            by_size: [const { FreeList { first: Cell::new(ptr::null_mut()), space: Cell::new(0) } }; SIZES.len()],
            is_opened: Cell::new(false),
            allocations: Cell::new(0),
        }
    };
    static CLOSER: Closer = const { Closer };
}

/// How many blocks this thread has asked [`Allocator`] for.
pub(crate) fn allocations() -> u64 {
    LISTS.with(|lists| lists.allocations.get())
}

impl Lists {
    #[inline(always)]
    fn count_allocation(&self) {
        self.allocations.set(self.allocations.get() + 1);
    }
}

impl FreeList {
    #[inline(always)]
    fn pop(&self) -> Option<*mut u8> {
        let block = Some(self.first.get()).filter(|block| !block.is_null())?;
        // SAFETY: `push` wrote an address at the start of each block in the list.
        self.first.set(unsafe { block.cast::<*mut u8>().read() });
        self.space.set(self.space.get() + 1);
        Some(block)
    }

    /// Returns false if there is no space.
    ///
    /// # Safety
    /// `block` is an unused block of this list's size.
    #[inline(always)]
    unsafe fn push(&self, block: *mut u8) -> bool {
        let Some(space) = self.space.get().checked_sub(1) else { return false };
        // SAFETY: the caller's promise; every block is large and aligned enough for an address.
        unsafe { block.cast::<*mut u8>().write(self.first.replace(block)) };
        self.space.set(space);
        true
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        LISTS.with(|lists| {
            for (class, list) in lists.by_size.iter().enumerate() {
                while let Some(block) = list.pop() {
                    // SAFETY: the block came from the system with this layout.
                    unsafe { System.dealloc(block, block_layout(class)) };
                }
                list.space.set(0);
            }
        });
    }
}

/// The place in `SIZES` of the blocks that serve `layout`.
#[inline(always)]
fn class_of(size: usize, alignment: usize) -> Option<usize> {
    let class = usize::from(size > SIZES[0]) + usize::from(size > SIZES[1]);
    (size <= SIZES[2] && alignment <= ALIGNMENT).then_some(class)
}

#[inline(always)]
fn block_layout(class: usize) -> Layout {
    // SAFETY: the alignment is a power of two, and the sizes are small.
    unsafe { Layout::from_size_align_unchecked(SIZES[class], ALIGNMENT) }
}

/// Frees a block for which the thread has no space, and lets a new thread keep the next ones.
///
/// # Safety
/// `block` is an unused block of the size `SIZES[class]`.
#[inline(never)]
unsafe fn release(block: *mut u8, class: usize) {
    // SAFETY: the caller's promise.
    unsafe { System.dealloc(block, block_layout(class)) };
    LISTS.with(|lists| {
        // Reaching `CLOSER` registers its destructor, which may itself allocate.
        if !lists.is_opened.replace(true) && CLOSER.try_with(|_| ()).is_ok() {
            lists.by_size.iter().for_each(|list| list.space.set(KEPT_BLOCKS));
        }
    });
}

// SAFETY: a request's size and alignment alone decide the layout that the system is asked for, so a
// block is always freed with the layout that it was made with, on whichever thread.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let class = class_of(layout.size(), layout.align());
        let kept = LISTS.with(|lists| {
            lists.count_allocation();
            lists.by_size[class?].pop()
        });
        // SAFETY: neither layout is empty.
        kept.unwrap_or_else(|| unsafe { System.alloc(class.map_or(layout, block_layout)) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, and a block that is not null has the size asked for.
        unsafe {
            if class_of(layout.size(), layout.align()).is_none() {
                LISTS.with(Lists::count_allocation);
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise that `alloc` made the block for `layout`.
        unsafe {
            let Some(class) = class_of(layout.size(), layout.align()) else {
                return System.dealloc(block, layout);
            };
            if !LISTS.with(|lists| lists.by_size[class].push(block)) {
                release(block, class);
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises, which make the new layout valid. Both blocks hold the bytes copied.
        unsafe {
            match [layout.size(), size].map(|size| class_of(size, layout.align())) {
                [None, None] => System.realloc(block, layout, size),
                [old, new] if old == new => block,
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
