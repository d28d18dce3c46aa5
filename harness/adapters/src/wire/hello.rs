//! What an adapter declares in its reply to `hello`.

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_core::{Capability, DeclaredForm, EngineInfo, Limits, Loss, TableFormat};
use deltacheck_model::FloatOrder;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rows::Format;

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "hello-ok")]
pub(crate) struct Hello {
    #[serde(rename = "protocol")]
    #[schemars(extend("const" = 1))]
    _protocol: u64,
    version: String,
    /// The versions of what the engine runs on, by name.
    #[serde(default)]
    dependencies: BTreeMap<String, String>,
    #[serde(flatten)]
    main: ReadPath,
    #[serde(default)]
    pub other_read_paths: Vec<ReadPath>,
    #[serde(default)]
    pub rows_format: Format,
    #[serde(default)]
    pub table_format: TableFormat,
    /// The schemes of the URLs that it takes for `table`, with credentials from its environment.
    #[serde(default)]
    pub stores: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ReadPath {
    pub name: String,
    /// Some of the request's `known_capabilities`.
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    float_order: DeclaredOrder,
    #[serde(default)]
    pub losses: BTreeSet<Loss>,
    #[serde(default)]
    refuses: BTreeSet<String>,
    #[serde(default)]
    limits: Limits,
    #[serde(default)]
    costly_reads: bool,
    #[serde(default)]
    forms: Vec<DeclaredForm>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct DeclaredOrder {
    nan_unordered: bool,
    signed_zeros: bool,
}

/// The names that an adapter may declare. A linked engine has the first two without saying so.
pub(crate) fn known_capabilities() -> Vec<String> {
    ["create", "append"].map(str::to_owned).into_iter().chain(Capability::ALL.iter().map(ToString::to_string)).collect()
}

impl Hello {
    /// Finds what is wrong with a reply that has the right shape.
    pub fn validate(&self) -> Result<(), String> {
        let known = known_capabilities();
        for ReadPath { name, capabilities, forms, limits, .. } in self.other_read_paths.iter().chain([&self.main]) {
            forms.iter().try_for_each(DeclaredForm::validate)?;
            limits.validate()?;
            if name.is_empty() || name.contains(['/', '@']) || name.contains(char::is_control) {
                return Err(format!("the name {name:?} is empty, or holds `/`, `@` or a control character"));
            }
            // If it were passed over, what it stands for would go untested, and the run would pass.
            if let Some(unknown) = capabilities.iter().find(|name| !known.contains(name)) {
                let likeness = |name: &&String| (strsim::jaro_winkler(name, &unknown.to_lowercase()) * 1e6) as u32;
                let nearest = known.iter().max_by_key(likeness).unwrap_or(unknown);
                return Err(format!(
                    "there is no capability `{unknown}`; the nearest is `{nearest}`, and `deltacheck engines` lists all"
                ));
            }
        }
        let mut texts = self.dependencies.iter().flat_map(<[_; 2]>::from).chain([&self.version]);
        let odd = texts.find(|text| text.contains(char::is_control));
        odd.map_or(Ok(()), |text| Err(format!("the version or dependency {text:?} holds a control character")))
    }

    pub fn path(&self, place: Option<usize>) -> &ReadPath {
        place.map_or(&self.main, |place| &self.other_read_paths[place])
    }

    pub fn info(&self, place: Option<usize>) -> EngineInfo {
        let path = self.path(place);
        let name = place.map_or_else(|| path.name.clone(), |_| format!("{}/{}", self.main.name, path.name));
        let capability = |name: &String| serde_json::from_value::<Capability>(name.as_str().into()).ok();
        let DeclaredOrder { nan_unordered, signed_zeros } = path.float_order;
        let mut limits = path.limits.clone();
        limits.needs_a_table = !path.capabilities.iter().any(|name| name == "create");
        EngineInfo {
            dependencies: self.dependencies.clone(),
            format: self.table_format,
            capabilities: path.capabilities.iter().filter_map(capability).collect(),
            float_order: FloatOrder { nan_unordered, signed_zeros },
            losses: path.losses.clone(),
            costly_reads: path.costly_reads,
            refuses: path.refuses.clone(),
            limits,
            forms: path.forms.clone(),
            ..EngineInfo::able_to_do_all(&name, &self.version)
        }
    }
}
