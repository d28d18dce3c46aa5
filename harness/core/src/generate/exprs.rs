//! Predicates and computed values, aimed at the values that the columns hold.

use deltacheck_model::{BinaryOp, DataType, Expr, Value, Vocabulary};

use super::scene::{Operand, Scene};
use super::types::primitive;
use super::values::{any_value, in_other_type, neighbour};

impl Scene<'_, '_, '_> {
    pub fn predicate(&mut self, operands: &[Operand]) -> Expr {
        self.nested_predicate(operands, 2)
    }

    fn nested_predicate(&mut self, operands: &[Operand], depth: u8) -> Expr {
        if depth == 0 || !self.dice.percent(self.swarm.compound) {
            return self.atom(operands, depth);
        }
        let left = self.nested_predicate(operands, depth - 1);
        match self.dice.weighted(&[(3, Some(BinaryOp::And)), (3, Some(BinaryOp::Or)), (2, None)]) {
            Some(op) => Expr::binary(left, op, self.nested_predicate(operands, depth - 1)),
            None => Expr::Not(Box::new(left)),
        }
    }

    fn atom(&mut self, operands: &[Operand], depth: u8) -> Expr {
        let mut operand = self.dice.pick(operands);
        if depth > 0 && self.dice.percent(self.swarm.computed) {
            operand = self.computed(&operand, operands);
        } else if let Some(call) = self.call_now_and_then(&operand, operands) {
            if call.data_type == DataType::Boolean {
                return if self.dice.percent(25) { Expr::Not(Box::new(call.expr)) } else { call.expr };
            }
            operand = call;
        }
        let subject = Box::new(operand.expr.clone());
        let op = self.dice.pick(&BinaryOp::COMPARISONS);
        let negated = self.dice.percent(35);
        match self.dice.below(20) {
            _ if !operand.data_type.is_primitive() => Expr::IsNull { operand: subject, negated },
            0..=8 => Expr::binary(*subject, op, self.literal(&operand)),
            9 => Expr::binary(self.literal(&operand), op, *subject),
            10 | 11 => Expr::IsNull { operand: subject, negated },
            12..=14 => {
                let list = (0..self.dice.weighted(&[(2, 1), (4, 2), (2, 3), (2, 5)])).map(|_| self.literal(&operand));
                Expr::In { operand: subject, list: list.collect(), negated }
            }
            15 | 16 => {
                let (low, high) = (self.literal(&operand), self.literal(&operand));
                let backwards = matches!((&low, &high), (Expr::Literal(a), Expr::Literal(b)) if a > b);
                let (low, high) = if backwards && self.dice.percent(85) { (high, low) } else { (low, high) };
                Expr::Between { operand: subject, low: Box::new(low), high: Box::new(high), negated }
            }
            17 | 18 => Expr::binary(*subject, op, self.peer(&operand, operands)),
            _ if operand.data_type == DataType::Boolean => *subject,
            _ => Expr::Literal(self.dice.pick(&[Value::Boolean(true), Value::Boolean(false), Value::Null])),
        }
    }

    fn call_now_and_then(&mut self, operand: &Operand, operands: &[Operand]) -> Option<Operand> {
        let is_due = self.vocabulary != Vocabulary::Operators && self.dice.percent(self.swarm.calls);
        is_due.then(|| self.call(operand, operands)).flatten()
    }

    /// A value that the operand has, or one beside it.
    pub fn value_near(&mut self, operand: &Operand) -> Value {
        let held: Vec<&Value> = operand.values.iter().filter(|value| !value.is_null()).collect();
        match (self.dice.pick_some(&held), self.dice.below(10)) {
            (Some(value), 0..=6) => value.clone(),
            (Some(value), 7) => neighbour(self.dice, value),
            _ => any_value(self.dice, self.swarm, &operand.data_type),
        }
    }

    pub fn literal(&mut self, operand: &Operand) -> Expr {
        if self.dice.percent(self.swarm.nulls / 5) || !operand.data_type.is_primitive() {
            return Expr::NULL;
        }
        let value = self.value_near(operand);
        let other = self.dice.percent(self.swarm.other_types).then(|| in_other_type(self.dice, &value));
        Expr::Literal(other.flatten().unwrap_or(value))
    }

    /// Another column that can stand beside this one, or else a literal.
    pub fn peer(&mut self, operand: &Operand, operands: &[Operand]) -> Expr {
        let (own, mixes) = (&operand.data_type, self.dice.percent(self.swarm.other_types));
        let fits = |other: &DataType| {
            other == own
                || (mixes && ((own.is_numeric() && other.is_numeric()) || (own.is_temporal() && other.is_temporal())))
        };
        let peers: Vec<&Operand> =
            operands.iter().filter(|other| other.expr != operand.expr && fits(&other.data_type)).collect();
        self.dice.pick_some(&peers).map_or_else(|| self.literal(operand), |peer| peer.expr.clone())
    }

    /// An expression over the operand. Its values are the operand's, and so only a hint.
    pub fn computed(&mut self, operand: &Operand, operands: &[Operand]) -> Operand {
        if let Some(call) = self.call_now_and_then(operand, operands) {
            return call;
        }
        let subject = operand.expr.clone();
        let expr = match self.dice.below(10) {
            _ if !operand.data_type.is_primitive() => subject,
            0..=3 if operand.data_type.is_numeric() => {
                let small = Expr::Literal(Value::Int(self.dice.pick(&[1, 2, -1, 3, 0])));
                let other = if self.dice.percent(35) { self.peer(operand, operands) } else { small };
                let op = self.dice.pick(&BinaryOp::ARITHMETIC);
                if self.dice.percent(20) { Expr::binary(other, op, subject) } else { Expr::binary(subject, op, other) }
            }
            4 if operand.data_type.is_numeric() => Expr::Negate(Box::new(subject)),
            0 | 1 | 5 | 6 => return self.cast(operand),
            2 | 7 | 8 => Expr::Coalesce(vec![subject, self.peer(operand, operands)]),
            _ => {
                let branches = (0..self.dice.between(1, 2))
                    .map(|_| (self.nested_predicate(operands, 0), self.peer(operand, operands)));
                Expr::Case { branches: branches.collect(), otherwise: self.dice.percent(75).then(|| Box::new(subject)) }
            }
        };
        Operand { expr, ..operand.clone() }
    }

    /// Swaps two of the operand's values, so that one row may become what another was.
    pub fn exchange(&mut self, operand: &Operand) -> Expr {
        let mut held: Vec<&Value> = operand.values.iter().filter(|value| !value.is_null()).collect();
        held.sort();
        held.dedup();
        let [one, other] = self.dice.several(held, 2)[..] else { return self.literal(operand) };
        let literal = |value: &Value| Expr::Literal(value.clone());
        let branch = |from, to| (Expr::binary(operand.expr.clone(), BinaryOp::Equal, literal(from)), literal(to));
        let branches = vec![branch(one, other), branch(other, one)];
        Expr::Case { branches, otherwise: Some(Box::new(operand.expr.clone())) }
    }

    fn cast(&mut self, operand: &Operand) -> Operand {
        // Most pairs of types have no cast, so look for one that the model can work on these values.
        for _ in 0..6 {
            let to = primitive(self.dice);
            let cast = |value: &Value| {
                Expr::cast(Expr::Literal(value.clone()), to.clone()).constant().ok().filter(|value| !value.is_null())
            };
            let values: Vec<Value> = operand.values.iter().filter_map(cast).collect();
            if !values.is_empty() {
                return Operand { expr: Expr::cast(operand.expr.clone(), to.clone()), data_type: to, values };
            }
        }
        operand.clone()
    }
}
