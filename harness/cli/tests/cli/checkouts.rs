//! Engines that are built from a checkout. A script stands in for `cargo build`, and `.ci/checkout` runs the real one.

use std::os::unix::fs::PermissionsExt;

use toml_edit::DocumentMut;

use crate::{Outcome, PASSING, Place};

const CARGO: &str = r#"#!/bin/sh
[ "$1" = build ] || exec "$REAL_CARGO" "$@"
echo "$DELTACHECK_DELTA_RS_VERSION" >> "$PLACE/builds"
cp Cargo.toml "$PLACE/built.toml"
sed "s#HERE#$(pwd -P)#" "$PLACE/output"
grep -q executable "$PLACE/output"
"#;
/// It leaves a mark, and is the command.
const WORKER: &str = "#!/bin/sh\ntouch \"$PLACE/started\"\nexec \"$DELTACHECK\" \"$@\"";
const ROOT: &str = r#"
workspace.members = ["core"]
workspace.dependencies.delta_kernel = { package = "buoyant_kernel", git = "https://example.invalid/k", branch = "b" }
patch.crates-io.arrow.path = "vendor/arrow"
"#;
const CORE: &str =
    "package = { name = 'deltalake-core', version = '7.0.0' }\ndependencies.delta_kernel.workspace = true";

fn place_with_checkout() -> Place {
    let place = Place::new();
    ["bin", "rs/core/src"].iter().for_each(|folder| std::fs::create_dir_all(place.path(folder)).unwrap());
    for (name, text) in [("bin/cargo", CARGO), ("deltacheck-on-checkout", WORKER)] {
        place.write(name, text);
        std::fs::set_permissions(place.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    place.write("rs/Cargo.toml", ROOT);
    place.write("rs/core/Cargo.toml", CORE);
    place.write("rs/core/src/lib.rs", "");
    place.write("a.sql", PASSING);
    place.write("output", serde_json::json!({"executable": place.path("deltacheck-on-checkout")}).to_string());
    place
}

fn call(place: &Place, arguments: &str) -> Outcome {
    let mut command = place.command(arguments);
    command.env("PATH", format!("{}:{}", place.path("bin").display(), std::env::var("PATH").unwrap()));
    command.env("DELTACHECK_CACHE", "cache").env("PLACE", place.path("")).env("REAL_CARGO", env!("CARGO"));
    command.env("DELTACHECK", env!("CARGO_BIN_EXE_deltacheck")).output().unwrap().into()
}

fn dependency(place: &Place, name: &str, key: &str) -> String {
    let manifest: DocumentMut = place.read("built.toml").parse().unwrap();
    manifest["workspace"]["dependencies"][name][key].as_str().unwrap().to_owned()
}

#[test]
fn a_checkout_is_built_once_with_its_own_kernel_and_patches_and_then_does_the_work() {
    let place = place_with_checkout();
    call(
        &place,
        "run --engine delta-rs@./rs --baseline delta-rs --no-known --profile baseline --seed 1 --cases 2 --jobs 2",
    )
    .expect(0, "Building delta-rs@./rs");
    assert_eq!(place.read("builds"), "7.0.0\n");
    assert!(place.path("started").exists());
    assert!(dependency(&place, "deltalake", "path").ends_with("rs/core/"));
    assert_eq!(dependency(&place, "delta_kernel", "branch"), "b");
    assert!(place.read("built.toml").contains("rs/vendor/arrow"));
    assert_eq!(place.path("rs").read_dir().unwrap().count(), 2, "the checkout has changed");
}

#[test]
fn a_release_is_built_unless_it_is_built_in_and_old_programs_go() {
    let place = place_with_checkout();
    call(&place, "replay a.sql --engine delta-rs@1.1.2").expect(0, "passes");
    assert!(!place.path("builds").exists());
    for _ in 0..2 {
        call(&place, "replay a.sql --baseline delta-rs@1.1.1").expect(0, "Building delta-rs@1.1.1");
    }
    assert_eq!(dependency(&place, "deltalake", "package"), "deltalake-core");
    assert_eq!(dependency(&place, "deltalake", "version"), "=1.1.1");
    let kept = place.path("cache/builds").read_dir().unwrap().flatten();
    assert_eq!(kept.filter(|entry| entry.file_name().to_string_lossy().starts_with("programs-")).count(), 1);
}

#[test]
fn a_build_that_fails_says_whose_code_is_to_be_changed() {
    let place = place_with_checkout();
    let error = |manifest: &str, file: &str| {
        let spans = serde_json::json!([{"is_primary": true, "file_name": file, "line_start": 7}]);
        let message =
            serde_json::json!({"level": "error", "message": "no method", "rendered": "in full", "spans": spans});
        place.write("output", serde_json::json!({"manifest_path": manifest, "message": message}).to_string());
        call(&place, "replay a.sql --engine delta-rs@./rs")
    };
    error("HERE/harness/delta-rs/Cargo.toml", "harness/delta-rs/src/lib.rs")
        .expect(3, "has another API")
        .expect(3, "\n  harness/delta-rs/src/lib.rs:7: no method");
    error("/rs/core/Cargo.toml", "/rs/core/src/lib.rs").expect(3, "cargo could not build").expect(3, "in full");
}

#[test]
fn what_is_no_checkout_is_named() {
    let place = place_with_checkout();
    call(&place, "replay a.sql --engine delta-rs@./bin").expect(2, "./bin: it is no folder with a Cargo.toml");
    call(&place, "replay a.sql --reader kernel-rs@./rs").expect(2, "has no package `delta_kernel`");
    call(&place, "replay a.sql --engine delta-rs@./rs --reader delta-rs").expect(2, "cannot share a table");
    place.write("rs/Cargo.toml", "[");
    call(&place, "replay a.sql --engine delta-rs@./rs").expect(2, "cargo cannot read");
}
