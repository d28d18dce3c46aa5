//! The form of a call: how a step is put to an engine, beyond what its SQL says.

use std::collections::BTreeMap;

/// The options whose values deltacheck itself acts on. Every other option means something to its engine alone.
const CHOICES: [(&str, &[&str]); 13] = [
    ("answer", &["count", "bounds", "files", "partitions", "estimate", "deleted"]),
    ("bloom_filter", &["on"]),
    ("checks", &["relaxed"]),
    ("codec", &["uncompressed", "snappy", "gzip", "brotli", "lz4", "lz4-raw", "zstd"]),
    ("commits", &["each", "one"]),
    ("create", &["first-write"]),
    ("dictionary", &["off"]),
    ("hooks", &["off", "no-checkpoint", "no-cleanup", "cleanup", "default"]),
    ("level", &["least", "most"]),
    ("mode", &["error", "ignore"]),
    ("probes", &["off"]),
    ("repartition", &["first", "last", "none"]),
    ("upkeep", &["complete"]),
];
const NUMBERS: [&str; 3] = ["limit", "row_group", "target_size"];
const LONGEST_VALUE: usize = 100;

/// Named options on a step, such as `batches = 'several'`. The plain form has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Form(BTreeMap<String, String>);

impl Form {
    /// Whether it has no option.
    pub fn is_plain(&self) -> bool {
        self.0.is_empty()
    }

    /// Each option with its value, in the order of their names.
    pub fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(option, value)| (option.as_str(), value.as_str()))
    }

    /// The value of an option.
    pub fn get(&self, option: &str) -> Option<&str> {
        self.0.get(option).map(String::as_str)
    }

    /// The value of an option that is a count.
    pub fn number(&self, option: &str) -> Option<usize> {
        self.get(option)?.parse().ok()
    }

    /// Whether an option can have this name.
    pub fn is_option(name: &str) -> bool {
        !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_')
    }

    /// Sets an option, or says why no form can have it.
    pub fn set(&mut self, option: &str, value: &str) -> Result<(), String> {
        if !Self::is_option(option) {
            return Err(format!("an option of a form is named with `a` to `z` and `_`, and {option:.40?} is not"));
        }
        let choices = CHOICES.iter().find(|(own, values)| *own == option && !values.contains(&value));
        let is_folder = !(value.contains(['/', '\\']) || value.starts_with('.'));
        let wanted = match choices {
            Some((_, values)) => format!("one of {}", values.join(", ")),
            None if NUMBERS.contains(&option) && value.parse::<u32>().is_err() => "a whole number".to_owned(),
            None if option == "folder" && !is_folder => "one name, with no slash and no leading dot".to_owned(),
            // The value is a part of a fact, in which a bar would stand for "or".
            None if !(1..=LONGEST_VALUE).contains(&value.len())
                || value.contains(|c| c == '|' || char::is_control(c)) =>
            {
                format!("1 to {LONGEST_VALUE} bytes, with no `|` and no control character")
            }
            None => {
                self.0.insert(option.to_owned(), value.to_owned());
                return Ok(());
            }
        };
        Err(format!("the form's {option} is {value:.40?}, and must be {wanted}"))
    }

    /// The options that `keep` holds of.
    #[must_use]
    pub fn filtered(&self, keep: impl Fn(&str, &str) -> bool) -> Self {
        Self(self.0.clone().into_iter().filter(|(option, value)| keep(option, value)).collect())
    }

    /// The options of both. Of one that both have, the value is that of `other`.
    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(other.0.clone()).collect())
    }

    /// Whether a CREATE TABLE in this form leaves it to the next step to make the table.
    pub fn defers_creation(&self) -> bool {
        self.get("create").is_some()
    }
}
