//! The kinds of edge that a value sits on.

use deltacheck_model::Value;
use deltacheck_model::calendar::MICROS_PER_DAY;

/// A double holds every number of this many digits.
const DOUBLE_DIGITS: u32 = 15;
/// The shortest prefix to which engines cut statistics.
pub(crate) const STATISTICS_PREFIX: usize = 32;
/// 5 to 14 October 1582, the days that the change of calendar skipped.
const CALENDAR_GAP: std::ops::RangeInclusive<i64> = -141_437..=-141_428;

/// A value that is not NULL is also of the kind `value`. A nested one is of the kinds of its parts too.
pub(super) fn kinds(value: &Value) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    add_kinds(value, &mut kinds);
    kinds
}

/// Adds those that `kinds` lacks. Every cell of every version passes through here, so a plain value allocates nothing.
pub(super) fn add_kinds(value: &Value, kinds: &mut Vec<&'static str>) {
    let mut add = |flags: &[(bool, &'static str)]| {
        for (_, kind) in flags.iter().filter(|(holds, _)| *holds) {
            if !kinds.contains(kind) {
                kinds.push(kind);
            }
        }
    };
    add(&[(value.is_null(), "null"), (!value.is_null(), "value")]);
    if matches!(value, Value::Struct(_) | Value::Array(_) | Value::Map(_)) {
        value.nodes().into_iter().for_each(|node| edges(node, &mut add));
    } else if !value.is_null() {
        edges(value, &mut add);
    }
}

/// Whether a file's bounds are apt to cut it, round it or leave it out.
pub(crate) fn strains_statistics(value: &Value) -> bool {
    let strains = |kind: &&str| ["long", "sub-millisecond", "many-digits", "nan", "infinity", "extreme"].contains(kind);
    kinds(value).iter().any(strains)
}

fn edges(value: &Value, add: &mut impl FnMut(&[(bool, &'static str)])) {
    let many_digits = |number: i128| (number.unsigned_abs() >= 10u128.pow(DOUBLE_DIGITS), "many-digits");
    match value {
        Value::Null => add(&[(true, "null-part")]),
        Value::Array(items) => add(&[(items.is_empty(), "no-items")]),
        Value::Map(entries) => add(&[(entries.is_empty(), "no-items")]),
        Value::Int(number) => add(&[
            (*number < 0, "negative"),
            (*number == 0, "zero"),
            (is_limit(*number), "limit"),
            many_digits((*number).into()),
        ]),
        Value::Decimal(number) => {
            let digits = number.unscaled.unsigned_abs().checked_ilog10().map(|log| log + 1);
            let tiny = (digits.is_some_and(|digits| digits + 5 <= number.scale.into()), "tiny");
            add(&[
                (number.unscaled < 0, "negative"),
                (number.unscaled == 0, "zero"),
                many_digits(number.unscaled),
                tiny,
            ]);
        }
        Value::String(text) => add(&bytes(text.as_bytes())),
        Value::Binary(binary) => add(&bytes(binary)),
        Value::Date(days) => add(&time(i64::from(*days).saturating_mul(MICROS_PER_DAY))),
        Value::Timestamp(micros) | Value::TimestampNtz(micros) => add(&time(*micros)),
        Value::Float(number) => {
            add(&floating((*number).into()));
            add(&[(number.is_finite() && number.to_string().parse() != Ok(f64::from(*number)), "inexact")]);
        }
        other => other.as_floating().into_iter().for_each(|number| add(&floating(number))),
    }
}

/// The least or greatest of any integer type.
fn is_limit(number: i64) -> bool {
    [56, 48, 32, 0].into_iter().any(|shift| number == i64::MIN >> shift || number == i64::MAX >> shift)
}

fn floating(number: f64) -> [(bool, &'static str); 6] {
    [
        (number.is_nan(), "nan"),
        (number.is_infinite(), "infinity"),
        (number == 0.0, "zero"),
        (number == 0.0 && number.is_sign_negative(), "negative-zero"),
        (number < 0.0, "negative"),
        (number.is_finite() && number != 0.0 && !(1e-15..1e15).contains(&number.abs()), "extreme"),
    ]
}

fn bytes(bytes: &[u8]) -> [(bool, &'static str); 8] {
    [
        (bytes.is_empty(), "empty"),
        (bytes.len() > STATISTICS_PREFIX, "long"),
        (!bytes.is_ascii(), "non-ascii"),
        (bytes.contains(&b' '), "space"),
        (bytes.contains(&b'\''), "quote"),
        (bytes.iter().any(u8::is_ascii_control), "control"),
        (bytes.iter().any(u8::is_ascii_punctuation), "punctuation"),
        (bytes.eq_ignore_ascii_case(b"null") || bytes == b"__HIVE_DEFAULT_PARTITION__", "null-word"),
    ]
}

fn time(micros: i64) -> [(bool, &'static str); 4] {
    [
        (micros < 0, "before-1970"),
        (micros.checked_mul(1000).is_none(), "beyond-nanoseconds"),
        (CALENDAR_GAP.contains(&micros.div_euclid(MICROS_PER_DAY)), "calendar-gap"),
        (micros % 1000 != 0, "sub-millisecond"),
    ]
}
