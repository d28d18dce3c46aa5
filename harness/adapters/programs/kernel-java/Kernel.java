import static io.delta.kernel.internal.util.Utils.singletonCloseableIterator;
import static io.delta.kernel.internal.util.Utils.toCloseableIterator;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.*;
import io.delta.kernel.data.*;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.exceptions.CheckpointAlreadyExistsException;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.ColumnMapping.ColumnMappingMode;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import org.apache.hadoop.conf.Configuration;

/** Each request as calls to the kernel. Rows cross as Parquet, through the default engine. */
final class Kernel {
  private final Engine engine = DefaultEngine.create(configuration());
  private final Map<String, Snapshot> writers = new HashMap<>();

  private static Configuration configuration() {
    var configuration = new Configuration();
    // The usual one keeps a checksum beside each file, which other engines leave stale.
    configuration.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    return configuration;
  }

  Map<String, ?> answer(JsonNode request) throws IOException, ReflectiveOperationException {
    String op = request.get("op").asText();
    return switch (op) {
      case "hello" -> Declarations.hello();
      case "begin" -> {
        writers.clear();
        yield Map.of();
      }
      case "refresh" -> Map.of();
      case "open" -> {
        Table table = Table.forPath(engine, request.get("table").asText());
        writers.put(request.get("writer").asText(), table.getLatestSnapshot(engine));
        yield Map.of();
      }
      case "read" -> read(request);
      case "create" -> {
        new Writes(engine, request).create();
        yield Map.of();
      }
      case "append", "set-properties", "cluster-by" -> update(request);
      case "checkpoint" -> checkpoint(request);
      default -> throw new UnsupportedOperationException("the adapter has no `" + op + "`");
    };
  }

  private Snapshot snapshot(JsonNode request) {
    if (request.hasNonNull("writer")) {
      return writers.get(request.get("writer").asText());
    }
    Table table = Table.forPath(engine, request.get("table").asText());
    if (request.hasNonNull("version")) {
      return table.getSnapshotAsOfVersion(engine, request.get("version").asLong());
    }
    if (request.hasNonNull("time")) {
      return table.getSnapshotAsOfTimestamp(engine, request.get("time").asLong());
    }
    return table.getLatestSnapshot(engine);
  }

  private Map<String, ?> read(JsonNode request) throws IOException {
    Snapshot snapshot = snapshot(request);
    ScanBuilder builder = snapshot.getScanBuilder();
    if (request.hasNonNull("filter")) {
      builder = builder.withFilter(Filters.predicate(request.get("filter").get("tree")));
    }
    if (request.hasNonNull("columns")) {
      var schema = new StructType();
      for (JsonNode name : request.get("columns")) {
        if (snapshot.getSchema().indexOf(name.asText()) < 0) {
          throw new IllegalArgumentException("the table has no column " + name);
        }
        schema = schema.add(snapshot.getSchema().get(name.asText()));
      }
      builder = builder.withReadSchema(schema);
    }
    writeRows(request.get("into").asText(), rowsOf(builder.build()));
    return Map.of(
        "version", snapshot.getVersion(),
        "schema", Main.JSON.readTree(snapshot.getSchema().toJson()),
        "partition_by", snapshot.getPartitionColumnNames(),
        "properties", snapshot.getTableProperties());
  }

  private List<FilteredColumnarBatch> rowsOf(Scan scan) throws IOException {
    Row state = scan.getScanState(engine);
    StructType physical = ScanStateRow.getPhysicalDataReadSchema(state);
    // The Parquet reader skips row groups by physical names, and the kernel does not translate the filter.
    Optional<Predicate> filter =
        scan.getRemainingFilter().filter(any -> ScanStateRow.getColumnMappingMode(state) == ColumnMappingMode.NONE);
    var batches = new ArrayList<FilteredColumnarBatch>();
    for (FilteredColumnarBatch files : scan.getScanFiles(engine).toInMemoryList()) {
      for (Row file : files.getRows().toInMemoryList()) {
        var data = readFile(engine, InternalScanFileUtils.getAddFileStatus(file), physical, filter);
        batches.addAll(Scan.transformPhysicalData(engine, state, file, data).toInMemoryList());
      }
    }
    return batches;
  }

  private Map<String, ?> checkpoint(JsonNode request) throws IOException {
    try {
      Table.forPath(engine, request.get("table").asText()).checkpoint(engine, snapshot(request).getVersion());
    } catch (CheckpointAlreadyExistsException done) {
      // That is the kernel's word for having nothing to do.
    }
    return Map.of();
  }

  /** A writer goes on from the snapshot that its commit leaves, if the kernel gives one. */
  private Map<String, ?> update(JsonNode request) throws IOException {
    Optional<Snapshot> after = new Writes(engine, request).update(snapshot(request));
    if (request.hasNonNull("writer")) {
      after.ifPresent(snapshot -> writers.put(request.get("writer").asText(), snapshot));
    }
    return Map.of();
  }

  static CloseableIterator<ColumnarBatch> readFile(
      Engine engine, FileStatus file, StructType schema, Optional<Predicate> filter) throws IOException {
    return engine.getParquetHandler()
        .readParquetFiles(singletonCloseableIterator(file), schema, filter)
        .map(FileReadResult::getData);
  }

  private void writeRows(String into, List<FilteredColumnarBatch> batches) throws IOException {
    Files.deleteIfExists(Path.of(into));
    if (batches.stream().anyMatch(batch -> batch.getRows().hasNext())) {
      engine.getParquetHandler().writeParquetFileAtomically(into, toCloseableIterator(batches.iterator()));
    } else {
      Files.createFile(Path.of(into));
    }
  }
}
