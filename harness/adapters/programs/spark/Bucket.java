import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** A client of deltacheck's S3 endpoint on loopback. It tries nothing twice, so each retry is Delta's own. */
record Bucket(String name, int port) {
  /** The key of a folder ends in a slash. */
  record Entry(String key, long size, long modified) {}

  /** Null if there is no such file. */
  Entry head(String key) throws IOException {
    try {
      HttpURLConnection reply = send("HEAD", encoded(key), null, true);
      return new Entry(key, reply.getContentLengthLong(), reply.getLastModified());
    } catch (FileNotFoundException absent) {
      return null;
    }
  }

  byte[] get(String key) throws IOException {
    return body(send("GET", encoded(key), null, true));
  }

  void put(String key, byte[] bytes, boolean overwrite) throws IOException {
    body(send("PUT", encoded(key), bytes, overwrite));
  }

  void delete(String key) throws IOException {
    body(send("DELETE", encoded(key), null, true));
  }

  List<Entry> list(String prefix) throws IOException {
    List<Entry> entries = new ArrayList<>();
    String token = "";
    do {
      String query = "?list-type=2&encoding-type=url&delimiter=/&prefix=" + encoded(prefix);
      Element page = parsed(body(send("GET", query + "&continuation-token=" + encoded(token), null, true)));
      for (Element file : elements(page, "Contents")) {
        long modified = Instant.parse(text(file, "LastModified")).toEpochMilli();
        entries.add(new Entry(key(file, "Key"), Long.parseLong(text(file, "Size")), modified));
      }
      elements(page, "CommonPrefixes").forEach(folder -> entries.add(new Entry(key(folder, "Prefix"), 0, 0)));
      token = text(page, "NextContinuationToken");
    } while (!token.isEmpty());
    return entries;
  }

  private HttpURLConnection send(String method, String target, byte[] bytes, boolean overwrite) throws IOException {
    URI address = URI.create("http://127.0.0.1:" + port + "/" + name + "/" + target);
    HttpURLConnection call = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    call.setRequestMethod(method);
    if (!overwrite) {
      call.setRequestProperty("If-None-Match", "*");
    }
    if (bytes != null) {
      call.setDoOutput(true);
      call.getOutputStream().write(bytes);
    }
    int status = call.getResponseCode();
    if (status < 300) {
      return call;
    }
    InputStream error = call.getErrorStream();
    String cause = error == null ? "" : new String(error.readAllBytes(), StandardCharsets.UTF_8);
    call.disconnect();
    throw switch (status) {
      case 404 -> new FileNotFoundException(target);
      case 412 -> new FileAlreadyExistsException(target);
      default -> new IOException("the store answers " + method + " with " + status + " " + cause);
    };
  }

  private static byte[] body(HttpURLConnection reply) throws IOException {
    try (InputStream stream = reply.getInputStream()) {
      return stream.readAllBytes();
    }
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  private static Element parsed(byte[] xml) throws IOException {
    try {
      var parser = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
      return parser.parse(new ByteArrayInputStream(xml)).getDocumentElement();
    } catch (ParserConfigurationException | SAXException cause) {
      throw new IOException(cause);
    }
  }

  private static List<Element> elements(Element parent, String tag) {
    NodeList nodes = parent.getElementsByTagName(tag);
    List<Element> found = new ArrayList<>();
    for (int place = 0; place < nodes.getLength(); place++) {
      found.add((Element) nodes.item(place));
    }
    return found;
  }

  private static String key(Element parent, String tag) {
    return URLDecoder.decode(text(parent, tag), StandardCharsets.UTF_8);
  }

  private static String text(Element parent, String tag) {
    return elements(parent, tag).stream().map(Element::getTextContent).findFirst().orElse("");
  }
}
