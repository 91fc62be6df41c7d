package udfkit.shim.spark.diff;

import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Copies Spark's values into plain Java ones, which need no type beside them. Exact numbers become BigDecimals. */
public final class Values implements Serializable {
  private static final long serialVersionUID = 1;

  private final ZoneId zone;

  /** A struct's value. */
  public static final class Fields {
    final StructType type;
    public final List<Object> values = new ArrayList<>();

    Fields(StructType type) {
      this.type = type;
    }

    String name(int field) {
      return type.fields()[field].name();
    }
  }

  public Values(SparkSession session) {
    zone = DateTimeUtils.getZoneId(session.conf().get("spark.sql.session.timeZone"));
  }

  Object of(Object value, DataType type) {
    if (value == null || value instanceof Boolean || value instanceof Float || value instanceof Double) {
      return value;
    } else if (type instanceof StructType) {
      return ofRow((InternalRow) value, (StructType) type);
    } else if (type instanceof ArrayType) {
      return ofArray((ArrayData) value, ((ArrayType) type).elementType());
    } else if (type instanceof MapType) {
      return ofMap((MapData) value, (MapType) type);
    } else if (type instanceof DateType) {
      return LocalDate.ofEpochDay((Integer) value);
    } else if (type instanceof TimestampType) {
      return DateTimeUtils.microsToInstant((Long) value).atZone(zone);
    } else if (type instanceof TimestampNTZType) {
      return DateTimeUtils.microsToLocalDateTime((Long) value);
    } else if (value instanceof Decimal) {
      return ((Decimal) value).toJavaBigDecimal();
    } else if (value instanceof Number) {
      return BigDecimal.valueOf(((Number) value).longValue());
    }
    return value instanceof byte[] ? ByteBuffer.wrap(((byte[]) value).clone()) : value.toString();
  }

  public Fields ofRow(InternalRow row, StructType type) {
    Fields fields = new Fields(type);
    for (StructField field : type.fields()) {
      int at = fields.values.size();
      fields.values.add(row.isNullAt(at) ? null : of(row.get(at, field.dataType()), field.dataType()));
    }
    return fields;
  }

  private List<Object> ofArray(ArrayData array, DataType element) {
    List<Object> items = new ArrayList<>();
    for (int at = 0; at < array.numElements(); at++) {
      items.add(array.isNullAt(at) ? null : of(array.get(at, element), element));
    }
    return items;
  }

  private Map<Object, Object> ofMap(MapData map, MapType type) {
    List<Object> keys = ofArray(map.keyArray(), type.keyType());
    List<Object> values = ofArray(map.valueArray(), type.valueType());
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (int at = 0; at < keys.size(); at++) {
      entries.put(keys.get(at), values.get(at));
    }
    return entries;
  }
}
