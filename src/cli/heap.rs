//! Puts glibc's heap on huge pages, where the system offers them. Faulting it in 4 KiB at a time would take a quarter
//! of a run. Only pages in use take memory.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use glibc::{prepare, prepare_thread};

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare() {}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare_thread() {}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::hint::black_box;

    use libc::{M_MMAP_THRESHOLD, M_TOP_PAD, M_TRIM_THRESHOLD, MADV_HUGEPAGE, madvise, malloc, mallopt, sbrk};

    const HUGE_PAGE: usize = 2 << 20;
    const RESERVED: i32 = 256 << 20;
    /// More than glibc starts with, so that the heap must grow.
    const FIRST_BLOCK: usize = 256 << 10;
    /// Each other thread has a heap of this size, at a multiple of it.
    const THREAD_HEAP: usize = 64 << 20;

    /// For the main thread, before any other starts.
    pub fn prepare() {
        // SAFETY: these calls only tune the allocator and take blocks from it. No pointer is read or written through.
        unsafe {
            mallopt(M_MMAP_THRESHOLD, 32 << 20);
            mallopt(M_TRIM_THRESHOLD, 2 * RESERVED);
            mallopt(M_TOP_PAD, RESERVED);
            let first = black_box(malloc(FIRST_BLOCK)) as usize;
            // A thread's heap is then writable as a whole from the start, as a huge page must be.
            mallopt(M_TOP_PAD, THREAD_HEAP as i32);
            let (free, end) = (first + FIRST_BLOCK, sbrk(0) as usize);
            // The allocator has already written its header to the page at `free`.
            let start = (free + 64).next_multiple_of(HUGE_PAGE);
            let is_reserved = first != 0 && end.checked_sub(start).is_some_and(|length| length <= RESERVED as usize);
            if is_reserved && advise(start, end) {
                // Skips the small pages before the first huge one.
                black_box(malloc(start - free));
            }
        }
    }

    pub fn prepare_thread() {
        let block = black_box(Box::new(0_u8));
        let address = &raw const *block as usize;
        advise(address.next_multiple_of(HUGE_PAGE), address.next_multiple_of(THREAD_HEAP));
    }

    fn advise(start: usize, end: usize) -> bool {
        // SAFETY: the advice changes no contents and no access, whatever lies in the range.
        unsafe { madvise(start as *mut _, end - start, MADV_HUGEPAGE) == 0 }
    }
}
