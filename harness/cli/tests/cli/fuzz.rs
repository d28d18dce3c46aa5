use std::os::unix::fs::PermissionsExt;

use deltacheck_delta_rs::parsers::DeltaRsParsers;
use deltacheck_fuzz::{Oracle, targets};

use super::{Outcome, Place, findings};

const OVERSIZED: &str = "-- deltacheck fuzz log_names\n99999999999999999999.json\n";
const FIXED: &str = r#"format = 1
[[finding]]
id = "fixed"
title = "It once failed"
severity = "violation"
signature = [{ check = "crash", rule = "panic", error = "once" }]
case = "-- deltacheck fuzz log_names\n_last_checkpoint\n"
"#;

#[test]
fn an_input_replays_without_a_fuzzer() {
    let place = Place::new();
    place.write("oversized.fuzz", OVERSIZED);
    place.call("fuzz --replay oversized.fuzz").expect(0, "Known as oversized-version-panics");
    place.call("fuzz --replay oversized.fuzz --no-known --out out").expect(1, "delta-rs panics");
    let case = findings(&place.report("out"))[0]["case"].as_str().unwrap().to_owned();
    assert_eq!(place.read(&format!("out/{case}")), OVERSIZED);
    place.call("report out --gate").expect(1, "");
    assert_eq!(place.read(&format!("deltacheck-report/{case}")), OVERSIZED);

    place.write("bare", "00000000000000000001.json");
    place.call("fuzz log_names --replay bare").expect(0, "passes");
}

#[test]
fn a_wrong_call_says_what_is_wrong() {
    let place = Place::new();
    place.write("bare", "1");
    place.write("oversized.fuzz", OVERSIZED);
    place.write("known.toml", FIXED.replace("log_names", "logs"));
    place.call("fuzz --replay bare").expect(2, "does not name its target");
    place.call("fuzz commits").expect(2, "there is no target `commits`");
    place.call("fuzz --known known.toml").expect(2, "known.toml: there is no target `logs`");
    place.call("fuzz --source .").expect(2, "the folder `fuzz` of a clone");
    place.call("fuzz --engine spark").expect(2, "`spark` cannot be fuzzed");
    place.call("fuzz --engine kernel-rs@0.1.0").expect(2, "cannot be fuzzed");
    place.call("fuzz --engine delta-rs@./none").expect(2, "no folder with a Cargo.toml");
    place.call("fuzz --engine delta-rs@1.1.1 --source fuzz").expect(2, "takes no `@`");
    place.call("replay oversized.fuzz").expect(2, "deltacheck fuzz --replay");
}

#[test]
fn an_input_over_the_time_cap_is_a_hang() {
    let place = Place::new();
    place.write("dice", [7; 4096]);
    place.call("fuzz valid_log --replay dice --input-timeout 0.001ms").expect(1, "hangs");
}

#[test]
#[cfg(target_os = "linux")]
fn each_known_input_that_ends_its_process_fails_as_its_entry_says() {
    let fatal: Vec<_> =
        deltacheck_fuzz::Release::DELTA_RS.known().findings.into_iter().filter(|entry| entry.is_fatal()).collect();
    assert!(!fatal.is_empty());
    for entry in fatal {
        let place = Place::new();
        place.write("fatal.fuzz", entry.case.to_string());
        place.call("fuzz --replay fatal.fuzz").expect(0, &format!("Known as {}", entry.id));
    }
}

/// Stands in for cargo, and for a fuzzer that runs `script`. `.ci/fuzz` runs the real ones.
fn campaign(place: &Place, script: &str, options: &str) -> Outcome {
    std::fs::create_dir_all(place.path("fuzz/dictionaries")).unwrap();
    place.write("fuzz/dictionaries/log.dict", "");
    let fuzzer = r#"for word; do case $word in -artifact_prefix=*) artifacts=${word#*=} ;; esac; done
        echo 'stat::number_of_executed_units: 50' >&2"#;
    let cargo = r#"echo '{"target": {"name": "log_names"}, "executable": "./fuzzer"}'"#;
    for (name, text) in [("cargo", cargo), ("fuzzer", &format!("{fuzzer}\n{script}"))] {
        place.write(name, format!("#!/bin/sh\n{text}\n"));
        std::fs::set_permissions(place.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", place.path("").display(), std::env::var("PATH").unwrap());
    place.command(format!("fuzz log_names {options}").trim()).env("PATH", path).output().unwrap().into()
}

#[test]
fn a_campaign_minimises_what_is_new_and_passes_what_is_known() {
    let place = Place::new();
    let input = deltacheck_fuzz::Input { target: "log_names".into(), bytes: b"a/b/9999999999999999999999.json".into() };
    let failure = Oracle::of::<DeltaRsParsers>(targets::LOG_NAMES).judge(&input.bytes).1.remove(0);
    place.write("sighting", format!("{:020}{}", 3, serde_json::json!({"input": input, "failure": failure})));
    let script = r#"cp sighting "$DELTACHECK_FUZZ_SIGHTINGS""#;
    campaign(&place, script, "--no-known").expect(1, "Seen 3 times");
    assert_eq!(findings(&place.report("deltacheck-out"))[0]["sql"], OVERSIZED);
    campaign(&place, script, "").expect(0, "Known findings, still there");

    place.write("known.toml", FIXED);
    campaign(&place, "", "--known known.toml").expect(1, "no longer fail");
}

#[test]
fn a_campaign_goes_on_after_an_input_ends_the_fuzzer() {
    let place = Place::new();
    std::fs::create_dir_all(place.path("fuzz/corpus/log_names")).unwrap();
    place.write("fuzz/corpus/log_names/kept", "harmless");
    place.write("fuzz/corpus/log_names/deadly", "deadly");
    let dying_of = |cause: &str| {
        format!("cp fuzz/corpus/log_names/deadly \"$artifacts/crash-1\" || exit 0\necho 'SUMMARY: {cause}' >&2; exit 1")
    };
    campaign(&place, &dying_of("AddressSanitizer: heap-use-after-free"), "").expect(1, "heap-use-after-free");
    let target = &place.report("deltacheck-out")["targets"][0];
    assert_eq!((&target["restarts"], &target["executions"]), (&1.into(), &100.into()));
    assert_eq!(place.read("fuzz/corpus/log_names/kept"), "harmless");
    assert_eq!(place.read("fuzz/corpus/log_names.fatal/crash-1"), "deadly");

    place.write("fuzz/corpus/log_names/deadly", "only slow");
    campaign(&place, &dying_of("libFuzzer: timeout"), "").expect(0, "but not in a replay");
    campaign(&place, "exit 1", "").expect(3, "log_names.log");
}

#[test]
fn a_short_campaign_runs_the_whole_corpus_first_and_leaves_it_as_it_is() {
    let place = Place::new();
    std::fs::create_dir_all(place.path("kept/log_names")).unwrap();
    place.write("kept/log_names/old", "deadly");
    // The first word is the limit, and the last the corpus.
    let script = r#"echo "$1" >> calls; [ $1 = -runs=0 ] || echo new > "$word/new"
        cp "$word/kept-0" "$artifacts/crash-1" || exit 0; echo 'SUMMARY: deadly signal' >&2; exit 1"#;
    campaign(&place, script, "--short --corpus kept").expect(1, "deadly signal");
    assert!(place.read("calls").starts_with("-runs=0\n-runs=0\n-max_total_time=18"), "{}", place.read("calls"));
    let names = |folder| std::fs::read_dir(place.path(folder)).unwrap().count();
    assert_eq!((names("kept"), names("kept/log_names")), (1, 1));
}
