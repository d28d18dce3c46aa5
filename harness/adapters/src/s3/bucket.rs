//! The operations of S3 on a table's folder.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use chrono::DateTime;
use deltacheck_core::{Injected, Turnstile, Verb};
use deltacheck_log::FileInfo;
use deltacheck_log::scratch::{Scratch, ScratchFolder};
use deltacheck_model::StoreFault;
use quick_xml::escape::escape;

use super::http::{Answer, Request, Response, decoded, texts};
use super::listing::{page, tag};
use super::uploads::Uploads;

/// Of the keys of the table's files.
pub(super) const PREFIX: &str = "t/";

pub(super) struct Bucket {
    name: String,
    folder: PathBuf,
    files: ScratchFolder,
    turnstile: Turnstile,
    uploads: Mutex<Uploads>,
}

impl From<io::Error> for Response {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::IsADirectory => Self::error(404, "NoSuchKey"),
            // By these words an adapter tells a full disk from a fault of its engine.
            _ => {
                let message = escape(error.to_string());
                Self::new(400, format!("<Error><Code>InvalidRequest</Code><Message>{message}</Message></Error>"))
            }
        }
    }
}

impl From<Injected> for Response {
    fn from(Injected(fault): Injected) -> Self {
        match fault {
            StoreFault::Throttle => Self::error(503, "SlowDown"),
            // No client tries again after this one.
            StoreFault::Death => Self::error(403, "AccessDenied"),
            _ => Self::error(500, "InternalError"),
        }
    }
}

fn millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

/// The path in the table's folder that a key stands for.
fn inside(key: &str) -> Answer<&str> {
    let is_plain = |path: &&str| path.split('/').all(|name| !matches!(name, "" | "." | ".."));
    key.strip_prefix(PREFIX).filter(is_plain).ok_or_else(|| Response::error(404, "NoSuchKey"))
}

impl Bucket {
    pub fn new(name: String, folder: &Path, turnstile: Turnstile) -> io::Result<Self> {
        let (files, uploads) = (ScratchFolder::new(folder)?, Mutex::default());
        Ok(Self { name, folder: folder.to_owned(), files, turnstile, uploads })
    }

    pub fn answer(&self, request: &Request) -> Response {
        self.route(request).unwrap_or_else(|error| error)
    }

