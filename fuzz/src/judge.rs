//! Replays inputs for `deltacheck fuzz`, on parsers that the command does not link.

mod no_fuzzer;

fn main() -> std::io::Result<()> {
    deltacheck_fuzz::serve::<deltacheck_fuzz_targets::Subject>()
}
