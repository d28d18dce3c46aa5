//! The engines of a campaign, ready to run it once or, for `accept`, several times.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::time::Instant;

use deltacheck_core::{Capability, Case, Counts, EngineInfo, Generator, Known, KnownFinding, Profile, Run};

use super::event::Event;
use super::given::Given;
use super::known_cases::{Status, keep_applicable, of_other_versions, status};
use super::ledger::Ledger;
use super::recorder::Recorder;
use super::round::{Passed, Round};
use super::subject::{Compared, Subject};
use super::workers;
use crate::engines::{EngineName, EngineOptions, Store};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::known::KnownSource;
use crate::options::{Campaign, Plan, Work};
use crate::report::{Ending, Folder, Report};
use crate::worker::{How, Launcher, Target};

pub(crate) struct Session<'a> {
    campaign: &'a Campaign,
    tested: Launcher,
    baseline: Option<Launcher>,
    /// The engine under test only reads, and the reference writer writes for it.
    has_stand_in: bool,
    /// Where a repeated run keeps what it need not do again.
    passed: Option<Passed>,
    /// The ids of entries that an earlier run has replayed, and found to fail just as they say.
    replayed: HashSet<String>,
    /// The cases of bugs that the engine must not have, since they are on record for other versions.
    retired: Vec<Case>,
}

impl<'a> Session<'a> {
    /// Case files that need a co-writer get the reference writer. A gate's cases must not change for one of its tests.
    pub fn open(campaign: &'a Campaign, needs_co_writer: bool) -> Result<Self> {
        let adapt = |options: &EngineOptions| {
            match (&campaign.work, &campaign.target) {
                // Tables are read from folders.
                (Work::Conform { .. }, _) => EngineOptions { store: Store::Folder, ..options.clone() },
                // An adapter's tables are in folders anyway, so it has one in any profile, for the cases of its known bugs.
                (Work::Generate(plan), Target::Named(tested)) => {
                    let is_useful = plan.profile == Profile::Mixed || !EngineName::is_linked(&tested.engine);
                    options.with_co_writer(campaign.mixes_writers && is_useful)
                }
                _ => options.with_co_writer(needs_co_writer),
            }
        };
        let launcher = |target: &Target| match target {
            Target::Named(options) => Launcher::new(&Target::Named(adapt(options))),
            Target::Own(_) => Launcher::new(target),
        };
        let (tested, baseline) = (launcher(&campaign.target)?, campaign.baseline.as_ref().map(launcher).transpose()?);
        Ok(Self {
            campaign,
            tested,
            baseline,
            has_stand_in: false,
            passed: None,
            replayed: HashSet::new(),
            retired: Vec::new(),
        })
    }

    /// Its later runs leave out the cases that have passed, and the known findings that have been replayed.
    pub fn repeated(self) -> Self {
        Self { passed: Some(Passed::default()), ..self }
    }

    pub fn subject(&self, known: &Known) -> Result<Subject> {
        let baseline = self.baseline.as_ref().map(|launcher| launcher.start(known)).transpose()?;
        Ok(Subject {
            worker: self.tested.start(known)?,
            baseline,
            shrink_time: self.campaign.shrink_time,
            has_own_file: self.campaign.known.is_a_file(),
            on_baseline: HashMap::new(),
            beside: None,
        })
    }

    /// The shipped known findings that still apply.
    pub fn confirm_shipped(&mut self) -> Result<Known> {
        let (mut subject, mut ledger) = self.start(&KnownSource::Shipped, None)?;
        self.replay_known(&mut subject, &mut ledger).map(|()| ledger.known)
    }

