import static io.delta.kernel.internal.util.Utils.singletonCloseableIterator;
import static io.delta.kernel.internal.util.Utils.toCloseableIterator;

import io.delta.kernel.*;
import io.delta.kernel.data.*;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.*;
import io.delta.kernel.expressions.*;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.types.*;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;
import org.apache.hadoop.conf.Configuration;

/** `Probe TABLE ACTION [FILTER]` does one thing with the kernel. Rows are printed as JSON. */
public final class Probe {
  private static final Engine ENGINE = DefaultEngine.create(new Configuration());
  private static final Column X = new Column("x");
  private static final Map<String, Predicate> FILTERS = Map.of(
      "x > 1.0", new Predicate(">", X, Literal.ofDouble(1.0)),
      "1 < x", new Predicate("<", Literal.ofInt(1), X),
      "x > 1", new Predicate(">", X, Literal.ofInt(1)),
      "x = 1.50", new Predicate("=", X, Literal.ofDecimal(new BigDecimal("1.50"), 10, 2)),
      "x = -0.0", new Predicate("=", X, Literal.ofDouble(-0.0)),
      "x = 1582-10-12", new Predicate("=", X, Literal.ofDate((int) LocalDate.of(1582, 10, 12).toEpochDay())),
      "x = 1970-01-01 00:00:00", new Predicate("=", X, Literal.ofTimestampNtz(0)),
      "`a.b` > 1", new Predicate(">", new Column("a.b"), Literal.ofInt(1)),
      "COALESCE(p, 0) = 1",
      new Predicate("=", new ScalarExpression("COALESCE", List.of(new Column("p"), Literal.ofInt(0))), Literal.ofInt(1)));

  public static void main(String[] arguments) throws IOException {
    Table table = Table.forPath(ENGINE, arguments[0]);
    switch (arguments[1]) {
      case "read" -> {
        ScanBuilder scan = table.getLatestSnapshot(ENGINE).getScanBuilder();
        for (var batch : rowsOf((arguments.length > 2 ? scan.withFilter(FILTERS.get(arguments[2])) : scan).build())) {
          batch.getRows().forEachRemaining(row -> System.out.println(JsonUtils.rowToJson(withTimesAsNumbers(row))));
        }
      }
      case "load" -> TableManager.loadSnapshot(arguments[0]).build(ENGINE);
      case "checkpoint" -> table.checkpoint(ENGINE, table.getLatestSnapshot(ENGINE).getVersion());
      case "append-again" -> append(table, rowsOf(table.getLatestSnapshot(ENGINE).getScanBuilder().build()));
      case "create-with-timestamps" -> create(table, List.of(), Map.of("delta.enableInCommitTimestamps", "true"));
      case "create-by-p-twice" -> create(table, List.of("p", "p"), Map.of());
      default -> throw new IllegalArgumentException(arguments[1]);
    }
  }

  /** The kernel has no JSON for a DATE or a TIMESTAMP_NTZ, so they pass as the numbers that hold them. */
  private static Row withTimesAsNumbers(Row row) {
    var numbers = Map.<DataType, DataType>of(DateType.DATE, IntegerType.INTEGER, TimestampNTZType.TIMESTAMP_NTZ, LongType.LONG);
    var schema = new StructType(row.getSchema().fields().stream()
        .map(field -> new StructField(field.getName(), numbers.getOrDefault(field.getDataType(), field.getDataType()), true))
        .toList());
    return (Row) Proxy.newProxyInstance(Row.class.getClassLoader(), new Class<?>[] {Row.class},
        (proxy, method, arguments) -> method.getName().equals("getSchema") ? schema : method.invoke(row, arguments));
  }

  private static List<FilteredColumnarBatch> rowsOf(Scan scan) throws IOException {
    Row state = scan.getScanState(ENGINE);
    var batches = new ArrayList<FilteredColumnarBatch>();
    for (FilteredColumnarBatch files : scan.getScanFiles(ENGINE).toInMemoryList()) {
      for (Row file : files.getRows().toInMemoryList()) {
        var status = singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file));
        var data = ENGINE.getParquetHandler()
            .readParquetFiles(status, ScanStateRow.getPhysicalDataReadSchema(state), scan.getRemainingFilter());
        batches.addAll(Scan.transformPhysicalData(ENGINE, state, file, data.map(FileReadResult::getData)).toInMemoryList());
      }
    }
    return batches;
  }

  private static void create(Table table, List<String> partitions, Map<String, String> properties) throws IOException {
    Transaction transaction = table.createTransactionBuilder(ENGINE, "probe", Operation.CREATE_TABLE)
        .withSchema(ENGINE, new StructType().add("k", IntegerType.INTEGER).add("p", IntegerType.INTEGER))
        .withPartitionColumns(ENGINE, partitions)
        .withTableProperties(ENGINE, properties)
        .build(ENGINE);
    for (var hook : transaction.commit(ENGINE, CloseableIterable.emptyIterable()).getPostCommitHooks()) {
      hook.threadSafeInvoke(ENGINE);
    }
  }

  private static void append(Table table, List<FilteredColumnarBatch> rows) throws IOException {
    Transaction transaction = table.createTransactionBuilder(ENGINE, "probe", Operation.WRITE).build(ENGINE);
    Row state = transaction.getTransactionState(ENGINE);
    DataWriteContext context = Transaction.getWriteContext(ENGINE, state, Map.of());
    var data = Transaction.transformLogicalData(ENGINE, state, toCloseableIterator(rows.iterator()), Map.of());
    var files = ENGINE.getParquetHandler().writeParquetFiles(context.getTargetDirectory(), data, List.of());
    var actions = Transaction.generateAppendActions(ENGINE, state, files, context);
    transaction.commit(ENGINE, CloseableIterable.inMemoryIterable(actions));
  }
}
