//! The forms of calls, as the crate spells them.

use deltacheck_model::{Form, Request, Step};

use crate::calls::Write;

/// Whether a test can make the step's call with this option.
pub(crate) fn spells(step: &Step, option: &str, value: &str) -> bool {
    match (step.action.name(), option) {
        ("select", "via") => matches!(value, "parallel" | "scan"),
        ("select", "answer") => matches!(value, "count" | "bounds"),
        ("select" | "changes" | "history", _) => false,
        (_, "via") => matches!(value, "parallel" | "batch-writer" | "json-writer" | "sql"),
        (_, "also") => matches!(value, "repair" | "manifest" | "comment" | "feature"),
        (_, "source") => value == "streamed",
        (_, "codec") => codec(value).is_some(),
        _ => matches!(option, "batches" | "row_group" | "target_size"),
    }
}

fn codec(name: &str) -> Option<&'static str> {
    Some(match name {
        "gzip" => "GZIP(Default::default())",
        "zstd" => "ZSTD(Default::default())",
        "lz4-raw" => "LZ4_RAW",
        "uncompressed" => "UNCOMPRESSED",
        _ => return None,
    })
}

pub(super) fn session(form: &Form) -> &'static str {
    match form.get("via") {
        Some("parallel") => {
            "DeltaSessionContext::new_with_session_overrides(&[(\"datafusion.execution.target_partitions\".into(), \"4\".into())].into())?.into_inner()"
        }
        _ => "create_session().into_inner()",
    }
}

/// An array of the batches that `rows` is cut into.
pub(super) fn batches(count: usize, form: &Form) -> String {
    let Some(kind) = form.get("batches") else { return "[rows]".to_owned() };
    let cuts = [0, 1, 2, 3].map(|third| count * third / 3);
    let empty = if kind == "with-empty" { "rows.slice(0, 0), " } else { "" };
    let parts = cuts.windows(2).map(|cut| format!("{empty}rows.slice({}, {})", cut[0], cut[1] - cut[0]));
    format!("[{}]", parts.collect::<Vec<_>>().join(", "))
}

/// The calls that the form adds to the builder of a write.
pub(super) fn options(Write { form, request, .. }: &Write) -> String {
    let is_tuned = form.get("codec").or(form.get("row_group")).is_some();
    let properties = is_tuned.then(|| {
        let (codec, rows) = (form.get("codec").and_then(codec).unwrap_or("SNAPPY"), form.number("row_group"));
        let builder = format!("WriterProperties::builder().set_compression(Compression::{codec})");
        format!(".with_writer_properties({builder}.set_max_row_group_row_count({rows:?}).build())")
    });
    let size = form.number("target_size").map(|size| match request {
        Request::Optimize { .. } => format!(".with_target_size({size}.try_into()?)"),
        _ => format!(".with_target_file_size(std::num::NonZero::new({size}))"),
    });
    let state = (form.get("via") == Some("parallel"))
        .then(|| format!(".with_session_state(Arc::new({}.state()))", session(form)));
    let streaming = form.get("source").map(|_| ".with_streaming(true)".to_owned());
    [properties, size, state, streaming].into_iter().flatten().collect()
}

/// Yields the `Result` of a write of `rows` that does not go through `DeltaTable::write`.
pub(super) fn by_other_writer(Write { form, request, .. }: &Write, table: &str) -> Option<String> {
    let parts = batches(request.rows()?.rows.len(), form);
    let through = |writer: &str, write: &str| {
        format!(
            "let mut table = {table};\nlet mut writer = {writer}::for_table(&table)?;\nfor part in {parts} {{\n    {write}\n}}\n\
             writer.flush_and_commit(&mut table).await.map(|_| table)"
        )
    };
    Some(match form.get("via")? {
        "batch-writer" => through("RecordBatchWriter", "writer.write(part).await?;"),
        "json-writer" => through(
            "JsonWriter",
            "let mut json = ArrayWriter::new(Vec::new());\n    json.write(&part).and_then(|()| json.finish())?;\n    \
             writer.write(serde_json::from_slice(&json.into_inner())?).await?;",
        ),
        "sql" => format!(
            "let (mut table, session) = ({table}, {});\nsession.register_table(\"t\", table.table_provider().await?)?;\n\
             session.register_table(\"s\", session.read_batches({parts})?.into_view())?;\n\
             session.sql(\"INSERT {} t SELECT * FROM s\").await?.collect().await?;\ntable.update_state().await.map(|()| table)",
            session(form),
            if matches!(request, Request::Append(_)) { "INTO" } else { "OVERWRITE" },
        ),
        _ => return None,
    })
}

/// The call that `also` adds before a checkpoint or after a change of properties, on the table so far.
pub(super) fn side_call(Write { form, on, .. }: &Write) -> Option<String> {
    Some(match form.get("also")? {
        "repair" => ".filesystem_check().await?.0".to_owned(),
        "manifest" => ".generate().await?".to_owned(),
        "comment" => format!(
            ".await?.update_field_metadata().with_field_name({:?}).with_metadata([(\"comment\".into(), \"The first.\".into())].into())",
            on.schema.fields.first()?.name
        ),
        _ => {
            ".await?.add_feature().with_feature(TableFeatures::AppendOnly).with_allow_protocol_versions_increase(true)"
                .to_owned()
        }
    })
}
