package udfkit.shim.hive;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;

/** Between Hive's object inspectors and our types. */
final class HiveTypes {
  private HiveTypes() {}

  static SqlType of(ObjectInspector inspector, Host host) {
    switch (inspector.getCategory()) {
      case LIST:
        ListObjectInspector list = (ListObjectInspector) inspector;
        return new SqlType(Kind.ARRAY).with(of(list.getListElementObjectInspector(), host));
      case MAP:
        MapObjectInspector map = (MapObjectInspector) inspector;
        return new SqlType(Kind.MAP)
            .with(of(map.getMapKeyObjectInspector(), host))
            .with(of(map.getMapValueObjectInspector(), host));
      case STRUCT:
        SqlType struct = new SqlType(Kind.STRUCT);
        for (StructField field : ((StructObjectInspector) inspector).getAllStructFieldRefs()) {
          struct.with(field.getFieldName(), of(field.getFieldObjectInspector(), host));
        }
        return struct;
      case UNION:
        SqlType union = new SqlType(Kind.UNION);
        ((UnionObjectInspector) inspector).getObjectInspectors().forEach(choice -> union.with(of(choice, host)));
        return union;
      default:
        return primitive((PrimitiveObjectInspector) inspector, host);
    }
  }

  private static SqlType primitive(PrimitiveObjectInspector inspector, Host host) {
    switch (inspector.getPrimitiveCategory()) {
      case VOID: return new SqlType(Kind.VOID);
      case BOOLEAN: return new SqlType(Kind.BOOLEAN);
      case BYTE: return new SqlType(Kind.TINYINT);
      case SHORT: return new SqlType(Kind.SMALLINT);
      case INT: return new SqlType(Kind.INT);
      case LONG: return new SqlType(Kind.BIGINT);
      case FLOAT: return new SqlType(Kind.FLOAT);
      case DOUBLE: return new SqlType(Kind.DOUBLE);
      case DECIMAL:
        // A constant's inspector would give the digits of its value, not of its type.
        DecimalTypeInfo decimal = (DecimalTypeInfo) inspector.getTypeInfo();
        return new SqlType(Kind.DECIMAL, decimal.precision(), decimal.scale());
      case STRING: return new SqlType(Kind.STRING);
      case CHAR: return new SqlType(Kind.CHAR, length(inspector), 0);
      case VARCHAR: return new SqlType(Kind.VARCHAR, length(inspector), 0);
      case BINARY: return new SqlType(Kind.BINARY);
      case DATE: return new SqlType(Kind.DATE);
      case TIMESTAMP: return new SqlType(host.hasInstants() ? Kind.INSTANT : Kind.TIMESTAMP);
      default: throw SqlType.unsupported(inspector.getTypeName());
    }
  }

  private static int length(PrimitiveObjectInspector text) {
    return ((BaseCharTypeInfo) text.getTypeInfo()).getLength();
  }

  /** The inspector of what {@link HiveValues#read} makes. */
  static ObjectInspector inspector(SqlType type) {
    if (type.kind == Kind.VOID) {
      // The writable one is a constant, so the host would never call the function.
      return PrimitiveObjectInspectorFactory.javaVoidObjectInspector;
    }
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(typeInfo(type));
  }

  private static TypeInfo typeInfo(SqlType type) {
    List<TypeInfo> children = new ArrayList<>();
    type.children.forEach(child -> children.add(typeInfo(child)));
    switch (type.kind) {
      case DECIMAL: return TypeInfoFactory.getDecimalTypeInfo(type.size, type.scale);
      case CHAR: return TypeInfoFactory.getCharTypeInfo(type.size);
      case VARCHAR: return TypeInfoFactory.getVarcharTypeInfo(type.size);
      case INSTANT: return TypeInfoFactory.timestampTypeInfo;
      case ARRAY: return TypeInfoFactory.getListTypeInfo(children.get(0));
      case MAP: return TypeInfoFactory.getMapTypeInfo(children.get(0), children.get(1));
      case STRUCT: return TypeInfoFactory.getStructTypeInfo(type.names, children);
      case UNION: return TypeInfoFactory.getUnionTypeInfo(children);
      default: return TypeInfoFactory.getPrimitiveTypeInfo(type.kind.name().toLowerCase(Locale.ROOT));
    }
  }
}
