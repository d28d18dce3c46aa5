//! What an engine may declare that it does.

use serde::{Deserialize, Serialize};

/// Something that an engine declares it can do. It is then held to it, and is sent no step that needs anything else.
/// Every engine in Rust creates a table, appends to it and reads all of it.
///
/// The table in `docs/capabilities.md` is made from this list.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumMessage, strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum Capability {
    /// Replaces all the rows of a table, as `INSERT OVERWRITE` does.
    Overwrite,
    /// Replaces the rows that match a predicate with new ones.
    ReplaceWhere,
    /// Runs `DELETE`, with or without a predicate.
    Delete,
    /// Runs `UPDATE`, with or without a predicate.
    Update,
    /// Runs `MERGE` with `WHEN MATCHED` and `WHEN NOT MATCHED` clauses.
    Merge,
    /// Runs `MERGE` with `WHEN NOT MATCHED BY SOURCE` clauses.
    MergeBySource,
    /// Runs, even without `merge`, a `MERGE` that only has `UPDATE SET *` and `INSERT *`, on equal keys that are unique.
    Upsert,
    /// Compacts files. A filter compares columns with partition values, by an operator or `IN`, joined by `AND`.
    Optimize,
    /// Runs `OPTIMIZE` with any other filter.
    OptimizeAnyFilter,
    /// Runs `OPTIMIZE` with `ZORDER BY`.
    ZOrder,
    /// Runs a `VACUUM` that lists the table's folder, and so deletes untracked files too.
    VacuumFull,
    /// Runs a `VACUUM` that deletes only files which the log names.
    VacuumLite,
    /// Runs a `VACUUM` that spares the versions which it is asked to keep.
    VacuumKeep,
    /// Writes a checkpoint when asked to.
    Checkpoint,
    /// Deletes expired log files when asked to.
    CleanLog,
    /// Restores the table to an earlier version.
    Restore,
    /// Reads an earlier version by its number.
    TimeTravel,
    /// Takes a time in the place of a version: in a read, a `RESTORE` or a read of the change feed.
    TimestampTravel,
    /// Reads the rows that match a predicate.
    FilteredRead,
    /// Writes to a table whose change data feed is on.
    ChangeData,
    /// Reads the change data feed.
    ChangeFeed,
    /// Lists the table's commits.
    History,
    /// Reads the table as a stream, which resumes where it stopped.
    Stream,
    /// Keeps a table open from one step to the next, and writes from that snapshot after others have committed.
    OldSnapshots,
    /// Works on a table whose `delta.isolationLevel` is `WriteSerializable`.
    WriteSerializable,
    /// Has an API that can spell two assignments to one column, and so must refuse them.
    RepeatedAssignment,
    /// Records an application's version with a write, and skips a write whose version the table already has.
    Transactions,
    /// Has columns of the type `TIMESTAMP_NTZ`.
    TimestampNtz,
    /// Has struct, array and map columns.
    NestedTypes,
    /// Has columns of the type `VARIANT`.
    Variant,
    /// Takes column names with a space, a tab, a line break or one of `,;{}()=`, without column mapping.
    AnyName,
    /// Adds the new columns and fields of the rows in an append, an overwrite or a `replaceWhere`.
    SchemaEvolution,
    /// Adds the new columns and fields of the source in a `MERGE`.
    MergeSchemaEvolution,
    /// Gives the table the schema of the new rows in an overwrite.
    SchemaReplacement,
    /// Runs `ALTER TABLE ... ADD COLUMNS`.
    AddColumns,
    /// Renames a column.
    RenameColumn,
    /// Drops a column.
    DropColumn,
    /// Moves a column to the front, or after another.
    MoveColumn,
    /// Lets a `NOT NULL` column hold NULL.
    DropNotNull,
    /// Sets table properties after the table is created.
    SetProperties,
    /// Removes table properties.
    UnsetProperties,
    /// Works on a table with type widening, and widens the type of a column.
    TypeWidening,
    /// Creates a table with column mapping, and reads and writes its rows.
    ColumnMapping,
    /// Switches column mapping on, and under it runs `OPTIMIZE`, changes the schema and reads the change feed.
    MappedMaintenance,
    /// Adds `CHECK` constraints, and enforces them.
    CheckConstraints,
    /// Drops a `CHECK` constraint.
    DropConstraint,
    /// Creates columns with invariants, and enforces them.
    Invariants,
    /// Creates generated columns, fills them, and checks the values that a write gives for them.
    GeneratedColumns,
    /// Creates columns with a default, and fills them where a write leaves them out.
    DefaultColumns,
    /// Creates identity columns, and draws their values.
    IdentityColumns,
    /// Works on a table with deletion vectors enabled. It need not write any itself.
    DeletionVectors,
    /// Works on a table with row tracking.
    RowTracking,
    /// Works on a table with liquid clustering, and changes its clustering columns.
    Clustering,
    /// Works on a table with in-commit timestamps.
    InCommitTimestamps,
    /// Works on a table whose checkpoint policy is `v2`.
    V2Checkpoints,
    /// Works on a table with UniForm, and writes Iceberg's metadata for each commit after the first.
    Uniform,
    /// Keeps its data files near `delta.targetFileSize`.
    TargetFileSize,
    /// Sees time pass when deltacheck moves the times in the table's files into the past.
    Clock,
    /// Notices files that deltacheck or another engine puts in the table's folder.
    ForeignFiles,
    /// Converts a folder of Parquet files to a Delta table.
    Convert,
    /// Makes a clone that shares the table's data files, and then reads and writes it.
    ShallowClone,
    /// Makes a clone with its own copy of the data files, and then reads and writes it.
    DeepClone,
    /// Takes, in predicates and assigned values, the functions that mean the same in Spark and in DataFusion.
    CommonFunctions,
    /// Takes any of the model's functions with Spark's meaning and coercions, in constraints and generated columns too.
    SparkFunctions,
    /// Gives a table a new definition and no rows in one commit, as `REPLACE TABLE` does.
    ReplaceTable,
    /// Makes the changes to columns that it declares to the fields of a struct too.
    AlterFields,
    /// Sets and drops the default of a column.
    SetDefault,
    /// Drops the table feature `deletionVectors`.
    DropFeature,
    /// Rewrites the files that have deleted rows, as `REORG TABLE ... APPLY (PURGE)` does.
    Purge,
    /// Clusters all the files of a table again, as `OPTIMIZE ... FULL` does.
    Recluster,
    /// Stores a table as its `deltacheck.*` properties say. Only the reference writer does.
    StorageChoices,
    /// Runs several actors at once, whose storage calls pass a gate that orders them and makes them fail.
    Races,
}

impl Capability {
    /// Every capability.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// Those that no engine has on a user's store. There deltacheck cannot change a file, hold up a call or make room
    /// for a clone, and times are whole seconds of another clock.
    pub const OF_LOCAL_TABLES: [Self; 6] =
        [Self::Clock, Self::ForeignFiles, Self::TimestampTravel, Self::Races, Self::ShallowClone, Self::DeepClone];

    /// Those of Spark's functions, and of statements that few other engines have.
    pub const OF_SPARK: [Self; 8] = [
        Self::CommonFunctions,
        Self::SparkFunctions,
        Self::ReplaceTable,
        Self::AlterFields,
        Self::SetDefault,
        Self::DropFeature,
        Self::Purge,
        Self::Recluster,
    ];
}

/// As adapters spell it, such as `merge-by-source`.
impl std::fmt::Display for Capability {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
