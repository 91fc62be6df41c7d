//! A call as `CallSpec.java` describes it.

use std::path::PathBuf;

use udfkit_core::{Argument, Bound, Column, Context, Registry, Result, Zone};

use crate::wire::{JavaType, Reader};

pub struct CallSpec {
    name: String,
    distinct: bool,
    pub arguments: Vec<Argument>,
    /// For each leaf of the arguments' types, whether Java holds it as an instant.
    pub instants: Vec<bool>,
    context: Context,
    /// The session's zone, if the host has instants. Timestamps cross with their offset in it.
    pub zone: Option<Zone>,
}

impl CallSpec {
    /// Reads a call, and adopts the log level that comes with it.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut call = Reader::new(bytes, &None);
        let level = log::LevelFilter::iter().nth(call.byte()?.into());
        log::set_max_level(level.unwrap_or(log::LevelFilter::Trace));
        let (name, distinct, has_instants) = (call.string()?, call.flag()?, call.flag()?);
        let context = Context {
            config: call.list(|setting| Ok((setting.string()?, setting.string()?)))?,
            files: call.list(|file| file.string().map(PathBuf::from))?,
            ..Context::default()
        };
        let zone = has_instants.then(|| context.zone()).transpose()?;
        let mut call = Reader::new(call.rest, &zone);
        let mut instants = Vec::new();
        let mut arguments: Vec<_> = call.list(|call| read_argument(call, &mut instants))?;
        let texts: Vec<String> = call.list(Reader::string)?;
        arguments.iter_mut().zip(texts).for_each(|(argument, text)| argument.text = text);
        Ok(Self { name, distinct, arguments, instants, context, zone })
    }

    pub fn bind(&self, registry: &Registry) -> Result<Bound> {
        let bound = registry.get(&self.name)?.bind(&self.arguments, &self.context)?;
        if self.distinct { bound.distinct(&self.arguments) } else { Ok(bound) }
    }
}

fn read_argument(call: &mut Reader, all_instants: &mut Vec<bool>) -> Result<Argument> {
    let JavaType { sql, instants } = call.java_type()?;
    all_instants.extend(instants);
    if !call.flag()? {
        return Ok(Argument::column(sql));
    }
    let mut value = Column::new(&sql);
    call.value(&mut value)?;
    Ok(Argument::constant(value))
}
