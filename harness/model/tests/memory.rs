//! The peak memory of large cases. It has a process of its own, so that no other test adds to the peak.
#![cfg(target_os = "linux")]

use deltacheck_model::Catalog;
use deltacheck_model::sql::parse_steps;

fn peak_mebibytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() >> 10
}

#[test]
fn memory_follows_the_rows_and_not_the_blanks() {
    let start = peak_mebibytes();
    let blank = format!("CREATE TABLE t (k INT);{}", " ".repeat(15 << 20));
    assert_eq!(parse_steps(&blank).unwrap().len(), 1);
    assert!(peak_mebibytes() - start < 50, "{} MiB for blanks", peak_mebibytes() - start);
    drop(blank);

    // A tenth of a million rows, in less than a tenth of 800 MiB.
    let columns: Vec<String> = (0..10).map(|place| format!("c{place} BIGINT")).collect();
    let cells = ["id"; 10].join(", ");
    let case = format!("CREATE TABLE t ({}); INSERT INTO t SELECT {cells} FROM range(100000)", columns.join(", "));
    let mut catalog = Catalog::default();
    for (_, step) in parse_steps(&case).unwrap() {
        assert!(step.to_string().len() < 200);
        catalog.simulate(&step).unwrap();
    }
    assert_eq!(catalog.main().current().unwrap().rows.len(), 100_000);
    assert!(peak_mebibytes() - start < 80, "{} MiB for rows", peak_mebibytes() - start);
}
