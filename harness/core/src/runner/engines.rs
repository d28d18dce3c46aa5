//! The engines of one run, and the one way to call them.

use std::time::Duration;

use deltacheck_model::Step;

use crate::checks::files::Files;
use crate::checks::sink::{Checked, Stop};
use crate::engine::{Engine, EngineError, EngineInfo};
use crate::guard::Guard;
use crate::run::RunError;
use crate::tally::Tally;

/// An engine's answer, right or wrong.
pub(super) type Reply<T> = Result<T, EngineError>;

/// Which engine makes a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The engine under test.
    Writer,
    CoWriter,
    /// By its place among the readers.
    Reader(usize),
}

impl Role {
    /// The engine that takes a step.
    pub fn of(step: &Step) -> Self {
        if step.is_by_co_writer() { Self::CoWriter } else { Self::Writer }
    }
}

struct Member<'a> {
    engine: Guard<'a>,
    info: EngineInfo,
}

pub(super) struct Engines<'a> {
    /// The writer, the readers, and then the co-writer if there is one.
    members: Vec<Member<'a>>,
    /// The readers that have not failed in this case. One that has would only show the same bug again in other ways.
    pub readers: Vec<Role>,
    /// By each reader's `NAME@VERSION`.
    pub reads: Tally,
}

impl<'a> Engines<'a> {
    pub fn new(
        writer: &'a mut dyn Engine,
        co_writer: Option<&'a mut dyn Engine>,
        readers: &'a mut [Box<dyn Engine>],
        time_factor: u32,
    ) -> Self {
        let member = |engine: &'a mut dyn Engine| {
            engine.set_time_factor(time_factor);
            Member { info: engine.info(), engine: Guard::new(engine) }
        };
        let roles = (0..readers.len()).map(Role::Reader).collect();
        let (mut writer, co_writer) = (member(writer), co_writer.map(member));
        writer.info.co_writer = co_writer.as_ref().map(|it| Box::new(it.info.clone()));
        let readers = readers.iter_mut().map(|reader| member(reader.as_mut()));
        let members = [writer].into_iter().chain(readers).chain(co_writer).collect();
        Self { members, readers: roles, reads: Tally::default() }
    }

    fn place(&self, role: Role) -> usize {
        match role {
            Role::Writer => 0,
            Role::Reader(place) => 1 + place,
            Role::CoWriter => self.members.len() - 1,
        }
    }

    pub fn info(&self, role: Role) -> &EngineInfo {
        &self.members[self.place(role)].info
    }

    /// As `NAME@VERSION`, for any engine but the one under test.
    pub fn label(&self, role: Role) -> Option<String> {
        (role != Role::Writer).then(|| self.info(role).label())
    }

    pub fn has_co_writer(&self) -> bool {
        self.info(Role::Writer).co_writer.is_some()
    }

    pub fn spent(&self) -> Duration {
        self.members.iter().map(|member| member.engine.spent).sum()
    }

    /// Shows the other engines the table that the writer has made room for.
    pub fn attach(&mut self, files: Option<&Files>) -> Result<(), RunError> {
        for Member { engine, info } in &mut self.members[1..] {
            let attached = match (files.and_then(Files::folder), files.and_then(Files::remote_url)) {
                (Some(folder), _) => engine.call(|engine| engine.attach(&folder)),
                (_, Some(url)) => engine.call(|engine| engine.attach_url(url)),
                _ => return Err(RunError("other engines can share only a table in a folder or a store".to_owned())),
            };
            attached.map_err(|error| RunError(format!("{} cannot share a table: {error}", info.name)))?;
        }
        Ok(())
    }

    /// Calls an engine, and takes even a crash for its reply.
    pub fn try_call<T>(&mut self, role: Role, call: impl FnOnce(&mut dyn Engine) -> Reply<T>) -> Reply<T> {
        let place = self.place(role);
        self.members[place].engine.call(call)
    }

    /// Calls an engine. A crash is never a right answer, so it stops the step here.
    pub fn call<T>(&mut self, role: Role, call: impl FnOnce(&mut dyn Engine) -> Reply<T>) -> Result<Reply<T>, Stop> {
        let reply = self.try_call(role, call);
        reply.as_ref().err().and_then(Stop::at).map_or(Ok(reply), Err)
    }

    /// The same for a read, which is counted where a reader makes it.
    pub fn read<T>(&mut self, role: Role, read: impl FnOnce(&mut dyn Engine) -> Reply<T>) -> Result<Reply<T>, Stop> {
        let reply = self.call(role, read);
        match (self.label(role).map(|label| self.reads.of(&label)), &reply) {
            (None, _) => {}
            (Some(counts), Err(Stop::Skipped(_))) => counts.skipped += 1,
            (Some(counts), reply) => {
                counts.ran += 1;
                counts.refused += u64::from(!matches!(reply, Ok(Ok(_))));
            }
        }
        reply
    }

    /// Tells the writer that the files have changed behind its back.
    pub fn refresh_writer(&mut self) -> Checked {
        self.call(Role::Writer, |engine| engine.refresh())?.map_err(|error| Stop::Environment(error.message))
    }

    /// Tells each reader the same.
    pub fn refresh_readers(&mut self) -> Checked {
        let refreshed = self.readers.clone().into_iter().try_for_each(|role| self.try_call(role, |it| it.refresh()));
        refreshed.map_err(|error| Stop::Environment(error.message))
    }
}
