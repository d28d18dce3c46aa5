//! Calls of functions, with arguments that are aimed at the values which the operand holds.

use deltacheck_model::Function::{self, *};
use deltacheck_model::{DataType, Expr, Interval as Span, Unit, Value};

use super::scene::{Operand, Scene};
use Argument::*;

#[derive(Clone, Copy)]
enum Argument {
    /// The operand.
    It,
    /// Another column of its type, or a value near its own.
    Peer,
    Number(&'static [i64]),
    Text(&'static [&'static str]),
    /// The start, the end or the middle of a text that the operand holds.
    Head,
    Tail,
    Part,
    /// For LIKE, made of such a piece.
    Pattern,
}

/// Each has a weight. Those are heaviest by which an engine may skip files or partitions.
type Calls = &'static [(u16, (Function, &'static [Argument]))];

const SMALL: Argument = Number(&[1, 2, 3, 0, -1]);

const ON_TEXT: Calls = &[
    (12, (Like, &[It, Pattern])),
    (4, (Startswith, &[It, Head])),
    (2, (Endswith, &[It, Tail])),
    (2, (Contains, &[It, Part])),
    (3, (Upper, &[It])),
    (3, (Lower, &[It])),
    (3, (Length, &[It])),
    (2, (Trim, &[It])),
    (1, (Ltrim, &[It])),
    (1, (Rtrim, &[It])),
    (4, (Substring, &[It, Number(&[1, 1, 2, 0, -2]), Number(&[1, 2, 4])])),
    (1, (Substring, &[It, SMALL])),
    (4, (Concat, &[It, Peer])),
    (2, (Ilike, &[It, Pattern])),
    (1, (Rlike, &[It, Text(&["^a", "[0-9]+", "b$", "^.?$"])])),
    (1, (Left, &[It, SMALL])),
    (1, (Right, &[It, SMALL])),
    (1, (ConcatWs, &[Text(&["-", ""]), It, Peer])),
    (1, (Replace, &[It, Part, Text(&["", "z"])])),
    (1, (Lpad, &[It, Number(&[1, 4]), Text(&["0", "ab"])])),
    (1, (Rpad, &[It, Number(&[1, 4]), Text(&["0", "ab"])])),
    (1, (Repeat, &[It, SMALL])),
    (1, (Reverse, &[It])),
    (1, (Initcap, &[It])),
    (1, (Instr, &[It, Part])),
    (1, (SplitPart, &[It, Text(&[" ", "a", "/"]), Number(&[1, 2, -1])])),
    (1, (RegexpReplace, &[It, Text(&["[a-c]", "\\s+"]), Text(&["", "z"])])),
    (1, (RegexpExtract, &[It, Text(&["([a-z]+)", "(.)$"]), Number(&[0, 1])])),
];

const ON_TIME: Calls = &[
    (6, (Year, &[It])),
    (4, (Month, &[It])),
    (3, (Day, &[It])),
    (2, (Hour, &[It])),
    (1, (Quarter, &[It])),
    (1, (Minute, &[It])),
    (4, (DateFormat, &[It, Text(&["yyyy-MM", "yyyy-MM-dd", "yyyy-MM-dd-HH", "yyyyMMdd"])])),
    (4, (DateTrunc, &[Text(&["YEAR", "MONTH", "WEEK", "DAY", "HOUR"]), It])),
    (3, (Trunc, &[It, Text(&["YEAR", "QUARTER", "MONTH", "WEEK"])])),
    (1, (Second, &[It])),
    (1, (Dayofweek, &[It])),
    (1, (Dayofyear, &[It])),
    (1, (Weekofyear, &[It])),
    (1, (DateAdd, &[It, SMALL])),
    (1, (DateSub, &[It, SMALL])),
    (1, (AddMonths, &[It, SMALL])),
    (1, (Datediff, &[It, Peer])),
    (1, (LastDay, &[It])),
    (1, (UnixTimestamp, &[It])),
    (1, (Interval(Span { count: 1, unit: Unit::Day }), &[It])),
    (1, (Interval(Span { count: -1, unit: Unit::Month }), &[It])),
    (1, (Interval(Span { count: 36, unit: Unit::Hour }), &[It])),
];

const ON_NUMBERS: Calls = &[
    (6, (Abs, &[It])),
    (2, (Round, &[It, Number(&[0, 1, -1])])),
    (1, (Floor, &[It])),
    (1, (Ceil, &[It])),
    (2, (Pmod, &[It, Number(&[2, 3, 10])])),
    (1, (Div, &[It, Number(&[2, 10, -3])])),
    (1, (Sign, &[It])),
    (1, (Isnan, &[It])),
    (1, (Greatest, &[It, Peer])),
    (1, (Least, &[It, Peer])),
];

const ON_ARRAYS: Calls = &[(1, (Size, &[It]))];

/// Most functions are Spark's alone, and some take only some types.
const ATTEMPTS: usize = 6;

impl Scene<'_, '_, '_> {
    /// A function of the operand that the engine has. Its values are only a hint.
    pub fn call(&mut self, operand: &Operand, operands: &[Operand]) -> Option<Operand> {
        let calls = match &operand.data_type {
            DataType::String => ON_TEXT,
            DataType::Array { .. } | DataType::Map { .. } => ON_ARRAYS,
            own if own.is_temporal() => ON_TIME,
            own if own.is_numeric() => ON_NUMBERS,
            _ => return None,
        };
        (0..ATTEMPTS).find_map(|_| {
            let (function, kinds) = self.dice.weighted(calls);
            let arguments: Vec<Expr> = kinds.iter().map(|kind| self.argument(*kind, operand, operands)).collect();
            let on = |value: &Value| {
                let own = Expr::of_value(value, &operand.data_type);
                let known = |each: &Expr| if each.columns().next().is_some() { own.clone() } else { each.clone() };
                Expr::Call(function, arguments.iter().map(known).collect()).constant().ok()
            };
            let values: Vec<Value> = operand.values.iter().filter_map(on).filter(|value| !value.is_null()).collect();
            let data_type = values.first()?.literal_type()?;
            let expr = Expr::Call(function, arguments);
            (expr.vocabulary() <= self.vocabulary).then_some(Operand { expr, data_type, values })
        })
    }

    fn argument(&mut self, kind: Argument, operand: &Operand, operands: &[Operand]) -> Expr {
        let text = match kind {
            It => return operand.expr.clone(),
            Peer => return self.peer(operand, operands),
            Number(numbers) => return Expr::Literal(Value::Int(self.dice.pick(numbers))),
            Text(texts) => self.dice.pick(texts).to_owned(),
            Head | Tail | Part => self.piece(kind, operand),
            Pattern => {
                let (piece, before, after) = self.dice.weighted(&[
                    (6, (Head, "", "%")),
                    (1, (Head, "", "_%")),
                    (1, (Head, "", "")),
                    (2, (Tail, "%", "")),
                    (2, (Part, "%", "%")),
                ]);
                let piece = self.piece(piece, operand).replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
                format!("{before}{piece}{after}")
            }
        };
        Expr::Literal(Value::String(text))
    }

    /// It may be all of the text, and so longer than statistics keep.
    fn piece(&mut self, kind: Argument, operand: &Operand) -> String {
        let Value::String(text) = self.value_near(operand) else { return String::new() };
        let letters: Vec<char> = text.chars().collect();
        let length = self.dice.pick(&[1, 1, 2, letters.len()]).min(letters.len());
        let start = match kind {
            Head => 0,
            Tail => letters.len() - length,
            _ => self.dice.between(0, letters.len() - length),
        };
        letters[start..start + length].iter().collect()
    }
}
