//! An input as a text file that names its target, so that it can stand in a report or among known findings.

use std::fmt::{self, Write};
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

const HEADER: &str = "-- deltacheck fuzz ";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Input {
    pub target: String,
    pub bytes: Vec<u8>,
}

impl Input {
    /// Whether a file is meant as one of these, and not as a fuzzer's bare bytes.
    pub fn has_header(file: &[u8]) -> bool {
        file.starts_with(HEADER.as_bytes())
    }
}

/// A byte that is not printable ASCII or a line feed is written as `%XX`, and so is `%`. A last line feed is added.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}{}", self.target)?;
        for &byte in &self.bytes {
            match byte {
                b'\n' | b' '..=b'~' if byte != b'%' => f.write_char(byte.into())?,
                _ => write!(f, "%{byte:02X}")?,
            }
        }
        writeln!(f)
    }
}

impl FromStr for Input {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n");
        let parts = text.strip_prefix(HEADER).and_then(|rest| rest.split_once('\n'));
        let (target, body) = parts.ok_or_else(|| format!("the first line of an input must be `{HEADER}TARGET`"))?;
        let bytes = percent_decode_str(body.strip_suffix('\n').unwrap_or(body)).collect();
        Ok(Self { target: target.trim().to_owned(), bytes })
    }
}

impl TryFrom<String> for Input {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Input> for String {
    fn from(input: Input) -> Self {
        input.to_string()
    }
}
