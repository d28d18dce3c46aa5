//! The APIs for which scripts can be written.

/// The API that a script calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The `deltalake` crate, in a Rust test.
    Crate,
    /// A Python package.
    Python(Package),
}

/// An engine with a Python API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    /// `deltalake`, which reads through DataFusion.
    Deltalake,
    /// `deltalake`, which reads through pyarrow.
    DeltalakePyarrow,
    /// Delta Spark.
    Spark,
    /// Sail, through Spark Connect.
    Sail,
    /// Polars.
    Polars,
    /// Daft.
    Daft,
    /// DuckDB.
    DuckDb,
    /// ClickHouse, through chdb.
    ChDb,
    /// Trino, through its Python client.
    Trino,
}

impl Package {
    /// The name that its engine has in deltacheck.
    pub fn engine(self) -> &'static str {
        match self {
            Self::Deltalake | Self::DeltalakePyarrow => "deltalake",
            Self::Spark => "spark",
            Self::Sail => "sail",
            Self::Polars => "polars",
            Self::Daft => "daft",
            Self::DuckDb => "duckdb",
            Self::ChDb => "chdb",
            Self::Trino => "trino",
        }
    }
}

impl Target {
    /// The API of the engine that has this name in deltacheck, if scripts can be written for it.
    pub fn of_engine(name: &str) -> Option<Self> {
        Some(Self::Python(match name {
            "delta-rs" => return Some(Self::Crate),
            "deltalake" => Package::Deltalake,
            "deltalake/pyarrow" => Package::DeltalakePyarrow,
            "spark" => Package::Spark,
            "sail" => Package::Sail,
            "polars" => Package::Polars,
            "daft" => Package::Daft,
            "duckdb" => Package::DuckDb,
            "chdb" => Package::ChDb,
            "trino" => Package::Trino,
            _ => return None,
        }))
    }

    /// The ending of a script's file name.
    pub fn extension(self) -> &'static str {
        if self == Self::Crate { "rs" } else { "py" }
    }

    /// The script's language, as Markdown names it.
    pub fn language(self) -> &'static str {
        if self == Self::Crate { "rust" } else { "python" }
    }

    /// Whether the engine needs another to make its tables.
    pub fn only_reads_and_appends(self) -> bool {
        matches!(self, Self::Python(Package::Polars | Package::Daft | Package::DuckDb | Package::ChDb))
    }
}
