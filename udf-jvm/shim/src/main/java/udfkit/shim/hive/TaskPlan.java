package udfkit.shim.hive;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.LimitOperator;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import org.apache.hadoop.hive.ql.exec.vector.expressions.aggregates.VectorAggregateExpression;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/** The operators of the running task, searched because a vector expression does not know its parent. */
final class TaskPlan {
  private final List<Operator<?>> operators = new ArrayList<>();

  TaskPlan() {
    MapredContext task = MapredContext.get();
    if (task != null) {
      Configuration job = task.getJobConf();
      BaseWork work = task.isMap() ? Utilities.getMapWork(job) : Utilities.getReduceWork(job);
      if (work != null) {
        operators.addAll(work.getAllOperators());
      }
    }
  }

  boolean hasLimit() {
    return operators.stream().anyMatch(operator -> operator instanceof LimitOperator);
  }

  /** The expression, its parent, and so on to the root. It is empty if the plan lacks the expression. */
  List<VectorExpression> lineage(VectorExpression expression) {
    List<VectorExpression> lineage = new ArrayList<>();
    search(operators, expression, lineage);
    return lineage;
  }

  /** Each kind of operator keeps its expressions in fields of its own, which differ between versions. */
  private static boolean search(Object holder, VectorExpression wanted, List<VectorExpression> lineage) {
    if (holder instanceof VectorExpression) {
      VectorExpression expression = (VectorExpression) holder;
      if (expression == wanted || search(expression.getChildExpressions(), wanted, lineage)) {
        return lineage.add(expression);
      }
    } else if (holder instanceof Collection) {
      return search(((Collection<?>) holder).toArray(), wanted, lineage);
    } else if (holder instanceof Object[]) {
      for (Object element : (Object[]) holder) {
        if (search(element, wanted, lineage)) {
          return true;
        }
      }
    } else if (holder instanceof Operator || holder instanceof VectorAggregateExpression) {
      for (Field field : Reflection.fields(holder.getClass())) {
        if (holdsExpressions(field.getType()) && search(Reflection.get(holder, field), wanted, lineage)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean holdsExpressions(Class<?> type) {
    if (type.isArray()) {
      return holdsExpressions(type.getComponentType());
    }
    return VectorExpression.class.isAssignableFrom(type) || VectorAggregateExpression.class.isAssignableFrom(type);
  }
}
