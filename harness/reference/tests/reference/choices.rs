use deltacheck_core::choices::Choices;
use deltacheck_log::{Table, check};
use deltacheck_reference::table_of;

/// Every file's path and bytes as text, with the digits of times and the choice's own property left out.
fn stored(key: &str, value: &str) -> String {
    let extra = match key {
        "deltacheck.sidecars" => ", 'deltacheck.checkpoint' = 'v2-json'",
        "deltacheck.features" => ", 'delta.columnMapping.mode' = 'name'",
        _ => ", 'delta.enableDeletionVectors' = 'true'",
    };
    let case = format!(
        "CREATE TABLE t (k INT NOT NULL, at TIMESTAMP, d DECIMAL(5, 2), n INT, p TIMESTAMP, q DOUBLE) PARTITIONED BY (p, q)
           TBLPROPERTIES ('{key}' = '{value}', 'delta.checkpointInterval' = '2'{extra});
         INSERT INTO t VALUES (1, '2024-01-01 00:00:00', 1.5, NULL, '2024-01-01 00:00:00', 1.5),
           (2, NULL, 2.5, NULL, '2024-01-01 00:00:00', 1.5), (3, NULL, 2.5, NULL, '2024-01-01 00:00:00', 1.5);
         INSERT INTO t VALUES (4, NULL, NULL, 1, NULL, NULL);
         DELETE FROM t WHERE k = 1;
         INSERT INTO t VALUES (5, NULL, NULL, 1, NULL, NULL);"
    );
    let files = table_of(&case.parse().unwrap()).unwrap();
    assert_eq!(check(files.clone()).unwrap().breaches.len(), 0, "{key} = {value}");
    assert_eq!(Table::open(files.clone()).unwrap().latest().unwrap().rows().unwrap().len(), 4, "{key} = {value}");
    // A Parquet checkpoint holds times and the property too, so only its name counts.
    let has_times = |path: &str| path.starts_with("_delta_log") && path.ends_with(".parquet");
    let content = |path: &str| files.get(path).filter(|_| !has_times(path)).unwrap_or_default();
    let text: String = files.paths().iter().map(|path| format!("{path} {}\n", content(path).escape_ascii())).collect();
    let words = text.split_inclusive(|letter: char| !letter.is_ascii_digit());
    let timeless = words.map(|word| if word.len() == 14 && word.starts_with('1') { &word[13..] } else { word });
    timeless.collect::<String>().replace(&format!("{key}\\\":\\\"{value}"), "")
}

#[test]
fn each_choice_gives_a_sound_table_of_its_own() {
    for (key, values) in Choices::ALL.iter().filter(|(key, _)| *key != "deltacheck.unreadable") {
        let tables: Vec<String> = values.iter().map(|value| stored(key, value)).collect();
        assert_eq!(tables[0], stored(key, values[0]), "the same case gives the same files");
        for (place, table) in tables.iter().enumerate() {
            assert!(!tables[..place].contains(table), "{key} = {} changes nothing", values[place]);
        }
    }
}

#[test]
fn our_own_reader_refuses_each_unreadable_table() {
    let (key, values) = Choices::ALL.iter().find(|(key, _)| *key == "deltacheck.unreadable").unwrap();
    for value in *values {
        let case = format!("CREATE TABLE t (k INT); ALTER TABLE t SET TBLPROPERTIES ('{key}' = '{value}');");
        let table = Table::open(table_of(&case.parse().unwrap()).unwrap()).unwrap();
        assert_eq!(table.latest().is_ok(), *value == "no", "{value}");
    }
}

#[test]
fn the_manual_names_every_choice() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md")).unwrap();
    for (key, values) in Choices::ALL {
        let start = format!("| `{}` |", key.trim_start_matches("deltacheck."));
        let row = manual.lines().find(|line| line.starts_with(&start)).unwrap_or_else(|| panic!("{key}"));
        values.iter().for_each(|value| assert!(row.contains(&format!("`{value}`")), "{key} = {value}"));
    }
}

#[test]
fn not_null_at_any_depth_lists_the_invariants_feature() {
    for (column, is_listed) in [("INT", false), ("INT NOT NULL", true), ("STRUCT<a: INT NOT NULL>", true)] {
        let case = format!("CREATE TABLE t (c {column}) TBLPROPERTIES ('deltacheck.features' = 'listed');");
        let latest = Table::open(table_of(&case.parse().unwrap()).unwrap()).unwrap().latest().unwrap();
        assert_eq!(latest.protocol().supports("invariants"), is_listed, "{column}");
    }
}
