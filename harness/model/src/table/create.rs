//! CREATE TABLE, where there is no table yet.

use super::outcome::{Expectation, Force, Outcomes, Refusal, Unjudged};
use crate::operation::{Definition, Request};
use crate::types::same_name;

pub(crate) fn expect_create(declared: &Definition) -> Result<Expectation<Request>, Unjudged> {
    let mut definition = declared.clone();
    definition.check_properties()?;
    for name in &mut definition.partition_by {
        if let Some(field) = declared.schema.field(name) {
            name.clone_from(&field.name);
        }
    }
    let refusal = flaw(&definition).map(|(rule, detail)| Refusal { force: Force::Must, rule, detail });
    if refusal.is_none() && definition.partition_by.len() == definition.schema.fields.len() {
        return Err(Unjudged::Unspecified("every column is a partition column".to_owned()));
    }
    let results = if refusal.is_none() { vec![Vec::new()] } else { Vec::new() };
    Ok(Expectation { request: Request::Create(definition), outcomes: Outcomes { results, refusal } })
}

fn flaw(definition: &Definition) -> Option<(&'static str, String)> {
    if let Some(name) = repeated(&definition.schema.names()) {
        return Some(("duplicate-column", format!("two columns are named {name}")));
    }
    if let Some(name) = repeated(&definition.partition_by) {
        return Some(("duplicate-partition-column", format!("the table is partitioned by {name} twice")));
    }
    let unknown = definition.partition_by.iter().find(|name| definition.schema.field(name).is_none())?;
    Some(("unknown-column", format!("the table has no column {unknown} to partition by")))
}

pub(super) fn repeated(names: &[String]) -> Option<&String> {
    let earlier = |index: usize| names[..index].iter().any(|other| same_name(other, &names[index]));
    (0..names.len()).find(|index| earlier(*index)).map(|index| &names[index])
}
