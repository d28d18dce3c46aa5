#![no_main]

deltacheck_fuzz_targets::fuzz!(WHOLE_CASE);
