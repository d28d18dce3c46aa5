//! Who read whose tables and who wrote beside whom, with the findings of each pair.

use maud::{Markup, html};

use super::common::{anchor, class_of};
use crate::report::grid::Cell;
use crate::report::record::Report;
use crate::words::printable;

pub(super) fn grids(report: &Report) -> Markup {
    html! {
        @for grid in report.grids() { div .wide { table {
            tr { th { (grid.heading) } @for writer in &grid.writers { th { "written by " (writer) } } }
            @for (name, cells) in &grid.rows { tr { th { (name) } @for each in cells { (cell(each, grid.noun_of(name))) } } }
        } } }
    }
}

fn cell(cell: &Cell<'_>, noun: &str) -> Markup {
    // A reader that refused every read has not passed.
    let is_unchecked = cell.findings.is_empty() && cell.checked == cell.refused;
    html! {
        td class=(if is_unchecked { "quiet" } else { class_of(&cell.findings) }) {
            @if cell.findings.is_empty() {
                (cell.text(noun))
            } @else {
                details {
                    summary { (cell.text(noun)) }
                    @for finding in &cell.findings { div {
                        a href={ "#" (anchor(finding)) } { (printable(&finding.title)) }
                        span .quiet { " " (finding.more.known_id.as_deref().unwrap_or("new")) }
                    } }
                }
            }
        }
    }
}
