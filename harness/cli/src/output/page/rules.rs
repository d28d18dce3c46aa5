//! The protocol's rules: which of them the runs' files were held to, and which broke.

use std::collections::BTreeMap;

use deltacheck_log::{Coverage, Requirement, catalogue};
use maud::{Markup, html};

use crate::output::counted;
use crate::output::record::Record;

pub(super) fn coverage(record: &Record) -> Markup {
    let mut areas = BTreeMap::<&str, Vec<&Requirement>>::new();
    for rule in catalogue() {
        areas.entry(rule.id.split('.').next().unwrap_or_default()).or_default().push(rule);
    }
    let is_checked = |rule: &Requirement| matches!(rule.coverage, Coverage::Check(_));
    html! {
        p .quiet {
            "Every commit is held to " (catalogue().iter().filter(|rule| is_checked(rule)).count()) " of the protocol's "
            (catalogue().len()) " rules. A rule on a feature that no case used had nothing to judge."
        }
        div .areas { @for (area, rules) in &areas {
            @let checked = rules.iter().filter(|rule| is_checked(rule)).count();
            @let broken = rules.iter().filter(|rule| !breakers(record, rule).is_empty()).count();
            details {
                summary {
                    meter max=(rules.len()) value=(checked) {} " " (area) " "
                    span .quiet { (checked) " of " (rules.len()) }
                    @if broken > 0 { b .fails { " " (broken) " broken" } }
                }
                table { @for rule in rules { tr { th { (rule.id) } td { (rule.text) } (state(record, rule)) } } }
            }
        } }
    }
}

fn breakers<'a>(record: &'a Record, rule: &Requirement) -> Vec<&'a str> {
    let findings = record.findings.iter().filter(|finding| finding.more.rule == rule.id);
    let mut engines: Vec<&str> = findings.map(|finding| finding.more.engine.as_str()).collect();
    engines.sort_unstable();
    engines.dedup();
    engines
}

fn state(record: &Record, rule: &Requirement) -> Markup {
    let breakers = breakers(record, rule);
    html! {
        @match (&rule.coverage, record.not_checked.get(&rule.id)) {
            _ if !breakers.is_empty() => td .broken { "broken by " (breakers.join(", ")) },
            (_, Some(count)) => td .noted { "could not be judged " (counted(*count, "time")) },
            (Coverage::Check(_), _) => td .clean { "checked" },
            (Coverage::ReaderTest(_), _) => td .quiet { "tested on deltacheck's reader" },
            _ => td .quiet { "not checked on files" },
        }
    }
}
