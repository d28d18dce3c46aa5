//! A conversation with an adapter: the greeting, requests and their replies, and a new start after a death.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use deltacheck_core::{EngineError, ErrorClass};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::process::{Process, Silence};
use crate::setup::Launch;
use crate::wire::{Answer, Hello, Ignored, PROTOCOL, has_expression};

/// An engine may take long to load, whatever the limit on a step.
const START_TIME: Duration = Duration::from_secs(120);

pub(crate) fn environment(cause: impl ToString) -> EngineError {
    EngineError::new(ErrorClass::Environment, cause)
}

pub(crate) struct Session {
    /// `None` after a death, until the next request.
    process: Option<Process>,
    launch: Launch,
    limit: Duration,
    /// How many times the limit a request of the case in progress gets.
    pub patience: u32,
    next_id: u64,
    /// The table of the case in progress, and whether the process has been told of it.
    table: PathBuf,
    has_begun: bool,
    /// Fields that every request gets, in the place of its own.
    pub overrides: Json,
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
        let (limit, table, overrides) = (limit.saturating_mul(launch.slowness), PathBuf::new(), Json::Null);
        let mut session = Self {
            process: None,
            launch,
            limit,
            patience: 1,
            next_id: 0,
            table,
            has_begun: false,
            overrides,
            actor_of,
            folder,
        };
        let (process, hello) = session.greet()?;
        session.process = Some(process);
        Ok((session, hello))
    }

    /// Starts another process of the same program, whenever it is called.
    pub fn twin(&self, parent: &Path) -> impl FnOnce() -> Result<Self, EngineError> + Send + use<> {
        let (launch, parent, limit) = (self.launch.clone(), parent.to_owned(), self.limit / self.launch.slowness);
        let scratch = self.file("scratch");
        move || Ok(Self::start(launch, &parent, limit, Some(scratch))?.0)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn table(&self) -> &Path {
        &self.table
    }

    /// The adapter hears of it with the next request, so a reader that a case never needs costs nothing.
    pub fn turn_to(&mut self, table: &Path) {
        if self.table != table {
            (self.table, self.has_begun) = (table.to_owned(), false);
        }
    }

    /// Sends `op` with `fields`, which is an object. They name a `table` only if it is not the case's own.
    pub fn ask<Reply: DeserializeOwned>(&mut self, op: &str, mut fields: Json) -> Result<Reply, EngineError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.greet()?.0,
        };
        let table = self.table.to_string_lossy().into_owned();
        let mut reply = Ok(Ignored {});
        if !std::mem::replace(&mut self.has_begun, true) {
            reply = self.exchange(&mut process, "begin", json!({"table": table}), self.limit);
        }
        if fields["table"].is_null() {
            fields["table"] = table.into();
        }
        self.overrides.as_object().into_iter().flatten().for_each(|(name, value)| fields[name] = value.clone());
        let limit = self.limit.saturating_mul(self.patience);
        let reply = reply.and_then(|_: Ignored| self.exchange(&mut process, op, fields, limit));
        if !reply.as_ref().is_err_and(|error| matches!(error.class, ErrorClass::Abort | ErrorClass::Hang)) {
            self.process = Some(process);
        }
        reply
    }

    pub fn exits_when_told(&mut self) -> bool {
        self.process.take().is_some_and(|mut process| process.exits_when_told(self.limit))
    }

    /// The adapter has broken the protocol. That says nothing of its engine, so it is no finding.
    pub fn breach(&self, op: &str, cause: impl Display) -> EngineError {
        environment(format!("the adapter `{}` breaks the protocol in its reply to `{op}`: {cause}", self.launch.label))
    }

    fn greet(&mut self) -> Result<(Process, Hello), EngineError> {
        let label = self.launch.label.clone();
        let failed = |cause: &dyn Display| environment(format!("the adapter `{label}` does not start: {cause}"));
        let scratch = self.file("scratch");
        std::fs::create_dir_all(&scratch).map_err(|error| failed(&error))?;
        let command = self.launch.command(self.folder.path(), &scratch).map_err(|error| failed(&error))?;
        let program = PathBuf::from(command.get_program());
        let mut process =
            Process::start(command).map_err(|error| failed(&format!("{}: {error}", program.display())))?;
        self.has_begun = false;

        let limit = START_TIME.saturating_mul(self.launch.slowness).max(self.limit);
        let mut request = json!({"protocol": PROTOCOL, "scratch": scratch.to_string_lossy()});
        self.actor_of.iter().for_each(|first| request["actor_of"] = first.to_string_lossy().into());
        let reply: Json = self.exchange(&mut process, "hello", request, limit).map_err(|error| match error.class {
            ErrorClass::Abort | ErrorClass::Hang => failed(&error),
            _ => failed(&format!("{error}\n{}", process.last_words()).trim_end()),
        })?;
        if let Some(other) = reply["protocol"].as_u64().filter(|number| *number != PROTOCOL) {
            return Err(failed(&format!("it speaks protocol {other}, and this deltacheck speaks {PROTOCOL}")));
        }
        Ok((process, Hello::parse(reply).map_err(|cause| self.breach("hello", cause))?))
    }

    fn exchange<Reply: DeserializeOwned>(
        &mut self,
        process: &mut Process,
        op: &str,
        mut request: Json,
        limit: Duration,
    ) -> Result<Reply, EngineError> {
        self.next_id += 1;
        (request["id"], request["op"]) = (self.next_id.into(), op.into());
        let reply = process.exchange(&request, limit).map_err(|silence| match silence {
            Silence::Exited(words) => EngineError::new(ErrorClass::Abort, words),
            Silence::TimedOut(words) => {
                EngineError::new(ErrorClass::Hang, format!("no reply to `{op}` in {limit:?}\n{words}").trim_end())
            }
        })?;
        match Answer::parse(reply).map_err(|cause| self.breach(op, cause))? {
            Answer::Ok(fields) => serde_json::from_value(fields).map_err(|cause| self.breach(op, cause)),
            Answer::Error(error) => Err(error),
            Answer::Skip(reason) if has_expression(&request) => Err(EngineError::new(ErrorClass::Skipped, reason)),
            Answer::Skip(reason) => Err(EngineError::new(ErrorClass::Unsupported, reason)),
        }
    }
}
