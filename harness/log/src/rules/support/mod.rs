//! What several rules share.

pub(crate) mod bounds;
pub(super) mod layout;
pub(super) mod restated;
pub(super) mod views;

use deltacheck_model::Row;

use crate::error::excerpt;

pub(super) fn show_row(row: &Row) -> String {
    format!("({})", excerpt(row.iter().map(|value| excerpt(value, 60)).collect::<Vec<_>>().join(", "), 300))
}

/// `2 rows, such as (1, 'a')`.
pub(super) fn show_rows(rows: &[Row]) -> String {
    match rows {
        [] => "no rows".to_owned(),
        [row] => format!("the row {}", show_row(row)),
        [row, ..] => format!("{} rows, such as {}", rows.len(), show_row(row)),
    }
}
