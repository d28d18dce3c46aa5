//! A conversation with an adapter: the greeting, requests and their replies, and a new start after a death.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deltacheck_core::{EngineError, ErrorClass};
use deltacheck_log::without_secrets;
use deltacheck_model::Form;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::process::{NoMessage, Process};
use crate::setup::Launch;
use crate::wire::{Hello, Ignored, Op, PROTOCOL, Reply, Request, has_expression, known_capabilities};

/// An engine may take long to load, whatever the limit on a step.
const START_TIME: Duration = Duration::from_secs(120);

pub(crate) fn environment(cause: impl ToString) -> EngineError {
    EngineError::new(ErrorClass::Environment, without_secrets(&cause.to_string()))
}

pub(crate) struct Session {
    /// `None` after a death, until the next request.
    process: Option<Process<Json>>,
    launch: Launch,
    limit: Duration,
    /// How many times the limit a request of the case in progress gets.
    pub time_factor: u32,
    /// That of the call in progress.
    pub form: Form,
    next_id: u64,
    /// The folder or the URL of the table of the case in progress, and whether the process has been told of it.
    table: PathBuf,
    has_begun: bool,
    /// In a race, the table's URL and the address of the endpoint that serves it.
    pub s3: Option<(String, String)>,
    /// For an actor of a race, the scratch folder of the adapter's first process.
    actor_of: Option<PathBuf>,
    /// Holds the adapter's program, its scratch folder and the files of rows. It must outlive the process.
    folder: TempDir,
}

impl Session {
    pub fn start(
        launch: Launch,
        parent: &Path,
        limit: Duration,
        actor_of: Option<PathBuf>,
    ) -> Result<(Self, Hello), EngineError> {
        let folder = TempDir::with_prefix_in("adapter-", parent)
            .map_err(|error| environment(format!("no folder for an adapter in {}: {error}", parent.display())))?;
        let mut session = Self {
            process: None,
            launch,
            limit,
            time_factor: 1,
            form: Form::default(),
            next_id: 0,
            table: PathBuf::new(),
            has_begun: false,
            s3: None,
            actor_of,
            folder,
        };
        let (process, hello) = session.greet()?;
        session.process = Some(process);
        Ok((session, hello))
    }

    /// Starts another process of the same program, whenever it is called.
    pub fn twin(&self, parent: &Path) -> impl FnOnce() -> Result<Self, EngineError> + Send + use<> {
        let (launch, parent, limit) = (self.launch.clone(), parent.to_owned(), self.limit);
        let scratch = self.file("scratch");
        move || Ok(Self::start(launch, &parent, limit, Some(scratch))?.0)
    }

