import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.commons.codec.binary.Hex;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.FetchFormatter;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;

/** Fetches a row as a list of texts, so that a tab in a value splits nothing. Binary is hex. */
public final class Cells implements FetchFormatter<List<String>> {
  @Override
  public void initialize(Configuration conf, Properties properties) {}

  @Override
  public List<String> convert(Object row, ObjectInspector inspector) {
    StructObjectInspector columns = (StructObjectInspector) inspector;
    List<String> cells = new ArrayList<>();
    for (StructField column : columns.getAllStructFieldRefs()) {
      Object value = columns.getStructFieldData(row, column);
      cells.add(value == null ? null : text(value, column.getFieldObjectInspector()));
    }
    return cells;
  }

  private static String text(Object value, ObjectInspector inspector) {
    if (!(inspector instanceof PrimitiveObjectInspector)) {
      return SerDeUtils.getJSONString(value, inspector);
    }
    Object writable = ((PrimitiveObjectInspector) inspector).getPrimitiveWritableObject(value);
    if (writable instanceof BytesWritable) {
      return new String(Hex.encodeHex(((BytesWritable) writable).copyBytes()));
    }
    return writable == null ? null : writable.toString();
  }

  @Override
  public void close() {}
}
