#![no_main]

deltacheck_fuzz_targets::fuzz!(LAST_CHECKPOINT);
