//! A second engine that writes to the table, between the first one's steps.

use deltacheck_model::{Request, Step};

use super::{Stop, Trial};
use crate::engine::{Engine, EngineError, Metrics};
use crate::failure::Blame;

impl Trial<'_> {
    /// Calls the step's own engine.
    pub fn call_for<T>(
        &mut self,
        step: &Step,
        call: impl FnOnce(&mut dyn Engine) -> Result<T, EngineError>,
    ) -> Result<Result<T, EngineError>, Stop> {
        let Some(mut co_writer) = self.co_writer.take_if(|_| step.is_by_co_writer()) else { return self.call(call) };
        self.change_places(&mut co_writer);
        let reply = self.call(call);
        self.change_places(&mut co_writer);
        self.co_writer = Some(co_writer);
        reply
    }

    /// Has the step's own engine do a write.
    pub fn write(&mut self, step: &Step, request: &Request) -> Result<Result<Metrics, EngineError>, Stop> {
        if !step.is_by_co_writer() {
            return self.call(|engine| engine.write(step.writer.as_deref(), request));
        }
        let reply = self.call_for(step, |engine| engine.refresh().and_then(|()| engine.write(None, request)));
        let reply = reply.map_err(|stop| match stop {
            Stop::Failed(failure) => failure.blame(Blame::Writer).into(),
            other => other,
        })?;
        self.call(|engine| engine.refresh())?.map_err(|error| Stop::Environment(error.message))?;
        Ok(reply)
    }

    /// Gives the co-writer's name to what its own writes have done wrong.
    pub fn blame_co_writer(&mut self) {
        let Some(co_writer) = &self.info.co_writer else { return };
        for failure in &mut self.run.failures {
            let is_its_own = self.case.steps[failure.step].is_by_co_writer() && failure.witness.is_none();
            if is_its_own && failure.blame == Blame::Writer {
                failure.signature.reader.get_or_insert_with(|| co_writer.label());
            }
        }
    }
}
