//! Chooses the one assertion of a script, from the check that failed and from what the model says of the last step.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use deltacheck_model::{
    Action, ChangeRange, DataType, Feed, Field, FloatOrder, Force, Form, Operation, Outcomes, RefusalReason, Row,
    Schema, Step, StoreFault, Table, Value, VersionRef,
};

use crate::calls::{Call, Point, Range, Read, Write};
use crate::error::{ExportError, Result};
use crate::orders;
use crate::plan::Walk;

/// As many as the retention check reads.
const MOST_VERSIONS: usize = 12;

/// The last step, and what must follow from it.
pub(crate) enum Ending {
    Succeeds(Call),
    /// With the reason.
    Refused(Call, String),
    /// The write is absent where the step is a read, or another engine's.
    Then(Option<Write>, Check),
    /// It may be refused, and each way has its own rows. With `only_conflict`, any other error is the bug.
    Either {
        write: Write,
        only_conflict: bool,
        read: Read,
        done: Rows,
        failed: Rows,
    },
    ErrorChangesNothing(Write),
    /// Not even on another thread, where the caller does not hear of it.
    NoPanic(Write),
    Reports(Write, Count),
}

pub(crate) enum Check {
    Rows(Read, Rows),
    Readable(Vec<Call>),
    /// How often each row comes, less how often it goes. The last of the columns is that number.
    Balance(Range, Rows),
    /// The images of the updated rows. The first of the columns is the type of change.
    Images(Range, Rows),
    Commits(usize),
    /// The files obey this rule of the protocol, or this part of the definition is the model's.
    Files(String, Table),
    /// The latest commits, this many of them, and their files show this option of the form.
    Follows(String, Form, usize),
}

/// A number among the metrics of a write.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    Inserted(usize),
    Updated(usize),
    Deleted(usize),
    /// That of the commit's `add` actions.
    FilesAdded,
    /// That of its `remove` actions.
    FilesRemoved,
}

/// Sets of rows, any of which is right.
pub(crate) struct Rows {
    pub schema: Schema,
    pub choices: Vec<Vec<Row>>,
}

impl Rows {
    fn of(table: &Table) -> Self {
        Self { schema: table.definition.schema.clone(), choices: vec![table.rows.clone()] }
    }

    /// What a read in this form gives in their place.
    fn answering(self, form: &Form) -> Self {
        match form.get("answer") {
            None => self,
            Some("bounds") => {
                let places = || (0..).zip(&self.schema.fields).filter(|(_, field)| field.data_type.is_primitive());
                let bound = |rows: &[Row], place: usize, side: Ordering| {
                    let is_beyond = |new: &Value, old: &Value| new.compare(old, FloatOrder::default()) == Some(side);
                    let values = rows.iter().map(|row| &row[place]).filter(|value| !value.is_null());
                    values
                        .reduce(|old, new| if is_beyond(new, old) { new } else { old })
                        .map_or(Value::Null, Value::clone)
                };
                let row = |rows: &[Row], side| -> Row { places().map(|(place, _)| bound(rows, place, side)).collect() };
                let both = |rows: &Vec<Row>| vec![[row(rows, Ordering::Less), row(rows, Ordering::Greater)].concat()];
                let named = |end| {
                    places().map(move |(place, own)| Field::nullable(format!("{end}{place}"), own.data_type.clone()))
                };
                let schema = Schema::new(named("min").chain(named("max")).collect());
                Self { schema, choices: self.choices.iter().map(both).collect() }
            }
            Some(_) => Self {
                schema: Schema::new(vec![Field::nullable("count", DataType::Long)]),
                choices: self.choices.iter().map(|rows| vec![vec![Value::Int(rows.len() as i64)]]).collect(),
            },
        }
    }
}

impl Ending {
    pub fn asserts(&self) -> bool {
        match self {
            Self::Succeeds(_) | Self::Then(_, Check::Readable(_)) | Self::Either { .. } | Self::NoPanic(_) => false,
            Self::Then(_, Check::Files(rule, _)) => rule != "data.readable",
            Self::Refused(..) | Self::Then(..) | Self::ErrorChangesNothing(_) | Self::Reports(..) => true,
        }
    }
}

