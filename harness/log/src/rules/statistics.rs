//! A file's statistics against its rows.

use arrow_schema::{DataType as Arrow, Fields};
use deltacheck_model::{FloatOrder, Value};
use serde_json::value::RawValue;

use super::support::bounds::{Bound, Side, Verdict};
use super::{Added, Findings, Rule};
use crate::data::cache::Content;
use crate::data::statistics::{Level, Statistics};
use crate::data::{StoredFile, find_field, stored_type};
use crate::definition::dotted;
use crate::error::Error;
use crate::schema::{Column, ColumnType};

pub(super) struct FileStatistics;

const WELL_FORMED: &str = "stats.well-formed";

/// The JSON statistics, and a checkpoint's typed ones.
fn texts<'a>(file: &Added<'a>) -> impl Iterator<Item = &'a str> {
    let typed = file.add.typed.as_ref().and_then(|typed| typed.stats.as_deref());
    file.add.stats.as_deref().filter(|text| !text.is_empty()).into_iter().chain(typed)
}

impl Rule for FileStatistics {
    fn added(&mut self, file: &Added<'_>, out: &mut Findings) {
        for text in texts(file) {
            let parsed = serde_json::from_str::<Option<Statistics<'_>>>(text);
            out.judge(WELL_FORMED, parsed.map_err(|error| Error::json(WELL_FORMED, file.path, "`stats`", &error)));
        }
    }

    fn content(&mut self, file: &Added<'_>, stored: &StoredFile, content: &Content, out: &mut Findings) {
        for stats in texts(file).filter_map(|text| serde_json::from_str::<Statistics<'_>>(text).ok()) {
            if let Some(stated) = stats.num_records.filter(|stated| *stated != stored.rows) {
                out.breach(
                    "stats.num-records",
                    format!("`numRecords` is {stated}, and the file has {} rows", stored.rows),
                );
            }
            let judge = Judge { file, content, tight: stats.tight_bounds.unwrap_or(true) };
            let levels = [stats.min_values, stats.max_values, stats.null_count].map(Option::unwrap_or_default);
            for (index, column) in file.definition.data_columns() {
                let cells = || content.rows.iter().map(|row| &row[index]).collect();
                judge.column(
                    &Scope { path: "", columns: &file.definition.columns, fields: &stored.fields, levels: &levels },
                    column,
                    &cells,
                    out,
                );
            }
        }
    }
}

struct Judge<'a> {
    file: &'a Added<'a>,
    content: &'a Content,
    tight: bool,
}

/// The top of the schema, or a struct in it.
struct Scope<'a> {
    path: &'a str,
    columns: &'a [Column],
    fields: &'a Fields,
    /// Minima, maxima and null counts.
    levels: &'a [Level<'a>; 3],
}

