//! The settings of the generator, and what it gives.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use deltacheck_model::Step;

use super::choice::Coverage;
use super::profile::Profile;
use crate::capability::Capability;
use crate::case::Case;
use crate::engine::{EngineInfo, TableFormat};
use crate::known::Known;

/// A generated case, and how often known findings steered the generator on the way to it.
#[derive(Clone, Debug, Default)]
pub struct Drawn {
    /// The case.
    pub case: Case,
    /// The steps that were drawn and were worth running on this engine, avoided ones included.
    pub steps_drawn: u64,
    /// Of those, the ones that were dropped for the trigger of a known finding.
    pub steps_avoided: u64,
    /// The same, by the id of the entry. A step with the triggers of several entries counts for each.
    pub avoided_by: BTreeMap<String, u64>,
    /// The same, by the kind of the step.
    pub avoided_kinds: BTreeMap<&'static str, u64>,
    /// A write whose result the model leaves open, to end the case with.
    pub(super) open_write: Option<Step>,
}

/// The first cases of one seed. Each is chosen for what it adds to those before it, so they are made in order.
#[derive(Debug, Default)]
pub(super) struct Chosen {
    pub seed: u64,
    pub cases: Vec<Drawn>,
    pub coverage: Coverage,
}

/// Spares a generator the making of the same cases again. A copy starts with none, since its settings may change.
#[derive(Debug, Default)]
pub(super) struct Memory(pub Mutex<Chosen>);

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Makes cases that an engine declares it can run.
#[derive(Clone, Debug)]
pub struct Generator {
    pub(super) engine: EngineInfo,
    pub(super) profile: Profile,
    pub(super) known: Known,
    /// Table features on which a reader may fail.
    pub(super) refused: BTreeSet<String>,
    /// The chance in percent that a table has UniForm.
    pub(super) uniform: u8,
    /// The co-writer takes its turn at the writes of any case.
    pub(super) shares_writes: bool,
    /// The first cases of the default profile are chosen.
    pub(super) chooses: bool,
    pub(super) memory: Memory,
}

impl Generator {
    /// A generator for one engine.
    pub fn new(engine: EngineInfo, profile: Profile, known: Known) -> Self {
        let known = known.of_version(&engine.version);
        Self {
            engine,
            profile,
            known,
            refused: BTreeSet::new(),
            uniform: 0,
            shares_writes: true,
            chooses: true,
            memory: Memory::default(),
        }
    }

    /// Takes every case as it is drawn. Such cases are shorter and quicker to make, and cover less.
    pub fn without_choosing(self) -> Self {
        Self { chooses: false, ..self }
    }

    /// Leaves the co-writer nothing but to begin some tables of [`Profile::Default`] and those of [`Profile::Mixed`].
    /// Any other profile gets the cases that it would have without one.
    pub fn with_idle_co_writer(mut self) -> Self {
        self.engine.co_writer.take_if(|_| !matches!(self.profile, Profile::Default | Profile::Mixed));
        Self { shares_writes: false, memory: Memory::default(), ..self }
    }

    /// Seldom draws the table features that these readers may refuse, since a refusal tests little. Gives tables
    /// UniForm for a reader of Iceberg: all of them, or half where there are other readers too.
    pub fn with_readers(mut self, readers: &[EngineInfo]) -> Self {
        // Every reader opens the same folder, so all must declare an odd one.
        let has_folders = |engine: &EngineInfo| engine.forms.iter().any(|form| form.option == "folder");
        let is_shared = readers.iter().all(has_folders);
        self.engine.forms.retain(|form| is_shared || form.option != "folder");
        let refused = readers.iter().flat_map(|reader| reader.refuses.clone()).collect();
        let of_iceberg = readers.iter().filter(|reader| reader.format == TableFormat::Iceberg).count();
        let uniform = match of_iceberg {
            _ if of_iceberg == 0 || !self.engine.capabilities.contains(&Capability::Uniform) => 0,
            _ if of_iceberg == readers.len() => 100,
            _ => 50,
        };
        Self { refused, uniform, memory: Memory::default(), ..self }
    }
}
