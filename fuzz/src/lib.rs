//! What the programs of the targets share.

use std::cell::Cell;

#[cfg(not(feature = "kernel-rs"))]
pub use deltacheck_delta_rs::parsers::DeltaRsParsers as Subject;
#[cfg(feature = "kernel-rs")]
pub use deltacheck_kernel_rs::KernelParsers as Subject;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes a program the fuzzer of the target with this name.
#[macro_export]
macro_rules! fuzz {
    ($target:ident) => {
        // As a constant, it links no other target's code, whose counters libFuzzer would scan after each input.
        const ORACLE: deltacheck_fuzz::Oracle =
            deltacheck_fuzz::Oracle::of::<$crate::Subject>(deltacheck_fuzz::targets::$target);

        libfuzzer_sys::fuzz_target!(|input: &[u8]| deltacheck_fuzz::drive(ORACLE, input, $crate::uncounted));
    };
}

// The linker puts all counters into one section, and marks its ends.
unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "\x01section$start$__DATA$__sancov_cntrs")]
    static mut __start___sancov_cntrs: [u8; 0];
    #[cfg_attr(target_vendor = "apple", link_name = "\x01section$end$__DATA$__sancov_cntrs")]
    static mut __stop___sancov_cntrs: [u8; 0];
}

/// Does `work`, and puts the counters back as they were. Our reader and writer use the same Parquet crate as the
/// parsers under test, and what they reach in it is no news.
pub fn uncounted(work: &mut dyn FnMut()) {
    thread_local!(static SAVED: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
    let start = (&raw mut __start___sancov_cntrs).cast::<u8>();
    let length = (&raw mut __stop___sancov_cntrs).addr() - start.addr();
    let mut saved = SAVED.take();
    saved.resize(length, 0);
    // SAFETY: both have `length` bytes. The counters are plain numbers, of which only libFuzzer makes anything.
    unsafe { start.copy_to_nonoverlapping(saved.as_mut_ptr(), length) };
    work();
    // SAFETY: as above.
    unsafe { start.copy_from_nonoverlapping(saved.as_ptr(), length) };
    SAVED.set(saved);
}
