#![no_main]

deltacheck_fuzz_targets::fuzz!(CASE_TEXT);
