//! Listing, installing and choosing engines, with a made-up one that needs no registry.

use crate::{Outcome, PASSING, Place};

const MANIFEST: &str = r#"
about = "A mock"
default_version = "1.0"
python = "3.8"
run = ["{python}", "{home}/mock-{version}.py", "none"]
build = [["cp", "{program}/mock.py", "mock-{version}.py"]]
release = [{ from = "0.5" }]
"#;

fn place_with(manifest: &str) -> Place {
    let place = Place::new();
    std::fs::create_dir_all(place.path("programs/mock")).unwrap();
    place.write("programs/mock/engine.toml", manifest);
    place.write("programs/mock/mock.py", include_str!("mock_adapter.py"));
    place.write("a.sql", PASSING);
    place
}

fn call(place: &Place, arguments: &str) -> Outcome {
    let mut command = place.command(arguments);
    command.env("DELTACHECK_ADAPTERS", "programs").env("DELTACHECK_CACHE", "cache");
    command.env("DELTACHECK", env!("CARGO_BIN_EXE_deltacheck")).output().unwrap().into()
}

#[test]
fn an_engine_runs_once_it_is_installed_and_until_its_source_changes() {
    let place = place_with(MANIFEST);
    call(&place, "engines").expect(0, "not installed");
    call(&place, "replay a.sql --reader mock").expect(3, "run `deltacheck engines install mock`");
    call(&place, "engines install Mock@0.7").expect(0, "Installed mock@0.7");
    call(&place, "engines").expect(0, "0.7").expect(0, "has the losses: unmatched-rows");
    call(&place, "replay a.sql --reader mock").expect(0, "mock@1.0");
    call(&place, "replay a.sql --reader mock@0.8").expect(3, "mock@0.8 is not installed");

    place.write("programs/mock/mock.py", "");
    call(&place, "replay a.sql --reader mock").expect(3, "run `deltacheck engines install mock@0.7`");
}

#[test]
fn a_maintainers_own_python_needs_no_install() {
    let place = place_with(
        "about = 'A mock'\ndefault_version = '1'\npython = '3.8'\nrun = ['{python}', '{program}/mock.py', 'none']",
    );
    let made =
        std::process::Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(place.path("v")).status();
    assert!(made.unwrap().success());
    call(&place, "replay a.sql --reader mock@./v").expect(0, "passes");
    call(&place, "replay a.sql --reader mock@./w").expect(2, "./w: there is no such file");
    call(&place, "replay a.sql --reader mock@./programs").expect(2, "it is no Python interpreter");
}

#[test]
fn a_failed_install_names_its_cause_and_leaves_nothing() {
    for (manifest, arguments, status, words) in [
        (MANIFEST.to_owned(), "mock@../x", 2, "`../x` is not a version"),
        (MANIFEST.to_owned(), "mock@0.4", 2, "starts at version 0.5"),
        (MANIFEST.to_owned(), "oracle", 2, "there is no engine `oracle`"),
        (MANIFEST.replace("3.8", "99.0"), "mock", 3, "mock needs Python 99.0 or later"),
        (MANIFEST.replace("python = \"3.8\"", "java = \"999\""), "mock", 3, "mock needs Java 999 or later"),
        (MANIFEST.replace("python = \"3.8\"", "").replace("\"cp\"", "\"false\""), "mock", 3, "failed (exit status: 1)"),
    ] {
        let place = place_with(&manifest);
        call(&place, &format!("engines install {arguments}")).expect(status, words);
        assert!(!place.path("cache/engines/mock/1.0").exists());
    }
}

