//! Parsers for the values of options.

use std::time::Duration;

use deltacheck_campaign::Shard;
use deltacheck_campaign::engines::Store;

pub fn store(text: &str) -> Result<Store, String> {
    match text.to_ascii_lowercase().as_str() {
        "memory" => Ok(Store::Memory),
        "folder" => Ok(Store::Folder),
        // The campaign refuses one that holds a secret. An error from here would repeat it.
        url if url.contains("://") => Ok(Store::Remote(text.to_owned())),
        _ => Err("give memory, folder, or an s3, az, gs or hdfs URL".to_owned()),
    }
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(part, count)| Some((part.parse::<u64>().ok()?, count.parse().ok()?)));
    match numbers {
        Some((part, count)) if (1..=count).contains(&part) => Ok(Shard { index: part - 1, count }),
        _ => Err("give it as I/N, with I from 1 to N".to_owned()),
    }
}

pub fn duration_or_zero(text: &str) -> Result<Duration, String> {
    if ["0", "0s"].contains(&text) { Ok(Duration::ZERO) } else { duration(text) }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let (number, unit) = text.split_at(text.find(|letter: char| letter.is_alphabetic()).unwrap_or(text.len()));
    let seconds = match unit.to_ascii_lowercase().as_str() {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    let total = number.trim().parse::<f64>().ok().zip(seconds).map(|(number, seconds)| number * seconds);
    let total = total.filter(|total| *total > 0.0 && *total < 1e9).map(Duration::from_secs_f64);
    total.ok_or_else(|| "give a time above zero, such as 90s, 10m or 2h".to_owned())
}
