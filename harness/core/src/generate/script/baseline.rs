//! The cases of a plain stateful test: one table, few values, and seven kinds of step in equal shares.

use std::collections::BTreeSet;

use deltacheck_model::sql::parse_steps;

use super::super::dice::Dice;
use super::Script;

const STEPS: usize = 30;

impl Script<'_, '_, '_> {
    pub(super) fn as_the_baseline(&mut self) {
        self.offer_sql("CREATE TABLE t (id BIGINT, v INT, s STRING, p STRING) PARTITIONED BY (p)");
        let first = rows(&mut self.dice, 3, false);
        self.offer_sql(&format!("INSERT INTO t VALUES {first}"));
        for _ in 0..STEPS {
            let step = step(&mut self.dice);
            self.offer_sql(&step);
        }
    }

    fn offer_sql(&mut self, sql: &str) {
        for (_, step) in parse_steps(sql).into_iter().flatten() {
            self.offer(step, |_| true);
        }
    }
}

fn step(dice: &mut Dice<'_, '_>) -> String {
    match dice.below(7) {
        0 => format!("INSERT INTO t VALUES {}", rows(dice, 1, false)),
        1 => format!("DELETE FROM t WHERE {}", predicate(dice)),
        2 => format!("UPDATE t SET v = {} WHERE {}", small(dice), predicate(dice)),
        3 => format!(
            "MERGE INTO t USING (VALUES {}) AS s (id, v, s, p) ON t.id = s.id \
             WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
            rows(dice, 1, true)
        ),
        4 => "OPTIMIZE t".to_owned(),
        5 => "VACUUM t LITE RETAIN 0 HOURS UNCHECKED".to_owned(),
        _ => "CHECKPOINT t".to_owned(),
    }
}

fn small(dice: &mut Dice<'_, '_>) -> i64 {
    dice.below(11) as i64 - 5
}

fn predicate(dice: &mut Dice<'_, '_>) -> String {
    let op = dice.pick(&["=", "<>", "<", ">="]);
    match dice.below(3) {
        0 => format!("id {op} {}", dice.below(16)),
        1 => format!("v {op} {}", small(dice)),
        _ => format!("p {op} {}", dice.pick(&["'a'", "'b'", "'c'"])),
    }
}

fn rows(dice: &mut Dice<'_, '_>, least: usize, has_unique_ids: bool) -> String {
    let (mut ids, mut rows) = (BTreeSet::new(), Vec::new());
    for _ in 0..dice.between(least, 5) {
        let id = dice.below(16);
        let number = if dice.percent(50) { small(dice).to_string() } else { "NULL".to_owned() };
        let letters: String = (0..dice.below(4)).map(|_| dice.pick(&['a', 'b', 'c'])).collect();
        let text = if dice.percent(50) { format!("'{letters}'") } else { "NULL".to_owned() };
        if ids.insert(id) || !has_unique_ids {
            rows.push(format!("({id}, {number}, {text}, {})", dice.pick(&["'a'", "'b'", "'c'", "NULL"])));
        }
    }
    rows.join(", ")
}
