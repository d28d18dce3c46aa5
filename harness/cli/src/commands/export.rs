//! `deltacheck export`.

use deltacheck_campaign::export::{self, Console, Export, Kind};

use crate::args::{ExportArgs, ExportKind};
use crate::exit::{Result, Status};
use crate::output;

pub fn export(args: ExportArgs) -> Result<Status> {
    let ExportArgs { case, on_record, unreported, kind, out, no_run, bisect, releases, engine } = args;
    let kind = kind.map(|kind| match kind {
        ExportKind::Script => Kind::Script,
        ExportKind::Python => Kind::Python,
        ExportKind::Rust => Kind::Rust,
        ExportKind::Pyspark => Kind::Pyspark,
        ExportKind::Dat => Kind::Dat,
        ExportKind::Report => Kind::Report,
    });
    let (engines, console) = (engine.options(), &Terminal);
    export::write(&Export { case, on_record, unreported, kind, out, no_run, bisect, releases, engines, console })?;
    Ok(Status::NothingNew)
}

struct Terminal;

impl Console for Terminal {
    fn say(&self, text: &str) {
        output::say(text);
    }

    fn say_verbatim(&self, text: &str) -> Result<()> {
        output::say_verbatim(text)
    }

    fn note(&self, text: &str) {
        output::note(text);
    }

    fn install(&self, engine: &str) -> Result<()> {
        super::engines::install(engine)
    }
}
