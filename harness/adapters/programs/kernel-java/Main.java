import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.UnsupportedProtocolVersionException;
import io.delta.kernel.exceptions.UnsupportedTableFeatureException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Map;

/** Delta Kernel for Java as an adapter: the message loop. */
public final class Main {
  static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] arguments) throws IOException {
    // What the kernel's libraries print must not touch the replies.
    var replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var kernel = new Kernel();
    for (String line; (line = requests.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      var reply = JSON.createObjectNode().putPOJO("id", request.get("id"));
      try {
        reply.putPOJO("ok", kernel.answer(request));
      } catch (Filters.Skip skip) {
        reply.put("skip", skip.getMessage());
      } catch (Exception | AssertionError | StackOverflowError error) {
        reply.putPOJO("error", describe(error));
      }
      replies.println(JSON.writeValueAsString(reply));
    }
  }

  /** The innermost cause says most: the kernel wraps it in accounts of what it was doing. */
  private static Map<String, String> describe(Throwable error) {
    while (error.getCause() != null) {
      error = error.getCause();
    }
    return Map.of("class", classOf(error), "message", error.toString());
  }

  private static String classOf(Throwable error) {
    if (error instanceof ConcurrentWriteException) {
      return "conflict";
    }
    if (error instanceof UnsupportedOperationException
        || error instanceof UnsupportedProtocolVersionException
        || error instanceof UnsupportedTableFeatureException) {
      return "unsupported";
    }
    if (error instanceof Error || error instanceof NullPointerException) {
      return "panic";
    }
    return error.toString().contains("No space left on device") ? "environment" : "other";
  }
}
