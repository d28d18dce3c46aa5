//! The gate on storage. It lets one actor through at a time, as the schedule says, and notes each call.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use deltacheck_model::{Call, StoreFault, Turn};

use super::calls::{Verb, classify};

/// One call that reached the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    pub actor: usize,
    pub call: Call,
    /// Of a commit's file.
    pub version: Option<u64>,
    /// The store did what was asked.
    pub is_done: bool,
    pub fault: Option<StoreFault>,
}

impl Event {
    /// The version that it made.
    pub fn commit(&self) -> Option<u64> {
        self.version.filter(|_| self.call == Call::WriteCommit && self.is_done)
    }
}

struct State {
    /// Each with the place of its actor.
    turns: VecDeque<(usize, Turn)>,
    /// False once an actor has ended or died.
    present: Vec<bool>,
    events: Vec<Event>,
}

impl State {
    fn whose_turn(&mut self) -> Option<usize> {
        self.turns.retain(|(actor, _)| self.present[*actor]);
        self.turns.front().map(|(actor, _)| *actor).or_else(|| self.present.iter().position(|is| *is))
    }
}

#[derive(Clone)]
pub(crate) struct Gate(Arc<(Mutex<State>, Condvar)>);

impl Gate {
    pub fn new(actors: &[&str], turns: &[Turn]) -> Self {
        let placed = |turn: &Turn| Some((actors.iter().position(|actor| *actor == turn.actor)?, turn.clone()));
        let turns = turns.iter().filter_map(placed).collect();
        let state = State { turns, present: vec![true; actors.len()], events: Vec::new() };
        Self(Arc::new((Mutex::new(state), Condvar::new())))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn turnstile(&self, actor: usize) -> Turnstile {
        Turnstile { gate: self.clone(), actor }
    }

    /// The others wait for the actor until this is dropped.
    pub fn presence(&self, actor: usize) -> Presence {
        Presence(self.turnstile(actor))
    }

    pub fn events(&self) -> Vec<Event> {
        self.lock().events.clone()
    }
}

pub(crate) struct Presence(Turnstile);

impl Drop for Presence {
    fn drop(&mut self) {
        let Turnstile { gate, actor } = &self.0;
        gate.lock().present[*actor] = false;
        gate.0.1.notify_all();
    }
}

/// One actor's way to the store.
#[derive(Clone)]
pub struct Turnstile {
    gate: Gate,
    actor: usize,
}

/// The error that an engine must get in the place of its store's reply.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("a fault made by deltacheck: the call {}", .0.words().to_lowercase())]
pub struct Injected(pub StoreFault);

impl Turnstile {
    /// Blocks until it is the actor's turn, and then makes `call` while no other is made. `path` is that of a file or a
    /// folder. An error from `call` must mean that it had no effect, as where a conditional put finds a file.
    pub fn pass<T, E>(
        &self,
        verb: Verb,
        path: &str,
        call: impl FnOnce() -> Result<T, E>,
    ) -> Result<Result<T, E>, Injected> {
        let (kind, version) = classify(verb, path);
        let (mut state, fault) = self.wait(kind)?;
        let event = |is_done| Event { actor: self.actor, call: kind, version, is_done, fault };
        let Some(fault) = fault else {
            let reply = call();
            state.events.push(event(reply.is_ok()));
            return Ok(reply);
        };
        state.events.push(event(fault == StoreFault::LostReply && call().is_ok()));
        state.present[self.actor] = fault != StoreFault::Death;
        self.gate.0.1.notify_all();
        Err(Injected(fault))
    }

    /// Gives the fault, if any, that the call is to meet.
    fn wait(&self, call: Call) -> Result<(MutexGuard<'_, State>, Option<StoreFault>), Injected> {
        let (mut state, mut has_stopped) = (self.gate.lock(), false);
        while state.present[self.actor] {
            if state.whose_turn() != Some(self.actor) {
                state = self.gate.0.1.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            let ends_here =
                |(_, turn): &mut (usize, Turn)| turn.up_to == Some(call) && (turn.fault.is_some() || !has_stopped);
            match state.turns.pop_front_if(ends_here) {
                Some((_, Turn { fault: None, .. })) => has_stopped = true,
                turn => return Ok((state, turn.and_then(|(_, turn)| turn.fault))),
            }
            self.gate.0.1.notify_all();
        }
        Err(Injected(StoreFault::Death))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Case;
    use deltacheck_model::Action;

    const COMMIT: &str = "_delta_log/00000000000000000001.json";

    /// Two actors each list the log, write data and write a commit. Gives the calls that had an effect.
    fn calls(schedule: &str) -> String {
        let case: Case = format!("END RACE {schedule}").parse().unwrap();
        let Action::EndRace(turns) = &case.steps[0].action else { panic!("{case}") };
        let gate = Gate::new(&["a", "b"], turns);
        std::thread::scope(|scope| {
            for actor in 0..2 {
                let presence = gate.presence(actor);
                scope.spawn(move || {
                    for (verb, path) in [(Verb::List, "_delta_log"), (Verb::Write, "x.parquet"), (Verb::Write, COMMIT)]
                    {
                        _ = presence.0.pass(verb, path, || Ok::<(), ()>(()));
                    }
                });
            }
        });
        let done = gate.events().into_iter().filter(|event| event.is_done);
        done.map(|event| format!("{}{:?} ", ["a", "b"][event.actor], event.call)).collect()
    }

    #[test]
    fn actors_take_their_turns() {
        assert_eq!(
            calls("RUN b UP TO WRITING DATA RUN a UP TO WRITING A COMMIT RUN b"),
            "bListLog aListLog aWriteData bWriteData bWriteCommit aWriteCommit "
        );
    }

    #[test]
    fn a_turn_goes_past_the_call_that_it_waits_at_unless_it_has_a_fault_for_it() {
        let first = "RUN a UP TO WRITING DATA RUN b UP TO WRITING DATA RUN a UP TO WRITING DATA";
        assert_eq!(calls(first), "aListLog bListLog aWriteData aWriteCommit bWriteData bWriteCommit ");
        assert_eq!(calls(&format!("{first}, WHICH FAILS")), "aListLog bListLog aWriteCommit bWriteData bWriteCommit ");
    }

    #[test]
    fn a_lost_reply_has_its_effect_and_the_dead_have_none() {
        assert_eq!(
            calls("RUN a UP TO WRITING DATA, WHICH KILLS IT RUN b UP TO WRITING DATA, WHICH LOSES ITS REPLY"),
            "aListLog bListLog bWriteData bWriteCommit "
        );
    }
}
