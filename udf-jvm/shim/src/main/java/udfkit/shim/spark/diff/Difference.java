package udfkit.shim.spark.diff;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Names the kind of the first difference between Java's value and Rust's. Each method gives null for none. */
final class Difference implements Serializable {
  private static final long serialVersionUID = 1;

  private final double tolerance;

  Difference(double tolerance) {
    this.tolerance = tolerance;
  }

  String ofRows(List<?> java, List<?> rust) {
    return java.size() != rust.size() ? "the number of rows differs" : ofItems(java, rust, "", "");
  }

  /** `place` is the path to the values within the result, such as `[].price`. */
  String of(Object java, Object rust, String place) {
    if (java == null || rust == null) {
      return java == rust ? null : at(place, java == null ? "only Java gives NULL" : "only Rust gives NULL");
    } else if (java instanceof Number && rust instanceof Number) {
      return areClose((Number) java, (Number) rust) ? null : at(place, "the numbers differ");
    } else if (java instanceof List && rust instanceof List) {
      return ((List<?>) java).size() != ((List<?>) rust).size()
          ? at(place, "the arrays' lengths differ")
          : ofItems((List<?>) java, (List<?>) rust, place, place + "[]");
    } else if (java instanceof Map && rust instanceof Map) {
      return ofMaps(byKeysText((Map<?, ?>) java), byKeysText((Map<?, ?>) rust), place);
    } else if (java instanceof Values.Fields && rust instanceof Values.Fields) {
      return ofStructs((Values.Fields) java, (Values.Fields) rust, place);
    } else if (java.equals(rust)) {
      return null;
    } else if (java instanceof String && rust instanceof String) {
      return at(place, ofUnequalTexts((String) java, (String) rust));
    }
    return at(place, java instanceof Temporal ? "the dates or times differ" : "the values differ");
  }

  private boolean areClose(Number java, Number rust) {
    if (java instanceof BigDecimal && rust instanceof BigDecimal) {
      return ((BigDecimal) java).compareTo((BigDecimal) rust) == 0;
    }
    double one = java.doubleValue();
    double other = rust.doubleValue();
    boolean mayRound = tolerance > 0 && Double.isFinite(one) && Double.isFinite(other);
    return Double.compare(one, other) == 0
        || mayRound && Math.abs(one - other) <= tolerance * Math.max(Math.abs(one), Math.abs(other));
  }

  private static String ofUnequalTexts(String java, String rust) {
    String blanks = "[\\p{Z}\\p{Cc}]";
    if (java.replaceAll(blanks, "").equals(rust.replaceAll(blanks, ""))) {
      return "the white space differs";
    }
    return java.equalsIgnoreCase(rust) ? "the letters' case differs" : "the text differs";
  }

  private String ofItems(List<?> java, List<?> rust, String place, String itemsPlace) {
    for (int at = 0; at < java.size(); at++) {
      String kind = of(java.get(at), rust.get(at), itemsPlace);
      if (kind != null) {
        return sortedTexts(java).equals(sortedTexts(rust)) ? at(place, "the order differs") : kind;
      }
    }
    return null;
  }

  private static List<String> sortedTexts(List<?> items) {
    return items.stream().map(Spelling.EXACT::of).sorted().collect(Collectors.toList());
  }

  private static Map<String, Object> byKeysText(Map<?, ?> map) {
    Map<String, Object> sorted = new TreeMap<>();
    map.forEach((key, value) -> sorted.put(Spelling.EXACT.of(key), value));
    return sorted;
  }

  private String ofMaps(Map<String, Object> java, Map<String, Object> rust, String place) {
    if (!java.keySet().equals(rust.keySet())) {
      return at(place, "the maps' keys differ");
    }
    for (String key : java.keySet()) {
      String kind = of(java.get(key), rust.get(key), place + "[]");
      if (kind != null) {
        return kind;
      }
    }
    return null;
  }

  private String ofStructs(Values.Fields java, Values.Fields rust, String place) {
    if (java.values.size() != rust.values.size()) {
      return at(place, "the number of fields differs");
    }
    for (int at = 0; at < java.values.size(); at++) {
      String kind = of(java.values.get(at), rust.values.get(at), place + (place.isEmpty() ? "" : ".") + rust.name(at));
      if (kind != null) {
        return kind;
      }
    }
    return null;
  }

  private static String at(String place, String kind) {
    return place.isEmpty() ? kind : kind + " in " + place;
  }
}
