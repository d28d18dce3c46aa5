//! `--store URL`, on deltacheck's own S3 endpoint. `.ci/stores` has real servers and engines.

use deltacheck_adapters::s3::{Endpoint, Markers};

use crate::adapters::{command, place_with};
use crate::{Outcome, PASSING, Place, entry};

const SECRET: &str = "open/sesame+42";

/// Has the linked crate write below the folder `bucket`, and the mock read there.
fn call(place: &Place, arguments: &str, fault: &str) -> Outcome {
    std::fs::create_dir(place.path("bucket")).unwrap();
    place.write("bucket/mine", "mine");
    let endpoint = Endpoint::start(&place.path("bucket"), Markers::default(), None).unwrap();
    let mut command =
        command(place, &format!("{arguments} --out out --store {} --reader", endpoint.table_url()), fault);
    for (name, _) in deltacheck_log::store_settings() {
        command.env_remove(name);
    }
    command.env("AWS_ENDPOINT_URL", endpoint.address()).env("AWS_ALLOW_HTTP", "true").env("NO_PROXY", "127.0.0.1");
    command.env("AWS_ACCESS_KEY_ID", "tests").env("AWS_SECRET_ACCESS_KEY", SECRET).output().unwrap().into()
}

fn replay(place: &Place, fault: &str) -> Outcome {
    call(place, "replay a.sql", fault)
}

fn files_below(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn a_reader_shares_a_table_on_a_store_that_is_left_as_it_was() {
    let place = place_with(PASSING);
    replay(&place, "on-s3").expect(0, "passes");
    assert!(place.report("out")["readers"]["mock@1.0"]["ran"].as_u64() >= Some(2));
    assert_eq!(files_below(&place.path("bucket")), [place.path("bucket/mine")]);
}

#[test]
fn a_known_bug_whose_case_needs_a_second_writer_applies_on_a_store_that_has_none() {
    let place = place_with(PASSING);
    let entry = entry("filters", "other: CREATE TABLE t (k INT); SELECT * FROM t WHERE k = 1", "filter")
        .replace("'snapshot', rule = 'rows'", "'outcome', rule = 'fails', error = 'bad filter'");
    place.write("mine.toml", format!("format = 1\n{entry}reader = 'mock'\n"));
    let run = "run --profile expressions --seed 1 --cases 1 --no-scenarios --shrink-time 0";
    call(&place, &format!("{run} --known mine.toml"), "fails-filters").expect(0, "1 known");
    call(&place_with(PASSING), &format!("{run} --no-known"), "fails-filters").expect(1, "bad filter");
}

#[test]
fn an_engine_that_lacks_the_store_is_named() {
    replay(&place_with(PASSING), "on-hdfs").expect(2, "takes no `s3` URL for --store, only hdfs");
    replay(&place_with(PASSING), "none").expect(2, "takes no URL for --store");
}

#[test]
fn a_secret_that_an_engine_repeats_is_in_no_output() {
    let place = place_with(PASSING);
    let outcome = replay(&place, "leaks");
    outcome.expect(1, "denied to [hidden]");
    let files = files_below(&place.path("out")).into_iter().map(|file| std::fs::read_to_string(file).unwrap());
    assert!(files.chain([outcome.stdout, outcome.stderr]).all(|text| !text.contains(SECRET)));
}

#[test]
fn a_url_with_a_secret_is_refused_and_not_repeated() {
    for url in ["s3://key:sesame@127.0.0.1/t", "s3://key:sesame/x@127.0.0.1/t", "az://127.0.0.1/t?sig=sesame"] {
        let place = Place::new();
        let outcome = place.call(&format!("run --cases 1 --out out --store {url}"));
        outcome.expect(2, "takes no query or password");
        let files = files_below(&place.path("")).into_iter().map(|file| std::fs::read_to_string(file).unwrap());
        assert!(files.chain([outcome.stdout, outcome.stderr]).all(|text| !text.contains("sesame")), "{url}");
    }
}
