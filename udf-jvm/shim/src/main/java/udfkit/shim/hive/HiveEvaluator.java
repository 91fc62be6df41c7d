package udfkit.shim.hive;

import java.io.Serializable;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.BytesWritable;
import udfkit.shim.runtime.AggregateStates;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.SqlType;

/**
 * An aggregate in any of Hive's four modes; its partial state is a binary value. Hive ships an
 * evaluator's fields only if it is Serializable, and that is how constants reach the merge stage.
 */
@SuppressWarnings("deprecation")
public final class HiveEvaluator extends GenericUDAFEvaluator implements Serializable {
  private static final long serialVersionUID = 1;
  /** What a group costs on the Java heap, roughly. */
  private static final int JAVA_BYTES = 96;

  @AggregationType(estimable = true)
  private static final class Buffer extends AbstractAggregationBuffer {
    final AggregateStates.State state = new AggregateStates.State();

    @Override
    public int estimate() {
      return JAVA_BYTES + state.size();
    }
  }

  private CallSpec call;
  private boolean[] constant;
  private SqlType resultType;
  private transient HiveArguments arguments;
  private transient BinaryObjectInspector partials;
  private transient AggregateStates groups;
  private transient boolean sawRow;

  /** For Kryo. */
  public HiveEvaluator() {}

  HiveEvaluator(CallSpec call, boolean[] constant, SqlType resultType) {
    this.call = call;
    this.constant = constant;
    this.resultType = resultType;
  }

  @Override
  public ObjectInspector init(Mode mode, ObjectInspector[] inspectors) throws HiveException {
    super.init(mode, inspectors);
    groups = new AggregateStates(call);
    sawRow = false;
    BinaryObjectInspector ownPartials = PrimitiveObjectInspectorFactory.writableBinaryObjectInspector;
    if (mode == Mode.PARTIAL1 || mode == Mode.COMPLETE) {
      arguments = new HiveArguments(inspectors, constant, call.host);
      // Spark merges on this evaluator too.
      partials = ownPartials;
    } else {
      partials = (BinaryObjectInspector) inspectors[0];
    }
    return mode == Mode.PARTIAL1 || mode == Mode.PARTIAL2 ? ownPartials : HiveTypes.inspector(resultType);
  }

  @Override
  public AggregationBuffer getNewAggregationBuffer() {
    return new Buffer();
  }

  @Override
  public void reset(AggregationBuffer buffer) {
    state(buffer).reset();
  }

  @Override
  public void iterate(AggregationBuffer buffer, Object[] values) {
    if (!sawRow) {
      sawRow = true;
      if (isStandInForNoRows()) {
        return;
      }
    }
    arguments.writeRow(groups.update(state(buffer)), values);
  }

  /**
   * On empty input, Hive's GROUP BY feeds one row of NULLs as it closes. A function that sees NULLs
   * or has only constants would count it, and nothing but its caller tells it from a real row.
   */
  private static boolean isStandInForNoRows() {
    return CallStack.frames()
        .filter(frame -> CallStack.isIn(frame, "GroupByOperator"))
        .findFirst()
        .map(frame -> frame.getMethodName().equals("closeOp"))
        .orElse(false);
  }

  @Override
  public Object terminatePartial(AggregationBuffer buffer) {
    return new BytesWritable(state(buffer).partial());
  }

  @Override
  public void merge(AggregationBuffer buffer, Object partial) {
    groups.merge(state(buffer), partials.getPrimitiveJavaObject(partial));
  }

  @Override
  public Object terminate(AggregationBuffer buffer) {
    return HiveValues.read(groups.finish(state(buffer)), resultType);
  }

  @Override
  public void close() {
    if (groups != null) {
      groups.close();
      groups = new AggregateStates(call);
    }
  }

  private static AggregateStates.State state(AggregationBuffer buffer) {
    return ((Buffer) buffer).state;
  }
}