/// `is_own` says whether the script takes the step. Otherwise the table's files have its result already.
pub(crate) fn choose(
    walk: &mut Walk,
    step: &Step,
    symptom: Option<(&str, &str)>,
    is_own: bool,
    fault: Option<StoreFault>,
) -> Result<Ending> {
    let symptom = symptom.unwrap_or_default();
    if ["layout", "untouched", "stream"].contains(&symptom.0) || symptom.1 == "identity" {
        return Err(ExportError(format!("a script has no assertion for {} {}", symptom.0, symptom.1)));
    }
    match &step.action {
        _ if !is_own => {
            walk.simulate(step)?;
            Ok(Ending::Then(None, afterwards(walk, symptom, None)?))
        }
        Action::Write(operation) => of_write(walk, step, operation, symptom, fault),
        Action::Select(query) => {
            let (read, outcomes) = walk.read(step, query)?;
            let named =
                |names: &Vec<String>| names.iter().filter_map(|name| read.on.schema.field(name)).cloned().collect();
            let schema =
                read.scan.columns.as_ref().map_or_else(|| read.on.schema.clone(), |own| Schema::new(named(own)));
            Ok(match outcome(symptom, outcomes.refusal.as_ref()) {
                Some(refusal) => ends(Call::Select(read), refusal),
                None => {
                    let rows = Rows { schema, choices: outcomes.results };
                    Ending::Then(None, Check::Rows(read, rows.answering(&step.form)))
                }
            })
        }
        Action::Changes(range) => {
            let (feed, mut range) = (walk.history.feed(range)?, resolved(walk, range)?);
            let marks = ["_change_type", "_commit_version"].map(str::to_owned);
            range.columns = step.form.get("via").map(|_| [feed.schema.names(), marks.to_vec()].concat());
            Ok(match outcome(symptom, feed.refusal.as_ref()) {
                Some(refusal) => ends(Call::Changes(range), refusal),
                None if symptom.1 == "images" => Ending::Then(None, images(range, &feed)),
                None => Ending::Then(None, balance(range, &feed)),
            })
        }
        Action::History if outcome(symptom, None).is_none() && walk.history.is_logged(0) => {
            Ok(Ending::Then(None, Check::Commits(walk.history.latest().map_or(0, |latest| latest + 1))))
        }
        Action::History => Ok(Ending::Succeeds(Call::History)),
        _ => Err(ExportError("a script has no way to take this step".to_owned())),
    }
}

/// `Some` if the bug is in whether the step is refused. It then holds the reason for refusing it, if there is one.
fn outcome(symptom: (&str, &str), refusal: Option<&RefusalReason>) -> Option<Option<String>> {
    let why = |refusal: &RefusalReason| match refusal.force {
        Force::Must => format!("This must be refused: {}", refusal.detail),
        _ => format!("Delta Spark refuses this: {}", refusal.detail),
    };
    match symptom {
        ("refusal", _) => Some(Some("This must be refused: the table needs what the reader does not have".to_owned())),
        (_, "starts-late") => Some(Some("This should be refused: a part of the range is gone from the log".to_owned())),
        ("outcome", "fails") | ("crash", _) | (_, "needless-conflict") => Some(None),
        ("outcome", _) => Some(refusal.filter(|refusal| refusal.force >= Force::Spark).map(why)),
        ("", _) => {
            refusal.filter(|refusal| matches!(refusal.force, Force::Must | Force::Spark)).map(|it| Some(why(it)))
        }
        _ => None,
    }
}

fn ends(call: Call, refusal: Option<String>) -> Ending {
    match refusal {
        Some(why) => Ending::Refused(call, why),
        None => Ending::Succeeds(call),
    }
}

