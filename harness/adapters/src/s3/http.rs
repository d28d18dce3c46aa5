//! As much of HTTP/1.1 as a client of S3 needs.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use quick_xml::escape::unescape;

const MOST_HEAD_BYTES: u64 = 64 << 10;
const MOST_BODY_BYTES: u64 = 256 << 20;

pub(super) struct Request {
    pub method: String,
    /// Decoded.
    pub path: String,
    pub query: HashMap<String, String>,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Bytes,
}

#[derive(Debug)]
pub(super) struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Bytes,
}

/// An error is a response too.
pub(super) type Answer<T = Response> = Result<T, Response>;

impl Response {
    pub fn new(status: u16, body: impl Into<Bytes>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    /// `code` is one of S3's, which are plain words.
    pub fn error(status: u16, code: &str) -> Self {
        Self::new(status, format!("<Error><Code>{code}</Code></Error>"))
    }

    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.headers.push((name, value));
        self
    }
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// What each element of one name holds, in a body of XML.
pub(super) fn texts(body: &str, name: &str) -> impl Iterator<Item = String> {
    let (start, end) = (format!("<{name}>"), format!("</{name}>"));
    let text = |rest: &str| Some(unescape(rest.split_once(&end)?.0).ok()?.into_owned());
    body.split(&start).skip(1).filter_map(text).collect::<Vec<_>>().into_iter()
}

/// Answers requests until the client hangs up, or sends what is no request.
pub(super) fn converse(stream: TcpStream, answer: impl Fn(&Request) -> Response) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut input = BufReader::new(&stream);
    while let Some(request) = receive(&mut input)? {
        let Response { status, headers, body } = answer(&request);
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} S3\r\nContent-Length: {}\r\n{headers}\r\n", body.len());
        (&stream).write_all(&[head.as_bytes(), if request.method == "HEAD" { &[] } else { &body }].concat())?;
    }
    Ok(())
}

fn receive(input: &mut BufReader<&TcpStream>) -> io::Result<Option<Request>> {
    let (mut head, mut rest) = (Vec::new(), input.take(MOST_HEAD_BYTES));
    while !head.ends_with(b"\r\n\r\n") {
        if rest.read_until(b'\n', &mut head)? == 0 {
            return Ok(None);
        }
    }
    let mut slots = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).map_err(io::Error::other)?;
    let named = |header: &httparse::Header<'_>| {
        (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
    };
    let headers: HashMap<String, String> = parsed.headers.iter().map(named).collect();
    let length = headers.get("content-length").map_or(Ok(0), |text| text.parse()).map_err(io::Error::other)?;
    if length > MOST_BODY_BYTES || headers.contains_key("transfer-encoding") {
        return Err(io::Error::other("a body has a length, and not too great a one"));
    }
    if headers.contains_key("expect") {
        input.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let query = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    let method = parsed.method.unwrap_or_default().to_owned();
    Ok(Some(Request { method, path: decoded(path), query, headers, body: body.into() }))
}
