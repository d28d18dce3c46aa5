//! How long a table keeps what may expire.

pub(crate) const TRANSACTION_RETENTION: &str = "delta.setTransactionRetentionDuration";

pub(crate) const HOUR: i64 = 3_600_000;
pub(crate) const DAY: i64 = 24 * HOUR;

/// The time as a log has it, in milliseconds since 1970.
pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

/// Reads `interval 1 week 2 days`, as milliseconds.
pub(crate) fn parse_interval(text: &str) -> Option<i64> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split_whitespace().skip_while(|word| *word == "interval").collect();
    let part = |pair: &[&str]| {
        let unit = match pair.get(1)?.trim_end_matches('s') {
            "week" => 7 * DAY,
            "day" => DAY,
            "hour" => HOUR,
            "minute" => 60_000,
            "second" => 1000,
            "millisecond" => 1,
            _ => return None,
        };
        pair[0].parse::<i64>().ok()?.checked_mul(unit)
    };
    words.chunks(2).try_fold(0i64, |sum, pair| sum.checked_add(part(pair)?))
}