fn of_write(
    walk: &mut Walk,
    step: &Step,
    operation: &Operation,
    symptom: (&str, &str),
    fault: Option<StoreFault>,
) -> Result<Ending> {
    let (write, outcomes) = walk.write(step, operation)?;
    let (start, latest) = (walk.history.start(step)?, walk.history.latest());
    let stale = start.filter(|_| start != latest);
    let is_of_rows = matches!(symptom, ("" | "isolation" | "outcome" | "crash", _) | (_, "rows" | "cdf.matches-rows"));
    let must_be_refused = outcomes.refusal.as_ref().filter(|refusal| refusal.force == Force::Must && stale.is_none());
    // A source that is streamed is read by other tasks, whose panic the caller may not hear of.
    let may_hide_a_panic = fault.is_some() || must_be_refused.is_some() || step.form.get("source") == Some("streamed");
    let may_fail = match (outcome(symptom, outcomes.refusal.as_ref()), symptom) {
        (_, ("crash", _)) if may_hide_a_panic => return Ok(Ending::NoPanic(write)),
        (_, (_, "changed-by-error")) if fault.is_none() => return Ok(Ending::ErrorChangesNothing(write)),
        (Some(None), (_, rule)) if stale.is_some() && rule != "needless-conflict" => true,
        // The crash may be in the read that follows the write.
        (_, ("crash", _)) if !outcomes.results.is_empty() => false,
        (Some(refusal), _) if fault.is_none() => return Ok(ends(Call::Write(write), refusal)),
        _ if must_be_refused.is_some() => {
            return Ok(ends(Call::Write(write), outcome(("", ""), must_be_refused).flatten()));
        }
        _ => is_of_rows && (stale.is_some() || fault.is_some() || outcomes.reference().is_none()),
    };
    if let Some(latest) = latest.filter(|_| may_fail) {
        let definition = walk.history.effect(start, operation, &outcomes).definition;
        let only_conflict = outcomes.reference().is_some() && fault.is_none_or(|fault| fault == StoreFault::LostReply);
        let choices = match stale {
            None => outcomes.results,
            Some(start) => {
                let is_strict = symptom.1 == "commit-order";
                orders::allowed_rows(&walk.history, walk.oldest_held.unwrap_or(0), start, operation, is_strict)?
            }
        };
        let (read, failed) = (Read::whole(&definition), Rows::of(walk.history.table(latest)));
        return Ok(Ending::Either {
            write,
            only_conflict,
            read,
            done: Rows { schema: definition.schema, choices },
            failed,
        });
    }
    if symptom.0 == "form" {
        // A VACUUM commits at its start and at its end.
        let commits = if matches!(operation, Operation::Vacuum(_)) { 2 } else { 1 };
        let check = Check::Follows(symptom.1.replace('-', "_"), write.form.clone(), commits);
        return Ok(Ending::Then(Some(write), check));
    }
    if symptom.0 == "metrics" {
        return Ok(Ending::Reports(write, count(symptom.1, &outcomes)));
    }
    if !outcomes.effect.drawn.is_empty() && is_of_rows {
        return Err(ExportError("the engine chooses its identity values, so no rows can be asserted".to_owned()));
    }
    walk.simulate(step)?;
    let choices = Some(outcomes.results).filter(|_| stale.is_none());
    Ok(Ending::Then(Some(write), afterwards(walk, symptom, choices)?))
}

fn count(rule: &str, outcomes: &Outcomes) -> Count {
    let changes = &outcomes.effect.changes;
    match rule {
        "rows-inserted" => Count::Inserted(changes.inserted),
        "rows-updated" => Count::Updated(changes.updated.len()),
        "rows-deleted" => Count::Deleted(changes.deleted.len()),
        "files-removed" => Count::FilesRemoved,
        _ => Count::FilesAdded,
    }
}

