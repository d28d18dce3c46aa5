//! What deltacheck asks of an adapter.

use std::collections::BTreeMap;

use deltacheck_model::VersionRef;
use schemars::JsonSchema;
use serde::Serialize;

use super::expressions::Expression;
use super::writes::Write;

/// One line on an adapter's standard input.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "request")]
pub(crate) struct Request<'a, O> {
    pub id: u64,
    /// In every request but `hello`: the table's folder, or its URL in a race or on a user's store.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<&'a str>,
    /// In a race, the address of the S3 endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub s3_endpoint: Option<&'a str>,
    /// The options of the call's form, unless that is the plain one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<BTreeMap<&'a str, &'a str>>,
    #[serde(flatten)]
    pub op: &'a O,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "op", rename_all = "kebab-case")]
pub(crate) enum Op<'a> {
    Hello {
        protocol: u64,
        scratch: &'a str,
        known_capabilities: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        actor_of: Option<&'a str>,
        /// The scheme of the user's store, where the tables lie on one.
        #[serde(skip_serializing_if = "Option::is_none")]
        store: Option<&'a str>,
    },
    Begin,
    Refresh,
    Open {
        writer: &'a str,
    },
    Read {
        #[serde(flatten)]
        rows: RowsInto<'a>,
        writer: Option<&'a str>,
        version: Option<u64>,
        time: Option<i64>,
        columns: Option<&'a [String]>,
        filter: Option<Expression>,
    },
    Changes {
        #[serde(flatten)]
        rows: RowsInto<'a>,
        from: Option<u64>,
        from_time: Option<i64>,
        to: Option<u64>,
        to_time: Option<i64>,
    },
    History {
        read_path: Option<&'a str>,
    },
    Stream {
        #[serde(flatten)]
        rows: RowsInto<'a>,
        checkpoint: &'a str,
    },
    Clone {
        target: &'a str,
        deep: bool,
    },
    #[serde(untagged)]
    Write {
        writer: Option<&'a str>,
        #[serde(flatten)]
        write: Box<Write<'a>>,
    },
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct RowsInto<'a> {
    /// The file to which the adapter writes the rows of its reply.
    pub into: String,
    pub read_path: Option<&'a str>,
}

pub(crate) fn number(version: &VersionRef) -> Option<u64> {
    if let VersionRef::Number(number) = version { Some(*number) } else { None }
}

pub(crate) fn time(version: &VersionRef) -> Option<i64> {
    if let VersionRef::Time(time) = version { Some(*time) } else { None }
}
