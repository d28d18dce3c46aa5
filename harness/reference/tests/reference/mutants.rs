use std::collections::BTreeSet;

use deltacheck_core::{Case, Check, Executor, Known, Runner};
use deltacheck_log::{Coverage, Requirement, catalogue, requirement};
use deltacheck_reference::{Mutant, Reference};

/// After each line `-- mutant NAME CHECK/RULE`, a case in which that mutant sets off that rule.
const KILLS: &str = include_str!("kills.sql");

fn kills() -> impl Iterator<Item = (&'static str, &'static str, Case)> {
    KILLS.split("-- mutant ").skip(1).map(|entry| {
        let (head, case) = entry.split_once('\n').unwrap();
        let (name, rule) = head.split_once(' ').unwrap();
        (name, rule, case.parse().unwrap_or_else(|error| panic!("{name}: {error}")))
    })
}

fn fired(mut engine: Reference, case: &Case) -> BTreeSet<String> {
    let run = Runner::new(&mut engine, &Known::default()).execute(case, true).unwrap();
    for failure in run.failures.iter().filter(|failure| case.steps[failure.step].action.name() == "race") {
        assert!(failure.timeline.is_some(), "a failure of a race has no timeline: {failure:?}");
    }
    run.failures.iter().map(|failure| format!("{}/{}", failure.signature.check, failure.signature.rule)).collect()
}

fn family(rule: &Requirement) -> Option<&str> {
    if let Coverage::Check(family) = &rule.coverage { Some(family) } else { None }
}

#[test]
fn each_mutant_fails_a_case_that_the_clean_engine_passes() {
    let named: BTreeSet<&str> = kills().map(|(name, ..)| name).collect();
    assert_eq!(Mutant::all().map(|it| it.name).filter(|name| !named.contains(name)).collect::<Vec<_>>(), [""; 0]);
    let wrong = kills().filter_map(|(name, rule, case)| {
        let clean = fired(Reference::in_memory(), &case);
        let mutated = fired(Reference::in_memory().with_mutant(Mutant::named(name).unwrap()), &case);
        (!clean.is_empty() || !mutated.contains(rule)).then(|| format!("{name}: clean {clean:?}, mutant {mutated:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn together_they_set_off_every_check_and_every_family_of_rules() {
    let rules: Vec<(&str, &str)> = kills().map(|(_, rule, _)| rule.split_once('/').unwrap()).collect();
    // No case can set off the check of tables that no case made. The reference writer declares no forms, so `forms.rs`
    // shows that check failing.
    let checks = Check::ALL.iter().filter(|check| ![Check::GivenTable, Check::Form].contains(check)).map(Check::as_ref);
    let silent = checks.filter(|check| rules.iter().all(|(own, _)| own != check));
    let families: BTreeSet<&str> = rules.iter().filter_map(|(_, rule)| family(requirement(rule)?)).collect();
    let silent = silent.chain(catalogue().iter().filter_map(family).filter(|it| !families.contains(it)));
    assert_eq!(silent.collect::<BTreeSet<_>>(), BTreeSet::new());
}

#[test]
fn a_known_breach_ends_its_case_unless_it_only_mislabels_timestamps() {
    for (mutant, goes_on) in [("timestamp-not-adjusted", true), ("required-column-left-out", false)] {
        let (_, rule, mut case) = kills().find(|(name, ..)| *name == mutant).unwrap();
        let entry = format!(
            "format = 1\n[[finding]]\nid = 'a'\ntitle = 'A'\nseverity = 'violation'\ntrigger = [{{ step = ['append'] }}]
            signature = [{{ check = 'protocol', rule = '{}' }}]\ncase = '''{case}'''",
            rule.trim_start_matches("protocol/")
        );
        case.steps.extend(case.steps.last().cloned());
        let mut engine = Reference::in_memory().with_mutant(Mutant::named(mutant).unwrap());
        let run = Runner::new(&mut engine, &Known::parse(&entry).unwrap()).execute(&case, true).unwrap();
        assert_eq!(run.steps.len() == case.steps.len(), goes_on, "{mutant}");
    }
}
