package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import scala.PartialFunction;
import scala.Product;
import scala.collection.Iterator;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;
import scala.runtime.AbstractPartialFunction;

/** Scala's collections and functions, by the few methods that 2.12 and 2.13 have in common. */
public final class Scala {
  private Scala() {}

  @SuppressWarnings("unchecked")
  public static <T> Seq<T> seq(List<? extends T> items) {
    scala.collection.immutable.List<T> list = (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      list = new $colon$colon<>(items.get(i), list);
    }
    return list;
  }

  @SafeVarargs
  public static <T> Seq<T> seqOf(T... items) {
    List<T> list = new ArrayList<>();
    for (T item : items) {
      list.add(item);
    }
    return seq(list);
  }

  /** A copy that the caller may change. */
  public static <T> List<T> list(scala.collection.Seq<T> items) {
    List<T> list = new ArrayList<>();
    for (Iterator<T> rest = items.iterator(); rest.hasNext(); ) {
      list.add(rest.next());
    }
    return list;
  }

  @SuppressWarnings("deprecation")
  static <T> Iterator<T> iterator(java.util.Iterator<T> items) {
    return scala.collection.JavaConverters.asScalaIterator(items);
  }

  /** A rule for a tree's `transform` methods that applies to every node. */
  public static <T> PartialFunction<T, T> everywhere(UnaryOperator<T> rule) {
    return new AbstractPartialFunction<T, T>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return rule.apply(node);
      }
    };
  }

  public static Block code(String java) {
    return new CodeBlock(seqOf(java), seqOf());
  }

  /** The equality of a case class. */
  public static boolean sameFields(Product one, Object other) {
    if (other == null || other.getClass() != one.getClass()) {
      return false;
    }
    for (int i = 0; i < one.productArity(); i++) {
      if (!Objects.equals(one.productElement(i), ((Product) other).productElement(i))) {
        return false;
      }
    }
    return true;
  }
}
