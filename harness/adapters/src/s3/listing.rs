//! One page of ListObjectsV2.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, SecondsFormat};
use deltacheck_log::FileInfo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quick_xml::escape::escape;

use super::http::decoded;

/// S3 may give fewer keys than were asked for. So few, that a short log has several pages.
const PAGE: usize = 8;

pub(super) fn tag(file: &FileInfo) -> String {
    format!("\"{:x}-{:x}\"", file.modified, file.size)
}

/// `objects` are named by their keys.
pub(super) fn page(objects: Vec<FileInfo>, query: &HashMap<String, String>) -> String {
    let given = |name: &str| query.get(name).map_or("", String::as_str);
    let (prefix, delimiter) = (given("prefix"), given("delimiter"));
    let token = decoded(given("continuation-token"));
    let after = token.as_str().max(given("start-after"));
    // A key may have characters that XML cannot hold.
    let encoded = |key: &str| utf8_percent_encode(key, NON_ALPHANUMERIC).to_string();
    let is_encoded = given("encoding-type") == "url";
    let spelled = |key: &str| if is_encoded { encoded(key) } else { escape(key).into_owned() };
    let mut entries = BTreeMap::new();
    for object in objects.iter().filter(|object| object.name.as_str() > after) {
        let Some(rest) = object.name.strip_prefix(prefix) else { continue };
        match rest.find(delimiter).filter(|_| !delimiter.is_empty()) {
            Some(end) => entries.insert(&object.name[..prefix.len() + end + delimiter.len()], None),
            None => entries.insert(&object.name, Some(object)),
        };
    }
    entries.remove(after);
    let count = given("max-keys").parse().unwrap_or(PAGE).min(PAGE);
    let entry = |(key, object): (&&str, &Option<&FileInfo>)| match object {
        None => format!("<CommonPrefixes><Prefix>{}</Prefix></CommonPrefixes>", spelled(key)),
        Some(object) => format!(
            "<Contents><Key>{}</Key><Size>{}</Size><LastModified>{}</LastModified><ETag>{}</ETag></Contents>",
            spelled(key),
            object.size,
            DateTime::from_timestamp_millis(object.modified)
                .unwrap_or_default()
                .to_rfc3339_opts(SecondsFormat::Millis, true),
            tag(object),
        ),
    };
    // Clients expect each kind of element in one run.
    let (files, folders): (Vec<_>, Vec<_>) = entries.iter().take(count).partition(|(_, object)| object.is_some());
    let body: String = files.into_iter().chain(folders).map(entry).collect();
    let last = entries.keys().take(count).next_back().filter(|_| entries.len() > count);
    let token = last.map(|key| format!("<NextContinuationToken>{}</NextContinuationToken>", encoded(key)));
    let encoding = if is_encoded { "<EncodingType>url</EncodingType>" } else { "" };
    let is_truncated = token.is_some();
    format!(
        "<ListBucketResult><IsTruncated>{is_truncated}</IsTruncated>{encoding}{}{body}</ListBucketResult>",
        token.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(names: &[&str], query: &[(&str, &str)]) -> String {
        let objects = names.iter().map(|name| FileInfo { name: (*name).to_owned(), size: 1, modified: 0 });
        page(objects.collect(), &query.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect())
    }

    #[test]
    fn a_folder_is_listed_once_across_pages() {
        let (names, query) = (["t/a/1", "t/a/2", "t/b&"], [("prefix", "t/"), ("delimiter", "/"), ("max-keys", "1")]);
        let first = listed(&names, &query);
        assert!(first.contains("<NextContinuationToken>t%2Fa%2F<") && first.contains("<Prefix>t/a/<"), "{first}");
        let second = listed(&names, &[&query[..], &[("continuation-token", "t%2Fa%2F")]].concat());
        assert!(second.contains("<Key>t/b&amp;<") && !second.contains("t/a/") && second.contains("false"), "{second}");
    }

    #[test]
    fn keys_are_encoded_for_a_client_that_asks() {
        let page = listed(&["t/\u{ffff}"], &[("encoding-type", "url")]);
        assert!(page.contains("<Key>t%2F%EF%BF%BF<") && page.contains("<EncodingType>url<"), "{page}");
    }
}