impl Judge<'_> {
    /// `cells` gives the column's value in every row, deleted or not.
    fn column<'v>(&self, scope: &Scope<'_>, column: &Column, cells: &dyn Fn() -> Vec<&'v Value>, out: &mut Findings) {
        let mapping = self.file.definition.mapping;
        let (name, path) = (column.stored_name(mapping), dotted(scope.path, &column.name));
        let entries = scope.levels.each_ref().map(|level| level.get(name).copied().filter(|json| json.get() != "null"));
        if entries.iter().all(Option::is_none) {
            let is_stored_name = || scope.columns.iter().any(|other| other.stored_name(mapping) == column.name);
            if self.file.is_new()
                && scope.levels.iter().any(|level| level.contains_key(&column.name))
                && !is_stored_name()
            {
                out.breach(
                    "mapping.statistics-names",
                    format!("the statistics of `{path}` are under its display name"),
                );
            }
            return;
        }
        let cells = cells();
        let field = find_field(scope.fields, column, mapping).map(|index| scope.fields[index].data_type());
        let [min, max, nulls] = entries;
        let ColumnType::Struct(columns) = &column.kind else {
            let valid: Vec<&Value> = self.valid(&cells).filter(|value| !value.is_null()).collect();
            for (side, json) in [(Side::Min, min), (Side::Max, max)] {
                json.inspect(|json| self.bound(&path, side, json, field, &valid, out));
            }
            nulls.inspect(|json| self.null_count(&path, json, &cells, out));
            return;
        };
        let levels =
            entries.map(|json| json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default());
        let fields = if let Some(Arrow::Struct(fields)) = field { fields } else { &Fields::empty() };
        for (index, child) in columns.iter().enumerate() {
            let part = |cell: &&'v Value| if let Value::Struct(parts) = cell { &parts[index] } else { &Value::Null };
            let scope = Scope { path: &path, columns, fields, levels: &levels };
            self.column(&scope, child, &|| cells.iter().map(part).collect(), out);
        }
    }

    fn valid<'v>(&self, cells: &[&'v Value]) -> impl Iterator<Item = &'v Value> {
        cells.iter().zip(0..).filter(|(_, index)| !self.content.deleted.contains(*index)).map(|(cell, _)| *cell)
    }

    fn bound(
        &self,
        path: &str,
        side: Side,
        json: &RawValue,
        field: Option<&Arrow>,
        values: &[&Value],
        out: &mut Findings,
    ) {
        let is_nan = |value: &Value| value.as_floating().is_some_and(f64::is_nan);
        let (word, has_nan) =
            (if side == Side::Min { "minimum" } else { "maximum" }, values.iter().any(|value| is_nan(value)));
        if side == Side::Max && has_nan {
            if json.get() == "\"NaN\"" {
                return;
            }
            out.breach(
                "stats.maximum-covers-nan",
                format!("the maximum of `{path}` is {json}, and the file has a NaN"),
            );
        }
        let numbers = values.iter().filter(|value| !is_nan(value));
        let order = |a: &&&Value, b: &&&Value| a.compare(b, FloatOrder::default()).unwrap_or(std::cmp::Ordering::Equal);
        let Some(extreme) = (if side == Side::Min { numbers.min_by(order) } else { numbers.max_by(order) }) else {
            return;
        };
        let prefix_length =
            self.file.definition.property("delta.dataSkippingStringPrefixLength").and_then(|text| text.parse().ok());
        let (stored, zone) = (field.and_then(stored_type), self.file.data.stated_zone);
        let bound = Bound { side, json, stored, prefix_length: prefix_length.unwrap_or(32), zone };
        let says = format_args!("the {word} of `{path}` is {json}, and the file's is {extreme}");
        match bound.judge(extreme) {
            Some(Verdict::Broken) => out.breach("stats.bounds-hold", says),
            Some(Verdict::Malformed) => {
                out.breach(WELL_FORMED, format!("the {word} of `{path}`, {json}, is not of the column's type"))
            }
            Some(Verdict::Loose) if self.tight => out.breach("stats.bounds-tight", says),
            Some(Verdict::Uncut) => out
                .breach("stats.timestamps-cut", format!("the {word} of `{path}`, {json}, is finer than a millisecond")),
            Some(Verdict::ZoneUnknown) => out
                .not_checked("stats.bounds-hold", format!("the {word} of `{path}`, {json}, names no exact time zone")),
            _ => {}
        }
    }

    fn null_count(&self, path: &str, json: &RawValue, cells: &[&Value], out: &mut Findings) {
        // Some writers count inside lists, maps and variants. The protocol gives such counts no meaning.
        if json.get().starts_with('{') {
            return;
        }
        let Ok(stated) = json.get().parse::<usize>() else {
            return out.breach(WELL_FORMED, format!("the null count of `{path}`, {json}, is not a count"));
        };
        let (valid, nulls) = (self.valid(cells).count(), self.valid(cells).filter(|cell| cell.is_null()).count());
        // Beside a deletion vector, the protocol leaves open whether deleted rows are counted.
        let is_exact = stated == nulls || stated == cells.iter().filter(|cell| cell.is_null()).count();
        let misleads = (stated == 0 && nulls > 0) || (stated == cells.len() && nulls < valid);
        if misleads || (self.tight && !is_exact) {
            out.breach(
                "stats.null-count",
                format!("the null count of `{path}` is {stated}, and {nulls} of {valid} rows are NULL"),
            );
        }
    }
}
