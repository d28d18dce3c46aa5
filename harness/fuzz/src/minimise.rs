//! Makes a failing input small, by taking pieces out of it.

use crate::archive::FILE_MARK;

/// Takes out files of an archive, then lines, then the items of lists, then runs of bytes, for as long as the input
/// `still_fails`. It ends early once that gives `None`.
pub fn minimise(input: &[u8], mut still_fails: impl FnMut(&[u8]) -> Option<bool>) -> Vec<u8> {
    let mut smallest = input.to_vec();
    loop {
        let before = smallest.len();
        for separator in [FILE_MARK, b"\n", b",", b""] {
            if take_out(&mut smallest, separator, &mut still_fails).is_none() {
                return smallest;
            }
        }
        if smallest.len() == before {
            return smallest;
        }
    }
}

/// Tries runs of pieces, from half of them down to one. A piece starts with the separator.
fn take_out(input: &mut Vec<u8>, separator: &[u8], still_fails: &mut impl FnMut(&[u8]) -> Option<bool>) -> Option<()> {
    let starts = |input: &[u8]| -> Vec<usize> {
        (0..input.len()).filter(|at| *at == 0 || input[*at..].starts_with(separator)).collect()
    };
    let mut pieces = starts(input);
    let mut run = pieces.len().div_ceil(2);
    while run > 0 {
        let mut first = 0;
        while first < pieces.len() {
            let end = pieces.get(first + run).copied().unwrap_or(input.len());
            let candidate = [&input[..pieces[first]], &input[end..]].concat();
            if still_fails(&candidate)? {
                *input = candidate;
                pieces = starts(input);
            } else {
                first += run;
            }
        }
        run /= 2;
    }
    Some(())
}
