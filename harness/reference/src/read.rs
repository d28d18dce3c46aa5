//! Reads: of a version, the change feed, the history, and as a stream.

use deltacheck_core::{Commit, Reading, Rows};
use deltacheck_log::actions::{Action, Add};
use deltacheck_model::{ChangeRange, Definition, RowEvaluator, Scan, Value, VersionRef, rearranged};

use crate::error::{Error, Result};
use crate::seams::Safeguard;
use crate::table::{Table, Version};

impl Table {
    pub fn read(&self, version: &Version, scan: &Scan) -> Result<Reading> {
        let (design, schema) = (&version.design, version.snapshot.schema());
        let columns = scan.columns.clone().unwrap_or_else(|| schema.names());
        let places = columns.iter().map(|name| design.place(name)).collect::<Result<Vec<_>>>()?;
        let filter = scan.predicate.as_ref().map(|predicate| RowEvaluator::new(predicate, schema)).transpose()?;
        let tampered = self.seams.live.map(|tamper| {
            let mut files = version.files().cloned().collect();
            tamper(&mut files, version);
            files
        });
        let files: Vec<&Add> =
            tampered.as_ref().map_or_else(|| version.files().collect(), |files| files.iter().collect());
        let mut rows = Vec::new();
        for add in files.into_iter().filter(|add| scan.predicate.iter().all(|it| self.may_match(design, add, it))) {
            let content = match self.content(version, add) {
                Err(_) if !self.enforces(Safeguard::ReadErrors) => continue,
                content => content?,
            };
            for (_, row) in content.live() {
                if filter.as_ref().map_or(Ok(Value::Boolean(true)), |it| it.evaluate(row))? == Value::Boolean(true) {
                    rows.push(places.iter().map(|place| row[*place].clone()).collect());
                }
            }
        }
        let (partition_by, properties) = (design.partition_by.clone(), design.properties.clone());
        let definition = Definition { schema: schema.clone(), partition_by, properties, ..Definition::default() };
        let table_id = version.snapshot.metadata().id.clone().unwrap_or_default();
        let mut reading = Reading { version: version.number(), table_id, definition, columns, rows };
        (self.seams.reading)(&mut reading, version);
        Ok(reading)
    }

    /// In the latest schema.
    pub fn changes(&self, range: &ChangeRange) -> Result<Rows> {
        let (log, latest) = (self.log()?, self.latest()?);
        let end = |named: &VersionRef, is_start: bool| match named {
            VersionRef::Time(time) => {
                let mut times = log.commit_timestamps()?.into_iter().peekable();
                let is_cleaned = times.peek().copied().is_some_and(|(number, first)| number > 0 && *time < first);
                let found = if is_start { times.find(|(_, it)| it >= time) } else { times.rfind(|(_, it)| it <= time) };
                let found = found.filter(|_| !is_cleaned);
                found.map(|(number, _)| number).ok_or_else(|| Error::invalid("the time is outside the table's history"))
            }
            VersionRef::Number(number) => Ok(*number),
            _ => Err(Error::invalid("a version is named by its number or its time")),
        };
        let to = range.to.as_ref().map_or(Ok(latest.number()), |to| end(to, false))?;
        let from = end(&range.from, true)?;
        let are_times = range.from.is_time() && range.to.as_ref().is_some_and(VersionRef::is_time);
        if from > to.min(latest.number()) && !are_times {
            return Err(Error::invalid("the range starts after its end, or after the latest version"));
        }
        let mut feed = log.changes(from..=to)?;
        (self.seams.feed)(&mut feed);
        let (schema, mut rows) = (latest.snapshot.schema(), Vec::new());
        for changes in feed {
            if !changes.enabled {
                return Err(Error::invalid(format!("the change feed was off at version {}", changes.version)));
            }
            let (kinds, changed): (Vec<_>, Vec<_>) = changes.rows.into_iter().unzip();
            for (kind, mut row) in kinds.into_iter().zip(rearranged(&changed, &changes.schema, schema)) {
                row.extend([Value::String(kind.name().to_owned()), Value::Int(changes.version as i64)]);
                rows.push(row);
            }
        }
        let extra = ["_change_type", "_commit_version"].map(str::to_owned);
        Ok(Rows { columns: schema.names().into_iter().chain(extra).collect(), rows })
    }

    pub fn history(&self) -> Result<Vec<Commit>> {
        let times = self.log()?.commit_timestamps()?.into_iter().rev();
        let mut commits = times.map(|(version, time)| Commit { version: Some(version), time: Some(time) }).collect();
        (self.seams.history)(&mut commits);
        Ok(commits)
    }

    /// The latest version, and the rows that were added after `seen`.
    pub fn stream(&self, mut seen: Option<u64>) -> Result<(u64, Rows)> {
        (self.seams.offset)(&mut seen);
        let latest = self.latest()?;
        let columns = latest.snapshot.schema().names();
        let Some(seen) = seen else {
            return Ok((latest.number(), Rows { columns, rows: self.read(&latest, &Scan::default())?.rows }));
        };
        let mut rows = Vec::new();
        for number in seen + 1..=latest.number() {
            for action in self.commit(number)?.ok_or_else(|| Error::invalid("the log has been cleaned"))? {
                match action {
                    Action::Add(add) if add.data_change != Some(false) => {
                        rows.extend(self.content(&latest, &add)?.live().map(|(_, row)| row.clone()));
                    }
                    Action::Remove(remove) if remove.data_change != Some(false) => {
                        return Err(Error::invalid(format!("version {number} changes rows")));
                    }
                    _ => {}
                }
            }
        }
        Ok((latest.number(), Rows { columns, rows }))
    }
}
