#![no_main]

deltacheck_fuzz_targets::fuzz!(COMMIT_JSON);
