import io.delta.kernel.Meta;
import java.util.List;
import java.util.Map;

/** What the kernel does, and what its API has no way to say. */
final class Declarations {
  private static final List<String> CAPABILITIES = List.of(
      "filtered-read", "time-travel", "timestamp-travel", "create", "append", "transactions", "old-snapshots",
      "checkpoint", "set-properties", "timestamp-ntz", "nested-types", "change-data", "deletion-vectors",
      "in-commit-timestamps", "v2-checkpoints", "row-tracking", "clustering", "type-widening", "clock",
      "foreign-files");

  /** It refuses Delta's other properties. It takes any of the user's own, for which `team` stands. */
  private static final List<String> PROPERTIES = List.of(
      "delta.appendOnly", "delta.checkpoint.writeStatsAsJson", "delta.checkpoint.writeStatsAsStruct",
      "delta.checkpointInterval", "delta.checkpointPolicy", "delta.dataSkippingNumIndexedCols",
      "delta.dataSkippingStatsColumns", "delta.deletedFileRetentionDuration", "delta.enableChangeDataFeed",
      "delta.enableDeletionVectors", "delta.enableExpiredLogCleanup", "delta.enableInCommitTimestamps",
      "delta.enableRowTracking", "delta.enableTypeWidening", "delta.logRetentionDuration", "team");

  private static final String OTHER_ROWS = "match or convert rows to the table's schema";
  private static final List<Map<String, ?>> LIMITS = List.of(
      limit(OTHER_ROWS, List.of("append", "refusal:unknown-column|refusal:column-left-out"), List.of()),
      limit(OTHER_ROWS, List.of("append"), List.of("given:other-type")),
      // It changes a schema only under column mapping, and there it writes no rows.
      limit("widen a column", List.of("widen-column"), List.of()));

  static Map<String, ?> hello() throws ReflectiveOperationException {
    return Map.ofEntries(
        Map.entry("protocol", 1),
        Map.entry("name", "kernel-java"),
        // javac would copy the constant, and a user's own jars could not change it.
        Map.entry("version", Meta.class.getField("KERNEL_VERSION").get(null)),
        Map.entry("dependencies", Map.of("java", System.getProperty("java.version"))),
        Map.entry("capabilities", CAPABILITIES),
        Map.entry("limits", Map.of("properties", PROPERTIES, "later_properties", PROPERTIES, "steps", LIMITS)),
        // The default engine compares as `Double.compare` does.
        Map.entry("float_order", Map.of("nan_unordered", false, "signed_zeros", true)),
        Map.entry("losses", List.of("unmatched-rows")),
        Map.entry("refuses", List.of("variantType", "variantType-preview")),
        Map.entry("stores", List.of("hdfs")),
        Map.entry("rows_format", "parquet"));
  }

  private static Map<String, ?> limit(String cannot, List<String> step, List<String> column) {
    return Map.of("cannot", cannot, "when", Map.of("step", step, "column", column));
  }
}
