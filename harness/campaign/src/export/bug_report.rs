//! The text of a bug report, in Markdown, from a fresh run of the case.

use deltacheck_core::model::{Action, Catalog, FloatOrder, Row};
use deltacheck_core::{Case, EngineInfo, Failure, Severity};
use deltacheck_log::requirement;

use super::Export;
use super::evidence::{Evidence, Sighting};
use super::script::{Exported, Ran};
use crate::error::{Error, Result};
use crate::report::markdown::{block, inline};
use crate::{Span, bisect};

const MOST_ROWS: usize = 20;

/// `script` is the error that says why there is none, if so.
pub(super) fn text(
    evidence: &Evidence,
    script: &std::result::Result<Exported, String>,
    export: &Export<'_>,
) -> Result<String> {
    let Some(seen) = &evidence.sighting else {
        return Err(Error::bad_input("a report tells what a run has shown, so it cannot go with --no-run"));
    };
    let sql: Vec<String> = evidence.case.steps.iter().map(ToString::to_string).collect();
    let mut parts =
        vec![format!("# {}", inline(&evidence.title)), "## Versions".to_owned(), versions(evidence, seen, export)];
    if let Ok(Exported { text, target, ran: ran @ (Ran::Fails(_) | Ran::NotRun(_)) }) = script {
        parts.extend(["## To reproduce".to_owned(), block(target.language(), text)]);
        if let Ran::Fails(error) = ran {
            parts.push(format!("It fails with:\n\n{}", block("text", error)));
        }
    }
    parts.extend(["## Steps".to_owned(), block("sql", &sql.join("\n"))]);
    parts.extend(["## Expected".to_owned(), expected(&evidence.case, &seen.failure, seen.blamed.float_order)]);
    parts.extend(["## Actual".to_owned(), format!("{}.", inline(&seen.failure.title))]);
    parts.extend((!seen.failure.detail.is_empty()).then(|| block("text", &seen.failure.detail)));
    let breaks = evidence.entry.as_ref().map(|entry| entry.breaks.as_str()).filter(|breaks| !breaks.is_empty());
    parts.extend(["## The rule".to_owned(), breaks.map_or_else(|| rule(&seen.failure), inline)]);
    for link in evidence.entry.iter().flat_map(|entry| &entry.upstream) {
        parts.push(format!("It has been reported: <{link}>"));
    }
    Ok(parts.join("\n\n") + "\n")
}

fn versions(evidence: &Evidence, seen: &Sighting, export: &Export<'_>) -> String {
    let with_parts = |engine: &EngineInfo| {
        let parts: Vec<_> = engine.dependencies.iter().map(|(name, version)| format!("{name} {version}")).collect();
        let parts = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) };
        inline(&format!("{} {}{parts}", engine.name, engine.version))
    };
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    let mut lines = vec![
        format!("- Seen on {os} {arch}, with deltacheck {}.", env!("CARGO_PKG_VERSION")),
        format!("- The bug is in {}.", with_parts(&seen.blamed)),
    ];
    lines.extend(
        evidence.is_of_second_engine.then(|| format!("- The table was written by {}.", with_parts(&seen.writer))),
    );
    if export.bisect {
        let tell = |release: &str, words: &str| export.console.note(&format!("{release}: {words}"));
        let span = match evidence.is_of_second_engine {
            true => Err(Error::not_done("only the releases of the engine that writes can be searched")),
            false => bisect(
                &evidence.case,
                &evidence.options,
                &export.releases,
                &|engine| export.console.install(engine),
                &tell,
            ),
        };
        match span {
            Ok(span) => lines.push(format!("- {}", inline(&releases(&span)))),
            Err(error) => export.console.note(&format!("warning: the report has no span of releases: {error}")),
        }
    }
    lines.join("\n")
}

fn releases(Span { before, first, last, after }: &Span) -> String {
    let passing: Vec<&str> = before.iter().chain(after).map(String::as_str).collect();
    let failing =
        if first == last { format!("It fails on {first}") } else { format!("It fails from {first} to {last}") };
    match passing.is_empty() {
        true => format!("{failing}, and no release is seen to pass."),
        false => format!("{failing}, and passes on {}.", passing.join(" and ")),
    }
}

fn expected(case: &Case, failure: &Failure, order: FloatOrder) -> String {
    let (mut catalog, steps) = (Catalog::new(order), &case.steps);
    let outcomes = steps.iter().map(|step| catalog.simulate(step).ok().flatten()).last().flatten();
    let (Some(last), Some(outcomes)) = (steps.last(), outcomes) else { return "The last step succeeds.".to_owned() };
    let all = catalog
        .history(last.table.as_deref())
        .current()
        .map(|table| table.definition.schema.names())
        .unwrap_or_default();
    match (&last.action, outcomes.reference(), &outcomes.refusal) {
        _ if failure.signature.check == "isolation" => {
            "The last step conflicts, or leaves rows that some serial order of the writes explains.".to_owned()
        }
        (_, None, Some(refusal)) => {
            format!("The last step is refused, and changes nothing: {}.", inline(&refusal.detail))
        }
        (Action::Select(query), Some(rows), _) => {
            format!("The last step returns:\n\n{}", table(query.columns.as_ref().unwrap_or(&all), rows))
        }
        (Action::Write(_), Some(rows), _) => format!("The last step succeeds, and leaves:\n\n{}", table(&all, rows)),
        _ => "The last step succeeds, and tells what the earlier ones did.".to_owned(),
    }
}

fn table(names: &[String], rows: &[Row]) -> String {
    if rows.is_empty() {
        return "No rows.".to_owned();
    }
    let line =
        |cells: Vec<String>| format!("| {} |", cells.iter().map(|cell| inline(cell)).collect::<Vec<_>>().join(" | "));
    let mut lines = vec![line(names.to_vec()), line(vec!["---".to_owned(); names.len()])];
    lines.extend(rows.iter().take(MOST_ROWS).map(|row| line(row.iter().map(ToString::to_string).collect())));
    lines.extend((rows.len() > MOST_ROWS).then(|| format!("\nAnd {} more.", rows.len() - MOST_ROWS)));
    lines.join("\n")
}

fn rule(failure: &Failure) -> String {
    let signature = &failure.signature;
    if let Some(rule) = requirement(&signature.rule) {
        return format!("A {} of the Delta protocol, under \"{}\": {}", rule.level, rule.section, rule.text);
    }
    let rule = match (signature.severity, signature.check.as_str(), signature.rule.as_str()) {
        (Severity::Divergence, ..) => "Neither the protocol nor SQL settles this, but Delta Spark does otherwise.",
        (Severity::Advisory, ..) => "This is allowed, but poor.",
        (_, "crash", _) => "An operation ends with a result or an error, and never with a crash or a hang.",
        (_, "outcome", "fails") => "A valid operation succeeds.",
        (_, "outcome", _) => "An operation that breaks the protocol or SQL is refused.",
        (_, "isolation", _) => "Concurrent commits have the effect of some serial order.",
        (_, "metrics", _) => "The counts that an operation reports are those of what it did.",
        (_, "change-feed", _) => "The change feed tells what each version did to the rows.",
        (_, _, "rows") => "A table holds, and a read returns, just the rows that SQL gives, however files split them.",
        _ => "A version of a table has the state that the operations up to it define.",
    };
    rule.to_owned()
}
