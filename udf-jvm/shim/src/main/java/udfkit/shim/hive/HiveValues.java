package udfkit.shim.hive;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StandardUnionObjectInspector.StandardUnion;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BooleanObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.ByteObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.DoubleObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.FloatObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.IntObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.LongObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.ShortObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** Between Hive's values and the wire. */
final class HiveValues {
  private HiveValues() {}

  /** Writes one inspector's values. It is made once, so that a row pays for no look at types. */
  interface Writer {
    /** An inspector can find NULL in an object that is not null, so this writes the flag for NULL too. */
    void writeObject(Wire wire, Object value);

    default void write(Wire wire, Object value) {
      if (value == null) {
        wire.putBoolean(false);
      } else {
        writeObject(wire, value);
      }
    }
  }

  static Writer writer(ObjectInspector inspector, Host host) {
    switch (inspector.getCategory()) {
      case LIST: return listWriter((ListObjectInspector) inspector, host);
      case MAP: return mapWriter((MapObjectInspector) inspector, host);
      case STRUCT: return structWriter((StructObjectInspector) inspector, host);
      case UNION: return unionWriter((UnionObjectInspector) inspector, host);
      default: return primitiveWriter((PrimitiveObjectInspector) inspector, host);
    }
  }

  private static Writer primitiveWriter(PrimitiveObjectInspector inspector, Host host) {
    switch (inspector.getPrimitiveCategory()) {
      case BOOLEAN:
        BooleanObjectInspector booleans = (BooleanObjectInspector) inspector;
        return (wire, value) -> wire.putBoolean(true).putBoolean(booleans.get(value));
      case BYTE:
        ByteObjectInspector bytes = (ByteObjectInspector) inspector;
        return (wire, value) -> wire.putBoolean(true).putByte(bytes.get(value));
      case SHORT:
        ShortObjectInspector shorts = (ShortObjectInspector) inspector;
        return (wire, value) -> wire.putBoolean(true).putShort(shorts.get(value));
      case INT:
        IntObjectInspector ints = (IntObjectInspector) inspector;
        return (wire, value) -> wire.putPresent(ints.get(value));
      case LONG:
        LongObjectInspector longs = (LongObjectInspector) inspector;
        return (wire, value) -> wire.putPresent(longs.get(value));
      case FLOAT:
        FloatObjectInspector floats = (FloatObjectInspector) inspector;
        return (wire, value) -> wire.putPresent(floats.get(value));
      case DOUBLE:
        DoubleObjectInspector doubles = (DoubleObjectInspector) inspector;
        return (wire, value) -> wire.putPresent(doubles.get(value));
      case STRING:
        return stringWriter((StringObjectInspector) inspector);
      case DECIMAL:
        return viaJava(inspector, (wire, value) -> wire.putDecimal(((HiveDecimal) value).bigDecimalValue()));
      case CHAR:
        return viaJava(inspector, (wire, value) -> wire.putString(((HiveChar) value).getStrippedValue()));
      case VARCHAR:
        return viaJava(inspector, (wire, value) -> wire.putString(((HiveVarchar) value).getValue()));
      case BINARY:
        return viaJava(inspector, (wire, value) -> wire.putBytes((byte[]) value));
      case DATE:
        return viaJava(inspector, (wire, value) -> wire.putInt(HiveCalendar.days(value)));
      case TIMESTAMP:
        boolean isInstant = host.hasInstants();
        return viaJava(
            inspector,
            (wire, time) ->
                wire.putTimestamp(HiveCalendar.seconds(time, isInstant), HiveCalendar.nanos(time), isInstant));
      default:
        return (wire, nothing) -> wire.putBoolean(false);
    }
  }

  private static Writer stringWriter(StringObjectInspector strings) {
    if (!strings.preferWritable()) {
      return (wire, value) -> wire.putBoolean(true).putString(strings.getPrimitiveJavaObject(value));
    }
    return (wire, value) -> {
      Text text = strings.getPrimitiveWritableObject(value);
      wire.putBoolean(true).putBytes(text.getBytes(), text.getLength());
    };
  }

  private static Writer viaJava(PrimitiveObjectInspector inspector, Writer payload) {
    return (wire, value) -> {
      Object plain = inspector.getPrimitiveJavaObject(value);
      wire.putBoolean(plain != null);
      if (plain != null) {
        payload.write(wire, plain);
      }
    };
  }

