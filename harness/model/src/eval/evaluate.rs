//! Runs a bound expression on a row, in three-valued logic.

use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;

use super::apply::apply;
use super::arithmetic::{calculate, negate};
use super::cast::cast;
use super::plan::{Fault, Plan, Routine};
use crate::expr::{BinaryOp, Side};
use crate::types::{DataType, MAX_PRECISION};
use crate::value::{FloatOrder, Value};

/// The most that the functions of one step may make of text and arrays.
const MOST_BYTES: usize = 1 << 30;

type Evaluated = Result<Value, Fault>;

/// Evaluates every operand, even one that cannot matter, and remembers the faults: an engine is free to meet them.
pub(crate) struct Evaluator {
    order: FloatOrder,
    /// Works integers and decimals in their widest types, as an engine may do without being wrong.
    widened: bool,
    /// The bytes of text and arrays that functions have made.
    made: Cell<usize>,
    pub error: OnceCell<(&'static str, String)>,
    /// The first error that has decided the fate of a row, and was not merely one that an engine could meet.
    pub decisive: OnceCell<(&'static str, String)>,
    pub unspecified: OnceCell<String>,
}

impl Evaluator {
    pub fn new(order: FloatOrder, widened: bool) -> Self {
        Self {
            order,
            widened,
            made: Cell::new(0),
            error: OnceCell::new(),
            decisive: OnceCell::new(),
            unspecified: OnceCell::new(),
        }
    }

    /// Whether a predicate is TRUE. A row on which it fails is one that pruning spared.
    pub fn holds(&self, predicate: &Plan, target: &[Value], source: &[Value]) -> bool {
        self.needed(predicate, target, source) == Ok(Value::Boolean(true))
    }

    /// A value on which the result depends.
    pub fn needed(&self, plan: &Plan, target: &[Value], source: &[Value]) -> Evaluated {
        self.value(plan, target, source).inspect_err(|fault| {
            if let Fault::Error(rule, cause) = fault {
                self.decisive.get_or_init(|| (*rule, cause.clone()));
            }
        })
    }

    /// Notes the faults of a value that an engine may work out, though the result does not depend on it.
    pub fn note_errors(&self, plan: &Plan, target: &[Value], source: &[Value]) {
        drop(self.value(plan, target, source));
    }

    /// A side with no row is all NULL.
    pub fn value(&self, plan: &Plan, target: &[Value], source: &[Value]) -> Evaluated {
        let value = |inner: &Plan| self.value(inner, target, source);
        let values = |plans: &[Plan]| plans.iter().map(value).collect::<Vec<_>>();
        let result = match plan {
            Plan::Constant(constant) => Ok(constant.clone()),
            Plan::Column(Side::Target, index) => Ok(target.get(*index).cloned().unwrap_or(Value::Null)),
            Plan::Column(Side::Source, index) => Ok(source.get(*index).cloned().unwrap_or(Value::Null)),
            Plan::Field(operand, place) => value(operand).map(|parent| match parent {
                Value::Struct(fields) => fields.into_iter().nth(*place).unwrap_or(Value::Null),
                null => null,
            }),
            Plan::Not(operand) => value(operand).map(|truth| match truth {
                Value::Boolean(truth) => Value::Boolean(!truth),
                null => null,
            }),
            Plan::All(operands) => connect(values(operands), false),
            Plan::Any(operands) => connect(values(operands), true),
            Plan::Compare(left, op, right) => self.compare(&value(left), *op, &value(right)),
            Plan::In(operands) => {
                let all = values(operands);
                connect(all[1..].iter().map(|item| self.compare(&all[0], BinaryOp::Equal, item)).collect(), true)
            }
            Plan::Between(operands) => {
                let all = values(operands);
                let above = self.compare(&all[0], BinaryOp::GreaterOrEqual, &all[1]);
                connect(vec![above, self.compare(&all[0], BinaryOp::LessOrEqual, &all[2])], false)
            }
            Plan::Negate(operand, to) => value(operand).and_then(|number| negate(&number, &self.working_type(to))),
            Plan::Calculate(left, op, right, to) => match (value(left), value(right)) {
                (Ok(left), Ok(right)) => calculate(&left, *op, &right, &self.working_type(to)),
                (Err(fault), _) | (_, Err(fault)) => Err(fault),
            },
            Plan::Cast(operand, to) => value(operand).and_then(|operand| cast(&operand, &self.working_type(to))),
            Plan::Coalesce(items) => {
                values(items).into_iter().find(|item| *item != Ok(Value::Null)).unwrap_or(Ok(Value::Null))
            }
            Plan::Case(operands) => choose(&values(operands)),
            Plan::Apply(routine, operands, to) => self.apply(*routine, values(operands), to),
        };
        result.inspect_err(|fault| self.note(fault))
    }

    fn apply(&self, routine: Routine, operands: Vec<Evaluated>, to: &DataType) -> Evaluated {
        if self.made.get() > MOST_BYTES {
            return Err(Fault::Unspecified("the model makes at most 1 GiB of text and arrays in one step".to_owned()));
        }
        let result = apply(routine, operands.into_iter().collect::<Result<_, _>>()?, to)?;
        let bytes = match &result {
            Value::String(text) => text.len(),
            Value::Array(items) => size_of_val(&items[..]),
            _ => 0,
        };
        self.made.set(self.made.get() + bytes);
        Ok(result)
    }

    pub fn note(&self, fault: &Fault) {
        match fault {
            Fault::Error(rule, cause) => _ = self.error.get_or_init(|| (rule, cause.clone())),
            Fault::Unspecified(cause) => _ = self.unspecified.get_or_init(|| cause.clone()),
        }
    }

    fn working_type(&self, data_type: &DataType) -> DataType {
        match *data_type {
            DataType::Decimal { scale, .. } if self.widened => DataType::Decimal { precision: MAX_PRECISION, scale },
            _ if self.widened && data_type.is_integer() => DataType::Long,
            _ => data_type.clone(),
        }
    }

    fn compare(&self, left: &Evaluated, op: BinaryOp, right: &Evaluated) -> Evaluated {
        let (left, right) = (left.as_ref().map_err(Fault::clone)?, right.as_ref().map_err(Fault::clone)?);
        if left.is_null() || right.is_null() {
            let both = left.is_null() && right.is_null();
            return Ok(if op == BinaryOp::NullSafeEqual { Value::Boolean(both) } else { Value::Null });
        }
        let test = match op {
            BinaryOp::Less => Ordering::is_lt,
            BinaryOp::LessOrEqual => Ordering::is_le,
            BinaryOp::Greater => Ordering::is_gt,
            BinaryOp::GreaterOrEqual => Ordering::is_ge,
            BinaryOp::NotEqual => Ordering::is_ne,
            _ => Ordering::is_eq,
        };
        Ok(Value::Boolean(left.compare(right, self.order).map_or(op == BinaryOp::NotEqual, test)))
    }
}

/// AND or OR, by the truth value that decides it.
fn connect(operands: Vec<Evaluated>, decisive: bool) -> Evaluated {
    if operands.contains(&Ok(Value::Boolean(decisive))) {
        return Ok(Value::Boolean(decisive));
    }
    let operands = operands.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(if operands.iter().any(Value::is_null) { Value::Null } else { Value::Boolean(!decisive) })
}

fn choose(operands: &[Evaluated]) -> Evaluated {
    for branch in operands.chunks(2) {
        match branch {
            [Ok(Value::Boolean(true)), result] | [result] | [result @ Err(_), _] => return result.clone(),
            _ => {}
        }
    }
    Ok(Value::Null)
}
