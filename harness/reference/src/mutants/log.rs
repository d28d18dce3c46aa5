//! Mistakes in commits, checkpoints and the other files of the log.

use deltacheck_log::actions::Action;
use deltacheck_log::build::commit_info;
use deltacheck_log::formats::{parse_schema, schema_string};
use serde_json::json;

use super::edits::*;
use super::{Mutant, mutant};

pub(super) const ALL: &[Mutant] = &[
    mutant("path-space-unencoded", "A space in a path is not escaped", |it| {
        it.commit = |commit| adds(commit.actions, |add| add.path = add.path.replace("%20", " "));
    }),
    mutant("path-percent-unencoded", "A percent sign in a path is not escaped", |it| {
        it.commit = |commit| adds(commit.actions, |add| add.path = add.path.replace("%25", "%"));
    }),
    mutant("size-before-footer", "A file's size is taken before its footer is written", |it| {
        it.commit = |commit| adds(commit.actions, |add| add.size = add.size.map(|size| size - 8));
    }),
    mutant("add-without-time", "An `add` has no `modificationTime`", |it| {
        it.commit = |commit| adds(commit.actions, |add| add.modification_time = None);
    }),
    mutant("remove-twice", "MERGE lists a removed file twice", |it| {
        it.commit = |commit| {
            let first = commit.actions.iter().find(|action| action.name() == "remove" && commit.operation == "MERGE");
            commit.actions.extend(first.cloned());
        };
    }),
    mutant("update-no-data-change", "UPDATE says that it changes no data", |it| {
        it.commit = |commit| {
            if commit.operation == "UPDATE" {
                adds(commit.actions, |add| add.data_change = Some(false));
            }
        };
    }),
    mutant("new-id-with-metadata", "New metadata gets a new table id", |it| {
        it.commit = |commit| {
            let id = uuid::Uuid::from_u128(commit.before.map_or(0, |before| before.number() + 1).into());
            metadata(commit.actions, |metadata| metadata.id = Some(id.to_string()));
        };
    }),
    mutant("user-properties-lost", "Only the properties in Delta's namespace are kept", |it| {
        it.commit = |commit| without_property(commit.actions, "team");
    }),
    mutant("nullability-lost", "The schema in the log allows NULL everywhere", |it| {
        it.commit = |commit| columns(commit.actions, |column| column.nullable = true);
    }),
    mutant("partition-column-twice", "The schema lists a partition column again at its end", |it| {
        it.commit = |commit| {
            metadata(commit.actions, |it| {
                let mut all =
                    it.schema_string.as_ref().and_then(|text| parse_schema(text, "").ok()).unwrap_or_default();
                let first = it.partition_columns.iter().flatten().next();
                all.extend(all.iter().find(|column| Some(&column.name) == first).cloned());
                it.schema_string = Some(schema_string(&all));
            });
        };
    }),
    mutant("schema-without-metadata", "Columns have no `metadata` key", |it| {
        it.commit = |commit| {
            metadata(commit.actions, |it| {
                it.schema_string = it.schema_string.as_ref().map(|text| text.replace("\"metadata\"", "\"meta\""))
            });
        };
    }),
    mutant("transaction-unrecorded", "An application's transaction is not committed", |it| {
        it.commit = |commit| without(commit.actions, "txn");
    }),
    mutant("checkpoint-misnamed", "A checkpoint's version is not padded", |it| {
        it.put = |path, _| {
            if path.contains(".checkpoint.") {
                *path = path.replacen("0000000000", "", 1);
            }
        };
    }),
    mutant("checkpoint-loses-file", "A checkpoint leaves out the last of several files", |it| {
        it.checkpoint = |actions| {
            let places: Vec<usize> = (0..actions.len()).filter(|place| actions[*place].name() == "add").collect();
            if let [_, .., last] = places[..] {
                actions.remove(last);
            }
        };
    }),
    mutant("checkpoint-loses-vectors", "A checkpoint leaves out deletion vectors", |it| {
        it.checkpoint = |actions| adds(actions, |add| add.deletion_vector = None);
    }),
    mutant("checkpoint-loses-tombstones", "A checkpoint leaves out tombstones", |it| {
        it.checkpoint = |actions| without(actions, "remove")
    }),
    mutant("checkpoint-loses-transactions", "A checkpoint leaves out transactions", |it| {
        it.checkpoint = |actions| without(actions, "txn")
    }),
    mutant("checkpoint-loses-domains", "A checkpoint leaves out domains", |it| {
        it.checkpoint = |actions| without(actions, "domainMetadata");
    }),
    mutant("checkpoint-has-commit-info", "A checkpoint holds `commitInfo`", |it| {
        it.checkpoint = |actions| actions.push(commit_info(json!({"operation": "WRITE"})));
    }),
    mutant("checkpoint-empty-feature-lists", "A checkpoint gives an older protocol empty lists of features", |it| {
        it.checkpoint = |actions| protocol(actions, |protocol| _ = protocol.writer_features.get_or_insert_default());
    }),
    mutant(
        "checkpoint-typed-partitions-lost",
        "A checkpoint with typed statistics has no typed partition values",
        |it| {
            it.checkpoint =
                |actions| adds(actions, |add| add.typed.iter_mut().for_each(|typed| typed.partition_values = None));
        },
    ),
    mutant("sidecar-misplaced", "Sidecars are written beside the commits", |it| {
        it.put = |path, _| *path = path.replace("_sidecars/", "_sidecars.");
    }),
    mutant("pointer-counts-bytes", "`_last_checkpoint` gives a size that is not the number of actions", |it| {
        it.put = |path, bytes| {
            if path.ends_with("_last_checkpoint") {
                json(bytes, |pointer| pointer["size"] = 9000.into());
            }
        };
    }),
    mutant("checksum-counts-one-more", "A checksum counts a file too many", |it| {
        it.put = |path, bytes| {
            if path.ends_with(".crc") {
                json(bytes, |checksum| checksum["numFiles"] = (checksum["numFiles"].as_i64().unwrap_or(0) + 1).into());
            }
        };
    }),
    mutant("compaction-loses-removes", "A log compaction leaves out removals", |it| {
        it.put = |path, bytes| {
            if path.ends_with(".compacted.json") {
                let kept =
                    bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"{\"remove\""));
                *bytes = kept.flatten().copied().collect();
            }
        };
    }),
    mutant("domain-without-feature", "Domains are written without their feature", |it| {
        it.commit = |commit| {
            if commit
                .actions
                .iter()
                .any(|action| matches!(action, Action::DomainMetadata(it) if !it.domain.starts_with("delta.")))
            {
                without_feature(commit.actions, "domainMetadata");
            }
        };
    }),
];