    /// The key in `/BUCKET/KEY`.
    fn key<'a>(&self, path: &'a str) -> Answer<&'a str> {
        let path = path.trim_start_matches('/');
        let (bucket, key) = path.split_once('/').unwrap_or((path, ""));
        if bucket == self.name { Ok(key) } else { Err(Response::error(404, "NoSuchBucket")) }
    }

    fn route(&self, request: &Request) -> Answer {
        let (key, has) = (self.key(&request.path)?, |name: &str| request.query.contains_key(name));
        match request.method.as_str() {
            "GET" if has("list-type") => self.list(request),
            "POST" if has("delete") => self.delete_many(&String::from_utf8_lossy(&request.body)),
            _ if has("uploads") || has("uploadId") => self.upload(inside(key)?, request),
            "GET" | "HEAD" => self.get(inside(key)?, request.headers.get("range")),
            "PUT" if request.headers.contains_key("x-amz-copy-source") => {
                let source = decoded(&request.headers["x-amz-copy-source"]);
                let bytes = self.get(inside(self.key(&source)?)?, None)?.body;
                self.put(inside(key)?, bytes, request, Some("CopyObjectResult"))
            }
            "PUT" => self.put(inside(key)?, request.body.clone(), request, None),
            "DELETE" => self.delete(key),
            _ => Err(Response::error(501, "NotImplemented")),
        }
    }

    fn list(&self, request: &Request) -> Answer {
        let prefix = request.query.get("prefix").map_or("", String::as_str);
        let files = self.turnstile.pass(Verb::List, prefix, || self.files.walk())??;
        let objects = files.into_iter().map(|file| FileInfo { name: format!("{PREFIX}{}", file.name), ..file });
        Ok(Response::new(200, page(objects.collect(), &request.query)))
    }

    fn describe(&self, path: &str) -> io::Result<FileInfo> {
        let metadata = self.folder.join(path).metadata()?;
        Ok(FileInfo { name: path.to_owned(), size: metadata.len(), modified: millis(metadata.modified()?) })
    }

    fn get(&self, path: &str, range: Option<&String>) -> Answer {
        let read = || io::Result::Ok((Bytes::from(std::fs::read(self.folder.join(path))?), self.describe(path)?));
        let (bytes, file) = self.turnstile.pass(Verb::Read, path, read)??;
        let response = match range.map(|range| bounds(range, bytes.len())) {
            None => Response::new(200, bytes),
            Some(None) => return Err(Response::error(416, "InvalidRange")),
            Some(Some((first, last))) => Response::new(206, bytes.slice(first..=last))
                .with("Content-Range", format!("bytes {first}-{last}/{}", file.size)),
        };
        let time = DateTime::from_timestamp_millis(file.modified).unwrap_or_default();
        Ok(response.with("ETag", tag(&file)).with("Last-Modified", time.format("%a, %d %b %Y %T GMT").to_string()))
    }

    /// With `element`, the reply has a body of that name.
    fn put(&self, path: &str, bytes: Bytes, request: &Request, element: Option<&str>) -> Answer {
        let file = self.turnstile.pass(Verb::Write, path, || {
            let old = self.describe(path).ok().map(|file| tag(&file));
            let is_taken = old.is_some() && request.headers.contains_key("if-none-match");
            if is_taken || request.headers.get("if-match").is_some_and(|asked| Some(asked) != old.as_ref()) {
                return Err(Response::error(412, "PreconditionFailed"));
            }
            let written = self.files.replace(path, bytes, millis(SystemTime::now()));
            // S3 leaves no part of a file.
            written.inspect_err(|_| drop(std::fs::remove_file(self.folder.join(path))))?;
            Ok(self.describe(path)?)
        })??;
        let body = element.map(|name| format!("<{name}><ETag>{}</ETag></{name}>", tag(&file)));
        Ok(Response::new(200, body.unwrap_or_default()).with("ETag", tag(&file)))
    }

    fn delete(&self, key: &str) -> Answer {
        let path = inside(key)?;
        match self.turnstile.pass(Verb::Delete, path, || std::fs::remove_file(self.folder.join(path)))? {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(Response::new(204, "")),
        }
    }

    /// Each key is a call of its own, as S3 promises no more. A fault at the first is that of the whole request.
    fn delete_many(&self, body: &str) -> Answer {
        let results = texts(body, "Key").enumerate().map(|(place, key)| match self.delete(&key) {
            Ok(_) => Ok(format!("<Deleted><Key>{}</Key></Deleted>", escape(key))),
            Err(error) if place == 0 => Err(error),
            Err(_) => Ok(format!("<Error><Key>{}</Key><Code>InternalError</Code><Message/></Error>", escape(key))),
        });
        Ok(Response::new(200, format!("<DeleteResult>{}</DeleteResult>", results.collect::<Answer<String>>()?)))
    }

    fn uploads(&self) -> MutexGuard<'_, Uploads> {
        self.uploads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nobody sees the parts, so only the completion is a call.
    fn upload(&self, path: &str, request: &Request) -> Answer {
        let number = |name: &str| request.query.get(name).and_then(|number| number.parse().ok());
        match (request.method.as_str(), number("uploadId"), number("partNumber")) {
            ("POST", ..) if request.query.contains_key("uploads") => {
                let id = format!("<UploadId>{}</UploadId>", self.uploads().begin());
                Ok(Response::new(200, format!("<InitiateMultipartUploadResult>{id}</InitiateMultipartUploadResult>")))
            }
            ("PUT", Some(id), Some(part)) if !request.headers.contains_key("x-amz-copy-source") => {
                self.uploads().add(id, part, request.body.clone())?;
                Ok(Response::new(200, "").with("ETag", format!("\"{part}\"")))
            }
            ("POST", Some(id), _) => {
                let bytes = self.uploads().joined(id, &String::from_utf8_lossy(&request.body))?;
                self.put(path, bytes, request, Some("CompleteMultipartUploadResult"))
            }
            ("DELETE", Some(id), _) => {
                self.uploads().abort(id);
                Ok(Response::new(204, ""))
            }
            _ => Err(Response::error(501, "NotImplemented")),
        }
    }
}

/// The first and the last byte of a `Range`, unless it has none.
fn bounds(range: &str, size: usize) -> Option<(usize, usize)> {
    let (first, last) = match range.strip_prefix("bytes=")?.split_once('-')? {
        ("", count) => (size.saturating_sub(count.parse().ok()?), size),
        (first, "") => (first.parse().ok()?, size),
        (first, last) => (first.parse().ok()?, last.parse().ok()?),
    };
    Some((first, last.min(size.checked_sub(1)?))).filter(|(first, last)| first <= last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_leads_out_of_the_table() {
        assert_eq!(inside("t/p=1/a.parquet").unwrap(), "p=1/a.parquet");
        for key in ["t/../a", "t//etc/a", "t/a/./b", "u/a", "t/", ""] {
            assert_eq!(inside(key).unwrap_err().status, 404, "{key}");
        }
    }

    #[test]
    fn a_range_is_cut_to_its_file() {
        let ranges = ["bytes=2-99", "bytes=-3", "bytes=4-", "bytes=10-", "lines=1-2"];
        assert_eq!(ranges.map(|range| bounds(range, 10)), [Some((2, 9)), Some((7, 9)), Some((4, 9)), None, None]);
    }
}
