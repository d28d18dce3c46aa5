//! Rewrites one of our own `Cargo.toml` files for a build on checkouts.

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use super::origin::{Checkout, PLACE};

/// The name of the command in such a build. Under its own, it could replace the user's in a shared target folder.
pub(crate) const WORKER: &str = "deltacheck-on-checkout";
/// The command carries no tests, examples or benchmarks.
const LEFT_OUT: [&str; 4] = ["test", "example", "bench", "dev-dependencies"];

/// `mark` goes into the version of our crates, so that cargo keeps them apart from any other copy in a target folder.
pub(super) fn rewrite(manifest: &mut DocumentMut, checkouts: &[Checkout], mark: &str) {
    manifest.retain(|key, _| !LEFT_OUT.contains(&key));
    if manifest.get("package").and_then(|package| package.get("name")?.as_str()) == Some("deltacheck") {
        let program = Table::from_iter([("name", WORKER), ("path", "src/main.rs")]);
        manifest["bin"] = Item::ArrayOfTables([program].into_iter().collect());
    }
    let places: Vec<_> = checkouts.iter().flat_map(|checkout| &checkout.places).collect();
    redirect(manifest.as_table_mut(), &places);
    let Some(workspace) = manifest.get_mut("workspace").and_then(Item::as_table_like_mut) else { return };
    redirect(workspace, &places);
    if let Some(members) = workspace.get_mut("members").and_then(Item::as_array_mut) {
        members.retain(|member| member.as_str().is_some_and(|folder| folder.starts_with("harness/")));
    }
    if let Some(version) = workspace.get_mut("package").and_then(|package| package.get_mut("version")) {
        *version = value(format!("{}+{mark}", version.as_str().unwrap_or_default()));
    }
    for (registry, name, place) in checkouts.iter().flat_map(|checkout| &checkout.patches) {
        manifest["patch"][registry][name] = value(place.clone());
    }
}

/// Each dependency keeps its name and its features.
fn redirect(table: &mut dyn TableLike, places: &[&(&str, InlineTable)]) {
    let Some(dependencies) = table.get_mut("dependencies").and_then(Item::as_table_like_mut) else { return };
    for (name, dependency) in dependencies.iter_mut() {
        let package = dependency.get("package").and_then(Item::as_str).unwrap_or(name.get());
        let place = places.iter().find(|(own, _)| *own == package).filter(|_| dependency.get("workspace").is_none());
        // The release that we pin is the same code in every build of deltacheck.
        let is_pinned = |place: &InlineTable| {
            dependency.is_str() && dependency.as_str() == place.get("version").and_then(Value::as_str)
        };
        let Some((_, place)) = place.filter(|(_, place)| !is_pinned(place)) else { continue };
        let mut new = InlineTable::from_iter([("package", package)]);
        let old = dependency.as_table_like().into_iter().flat_map(|table| table.iter());
        let kept = old.filter(|(key, _)| !PLACE.contains(key)).filter_map(|(key, item)| Some((key, item.as_value()?)));
        new.extend(kept.chain(place.iter()).map(|(key, value)| (key, value.clone())));
        *dependency = value(new);
    }
}
