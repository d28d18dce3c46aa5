//! Keeps the credentials of a store out of messages.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;

const STORES: [&str; 3] = ["AWS_", "AZURE_", "GOOGLE_"];
const SECRET_NAMES: [&str; 6] = ["KEY", "SECRET", "TOKEN", "SAS", "PASSWORD", "CONNECTION_STRING"];
/// A shorter value, such as `test`, would be found in ordinary words.
const SHORTEST: usize = 8;
const HIDDEN: &str = "[hidden]";

static SECRETS: LazyLock<Vec<String>> = LazyLock::new(|| secrets(store_settings()));

/// The variables of the environment that are settings of S3, Azure or Google Cloud Storage.
pub fn store_settings() -> impl Iterator<Item = (String, String)> {
    let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    all.filter(|(name, value)| STORES.iter().any(|store| name.starts_with(store)) && !value.is_empty())
}

/// The text without any key or token that the environment holds for a store. A client may quote one in an error.
pub fn without_secrets(text: &str) -> String {
    hide(text, &SECRETS)
}

fn hide(text: &str, secrets: &[String]) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
}

/// Each as it is given, and as a URL would hold it. The longest come first.
fn secrets(settings: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let mut secrets = Vec::new();
    for (_, value) in settings.filter(|(name, _)| SECRET_NAMES.iter().any(|word| name.contains(word))) {
        // A client takes a SAS token apart, and may send its parts in another order.
        let signature = value.split(['?', '&']).find_map(|part| part.strip_prefix("sig="));
        for secret in signature.into_iter().chain([value.as_str()]) {
            let plain = percent_decode_str(secret).decode_utf8_lossy().into_owned();
            secrets.extend([
                url::form_urlencoded::byte_serialize(plain.as_bytes()).collect(),
                plain,
                secret.to_owned(),
            ]);
        }
    }
    secrets.retain(|secret| secret.len() >= SHORTEST);
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_secret_is_hidden_in_each_spelling_and_a_plain_setting_is_not() {
        let settings = [
            ("AWS_SECRET_ACCESS_KEY", "abc/def+ghi"),
            ("AWS_REGION", "eu-central-1"),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AZURE_STORAGE_SAS_KEY", "?sv=2024&sig=jkl%2Bmno%3D&sp=r"),
        ];
        let secrets = super::secrets(settings.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())));
        let text = "latest abc/def+ghi abc%2Fdef%2Bghi eu-central-1 ?sp=r&sig=jkl%2Bmno%3D jkl+mno=";
        assert_eq!(super::hide(text, &secrets), "latest [hidden] [hidden] eu-central-1 ?sp=r&sig=[hidden] [hidden]");
    }
}
