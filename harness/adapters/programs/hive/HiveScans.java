import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import io.delta.hive.*;
import io.delta.standalone.types.*;
import io.delta.standalone.types.StructField;
import java.io.*;
import java.util.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.ColumnProjectionUtils;
import org.apache.hadoop.hive.serde2.objectinspector.*;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.*;
import org.apache.hive.common.util.HiveVersionInfo;
import org.codehaus.jackson.JsonNode;
import org.codehaus.jackson.map.ObjectMapper;

/** For each line of JSON, scans the `columns` of a `table` as a task of Hive does, and prints a line of JSON. */
public final class HiveScans {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final JobConf SITE = new JobConf();

  public static void main(String[] arguments) throws IOException {
    // What Hive logs must not touch the replies.
    var replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    SITE.set("hive.input.format", HiveInputFormat.class.getName());
    // The usual one wants Hadoop's own checksum beside each file to be right.
    SITE.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    replies.println(JSON.writeValueAsString(Map.of(
        "version", DeltaInputFormat.class.getPackage().getImplementationVersion(),
        "dependencies", Map.of("java", System.getProperty("java.version"), "hive", HiveVersionInfo.getVersion()))));
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      Object reply;
      try {
        JsonNode request = JSON.readTree(line);
        reply = scan(request.get("table").asText(), request.path("columns"));
      } catch (Exception | AssertionError | StackOverflowError error) {
        reply = Map.of("causes", Throwables.getCausalChain(error).stream().map(Throwable::toString).toList());
      }
      replies.println(JSON.writeValueAsString(reply));
    }
    System.exit(0);
  }

  private static Object scan(String table, JsonNode wanted) throws Exception {
    var job = new JobConf(SITE);
    // A user must repeat the table's schema in CREATE EXTERNAL TABLE.
    var snapshot = DeltaHelper.loadDeltaLatestSnapshot(job, new Path(table));
    List<StructField> fields = List.of(snapshot.getMetadata().getSchema().getFields());
    List<String> names = fields.stream().map(field -> field.getName().toLowerCase(Locale.ROOT)).toList();
    var declared = new Properties();
    declared.put("location", table);
    declared.put("columns", String.join(",", names));
    declared.put("columns.types", fields.stream().map(field -> hiveType(field.getDataType())).collect(joining(":")));
    var handler = new DeltaStorageHandler();
    handler.setConf(job);
    var settings = new HashMap<String, String>();
    handler.configureInputJobProperties(new TableDesc(DeltaInputFormat.class, DeltaOutputFormat.class, declared), settings);
    settings.forEach(job::set);
    declared.stringPropertyNames().forEach(key -> job.set(key, declared.getProperty(key)));

    var places = new ArrayList<Integer>();
    for (JsonNode name : wanted) {
      places.add(names.indexOf(name.asText().toLowerCase(Locale.ROOT)));
    }
    for (int place = 0; wanted.size() == 0 && place < names.size(); place++) {
      places.add(place);
    }
    if (places.contains(-1)) {
      throw new IllegalArgumentException("the table lacks one of the columns " + wanted);
    }
    ColumnProjectionUtils.appendReadColumns(job, places);
    var columns = new ArrayList<JsonNode>();
    JsonNode schema = JSON.readTree(snapshot.getMetadata().getSchema().toJson());
    places.forEach(place -> columns.add(schema.get("fields").get(place)));
    return Map.of("columns", columns, "rows", rows(job, declared, places));
  }

  private static List<Object> rows(JobConf job, Properties declared, List<Integer> places) throws Exception {
    var serDe = new ParquetHiveSerDe();
    serDe.initialize(job, declared);
    var struct = (StructObjectInspector) serDe.getObjectInspector();
    var format = new DeltaInputFormat();
    var rows = new ArrayList<Object>();
    for (InputSplit split : format.getSplits(job, 1)) {
      // A split reaches its task as bytes.
      var sent = WritableUtils.clone((DeltaInputSplit) split, job);
      try (var reader = format.getRecordReader(sent, job, Reporter.NULL)) {
        for (var stored = reader.createValue(); reader.next(reader.createKey(), stored); ) {
          Object row = serDe.deserialize(stored);
          var fields = places.stream().map(struct.getAllStructFieldRefs()::get);
          rows.add(fields.map(it -> value(struct.getStructFieldData(row, it), it.getFieldObjectInspector())).toList());
        }
      }
    }
    return rows;
  }

  private static String hiveType(DataType type) {
    if (type instanceof StructType struct) {
      var fields = Arrays.stream(struct.getFields());
      return fields.map(it -> it.getName().toLowerCase(Locale.ROOT) + ":" + hiveType(it.getDataType()))
          .collect(joining(",", "struct<", ">"));
    }
    if (type instanceof ArrayType array) {
      return "array<" + hiveType(array.getElementType()) + ">";
    }
    if (type instanceof MapType map) {
      return "map<" + hiveType(map.getKeyType()) + "," + hiveType(map.getValueType()) + ">";
    }
    return type instanceof DecimalType it ? "decimal(" + it.getPrecision() + "," + it.getScale() + ")" : type.getCatalogString();
  }

  /** A struct is a list, and a map a list of pairs. */
  private static Object value(Object data, ObjectInspector inspector) {
    if (data == null) {
      return null;
    }
    if (inspector instanceof StructObjectInspector struct) {
      var fields = struct.getAllStructFieldRefs().stream();
      return fields.map(it -> value(struct.getStructFieldData(data, it), it.getFieldObjectInspector())).toList();
    }
    if (inspector instanceof ListObjectInspector list) {
      List<?> items = list.getList(data);
      return items == null ? null : items.stream().map(it -> value(it, list.getListElementObjectInspector())).toList();
    }
    if (inspector instanceof MapObjectInspector map) {
      Map<?, ?> entries = map.getMap(data);
      return entries == null ? null : entries.entrySet().stream().map(it -> Arrays.asList(
          value(it.getKey(), map.getMapKeyObjectInspector()),
          value(it.getValue(), map.getMapValueObjectInspector()))).toList();
    }
    Object plain = ((PrimitiveObjectInspector) inspector).getPrimitiveJavaObject(data);
    return plain == null || plain instanceof byte[] ? plain : plain.toString();
  }
}
