//! `specs/adapter-protocol.schema.json` is in step with what deltacheck sends and takes.

use std::collections::BTreeSet;
use std::time::Duration;

use deltacheck_adapters::{Adapter, Launch, exercises};
use deltacheck_core::{Engine, EngineError, ErrorClass, Executor, Known, Runner};
use deltacheck_reference::Reference;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

fn definitions() -> Json {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../specs/adapter-protocol.schema.json");
    serde_json::from_slice::<Json>(&std::fs::read(path).unwrap()).unwrap()["$defs"].take()
}

/// Knows the keywords that the schema uses. Unlike the schema, it allows no field that is not described.
fn fits(value: &Json, schema: &Json, all: &Json) -> bool {
    let each = |list: &Json| list.as_array().cloned().unwrap_or_else(|| vec![list.clone()]);
    let kind = match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(_) => "integer",
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    };
    let mut fields = value.as_object().into_iter().flatten();
    schema.as_object().unwrap().iter().all(|(keyword, rule)| match keyword.as_str() {
        "$ref" => fits(value, &all[rule.as_str().unwrap().strip_prefix("#/$defs/").unwrap()], all),
        "type" => each(rule).contains(&kind.into()),
        "const" => rule == value,
        "enum" => each(rule).contains(value),
        "anyOf" => each(rule).iter().any(|rule| fits(value, rule, all)),
        "oneOf" => each(rule).iter().filter(|rule| fits(value, rule, all)).count() == 1,
        "items" => value.as_array().into_iter().flatten().all(|item| fits(item, rule, all)),
        "required" => each(rule).iter().all(|name| value.get(name.as_str().unwrap()).is_some()),
        "properties" => fields.all(|(name, field)| rule.get(name).is_some_and(|rule| fits(field, rule, all))),
        "additionalProperties" => fields.all(|(_, field)| fits(field, rule, all)),
        "description" => true,
        other => panic!("the test does not know `{other}`"),
    })
}

/// An adapter that greets with `hello`, gives `reply` to all else, and copies each request to the file `requests`.
fn parrot(folder: &TempDir, hello: &Json, reply: &Json) -> Adapter {
    let program = "import json, sys
for line in sys.stdin:
    print(line, end='', file=open('requests', 'a'), flush=True)
    request = json.loads(line)
    print(json.dumps({'id': request['id'], **json.load(open('replies'))[request['op'] == 'hello']}), flush=True)";
    std::fs::write(folder.path().join("parrot.py"), program).unwrap();
    std::fs::write(folder.path().join("replies"), json!([reply, {"ok": hello}]).to_string()).unwrap();
    let launch = Launch::shell(&format!("cd '{}' && python3 parrot.py", folder.path().display()));
    Adapter::start(launch, folder.path(), Duration::from_secs(60)).unwrap()
}

fn hello() -> Json {
    json!({"protocol": 1, "name": "parrot", "version": "1"})
}

/// The reference engine, with an adapter that is told of every call.
struct Overheard(Reference, Adapter);

macro_rules! overheard {
    ($($method:ident($($name:ident: $kind:ty),*) -> $reply:ty;)*) => {$(
        fn $method(&mut self, $($name: $kind),*) -> Result<$reply, EngineError> {
            drop(self.1.$method($($name),*));
            self.0.$method($($name),*)
        }
    )*};
}

impl Engine for Overheard {
    fn info(&self) -> deltacheck_core::EngineInfo {
        self.0.info()
    }

    fn files(&self) -> Option<std::sync::Arc<dyn deltacheck_log::Storage>> {
        self.0.files()
    }

    fn scratch(&self) -> Option<std::sync::Arc<dyn deltacheck_log::scratch::Scratch>> {
        self.0.scratch()
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.0.begin()?;
        self.1.attach(self.files().unwrap().root().strip_prefix("file://").unwrap().as_ref())
    }

    fn racer(&mut self, turnstile: deltacheck_core::Turnstile) -> Result<deltacheck_core::Racer, EngineError> {
        self.0.racer(turnstile)
    }

    overheard! {
        refresh() -> ();
        open(writer: &str) -> ();
        write(writer: Option<&str>, request: &deltacheck_model::Request) -> deltacheck_core::Metrics;
        read(source: deltacheck_core::Source<'_>, scan: &deltacheck_model::Scan) -> deltacheck_core::Reading;
        changes(range: &deltacheck_model::ChangeRange) -> deltacheck_core::Rows;
        history() -> Vec<deltacheck_core::Commit>;
        stream(reader: &str) -> deltacheck_core::Rows;
        clone_table(name: &str, deep: bool) -> ();
    }
}

#[test]
fn the_exercises_send_every_request_and_each_fits_the_schema() {
    let (folder, all) = (TempDir::new().unwrap(), definitions());
    let mut engine =
        Overheard(Reference::in_folder(folder.path().into()), parrot(&folder, &hello(), &json!({"ok": {}})));
    for (title, case) in exercises().unwrap() {
        let run = Runner::new(&mut engine, &Known::default()).execute(&case, false).unwrap();
        assert!(run.failures.is_empty() && run.skipped.is_empty(), "{title}: {run:?}");
    }

    let mut sent = BTreeSet::new();
    for line in std::fs::read_to_string(folder.path().join("requests")).unwrap().lines() {
        let mut request: Json = serde_json::from_str(line).unwrap();
        assert!(fits(&request, &all["request"], &all), "{request}");
        sent.insert(format!("#/$defs/{}", request["op"].as_str().unwrap()));
        request["undescribed"] = true.into();
        assert!(!fits(&request, &all["request"], &all));
    }
    let described =
        all["request"]["oneOf"].as_array().unwrap().iter().map(|op| op["$ref"].as_str().unwrap().to_owned());
    assert_eq!(sent, described.collect());

    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/adapters.md")).unwrap();
    for op in sent.iter().map(|op| op.trim_start_matches("#/$defs/")) {
        let fields = all[op]["properties"].as_object().unwrap().keys().map(String::as_str);
        fields.chain([op]).for_each(|word| assert!(manual.contains(&format!("`{word}`")), "{word}"));
    }
}

#[test]
fn every_loss_and_class_of_error_in_the_schema_is_taken() {
    let (folder, all) = (TempDir::new().unwrap(), definitions());
    let mut greeting = hello();
    greeting["losses"] = all["hello-ok"]["properties"]["losses"]["anyOf"][0]["items"]["enum"].clone();
    assert!(fits(&greeting, &all["hello-ok"], &all));
    assert_eq!(json!(parrot(&folder, &greeting, &json!({})).info().losses), greeting["losses"]);

    let classes = &all["reply"]["oneOf"][1]["properties"]["error"]["properties"]["class"]["enum"];
    let taken = |class: &Json| {
        let error =
            parrot(&folder, &hello(), &json!({"error": {"class": class, "message": "no"}})).refresh().unwrap_err();
        assert_eq!(error.message, "no");
        error.class
    };
    use ErrorClass::{Conflict, Environment, Invalid, Other, Panic, Unsupported};
    let classes: Vec<ErrorClass> = classes.as_array().unwrap().iter().map(taken).collect();
    assert_eq!(classes, [Conflict, Unsupported, Invalid, Panic, Environment, Other]);
}
