import java.util.Locale;

/** The tutorial's functions as one would write them in Java for HetuEngine, with the same NULLs. */
public final class Twins {
  private Twins() {}

  public static final class AutoAddOne {
    public Integer evaluate(Integer x) {
      return x == null || x == Integer.MAX_VALUE ? null : (Integer) (x + 1);
    }

    public Long evaluate(Long x) {
      return x == null || x == Long.MAX_VALUE ? null : (Long) (x + 1);
    }
  }

  public static final class ComputeShipping {
    public Double evaluate(Integer zip, Double weight) {
      return zip == null || weight == null ? null : (Double) (Math.abs(zip - 11344L) * 0.00045 + weight);
    }
  }

  public static final class GetMaxMarks {
    public Double evaluate(Double a, Double b, Double c, Double d) {
      return a == null || b == null || c == null || d == null ? null : (Double) Math.max(Math.max(a, b), Math.max(c, d));
    }
  }

  public static final class Lower {
    public String evaluate(String text) {
      return text.toLowerCase(Locale.ROOT);
    }
  }

  public static final class Sunwg {
    public String evaluate(String text) {
      return (text + "sunwg").toLowerCase(Locale.ROOT);
    }
  }
}
