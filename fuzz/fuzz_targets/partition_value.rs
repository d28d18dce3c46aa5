#![no_main]

deltacheck_fuzz_targets::fuzz!(PARTITION_VALUE);