#[test]
fn an_archive_is_verified_and_only_its_needed_folders_are_kept() {
    let archive = "java = '999'\nabout = 'A mock'\ndefault_version = '1'\nrun = ['python3', '{program}/mock.py', 'none']\n\
                   [[release]]\narchive = { maven = 'g:server', keep = ['lib'], sha256 = { 1 = 'SUM' } }";
    let tools = Place::new();
    let script = "mkdir -p bin jdk/bin top/lib top/rest && touch top/lib/a && tar -czf server.tar.gz top \
                  && printf '#!/bin/sh\\necho Maven 3.9; [ $1 = --version ] || cp \"%s/server.tar.gz\" .' \"$PWD\" > bin/mvn \
                  && printf '#!/bin/sh\\necho version 999.0' > jdk/bin/java && chmod +x bin/mvn jdk/bin/java \
                  && python3 -c 'import hashlib; print(hashlib.sha256(open(\"server.tar.gz\", \"rb\").read()).hexdigest())'";
    let sum = std::process::Command::new("sh").args(["-c", script]).current_dir(tools.path("")).output().unwrap();
    let path = format!("{}:{}", tools.path("bin").display(), std::env::var("PATH").unwrap());
    let install = |sum: &str| {
        let place = place_with(&archive.replace("SUM", sum));
        let mut command = place.command("engines install mock");
        command.env("DELTACHECK_CACHE", "cache").env("DELTACHECK_ADAPTERS", "programs");
        let output = command.env("PATH", &path).env("JAVA_HOME", tools.path("jdk")).output().unwrap();
        (place, String::from_utf8_lossy(&output.stderr).into_owned())
    };

    let (place, errors) = install("00");
    assert!(errors.contains("and should have 00") && !place.path("cache/engines/mock/1").exists(), "{errors}");
    let (place, errors) = install(String::from_utf8_lossy(&sum.stdout).trim());
    assert!(place.path("cache/engines/mock/1/unpacked/lib/a").exists(), "{errors}");
    assert!(!place.path("cache/engines/mock/1/unpacked/rest").exists());
    // Without JAVA_HOME, it runs on the Java of its install.
    call(&place, "replay a.sql --reader mock").expect(0, "passes");
    call(&place, "replay a.sql --reader mock@./cache/engines/mock/1/unpacked").expect(0, "passes");
    call(&place, "replay a.sql --reader mock@./programs").expect(2, "holds no jars, nor lib");
}

#[test]
fn a_bug_on_record_does_not_fail_the_test_of_its_adapter() {
    let place = place_with(&MANIFEST.replace("python = \"3.8\"", "").replace("{python}", "python3"));
    std::fs::create_dir(place.path("known")).unwrap();
    place.write(
        "known/mock.toml",
        "format = 1\n[[finding]]\nid = 'no-projection'\ntitle = 'x'\nseverity = 'violation'\n\
         signature = [{ check = 'outcome', rule = 'fails' }]\ntrigger = [{ step = ['projection'] }]\n\
         case = 'CREATE TABLE t (a INT, b INT); SELECT a FROM t'",
    );
    call(&place, "engines install mock").expect(0, "Installed");
    call(&place, "engines test mock").expect(0, "known    a projection (mock:no-projection)");
}

#[test]
fn every_shipped_manifest_is_well_formed() {
    let place = Place::new();
    let listed = place.command("engines").env("DELTACHECK_CACHE", "cache").output().unwrap();
    Outcome::from(listed).expect(0, "\ndeltalake    not installed");
}

#[test]
fn two_engines_write_in_turn_and_each_is_blamed_for_its_own_steps() {
    let place = Place::new();
    let table = "CREATE TABLE t (k INT, p BINARY) PARTITIONED BY (p); INSERT INTO t VALUES (1, NULL);";
    place.write("a.sql", format!("{table} other: INSERT INTO t VALUES (2, X'61'); INSERT INTO t VALUES (3, NULL)"));
    place.call("replay a.sql --no-known").expect(0, "4 steps");
    let swapped = "replay a.sql --engine reference --co-writer delta-rs";
    place.call(&format!("{swapped} --no-known")).expect(1, "delta-rs 1.1.2, writer");
    place.call(swapped).expect(0, "known    a.sql");

    place.write("b.sql", format!("{table} other: SELECT * FROM t"));
    place.call("replay b.sql").expect(2, "only writes");
}
