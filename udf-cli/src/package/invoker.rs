//! The class whose `invoke` overloads Spark's generated code calls; see `SparkScalar.java`.

use super::class_file::{
    ALOAD_0, ALOAD_1, ARETURN, ClassFile, INVOKE_SPECIAL, INVOKE_VIRTUAL, RETURN,
};

const OBJECT: &str = "Ljava/lang/Object;";
const STRING: &str = "Lorg/apache/spark/unsafe/types/UTF8String;";
const ROW: &str = "Lorg/apache/spark/sql/catalyst/InternalRow;";

/// The Java types in which Spark holds values, the commonest first.
const TYPES: [&str; 11] = [
    STRING,
    "I",
    "J",
    "D",
    "Z",
    "Lorg/apache/spark/sql/catalyst/util/ArrayData;",
    "Lorg/apache/spark/sql/catalyst/util/MapData;",
    "Lorg/apache/spark/sql/types/Decimal;",
    "F",
    "[B",
    ROW,
];

/// For each number of arguments, how many of the types are combined. Other calls take Spark's
/// slower, general route.
const TYPES_BY_ARITY: [usize; 5] = [0, 11, 11, 6, 4];

pub fn invoker_class(package: &str) -> Vec<u8> {
    let base = format!("{package}/SparkScalar");
    let mut class = ClassFile::new(&format!("{package}/SparkInvoker"), &base);
    let construct = class.invoke(INVOKE_SPECIAL, &base, "<init>", "()V");
    class.method("<init>", "()V", 1, &[&[ALOAD_0], &*construct, &[RETURN]].concat());

    // Spark does not see inherited methods.
    let general = format!("({ROW}){OBJECT}");
    let inherited = class.invoke(INVOKE_SPECIAL, &base, "produceResult", &general);
    let code = [&[ALOAD_0, ALOAD_1], &*inherited, &[ARETURN]].concat();
    class.method("produceResult", &general, 2, &code);

    for (arity, choices) in (0..).zip(TYPES_BY_ARITY) {
        for combination in 0..choices.pow(arity) {
            let parameters = (0..arity).map(|i| TYPES[combination / choices.pow(i) % choices]);
            add_invoke(&mut class, &base, &parameters.collect::<Vec<_>>());
        }
    }
    class.finish()
}

fn add_invoke(class: &mut ClassFile, base: &str, parameters: &[&str]) {
    let row = format!("{base}$Row");
    let mut code = vec![ALOAD_0];
    code.extend(class.invoke(INVOKE_VIRTUAL, base, "row", &format!("()L{row};")));
    let mut slot = 1;
    for &parameter in parameters {
        let (load, width, put) = match parameter {
            "I" | "Z" => (0x15, 1, parameter),
            "J" => (0x16, 2, parameter),
            "F" => (0x17, 1, parameter),
            "D" => (0x18, 2, parameter),
            STRING => (0x19, 1, STRING),
            _ => (0x19, 1, OBJECT),
        };
        code.extend([load, slot]);
        code.extend(class.invoke(INVOKE_VIRTUAL, &row, "put", &format!("({put})L{row};")));
        slot += width;
    }
    code.extend(class.invoke(INVOKE_VIRTUAL, &row, "evaluate", &format!("(){OBJECT}")));
    code.push(ARETURN);
    class.method("invoke", &format!("({}){OBJECT}", parameters.concat()), slot.into(), &code);
}
