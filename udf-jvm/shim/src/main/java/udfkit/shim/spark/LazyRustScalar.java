package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.Kernel;

/**
 * A call with a lazy argument. Rust calls back for its value, which generated code could not give,
 * so the arguments are interpreted. Spark treats a lazy one as it does a branch of CASE.
 */
public final class LazyRustScalar extends RustScalar implements ConditionalExpression, CodegenFallback {
  private static final long serialVersionUID = 1;

  public LazyRustScalar(Binding analysed, Seq<Expression> children) {
    super(analysed, children);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new LazyRustScalar(analysed, children);
  }

  @Override
  Kernel prepare(Kernel kernel, InternalRow row) {
    kernel.lazyArguments = (argument, wire) -> binding().write(wire, argument, arguments().get(argument).eval(row));
    return super.prepare(kernel, row);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public Seq<Expression> alwaysEvaluatedInputs() {
    List<Expression> eager = new ArrayList<>();
    for (int i = 0; i < analysed.arity(); i++) {
      if (!analysed.plan().lazy[i]) {
        eager.add(arguments().get(i));
      }
    }
    return Scala.seq(eager);
  }

  @Override
  public ConditionalExpression withNewAlwaysEvaluatedInputs(Seq<Expression> inputs) {
    List<Expression> children = Scala.list(children());
    Iterator<Expression> eager = Scala.list(inputs).iterator();
    for (int i = 0; i < analysed.arity(); i++) {
      if (!analysed.plan().lazy[i]) {
        children.set(i, eager.next());
      }
    }
    return new LazyRustScalar(analysed, Scala.seq(children));
  }

  @Override
  public Seq<Seq<Expression>> branchGroups() {
    return Scala.seqOf();
  }
}
