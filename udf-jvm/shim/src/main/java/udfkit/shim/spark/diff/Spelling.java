package udfkit.shim.spark.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The text of one of {@link Values}'s values. */
public enum Spelling {
  /** As Hive prints it. */
  HIVE,
  /** Like JSON, and so that values that differ never look alike. */
  EXACT;

  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";

  /** A whole cell, which Hive does not quote. */
  public static String asHive(Object value) {
    if (value instanceof BigDecimal) {
      return ((BigDecimal) value).toPlainString();
    } else if (value instanceof Temporal) {
      return HIVE.ofTime((Temporal) value);
    }
    return value == null ? "NULL" : value instanceof String ? (String) value : HIVE.of(value);
  }

  String of(Object value) {
    if (value == null) {
      return this == HIVE ? "null" : "NULL";
    } else if (value instanceof String) {
      return quoted((String) value);
    } else if (value instanceof BigDecimal) {
      return ((BigDecimal) value).stripTrailingZeros().toPlainString();
    } else if (value instanceof Temporal) {
      return quoted(ofTime((Temporal) value));
    } else if (value instanceof ByteBuffer) {
      return ofBytes(((ByteBuffer) value).array());
    } else if (value instanceof List) {
      return "[" + ofEach((List<?>) value, ",") + "]";
    }
    StringJoiner entries = new StringJoiner(",", "{", "}");
    if (value instanceof Map) {
      ((Map<?, ?>) value).forEach((key, item) -> entries.add(of(key) + ":" + of(item)));
    } else if (value instanceof Values.Fields) {
      Values.Fields fields = (Values.Fields) value;
      for (int at = 0; at < fields.values.size(); at++) {
        entries.add(quoted(fields.name(at).toLowerCase(Locale.ROOT)) + ":" + of(fields.values.get(at)));
      }
    } else {
      return value.toString();
    }
    return entries.toString();
  }

  String ofEach(List<?> values, String between) {
    return values.stream().map(this::of).collect(Collectors.joining(between));
  }

  private String ofTime(Temporal time) {
    String day = DateTimeFormatter.ISO_LOCAL_DATE.format(time);
    if (time instanceof LocalDate) {
      return day;
    }
    boolean showsOffset = this == EXACT && time instanceof ZonedDateTime;
    return day + " " + (showsOffset ? DateTimeFormatter.ISO_OFFSET_TIME : DateTimeFormatter.ISO_LOCAL_TIME).format(time);
  }

  private String ofBytes(byte[] bytes) {
    if (this == HIVE) {
      return new String(bytes, UTF_8);
    }
    StringBuilder hex = new StringBuilder("X'");
    for (byte one : bytes) {
      hex.append(String.format("%02X", one));
    }
    return hex + "'";
  }

  private String quoted(String text) {
    StringBuilder out = new StringBuilder("\"");
    for (char unit : text.toCharArray()) {
      if (ESCAPED.indexOf(unit) >= 0) {
        out.append('\\').append(ESCAPES.charAt(ESCAPED.indexOf(unit)));
      } else if (unit < ' ' || this == EXACT && isHardToSee(unit)) {
        out.append(String.format("\\u%04x", (int) unit));
      } else {
        out.append(unit);
      }
    }
    return out.append('"').toString();
  }

  private static boolean isHardToSee(char unit) {
    int type = Character.getType(unit);
    return unit != ' ' && Character.isSpaceChar(unit)
        || type == Character.CONTROL || type == Character.FORMAT || type == Character.NON_SPACING_MARK;
  }
}
