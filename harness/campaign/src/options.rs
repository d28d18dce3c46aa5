//! What a campaign is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use deltacheck_core::Profile;

use crate::engines::Store;
use crate::known::KnownSource;
use crate::words::{shell_path, shell_word};
use crate::worker::Target;

/// One run of cases on an engine. Start from [`Campaign::new`], and set the fields that differ.
#[derive(Clone)]
pub struct Campaign {
    /// The engine under test.
    pub target: Target,
    /// Another engine, such as the last release. A failure that it has in the same way is left out.
    pub baseline: Option<Target>,
    /// The bugs that are on record.
    pub known: KnownSource,
    /// Whether a divergence fails the run too, and a case file must run whole.
    pub strict: bool,
    /// The cases to run.
    pub work: Work,
    /// Whether the cases of the known findings run before the generated ones. If not, each is taken to be unfixed.
    pub replays_known: bool,
    /// Whether an adapter gets the reference writer beside it, which begins some of the default profile's tables.
    pub mixes_writers: bool,
    /// The folder for the report and the cases of the findings.
    pub out: Option<PathBuf>,
    /// How many engines run generated cases at once. `None` is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// What ends the run early.
    pub stop_at: StopAt,
    /// The most time for shrinking one finding. A hang costs its whole time limit at each try.
    pub shrink_time: Duration,
}

/// Where the cases of a campaign come from.
#[derive(Clone)]
pub enum Work {
    /// The generator.
    Generate(Plan),
    /// Case files.
    Replay(Vec<PathBuf>),
    /// A case file, whose findings are shrunk.
    Shrink(PathBuf),
    /// The fixed suite.
    Conform {
        /// Folders of further tables to read.
        corpus: Vec<PathBuf>,
        /// If there are any, a test must have one of these in its name.
        only: Vec<String>,
    },
}

/// Which cases are generated, and what runs beside them. The default is a gate: 200 cases of the seed 1.
#[derive(Clone)]
pub struct Plan {
    /// The kind of cases.
    pub profile: Profile,
    /// The same seed gives the same cases.
    pub seed: u64,
    /// When generation ends.
    pub budget: Budget,
    /// The part of the cases that this run takes.
    pub shard: Shard,
    /// Whether the first cases of the default profile are chosen for what they cover, as a gate's are.
    pub chooses: bool,
    /// Whether each of the first cases of the default profile brings one of the fixed scenarios with it.
    pub scenarios: bool,
    /// A folder of the user's own case files, all of which run too.
    pub tests: Option<PathBuf>,
}

/// How much a campaign generates.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// This many cases, in all shards together.
    Cases(u64),
    /// Cases for this long. Shrinking then finishes.
    Time(Duration),
}

/// Every `count`th case, from the one numbered `index`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Counted from 0.
    pub index: u64,
    /// How many shards there are.
    pub count: u64,
}

/// The finding at which a campaign ends early, once it is shrunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopAt {
    /// None does.
    Nothing,
    /// The first that fails the run.
    Failure,
    /// The first new one of any severity.
    AnyFinding,
}

impl Default for Plan {
    fn default() -> Self {
        let (profile, budget, shard) = (Profile::Default, Budget::Cases(200), Shard { index: 0, count: 1 });
        Self { profile, seed: 1, budget, shard, chooses: true, scenarios: true, tests: None }
    }
}

impl Campaign {
    /// The gate of the default [`Plan`], with the known findings that ship for the engine. It writes no files.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            baseline: None,
            known: KnownSource::Shipped,
            strict: false,
            work: Work::Generate(Plan::default()),
            replays_known: true,
            mixes_writers: true,
            out: None,
            jobs: None,
            stop_at: StopAt::Nothing,
            shrink_time: Duration::from_secs(300),
        }
    }

    pub(crate) fn plan(&self) -> Option<&Plan> {
        if let Work::Generate(plan) = &self.work { Some(plan) } else { None }
    }

    /// The options of the command that choose the same engines and give the same verdict, as a shell takes them.
    pub fn command_options(&self) -> Vec<String> {
        let mut options = Vec::new();
        let mut add = |name: &str, value: &str| options.push(format!("--{name} {}", shell_word(value)));
        if let Target::Named(engines) = &self.target {
            [&engines.engine].into_iter().filter(|engine| *engine != "delta-rs").for_each(|it| add("engine", it));
            engines.readers.iter().for_each(|reader| add("reader", reader));
            engines.co_writer.iter().for_each(|engine| add("co-writer", engine));
            match &engines.store {
                Store::Memory => {}
                Store::Folder => add("store", "folder"),
                Store::Remote(url) => add("store", url),
            }
        }
        if let Some(Target::Named(baseline)) = &self.baseline {
            add("baseline", &baseline.engine);
        }
        options.extend(self.strict.then(|| "--strict".to_owned()));
        options.extend(match &self.known {
            KnownSource::Shipped => None,
            KnownSource::None => Some("--no-known".to_owned()),
            KnownSource::File(file) => Some(format!("--known {}", shell_path(file))),
        });
        options
    }
}
