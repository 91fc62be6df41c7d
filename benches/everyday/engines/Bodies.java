import is.tagomor.woothee.Classifier;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The everyday functions as a careful Java programmer writes them: with loops and builders, and
 * without streams, {@code String.format} or a regex that the Rust body lacks. No argument is null.
 */
final class Bodies {
  private static final Pattern ORDER = Pattern.compile("(?i)order #?(\\d{4,})");

  private Bodies() {}

  static String cleanEmail(String email) {
    return email.trim().toLowerCase(Locale.ROOT);
  }

  static String phoneDigits(String phone) {
    char[] digits = new char[phone.length()];
    int count = 0;
    for (int at = 0; at < phone.length(); at++) {
      char letter = phone.charAt(at);
      if (letter >= '0' && letter <= '9') {
        digits[count++] = letter;
      }
    }
    return new String(digits, 0, count);
  }

  static String slug(String title) {
    char[] letters = title.toCharArray();
    for (int at = 0; at < letters.length; at++) {
      char letter = letters[at];
      letters[at] = letter < 128 && Character.isLetterOrDigit(letter) ? Character.toLowerCase(letter) : '-';
    }
    return new String(letters);
  }

  private static boolean startsWord(String text, int at) {
    return !Character.isWhitespace(text.charAt(at)) && (at == 0 || Character.isWhitespace(text.charAt(at - 1)));
  }

  static String squeeze(String text) {
    char[] letters = new char[text.length()];
    int count = 0;
    boolean isAfterSpace = false;
    for (int at = 0; at < text.length(); at++) {
      char letter = text.charAt(at);
      if (Character.isWhitespace(letter)) {
        isAfterSpace = count > 0;
      } else {
        if (isAfterSpace) {
          letters[count++] = ' ';
          isAfterSpace = false;
        }
        letters[count++] = letter;
      }
    }
    return new String(letters, 0, count);
  }

  static String initials(String name) {
    StringBuilder initials = new StringBuilder();
    for (int at = 0; at < name.length(); at++) {
      if (startsWord(name, at)) {
        initials.append(Character.toUpperCase(name.charAt(at)));
      }
    }
    return initials.toString();
  }

  static String maskCard(String card) {
    if (card.length() < 4) {
      return null;
    }
    char[] letters = card.toCharArray();
    Arrays.fill(letters, 0, letters.length - 4, '*');
    return new String(letters);
  }

  static String orderCode(String region, long id) {
    return region.toUpperCase(Locale.ROOT) + "-" + id;
  }

  static String priceLabel(double amount) {
    BigDecimal rounded = new BigDecimal(Math.abs(amount)).setScale(2, RoundingMode.HALF_EVEN);
    return (amount < 0 ? "-$" : "$") + rounded;
  }

  static String sortedTags(String text) {
    String[] tags = text.split(",", -1);
    for (int at = 0; at < tags.length; at++) {
      tags[at] = tags[at].trim();
    }
    Arrays.sort(tags);
    StringBuilder joined = new StringBuilder(text.length()).append(tags[0]);
    for (int at = 1; at < tags.length; at++) {
      if (!tags[at].equals(tags[at - 1])) {
        joined.append(',').append(tags[at]);
      }
    }
    return joined.toString();
  }

  static String urlHost(String url) {
    int colon = url.indexOf(':');
    if (colon < 0 || colon + 3 > url.length()) {
      return null;
    }
    int slash = url.indexOf('/', colon + 3);
    return url.substring(colon + 3, slash < 0 ? url.length() : slash);
  }

  static Long ipNumber(String ip) {
    String[] parts = ip.split("\\.", -1);
    long number = 0;
    for (String part : parts) {
      try {
        int value = Integer.parseInt(part);
        if (value < 0 || value > 255) {
          return null;
        }
        number = number * 256 + value;
      } catch (NumberFormatException notANumber) {
        return null;
      }
    }
    return parts.length == 4 ? number : null;
  }

  static boolean passesLuhn(String card) {
    int sum = 0;
    int seen = 0;
    for (int at = card.length() - 1; at >= 0; at--) {
      int digit = card.charAt(at) - '0';
      if (digit >= 0 && digit <= 9) {
        sum += seen++ % 2 == 0 ? digit : digit * 2 % 10 + digit / 5;
      }
    }
    return sum % 10 == 0;
  }

  static String priceBand(double amount) {
    return amount < 0 ? "refund" : amount < 100 ? "low" : amount < 500 ? "medium" : "high value";
  }

  static double depotKm(double latitude, double longitude) {
    double from = Math.toRadians(latitude);
    double to = Math.toRadians(40.7);
    double across = Math.sin(Math.toRadians(longitude + 74) / 2);
    double up = Math.sin((to - from) / 2);
    return 12_742 * Math.asin(Math.sqrt(up * up + Math.cos(from) * Math.cos(to) * (across * across)));
  }

  static String orderNumber(String note) {
    Matcher found = ORDER.matcher(note);
    return found.find() ? found.group(1) : null;
  }

  static String browser(String agent) {
    Map<String, String> found = Classifier.parse(agent);
    return found.get("name") + " on " + found.get("os");
  }
}
