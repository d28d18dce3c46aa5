#![no_main]

deltacheck_fuzz_targets::fuzz!(DELETION_VECTOR);
