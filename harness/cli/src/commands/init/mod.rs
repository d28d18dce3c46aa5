//! `deltacheck init`: the settings and a CI job for the project in the current folder.

mod project;
mod workflow;

use std::path::Path;

use deltacheck_campaign::engines::EngineName;
use deltacheck_campaign::files;
use deltacheck_campaign::words::shell_path;
use toml_edit::Value;

use crate::args::InitArgs;
use crate::exit::{Error, Result, Status};
use crate::output::say;
use crate::settings;
use project::Project;

const WORKFLOW: &str = ".github/workflows/deltacheck.yml";
/// The adapters that can make a table. Any other is gated as a reader.
const WRITERS: [&str; 5] = ["pyiceberg", "deltalake", "sail", "spark", "trino"];

pub fn init(args: &InitArgs) -> Result<Status> {
    let project = match &args.engine {
        Some(engine) => Project::given(engine)?,
        None => Project::find()?,
    };
    if Path::new(settings::FILE).symlink_metadata().is_ok() {
        return Err(Error::bad_input(format!("{} is there already; edit it, or move it away", settings::FILE)));
    }
    say(&format!("The gate tests {}: {}.", project.engine, project.why));
    for (path, text) in [(settings::FILE, settings_of(&project)), (WORKFLOW, workflow::text(&project, &args.action))] {
        if Path::new(path).symlink_metadata().is_ok() {
            say(&format!("Kept {path} as it is."));
        } else {
            files::write_own(Path::new(path), &[], text)?;
            say(&format!("Wrote {path}"));
        }
    }

    say("\nNext:\n");
    project.preparation.iter().for_each(|line| say(&format!("  {line}")));
    if project.needs_install() {
        say(&format!("  deltacheck engines install {}", shell_path(Path::new(&project.engine))));
    }
    say("  deltacheck accept    # puts today's findings into deltacheck-known.toml\n  deltacheck run       # the gate");
    if args.action.starts_with("./") && !Path::new(&args.action).join("action.yml").is_file() {
        let folder = &args.action;
        say(&format!("\nThe job takes deltacheck from {folder}. Add it there as a submodule, or change `uses`."));
    }
    let here = std::env::current_dir().map_err(Error::not_done)?;
    if let Some(root) = here.ancestors().find(|folder| folder.join(".git").exists()).filter(|root| *root != here) {
        say(&format!(
            "\nGitHub looks for jobs only in {}, and runs them there. Move it, and its paths.",
            root.display()
        ));
    }
    Ok(Status::NothingNew)
}

fn settings_of(project: &Project) -> String {
    let engine = Value::from(&project.engine);
    let name = EngineName::split(&project.engine).0;
    let engines = if EngineName::manifest(&name).is_ok() && !WRITERS.contains(&name.as_str()) {
        format!("engine = \"reference\"\nreader = [{engine}]")
    } else {
        format!("engine = {engine}")
    };
    format!("# The options of `deltacheck run`.\n{engines}\nseed = 1\ncases = 200\nknown = \"deltacheck-known.toml\"\n")
}
