import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.*;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;

/** The kernel's literals, from a request's text or from a column's value. */
final class Literals {
  static Literal parse(JsonNode node) {
    DataType type = type(node.get("type").asText());
    return of(node.hasNonNull("value") ? value(node.get("value").asText(), type) : null, type);
  }

  static Literal at(ColumnVector column, int row) {
    DataType type = column.getDataType();
    // The kernel's helper does not know TIMESTAMP_NTZ.
    DataType known = type instanceof TimestampNTZType ? LongType.LONG : type;
    return of(VectorUtils.getValueAsObject(column, known, row), type);
  }

  private static Literal of(Object value, DataType type) {
    if (value == null) {
      return Literal.ofNull(type);
    }
    if (type instanceof DecimalType decimal) {
      return Literal.ofDecimal((BigDecimal) value, decimal.getPrecision(), decimal.getScale());
    }
    return switch (type.toString()) {
      case "boolean" -> Literal.ofBoolean((Boolean) value);
      case "byte" -> Literal.ofByte((Byte) value);
      case "short" -> Literal.ofShort((Short) value);
      case "integer" -> Literal.ofInt((Integer) value);
      case "long" -> Literal.ofLong((Long) value);
      case "float" -> Literal.ofFloat((Float) value);
      case "double" -> Literal.ofDouble((Double) value);
      case "binary" -> Literal.ofBinary((byte[]) value);
      case "date" -> Literal.ofDate((Integer) value);
      case "timestamp" -> Literal.ofTimestamp((Long) value);
      case "timestamp_ntz" -> Literal.ofTimestampNtz((Long) value);
      default -> Literal.ofString((String) value);
    };
  }

  private static DataType type(String name) {
    if (name.startsWith("decimal")) {
      String[] parts = name.split("\\D+");
      return new DecimalType(Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
    }
    return BasePrimitiveType.createPrimitive(name.equals("void") ? "boolean" : name);
  }

  private static Object value(String text, DataType type) {
    return switch (type.toString()) {
      case "boolean" -> Boolean.valueOf(text);
      case "byte" -> Byte.valueOf(text);
      case "short" -> Short.valueOf(text);
      case "integer" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(text.replace("inf", "Infinity"));
      case "double" -> Double.valueOf(text.replace("inf", "Infinity"));
      case "string" -> text;
      case "binary" -> HexFormat.of().parseHex(text);
      case "date" -> (int) LocalDate.parse(text).toEpochDay();
      case "timestamp", "timestamp_ntz" -> micros(LocalDateTime.parse(text.replace(' ', 'T')));
      default -> new BigDecimal(text);
    };
  }

  private static long micros(LocalDateTime time) {
    return time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.getNano() / 1000;
  }
}
