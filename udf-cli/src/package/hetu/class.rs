//! A function's class for HetuEngine: an `evaluate` for each overload, which calls `HetuScalar.call`.

use udfkit_core::SqlType;

use super::overloads::{MAX_ARGUMENTS, Overload};
use crate::package::class_file::{
    ACONST_NULL, ALOAD, ALOAD_0, ARETURN, ClassFile, INVOKE_SPECIAL, INVOKE_STATIC, RETURN,
};

const OBJECT: &str = "Ljava/lang/Object;";

pub fn write(class_name: &str, package: &str, function: &str, overloads: &[Overload]) -> Vec<u8> {
    let base = format!("{package}/hetu/HetuScalar");
    let mut class = ClassFile::new(class_name, &base);
    let construct = class.invoke(INVOKE_SPECIAL, &base, "<init>", "()V");
    class.method("<init>", "()V", 1, &[&[ALOAD_0], &*construct, &[RETURN]].concat());

    let call = format!("(Ljava/lang/String;{}){OBJECT}", OBJECT.repeat(MAX_ARGUMENTS));
    for Overload { parameters, result } in overloads {
        let types: String = parameters.iter().map(|ty| format!(" {ty}")).collect();
        let mut code = class.push_string(&format!("{function}{types}"));
        code.extend((1..=parameters.len() as u8).flat_map(|slot| [ALOAD, slot]));
        code.extend([ACONST_NULL].repeat(MAX_ARGUMENTS - parameters.len()));
        code.extend(class.invoke(INVOKE_STATIC, &base, "call", &call));
        code.extend(class.check_cast(java_class(result)));
        code.push(ARETURN);
        let spell = |spell_type: fn(&SqlType) -> String| {
            format!(
                "({}){}",
                parameters.iter().map(spell_type).collect::<String>(),
                spell_type(result)
            )
        };
        let (erased, generic) = (spell(descriptor), spell(generic_descriptor));
        class.generic_method("evaluate", [&erased, &generic], 1 + MAX_ARGUMENTS as u16, &code);
    }
    class.finish()
}

/// Numbers are boxed, because the loader passes NULLs on.
fn java_class(ty: &SqlType) -> &'static str {
    match ty {
        SqlType::Boolean => "java/lang/Boolean",
        SqlType::TinyInt => "java/lang/Byte",
        SqlType::SmallInt => "java/lang/Short",
        SqlType::Int => "java/lang/Integer",
        SqlType::BigInt => "java/lang/Long",
        SqlType::Float => "java/lang/Float",
        SqlType::Double => "java/lang/Double",
        SqlType::Binary => "[B",
        SqlType::Array(_) => "java/util/List",
        _ => "java/lang/String",
    }
}

fn descriptor(ty: &SqlType) -> String {
    if *ty == SqlType::Binary { java_class(ty).to_owned() } else { format!("L{};", java_class(ty)) }
}

/// The loader reads a list's element type from the method's generic signature.
fn generic_descriptor(ty: &SqlType) -> String {
    match ty {
        SqlType::Array(element) => format!("L{}<{}>;", java_class(ty), descriptor(element)),
        _ => descriptor(ty),
    }
}
