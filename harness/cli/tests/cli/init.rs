//! `deltacheck init`, on made-up projects.

use crate::Place;

const WORKFLOW: &str = ".github/workflows/deltacheck.yml";

fn project(file: &str, text: &str) -> Place {
    let place = Place::new();
    std::fs::create_dir_all(place.path(file).parent().unwrap()).unwrap();
    place.write(file, text);
    place
}

#[test]
fn it_finds_the_engine_that_a_project_is_or_depends_on() {
    let lock =
        |name: &str| format!("[[package]]\nname = 'a'\nversion = '9'\n[[package]]\nname = '{name}'\nversion = '1.1.3'");
    for (file, text, setting, step) in [
        ("crates/core/Cargo.toml", "package.name = 'deltalake-core'", "engine = \"delta-rs@.\"", "actions/cache"),
        ("kernel/Cargo.toml", "package.name = 'delta_kernel'", "reader = [\"kernel-rs@.\"]", "actions/cache"),
        ("Cargo.lock", &lock("deltalake-core"), "engine = \"delta-rs@1.1.3\"", "actions/cache"),
        ("pyproject.toml", "project.name = 'deltalake'", "engine = \"deltalake@.venv\"", "pip install ."),
        ("uv.lock", &lock("deltalake"), "engine = \"deltalake@1.1.3\"", "install: \"deltalake@1.1.3\""),
        ("requirements.txt", "DeltaLake[pandas] == 1.6.0 ; os_name", "\"deltalake@1.6.0\"", "install:"),
        ("requirements.txt", "# deltalake==1\ndeltalake2db==1\ndelta_spark==4.0.0 \\", "\"spark@4.0.0\"", "install:"),
        ("pyproject.toml", "project.dependencies = ['a', \"deltalake>=1\"]", "\"deltalake@1.7.0\"", "install:"),
    ] {
        let place = project(file, text);
        place.call("init").expect(0, "deltacheck accept").expect(0, "Add it there as a submodule");
        assert!(place.read("deltacheck.toml").contains(setting), "{text}: {}", place.read("deltacheck.toml"));
        assert!(place.read(WORKFLOW).contains(step), "{text}: {}", place.read(WORKFLOW));
    }
}

#[test]
fn what_it_writes_makes_a_gate_that_passes() {
    let place = Place::new();
    place.call("init --engine reference --action owner/deltacheck@v1").expect(0, "Wrote deltacheck.toml");
    assert!(place.read(WORKFLOW).ends_with("checkout@v7\n      - uses: \"owner/deltacheck@v1\"\n"));
    place.call("run --cases 2").expect(2, "`deltacheck accept` makes it");
    place.call("accept --cases 2").expect(0, "The gate passes");
    place.call("run --cases 2").expect(0, "Settings: deltacheck.toml");
}

#[test]
fn it_replaces_nothing_and_says_what_is_wrong() {
    let place = project(WORKFLOW, "mine");
    place.call("init").expect(2, "give one with --engine");
    place.call("init --engine oracle").expect(2, "there is no engine `oracle`");
    place.write("uv.lock", "[");
    place.call("init").expect(2, "uv.lock: ");
    place.call("init --engine cmd:./\"a\\").expect(0, "Kept .github/workflows/deltacheck.yml");
    place.call("init --engine reference").expect(2, "deltacheck.toml is there already");
    let settings: toml_edit::DocumentMut = place.read("deltacheck.toml").parse().unwrap();
    assert_eq!((settings["engine"].as_str(), place.read(WORKFLOW).as_str()), (Some("cmd:./\"a\\"), "mine"));
}
