//! Dates and timestamps as text, on the proleptic Gregorian calendar and in UTC.

use chrono::{DateTime, NaiveDateTime};

pub const MICROS_PER_DAY: i64 = 86_400_000_000;
/// 0001-01-01.
pub const FIRST_DAY: i32 = -719_162;
/// 9999-12-31.
pub const LAST_DAY: i32 = 2_932_896;

pub fn format_date(days: i32) -> String {
    match DateTime::from_timestamp(i64::from(days) * 86_400, 0) {
        Some(midnight) => midnight.date_naive().to_string(),
        None => format!("{days} days from 1970-01-01"),
    }
}

/// `2024-02-29 12:00:00`, with a fraction only where there is one.
pub fn format_timestamp(micros: i64) -> String {
    match DateTime::from_timestamp_micros(micros) {
        Some(time) => time.naive_utc().to_string(),
        None => format!("{micros} microseconds from 1970-01-01"),
    }
}

/// Reads `2024-02-29`, as days since 1970-01-01.
pub fn parse_date(text: &str) -> Option<i32> {
    Some(text.parse::<chrono::NaiveDate>().ok()?.to_epoch_days())
}

/// Reads a date, or a date and a time with an optional `Z` or offset, as microseconds since 1970-01-01 in UTC.
/// `None` if it is finer than a microsecond.
pub fn parse_timestamp(text: &str) -> Option<i64> {
    if let Some(days) = parse_date(text) {
        return i64::from(days).checked_mul(MICROS_PER_DAY);
    }
    let text = text.replacen(' ', "T", 1);
    let time = match text.parse::<NaiveDateTime>() {
        Ok(time) => time.and_utc(),
        Err(_) => DateTime::parse_from_rfc3339(&text).ok()?.to_utc(),
    };
    (time.timestamp_subsec_nanos() % 1000 == 0).then(|| time.timestamp_micros())
}
