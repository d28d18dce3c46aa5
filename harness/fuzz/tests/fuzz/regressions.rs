use std::fs;

use deltacheck_fuzz::{Input, KnownInputs, Oracle, Release, Target, minimise, seeds};

use super::Subject;

fn failures(input: &Input) -> Vec<deltacheck_core::Failure> {
    Oracle::of::<Subject>(Target::named(&input.target).unwrap()).judge(&input.bytes).1
}

#[test]
fn each_known_finding_fails_as_its_entry_says_and_in_no_new_way() {
    let known = Release::DELTA_RS.known();
    // The tests of the command replay the fatal ones, in a process of their own.
    for entry in known.findings.iter().filter(|entry| !entry.is_fatal()) {
        let failures = failures(&entry.case);
        assert!(failures.iter().any(|failure| entry.shows_as(failure)), "{}: {failures:?}", entry.id);
        assert!(failures.iter().all(|failure| known.explaining(failure).is_some()), "{}: {failures:?}", entry.id);
    }
}

/// Each has shown a bug in our parsers, or a false alarm.
#[test]
fn inputs_that_once_failed_through_our_fault_pass() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passing")).unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let failures = failures(&fs::read_to_string(&path).unwrap().parse().unwrap());
        assert!(failures.is_empty(), "{}: {failures:?}", path.display());
    }
}

#[test]
fn each_target_has_generated_seeds_and_they_show_nothing_new() {
    let known = Release::DELTA_RS.known();
    for (target, seeds) in seeds(&[]) {
        assert!(!seeds.is_empty(), "{}", target.name);
        for failure in seeds.iter().take(24).flat_map(|seed| Oracle::of::<Subject>(target).judge(seed).1) {
            assert!(known.explaining(&failure).is_some(), "{}: {failure:?}", target.name);
        }
    }
}

#[test]
fn any_bytes_survive_as_a_file() {
    for bytes in [Vec::new(), b"\n".to_vec(), b"%41\r\n\n".to_vec(), (0..=255).collect()] {
        let input = Input { target: "log_names".to_owned(), bytes };
        assert_eq!(input.to_string().parse(), Ok(input));
    }
}

#[test]
fn minimising_keeps_just_what_fails() {
    let fails = |input: &[u8]| Some(input.contains(&b'x') && input.windows(2).any(|pair| pair == b"yz"));
    assert_eq!(minimise(b"one,x\ntwo\nthree,xyzzy", fails), b"xyz");
    assert_eq!(minimise(b"one,xyz", |_| None), b"one,xyz");
}

#[test]
fn the_releases_are_those_that_the_manifests_pin() {
    assert_eq!(Release::DELTA_RS.version, deltacheck_delta_rs::VERSION);
    let manifest = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fuzz/kernel-rs/Cargo.toml")).unwrap();
    assert!(manifest.contains(&format!("delta_kernel = {{ version = \"={}\"", Release::KERNEL_RS.version)));
    Release::KERNEL_RS.known();
}

#[test]
fn a_known_panic_is_followed_within_its_file_and_no_further() {
    let failures = failures(&"-- deltacheck fuzz log_names\n99999999999999999999.json\n".parse().unwrap());
    let is_followed_from = |place: &str| {
        let entry = format!(
            "format = 1\n[[finding]]\nid = 'a'\ntitle = 'A'\nseverity = 'violation'\n\
             case = \"-- deltacheck fuzz log_names\\n\"\nsignature = [{{ check = 'crash', rule = 'panic', error = '{place}' }}]"
        );
        let entry = &mut KnownInputs::parse(&entry).unwrap().findings[0];
        assert!(!entry.shows_as(&failures[0]));
        entry.follow_to(&failures);
        entry.shows_as(&failures[0])
    };
    assert!(is_followed_from("core/src/logstore/mod.rs:1"));
    assert!(!is_followed_from("core/src/table/mod.rs:1"));
}
