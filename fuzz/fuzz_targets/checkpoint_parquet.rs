#![no_main]

deltacheck_fuzz_targets::fuzz!(CHECKPOINT_PARQUET);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    match deltacheck_fuzz::mutate_checkpoint(&data[..size], seed, libfuzzer_sys::fuzzer_mutate) {
        Some(file) if file.len() <= most => {
            data[..file.len()].copy_from_slice(&file);
            file.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});
