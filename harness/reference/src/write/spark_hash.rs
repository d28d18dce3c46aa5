//! Spark's hash, by which the protocol deals actions into the parts of a checkpoint.

/// Murmur3 from the seed 42, except that each byte after the last whole word counts as a signed word of its own.
pub(super) fn spark_hash(texts: &[String]) -> i32 {
    let hash = texts.iter().fold(42, |seed: u32, text| {
        let (words, rest) = text.as_bytes().as_chunks::<4>();
        let words =
            words.iter().map(|word| u32::from_le_bytes(*word)).chain(rest.iter().map(|byte| *byte as i8 as u32));
        let mixed = words.fold(seed, |hash, word| {
            let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
            (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
        });
        let mut hash = mixed ^ text.len() as u32;
        hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
        hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
        hash ^ (hash >> 16)
    });
    hash as i32
}

#[cfg(test)]
mod tests {
    use super::spark_hash;

    /// The value is that of `hash('ABC')` in Spark.
    #[test]
    fn it_is_sparks() {
        assert_eq!(spark_hash(&["ABC".to_owned()]), -757_602_832);
    }
}
