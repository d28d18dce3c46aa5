//! OPTIMIZE and VACUUM, which change no row.

use super::attempt::Attempt;
use super::outcome::{Force, Unjudged};
use crate::eval::Scope;
use crate::expr::Expr;
use crate::operation::{Definition, Request, Vacuum};

impl Attempt<'_> {
    pub(super) fn optimize(&mut self, predicate: Option<&Expr>, z_order: &[String]) -> Result<Request, Unjudged> {
        let definition = &self.table.definition;
        let (predicate, plan) = self.filter(Scope::table(self.schema()), predicate)?;
        for row in &self.table.rows {
            self.evaluator.sound_out(&plan, row, &[]);
        }
        if predicate.iter().flat_map(Expr::columns).any(|column| !definition.is_partitioned_by(&column.name)) {
            self.refuse(Force::Spark, "optimize-data-filter", "the filter names a column that does not partition");
        }
        let z_order: Vec<String> = z_order.iter().map(|name| self.column(name).1).collect();
        if z_order.iter().any(|name| definition.is_partitioned_by(name)) {
            self.refuse(Force::Spark, "z-order-partition-column", "the Z-order names a partition column");
        }
        if !z_order.is_empty() && definition.properties.keys().any(|key| key.starts_with("delta.dataSkipping")) {
            self.refuse(Force::May, "z-order-without-statistics", "a Z-order column may have no statistics");
        }
        Ok(Request::Optimize { predicate, z_order })
    }

    pub(super) fn vacuum(&mut self, vacuum: &Vacuum) -> Request {
        let least = self.table.definition.retention_hours();
        if !vacuum.unchecked && vacuum.retain_hours.is_some_and(|hours| hours < least) {
            self.refuse(Force::Must, "retention-too-short", format!("the table keeps removed files for {least} hours"));
        }
        Request::Vacuum(vacuum.clone())
    }
}

impl Vacuum {
    /// Whether it may delete files that earlier versions need. A case lasts less than an hour.
    pub fn ends_retention(&self, table: &Definition) -> bool {
        !self.dry_run && self.retain_hours.unwrap_or_else(|| table.retention_hours()) == 0
    }
}
