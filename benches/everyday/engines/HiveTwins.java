import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.DoubleObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.LongObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;

/** {@link Bodies} as Hive's GenericUDFs, which are called without reflection. */
public final class HiveTwins {
  private HiveTwins() {}

  /** Gives NULL for a NULL argument. */
  private abstract static class Twin extends GenericUDF {
    private transient ObjectInspector[] inspectors;
    private transient Object[] values;

    abstract Object call();

    ObjectInspector result() {
      return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    }

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      inspectors = arguments;
      values = new Object[arguments.length];
      return result();
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      for (int at = 0; at < values.length; at++) {
        if ((values[at] = arguments[at].get()) == null) {
          return null;
        }
      }
      return call();
    }

    @Override
    public String getDisplayString(String[] arguments) {
      return getStandardDisplayString(getClass().getSimpleName(), arguments);
    }

    final String text(int at) {
      return ((StringObjectInspector) inspectors[at]).getPrimitiveJavaObject(values[at]);
    }

    final long whole(int at) {
      return ((LongObjectInspector) inspectors[at]).get(values[at]);
    }

    final double real(int at) {
      return ((DoubleObjectInspector) inspectors[at]).get(values[at]);
    }
  }

  public static final class CleanEmail extends Twin {
    @Override
    Object call() {
      return Bodies.cleanEmail(text(0));
    }
  }

  public static final class PhoneDigits extends Twin {
    @Override
    Object call() {
      return Bodies.phoneDigits(text(0));
    }
  }

  public static final class Slug extends Twin {
    @Override
    Object call() {
      return Bodies.slug(text(0));
    }
  }

  public static final class Squeeze extends Twin {
    @Override
    Object call() {
      return Bodies.squeeze(text(0));
    }
  }

  public static final class Initials extends Twin {
    @Override
    Object call() {
      return Bodies.initials(text(0));
    }
  }

  public static final class MaskCard extends Twin {
    @Override
    Object call() {
      return Bodies.maskCard(text(0));
    }
  }

  public static final class OrderCode extends Twin {
    @Override
    Object call() {
      return Bodies.orderCode(text(0), whole(1));
    }
  }

  public static final class PriceLabel extends Twin {
    @Override
    Object call() {
      return Bodies.priceLabel(real(0));
    }
  }

  public static final class SortedTags extends Twin {
    @Override
    Object call() {
      return Bodies.sortedTags(text(0));
    }
  }

  public static final class UrlHost extends Twin {
    @Override
    Object call() {
      return Bodies.urlHost(text(0));
    }
  }

  public static final class IpNumber extends Twin {
    @Override
    ObjectInspector result() {
      return PrimitiveObjectInspectorFactory.javaLongObjectInspector;
    }

    @Override
    Object call() {
      return Bodies.ipNumber(text(0));
    }
  }

  public static final class PassesLuhn extends Twin {
    @Override
    ObjectInspector result() {
      return PrimitiveObjectInspectorFactory.javaBooleanObjectInspector;
    }

    @Override
    Object call() {
      return Bodies.passesLuhn(text(0));
    }
  }

  public static final class PriceBand extends Twin {
    @Override
    Object call() {
      return Bodies.priceBand(real(0));
    }
  }

  public static final class DepotKm extends Twin {
    @Override
    ObjectInspector result() {
      return PrimitiveObjectInspectorFactory.javaDoubleObjectInspector;
    }

    @Override
    Object call() {
      return Bodies.depotKm(real(0), real(1));
    }
  }

  public static final class OrderNumber extends Twin {
    @Override
    Object call() {
      return Bodies.orderNumber(text(0));
    }
  }

  public static final class Browser extends Twin {
    @Override
    Object call() {
      return Bodies.browser(text(0));
    }
  }
}
