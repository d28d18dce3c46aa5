#![no_main]

deltacheck_fuzz_targets::fuzz!(MUTATED_LOG);
