//! One valid step of each kind.

use deltacheck_model::{
    Action, Assignment, BinaryOp, DataType, Expr, Operation, Query, Row, RowEvaluator, Vacuum, Value, VersionRef,
};

use super::scene::{Operand, Scene};
use super::swarm::Kind;

impl Scene<'_, '_, '_> {
    /// `labels` are those that a read may travel to.
    pub fn action(&mut self, kind: Kind, labels: &[String]) -> Action {
        let operands = self.operands(None);
        Action::Write(match kind {
            Kind::Append | Kind::Overwrite => {
                let rows = self.rows();
                let values = self.spell(&rows);
                if kind == Kind::Append { Operation::Append(values) } else { Operation::Overwrite(values) }
            }
            Kind::ReplaceWhere => self.replace_where(&operands),
            Kind::Delete => Operation::Delete { predicate: self.filter(92, &operands) },
            Kind::Update => {
                let count = self.dice.weighted(&[(3, 1), (1, 2)]);
                Operation::Update {
                    assignments: self.assignments(count, &operands),
                    predicate: self.filter(80, &operands),
                }
            }
            Kind::Merge => self.merge(),
            Kind::Optimize => self.optimize(&operands),
            Kind::Vacuum => Operation::Vacuum(self.vacuum()),
            Kind::Checkpoint => Operation::Checkpoint,
            Kind::Select => return Action::Select(self.query(&operands, labels)),
        })
    }

    pub fn filter(&mut self, percent: u8, operands: &[Operand]) -> Option<Expr> {
        self.dice.percent(percent).then(|| self.predicate(operands))
    }

    /// Sets `count` different columns from `operands`.
    pub fn assignments(&mut self, count: usize, operands: &[Operand]) -> Vec<Assignment> {
        let places = self.dice.several((0..self.fields().len()).collect(), count);
        let assign = |place: usize| Assignment {
            column: self.fields()[place].name.clone(),
            value: self.new_value(place, operands),
        };
        places.into_iter().map(assign).collect()
    }

    fn new_value(&mut self, place: usize, operands: &[Operand]) -> Expr {
        let own = self.operands(None).swap_remove(place);
        let alike: Vec<&Operand> = operands.iter().filter(|other| other.data_type == own.data_type).collect();
        match (self.dice.pick_some(&alike), self.dice.below(10)) {
            (_, 0) if own.data_type == DataType::Boolean => self.predicate(operands),
            (Some(operand), 0..=5) if self.dice.percent(25 + self.swarm.computed) => {
                self.computed(operand, operands).expr
            }
            (Some(operand), 0..=2) => operand.expr.clone(),
            (_, 3) => self.peer(&own, operands),
            (_, 4) => self.literal(&own),
            _ => Expr::Literal(self.value(place, &[])),
        }
    }

    fn replace_where(&mut self, operands: &[Operand]) -> Operation {
        let predicate = self.predicate(operands);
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
        Operation::ReplaceWhere { predicate, rows: self.spell(&rows) }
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

    fn vacuum(&mut self) -> Vacuum {
        let retain_hours =
            self.dice.weighted(&[(2, None), (6, Some(0)), (1, Some(1)), (1, Some(168)), (1, Some(1000))]);
        let unchecked = retain_hours.is_some_and(|hours| hours < self.table.definition.retention_hours());
        Vacuum { lite: self.dice.percent(45), retain_hours, unchecked, dry_run: self.dice.percent(12) }
    }

    fn query(&mut self, operands: &[Operand], labels: &[String]) -> Query {
        let count = self.dice.between(1, self.fields().len());
        Query {
            columns: self.dice.percent(30).then(|| self.dice.several(self.table.definition.schema.names(), count)),
            version: self.dice.pick_some(labels).filter(|_| self.dice.percent(20)).map(VersionRef::Step),
            predicate: self.filter(90, operands),
        }
    }
}