/// What must hold of the table once the model has taken the last step, which may have left any of `choices`.
fn afterwards(walk: &Walk, symptom: (&str, &str), choices: Option<Vec<Vec<Row>>>) -> Result<Check> {
    let history = &walk.history;
    let latest = history.latest().ok_or_else(|| ExportError("it leaves no table to look at".to_owned()))?;
    let table = history.table(latest);
    let version = |version: usize| Point::Version(history.number(version).to_string());
    Ok(match symptom {
        (_, "cdf.matches-rows") => {
            let range = ChangeRange { from: VersionRef::Number(history.number(latest)), to: None };
            balance(resolved(walk, &range)?, &history.feed(&range)?)
        }
        (_, "changes-lost") => {
            let has_feed = |own: &usize| history.has_changes(*own) && history.table(*own).definition.has_change_feed();
            let from = version((0..=latest).find(has_feed).unwrap_or(latest));
            Check::Readable(vec![Call::Changes(Range { from, to: None, columns: None })])
        }
        ("retention", _) => {
            let owed = (0..=latest).filter(|own| history.is_retained(*own) && !history.table(*own).rows.is_empty());
            let read = |own: usize| {
                Call::Select(Read { at: Some(version(own)), ..Read::whole(&history.table(own).definition) })
            };
            let reads: Vec<Call> = owed.take(MOST_VERSIONS).map(read).collect();
            if reads.is_empty() {
                return Err(ExportError("the model has no retained version with rows to read".to_owned()));
            }
            Check::Readable(reads)
        }
        ("outcome" | "crash", _) | (_, "unreadable" | "file.live-exists" | "log.contiguous") => {
            Check::Readable(vec![Call::Select(Read::whole(&table.definition))])
        }
        ("" | "isolation", _) | (_, "rows" | "columns" | "zero-sign") if symptom.1 != "table-id" => {
            let all = Rows::of(table);
            Check::Rows(Read::whole(&table.definition), Rows { choices: choices.unwrap_or(all.choices), ..all })
        }
        (_, rule) => Check::Files(rule.trim_start_matches("action.").to_owned(), table.clone()),
    })
}

fn resolved(walk: &Walk, range: &ChangeRange) -> Result<Range> {
    let to = range.to.as_ref().map(|to| walk.point(to)).transpose()?;
    Ok(Range { from: walk.point(&range.from)?, to, columns: None })
}

/// An engine may tell a change in more than one way, and only the balance is the same in all of them.
fn balance(range: Range, feed: &Feed) -> Check {
    let mut counts = BTreeMap::<&Row, i64>::new();
    for version in &feed.versions {
        version.net.missing.iter().for_each(|row| *counts.entry(row).or_default() -= 1);
        version.net.unexpected.iter().for_each(|row| *counts.entry(row).or_default() += 1);
    }
    let rows = counts
        .into_iter()
        .filter(|(_, count)| *count != 0)
        .map(|(row, count)| [&row[..], &[Value::Int(count)]].concat());
    let fields = [&feed.schema.fields[..], &[Field::nullable("_balance", DataType::Long)]].concat();
    Check::Balance(range, Rows { schema: Schema::new(fields), choices: vec![rows.collect()] })
}

fn images(range: Range, feed: &Feed) -> Check {
    let marked = |kind: &str, row: &Row| [&[Value::String(kind.to_owned())], &row[..]].concat();
    let updated = feed.versions.iter().flat_map(|version| &version.updated);
    let rows = updated.flat_map(|(old, new)| [marked("update_preimage", old), marked("update_postimage", new)]);
    let fields = [&[Field::nullable("_change_type", DataType::String)], &feed.schema.fields[..]].concat();
    Check::Images(range, Rows { schema: Schema::new(fields), choices: vec![rows.collect()] })
}

/// The columns that a data file holds whole, of those types for which `fits` holds.
pub(crate) fn stored_columns(table: &Table, fits: impl Fn(&DataType) -> bool) -> Vec<&Field> {
    let definition = &table.definition;
    let is_stored = |field: &&Field| !definition.is_mapped() && !definition.is_partitioned_by(&field.name);
    definition.schema.fields.iter().filter(is_stored).filter(|field| fits(&field.data_type)).collect()
}

/// The first such column that holds a NaN.
pub(crate) fn column_with_nan(table: &Table) -> Option<&Field> {
    let has_nan = |place: usize| table.rows.iter().any(|row| row[place].as_floating().is_some_and(f64::is_nan));
    let floats = stored_columns(table, DataType::is_floating);
    floats.into_iter().find(|field| table.definition.schema.index_of(&field.name).is_some_and(has_nan))
}
