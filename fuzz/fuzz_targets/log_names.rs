#![no_main]

deltacheck_fuzz_targets::fuzz!(LOG_NAMES);
