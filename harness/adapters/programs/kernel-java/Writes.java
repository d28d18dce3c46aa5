import static io.delta.kernel.internal.util.Utils.singletonCloseableIterator;
import static io.delta.kernel.internal.util.Utils.toCloseableIterator;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.*;
import io.delta.kernel.data.*;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.ConcurrentTransactionException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.*;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/** A request that writes, as one transaction of the kernel. */
record Writes(Engine engine, JsonNode request) {
  private static final String CALLER = "deltacheck";

  void create() throws IOException {
    TransactionBuilder builder = Table.forPath(engine, request.get("table").asText())
        .createTransactionBuilder(engine, CALLER, Operation.CREATE_TABLE)
        .withSchema(engine, schema())
        .withPartitionColumns(engine, names("partition_by"))
        .withTableProperties(engine, properties());
    if (!clusters().isEmpty()) {
      builder = builder.withClusteringColumns(engine, clusters());
    }
    commit(builder.build(engine), List.of());
  }

  /** Gives the snapshot after the commit, where the kernel has one. */
  Optional<Snapshot> update(Snapshot snapshot) throws IOException {
    if (request.has("rows")) {
      return append(snapshot);
    }
    var builder = snapshot.buildUpdateTableTransaction(CALLER, Operation.MANUAL_UPDATE);
    builder = request.has("properties")
        ? builder.withTablePropertiesAdded(properties())
        : builder.withClusteringColumns(clusters());
    return commit(builder.build(engine), List.of());
  }

  private Optional<Snapshot> append(Snapshot snapshot) throws IOException {
    var builder = snapshot.buildUpdateTableTransaction(CALLER, Operation.WRITE);
    if (request.hasNonNull("transaction")) {
      JsonNode own = request.get("transaction");
      builder = builder.withTransactionId(own.get("app_id").asText(), own.get("version").asLong());
    }
    Transaction transaction;
    try {
      transaction = builder.build(engine);
    } catch (ConcurrentTransactionException repeated) {
      // That is how the kernel tells its caller to skip the write.
      return Optional.empty();
    }
    return commit(transaction, writeRows(transaction));
  }

  private List<Row> writeRows(Transaction transaction) throws IOException {
    Row state = transaction.getTransactionState(engine);
    String path = request.get("rows").get("path").asText();
    var file = FileStatus.of(path, Files.size(Path.of(path)), 0);
    var actions = new ArrayList<Row>();
    var batches = Kernel.readFile(engine, file, transaction.getSchema(engine), Optional.empty());
    for (ColumnarBatch batch : batches.toInMemoryList()) {
      for (var partition : partitions(batch, transaction.getPartitionColumns(engine)).entrySet()) {
        var members = engine.getExpressionHandler().createSelectionVector(partition.getValue(), 0, batch.getSize());
        var logical = singletonCloseableIterator(new FilteredColumnarBatch(batch, Optional.of(members)));
        var physical = Transaction.transformLogicalData(engine, state, logical, partition.getKey());
        DataWriteContext context = Transaction.getWriteContext(engine, state, partition.getKey());
        var files = engine.getParquetHandler()
            .writeParquetFiles(context.getTargetDirectory(), physical, context.getStatisticsColumns());
        actions.addAll(Transaction.generateAppendActions(engine, state, files, context).toInMemoryList());
      }
    }
    return actions;
  }

  private Optional<Snapshot> commit(Transaction transaction, List<Row> actions) throws IOException {
    var all = CloseableIterable.inMemoryIterable(toCloseableIterator(actions.iterator()));
    TransactionCommitResult result = transaction.commit(engine, all);
    // The kernel leaves it to its caller to write the checkpoint and the checksum that are due.
    for (PostCommitHook hook : result.getPostCommitHooks()) {
      hook.threadSafeInvoke(engine);
    }
    return result.getPostCommitSnapshot();
  }

  private StructType schema() {
    var fields = new ArrayList<Map<String, ?>>();
    for (JsonNode column : request.get("columns")) {
      fields.add(Map.of(
          "name", column.get("name"),
          "type", column.get("type"),
          "nullable", column.get("nullable"),
          "metadata", Map.of()));
    }
    JsonNode schema = Main.JSON.valueToTree(Map.of("type", "struct", "fields", fields));
    return DataTypeJsonSerDe.deserializeStructType(schema.toString());
  }

  private Map<String, String> properties() {
    return Main.JSON.convertValue(request.get("properties"), new TypeReference<>() {});
  }

  private List<String> names(String field) {
    return Main.JSON.convertValue(request.get(field), new TypeReference<>() {});
  }

  private List<Column> clusters() {
    return names("cluster_by").stream().map(Column::new).toList();
  }

  /** Which rows are in each partition. The kernel leaves that to its caller. */
  private static Map<Map<String, Literal>, boolean[]> partitions(ColumnarBatch batch, List<String> names) {
    var groups = new TreeMap<Map<String, Literal>, boolean[]>(Comparator.comparing(Writes::key));
    for (int row = 0; row < batch.getSize(); row++) {
      var values = new TreeMap<String, Literal>();
      for (String name : names) {
        values.put(name, Literals.at(batch.getColumnVector(batch.getSchema().indexOf(name)), row));
      }
      groups.computeIfAbsent(values, any -> new boolean[batch.getSize()])[row] = true;
    }
    return groups;
  }

  /** A literal has no hash, and compares bytes by their address. */
  private static String key(Map<String, Literal> partition) {
    return Main.JSON.valueToTree(partition.values().stream().map(Literal::getValue).toList()).toString();
  }
}
