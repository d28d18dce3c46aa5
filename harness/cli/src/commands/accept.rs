//! `deltacheck accept`: puts today's findings on record, so that the gate starts green.
//!
//! The generator steps around each entry, so every new one changes some of the gate's cases, and those may meet other
//! bugs. The gate is therefore run until it adds nothing.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use deltacheck_core::{Case, EngineInfo, Executor, Facts, Finding, Generator, Known, KnownFinding, Profile};

use super::{gate, run};
use crate::args::{AcceptArgs, GateArgs, Shard};
use crate::campaign::{self, Agenda, Budget, Campaign, Engines, Ledger, Passed};
use crate::exit::{Error, Result, Status};
use crate::known_file::Editor;
use crate::output::{Progress, counted, note, options, say};
use crate::{inputs, interrupt};

const MOST_ROUNDS: usize = 30;
/// A trigger that keeps this share of all steps from being generated is worth narrowing by hand.
const BROAD: f64 = 0.01;
const SAMPLE_CASES: u64 = 100;

struct Acceptance<'a> {
    args: &'a AcceptArgs,
    gate: GateArgs,
    engines: Engines,
    editor: Editor<'a>,
    passed: Passed,
    added: Vec<String>,
    /// The ids of entries that an earlier round has replayed, and found to fail just as they say.
    replayed: HashSet<String>,
}

pub fn accept(args: &AcceptArgs) -> Result<Status> {
    let mut cases = args.files.iter().map(|path| inputs::case(path)).collect::<Result<Vec<_>>>()?;
    let mut acceptance = Acceptance {
        args,
        gate: GateArgs { known: Some(args.known.clone()), ..GateArgs::default() },
        engines: Engines::of_campaign(&args.engine, args.profile, None)?,
        editor: Editor::open(&args.known)?,
        passed: Passed::default(),
        added: Vec::new(),
        replayed: HashSet::new(),
    };
    interrupt::listen()?;
    if !args.known.exists() {
        acceptance.copy_shipped()?;
    }
    for round in 1..=MOST_ROUNDS {
        note(&format!("Round {round}"));
        let (engine, known, ledger) = acceptance.run_gate(&std::mem::take(&mut cases))?;
        if interrupt::asked() {
            return Err(Error::not_done("interrupted; the earlier rounds are saved, and another `accept` goes on"));
        }
        if !acceptance.record(&engine, known, &ledger)? {
            return acceptance.conclude(&engine, &ledger);
        }
    }
    Err(Error::not_done(format!("{MOST_ROUNDS} rounds each found more; they are saved, and another `accept` goes on")))
}

