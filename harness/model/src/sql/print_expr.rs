//! Expressions, values and types as SQL.

use std::fmt::{self, Write};

use crate::calendar::{format_date, format_timestamp};
use crate::expr::{BinaryOp, Expr, Shape, Side};
use crate::function::Function;
use crate::types::DataType;
use crate::value::Value;

/// Words that name a column only between backticks.
pub(super) const RESERVED: [&str; 32] = [
    "AND",
    "AS",
    "BETWEEN",
    "BY",
    "CASE",
    "CAST",
    "CURRENT_DATE",
    "CURRENT_TIMESTAMP",
    "DELETE",
    "DISTINCT",
    "ELSE",
    "END",
    "FALSE",
    "FROM",
    "IN",
    "INSERT",
    "IS",
    "NOT",
    "NULL",
    "ON",
    "OR",
    "SELECT",
    "SET",
    "TABLE",
    "THEN",
    "TRUE",
    "UPDATE",
    "USING",
    "VALUES",
    "WHEN",
    "WHERE",
    "WITH",
];

/// The few spellings in which SQL dialects differ. Each must keep any name or value as mere text.
pub trait Dialect {
    /// The name of a column or a field, quoted if it must be.
    fn identifier(&self, name: &str) -> String;
    /// A value that has no parts.
    fn literal(&self, value: &Value) -> String;
    /// A cast of an operand that is SQL already.
    fn cast(&self, operand: &str, to: &DataType) -> String;
    /// A comparison for which NULL equals NULL.
    fn null_safe_equal(&self, left: &str, right: &str) -> String;

    /// A call, given its arguments as they stand in a list, and as they stand beside an operator.
    fn call(&self, function: Function, listed: &[String], operands: &[String]) -> String {
        match (function, operands) {
            (Function::Like | Function::Ilike | Function::Rlike, [text, pattern]) => {
                format!("{text} {} {pattern}", function.name().to_uppercase())
            }
            (Function::Interval(interval), [time]) => {
                let sign = if interval.count < 0 { '-' } else { '+' };
                format!("{time} {sign} INTERVAL {} {}", interval.count.unsigned_abs(), interval.unit)
            }
            (Function::Subscript, [collection, _]) => format!("{collection}[{}]", listed[1]),
            _ => format!("{}({})", function.name(), listed.join(", ")),
        }
    }

    /// A field of a struct that is SQL already.
    fn field(&self, parent: &str, name: &str) -> String {
        // Bare, these two would be read as the table and the source.
        let is_alias = ["t", "s"].iter().any(|alias| alias.eq_ignore_ascii_case(parent));
        let quote = if is_alias { "`" } else { "" };
        format!("{quote}{parent}{quote}.{}", self.identifier(name))
    }
}

/// The dialect of case files.
pub struct Spark;

impl Dialect for Spark {
    fn identifier(&self, name: &str) -> String {
        let plain = name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(name));
        if plain { name.to_owned() } else { format!("`{}`", name.replace('`', "``")) }
    }

    fn literal(&self, value: &Value) -> String {
        value.to_string()
    }

    fn cast(&self, operand: &str, to: &DataType) -> String {
        format!("CAST({operand} AS {to})")
    }

    fn null_safe_equal(&self, left: &str, right: &str) -> String {
        format!("{left} <=> {right}")
    }
}

/// How tightly a node binds. Brackets are left out only where every dialect agrees on the order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Logical,
    Predicate,
    Arithmetic,
    Atom,
}

fn binding(expr: &Expr) -> Binding {
    match expr {
        Expr::Binary(_, op, _) if op.is_logical() => Binding::Logical,
        Expr::Binary(_, op, _) if op.is_arithmetic() => Binding::Arithmetic,
        Expr::Binary(..) | Expr::Not(_) | Expr::IsNull { .. } | Expr::In { .. } | Expr::Between { .. } => {
            Binding::Predicate
        }
        Expr::Call(Function::Like | Function::Ilike | Function::Rlike, _) => Binding::Predicate,
        Expr::Negate(_) | Expr::Call(Function::Interval(_), _) => Binding::Arithmetic,
        _ => Binding::Atom,
    }
}