    /// An error means that the run could not start. A later one is in the ledger.
    pub fn run(
        &mut self,
        given: &Given,
        folder: Option<&Folder>,
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<Ledger> {
        let (campaign, plan) = (self.campaign, self.campaign.plan());
        let (mut subject, mut ledger) = self.start(&campaign.known, folder)?;
        let jobs = campaign.jobs.or_else(|| std::thread::available_parallelism().ok());
        let jobs = jobs.filter(|_| plan.is_some()).map_or(1, NonZeroUsize::get);
        observer(Event::Started(ledger.tick(), jobs));

        let replays = plan.is_some() && campaign.replays_known;
        let replayed = if replays { self.replay_known(&mut subject, &mut ledger) } else { Ok(()) };
        let known = ledger.known.clone();
        let generator = plan.map(|plan| self.generator(&subject, plan, &known));
        drop(subject);
        let round = Round {
            campaign,
            given,
            generator,
            known: &known,
            start_subject: &|| self.subject(&known),
            has_stand_in: self.has_stand_in,
            passed: self.passed.as_ref(),
        };
        let outcome = replayed.and_then(|()| workers::run(&round, &mut ledger, jobs, folder, observer));
        ledger.ending = outcome.map_or_else(|error| Ending::Error(error.to_string()), |()| Ending::Ended);
        ledger.tick();
        Ok(ledger)
    }

    fn start(&mut self, source: &KnownSource, folder: Option<&Folder>) -> Result<(Subject, Ledger)> {
        let (campaign, start) = (self.campaign, Instant::now());
        let mut known = source.load(self.tested.lineup())?;
        let mut subject = match (self.subject(&known), &campaign.work, self.tested.lineup()) {
            (Err(Error::OnlyReads(name)), Work::Conform { .. }, Some(lineup)) if name == lineup.options.engine => {
                let readers = [&[name][..], &lineup.options.readers].concat();
                let options = EngineOptions { engine: "reference".to_owned(), readers, ..lineup.options.clone() };
                (self.tested, self.has_stand_in) = (Launcher::new(&Target::Named(options))?, true);
                return self.start(source, folder);
            }
            (subject, ..) => subject?,
        };
        let engine = subject.worker.info.clone();
        if let Some(plan) = campaign.plan().filter(|plan| plan.profile.has_races())
            && !engine.capabilities.contains(&Capability::Races)
        {
            let (profile, name) = (plan.profile, engine.name);
            return Err(Error::bad_input(format!(
                "the profile `{profile}` takes an engine that declares `races`, and {name} does not"
            )));
        }
        let needs_co_writer =
            self.is_co_writer_asked() || campaign.plan().is_some_and(|it| it.profile == Profile::Mixed);
        if needs_co_writer && engine.co_writer.is_none() && self.tested.lineup().is_some() {
            return Err(Error::bad_input("the reference writer shares only a Delta table in a folder"));
        }
        subject.require_working_baseline()?;
        let mut shipped = KnownSource::Shipped.load(self.tested.lineup().filter(|_| source.is_a_file()))?;
        self.retired = [&known, &shipped].into_iter().flat_map(|it| of_other_versions(it, &subject.worker)).collect();
        keep_applicable(&mut known, &subject.worker);
        keep_applicable(&mut shipped, &subject.worker);
        shipped.findings.retain(|entry| known.findings.iter().all(|own| own.id != entry.id));
        let draft = Report {
            dependencies: engine.dependencies.clone(),
            readers: self.named_readers(&subject).map(|reader| (reader.label(), Counts::default())).collect(),
            co_writer: engine.co_writer.as_ref().filter(|_| self.is_co_writer_asked()).map(|other| other.label()),
            baseline: subject.baseline.as_ref().map(|baseline| baseline.info.label()),
            capabilities: engine
                .capabilities
                .iter()
                .filter_map(|it| Some(serde_json::json!(it).as_str()?.into()))
                .collect(),
            ..campaign.report_of(&engine.label())
        };
        let (out, options) = (folder.map(|folder| folder.path().to_owned()), self.replay_options());
        let mut ledger = Ledger::new(Recorder { engine, strict: campaign.strict, out, options, shipped }, draft, start);
        ledger.known = known;
        Ok((subject, ledger))
    }

    /// Those that a campaign has failed to check if its cases never come to a read.
    fn named_readers<'s>(&self, subject: &'s Subject) -> impl Iterator<Item = &'s EngineInfo> {
        let lineup = self.tested.lineup().filter(|_| self.campaign.plan().is_some());
        subject.worker.readers.iter().rev().take(lineup.map_or(0, |lineup| lineup.readers.len()))
    }

    /// `replay` adds the co-writer that a case needs by itself, but not the writer for an engine that only reads.
    fn replay_options(&self) -> Vec<String> {
        let lineup = self.tested.lineup().filter(|_| self.campaign.plan().is_none());
        let target =
            lineup.map_or_else(|| self.campaign.target.clone(), |lineup| Target::Named(lineup.options.clone()));
        Campaign { target, ..self.campaign.clone() }.command_options()
    }

    fn generator(&self, subject: &Subject, plan: &Plan, known: &Known) -> Generator {
        let worker = &subject.worker;
        let generator = Generator::new(worker.info.clone(), plan.profile, known.clone()).with_readers(&worker.readers);
        let generator = if plan.chooses { generator } else { generator.without_choosing() };
        if self.is_co_writer_asked() { generator } else { generator.with_idle_co_writer() }
    }

    fn is_co_writer_asked(&self) -> bool {
        matches!(&self.campaign.target, Target::Named(options) if options.co_writer.is_some())
    }

    /// Leaves in the ledger the entries that still apply. One that is fixed is no longer stepped around.
    fn replay_known(&mut self, subject: &mut Subject, ledger: &mut Ledger) -> Result<()> {
        let listed = ledger.known.clone();
        // The reference writer cannot reach a remote store, so there nothing can show such a bug to be fixed.
        let is_remote = self.tested.lineup().is_some_and(|lineup| matches!(lineup.store(), Store::Remote(_)));
        let lacks_co_writer = is_remote && subject.worker.info.co_writer.is_none();
        let can_replay = |entry: &&KnownFinding| !(lacks_co_writer && entry.case.needs_co_writer());
        for entry in listed.findings.iter().filter(can_replay).filter(|entry| !self.replayed.contains(&entry.id)) {
            let mut run = subject.run(&entry.case, How::Execute { probes: false })?;
            if interrupt::asked() {
                return Ok(());
            }
            let status = status(entry, &run, &subject.worker);
            if status == Status::Stays && subject.is_regression(entry)? {
                ledger.known.findings.retain(|other| other.id != entry.id);
                self.retired.push(entry.case.clone());
                continue;
            }
            match status {
                Status::Stays => {}
                Status::Undecided => ledger.draft.undecided.extend((!entry.included).then(|| entry.id.clone())),
                Status::Fixed | Status::DoesNotApply => {
                    ledger.known.findings.retain(|other| other.id != entry.id);
                    ledger.gone.extend((status == Status::Fixed && !entry.included).then(|| entry.clone()));
                }
            }
            if let Some(own) = run.findings(&entry.case, &listed).into_iter().find(|it| entry.shows_as(&it.failure)) {
                let compared = Compared { finding: own.explained_by(entry.clone()), regression: false };
                ledger.add(ledger.occurrence(compared, 0));
            }

            // Its case may have come to fail in another way, which no entry with that same case lists.
            let twins: Vec<_> = listed.findings.iter().filter(|other| other.case == entry.case).collect();
            run.failures.retain(|failure| !twins.iter().any(|twin| twin.shows_as(failure)));
            add_new_findings(&entry.case, &run, &listed, subject, ledger)?;
            if ledger.ends_at(self.campaign.stop_at) {
                break;
            }
        }
        let known = ledger.known.clone();
        for case in &self.retired {
            if interrupt::asked() || ledger.ends_at(self.campaign.stop_at) {
                break;
            }
            add_new_findings(case, &subject.run(case, How::Execute { probes: false })?, &known, subject, ledger)?;
        }
        ledger.draft.gone = ledger.gone.iter().map(|entry| entry.id.clone()).collect();
        if self.campaign.known.is_a_file() {
            ledger.draft.stale.clone_from(&ledger.draft.gone);
        }
        if ledger.new_findings().is_empty() {
            // One that is undecided runs again, so that the last report names it too.
            let ids = ledger.known.findings.iter().map(|entry| entry.id.clone());
            self.replayed.extend(ids.filter(|id| !ledger.draft.undecided.contains(id)));
        }
        Ok(())
    }
}

/// `run` is that of an entry's case.
fn add_new_findings(case: &Case, run: &Run, known: &Known, subject: &mut Subject, ledger: &mut Ledger) -> Result<()> {
    ledger.count_run(run, 0);
    for compared in subject.findings(case, run, known)?.0 {
        // One regression can break the cases of many entries.
        if compared.finding.known.is_none() && !ledger.count_if_accounted_for(&compared) {
            let shrunk = subject.shrink(compared, known, &interrupt::asked)?.filter(|_| !interrupt::asked());
            shrunk.into_iter().for_each(|compared| ledger.add(ledger.occurrence(compared, 0)));
        }
    }
    Ok(())
}
