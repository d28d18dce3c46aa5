//! What an engine of Iceberg is sent, and which tables get UniForm.

use deltacheck_core::model::History;
use deltacheck_core::{Capability, Engine, EngineInfo, Generator, Known, Profile, TableFormat};

use crate::case;
use crate::toy::Toy;

fn of_iceberg() -> EngineInfo {
    EngineInfo { format: TableFormat::Iceberg, ..Toy::default().info() }
}

#[test]
fn an_engine_that_only_upserts_gets_no_other_merge() {
    let mut engine = of_iceberg();
    engine.capabilities.remove(&Capability::Merge);
    engine.capabilities.insert(Capability::Upsert);
    let is_sent = |held: &str, source: &str, rest: &str| {
        let steps = case(&format!(
            "CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES {held};
            MERGE INTO t USING (VALUES {source}) AS s (k, v) ON {rest} WHEN NOT MATCHED THEN INSERT *"
        ))
        .steps;
        let mut history = History::default();
        steps[..2].iter().for_each(|step| drop(history.simulate(step).unwrap()));
        engine.lacks(&steps[2], &history).is_none()
    };
    let upsert = "t.k = s.k WHEN MATCHED THEN UPDATE SET *";
    assert!(is_sent("(1, 1)", "(1, 2), (2, 2)", upsert));
    assert!(!is_sent("(1, 1), (1, 2)", "(1, 2)", upsert));
    assert!(!is_sent("(1, 1)", "(2, 1), (2, 2)", upsert));
    assert!(!is_sent("(1, 1)", "(1, 2)", "t.k = s.v WHEN MATCHED THEN UPDATE SET *"));
    assert!(!is_sent("(1, 1)", "(1, 2)", "t.k = s.k WHEN MATCHED THEN DELETE"));
}

#[test]
fn only_a_table_of_delta_has_a_type_that_iceberg_lacks() {
    let has_one = |engine| {
        let generator = Generator::new(engine, Profile::Default, Known::default()).without_choosing();
        let mut steps = (0..150).flat_map(|index| generator.case(1, index).steps);
        steps.any(|step| step.action.parts().definition.is_some_and(|table| table.to_string().contains("TINYINT")))
    };
    assert_eq!([Toy::default().info(), of_iceberg()].map(has_one), [true, false]);
}

#[test]
fn tables_get_uniform_just_where_a_reader_needs_it() {
    let mut writer = Toy::default().info();
    writer.capabilities.insert(Capability::Uniform);
    let have_it = |readers: &[EngineInfo]| {
        let generator = Generator::new(writer.clone(), Profile::Expressions, Known::default()).with_readers(readers);
        (0..20).filter(|index| generator.case(1, *index).to_string().contains("universalFormat")).count()
    };
    assert_eq!((have_it(&[Toy::default().info()]), have_it(&[of_iceberg()])), (0, 20));
    assert!((1..20).contains(&have_it(&[Toy::default().info(), of_iceberg()])));
}
