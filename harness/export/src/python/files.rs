//! Assertions on a table's files, which need nothing of the engine that wrote them.

use deltacheck_model::{DataType, Field, Table};
use serde_json::{Value as Json, json};

use super::literal::{arrow_type, delta_field, dict, json, text, texts, truth, tuple};
use crate::delta_rs::rule_metadata;
use crate::ending::{column_with_nan, stored_columns};
use crate::error::{ExportError, Result};
use crate::text::{indented, joined};

pub(super) const COMMITS: &str = "sorted(Path(path).glob(\"_delta_log/*[0-9].json\"))";
const CHECKPOINT: &str = "checkpoint = pq.read_table(max(Path(path).glob(\"_delta_log/*.checkpoint.parquet\")))";

/// Sets `actions` to those of the latest commit.
pub(super) fn latest_actions() -> String {
    format!("actions = [json.loads(line) for line in {COMMITS}[-1].read_bytes().splitlines()]")
}

/// Asserts that no file is removed more often than it is added. One with another deletion vector is another file.
pub(super) fn removes_only_what_it_has() -> String {
    format!(
        "log = [json.loads(line) for commit in {COMMITS} for line in commit.read_bytes().splitlines()]\n\
         files = [(kind, action[kind]) for action in log for kind in action if kind in (\"add\", \"remove\")]\n\
         counts = Counter((kind, file[\"path\"], (file.get(\"deletionVector\") or {{}}).get(\"cardinality\")) for kind, file in files)\n\
         assert all(count <= counts[(\"add\", *key[1:])] for key, count in counts.items()), counts"
    )
}

/// `rule` is a rule of the protocol, or a part of the definition of `table`.
pub(super) fn assertion(rule: &str, table: &Table) -> Result<String> {
    let code = of_the_log(rule, table).or_else(|| of_each_new_file(rule, table));
    code.ok_or_else(|| ExportError(format!("a script has no assertion for the rule {rule} on this table")))
}

