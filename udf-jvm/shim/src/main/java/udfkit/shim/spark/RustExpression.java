package udfkit.shim.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.collection.immutable.Seq;

/**
 * What the calls of scalar and table functions share. Spark copies a node through a public
 * constructor that takes its product's elements, so each subclass has one.
 */
public abstract class RustExpression extends Expression implements Serializable {
  private static final long serialVersionUID = 1;

  final Binding analysed;
  private final Seq<Expression> children;
  private transient Arguments arguments;

  RustExpression(Binding analysed, Seq<Expression> children) {
    this.analysed = analysed;
    this.children = children;
  }

  final Arguments arguments() {
    if (arguments == null) {
      arguments = new Arguments(analysed, children);
    }
    return arguments;
  }

  public final Binding binding() {
    return arguments().binding();
  }

  public final List<Expression> rowArguments() {
    return arguments().sent();
  }

  @Override
  public final Seq<Expression> children() {
    return children;
  }

  @Override
  public final boolean deterministic() {
    return analysed.plan().pure && super.deterministic();
  }

  /** Tells Spark that each use of this node needs a copy, and so an instance, of its own. */
  @Override
  public final boolean stateful() {
    return !analysed.plan().pure;
  }

  @Override
  public final String prettyName() {
    return analysed.name();
  }

  @Override
  public final String sql() {
    return arguments().sql(false);
  }

  @Override
  public final String toString() {
    return arguments().explain(false);
  }

  @Override
  public final int productArity() {
    return 2;
  }

  @Override
  public final Object productElement(int index) {
    return index == 0 ? analysed : children;
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(Object other) {
    return Scala.sameFields(this, other);
  }

  @Override
  public final int hashCode() {
    return super.hashCode();
  }
}
