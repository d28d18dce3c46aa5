//! What users stored with the first release opens whole. That release wrote the files in `tests/released`.

use std::path::Path;
use std::process::Command;

use crate::{Place, findings};

fn place() -> Place {
    let (place, files) = (Place::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/."));
    assert!(Command::new("cp").arg("-R").arg(files).arg(place.path("")).status().unwrap().success());
    place
}

#[test]
fn its_report_merges_with_every_field_kept_and_can_be_written_over() {
    let place = place();
    let old = place.report("out");
    place.call("report out --gate --out merged").expect(1, "The gate fails");
    let run = &place.report("merged")["runs"][0];
    for (field, value) in
        old.as_object().unwrap().iter().filter(|(field, _)| !["findings", "operations"].contains(&field.as_str()))
    {
        assert_eq!(&run[field], value, "{field}");
    }
    let parts = findings(&old).iter().zip(findings(run));
    let operations = old["operations"].as_object().unwrap().iter().map(|(kind, old)| (old, &run["operations"][kind]));
    for (old, new) in parts.chain(operations) {
        old.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&new[field], value, "{field}"));
    }
    assert_eq!(findings(&old).len(), findings(run).len());
    place.call("run --engine reference --seed 1 --cases 1 --no-settings --out out").expect(0, "Nothing new");
}

#[test]
fn its_case_files_fail_as_they_did_and_its_settings_and_known_findings_excuse_them() {
    let place = place();
    for finding in findings(&place.report("out")) {
        let case = format!("out/{}", finding["case"].as_str().unwrap());
        place.call(&format!("replay {case} --no-known --out again"));
        let again = place.report("again");
        assert!(findings(&again).iter().any(|again| again["fingerprint"] == finding["fingerprint"]), "{case}");
    }
    place.call("run").expect(0, "Settings: deltacheck.toml").expect(0, "0 new findings, 4 known");
}

#[test]
fn its_settings_open_with_one_that_has_been_retired() {
    let place = Place::new();
    place.write("deltacheck.toml", "engine = 'reference'\nexplore = true\ncases = 1");
    place.call("run").expect(0, "line 2: `explore` no longer does anything");
    assert_eq!(place.report("deltacheck-out")["cases"], 1);
}
