//! What one worker does with a generated case, a given test, or a failure to shrink.

use std::sync::mpsc::Sender;
use std::time::Instant;

use deltacheck_core::{Case, Drawn, Finding, Run};
use deltacheck_model::{Action, Query, VersionRef};

use super::event::Event;
use super::given::Test;
use super::ledger::{Ledger, Occurrence};
use super::results::{Settled, file_result, test_results};
use super::round::{Round, Shared, lock};
use super::subject::{Compared, Subject};
use crate::conform::{self, TableTest};
use crate::error::Result;
use crate::interrupt;
use crate::options::Work;
use crate::worker::How;

pub(super) struct Tasks<'a, 'l> {
    pub round: &'a Round<'a>,
    pub shared: &'a Shared<'l>,
    pub subject: Subject,
    pub events: Sender<Event<'static>>,
}

impl Tasks<'_, '_> {
    fn execute(&mut self, case: &Case, how: How) -> Result<Run> {
        let passed = self.round.passed;
        if let Some(run) = passed.and_then(|passed| lock(passed).get(&case.to_string()).cloned()) {
            return Ok(run);
        }
        let run = if case.steps.is_empty() { Run::default() } else { self.subject.run(case, how)? };
        if let Some(passed) = passed.filter(|_| run.failures.is_empty()) {
            lock(passed).insert(case.to_string(), run.clone());
        }
        Ok(run)
    }

    /// `None` if it turns out to be old.
    pub fn shrink(&mut self, occurrence: &Occurrence) -> Result<Option<Occurrence>> {
        let (start, shared) = (Instant::now(), self.shared);
        let shrunk = self.subject.shrink(occurrence.compared.clone(), self.round.known, &|| shared.is_ending())?;
        let shrink_seconds = Some(start.elapsed().as_secs_f64());
        Ok(shrunk.map(|compared| Occurrence { compared, shrink_seconds, ..*occurrence }))
    }

    pub fn keep(&self, ledger: &mut Ledger, shrunk: Option<Occurrence>) {
        match shrunk {
            None => ledger.draft.also_on_baseline += 1,
            Some(occurrence) if self.shared.is_ending() => self.round.keep_unshrunk(ledger, occurrence),
            Some(occurrence) => ledger.add(occurrence),
        }
    }

    pub fn generated(&mut self, drawn: &Drawn, index: u64, probes: bool) -> Result<()> {
        let run = self.execute(&drawn.case, How::Generated { probes })?;
        let (findings, old) = self.subject.findings(&drawn.case, &run, self.round.known)?;
        let excused = findings.into_iter().map(|compared| self.subject.excuse(compared, self.round.known));
        let mut findings = excused.collect::<Result<Vec<_>>>()?;
        if interrupt::asked() {
            return Ok(());
        }
        findings.sort_by_key(|compared| compared.finding.failure.signature.severity);
        let (agenda, ledger) = &mut *lock(&self.shared.state);
        ledger.count_run(&run, old);
        ledger.count_drawn(drawn, &run);
        let occurrences = findings.into_iter().map(|compared| ledger.occurrence(compared, index));
        let (known, unexplained): (Vec<_>, _) = occurrences.partition(|each| each.compared.finding.known.is_some());
        known.into_iter().for_each(|occurrence| ledger.add(occurrence));
        agenda.ran(index, unexplained);
        Ok(())
    }

