//! What an adapter answers.

use std::collections::BTreeMap;

use deltacheck_core::{Commit, EngineError};
use deltacheck_log::formats::parse_schema;
use deltacheck_log::{Column, Snapshot};
use deltacheck_model::{Definition, Schema};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

/// One line on an adapter's standard output. It has the `id` of its request, and just one of the other fields.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "reply")]
pub(crate) struct Reply {
    #[serde(rename = "id")]
    _id: u64,
    /// For `hello`, `read`, `history` and the writes, it is `hello-ok`, `read-ok`, `history-ok` and `write-ok`.
    pub ok: Option<Map<String, Json>>,
    pub error: Option<EngineError>,
    /// Only for a request with an expression.
    pub skip: Option<String>,
}

impl Reply {
    pub fn parse(mut line: Json) -> serde_json::Result<Self> {
        drop_nulls(&mut line);
        serde_json::from_value(line)
    }
}

/// A field that is `null` is one that is left out.
fn drop_nulls(json: &mut Json) {
    match json {
        Json::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Json::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// A reply of which only the success matters.
#[derive(Deserialize)]
pub(crate) struct Ignored {}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "history-ok")]
pub(crate) struct HistoryReply {
    pub commits: Vec<Commit>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "read-ok")]
pub(crate) struct ReadReply {
    pub version: Option<u64>,
    table_id: Option<String>,
    schema: Option<Json>,
    partition_by: Option<Vec<String>>,
    properties: Option<BTreeMap<String, String>>,
}

impl ReadReply {
    /// A field that it leaves out. Where there are no files to stand in for one, that part would go unchecked.
    pub fn missing_field(&self) -> Option<&'static str> {
        let fields = [
            ("version", self.version.is_some()),
            ("table_id", self.table_id.is_some()),
            ("schema", self.schema.is_some()),
            ("partition_by", self.partition_by.is_some()),
            ("properties", self.properties.is_some()),
        ];
        fields.into_iter().find(|(_, is_there)| !is_there).map(|(name, _)| name)
    }

    /// The table's id and definition. What the reply leaves out is as the files have it, and so passes every check.
    pub fn metadata(self, files: Option<&Snapshot>) -> Result<(String, Definition), String> {
        let stored = files.map(Snapshot::metadata);
        let schema = match self.schema {
            Some(json) => {
                let columns = parse_schema(&json.to_string(), "`schema`").map_err(|error| error.to_string())?;
                Schema::new(columns.iter().map(Column::field).collect())
            }
            None => files.map(|files| files.schema().clone()).unwrap_or_default(),
        };
        let properties = self.properties.unwrap_or_else(|| {
            let pairs = stored.iter().flat_map(|stored| &stored.configuration).flat_map(|pairs| pairs.iter());
            pairs.filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))).collect()
        });
        let partition_by = self.partition_by.or_else(|| stored?.partition_columns.clone()).unwrap_or_default();
        let table_id = self.table_id.or_else(|| stored?.id.clone()).unwrap_or_default();
        Ok((table_id, Definition { schema, partition_by, properties, ..Definition::default() }))
    }
}
