//! What the generator knows when it makes one step, and the rows that it writes.

use deltacheck_model::{DataType, Expr, Field, Row, Side, Table, Value, Values, convert_literal};

use super::definition::data_type;
use super::dice::Dice;
use super::swarm::Swarm;
use super::values::{edge, plain};

pub(super) struct Scene<'a, 'dice, 'bytes> {
    pub dice: &'a mut Dice<'dice, 'bytes>,
    pub swarm: &'a Swarm,
    /// The version that the step will start from.
    pub table: &'a Table,
}

/// Something that an expression can be built on, with values that it takes.
#[derive(Clone)]
pub(super) struct Operand {
    pub expr: Expr,
    pub data_type: DataType,
    pub values: Vec<Value>,
}

pub(super) fn operands(side: Option<Side>, fields: &[Field], rows: &[Row]) -> Vec<Operand> {
    let operand = |(place, field): (usize, &Field)| Operand {
        expr: Expr::column(side, &field.name),
        data_type: field.data_type.clone(),
        values: rows.iter().map(|row| row[place].clone()).collect(),
    };
    fields.iter().enumerate().map(operand).collect()
}

impl<'a> Scene<'a, '_, '_> {
    pub fn fields(&self) -> &'a [Field] {
        &self.table.definition.schema.fields
    }

    pub fn operands(&self, side: Option<Side>) -> Vec<Operand> {
        operands(side, self.fields(), &self.table.rows)
    }

    /// Often a value that the table or `batch` has already, so that keys collide and partitions get several files.
    pub fn value(&mut self, place: usize, batch: &[Row]) -> Value {
        let field = &self.fields()[place];
        if field.nullable && self.dice.percent(self.swarm.nulls) {
            return Value::Null;
        }
        let earlier: Vec<&Row> = self.table.rows.iter().chain(batch).collect();
        let reuse = if self.table.definition.is_partitioned_by(&field.name) { 55 } else { 30 };
        match self.dice.pick_some(&earlier) {
            Some(row) if self.dice.percent(reuse) => row[place].clone(),
            _ if self.dice.percent(self.swarm.edge_values) => edge(self.dice, &field.data_type),
            _ => plain(self.dice, &field.data_type),
        }
    }

    pub fn rows(&mut self) -> Vec<Row> {
        let mut rows = Vec::new();
        for _ in 0..self.dice.weighted(&[(25, 1), (30, 2), (22, 3), (14, 4), (6, 7), (3, 0)]) {
            rows.push((0..self.fields().len()).map(|place| self.value(place, &rows)).collect());
        }
        rows
    }

    /// Spells rows of the table's columns: now and then in another order, or one column in another type.
    pub fn spell(&mut self, rows: &[Row]) -> Values {
        let count = self.fields().len();
        let mut places: Vec<usize> = (0..count).collect();
        let shuffled = self.dice.percent(12);
        if shuffled {
            places = self.dice.several(places, count);
        }
        let cells = |row: &Row| places.iter().map(|place| Expr::Literal(row[*place].clone())).collect();
        let mut values = Values {
            columns: shuffled.then(|| places.iter().map(|place| self.fields()[*place].name.clone()).collect()),
            rows: rows.iter().map(cells).collect(),
        };
        if self.dice.percent(self.swarm.other_types / 2) {
            let (column, to) = (self.dice.below(count), data_type(self.dice));
            let fits = |row: &Row| convert_literal(&row[places[column]], &to).is_some();
            if let Some(first) = values.rows.first_mut().filter(|_| to.is_numeric() && rows.iter().all(fits)) {
                first[column] = Expr::cast(first[column].clone(), to);
            }
        }
        values
    }
}
