//! One valid step of each kind.

use deltacheck_model::{
    Action, Assignment, BinaryOp, ColumnRule, DataType, Expr, History, Operation, Query, Reorganization, Row,
    RowEvaluator, Side, Staging, Value,
};

use super::definition::replacement;
use super::scene::{Operand, Scene, operands};
use super::swarm::Kind;
use crate::capability::Capability;

impl Scene<'_, '_, '_> {
    /// `labels` are those that the step may point at. `None` if this table has no step of the kind.
    pub fn action(&mut self, kind: Kind, labels: &[String], history: &History) -> Option<Action> {
        let operands = self.operands(None);
        Some(Action::Write(match kind {
            Kind::Append | Kind::Overwrite | Kind::ReplaceWhere | Kind::Merge | Kind::Upsert => self.write(kind),
            Kind::Delete => Operation::Delete { predicate: self.filter_of_write(92, &operands) },
            Kind::Update => {
                let count = self.dice.weighted(&[(3, 1), (1, 2)]);
                Operation::Update {
                    assignments: self.assignments(count, &operands),
                    predicate: self.filter_of_write(80, &operands),
                }
            }
            Kind::Optimize => self.optimize(&operands),
            Kind::Vacuum => Operation::Vacuum(self.vacuum(labels, history.hour())),
            Kind::Checkpoint => Operation::Checkpoint,
            Kind::Alter => Operation::Alter(self.alter(true)?),
            Kind::Constrain => Operation::Alter(self.add_constraint()?),
            Kind::Upgrade => Operation::Alter(self.upgrade()?),
            Kind::Restore => {
                // Mostly it is for taking back the last write or two.
                let before_last = &labels[labels.len().saturating_sub(3)..labels.len().saturating_sub(1)];
                let undoes = before_last.len() > 1 && self.dice.percent(50);
                Operation::Restore(self.version(if undoes { before_last } else { labels })?)
            }
            Kind::CleanLog => Operation::CleanLog,
            Kind::Replace => Operation::Replace(replacement(self.dice, self.swarm, &self.table.definition)),
            Kind::Reorganize => Operation::Reorganize(self.reorganization(&operands)?),
            Kind::Select => return Some(Action::Select(self.query(labels, history))),
            Kind::Changes => return self.change_range(labels).map(Action::Changes),
            Kind::History => return Some(Action::History),
            Kind::Stream => return Some(Action::Stream("r".to_owned())),
            Kind::Clone => {
                let deep = !self.swarm.allows(Capability::ShallowClone) || self.dice.percent(40);
                return Some(Action::Clone { name: "copy".to_owned(), deep });
            }
            Kind::AdvanceClock => return Some(Action::Stage(self.advance_clock())),
            Kind::RequireFeature => return Some(Action::Stage(Staging::RequireUnknownFeature)),
        }))
    }

    pub fn filter(&mut self, percent: u8, operands: &[Operand]) -> Option<Expr> {
        self.dice.percent(percent).then(|| self.predicate(operands))
    }

    /// Often on partition columns alone, for which engines have a way of their own that reads no rows.
    fn filter_of_write(&mut self, percent: u8, operands: &[Operand]) -> Option<Expr> {
        let definition = &self.table.definition;
        let is_key = |operand: &&Operand| operand.expr.columns().all(|it| definition.is_partitioned_by(&it.name));
        let keys: Vec<Operand> = operands.iter().filter(is_key).cloned().collect();
        let is_by_keys = !keys.is_empty() && self.dice.percent(25);
        self.filter(percent, if is_by_keys { &keys } else { operands })
    }

    /// Sets `count` different columns from `operands`.
    pub fn assignments(&mut self, count: usize, operands: &[Operand]) -> Vec<Assignment> {
        let rules = &self.table.definition.rules;
        let is_rash = self.dice.percent(self.swarm.invalid);
        let is_kept =
            |name: &String| matches!(rules.get(name), Some(ColumnRule::Generated(_) | ColumnRule::Identity(_)));
        let free: Vec<usize> =
            (0..self.fields().len()).filter(|place| is_rash || !is_kept(&self.fields()[*place].name)).collect();
        let places = self.dice.several(if free.is_empty() { vec![0] } else { free }, count);
        let assign = |place: usize| Assignment {
            column: self.fields()[place].name.clone(),
            value: self.new_value(place, operands),
        };
        places.into_iter().map(assign).collect()
    }

    fn new_value(&mut self, place: usize, operands: &[Operand]) -> Expr {
        let field = &self.fields()[place];
        if !self.is_stored(field) {
            return Expr::column(Some(Side::Source), &field.name);
        }
        let own = self::operands(None, self.fields(), &self.table.rows).swap_remove(place);
        let alike: Vec<&Operand> = operands.iter().filter(|other| other.data_type == own.data_type).collect();
        match (self.dice.pick_some(&alike), self.dice.below(10)) {
            (Some(operand), 0..=7) if own.data_type.is_nested() => operand.expr.clone(),
            _ if !own.data_type.is_primitive() => Expr::NULL,
            (_, 0) if own.data_type == DataType::Boolean => self.predicate(operands),
            (_, 9) if operands.iter().any(|operand| operand.expr == own.expr) => self.exchange(&own),
            (Some(operand), 0..=5) if self.dice.percent(25 + self.swarm.computed) => {
                self.computed(operand, operands).expr
            }
            (Some(operand), 0..=2) => operand.expr.clone(),
            (_, 3) => self.peer(&own, operands),
            (_, 4) => self.literal(&own),
            _ => Expr::Literal(self.value(place, &[])),
        }
    }

    pub fn replace_where(&mut self) -> Operation {
        let predicate = self.predicate(&self.operands(None));
        let test = RowEvaluator::new(&predicate, &self.table.definition.schema).ok();
        let inside = |row: &Row| test.as_ref().is_some_and(|test| test.evaluate(row) == Ok(Value::Boolean(true)));
        let mut rows = [self.rows(), self.rows()].concat();
        // A row that matches already, with a new value in one column, mostly matches still.
        for mut row in self.table.rows.iter().filter(|row| inside(row)).take(2).cloned() {
            let place = self.dice.below(row.len());
            row[place] = self.value(place, &[]);
            rows.push(row);
        }
        let strays = self.dice.percent(self.swarm.invalid);
        rows.retain(|row| strays || inside(row));
        let count = self.dice.between(1, 3);
        let rows = self.dice.several(rows, count);
        let read: Vec<usize> =
            predicate.columns().filter_map(|column| self.table.definition.schema.index_of(&column.name)).collect();
        Operation::ReplaceWhere { predicate, rows: self.spell(&rows, &read) }
    }

    fn optimize(&mut self, operands: &[Operand]) -> Operation {
        let definition = &self.table.definition;
        let (partitions, data): (Vec<_>, Vec<_>) =
            self.fields().iter().zip(operands).partition(|(field, _)| definition.is_partitioned_by(&field.name));
        let partitions: Vec<Operand> = partitions.into_iter().map(|(_, operand)| operand.clone()).collect();
        let predicate = self.dice.pick_some(&partitions).filter(|_| self.dice.percent(50)).map(|operand| {
            if self.dice.percent(40) {
                return self.predicate(&partitions);
            }
            let op = self.dice.pick(&BinaryOp::COMPARISONS[..6]);
            Expr::binary(operand.expr.clone(), op, Expr::Literal(self.value_near(&operand)))
        });
        let count = self.dice.weighted(&[(5, 0), (3, 1), (2, 2)]);
        let z_order = self.dice.several(data.into_iter().map(|(field, _)| field.name.clone()).collect(), count);
        Operation::Optimize { predicate, z_order }
    }

    fn reorganization(&mut self, operands: &[Operand]) -> Option<Reorganization> {
        if !self.table.definition.cluster_by.is_empty() && self.dice.percent(60) {
            return Some(Reorganization::Recluster);
        }
        let Operation::Optimize { predicate, .. } = self.optimize(operands) else { return None };
        Some(Reorganization::Purge(predicate))
    }

    fn query(&mut self, labels: &[String], history: &History) -> Query {
        let travels = if self.swarm.theme == super::Profile::History { 60 } else { 20 };
        let version = self.version(labels).filter(|_| self.dice.percent(travels));
        let target = version.as_ref().and_then(|version| history.resolve(version).ok()?.version());
        let table = target.map_or(self.table, |version| history.table(version));
        let mut scene = Scene::new(self.dice, self.swarm, table);
        let count = scene.dice.between(1, scene.fields().len());
        let columns = scene.dice.percent(30).then(|| scene.dice.several(table.definition.schema.names(), count));
        Query { columns, version, predicate: scene.filter(90, &scene.operands(None)) }
    }
}