  private static Writer listWriter(ListObjectInspector lists, Host host) {
    Writer elements = writer(lists.getListElementObjectInspector(), host);
    return (wire, value) -> {
      List<?> list = lists.getList(value);
      wire.putBoolean(list != null);
      if (list != null) {
        wire.putInt(list.size());
        for (Object element : list) {
          elements.write(wire, element);
        }
      }
    };
  }

  private static Writer mapWriter(MapObjectInspector maps, Host host) {
    Writer keys = writer(maps.getMapKeyObjectInspector(), host);
    Writer values = writer(maps.getMapValueObjectInspector(), host);
    return (wire, value) -> {
      Map<?, ?> map = maps.getMap(value);
      wire.putBoolean(map != null);
      if (map != null) {
        wire.putInt(map.size());
        for (Map.Entry<?, ?> entry : map.entrySet()) {
          keys.write(wire, entry.getKey());
          values.write(wire, entry.getValue());
        }
      }
    };
  }

  private static Writer structWriter(StructObjectInspector structs, Host host) {
    List<? extends StructField> fields = structs.getAllStructFieldRefs();
    Writer[] writers =
        fields.stream().map(field -> writer(field.getFieldObjectInspector(), host)).toArray(Writer[]::new);
    return (wire, value) -> {
      wire.putBoolean(true);
      for (int i = 0; i < writers.length; i++) {
        writers[i].write(wire, structs.getStructFieldData(value, fields.get(i)));
      }
    };
  }

  private static Writer unionWriter(UnionObjectInspector unions, Host host) {
    Writer[] choices =
        unions.getObjectInspectors().stream().map(choice -> writer(choice, host)).toArray(Writer[]::new);
    return (wire, value) -> {
      byte tag = unions.getTag(value);
      wire.putBoolean(tag >= 0);
      if (tag >= 0) {
        choices[tag].write(wire.putByte(tag), unions.getField(value));
      }
    };
  }

  /** Reads a value into fresh Writables, which the host may keep. */
  static Object read(Wire wire, SqlType type) {
    if (!wire.getBoolean()) {
      return null;
    }
    switch (type.kind) {
      case BOOLEAN: return new BooleanWritable(wire.getBoolean());
      case TINYINT: return new ByteWritable(wire.getByte());
      case SMALLINT: return new ShortWritable(wire.getShort());
      case INT: return new IntWritable(wire.getInt());
      case BIGINT: return new LongWritable(wire.getLong());
      case FLOAT: return new FloatWritable(wire.getFloat());
      case DOUBLE: return new DoubleWritable(wire.getDouble());
      case DECIMAL: return new HiveDecimalWritable(HiveDecimal.create(wire.getDecimal()));
      case STRING: return readText(wire);
      case CHAR: return new HiveCharWritable(new HiveChar(wire.getString(), type.size));
      case VARCHAR: return new HiveVarcharWritable(new HiveVarchar(wire.getString(), type.size));
      case BINARY: return new BytesWritable(wire.getBytes());
      case DATE: return HiveCalendar.dateWritable(wire.getInt());
      case TIMESTAMP:
        LocalDateTime wallClock = wire.getTimestamp();
        return HiveCalendar.timestampWritable(wallClock.toEpochSecond(ZoneOffset.UTC), wallClock.getNano(), false);
      case INSTANT:
        Instant instant = wire.getInstant();
        return HiveCalendar.timestampWritable(instant.getEpochSecond(), instant.getNano(), true);
      default: return readNested(wire, type);
    }
  }

  private static Text readText(Wire wire) {
    int length = wire.getInt();
    Text text = new Text();
    text.set(wire.getScratch(length), 0, length);
    return text;
  }

  private static Object readNested(Wire wire, SqlType type) {
    switch (type.kind) {
      case ARRAY:
        int length = wire.getInt();
        List<Object> list = new ArrayList<>(length);
        for (int i = 0; i < length; i++) {
          list.add(read(wire, type.child(0)));
        }
        return list;
      case MAP:
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = wire.getInt(); left > 0; left--) {
          map.put(read(wire, type.child(0)), read(wire, type.child(1)));
        }
        return map;
      case STRUCT:
        return readFields(wire, type);
      default:
        byte tag = wire.getByte();
        return new StandardUnion(tag, read(wire, type.child(tag)));
    }
  }

  static Object[] readFields(Wire wire, SqlType struct) {
    Object[] fields = new Object[struct.children.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = read(wire, struct.child(i));
    }
    return fields;
  }
}
