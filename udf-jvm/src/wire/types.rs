//! A type crosses as its kind's name, a size, a scale, and a list of children with their names.

use udfkit_core::{Error, Result, SqlType};

use super::{Output, Reader, Writer};

/// How deep types may nest.
const MAX_DEPTH: usize = 100;

/// What `SqlType.java` describes. Java has two kinds of timestamp, where Rust has one.
pub struct JavaType {
    pub sql: SqlType,
    /// For each of the type's leaves, depth first, whether it is an instant.
    pub instants: Vec<bool>,
}

impl Reader<'_> {
    pub fn java_type(&mut self) -> Result<JavaType> {
        let mut instants = Vec::new();
        Ok(JavaType { sql: self.nested_type(0, &mut instants)?, instants })
    }

    fn nested_type(&mut self, depth: usize, instants: &mut Vec<bool>) -> Result<SqlType> {
        if depth > MAX_DEPTH {
            return Err(Error::new(format_args!("a type nests more than {MAX_DEPTH} deep")));
        }
        let (kind, size, scale) = (self.string()?, self.count()?, self.count()?);
        let children: Vec<_> =
            self.list(|child| Ok((child.string()?, child.nested_type(depth + 1, instants)?)))?;
        let leaf = match (&*kind, &children[..]) {
            ("array", [(_, element)]) => return Ok(SqlType::array(element.clone())),
            ("map", [(_, key), (_, value)]) => return Ok(SqlType::map(key.clone(), value.clone())),
            ("struct", _) => return Ok(SqlType::Struct(children)),
            ("union", _) => {
                return Ok(SqlType::Union(children.into_iter().map(|(_, ty)| ty).collect()));
            }
            ("decimal", _) => SqlType::decimal(size.try_into()?, scale.try_into()?)?,
            ("char", _) => SqlType::Char(size.try_into()?),
            ("varchar", _) => SqlType::Varchar(size.try_into()?),
            ("instant", _) => SqlType::Timestamp,
            _ => kind.parse()?,
        };
        instants.push(kind == "instant");
        Ok(leaf)
    }
}

impl<O: Output> Writer<O> {
    pub fn java_type(&mut self, ty: &JavaType) {
        self.nested_type(&ty.sql, &mut ty.instants.iter());
    }

    fn nested_type(&mut self, ty: &SqlType, instants: &mut std::slice::Iter<bool>) {
        let (kind, children): (_, Vec<(&str, &SqlType)>) = match ty {
            SqlType::Array(element) => ("array", vec![("", element)]),
            SqlType::Map(key, value) => ("map", vec![("", key), ("", value)]),
            SqlType::Struct(fields) => {
                ("struct", fields.iter().map(|(name, ty)| (&**name, ty)).collect())
            }
            SqlType::Union(choices) => ("union", choices.iter().map(|ty| ("", ty)).collect()),
            _ => return self.leaf_type(ty, instants.next() == Some(&true)),
        };
        self.type_head(kind, [0, 0, children.len()]);
        for (name, child) in children {
            self.bytes(name.as_bytes());
            self.nested_type(child, instants);
        }
    }

    fn leaf_type(&mut self, ty: &SqlType, is_instant: bool) {
        match *ty {
            SqlType::Decimal(precision, scale) => {
                self.type_head("decimal", [precision.into(), scale.into(), 0])
            }
            SqlType::Char(length) => self.type_head("char", [length.into(), 0, 0]),
            SqlType::Varchar(length) => self.type_head("varchar", [length.into(), 0, 0]),
            SqlType::Timestamp if is_instant => self.type_head("instant", [0; 3]),
            _ => self.type_head(&ty.to_string(), [0; 3]),
        }
    }

    fn type_head(&mut self, kind: &str, size_scale_and_children: [usize; 3]) {
        self.bytes(kind.as_bytes());
        size_scale_and_children.into_iter().for_each(|number| self.count(number));
    }
}
