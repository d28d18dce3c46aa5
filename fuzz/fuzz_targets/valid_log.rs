#![no_main]

deltacheck_fuzz_targets::fuzz!(VALID_LOG);