    /// A given test has a result of its own, so its findings are settled at once.
    pub fn test(&mut self, test: &Test, place: u64) -> Result<()> {
        let table_read;
        let (case, run, (findings, mut old)) = match test {
            Test::File(_, case, _) | Test::Scenario(_, case) => {
                let run = self.execute(case, How::Execute { probes: true })?;
                let findings = self.subject.findings(case, &run, self.round.known)?;
                (case, run, findings)
            }
            Test::Table(table) => match read_of(table) {
                Ok(read) => {
                    table_read = read;
                    let run = self.subject.worker.carry_out(&table_read, How::ReadTable(table.clone()))?;
                    let findings = self.findings_on_table(table, &table_read, &run);
                    (&table_read, run, (findings, 0))
                }
                Err(cause) => {
                    self.record_tests(test, Err(cause));
                    return Ok(());
                }
            },
        };
        let mut settled = Vec::new();
        for mut compared in findings {
            if matches!(test, Test::Scenario(..)) && self.round.generator.is_some() {
                compared = self.subject.excuse(compared, self.round.known)?;
            }
            let occurrence = lock(&self.shared.state).1.occurrence(compared, place);
            let kept = if matches!(test, Test::Table(_)) { Some(occurrence) } else { self.settle(occurrence)? };
            old += u64::from(kept.is_none());
            settled.extend(kept);
        }
        let mut state = lock(&self.shared.state);
        let ledger = &mut *state.1;
        if self.shared.is_ending() {
            settled.into_iter().for_each(|occurrence| self.round.keep_unshrunk(ledger, occurrence));
            return Ok(());
        }
        ledger.count_run(&run, old);
        if self.round.generator.is_none() {
            ledger.count_case(case, &run);
        }
        let findings = settled.iter().map(|it| (&it.compared.finding, ledger.recorder.fails(&it.compared))).collect();
        let result = Settled { case, run: &run, findings, is_old: old > 0 };
        settled.iter().for_each(|occurrence| ledger.add(occurrence.clone()));
        if let Test::File(name, _, statements) = test {
            let replayed = file_result(name, statements, &result);
            ledger.draft.files.push(replayed.record.clone());
            drop(self.events.send(Event::File(replayed)));
        } else {
            drop(state);
            self.record_tests(test, Ok(&result));
        }
        Ok(())
    }

    /// `replay` and `conform` show a finding as it is, and shrink it only to learn whether it is new.
    fn settle(&mut self, occurrence: Occurrence) -> Result<Option<Occurrence>> {
        let shows_shrunk = matches!(self.round.campaign.work, Work::Generate(_) | Work::Shrink(_));
        if shows_shrunk && occurrence.compared.finding.known.is_none() {
            return self.shrink(&occurrence);
        }
        if !self.round.is_in_doubt(&occurrence.compared) {
            return Ok(Some(occurrence));
        }
        Ok(self.shrink(&occurrence)?.map(|Occurrence { compared: shrunk, .. }| {
            let finding = shrunk.finding.known.into_iter().fold(occurrence.compared.finding, Finding::explained_by);
            Occurrence { compared: Compared { finding, regression: shrunk.regression }, ..occurrence }
        }))
    }

    fn findings_on_table(&self, table: &TableTest, read: &Case, run: &Run) -> Vec<Compared> {
        let tested = run.failures.iter().filter(|it| !self.round.has_stand_in || it.signature.reader.is_some());
        let findings = tested.map(|failure| Finding::of_table(&table.name, read, failure, self.round.known));
        findings.map(|finding| Compared { finding, regression: false }).collect()
    }

    fn record_tests(&self, test: &Test, result: std::result::Result<&Settled<'_>, String>) {
        let records = test_results(test.name(), &self.subject.worker, self.round.has_stand_in, &result);
        lock(&self.shared.state).1.draft.tests.extend(records.clone());
        records.into_iter().for_each(|record| drop(self.events.send(Event::Test(record))));
    }
}

/// The read that a test of a table asks for, as a case. The error says why it cannot be judged.
fn read_of(table: &TableTest) -> std::result::Result<Case, String> {
    let read = conform::prepare(table).map_err(|cause| cause.to_string())?;
    let (columns, predicate) = (read.scan.columns, read.scan.predicate);
    let query = Query { columns, version: read.version.map(VersionRef::Number), predicate };
    Ok(Case { steps: vec![Action::Select(query).into()] })
}
