//! Gives a `VALUES` list its types, and makes table rows of it.

use super::attempt::Attempt;
use super::outcome::{Force, Unjudged};
use crate::eval::{RowEvaluator, common_type, convert_literal};
use crate::expr::Expr;
use crate::operation::{Batch, Values};
use crate::types::{DataType, Field, Schema};
use crate::value::{Row, Value};

impl Values {
    /// Types each column: by a CAST in one of its cells, or else as the table's column of that name if every
    /// literal fits it, or else by its literals.
    pub fn to_batch(&self, table: &Schema) -> Result<Batch, Unjudged> {
        let names = self.columns.clone().unwrap_or_else(|| table.names());
        if let Some(row) = self.rows.iter().find(|row| row.len() != names.len()) {
            return Err(Unjudged::IllFormed(format!("a row has {} values for {} columns", row.len(), names.len())));
        }
        let mut batch = Batch { schema: Schema::default(), rows: vec![Row::new(); self.rows.len()] };
        for (index, name) in names.iter().enumerate() {
            if batch.schema.field(name).is_some() {
                return Err(Unjudged::IllFormed(format!("the column list names {name} twice")));
            }
            let own = table.field(name);
            let cells: Vec<&Expr> = self.rows.iter().map(|row| &row[index]).collect();
            let (data_type, values) = typed_column(&cells, own.map(|field| &field.data_type))?;
            batch.schema.fields.push(Field::nullable(own.map_or(name, |field| &field.name), data_type));
            batch.rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
        }
        Ok(batch)
    }
}

fn typed_column(cells: &[&Expr], table_type: Option<&DataType>) -> Result<(DataType, Vec<Value>), Unjudged> {
    let literals = cells.iter().map(|cell| constant(cell)).collect::<Result<Vec<_>, _>>()?;
    let declared = cells.iter().find_map(|cell| match cell {
        Expr::Cast(_, to) => Some(to.clone()),
        _ => None,
    });
    let inferred = literals
        .iter()
        .try_fold(DataType::Void, |common, literal| common_type(&common, &literal.literal_type()?))
        .map(|common| if common == DataType::Void { DataType::Integer } else { common });
    let converted = |to: DataType| {
        let values = literals.iter().map(|literal| convert_literal(literal, &to)).collect::<Option<Vec<_>>>()?;
        Some((to, values))
    };
    [declared, table_type.cloned(), inferred]
        .into_iter()
        .flatten()
        .find_map(converted)
        .ok_or_else(|| Unjudged::IllFormed("the values of one column have no type in common".to_owned()))
}

fn constant(cell: &Expr) -> Result<Value, Unjudged> {
    match cell {
        Expr::Literal(value) => Ok(value.clone()),
        _ => RowEvaluator::new(cell, &Schema::default())
            .and_then(|constant| constant.evaluate(&[]))
            .map_err(|fault| Unjudged::IllFormed(format!("{cell} is not a value: {fault}"))),
    }
}

impl Attempt<'_> {
    /// The batch that the engine gets, and its rows in the table's columns.
    pub(super) fn insert(&mut self, values: &Values) -> Result<(Batch, Vec<Row>), Unjudged> {
        let batch = values.to_batch(self.schema())?;
        for field in &batch.schema.fields {
            if let (Some(index), name) = self.column(&field.name)
                && self.schema().fields[index].data_type != field.data_type
            {
                self.refuse(Force::May, "other-type", format!("the values for {name} are {}", field.data_type));
            }
        }
        let mut rows = vec![Row::new(); batch.rows.len()];
        for field in &self.schema().fields {
            let index = batch.schema.index_of(&field.name);
            if index.is_none() {
                let force = if field.nullable { Force::Unusual } else { Force::May };
                self.refuse(force, "column-left-out", format!("the rows leave out {}", field.name));
            }
            for (row, given) in rows.iter_mut().zip(&batch.rows) {
                row.push(index.map_or(Value::Null, |index| self.assign(&given[index], field)));
            }
        }
        Ok((batch, rows))
    }
}
