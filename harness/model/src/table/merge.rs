//! MERGE: every pair of rows is tried against ON, and the first clause that applies decides.

use super::attempt::Attempt;
use super::dml::Setters;
use super::join::candidates;
use super::outcome::{Force, Unjudged};
use crate::definition::ColumnRule;
use crate::eval::{Plan, Scope};
use crate::expr::{Expr, Side};
use crate::operation::{Assignment, Batch, Clause, Request, SchemaMode, Then, When};
use crate::types::Schema;
use crate::value::{Row, Value};

struct Rule {
    when: When,
    condition: Plan,
    /// `None` deletes.
    setters: Option<Setters>,
}

impl Attempt<'_> {
    pub(super) fn merge(
        &mut self,
        source: &Batch,
        on: &Expr,
        clauses: &[Clause],
    ) -> Result<(Request, Vec<Row>), Unjudged> {
        let on = self.predicate(self.scope(When::Matched, &source.schema), on)?;
        let (resolved, rules): (Vec<Clause>, Vec<Rule>) =
            clauses.iter().map(|clause| self.rule(clause, source)).collect::<Result<_, _>>()?;
        self.check_order(clauses);

        let mut rows = Vec::new();
        let mut matched = vec![false; source.rows.len()];
        for (target, candidates) in self.table.rows.iter().zip(candidates(&on.plan, &self.table.rows, source)?) {
            self.note_errors_of_pair(&on.plan, &rules, target, &[]);
            let mut partners = Vec::new();
            for (index, partner) in candidates.into_iter().map(|index| (index, &source.rows[index])) {
                self.note_errors_of_pair(&on.plan, &rules, target, partner);
                if self.evaluator.holds(&on.plan, target, partner) {
                    matched[index] = true;
                    partners.push(partner.as_slice());
                }
            }
            rows.extend(self.merge_row(target, &partners, &rules, clauses));
        }
        for (row, matched) in source.rows.iter().zip(matched) {
            self.note_errors_of_pair(&on.plan, &rules, &[], row);
            if !matched
                && let Some(Rule { setters: Some(setters), .. }) = self.fired(&rules, When::NotMatched, &[], row)
            {
                rows.push(self.set(setters, None, row));
            }
        }
        Ok((Request::Merge { source: Batch::default(), on: on.expr, clauses: resolved }, rows))
    }

    fn scope<'s>(&self, when: When, source: &'s Schema) -> Scope<'s>
    where
        Self: 's,
    {
        Scope {
            target: (when != When::NotMatched).then_some(self.schema()),
            source: (when != When::NotMatchedBySource).then_some(source),
            qualified: true,
            as_spark: false,
        }
    }

    fn rule(&mut self, clause: &Clause, source: &Batch) -> Result<(Clause, Rule), Unjudged> {
        let (scope, inserts) = (self.scope(clause.when, &source.schema), clause.when == When::NotMatched);
        let set = if let Then::Set(assignments) = &clause.then { &assignments[..] } else { &[] };
        let mut read = clause.condition.iter().chain(set.iter().map(|each| &each.value)).flat_map(Expr::columns);
        // An engine that takes it finds the source all NULL.
        let scope = if scope.source.is_none() && read.any(|column| column.side == Some(Side::Source)) {
            self.refuse(Force::Spark, "source-in-by-source", "a BY SOURCE clause reads the source");
            self.scope(When::Matched, &source.schema)
        } else {
            scope
        };
        let (condition, plan) = self.filter(scope, clause.condition.as_ref())?;
        let (then, setters) = match &clause.then {
            Then::Delete => (Then::Delete, None),
            Then::Set(assignments) => {
                let (assignments, setters) = self.setters(scope, assignments, inserts)?;
                (Then::Set(assignments), Some(setters))
            }
            Then::SetAll => {
                let from_source =
                    |column: String| Assignment { value: Expr::column(Some(Side::Source), &column), column };
                let assignments: Vec<Assignment> = self.starred(source)?.into_iter().map(from_source).collect();
                (Then::SetAll, Some(self.setters(scope, &assignments, inserts)?.1))
            }
        };
        Ok((Clause { when: clause.when, condition, then }, Rule { when: clause.when, condition: plan, setters }))
    }

    /// The columns that `*` stands for.
    fn starred(&mut self, source: &Batch) -> Result<Vec<String>, Unjudged> {
        let mut filled = self.table.definition.rules.iter().filter(|(_, rule)| ColumnRule::fills(rule));
        if let Some((name, _)) = filled.find(|(name, _)| source.schema.field(name).is_none()) {
            return Err(Unjudged::Unspecified(format!("engines differ on * where the source lacks {name}")));
        }
        let evolves = source.options.schema_mode == Some(SchemaMode::Merge);
        let all = if evolves { &source.schema } else { self.schema() }.names();
        let (given, lacking): (Vec<_>, Vec<_>) = all.into_iter().partition(|name| source.schema.field(name).is_some());
        if let Some(name) = lacking.first() {
            self.refuse(Force::Spark, "star-lacks-column", format!("the source has no column {name} for *"));
        }
        Ok(given)
    }

    fn check_order(&mut self, clauses: &[Clause]) {
        for (index, clause) in clauses.iter().enumerate() {
            if clause.condition.is_none() && clauses[index + 1..].iter().any(|later| later.when == clause.when) {
                self.refuse(
                    Force::Spark,
                    "unreachable-clause",
                    "a clause without a condition is not the last of its kind",
                );
            }
        }
        if !clauses.is_sorted_by_key(|clause| clause.when) {
            self.refuse(Force::May, "clause-order", "Spark's grammar fixes the order of the three kinds of clause");
        }
    }

    /// An engine may push any part of a MERGE down to any row of either side.
    fn note_errors_of_pair(&mut self, on: &Plan, rules: &[Rule], target: &[Value], source: &[Value]) {
        self.evaluator.note_errors(on, target, source);
        for rule in rules {
            self.evaluator.note_errors(&rule.condition, target, source);
            rule.setters.iter().for_each(|setters| self.note_errors(setters, target, source));
        }
    }

    fn fired<'r>(&self, rules: &'r [Rule], when: When, target: &[Value], source: &[Value]) -> Option<&'r Rule> {
        rules.iter().find(|rule| rule.when == when && self.evaluator.holds(&rule.condition, target, source))
    }

    /// What becomes of one target row.
    fn merge_row(&mut self, target: &Row, partners: &[&[Value]], rules: &[Rule], clauses: &[Clause]) -> Option<Row> {
        let (when, partners) = match partners {
            [] => (When::NotMatchedBySource, &[&[][..]][..]),
            _ => (When::Matched, partners),
        };
        let fired: Vec<(&Rule, &[Value])> =
            partners.iter().filter_map(|source| Some((self.fired(rules, when, target, source)?, *source))).collect();
        if partners.len() > 1 {
            let clashes = fired.len() > 1 && fired.iter().any(|(rule, _)| rule.setters.is_some());
            self.check_ambiguity(clashes, fired.is_empty(), clauses);
        }
        match fired.first() {
            Some((Rule { setters: Some(setters), .. }, source)) => Some(self.set(setters, Some(target), source)),
            Some(_) => {
                self.effect.changes.deleted.push(target.clone());
                None
            }
            None => Some(target.clone()),
        }
    }

    /// Spark counts the matches of ON. SQL objects only where two of them change the row.
    fn check_ambiguity(&mut self, clashes: bool, is_idle: bool, clauses: &[Clause]) {
        let matched: Vec<&Clause> = clauses.iter().filter(|clause| clause.when == When::Matched).collect();
        let force = match matched[..] {
            _ if clashes => Force::Must,
            // Trino refuses to delete a row twice.
            [Clause { condition: None, then: Then::Delete, .. }] => {
                return self.refuse(Force::Unusual, "deleted-twice", "several source rows delete one target row");
            }
            [] if clauses.iter().all(|clause| clause.when == When::NotMatched) => return,
            // Spark drops the join if it can tell that no clause will fire.
            _ if is_idle => Force::May,
            _ => Force::Spark,
        };
        self.refuse(force, "ambiguous-merge", "several source rows match one target row");
    }
}
