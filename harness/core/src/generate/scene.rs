//! What the generator knows when it makes one step.

use deltacheck_model::{DataType, Expr, Field, Row, Schema, SchemaMode, Side, Table, Value, Vocabulary};

use super::dice::Dice;
use super::swarm::Swarm;
use super::types::Columns;

/// Of a large table, as many rows lend their values to expressions.
const SAMPLED_ROWS: usize = 64;

pub(super) struct Scene<'a, 'dice, 'bytes> {
    pub dice: &'a mut Dice<'dice, 'bytes>,
    pub swarm: &'a Swarm,
    /// The version that the step will start from, with any columns that the step will give it.
    pub table: &'a Table,
    /// Its schema without those.
    pub stored: &'a Schema,
    pub mode: Option<SchemaMode>,
    /// The step brings the table's first rows.
    pub is_first: bool,
    /// The functions that its expressions may call.
    pub vocabulary: Vocabulary,
}

/// Something that an expression can be built on, with values that it takes.
#[derive(Clone)]
pub(crate) struct Operand {
    pub expr: Expr,
    pub data_type: DataType,
    pub values: Vec<Value>,
}

/// The columns in order, and then the fields of structs.
pub(crate) fn operands(side: Option<Side>, fields: &[Field], rows: &[Row]) -> Vec<Operand> {
    let sample = rows
        .iter()
        .step_by(rows.len().div_ceil(SAMPLED_ROWS).max(1))
        .chain(rows.last().filter(|_| rows.len() > SAMPLED_ROWS));
    let operand = |(place, field): (usize, &Field)| Operand {
        expr: Expr::column(side, &field.name),
        data_type: field.data_type.clone(),
        values: sample.clone().map(|row| row[place].clone()).collect(),
    };
    let mut all: Vec<Operand> = fields.iter().enumerate().map(operand).collect();
    let mut next = 0;
    while let Some(parent) = all.get(next) {
        let inner = parent.fields();
        all.extend(inner);
        next += 1;
    }
    all
}

impl Operand {
    fn fields(&self) -> Vec<Self> {
        let DataType::Struct(fields) = &self.data_type else { return Vec::new() };
        let field = |(place, field): (usize, &Field)| {
            let part =
                |value: &Value| if let Value::Struct(parts) = value { parts[place].clone() } else { Value::Null };
            let expr = Expr::Field(Box::new(self.expr.clone()), field.name.clone());
            Self { expr, data_type: field.data_type.clone(), values: self.values.iter().map(part).collect() }
        };
        fields.iter().enumerate().map(field).collect()
    }
}

impl<'a, 'dice, 'bytes> Scene<'a, 'dice, 'bytes> {
    pub fn new(dice: &'a mut Dice<'dice, 'bytes>, swarm: &'a Swarm, table: &'a Table) -> Self {
        let (stored, vocabulary) = (&table.definition.schema, swarm.vocabulary());
        Self { dice, swarm, table, stored, mode: None, is_first: false, vocabulary }
    }

    /// For expressions that the table keeps. Other engines read those as Spark's, so only Spark's own functions will do.
    pub fn storing(dice: &'a mut Dice<'dice, 'bytes>, swarm: &'a Swarm, table: &'a Table) -> Self {
        let vocabulary =
            if swarm.vocabulary() == Vocabulary::Spark { Vocabulary::Spark } else { Vocabulary::Operators };
        Self { vocabulary, ..Self::new(dice, swarm, table) }
    }

    pub fn fields(&self) -> &'a [Field] {
        &self.table.definition.schema.fields
    }

    /// Whether the table has the column already, as it is here.
    pub fn is_stored(&self, field: &Field) -> bool {
        self.stored.field(&field.name).is_some_and(|own| own.data_type == field.data_type)
    }

    /// Those of the table as it is stored.
    pub fn operands(&self, side: Option<Side>) -> Vec<Operand> {
        let mut all = operands(side, self.fields(), &self.table.rows);
        let is_readable = |operand: &Operand| {
            let mut columns = operand.expr.columns();
            columns.all(|column| {
                self.table.definition.schema.field(&column.name).is_some_and(|field| self.is_stored(field))
            })
        };
        if all.iter().any(is_readable) {
            all.retain(is_readable);
        }
        all
    }

    pub fn columns(&mut self) -> Columns<'_, 'dice, 'bytes> {
        Columns { dice: self.dice, swarm: self.swarm, is_mapped: self.table.definition.is_mapped() }
    }
}