fn of_the_log(rule: &str, table: &Table) -> Option<String> {
    let log = format!("log = [json.loads(line) for commit in {COMMITS} for line in commit.read_bytes().splitlines()]");
    let all = |kind: &str, part: &str| format!("[action[\"{kind}\"]{part} for action in log if \"{kind}\" in action]");
    let metadata = format!("{log}\nmetadata = {}[-1]", all("metaData", ""));
    let (definition, schema) = (&table.definition, &table.definition.schema);
    Some(match rule {
        "table-id" => {
            format!(
                "{log}\nids = {}\nassert len(set(ids)) == 1, f\"The table's id changes: {{ids}}\"",
                all("metaData", "[\"id\"]")
            )
        }
        "file.path-is-uri" => format!(
            "{log}\nfor name in {} + {}:\n    {}",
            all("add", "[\"path\"]"),
            all("remove", "[\"path\"]"),
            r#"assert not re.search(r'[ "<>\\^`{|}]|%(?![0-9A-Fa-f]{2})', name), name"#,
        ),
        "schema" | "nullability" | "column-order" | "widening.supported-changes" | "widening.enabled" => {
            let is_flat = schema.fields.iter().all(|field| field.data_type.is_primitive());
            let bare = if is_flat {
                ""
            } else {
                ", object_hook=lambda part: {k: v for k, v in part.items() if k != \"metadata\"}"
            };
            let column = |field: &Field| {
                tuple([
                    text(&field.name),
                    json(&without_metadata(delta_field(field)["type"].take())),
                    truth(field.nullable).to_owned(),
                ])
            };
            format!(
                "{metadata}\nfields = json.loads(metadata[\"schemaString\"]{bare})[\"fields\"]\n\
                 columns = [(field[\"name\"], field[\"type\"], field[\"nullable\"]) for field in fields]\n\
                 assert columns == [{}], columns",
                joined(&schema.fields, column)
            )
        }
        "column-rules" => {
            let key = |rule| rule_metadata(rule, ToString::to_string).as_object()?.keys().next().cloned();
            let rules = dict(definition.rules.iter().filter_map(|(name, rule)| Some((name, key(rule)?))));
            format!(
                "{metadata}\nrules = {{field[\"name\"]: field[\"metadata\"] for field in json.loads(metadata[\"schemaString\"])[\"fields\"]}}\n\
                 assert all(key in rules[name] for name, key in {rules}.items()), rules"
            )
        }
        "partitioning" => format!(
            "{metadata}\nassert metadata[\"partitionColumns\"] == {}, metadata",
            texts(&definition.partition_by)
        ),
        "properties" => format!(
            "{metadata}\nassert metadata[\"configuration\"].items() >= {}.items(), metadata",
            dict(&definition.properties)
        ),
        "clustering" if !definition.is_mapped() => format!(
            "{log}\ndomains = {{each[\"domain\"]: each[\"configuration\"] for each in {}}}\n\
             assert json.loads(domains[\"delta.clustering\"])[\"clusteringColumns\"] == {}, domains",
            all("domainMetadata", ""),
            json(&definition.cluster_by.iter().map(|name| json!([name])).collect()),
        ),
        "file.remove-same-spelling" => format!(
            "{log}\nadded = {}\nremoved = {}\nassert set(removed) <= set(added), (added, removed)",
            all("add", "[\"path\"]"),
            all("remove", "[\"path\"]"),
        ),
        "protocol.covers-properties" if definition.has_change_feed() => format!(
            "{log}\nprotocol = {}[-1]\n\
             assert 4 <= protocol[\"minWriterVersion\"] < 7 or \"changeDataFeed\" in protocol[\"writerFeatures\"], protocol",
            all("protocol", "")
        ),
        "checkpoint.live-files" if definition.is_on("delta.enableDeletionVectors") => format!(
            "{log}\n{CHECKPOINT}\n\
             key = lambda file: (file[\"path\"], (file.get(\"deletionVector\") or {{}}).get(\"cardinality\"))\n\
             live = Counter(map(key, {})) - Counter(map(key, {}))\n\
             assert Counter(map(key, checkpoint[\"add\"].drop_null().to_pylist())) == live, live",
            all("add", ""),
            all("remove", "")
        ),
        "log.file-not-empty" => {
            "empty = [file.name for file in Path(path).glob(\"_delta_log/0*\") if file.stat().st_size == 0]\n\
             assert not empty, empty"
                .to_owned()
        }
        "cdf.folder" => format!(
            "{log}\npaths = {}\nassert all(each.startswith(\"_change_data/\") for each in paths), paths",
            all("cdc", "[\"path\"]")
        ),
        "checkpoint.lean-tombstones" => format!(
            "{CHECKPOINT}\ntombstones = checkpoint[\"remove\"].drop_null().to_pylist()\n\
             assert not any(each.get(\"stats\") or each.get(\"tags\") for each in tombstones), tombstones"
        ),
        "pointer.totals" => format!(
            "{CHECKPOINT}\npointer = json.loads(Path(path, \"_delta_log/_last_checkpoint\").read_bytes())\n\
             assert pointer[\"size\"] == len(checkpoint), pointer"
        ),
        _ => return None,
    })
}

fn without_metadata(json: Json) -> Json {
    match json {
        Json::Object(parts) => parts
            .into_iter()
            .filter(|(key, _)| key != "metadata")
            .map(|(key, part)| (key, without_metadata(part)))
            .collect(),
        Json::Array(parts) => parts.into_iter().map(without_metadata).collect(),
        other => other,
    }
}

