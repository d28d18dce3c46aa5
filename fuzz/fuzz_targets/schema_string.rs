#![no_main]

deltacheck_fuzz_targets::fuzz!(SCHEMA_STRING);