    pub fn limit_memory(&mut self, mebibytes: u64) {
        self.launch.memory_limit = Some(mebibytes);
        self.process.iter_mut().for_each(|process| process.limit_memory(mebibytes));
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The URL below which its tables lie, if that is on a user's store.
    pub fn store(&self) -> Option<&str> {
        self.launch.store.as_deref()
    }

    pub fn table(&self) -> &Path {
        &self.table
    }

    /// The adapter hears of it with the next request, so a reader that a case never needs costs nothing.
    pub fn turn_to(&mut self, table: &Path) {
        if self.table != table {
            (self.table, self.has_begun) = (table.to_owned(), false);
            // What earlier cases have left in its memory must not be charged to this one.
            let limit = self.launch.memory_limit;
            self.process.take_if(|process| limit.is_some_and(|limit| process.memory_mib() > limit - limit / 4));
        }
    }

    /// Sends `op`, about `table` or else the case's own.
    pub fn ask<T: DeserializeOwned>(&mut self, table: Option<&Path>, op: &impl Serialize) -> Result<T, EngineError> {
        // The form is not that of a `hello` or a `begin` that must come first.
        let form = std::mem::take(&mut self.form);
        let mut process = self.process.take().map_or_else(|| Ok(self.greet()?.0), Ok)?;
        let (own, s3) = (self.table.to_string_lossy().into_owned(), self.s3.clone());
        let mut reply = Ok(Ignored {});
        if !std::mem::replace(&mut self.has_begun, true) {
            reply = self.exchange(&mut process, Some(&own), None, &Op::Begin, self.limit);
        }
        self.form = form;
        let folder = table.map_or(own.into(), Path::to_string_lossy);
        let (table, endpoint) = s3.as_ref().map_or((&*folder, None), |(url, address)| (url, Some(address.as_str())));
        let limit = self.limit.saturating_mul(self.time_factor);
        let reply = reply.and_then(|_: Ignored| self.exchange(&mut process, Some(table), endpoint, op, limit));
        if !reply.as_ref().is_err_and(has_ended) {
            self.process = Some(process);
        }
        reply
    }

    pub fn exits_when_input_ends(&mut self) -> bool {
        let limit = self.limit.saturating_mul(self.launch.slowness);
        self.process.take().is_some_and(|mut process| process.close_input(limit))
    }

    /// The adapter has broken the protocol. That says nothing of its engine, so it is no finding.
    pub fn breach(&self, op: &str, cause: impl Display) -> EngineError {
        environment(format!("the adapter `{}` breaks the protocol in its reply to `{op}`: {cause}", self.launch.label))
    }

    fn greet(&mut self) -> Result<(Process<Json>, Hello), EngineError> {
        let label = self.launch.label.clone();
        let failed = |cause: &dyn Display| environment(format!("the adapter `{label}` does not start: {cause}"));
        let scratch = self.file("scratch");
        std::fs::create_dir_all(&scratch).map_err(|error| failed(&error))?;
        let command = self.launch.command(self.folder.path(), &scratch).map_err(|error| failed(&error))?;
        let program = PathBuf::from(command.get_program());
        // A reply is a JSON object with an `id`.
        let parse = |line: &[u8]| serde_json::from_slice(line).ok().filter(|reply: &Json| reply.get("id").is_some());
        let mut process =
            Process::start(command, parse).map_err(|error| failed(&format!("{}: {error}", program.display())))?;
        self.has_begun = false;

        let actor_of = self.actor_of.as_deref().map(|first| first.to_string_lossy().into_owned());
        let (scratch, actor_of) = (&scratch.to_string_lossy(), actor_of.as_deref());
        let scheme = self.store().and_then(|url| url.split(':').next()).map(str::to_owned);
        let (known_capabilities, store) = (known_capabilities(), scheme.as_deref());
        let hello = Op::Hello { protocol: PROTOCOL, scratch, known_capabilities, actor_of, store };
        let reply = self.exchange(&mut process, None, None, &hello, START_TIME.max(self.limit));
        let reply: Json = reply.map_err(|error| match has_ended(&error) {
            true => failed(&error),
            false => failed(&format!("{error}\n{}", process.stop()).trim_end()),
        })?;
        if let Some(other) = reply["protocol"].as_u64().filter(|number| *number != PROTOCOL) {
            return Err(failed(&format!("it speaks protocol {other}, and this deltacheck speaks {PROTOCOL}")));
        }
        let hello: Hello = serde_json::from_value(reply).map_err(|cause| self.breach("hello", cause))?;
        hello.validate().map_err(|cause| self.breach("hello", cause))?;
        // Only now, since a process that ends before its greeting has failed to start, which is no finding.
        self.launch.memory_limit.into_iter().for_each(|limit| process.limit_memory(limit));
        Ok((process, hello))
    }

    fn exchange<T: DeserializeOwned>(
        &mut self,
        process: &mut Process<Json>,
        table: Option<&str>,
        s3_endpoint: Option<&str>,
        op: &impl Serialize,
        limit: Duration,
    ) -> Result<T, EngineError> {
        self.next_id += 1;
        let (id, limit) = (self.next_id, limit.saturating_mul(self.launch.slowness));
        let form = (!self.form.is_plain()).then(|| self.form.options().collect());
        let request = serde_json::to_value(Request { id, table, s3_endpoint, form, op }).map_err(environment)?;
        let op = request["op"].as_str().unwrap_or_default();
        process.send(&request).map_err(environment)?;
        let line = process.receive_if(limit, |line| if line["id"] == id { Ok(line) } else { Err(line.to_string()) });
        let line = line.map_err(|cause| {
            let (exit, memory) = (process.stop(), self.launch.memory_limit.unwrap_or_default());
            let (class, message) = match cause {
                NoMessage::TimedOut => (ErrorClass::Hang, format!("no reply to `{op}` in {limit:?}\n{exit}")),
                NoMessage::OutOfMemory => {
                    (ErrorClass::OutOfMemory, format!("The engine takes more than {memory} MiB of memory"))
                }
                _ if exit.status.is_none() => (ErrorClass::Abort, format!("it closed its standard output\n{exit}")),
                NoMessage::Ended => (ErrorClass::Abort, exit.to_string()),
            };
            EngineError::new(class, message.trim_end())
        })?;
        let Reply { ok, error, skip, .. } = Reply::parse(line).map_err(|cause| self.breach(op, cause))?;
        match (ok, error, skip) {
            (Some(fields), None, None) => serde_json::from_value(fields.into()).map_err(|cause| self.breach(op, cause)),
            (None, Some(error), None) => Err(error),
            (None, None, Some(why)) if has_expression(&request) || !self.form.is_plain() => {
                Err(EngineError::new(ErrorClass::Skipped, why))
            }
            (None, None, Some(why)) => Err(EngineError::new(ErrorClass::Unsupported, why)),
            _ => Err(self.breach(op, "it needs just one of the object `ok`, the object `error` and the string `skip`")),
        }
    }
}

fn has_ended(error: &EngineError) -> bool {
    matches!(error.class, ErrorClass::Abort | ErrorClass::Hang | ErrorClass::OutOfMemory)
}
