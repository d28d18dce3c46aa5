//! `deltacheck run`.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use deltacheck_campaign::{Budget, Campaign, Plan, StopAt, Work};

use crate::args::{RunArgs, TestArgs};
use crate::exit::{Result, Status, listen_for_interrupts};
use crate::output::{Progress, say_report};

const USUAL_TESTS: &str = "deltacheck-tests";

pub fn run(args: &RunArgs) -> Result<Status> {
    let plan = Plan {
        profile: args.profile,
        // Small enough to pass through any reader of JSON, and to type.
        seed: args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32),
        budget: args.cases.map_or(Budget::Time(args.time), Budget::Cases),
        shard: args.shard,
        chooses: true,
        scenarios: !args.tests.no_scenarios,
        tests: Some(tests_folder(&args.tests)).filter(|folder| args.tests.tests.is_some() || folder.exists()),
    };
    let mut progress = Progress::of(&plan);
    let campaign = Campaign {
        out: Some(args.out.clone()),
        jobs: args.jobs,
        stop_at: if args.fail_fast { StopAt::Failure } else { StopAt::Nothing },
        ..args.engine.campaign(&args.gate, Work::Generate(plan))
    };
    listen_for_interrupts()?;
    let report = campaign.run_with(&mut |event| progress.show(&event));
    progress.finish();
    Ok(say_report(&report?, Some(&args.out)))
}

pub(super) fn tests_folder(args: &TestArgs) -> PathBuf {
    args.tests.as_deref().unwrap_or(Path::new(USUAL_TESTS)).to_owned()
}
