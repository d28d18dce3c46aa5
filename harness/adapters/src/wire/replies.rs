//! What an adapter answers.

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_core::{Capability, Commit, EngineError, EngineInfo, ErrorClass, Loss};
use deltacheck_log::formats::parse_schema;
use deltacheck_log::{Column, Snapshot};
use deltacheck_model::{Definition, FloatOrder, Schema};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::rows::Format;

pub(crate) enum Answer {
    Ok(Json),
    Error(EngineError),
    Skip(String),
}

impl Answer {
    pub fn parse(mut reply: Json) -> Result<Self, String> {
        drop_nulls(&mut reply);
        match (reply.get("ok"), reply.get("error"), reply.get("skip")) {
            (Some(fields @ Json::Object(_)), None, None) => Ok(Self::Ok(fields.clone())),
            (None, Some(error), None) => {
                let message = error["message"].as_str().ok_or("the error has no `message`")?;
                let class = match error["class"].as_str() {
                    Some("conflict") => ErrorClass::Conflict,
                    Some("unsupported") => ErrorClass::Unsupported,
                    Some("invalid") => ErrorClass::Invalid,
                    Some("panic") => ErrorClass::Panic,
                    Some("environment") => ErrorClass::Environment,
                    Some("other") => ErrorClass::Other,
                    _ => return Err(format!("{} is no class of error", error["class"])),
                };
                Ok(Self::Error(EngineError::new(class, message)))
            }
            (None, None, Some(Json::String(reason))) => Ok(Self::Skip(reason.clone())),
            _ => Err("it needs just one of the object `ok`, the object `error` and the string `skip`".to_owned()),
        }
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

#[derive(Deserialize)]
pub(crate) struct Hello {
    #[serde(rename = "protocol")]
    _protocol: u64,
    version: String,
    #[serde(flatten)]
    main: ReadPath,
    #[serde(default)]
    pub other_read_paths: Vec<ReadPath>,
    #[serde(default)]
    pub rows_format: Format,
}

#[derive(Deserialize)]
pub(crate) struct ReadPath {
    pub name: String,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    float_order: DeclaredOrder,
    #[serde(default)]
    pub losses: BTreeSet<Loss>,
    #[serde(default)]
    refuses: BTreeSet<String>,
    #[serde(default)]
    costly_reads: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DeclaredOrder {
    nan_unordered: bool,
    signed_zeros: bool,
}

impl Hello {
    pub fn parse(reply: Json) -> Result<Self, String> {
        let hello: Self = serde_json::from_value(reply).map_err(|error| error.to_string())?;
        let is_odd = |name: &str| name.is_empty() || name.contains(['/', '@']) || name.contains(char::is_control);
        if let Some(path) = hello.other_read_paths.iter().chain([&hello.main]).find(|path| is_odd(&path.name)) {
            return Err(format!("the name {:?} is empty, or holds `/`, `@` or a control character", path.name));
        }
        if hello.version.contains(char::is_control) {
            return Err(format!("the version {:?} holds a control character", hello.version));
        }
        Ok(hello)
    }

    pub fn path(&self, place: Option<usize>) -> &ReadPath {
        place.map_or(&self.main, |place| &self.other_read_paths[place])
    }

    pub fn info(&self, place: Option<usize>) -> EngineInfo {
        let path = self.path(place);
        let name = place.map_or_else(|| path.name.clone(), |_| format!("{}/{}", self.main.name, path.name));
        // An adapter may know of more capabilities than this deltacheck does.
        let known = |name: &String| serde_json::from_value::<Capability>(name.as_str().into()).ok();
        let DeclaredOrder { nan_unordered, signed_zeros } = path.float_order;
        EngineInfo {
            capabilities: path.capabilities.iter().filter_map(known).collect(),
            float_order: FloatOrder { nan_unordered, signed_zeros },
            losses: path.losses.clone(),
            costly_reads: path.costly_reads,
            refuses: path.refuses.clone(),
            ..EngineInfo::able_to_do_all(&name, &self.version)
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct HistoryReply {
    pub commits: Vec<Commit>,
}

#[derive(Deserialize)]
pub(crate) struct ReadReply {
    pub version: Option<u64>,
    table_id: Option<String>,
    schema: Option<Json>,
    partition_by: Option<Vec<String>>,
    properties: Option<BTreeMap<String, String>>,
}

impl ReadReply {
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
