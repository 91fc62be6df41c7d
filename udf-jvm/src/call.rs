//! A call as `CallSpec.java` describes it.

use std::path::PathBuf;

use udfkit_core::{Argument, Column, Context, Origin, Plan, Registry, Result, SqlType, Zone};
use udfkit_host::CallSite;

use crate::wire::{JavaType, Reader};

pub struct CallSpec {
    name: String,
    distinct: bool,
    arguments: Vec<Argument>,
    /// For each leaf of the arguments' types, whether Java holds it as an instant.
    instants: Vec<bool>,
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

    pub fn bind(&self, registry: &Registry) -> Result<CallSite> {
        let site = CallSite::bind(&**registry.get(&self.name)?, &self.arguments, &self.context)?;
        if self.distinct { site.distinct() } else { Ok(site) }
    }

    /// A timestamp in the result is wall-clock time if all that it may come from are, and else an
    /// instant. One that the function makes counts as coming from all the arguments.
    pub fn result_type(&self, plan: &Plan) -> JavaType {
        let leaves: Vec<_> =
            self.arguments.iter().flat_map(|argument| argument.ty.leaves()).collect();
        let has_instant = |sources: &[usize]| {
            let timestamps = sources.iter().filter(|&&leaf| *leaves[leaf] == SqlType::Timestamp);
            timestamps.map(|&leaf| self.instants[leaf]).max()
        };
        let computed = has_instant(&Vec::from_iter(0..leaves.len())).unwrap_or(self.zone.is_some());
        let instants = plan.origins.iter().map(|origin| match origin {
            Origin::Computed => computed,
            Origin::Instant => self.zone.is_some(),
            Origin::Passed(sources) => has_instant(sources).unwrap_or(computed),
        });
        JavaType { sql: plan.result_type.clone(), instants: instants.collect() }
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
