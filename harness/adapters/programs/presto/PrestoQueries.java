import static java.nio.charset.StandardCharsets.UTF_8;

import com.facebook.presto.common.type.*;
import com.facebook.presto.delta.DeltaConnectorFactory;
import com.facebook.presto.testing.LocalQueryRunner;
import com.facebook.presto.testing.TestingSession;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import java.io.*;
import java.nio.file.Files;
import java.util.*;
import java.util.stream.IntStream;

/** Runs the `sql` of each line of JSON in Presto, with no server, and prints a line of JSON with the result. */
public final class PrestoQueries {
  private static final Map<String, String> DELTA_NAMES = Map.of(
      "tinyint", "byte", "smallint", "short", "bigint", "long", "real", "float",
      "varchar", "string", "varbinary", "binary", "timestamp", "timestamp_ntz");

  public static void main(String[] arguments) throws IOException {
    // What Presto logs must not touch the replies.
    var replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    java.util.logging.LogManager.getLogManager().reset();
    var session = TestingSession.testSessionBuilder().setCatalog("delta").setTimeZoneKey(TimeZoneKey.UTC_KEY);
    // A plan takes milliseconds. By default the optimizer goes round a loop for three minutes before it gives up.
    session.setSystemProperty("iterative_optimizer_timeout", "15s");
    var presto = new LocalQueryRunner(session.build());
    String metastore = Files.createTempDirectory("metastore").toUri().toString();
    presto.createCatalog(
        "delta", new DeltaConnectorFactory(), Map.of("hive.metastore", "file", "hive.metastore.catalog.dir", metastore));

    var json = new ObjectMapper();
    replies.println(json.writeValueAsString(Map.of(
        "version", DeltaConnectorFactory.class.getPackage().getImplementationVersion().split("-")[0],
        "dependencies", Map.of("java", System.getProperty("java.version")))));
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      Object reply;
      try {
        reply = run(presto, json.readTree(line).get("sql").asText());
      } catch (Exception | AssertionError | StackOverflowError error) {
        reply = Map.of("causes", Throwables.getCausalChain(error).stream().map(Throwable::toString).toList());
      }
      replies.println(json.writeValueAsString(reply));
    }
    System.exit(0);
  }

  private static Object run(LocalQueryRunner presto, String sql) {
    var done = presto.executeWithPlan(
        presto.getDefaultSession(), sql, com.facebook.presto.spi.WarningCollector.NOOP);
    var names = ((com.facebook.presto.spi.plan.OutputNode) done.getQueryPlan().getRoot()).getColumnNames();
    var result = done.getMaterializedResult();
    var columns = IntStream.range(0, names.size()).mapToObj(at -> field(names.get(at), result.getTypes().get(at)));
    var rows = result.getMaterializedRows().stream().map(row -> value(row.getFields()));
    return Map.of("columns", columns.toList(), "rows", rows.toList());
  }

  private static Object field(String name, Type type) {
    return Map.of("name", name, "type", type(type), "nullable", true);
  }

  /** In the JSON form of the Delta protocol. */
  private static Object type(Type type) {
    if (type instanceof RowType row) {
      var fields = row.getFields().stream().map(each -> field(each.getName().orElseThrow(), each.getType()));
      return Map.of("type", "struct", "fields", fields.toList());
    }
    if (type instanceof ArrayType array) {
      return Map.of("type", "array", "elementType", type(array.getElementType()), "containsNull", true);
    }
    if (type instanceof MapType map) {
      return Map.of(
          "type", "map", "keyType", type(map.getKeyType()), "valueType", type(map.getValueType()),
          "valueContainsNull", true);
    }
    return DELTA_NAMES.getOrDefault(type.getDisplayName(), type.getDisplayName());
  }

  /** As Presto's server would send it, but for a map, which is a list of pairs. */
  private static Object value(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(each -> value(Arrays.asList(each.getKey(), each.getValue()))).toList();
    }
    return value instanceof List<?> parts ? parts.stream().map(PrestoQueries::value).toList() : value;
  }
}
