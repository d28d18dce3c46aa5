#![no_main]

libfuzzer_sys::fuzz_target!(|commit: &[u8]| {
    deltacheck_delta_rs::fuzz::commit_json(commit);
});
