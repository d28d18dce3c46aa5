//! Turns the URIs of a log into paths, so that two spellings of one file compare equal.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The table's folder, taken apart.
#[derive(Debug)]
pub(crate) struct Root {
    scheme: String,
    authority: String,
    /// Decoded, with a slash at each end.
    folder: String,
}

impl Root {
    pub fn parse(url: &str) -> Self {
        let (scheme, authority, path) = split(url).unwrap_or(("", "", url));
        let folder = format!("{}/", without_dots(&decode(path)));
        Self { scheme: family(scheme), authority: authority.to_owned(), folder }
    }

    /// The file that a URI names: a path as [`super::Storage`] takes it, or a whole URL if it is in another store.
    pub fn resolve<'a>(&self, uri: &'a str) -> Cow<'a, str> {
        if is_plain(uri) {
            return uri.into();
        }
        let absolute = match split(uri) {
            Some((scheme, authority, path)) => {
                let path = without_dots(&decode(path));
                let scheme = if scheme.is_empty() { self.scheme.clone() } else { family(scheme) };
                let authority = if scheme == "file" && authority == "localhost" { "" } else { authority };
                if scheme != self.scheme || authority != self.authority {
                    return format!("{scheme}://{authority}{path}").into();
                }
                path
            }
            None => match decode(uri) {
                path if path.starts_with('/') => without_dots(&path),
                path => without_dots(&format!("{}{path}", self.folder)),
            },
        };
        absolute.strip_prefix(&self.folder).unwrap_or(&absolute).to_owned().into()
    }
}

/// Whether a resolved path is a URL. No other has two slashes in a row.
pub(super) fn is_foreign(resolved: &str) -> bool {
    resolved.contains("://")
}

/// Whether a URI is its own resolved path, as nearly all are.
fn is_plain(uri: &str) -> bool {
    let mut previous = b'/';
    for &byte in uri.as_bytes() {
        if byte == b'%' || byte == b':' || (previous == b'/' && (byte == b'/' || byte == b'.')) {
            return false;
        }
        previous = byte;
    }
    previous != b'/'
}

/// The scheme, authority and path of a URI that has either of the first two.
fn split(uri: &str) -> Option<(&str, &str, &str)> {
    let is_scheme = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let (scheme, rest) = match uri.split_once(':') {
        Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with('/') => (scheme, rest),
        _ if uri.starts_with("//") => ("", uri),
        _ => return None,
    };
    let (authority, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    Some((scheme, authority, path))
}

/// Hadoop has several schemes for one store.
fn family(scheme: &str) -> String {
    match scheme.to_ascii_lowercase().as_str() {
        "s3a" | "s3n" => "s3".to_owned(),
        "abfs" | "abfss" | "azure" => "az".to_owned(),
        other => other.to_owned(),
    }
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn without_dots(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.iter().flat_map(|part| ["/", part]).collect()
}

pub(crate) fn encode_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'=');
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// What keeps the text from being the URI of a file. Letters beyond ASCII pass, since Delta Spark writes them.
pub(crate) fn uri_fault(uri: &str) -> Option<String> {
    let path = split(uri).map_or(uri, |(_, _, path)| path);
    if path.is_empty() {
        return Some("it is empty".to_owned());
    }
    if let Some(bare) = path.chars().find(|c| c.is_ascii_control() || " \"<>\\^`{|}[]#?".contains(*c)) {
        return Some(format!("{bare:?} is not escaped"));
    }
    let is_escape = |rest: &str| rest.as_bytes().get(..2).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit));
    (!path.split('%').skip(1).all(is_escape)).then(|| "a `%` starts no escape".to_owned())
}
