#![no_main]

use deltacheck_fuzz::{drive, targets};

libfuzzer_sys::fuzz_target!(|input: &[u8]| drive(targets::STATISTICS, input));
