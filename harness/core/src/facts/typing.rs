//! The facts of a step that come from the types and the functions of its expressions.

use deltacheck_model::{BinaryOp, DataType, Definition, Expr, Field, Parts, RowEvaluator, Schema, Side, Value};

use super::Words;
use super::vocabulary::StepFact;

pub(crate) fn type_name(data_type: &DataType) -> String {
    data_type.to_string().split(['(', '<']).next().unwrap_or_default().to_lowercase()
}

/// The table's columns and the source's in one schema, so that any part of a MERGE can be typed by itself.
struct Columns(Schema);

fn source_name(name: &str) -> String {
    format!("s.{name}")
}

impl Columns {
    fn bind(&self, expr: &Expr) -> Option<RowEvaluator> {
        let mut expr = expr.clone();
        expr.rewrite(&mut |node| {
            if let Expr::Column(column) = node
                && column.side.take() == Some(Side::Source)
            {
                column.name = source_name(&column.name);
            }
        });
        RowEvaluator::new(&expr, &self.0).ok()
    }

    fn type_of(&self, expr: &Expr) -> Option<DataType> {
        self.bind(expr).map(|bound| bound.data_type().clone()).filter(|data_type| *data_type != DataType::Void)
    }

    fn conversion(&self, from: &Expr, to: &DataType) -> Option<String> {
        let from = self.type_of(from).filter(|from| from != to)?;
        Some(format!("cast:{}>{}", type_name(&from), type_name(to)))
    }

    /// Whether `constant` is one, and would not be the same in the type of `other`, or of a part of it.
    fn is_unfit(&self, constant: &Expr, other: &Expr) -> bool {
        let survives = |to: DataType| {
            let same = Expr::binary(Expr::cast(constant.clone(), to), BinaryOp::NullSafeEqual, constant.clone());
            same.constant() == Ok(Value::Boolean(true))
        };
        let Ok(value) = constant.constant() else { return false };
        // The type of a bare NULL holds nothing else.
        let Some(whole) = self.type_of(other) else { return !value.is_null() && self.bind(other).is_some() };
        let branches = other.nodes().into_iter().filter(|part| matches!(part, Expr::Case { .. } | Expr::Coalesce(_)));
        let parts = other
            .nodes()
            .into_iter()
            .filter(|part| !matches!(part, Expr::Literal(_)))
            .chain(branches.flat_map(Expr::operands));
        let alike = parts.filter_map(|part| self.type_of(part)).filter(|part| part.is_numeric() && whole.is_numeric());
        !alike.chain([whole.clone()]).all(survives)
    }
}

/// With `star`, a clause assigns every column from the source.
pub(super) fn words(parts: &Parts<'_>, star: bool, table: &Schema, source: Option<&Schema>) -> Words {
    let renamed = |field: &Field| Field { name: source_name(&field.name), ..field.clone() };
    let source = source.iter().flat_map(|schema| &schema.fields).map(renamed);
    let columns = Columns(Schema::new(table.fields.iter().cloned().chain(source).collect()));
    let conversion = |from: &Expr, to: &DataType| columns.conversion(from, to);

    let mut words = Words::new();
    for assignment in parts.assigned() {
        words.extend(table.field(&assignment.column).and_then(|field| conversion(&assignment.value, &field.data_type)));
    }
    for field in table.fields.iter().filter(|_| star) {
        words.extend(conversion(&Expr::column(Some(Side::Source), &field.name), &field.data_type));
    }
    words.extend(of_expressions(&columns, parts.predicates().chain(parts.assigned().map(|each| &each.value))));
    words
}

/// The same of the table's constraints and its columns' rules.
pub(super) fn of_checks(table: &Definition) -> impl Iterator<Item = String> {
    let checks = table.rules.values().filter_map(|rule| rule.expr()).chain(table.constraints.values());
    let is_unfit = |word: &String| *word == StepFact::UnfitLiteral.to_string();
    let of_check =
        move |word| if is_unfit(&word) { StepFact::CheckUnfitLiteral.to_string() } else { format!("check-{word}") };
    of_expressions(&Columns(table.schema.clone()), checks).into_iter().map(of_check)
}

fn of_expressions<'a>(columns: &Columns, expressions: impl Iterator<Item = &'a Expr>) -> Words {
    let mut words = Words::new();
    for node in expressions.flat_map(Expr::nodes) {
        let operands = node.operands();
        let compares = match node {
            Expr::Cast(operand, to) => {
                words.extend(columns.conversion(operand, to));
                false
            }
            Expr::Call(function, _) => {
                words.insert(format!("function:{}", function.name()));
                false
            }
            Expr::Binary(_, op, _) => BinaryOp::COMPARISONS.contains(op),
            other => matches!(other, Expr::In { .. } | Expr::Between { .. }),
        };
        let unfit = |other: &&Expr| columns.is_unfit(other, operands[0]) || columns.is_unfit(operands[0], other);
        if compares && operands[1..].iter().any(unfit) {
            words.insert(StepFact::UnfitLiteral.to_string());
        }
        let types: Words =
            operands.iter().filter_map(|operand| columns.type_of(operand)).map(|each| type_name(&each)).collect();
        for (place, one) in types.iter().enumerate() {
            words.extend(types.iter().skip(place + 1).map(|other| format!("mix:{one}+{other}")));
        }
    }
    words
}