/// Whether an operand of `expr` takes brackets to stay its operand.
pub fn has_brackets(expr: &Expr) -> bool {
    binding(expr) != Binding::Atom && expr.operands().into_iter().any(|inner| binding(inner) <= binding(expr))
}

/// An expression as the SQL of some dialect.
pub fn render(expr: &Expr, dialect: &dyn Dialect) -> String {
    let whole = |inner: &Expr| render(inner, dialect);
    let tight =
        |inner: &Expr| if binding(inner) > binding(expr) { whole(inner) } else { format!("({})", whole(inner)) };
    let not = |negated: bool| if negated { "NOT " } else { "" };
    match expr {
        Expr::Literal(value) => dialect.literal(value),
        Expr::Column(column) => match column.side {
            None => dialect.identifier(&column.name),
            Some(Side::Target) => format!("t.{}", dialect.identifier(&column.name)),
            Some(Side::Source) => format!("s.{}", dialect.identifier(&column.name)),
        },
        // `0.b` would read as a number.
        Expr::Field(operand, name) if matches!(**operand, Expr::Literal(_) | Expr::Cast(..)) => {
            dialect.field(&format!("({})", whole(operand)), name)
        }
        Expr::Field(operand, name) if binding(operand) == Binding::Atom => dialect.field(&whole(operand), name),
        Expr::Field(operand, name) => dialect.field(&tight(operand), name),
        Expr::Call(function, arguments) => {
            let listed: Vec<String> = arguments.iter().map(whole).collect();
            let operand = |(inner, text): (&Expr, &String)| {
                if binding(inner) == Binding::Atom { text.clone() } else { format!("({text})") }
            };
            dialect.call(*function, &listed, &arguments.iter().zip(&listed).map(operand).collect::<Vec<_>>())
        }
        Expr::Construct(Shape::Struct(names), parts) => {
            let field = |(name, part): (&String, &Expr)| format!("{}, {}", Value::String(name.clone()), whole(part));
            format!("named_struct({})", joined(names.iter().zip(parts), field))
        }
        Expr::Construct(Shape::Array, parts) => format!("array({})", joined(parts, whole)),
        Expr::Construct(Shape::Map, parts) => format!("map({})", joined(parts, whole)),
        Expr::Not(operand) => format!("NOT {}", tight(operand)),
        Expr::Negate(operand) if matches!(**operand, Expr::Column(_)) => format!("-{}", whole(operand)),
        Expr::Negate(operand) => format!("-({})", whole(operand)),
        Expr::Binary(left, BinaryOp::NullSafeEqual, right) => dialect.null_safe_equal(&tight(left), &tight(right)),
        Expr::Binary(left, op, right) => {
            let continues =
                matches!(**left, Expr::Binary(_, inner, _) if inner == *op && (op.is_logical() || op.is_arithmetic()));
            format!("{} {} {}", if continues { whole(left) } else { tight(left) }, op.symbol(), tight(right))
        }
        Expr::IsNull { operand, negated } => format!("{} IS {}NULL", tight(operand), not(*negated)),
        Expr::In { operand, list, negated } => {
            format!("{} {}IN ({})", tight(operand), not(*negated), joined(list, whole))
        }
        Expr::Between { operand, low, high, negated } => {
            format!("{} {}BETWEEN {} AND {}", tight(operand), not(*negated), tight(low), tight(high))
        }
        Expr::Cast(operand, to) => dialect.cast(&whole(operand), to),
        Expr::Coalesce(items) => format!("COALESCE({})", joined(items, whole)),
        Expr::Case { branches, otherwise } => {
            let branches = branches.iter().map(|(when, then)| format!(" WHEN {} THEN {}", whole(when), whole(then)));
            let otherwise = otherwise.iter().map(|last| format!(" ELSE {}", whole(last)));
            format!("CASE{} END", branches.chain(otherwise).collect::<String>())
        }
    }
}