fn of_each_new_file(rule: &str, table: &Table) -> Option<String> {
    let for_each = |columns: Vec<&Field>, body: &str| {
        (!columns.is_empty())
            .then(|| format!("for name in {}:\n{}", texts(columns.iter().map(|it| &it.name)), indented(body)))
    };
    let mut body = match rule {
        "file.size" => "assert add[\"size\"] == file.stat().st_size, add".to_owned(),
        "data.readable" => "rows.validate(full=True)".to_owned(),
        "stats.num-records" => "assert stats[\"numRecords\"] == len(rows), stats".to_owned(),
        "stats.timestamps-cut" => {
            r#"assert not re.search(r":\d\d\.\d{3}\d*[1-9]", add["stats"]), add["stats"]"#.to_owned()
        }
        "stats.maximum-covers-nan" => {
            format!(
                "assert stats[\"maxValues\"].get({}) in (None, \"NaN\"), stats",
                text(&column_with_nan(table)?.name)
            )
        }
        "stats.null-count" => for_each(
            stored_columns(table, |own| !matches!(own, DataType::Struct(_))),
            "assert stats[\"nullCount\"].get(name) in (None, rows[name].null_count), stats",
        )?,
        // A bound of any other type may be cut or rounded.
        "stats.bounds-hold" => for_each(
            stored_columns(table, |own| own.is_numeric() && *own != DataType::Float),
            "for value in [each for each in rows[name].drop_null().to_pylist() if each == each]:\n    \
             low, high = (type(value)(stats[side].get(name, value)) for side in (\"minValues\", \"maxValues\"))\n    \
             assert low <= value <= high, f\"{value} is outside {stats}\"",
        )?,
        "stats.bounds-tight" if table.definition.is_on("delta.enableDeletionVectors") => {
            "assert not add.get(\"deletionVector\") or json.loads(add[\"stats\"]).get(\"tightBounds\") is False, add"
                .to_owned()
        }
        "stats.bounds-tight" => for_each(
            stored_columns(table, |own| own.is_decimal() || *own == DataType::String),
            "assert stats.get(\"tightBounds\") is False or stats[\"maxValues\"][name] in rows[name].to_pylist(), stats",
        )
        .or_else(|| {
            for_each(
                stored_columns(table, |own| *own == DataType::TimestampNtz),
                "times = [each.isoformat(timespec=\"milliseconds\") for each in rows[name].drop_null().to_pylist()]\n\
                 assert stats.get(\"tightBounds\") is False or stats[\"maxValues\"][name][:23] in times, stats",
            )
        })?,
        "mapping.field-ids-by-name" => {
            "assert all(b\"PARQUET:field_id\" in (each.metadata or {}) for each in rows.schema), rows.schema".to_owned()
        }
        "data.timestamp-adjustment" => for_each(
            stored_columns(table, |own| *own == DataType::Timestamp),
            "assert rows.schema.field(name).type.tz is not None, f\"{name} is not adjusted to UTC\"",
        )?,
        "data.column-types" | "data.usual-encodings" => {
            // Text and bytes may come back as views, and a timestamp in nanoseconds.
            let has_one_form =
                |own: &DataType| own.is_numeric() || (*own == DataType::Binary && rule != "data.column-types");
            let columns = Some(stored_columns(table, has_one_form)).filter(|columns| !columns.is_empty())?;
            let (names, types) =
                (texts(columns.iter().map(|it| &it.name)), joined(&columns, |it| arrow_type(&it.data_type)));
            format!("assert rows.select({names}).schema.types == [{types}], rows.schema")
        }
        "partition.value-format" => {
            let is_exact = |field: &&Field| field.data_type.is_decimal() || field.data_type.is_integer();
            let columns = table.definition.partition_by.iter().filter_map(|name| table.definition.schema.field(name));
            let assertion =
                r#"assert re.fullmatch(r"-?\d+(\.\d+)?(E[-+]?\d+)?", add["partitionValues"][name] or "0"), add"#;
            for_each(columns.filter(is_exact).collect(), assertion)?
        }
        _ => return None,
    };
    for (mark, binding) in [
        ("stats[", "stats = json.loads(add[\"stats\"], parse_float=Decimal)"),
        ("rows", "rows = pq.ParquetFile(file).read()"),
        ("file", "file = Path(path, unquote(add[\"path\"]))"),
    ] {
        if body.contains(mark) {
            body = format!("{binding}\n{body}");
        }
    }
    Some(format!(
        "{}\nfor add in [action[\"add\"] for action in actions if \"add\" in action]:\n{}",
        latest_actions(),
        indented(&body)
    ))
}
