use std::collections::BTreeSet;
use std::sync::Arc;

use deltacheck_core::{
    Case, Engine, EngineError, EngineInfo, Executor, Facts, Generator, Known, Metrics, Profile, Racer, Reading,
    Refusal, Run, Runner, Source, StepResult, Turnstile,
};
use deltacheck_model::{Action, Request, Scan, StoreFault};
use deltacheck_reference::{Mutant, Reference};

const OVERWRITES: &str = "CREATE TABLE t (k INT);
    BEGIN RACE; a: INSERT OVERWRITE t VALUES (1); b: INSERT OVERWRITE t VALUES (2);";

fn cases(profile: Profile, count: u64) -> Vec<Case> {
    let generator = Generator::new(Reference::in_memory().info(), profile, Known::default());
    (0..count).map(|index| generator.case(1, index)).collect()
}

fn run(mut engine: impl Engine, case: &str) -> Run {
    Runner::new(&mut engine, &Known::default()).execute(&Case::from_bytes(case.as_bytes()).unwrap(), false).unwrap()
}

#[test]
fn the_schedule_decides_who_conflicts() {
    let refused = |schedule: &str| {
        let run = run(Reference::in_memory(), &format!("{OVERWRITES} END RACE {schedule};"));
        assert!(run.failures.is_empty());
        run.tally.0["overwrite"].refused
    };
    assert_eq!(["", "RUN a UP TO WRITING A COMMIT RUN b"].map(refused), [0, 1]);
}

#[test]
fn a_finding_tells_who_did_what_the_same_way_each_time() {
    let case = format!("{OVERWRITES} END RACE RUN a UP TO WRITING A COMMIT RUN b;");
    let mutant = || Reference::in_memory().with_mutant(Mutant::named("retry-skips-conflict-check").unwrap());
    let details: BTreeSet<String> = (0..20).map(|_| run(mutant(), &case).failures.remove(0).detail).collect();
    let expected = "\
a began at version 0. It committed version 2. Against the order of the commits:
version 2    k
unexpected   2

a                                   b
listing the log
writing data
                                    listing the log
                                    writing data
                                    writing version 1
writing version 1, which is taken
writing version 2";
    assert_eq!(Vec::from_iter(details), [expected]);
}

#[test]
fn generated_races_print_and_parse_to_the_same_case() {
    for case in [cases(Profile::Races, 80), cases(Profile::Faults, 80)].concat() {
        assert_eq!(Case::from_bytes(case.to_string().as_bytes()).unwrap(), case, "{case}");
    }
}

#[test]
fn the_generator_reaches_every_kind_of_actor_and_fault() {
    let order = EngineInfo::able_to_do_all("any", "0").float_order;
    let facts = cases(Profile::Faults, 200).into_iter().flat_map(|case| Facts::of(&case, order).unwrap());
    let words: BTreeSet<String> = facts.flat_map(|facts| facts.step).collect();
    let actors = "create append overwrite replace-where delete update merge optimize vacuum checkpoint select restore \
        clean-log add-columns set-properties";
    let faults = StoreFault::ALL.map(|(_, words)| format!("fault:{}", words.to_lowercase().replace(' ', "-")));
    let wanted = actors.split(' ').map(|kind| format!("racer:{kind}")).chain(faults);
    assert_eq!(wanted.filter(|word| !words.contains(word)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_run_of_cases_is_one_race_under_every_interleaving() {
    let (mut rests, mut schedules) = (BTreeSet::new(), BTreeSet::new());
    for case in &cases(Profile::Races, 80)[60..] {
        let (ends, rest): (Vec<_>, Vec<_>) = case.steps.iter().partition(|it| matches!(it.action, Action::EndRace(_)));
        rests.insert(format!("{rest:?}"));
        schedules.insert(format!("{ends:?}"));
    }
    assert_eq!((rests.len(), schedules.len()), (1, 20));
}

#[test]
fn a_race_that_makes_no_sense_is_refused_with_its_cause() {
    for (rest, cause) in [
        ("", "this race has no END RACE"),
        ("END RACE RUN c;", "c has no step in this race"),
        ("a: DELETE FROM t; END RACE;", "an actor of its own"),
        ("c: DESCRIBE HISTORY t; END RACE;", "writes to the table, or selects"),
        ("END RACE; END RACE;", "no BEGIN RACE comes before this"),
        ("END RACE RUN a UP TO LUNCH;", "one of LISTING THE LOG"),
    ] {
        let error = Case::from_bytes(format!("{OVERWRITES}\n{rest}").as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{rest}: {error}");
    }
}

#[test]
fn a_vacuum_that_may_take_a_rivals_files_is_not_judged() {
    let case = format!("{OVERWRITES} c: VACUUM t RETAIN 0 HOURS UNCHECKED; END RACE;");
    assert!(run(Reference::in_memory(), &case).skipped().last().unwrap().1.contains("a VACUUM may take"));
}

#[test]
fn each_actor_has_its_own_result() {
    let run = run(Reference::in_memory(), &format!("{OVERWRITES} END RACE RUN a UP TO WRITING A COMMIT RUN b;"));
    let [.., StepResult::Refused { expected: Refusal::Allowed, .. }, StepResult::Done, StepResult::Done] =
        run.steps[..]
    else {
        panic!("{:?}", run.steps)
    };
}

/// Its actors do not tell which version they have read, and leave out so many of its rows.
struct Silent {
    engine: Box<dyn Engine>,
    is_actor: bool,
    lost_rows: usize,
}

impl Engine for Silent {
    fn info(&self) -> EngineInfo {
        self.engine.info()
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.engine.begin()
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.engine.open(writer)
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        self.engine.write(writer, request)
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let mut reading = self.engine.read(source, scan)?;
        if self.is_actor {
            reading.version = Reading::UNTOLD;
            reading.rows.truncate(reading.rows.len() - self.lost_rows);
        }
        Ok(reading)
    }

    fn files(&self) -> Option<Arc<dyn deltacheck_core::log::Storage>> {
        self.engine.files()
    }

    fn racer(&mut self, turnstile: Turnstile) -> Result<Racer, EngineError> {
        let (start, lost_rows) = (self.engine.racer(turnstile)?, self.lost_rows);
        Ok(Box::new(move || Ok(Box::new(Self { engine: start()?, is_actor: true, lost_rows }))))
    }
}

#[test]
fn a_read_without_a_version_must_be_of_one_that_was_the_latest_while_it_ran() {
    let rules = |schedule: &str, lost_rows| {
        let case = format!(
            "CREATE TABLE t (k INT); INSERT INTO t VALUES (1), (2);
            BEGIN RACE; a: INSERT INTO t VALUES (3), (4); b: SELECT * FROM t; END RACE {schedule};"
        );
        let run = run(Silent { engine: Box::new(Reference::in_memory()), is_actor: false, lost_rows }, &case);
        Vec::from_iter(run.failures.into_iter().map(|failure| failure.signature.rule))
    };
    for schedule in ["RUN a", "RUN b", "RUN b UP TO LISTING THE LOG RUN a", "RUN b UP TO READING DATA RUN a"] {
        assert!(rules(schedule, 0).is_empty(), "{schedule}");
        assert_eq!(rules(schedule, 1), ["rows"], "{schedule}");
    }
    // Those are the rows of a version, but of one that had been replaced before the read began.
    assert_eq!(rules("RUN a", 2), ["rows"]);
}
