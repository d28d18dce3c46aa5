//! delta-rs takes expressions from its users as text.

use deltacheck_model::Expr;
use deltacheck_model::sql::{DataFusion, render};

pub(super) fn sql(expr: &Expr) -> String {
    render(expr, &DataFusion)
}
