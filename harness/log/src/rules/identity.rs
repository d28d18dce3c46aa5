//! Identity columns: their settings, and the values that were generated for them.

use std::collections::HashSet;

use deltacheck_model::Value;

use super::{Added, Commit, Findings, Rule};
use crate::data::StoredFile;
use crate::data::cache::Content;
use crate::definition::Definition;
use crate::schema::Column;

pub(super) struct Identity;

const MARK: &str = "delta.identity.highWaterMark";

#[derive(PartialEq)]
struct Settings {
    start: i64,
    step: i64,
    allows_explicit: bool,
}

/// `None` if they are absent or malformed.
fn settings(column: &Column) -> Option<Settings> {
    let number = |key| column.metadata.get(key)?.as_i64();
    let allows_explicit =
        column.metadata.get("delta.identity.allowExplicitInsert").map_or(Some(false), |flag| flag.as_bool())?;
    let step = number("delta.identity.step").filter(|step| *step != 0)?;
    Some(Settings { start: number("delta.identity.start")?, step, allows_explicit })
}

impl Rule for Identity {
    fn definition(&mut self, definition: &Definition, out: &mut Findings) {
        for column in
            definition.columns.iter().filter(|it| it.metadata.keys().any(|key| key.starts_with("delta.identity.")))
        {
            if settings(column).is_none() || column.metadata.get(MARK).is_some_and(|mark| !mark.is_i64()) {
                let message = format!(
                    "`{}` needs a whole start and mark, a whole step other than 0, and a boolean flag",
                    column.name
                );
                out.breach("identity.well-formed", message);
            }
        }
    }

    fn commit(&mut self, commit: &Commit<'_>, out: &mut Findings) {
        let Some(before) = commit.redefines().filter(|_| !commit.replaces_table()) else { return };
        for (column, now) in commit.definition.columns.iter().filter_map(|column| Some((column, settings(column)?))) {
            let name = column.stored_name(commit.definition.mapping);
            let old = before.columns.iter().find(|old| old.stored_name(before.mapping) == name);
            if old.and_then(settings).is_some_and(|old| old != now) {
                out.breach("identity.settings-fixed", format!("the identity settings of `{}` change", column.name));
            }
        }
    }

    fn content(&mut self, file: &Added<'_>, _: &StoredFile, content: &Content, out: &mut Findings) {
        for (index, column) in
            file.definition.columns.iter().enumerate().filter(|_| file.definition.supports("identityColumns"))
        {
            let Some(Settings { start, step, allows_explicit: false }) = settings(column) else { continue };
            let (mark, mut seen) = (column.metadata.get(MARK).and_then(|mark| mark.as_i64()), HashSet::new());
            for row in content.valid_rows() {
                let Value::Int(value) = row[index] else { continue };
                let steps = |to: i64| i128::from(to) - i128::from(start);
                if steps(value) % i128::from(step) != 0 || steps(value) / i128::from(step) < 0 || !seen.insert(value) {
                    out.breach(
                        "identity.generated-values",
                        format!("`{}` has {value}, which repeats or is not {start} plus steps of {step}", column.name),
                    );
                }
                if mark.is_none_or(|mark| if step > 0 { value > mark } else { value < mark }) {
                    out.breach(
                        "identity.high-water-mark",
                        format!("`{}` has {value}, which its high-water mark does not cover", column.name),
                    );
                }
            }
        }
    }
}
