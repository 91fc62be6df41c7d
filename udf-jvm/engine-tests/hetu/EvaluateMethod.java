import static io.prestosql.spi.function.BuiltInScalarFunctionImplementation.ArgumentProperty.valueTypeArgumentProperty;
import static io.prestosql.spi.function.BuiltInScalarFunctionImplementation.NullConvention.RETURN_NULL_ON_NULL;
import static io.prestosql.spi.function.BuiltInScalarFunctionImplementation.NullConvention.USE_BOXED_TYPE;
import static java.util.stream.Collectors.toList;

import io.prestosql.spi.connector.CatalogSchemaName;
import io.prestosql.spi.connector.QualifiedObjectName;
import io.prestosql.spi.function.BuiltInScalarFunctionImplementation;
import io.prestosql.spi.function.DynamicSqlScalarFunction;
import io.prestosql.spi.function.FunctionKind;
import io.prestosql.spi.function.Signature;
import io.prestosql.spi.type.Type;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/**
 * One `evaluate`, called as HetuEngine's loader calls it: by reflection, on a new instance for each row,
 * not at all for a NULL string or array, and with an exception's message lost.
 */
final class EvaluateMethod extends DynamicSqlScalarFunction {
  private final Method method;
  private final List<Type> parameters;
  private final Type result;

  EvaluateMethod(String name, Method method) {
    this(name, method, Arrays.stream(method.getGenericParameterTypes()).map(JavaValues::type).collect(toList()),
        JavaValues.type(method.getGenericReturnType()));
  }

  private EvaluateMethod(String name, Method method, List<Type> parameters, Type result) {
    super(new Signature(
        QualifiedObjectName.valueOf(CatalogSchemaName.DEFAULT_NAMESPACE, name), FunctionKind.SCALAR,
        result.getTypeSignature(), parameters.stream().map(Type::getTypeSignature).collect(toList())));
    this.method = method;
    this.parameters = parameters;
    this.result = result;
  }

  @Override
  public BuiltInScalarFunctionImplementation specialize() {
    MethodHandle call;
    try {
      call = MethodHandles.lookup().bind(this, "call", MethodType.methodType(Object.class, Object[].class));
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    }
    Class<?>[] given = parameters.stream().map(Type::getJavaType).toArray(Class<?>[]::new);
    return new BuiltInScalarFunctionImplementation(
        true,
        Arrays.stream(given)
            .map(type -> valueTypeArgumentProperty(type.isPrimitive() ? USE_BOXED_TYPE : RETURN_NULL_ON_NULL))
            .collect(toList()),
        call.asCollector(Object[].class, given.length).asType(MethodType.methodType(result.getJavaType(), given).wrap()));
  }

  private Object call(Object[] arguments) throws ReflectiveOperationException {
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = JavaValues.toJava(parameters.get(i), arguments[i]);
    }
    Class<?> function = method.getDeclaringClass();
    try {
      Method found = function.getMethod("evaluate", method.getParameterTypes());
      return JavaValues.fromJava(result, found.invoke(function.getConstructor().newInstance(), arguments));
    } catch (InvocationTargetException withoutMessage) {
      throw new IllegalStateException(function.getConstructor().newInstance() + " failed: " + withoutMessage);
    }
  }

  @Override
  public boolean isHidden() {
    return false;
  }

  @Override
  public boolean isDeterministic() {
    return true;
  }

  @Override
  public boolean isCalledOnNullInput() {
    return true;
  }

  @Override
  public String getDescription() {
    return null;
  }
}
