use deltacheck_delta_rs::fuzz::commit_json;

#[test]
fn the_commit_target_takes_real_commits_and_refuses_broken_ones() {
    let log = concat!(env!("CARGO_MANIFEST_DIR"), "/../../golden-tables/tables/delta-rs/change-feed/_delta_log");
    for version in 0..=5 {
        let commit = std::fs::read(format!("{log}/{version:020}.json")).unwrap();
        let lines = commit.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).count();
        assert_eq!(commit_json(&commit), Some(lines));
        assert_eq!(commit_json(&commit[..commit.len() - 3]), None);
    }
}
