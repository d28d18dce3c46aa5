//! A table on S3, Azure, OneLake, Google Cloud Storage or HDFS.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use hdfs_native_object_store::HdfsObjectStoreBuilder;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, ObjectStoreScheme, RetryConfig};
use tokio::runtime::{Builder, Runtime};

use super::access::{FileInfo, Storage, bad_argument};
use super::secrets::without_secrets;

/// A client that is given no credentials asks the machine's metadata service for some. The user must opt in to that.
const INSTANCE_CREDENTIALS: &str = "DELTACHECK_INSTANCE_CREDENTIALS";

/// Whether the user lets a client ask this machine's metadata service for credentials.
pub fn may_use_instance_credentials() -> bool {
    std::env::var(INSTANCE_CREDENTIALS).is_ok_and(|value| is_true(&value))
}

/// A table in an object store. It blocks on a runtime of its own, so do not call it from an async task.
pub struct ObjectStorage {
    store: Box<dyn ObjectStore>,
    url: String,
    account: Option<String>,
    folder: Path,
    runtime: Runtime,
}

impl ObjectStorage {
    /// `settings` are environment variables, such as `AWS_ACCESS_KEY_ID`. No request is made yet.
    pub fn new(url: &str, settings: impl IntoIterator<Item = (String, String)>) -> io::Result<Self> {
        let parsed = url::Url::parse(url).map_err(bad_argument)?;
        let settings = Settings(settings.into_iter().collect());
        let unknown = || {
            let scheme = parsed.scheme();
            bad_argument(format!("this `{scheme}` URL is not one of S3, Azure, OneLake, Google Cloud Storage or HDFS"))
        };
        let (store, folder) = match ObjectStoreScheme::parse(&parsed) {
            _ if parsed.query().is_some() => {
                return Err(bad_argument("a table's URL takes no query. Put a SAS token in AZURE_STORAGE_SAS_KEY"));
            }
            _ if parsed.scheme() == "hdfs" => {
                (hdfs(&parsed)?, Path::from_url_path(parsed.path()).map_err(bad_argument)?)
            }
            Ok((ObjectStoreScheme::AmazonS3, folder)) => (settings.s3(url)?, folder),
            Ok((ObjectStoreScheme::MicrosoftAzure, folder)) => (settings.azure(url)?, folder),
            Ok((ObjectStoreScheme::GoogleCloudStorage, folder)) => (settings.google(url)?, folder),
            Err(_) => return Err(Path::from_url_path(parsed.path()).map_or_else(bad_argument, |_| unknown())),
            Ok(_) => return Err(unknown()),
        };
        let mut azure = settings.keys("AZURE_").into_iter();
        let account =
            azure.rfind(|(key, _)| matches!(key, AzureConfigKey::AccountName)).map(|(_, name)| name.to_owned());
        // HDFS's clients in one process share their connections, and one whose runtime stands idle would hang the others.
        let runtime = match parsed.scheme() {
            "hdfs" => Builder::new_multi_thread().worker_threads(1).enable_all().build()?,
            _ => Builder::new_current_thread().enable_all().build()?,
        };
        Ok(Self { store, url: parsed.into(), account, folder, runtime })
    }

    pub(crate) fn from_environment(url: &str) -> io::Result<Self> {
        Self::new(url, std::env::vars_os().filter_map(|(k, v)| Some((k.into_string().ok()?, v.into_string().ok()?))))
    }

    /// The files at any depth. On HDFS, where a folder outlives its files, the folders follow, the deepest first.
    pub(crate) fn everything(&self) -> io::Result<Vec<Path>> {
        let (mut files, mut folders) = (Vec::new(), vec![self.folder.clone()]);
        let mut listed = 0;
        while let Some(folder) = folders.get(listed) {
            let listing = self.runtime.block_on(self.store.list_with_delimiter(Some(folder))).map_err(failure)?;
            files.extend(listing.objects.into_iter().map(|object| object.location));
            folders.extend(listing.common_prefixes);
            listed += 1;
        }
        // The first is the prefix itself, which need not exist.
        files.extend(folders.into_iter().skip(1).rev().filter(|_| self.has_folders()));
        Ok(files)
    }

    fn has_folders(&self) -> bool {
        self.url.starts_with("hdfs:")
    }

    /// For a [`ScratchPrefix`](crate::scratch::ScratchPrefix) alone.
    pub(crate) fn delete_everything(&self) -> io::Result<()> {
        for path in self.everything()?.iter().chain(self.has_folders().then_some(&self.folder)) {
            match self.runtime.block_on(self.store.delete(path)) {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(failure(error)),
            }
        }
        Ok(())
    }

    fn path(&self, path: &str) -> io::Result<Path> {
        let whole = if path.starts_with('/') { path.to_owned() } else { format!("{}/{path}", self.folder) };
        Path::parse(whole).map_err(|error| io::Error::new(ErrorKind::NotFound, error))
    }
}

struct Settings(BTreeMap<String, String>);

