package udfkit.shim.hive;

import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor.Mode;

/**
 * The classes that each scalar's {@code @VectorizedExpressions} lists, in this order. Hive calls a
 * constructor with one parameter for each argument, so each number of arguments needs a class.
 */
@SuppressWarnings("serial")
public final class VectorCalls {
  private VectorCalls() {}

  public static final class Project0 extends VectorCall {
    public Project0() { super(Mode.PROJECTION, 0); }

    public Project0(int output) {
      super(Mode.PROJECTION, output, new Object[] {});
    }
  }

  public static final class Project1 extends VectorCall {
    public Project1() { super(Mode.PROJECTION, 1); }

    public Project1(Object first, int output) {
      super(Mode.PROJECTION, output, new Object[] {first});
    }
  }

  public static final class Project2 extends VectorCall {
    public Project2() { super(Mode.PROJECTION, 2); }

    public Project2(Object first, Object second, int output) {
      super(Mode.PROJECTION, output, new Object[] {first, second});
    }
  }

  public static final class Project3 extends VectorCall {
    public Project3() { super(Mode.PROJECTION, 3); }

    public Project3(Object first, Object second, Object third, int output) {
      super(Mode.PROJECTION, output, new Object[] {first, second, third});
    }
  }

  public static final class Filter0 extends VectorCall {
    public Filter0() { super(Mode.FILTER, 0); }

    public Filter0(int output) {
      super(Mode.FILTER, output, new Object[] {});
    }
  }

  public static final class Filter1 extends VectorCall {
    public Filter1() { super(Mode.FILTER, 1); }

    public Filter1(Object first, int output) {
      super(Mode.FILTER, output, new Object[] {first});
    }
  }

  public static final class Filter2 extends VectorCall {
    public Filter2() { super(Mode.FILTER, 2); }

    public Filter2(Object first, Object second, int output) {
      super(Mode.FILTER, output, new Object[] {first, second});
    }
  }

  public static final class Filter3 extends VectorCall {
    public Filter3() { super(Mode.FILTER, 3); }

    public Filter3(Object first, Object second, Object third, int output) {
      super(Mode.FILTER, output, new Object[] {first, second, third});
    }
  }

  /** Matches no call. Hive asks for its descriptor only when no other class matched. */
  public static final class Unmatched extends VectorCall {
    public Unmatched() { super(Mode.PROJECTION, -1); }

    @Override
    public VectorExpressionDescriptor.Descriptor getDescriptor() {
      VectorPlanning.fallBackToAdaptor();
      return super.getDescriptor();
    }
  }
}