pub(super) fn joined<T>(items: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render(self, &Spark))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>();
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Boolean(truth) => write!(f, "{truth}"),
            Self::Int(number) => write!(f, "{number}"),
            // Its shortest spelling lies just above it, and Spark refuses that as out of range.
            Self::Float(number) if number.abs() == f32::MAX => {
                write!(f, "{}E38F", 3.402_823_4_f64.copysign(f64::from(*number)))
            }
            Self::Float(number) => write_floating(f, &format!("{number:?}"), "FLOAT", 'F'),
            Self::Double(number) => write_floating(f, &format!("{number:?}"), "DOUBLE", 'D'),
            Self::Decimal(number) if number.scale == 0 && i64::try_from(number.unscaled).is_ok() => {
                write!(f, "{number}BD")
            }
            Self::Decimal(number) => write!(f, "{number}"),
            Self::String(text) => write_quoted(f, text),
            Self::Binary(bytes) => write!(f, "X'{}'", hex(bytes)),
            Self::Date(days) => write!(f, "DATE '{}'", format_date(*days)),
            Self::Timestamp(micros) => write!(f, "TIMESTAMP '{}'", format_timestamp(*micros)),
            Self::TimestampNtz(micros) => write!(f, "TIMESTAMP_NTZ '{}'", format_timestamp(*micros)),
            Self::Struct(fields) => write!(f, "STRUCT({})", joined(fields, Self::to_string)),
            Self::Array(items) => write!(f, "ARRAY({})", joined(items, Self::to_string)),
            Self::Map(entries) => write!(f, "MAP({})", joined(entries, |(key, value)| format!("{key}, {value}"))),
            Self::Variant(parts) => write!(f, "VARIANT(X'{}', X'{}')", hex(&parts[0]), hex(&parts[1])),
        }
    }
}

fn write_floating(f: &mut fmt::Formatter<'_>, digits: &str, type_name: &str, suffix: char) -> fmt::Result {
    match digits {
        "NaN" | "-0.0" => write!(f, "CAST('{digits}' AS {type_name})"),
        "inf" | "-inf" => write!(f, "CAST('{}' AS {type_name})", digits.replace("inf", "Infinity")),
        _ => write!(f, "{}{suffix}", digits.replace('e', "E")),
    }
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('\'')?;
    for letter in text.chars() {
        match letter {
            '\'' | '\\' => write!(f, "\\{letter}")?,
            '\n' => f.write_str("\\n")?,
            // Escaped, so that they show, and so that no editor changes them.
            _ if letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{ffff}') => {
                write!(f, "\\u{:04X}", u32::from(letter))?;
            }
            char::MAX => f.write_str("\\U0010FFFF")?,
            _ => f.write_char(letter)?,
        }
    }
    f.write_char('\'')
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "BOOLEAN",
            Self::Byte => "TINYINT",
            Self::Short => "SMALLINT",
            Self::Integer => "INT",
            Self::Long => "BIGINT",
            Self::Float => "FLOAT",
            Self::Double => "DOUBLE",
            Self::String => "STRING",
            Self::Binary => "BINARY",
            Self::Date => "DATE",
            Self::Timestamp => "TIMESTAMP",
            Self::TimestampNtz => "TIMESTAMP_NTZ",
            Self::Void => "VOID",
            Self::Variant => "VARIANT",
            Self::Decimal { precision, scale } => return write!(f, "DECIMAL({precision}, {scale})"),
            Self::Struct(fields) => return write!(f, "STRUCT<{}>", joined(fields, ToString::to_string)),
            Self::Array { element, .. } => return write!(f, "ARRAY<{element}>"),
            Self::Map { key, value, .. } => return write!(f, "MAP<{key}, {value}>"),
        })
    }
}