impl Settings {
    fn keys<K: std::str::FromStr>(&self, prefix: &str) -> Vec<(K, &str)> {
        let ours = self.0.iter().filter(|(name, value)| name.starts_with(prefix) && !value.is_empty());
        ours.filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value.as_str()))).collect()
    }

    fn require(&self, has_credentials: bool, prefix: &str, example: &str) -> io::Result<()> {
        let is_on = |name: &str| self.0.get(name).is_some_and(|value| is_true(value));
        if has_credentials || is_on(&format!("{prefix}SKIP_SIGNATURE")) || is_on(INSTANCE_CREDENTIALS) {
            return Ok(());
        }
        Err(bad_argument(format!(
            "no credentials: set {example}, or {prefix}SKIP_SIGNATURE=true for a public table, \
             or {INSTANCE_CREDENTIALS}=true to use this machine's own identity"
        )))
    }

    fn s3(&self, url: &str) -> io::Result<Box<dyn ObjectStore>> {
        let builder = AmazonS3Builder::new().with_url(url).with_retry(retry());
        let builder =
            self.keys("AWS_").into_iter().fold(builder, |builder, (key, value)| builder.with_config(key, value));
        let has = |key| builder.get_config_value(&key).is_some();
        let has_role = has(AmazonS3ConfigKey::WebIdentityTokenFile) && has(AmazonS3ConfigKey::RoleArn);
        let example = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        self.require(has(AmazonS3ConfigKey::AccessKeyId) || has_role, "AWS_", example)?;
        Ok(Box::new(builder.build().map_err(bad_argument)?))
    }

    fn azure(&self, url: &str) -> io::Result<Box<dyn ObjectStore>> {
        use AzureConfigKey as Key;
        let builder = MicrosoftAzureBuilder::new().with_url(url).with_retry(retry());
        let builder =
            self.keys("AZURE_").into_iter().fold(builder, |builder, (key, value)| builder.with_config(key, value));
        let has = |key| builder.get_config_value(&key).is_some();
        let is_on = |key| builder.get_config_value(&key).is_some_and(|value| is_true(&value));
        let has_client =
            has(Key::ClientId) && has(Key::AuthorityId) && (has(Key::ClientSecret) || has(Key::FederatedTokenFile));
        let has_secret = has(Key::AccessKey) || has(Key::SasKey) || has(Key::Token);
        let has_credentials = has_client || has_secret || is_on(Key::UseEmulator) || is_on(Key::UseAzureCli);
        self.require(has_credentials, "AZURE_", "AZURE_STORAGE_ACCOUNT_NAME and AZURE_STORAGE_ACCOUNT_KEY")?;
        Ok(Box::new(builder.build().map_err(bad_argument)?))
    }

    fn google(&self, url: &str) -> io::Result<Box<dyn ObjectStore>> {
        use GoogleConfigKey as Key;
        let builder = GoogleCloudStorageBuilder::new().with_url(url).with_retry(retry());
        let builder =
            self.keys("GOOGLE_").into_iter().fold(builder, |builder, (key, value)| builder.with_config(key, value));
        let has = |key| builder.get_config_value(&key).is_some();
        let has_credentials =
            has(Key::ServiceAccount) || has(Key::ServiceAccountKey) || has(Key::ApplicationCredentials);
        self.require(has_credentials, "GOOGLE_", "GOOGLE_APPLICATION_CREDENTIALS")?;
        Ok(Box::new(builder.build().map_err(bad_argument)?))
    }
}

/// The client takes its settings from Hadoop's own configuration files.
fn hdfs(url: &url::Url) -> io::Result<Box<dyn ObjectStore>> {
    let cluster = url.has_host().then(|| &url[..url::Position::BeforePath]);
    let builder = cluster.into_iter().fold(HdfsObjectStoreBuilder::new(), HdfsObjectStoreBuilder::with_url);
    Ok(Box::new(builder.build().map_err(bad_argument)?))
}

fn is_true(value: &str) -> bool {
    value == "1" || value.eq_ignore_ascii_case("true")
}

/// The default keeps trying for three minutes, which looks like a hang.
fn retry() -> RetryConfig {
    RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(20), ..RetryConfig::default() }
}

fn io_error(error: object_store::Error) -> io::Error {
    match error {
        object_store::Error::NotFound { .. } => ErrorKind::NotFound.into(),
        other => failure(other),
    }
}

fn failure(error: object_store::Error) -> io::Error {
    io::Error::other(without_secrets(&error.to_string()))
}

impl Storage for ObjectStorage {
    fn root(&self) -> &str {
        &self.url
    }

    fn account(&self) -> Option<&str> {
        self.account.as_deref()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<FileInfo>> {
        let listing = self.runtime.block_on(self.store.list_with_delimiter(Some(&self.path(folder)?)));
        let files = listing.map_err(io_error)?.objects.into_iter().filter_map(|object| {
            let name = object.location.filename()?.to_owned();
            Some(FileInfo { name, size: object.size, modified: object.last_modified.timestamp_millis() })
        });
        Ok(files.collect())
    }

    fn size(&self, path: &str) -> io::Result<u64> {
        Ok(self.runtime.block_on(self.store.head(&self.path(path)?)).map_err(io_error)?.size)
    }

    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes> {
        self.runtime.block_on(self.store.get_range(&self.path(path)?, range)).map_err(io_error)
    }
}