impl Acceptance<'_> {
    /// Copies them, and does not include them, so that the gate notices when one is fixed and if it then comes back.
    fn copy_shipped(&mut self) -> Result<()> {
        let mut known = inputs::known(&GateArgs::default(), &self.engines.tested.engine, &self.args.engine.store)?;
        run::replay_known(&mut self.engines.start(&known)?, &mut known, &mut Ledger::new(), &self.replayed)?;
        if interrupt::asked() {
            return Err(Error::not_done("interrupted"));
        }
        known.findings.iter().try_for_each(|entry| self.editor.put(entry))?;
        self.editor.save()?;
        say(&format!("Took over {} from those that ship.", counted(known.findings.len(), "finding")));
        Ok(())
    }

    /// Returns the entries that apply, and what the gate and `cases` find with them.
    fn run_gate(&mut self, cases: &[Case]) -> Result<(EngineInfo, Known, Ledger)> {
        let args = self.args;
        let mut known = inputs::known(&self.gate, &self.engines.tested.engine, &args.engine.store)?;
        let mut subject = self.engines.start(&known)?;
        let (engine, mut ledger) = (subject.worker.info.clone(), Ledger::new());
        let (budget, whole, jobs) = (Budget::Cases(args.cases), Shard { index: 0, count: 1 }, run::jobs(args.jobs));
        let mut progress = Progress::start(&engine, args.seed, budget, whole, jobs);
        run::replay_known(&mut subject, &mut known, &mut ledger, &self.replayed)?;
        if new_findings(&ledger).is_empty() {
            self.replayed.extend(known.findings.iter().map(|entry| entry.id.clone()));
        }
        if engine.co_writer.is_none() && cases.iter().any(Case::needs_co_writer) {
            return Err(Error::bad_input("a case has a step by a second engine: give --co-writer, as the gate must"));
        }
        for case in cases {
            let findings = subject.execute(case, true)?.findings(case, &known);
            for finding in findings.into_iter().filter(|finding| finding.known.is_none()) {
                ledger.add(ledger.sighting(campaign::shrink(finding, &mut subject, &known)?, 0));
            }
        }
        run::suits(args.profile, &engine)?;
        let generator = self.engines.generator(&subject, args.profile, &known);
        drop(subject);

        let campaign = Campaign {
            engines: &self.engines,
            known: &known,
            generator,
            profile: args.profile,
            seed: args.seed,
            explores: false,
            passed: Some(&self.passed),
            state: Mutex::new((Agenda::new(budget, whole), ledger)),
        };
        let outcome = campaign.run(jobs, |ledger| {
            progress.update(ledger);
            Ok(())
        });
        progress.finish();
        let (_, ledger) = campaign.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        outcome.and_then(|()| run::did_some_work(&ledger))?;
        Ok((engine, known, ledger))
    }

    /// Returns whether the file has changed.
    fn record(&mut self, engine: &EngineInfo, mut known: Known, ledger: &Ledger) -> Result<bool> {
        let mut changed = !ledger.gone.is_empty();
        for entry in &ledger.gone {
            self.editor.remove(&entry.id);
            say(&format!("removed   {}  {}", entry.id, entry.title));
        }
        for finding in new_findings(ledger) {
            let Ok(mut entry) = KnownFinding::of(finding, engine) else { continue };
            if let Some(same) = known.findings.iter_mut().find(|same| same.id == entry.id && !same.included) {
                if !same.absorb(entry) {
                    continue;
                }
                entry = same.clone();
            } else {
                // An entry for other versions, or for the other store, may have the id.
                let listed = self.editor.known()?;
                while listed.findings.iter().any(|other| other.id == entry.id) {
                    entry.id.push('+');
                }
                say(&format!("accepted  {}  {:10}  {}", entry.id, entry.severity, entry.title));
            }
            self.editor.put(&entry)?;
            self.added.push(entry.id);
            changed = true;
        }
        if changed {
            self.editor.save()?;
        }
        Ok(changed)
    }

    fn conclude(&self, engine: &EngineInfo, ledger: &Ledger) -> Result<Status> {
        for finding in new_findings(ledger) {
            let cause = KnownFinding::of(finding, engine).err().map(|flaw| flaw.to_string());
            let cause = cause.unwrap_or_else(|| "its shrinking was cut short, so no trigger explains it".to_owned());
            say(&format!("\nNot accepted: {}: {cause}\n\n{}", finding.title(), finding.case));
        }
        let (args, known) = (self.args, self.editor.known()?);
        self.warn_of_broad_triggers(engine, &known);
        let status = gate::status(ledger, &self.gate)?;
        let mut words = options(&args.engine, &self.gate);
        words.extend((args.profile != Profile::default()).then(|| format!("--profile {}", args.profile)));
        say(&format!(
            "\n{} has {}. The gate {}:\n\n  deltacheck run {} --seed {} --cases {}",
            args.known.display(),
            counted(known.findings.len(), "finding"),
            if status == Status::NothingNew { "passes" } else { "still fails" },
            words.join(" "),
            args.seed,
            args.cases,
        ));
        Ok(status)
    }

    /// What the generator steps around is not tested, and the user should know how much that is.
    fn warn_of_broad_triggers(&self, engine: &EngineInfo, known: &Known) {
        let generator = Generator::new(engine.clone(), self.args.profile, Known::default());
        let facts = |index| Facts::of(&generator.case(self.args.seed, index), engine.float_order).unwrap_or_default();
        let steps: Vec<Facts> = (0..SAMPLE_CASES).flat_map(facts).collect();
        for entry in known.findings.iter().filter(|entry| !entry.harmless && self.added.contains(&entry.id)) {
            let share = steps.iter().filter(|facts| entry.is_triggered_by(facts)).count() as f64 / steps.len() as f64;
            if share >= BROAD {
                let (id, percent) = (&entry.id, 100.0 * share);
                say(&format!("The trigger of {id} keeps {percent:.0}% of all steps untested. Narrow it if you can."));
            }
        }
    }
}

fn new_findings(ledger: &Ledger) -> Vec<&Finding> {
    let mut new: Vec<_> = ledger.findings.iter().filter(|listed| listed.first.finding.known.is_none()).collect();
    new.sort_by_key(|listed| (listed.first.case_index, &listed.first.finding.fingerprint));
    new.into_iter().map(|listed| &listed.first.finding).collect()
}
