//! Tables that a reader must refuse.

use deltacheck_core::choices::Unreadable;
use deltacheck_log::ColumnType;
use deltacheck_log::actions::Protocol;
use deltacheck_model::DataType;
use serde_json::json;

use crate::design::{COMMIT_TIMES, Design, TYPE_CHANGES};

const UNKNOWN: &str = "featureOfTheFuture";

/// Makes the metadata's part of the choice, and gives the reader feature that goes with it.
pub(super) fn spoil(design: &mut Design) -> Option<&'static str> {
    match design.choices.unreadable {
        Unreadable::No | Unreadable::Gap | Unreadable::ReaderVersion => None,
        Unreadable::UnknownFeature => Some(UNKNOWN),
        Unreadable::CatalogManaged => {
            design.set(COMMIT_TIMES, true);
            Some("catalogManaged")
        }
        Unreadable::TypeChange => {
            let names = [(DataType::Integer, "integer"), (DataType::Long, "long"), (DataType::String, "string")];
            let name = |kind: &ColumnType| names.iter().find(|(it, _)| *it == kind.data_type()).map(|(_, name)| *name);
            let Some((to, column)) = design.columns.iter_mut().find_map(|it| Some((name(&it.kind)?, it))) else {
                return Some(UNKNOWN);
            };
            column.metadata.insert(TYPE_CHANGES.to_owned(), json!([{"fromType": "boolean", "toType": to}]));
            None
        }
    }
}

pub(super) fn protocol(readable: Protocol, design: &Design, feature: Option<&str>) -> Protocol {
    if design.choices.unreadable == Unreadable::ReaderVersion {
        return Protocol::legacy(4, 8);
    }
    let Some(feature) = feature else { return readable };
    let mapping = (design.is_mapped() && readable.min_reader_version < 3).then(|| "columnMapping".to_owned());
    let with = |listed: Option<Vec<String>>| {
        Some(listed.into_iter().flatten().chain(mapping.clone()).chain([feature.to_owned()]).collect())
    };
    let (reader_features, writer_features) = (with(readable.reader_features), with(readable.writer_features));
    Protocol { min_reader_version: 3, min_writer_version: 7, reader_features, writer_features }
}
