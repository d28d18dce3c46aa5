//! Who can read whom: a campaign for each writer with every reader, and one for each pair of writers.

use std::path::Path;

use deltacheck_adapters::{Adapter, Manifest};
use deltacheck_core::{Engine, EngineInfo};
use tempfile::TempDir;

use crate::engines::{EngineName, EngineOptions, LINKED, WRITING, can_read, can_share, linked};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::options::Campaign;
use crate::report::{Ending, Folder, Report, merge};
use crate::worker::Target;

/// The campaigns of several writers and readers.
pub struct Grid {
    /// The engines that write. If there are none, every installed one that can.
    pub writers: Vec<String>,
    /// The engines that read. If there are none, every installed one, and the writers.
    pub readers: Vec<String>,
    /// Whether each pair of writers shares tables too.
    pub pairs: bool,
    /// The store and the limits of every campaign. Its engines are not used.
    pub limits: EngineOptions,
    /// What every campaign does. Its target and its folder are not used.
    pub campaign: Campaign,
}

/// An engine, and what it has declared.
struct Member {
    text: String,
    info: EngineInfo,
    writes: bool,
}

impl Grid {
    /// Runs them all, and leaves their merged report and its page in `out`. `on_start` hears of each campaign.
    pub fn run(&self, out: &Path, on_start: &mut dyn FnMut(&EngineOptions)) -> Result<Report> {
        let folder = Folder::claim(out)?;
        let save = |mut report: Report, ending: Ending| {
            report.interrupted |= interrupt::asked();
            report.conclude(&ending);
            folder.write_page(&report).and_then(|_| folder.write(&report)).map(|()| report)
        };
        let no_run = || Report::empty("no engine");
        save(no_run(), Ending::Running)?;
        let lineups = self.lineups().inspect_err(|error| drop(save(no_run(), Ending::Error(error.to_string()))))?;
        let mut runs = Vec::new();
        for (number, options) in (1..).zip(lineups).take_while(|_| !interrupt::asked()) {
            on_start(&options);
            let mut unstarted = Report { co_writer: options.co_writer.clone(), ..Report::empty(&options.engine) };
            let campaign = Campaign {
                target: Target::Named(options),
                out: Some(out.join("runs").join(format!("{number:02}"))),
                // Every reader brings its own known findings, whose cases would cost far more than the grid itself.
                replays_known: false,
                // A cell is about the tables of the writer that heads its column.
                mixes_writers: false,
                ..self.campaign.clone()
            };
            runs.push(campaign.run().unwrap_or_else(|error| {
                unstarted.conclude(&Ending::Error(error.to_string()));
                unstarted
            }));
            save(merge(runs.clone()), Ending::Running)?;
        }
        save(if runs.is_empty() { no_run() } else { merge(runs) }, Ending::Ended)
    }

    fn lineups(&self) -> Result<Vec<EngineOptions>> {
        let members = self.members()?;
        let is_among = |names: &[String], member: &Member| names.is_empty() || names.contains(&member.text);
        if let Some(reader) = members.iter().find(|member| !member.writes && self.writers.contains(&member.text)) {
            return Err(Error::OnlyReads(reader.text.clone()));
        }
        let writers: Vec<&Member> = members.iter().filter(|it| it.writes && is_among(&self.writers, it)).collect();
        let alone = |writer: &Member| EngineOptions {
            engine: writer.text.clone(),
            readers: Vec::new(),
            co_writer: None,
            ..self.limits.clone()
        };
        let mut lineups = Vec::new();
        for writer in &writers {
            let reads = |it: &&Member| {
                is_among(&self.readers, it) && it.text != writer.text && can_read(&it.info, &writer.info)
            };
            let readers = members.iter().filter(reads).map(|reader| reader.text.clone()).collect();
            lineups.push(EngineOptions { readers, ..alone(writer) });
        }
        for (place, writer) in writers.iter().enumerate().filter(|_| self.pairs) {
            let others = writers[place + 1..].iter().filter(|other| can_share(&writer.info, &other.info));
            lineups.extend(others.map(|other| EngineOptions { co_writer: Some(other.text.clone()), ..alone(writer) }));
        }
        Ok(lineups)
    }

    /// The engines that are named, and where a side is left open, the installed ones of other names.
    fn members(&self) -> Result<Vec<Member>> {
        let mut names: Vec<String> = Vec::new();
        for name in self.writers.iter().chain(&self.readers) {
            names.extend((!names.contains(name)).then(|| name.clone()));
        }
        if self.writers.is_empty() || self.readers.is_empty() {
            let named: Vec<String> = names.iter().map(|name| EngineName::split(name).0).collect();
            names.extend(installed()?.into_iter().filter(|name| !named.contains(name)));
        }
        names.into_iter().map(|text| self.ask(text)).collect()
    }

    /// Only an engine that runs can say what it does.
    fn ask(&self, text: String) -> Result<Member> {
        let EngineName { name, launch, .. } = EngineName::parse(&text)?;
        let Some(launch) = launch else {
            let info = linked::start(&name, EngineName::split(&text).1, None, None)?.info();
            return Ok(Member { text, info, writes: true });
        };
        let folder = TempDir::with_prefix("deltacheck-").map_err(Error::not_done)?;
        let adapter = Adapter::start(launch, folder.path(), self.limits.step_timeout).map_err(Error::not_done)?;
        let writes = WRITING.iter().all(|need| adapter.capabilities().iter().any(|own| own == need));
        Ok(Member { text, info: adapter.info(), writes })
    }
}

/// The names of the engines that are built in or installed.
fn installed() -> Result<Vec<String>> {
    let linked = LINKED.iter().filter(|linked| EngineName::parse(linked.name).is_ok());
    let mut names: Vec<String> = linked.map(|linked| linked.name.to_owned()).collect();
    for manifest in Manifest::all()? {
        names.extend(manifest.usual_version()?.map(|_| manifest.name));
    }
    Ok(names)
}
