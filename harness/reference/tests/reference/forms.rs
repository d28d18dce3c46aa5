//! The forms of calls, on an engine that declares them and then takes no notice: each check must see that.

use std::sync::Arc;

use deltacheck_core::log::Storage;
use deltacheck_core::log::scratch::Scratch;
use deltacheck_core::model::{Form, Request, Scan, Step, Value};
use deltacheck_core::{
    Case, Commit, DeclaredForm, Engine, EngineError, EngineInfo, ErrorClass, Executor, Generator, Known, Metrics,
    Profile, Reading, Run, Runner, Source, StepResult,
};
use deltacheck_reference::Reference;

const TABLE: &str = "CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p)
      TBLPROPERTIES ('delta.checkpointInterval' = '1', 'deltacheck.parquet' = 'dictionary');
    INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b');";
const INSERT: &str = "INSERT INTO t VALUES (4, 'a'), (5, 'a')";

type Substitute = fn(&Request) -> Result<Request, EngineError>;

struct Heedless {
    inner: Reference,
    form: Form,
    /// What it gives for any read in another form than the plain one: the names of its columns, and its rows.
    answer: Option<(&'static str, Vec<Vec<Value>>)>,
    /// What it does in the place of a write in another form than the plain one.
    instead: Option<Substitute>,
}

impl Heedless {
    fn new(answer: Option<(&'static str, Vec<Vec<Value>>)>) -> Self {
        Self { inner: Reference::in_memory(), form: Form::default(), answer, instead: None }
    }
}

impl Engine for Heedless {
    fn info(&self) -> EngineInfo {
        let writes = ["create", "append", "overwrite", "optimize"];
        let of_writes = [
            ("batches", &["several"][..]),
            ("bloom_filter", &["on"]),
            ("codec", &["snappy", "gzip"]),
            ("dictionary", &["off"]),
            ("hooks", &["off"]),
            ("mode", &["error", "ignore"]),
            ("name", &["sales"]),
            ("note", &["nightly load"]),
            ("repartition", &["none"]),
            ("row_group", &["1", "2"]),
            ("target_size", &["1", "1000000"]),
        ];
        let mut forms: Vec<_> =
            of_writes.iter().map(|(name, values)| DeclaredForm::new(name, values, &writes)).collect();
        forms.push(DeclaredForm::new("create", &["first-write"], &["create"]));
        forms.push(DeclaredForm::new("limit", &["1", "9"], &["select", "history"]));
        forms.push(DeclaredForm::new("answer", &["count", "bounds", "files", "partitions", "estimate"], &["select"]));
        for (option, values) in [
            ("commits", &["each", "one"][..]),
            ("hooks", &["default", "no-checkpoint", "no-cleanup"]),
            ("pages", &["few-rows", "plain"]),
            ("retries", &["0", "1"]),
            ("statistics", &["off", "short"]),
            ("upkeep", &["complete"]),
        ] {
            let mut undrawn =
                DeclaredForm::new(option, values, &["append", "optimize", "vacuum", "checkpoint", "clean-log"]);
            undrawn.weight = 0;
            forms.push(undrawn);
        }
        EngineInfo { forms, ..self.inner.info() }
    }

    fn set_form(&mut self, form: &Form) {
        self.form = form.clone();
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.inner.begin()
    }

    fn refresh(&mut self) -> Result<(), EngineError> {
        self.inner.refresh()
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.inner.open(writer)
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let other = self.instead.filter(|_| !self.form.is_plain()).map(|instead| instead(request)).transpose()?;
        self.inner.write(writer, other.as_ref().unwrap_or(request))
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let reading = self.inner.read(source, scan)?;
        let Some((names, rows)) = self.answer.clone().filter(|_| !self.form.is_plain()) else { return Ok(reading) };
        Ok(Reading { columns: names.split(' ').map(str::to_owned).collect(), rows, ..reading })
    }

