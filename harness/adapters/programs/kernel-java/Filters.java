import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.expressions.*;
import java.util.ArrayList;
import java.util.List;

/** A filter's tree as the kernel's predicate. */
final class Filters {
  /** The kernel has no way to spell the filter. */
  static final class Skip extends RuntimeException {
    Skip(String what) {
      super("the kernel has no " + what);
    }
  }

  /** The kernel has no CAST, but in a comparison it converts each of these to a later one. */
  private static final List<String> WIDENING = List.of("byte", "short", "integer", "long", "float", "double");

  static Predicate predicate(JsonNode node) {
    String op = node.get("op").asText();
    JsonNode args = node.path("args");
    if (node.path("alike").isNull()) {
      throw new Skip("comparison of operands that have no one type");
    }
    var alike = new ArrayList<Expression>();
    node.path("alike").forEach(operand -> alike.add(expression(unwidened(operand, node.get("alike")))));
    Predicate positive = switch (op.replaceFirst("^not-", "")) {
      case "and" -> new And(predicate(args.get(0)), predicate(args.get(1)));
      case "or" -> new Or(predicate(args.get(0)), predicate(args.get(1)));
      case "not" -> not(predicate(args.get(0)));
      case "is-null" -> new Predicate("IS_NULL", expression(args.get(0)));
      case "is-not-null" -> new Predicate("IS_NOT_NULL", expression(args.get(0)));
      case "=", "<", "<=", ">", ">=" -> new Predicate(op, alike);
      case "<>" -> not(new Predicate("=", alike));
      case "<=>" -> new Predicate("IS NOT DISTINCT FROM", alike);
      case "in" -> new In(alike.get(0), alike.subList(1, alike.size()));
      case "between" ->
          new And(new Predicate(">=", alike.get(0), alike.get(1)), new Predicate("<=", alike.get(0), alike.get(2)));
      case "literal", "column", "field", "coalesce" -> new Predicate("=", expression(node), Literal.ofBoolean(true));
      default -> throw new Skip("`" + op + "`");
    };
    return op.startsWith("not-") ? not(positive) : positive;
  }

  private static Predicate not(Predicate operand) {
    return new Predicate("NOT", operand);
  }

  private static Expression expression(JsonNode node) {
    return switch (node.get("op").asText()) {
      case "literal" -> Literals.parse(node);
      case "column" -> new Column(node.get("name").asText());
      case "field" -> {
        if (expression(node.get("args").get(0)) instanceof Column struct) {
          yield struct.appendNestedField(node.get("name").asText());
        }
        throw new Skip("field of a computed struct");
      }
      case "coalesce" -> {
        var operands = new ArrayList<Expression>();
        for (JsonNode operand : node.get("args")) {
          if (!operand.get("type").equals(node.get("type"))) {
            throw new Skip("COALESCE of several types");
          }
          operands.add(expression(operand));
        }
        yield new ScalarExpression("COALESCE", operands);
      }
      default -> predicate(node);
    };
  }

  /** The operand without a cast that the kernel makes by itself, towards the other one of a pair. */
  private static JsonNode unwidened(JsonNode operand, JsonNode all) {
    if (all.size() != 2 || !isCast(operand) || (isCast(all.get(0)) && isCast(all.get(1)))) {
      return operand;
    }
    JsonNode inner = operand.get("args").get(0);
    int from = WIDENING.indexOf(inner.get("type").asText());
    return from >= 0 && from < WIDENING.indexOf(operand.get("type").asText()) ? inner : operand;
  }

  private static boolean isCast(JsonNode node) {
    return node.get("op").asText().equals("cast");
  }
}
