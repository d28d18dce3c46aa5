//! A filter that picks one partition opens no file of another. For the read, those files hold only zeros.

use deltacheck_model::{BinaryOp, DataType, Expr, Query, Row};

use super::read::Verdict;
use super::{Stop, Trial};
use crate::capability::Capability;
use crate::engine::Source;
use crate::failure::{Blame, Failure, Severity};

/// Repeats a read of the latest version that has just given the right rows.
pub(crate) fn judge_pruning(trial: &mut Trial<'_>, query: &Query, verdict: &mut Verdict) -> Result<(), Stop> {
    let is_due = verdict.failure.is_none() && !verdict.refused && trial.declares(Capability::ForeignFiles);
    let (Some(scratch), Some(others)) =
        (trial.scratch.clone(), is_due.then(|| other_partitions(trial, query)).flatten())
    else {
        return Ok(());
    };
    let failed = |error: std::io::Error| Stop::Environment(format!("cannot change the table's files: {error}"));
    let scan = trial.history.select(None, query, trial.history.order())?.1.request;
    let mut hidden = Vec::new();
    for file in scratch.walk().map_err(failed)?.into_iter().filter(|file| others.contains(&file.name)) {
        let content = scratch.content(&file).map_err(failed)?;
        scratch.replace(&file.name, vec![0; content.len()].into(), file.modified).map_err(failed)?;
        hidden.push((file, content));
    }
    let reply = trial.engine.call(|engine| engine.read(Source::Latest, &scan));
    for (file, content) in hidden {
        scratch.replace(&file.name, content, file.modified).map_err(failed)?;
    }
    verdict.failure = reply.err().map(|error| {
        let failure = Failure::new("layout", "no-pruning", "A filter on one partition opens a file of another");
        failure.detail(error.message).severity(Severity::Advisory).blame(Blame::Reader)
    });
    Ok(())
}

/// The live files with no row that `p = value` matches, for a partition column whose values have one spelling.
fn other_partitions(trial: &Trial<'_>, query: &Query) -> Option<Vec<String>> {
    let Expr::Binary(left, BinaryOp::Equal, right) = query.predicate.as_ref().filter(|_| query.version.is_none())?
    else {
        return None;
    };
    let (Expr::Column(column), Expr::Literal(value)) = (&**left, &**right) else { return None };
    let table = &trial.history.current()?.definition;
    let place = table.schema.index_of(&column.name).filter(|_| table.is_partitioned_by(&column.name))?;
    let own = &table.schema.fields[place].data_type;
    if !matches!(own, DataType::Integer | DataType::String | DataType::Date) || value.literal_type()? != *own {
        return None;
    }
    let latest = trial.files.as_ref()?.latest.as_ref()?;
    let mut others = Vec::new();
    for (path, add) in latest.files() {
        let mut found = None;
        let note = |rows: Vec<Row>| {
            found = found.take().or_else(|| rows.first().map(|row| row[place].clone()));
            Ok(())
        };
        latest.scan_file(add, note).ok()?;
        others.extend(found.filter(|found| found != value && !found.is_null()).map(|_| path.to_owned()));
    }
    Some(others).filter(|others| !others.is_empty())
}