    fn history(&mut self) -> Result<Vec<Commit>, EngineError> {
        self.inner.history()
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        self.inner.files()
    }

    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        self.inner.scratch()
    }
}

fn case(last_step: &str) -> Case {
    Case::from_bytes(format!("{TABLE} {last_step}").as_bytes()).unwrap()
}

fn run(engine: &mut Heedless, case: &Case) -> Run {
    Runner::new(engine, &Known::default()).execute(case, false).unwrap()
}

/// The check and the rule of each failure.
fn verdict(engine: &mut Heedless, last_step: &str) -> String {
    let run = run(engine, &case(last_step));
    assert!(!run.steps.iter().any(|step| matches!(step, StepResult::Skipped { .. })), "{last_step}: {:?}", run.steps);
    run.failures.iter().map(|it| format!("{} {}", it.signature.check, it.signature.rule)).collect::<Vec<_>>().join(", ")
}

#[test]
fn an_option_that_is_not_followed_is_found() {
    let replacing = "INSERT WITH SCHEMA REPLACEMENT OVERWRITE t VALUES (1, 'a')";
    let optimize = format!("{INSERT}; OPTIMIZE t");
    let in_two_partitions = format!("INSERT INTO t VALUES (6, 'b'); {optimize}");
    let stale = format!("OPEN a; {INSERT}; a: {INSERT}");
    for (step, form, expected) in [
        (INSERT, "batches = 'several', codec = 'snappy', row_group = 2", ""),
        (INSERT, "codec = 'gzip'", "form codec"),
        (INSERT, "row_group = 1", "form row-group"),
        (INSERT, "dictionary = 'off'", "form dictionary"),
        (INSERT, "bloom_filter = 'on'", "form bloom-filter"),
        (INSERT, "note = 'nightly load'", "form note"),
        (INSERT, "hooks = 'off'", "form hooks"),
        (INSERT, "hooks = 'no-checkpoint'", "form hooks"),
        (INSERT, "pages = 'plain'", "form pages"),
        ("INSERT INTO t SELECT id, 'a' FROM range(40)", "pages = 'few-rows'", "form pages"),
        (INSERT, "statistics = 'off'", "form statistics"),
        (&stale, "retries = 1", ""),
        (&stale, "retries = 0", "form retries"),
        (&optimize, "upkeep = 'complete', commits = 'one'", ""),
        (&in_two_partitions, "upkeep = 'complete', commits = 'each'", "form upkeep"),
        (INSERT, "name = 'sales'", "form name"),
        (INSERT, "mode = 'ignore'", "snapshot rows"),
        (INSERT, "mode = 'error'", "outcome table-exists"),
        ("CREATE TABLE t (x INT)", "mode = 'error'", ""),
        ("CREATE TABLE t (x INT)", "mode = 'ignore'", "outcome fails"),
        (replacing, "repartition = 'none'", "snapshot partitioning"),
        (&optimize, "target_size = 1000000", ""),
        (&optimize, "target_size = 1", "form target-size"),
        ("DESCRIBE HISTORY t", "limit = 9", ""),
        ("DESCRIBE HISTORY t", "limit = 1", "history length"),
        ("SELECT * FROM t", "limit = 9", ""),
        ("SELECT * FROM t", "limit = 1", "read rows"),
        ("SELECT * FROM t", "answer = 'count'", "read columns"),
    ] {
        assert_eq!(verdict(&mut Heedless::new(None), &format!("{step} WITH FORM ({form})")), expected, "{step} {form}");
    }
}

#[test]
fn upkeep_that_is_left_undone_is_found() {
    let with = |instead| Heedless { instead: Some(instead), ..Heedless::new(None) };
    let without_checkpoints = "ALTER TABLE t SET TBLPROPERTIES ('delta.checkpointInterval' = '99')";
    let (checkpoint, clean) = (|_: &Request| Ok(Request::Checkpoint), |_: &Request| Ok(Request::CleanLog));
    let everywhere = |_: &Request| Ok(Request::Optimize { predicate: None, z_order: Vec::new() });
    for (steps, instead) in [
        ("DELETE FROM t; ADVANCE CLOCK 8 DAYS; VACUUM t FULL".to_owned(), clean as Substitute),
        (format!("{INSERT}; OPTIMIZE t"), clean),
        (format!("{INSERT}; OPTIMIZE t WHERE p = 'b'"), everywhere),
        (format!("{without_checkpoints}; CHECKPOINT t"), clean),
        (format!("{INSERT}; ADVANCE CLOCK 40 DAYS; CLEAN LOG t"), checkpoint),
    ] {
        let steps = format!("{steps} WITH FORM (upkeep = 'complete')");
        assert_eq!(verdict(&mut Heedless::new(None), &steps), "", "{steps}");
        assert!(verdict(&mut with(instead), &steps).starts_with("form upkeep"), "{steps}");
    }
}

#[test]
fn a_broken_promise_is_a_finding_even_where_an_error_would_be_right() {
    let instead = |_: &Request| Err(EngineError::new(ErrorClass::BrokenPromise, "it is not as documented"));
    let engine = &mut Heedless { instead: Some(instead), ..Heedless::new(None) };
    assert_eq!(verdict(engine, &format!("{INSERT} WITH FORM (mode = 'error')")), "form promise");
}

#[test]
fn an_answer_is_held_to_the_model_and_the_files() {
    let (int, text) = (Value::Int, |text: &str| Value::String(text.to_owned()));
    let column = |values: &[Value]| values.iter().map(|value| vec![value.clone()]).collect::<Vec<_>>();
    for (filter, form, names, right, wrong) in [
        ("k > 1", "answer = 'count'", "_count", &[int(2)][..], &[int(3)][..]),
        ("true", "answer = 'estimate'", "_count", &[int(3)], &[int(2)]),
        ("k < 3", "answer = 'bounds'", "k", &[int(1), int(2)], &[int(1), int(3)]),
        ("k > 3", "answer = 'bounds'", "k", &[Value::Null, Value::Null], &[]),
        ("k > 1", "limit = 1", "k", &[int(3)], &[int(1)]),
        ("k > 2", "answer = 'partitions'", "_p", &[text("a"), text("b")], &[text("a")]),
        ("p = 'b'", "answer = 'partitions'", "_p", &[text("b")], &[text("a"), text("b")]),
        ("p = 'c'", "answer = 'files'", "_size", &[], &[int(1)]),
    ] {
        let step = format!("SELECT k FROM t WHERE {filter} WITH FORM ({form})");
        assert_eq!(verdict(&mut Heedless::new(Some((names, column(right)))), &step), "", "{step}");
        assert!(
            verdict(&mut Heedless::new(Some((names, column(wrong)))), &step).starts_with("filtered-read"),
            "{step}"
        );
    }
    let none = &mut Heedless::new(Some(("_size", Vec::new())));
    assert_eq!(verdict(none, "SELECT * FROM t WITH FORM (answer = 'files')"), "read files");
}

#[test]
fn a_form_goes_only_to_an_engine_that_declares_it() {
    let run = run(&mut Heedless::new(None), &case("DELETE FROM t WITH FORM (codec = 'gzip')"));
    let reason = "the engine does not declare delete WITH FORM (codec = 'gzip')".to_owned();
    assert_eq!(run.steps[2], StepResult::Skipped { reason });
}

#[test]
fn a_finding_keeps_only_the_option_that_it_needs() {
    let noisy = "WITH FORM (batches = 'several', row_group = 2";
    let (case, known) = (case(&format!("{INSERT} {noisy}); {INSERT} {noisy}, codec = 'gzip')")), Known::default());
    let engine = &mut Heedless::new(None);
    let finding = run(engine, &case).findings(&case, &known).remove(0);
    let shrunk = finding.shrink(&mut Runner::new(engine, &known), &known, Default::default(), &|| false).unwrap();
    let forms: Vec<_> = shrunk.case.steps.iter().map(|step| step.form.options().collect::<Vec<_>>()).collect();
    assert_eq!(forms, [vec![], vec![("codec", "gzip")]]);
    assert!(shrunk.failure.facts.step.contains("form:codec=gzip"));
}

#[test]
fn forms_are_drawn_on_top_of_the_same_steps() {
    let formal = Heedless::new(None).info();
    let generator = |engine: EngineInfo| Generator::new(engine, Profile::Serial, Known::default());
    let (plain, with_forms) = (generator(Reference::in_memory().info()), generator(formal.clone()));
    let mut drawn = std::collections::BTreeSet::new();
    for index in 0..120 {
        let case = with_forms.case(1, index);
        assert_eq!(Case::from_bytes(case.to_string().as_bytes()).unwrap(), case);
        assert!(case.steps.iter().all(|step| formal.undeclared_part(step).is_plain()));
        drawn.extend(case.steps.iter().flat_map(|step| step.form.options()).map(|(option, _)| option.to_owned()));
        // What is left of the plain case's steps, once they are matched in order.
        let (wanted, mut added) = (plain.case(1, index).steps, case.steps);
        for step in wanted.iter().rev() {
            let place = added.iter().rposition(|own| Step { form: Form::default(), ..own.clone() } == *step);
            added.remove(place.unwrap());
        }
        assert!(added.iter().all(|step| step.label.is_none()
            && matches!(step.action.name(), "create" | "append" | "overwrite" | "optimize" | "select" | "history")));
    }
    assert!(["batches", "codec", "create", "mode"].iter().all(|option| drawn.contains(*option)), "{drawn:?}");
}

#[test]
fn a_form_that_makes_no_sense_is_refused_with_its_place() {
    for (steps, cause) in [
        (
            "DELETE FROM t WITH FORM (mode = 'maybe')",
            "column 26: the form's mode is \"maybe\", and must be one of error",
        ),
        ("DELETE FROM t WITH FORM (limit = 'few')", "must be a whole number"),
        ("DELETE FROM t WITH FORM (folder = '../up')", "must be one name"),
        ("DELETE FROM t WITH FORM (a = 1, a = 2)", "has a twice"),
        ("OPEN a WITH FORM (a = 1)", "only a write or a read"),
        ("CREATE TABLE t (x INT) WITH FORM (create = 'first-write')", "only the first CREATE TABLE"),
    ] {
        let error = Case::from_bytes(format!("{TABLE}\n{steps}").as_bytes()).unwrap_err().to_string();
        assert!(error.contains("line 4") && error.contains(cause), "{error}");
    }
}
