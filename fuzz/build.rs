fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // There libFuzzer looks for a target's mutator by its name, after the linker would have dropped it.
    if std::env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        println!("cargo::rustc-link-arg-bins=-Wl,-export_dynamic");
    }
}
