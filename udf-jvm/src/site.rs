//! The native half of one call site: it answers the requests of `Site.java`.

use std::path::PathBuf;

use udfkit_core::{Column, Error, Kernels, Kind, Registry, Result, contain};

use crate::aggregate::Aggregate;
use crate::call::Call;
use crate::scalar::Scalar;
use crate::table::Table;
use crate::wire::{InPlace, Output, Reader, Writer};

/// A row of arguments; the reply is the result, or an array of a table function's rows.
pub const EVALUATE: i32 = 0;
/// A row of arguments; the reply is the rows that were not emitted meanwhile.
pub const PROCESS: i32 = 1;
/// Nothing; the reply is as for `PROCESS`.
const END_INPUT: i32 = 2;
pub const UPDATE: i32 = 3;
pub const MERGE: i32 = 4;
pub const TAKE_STATE: i32 = 5;
pub const FINISH: i32 = 6;
const RESET: i32 = 7;
/// Nothing; the reply is the bytes that all the states take.
const SIZE: i32 = 8;
/// Nothing; the reply is each function's name, kind and summary.
const FUNCTIONS: i32 = 9;
/// A call and its arguments' texts; the reply is what `Plan.java` reads.
const PLAN: i32 = 10;
/// A call, whether the host is lazy, and where files are; it makes the kernel.
pub const OPEN: i32 = 11;
/// Asks again for a reply that did not fit the buffer.
pub const REPEAT_REPLY: i32 = 12;

/// What a site needs while it answers.
pub trait Host {
    fn registry(&self) -> Result<&Registry>;

    /// A lazy argument's encoded value for the current row.
    fn fetch(&self, argument: usize) -> Result<Vec<u8>>;

    /// Hands over some of a table function's encoded rows.
    fn emit(&self, rows: &[u8]) -> Result<()>;
}

#[derive(Default)]
pub struct Site {
    kernel: Kernel,
    reply: Writer,
}

#[derive(Default)]
enum Kernel {
    #[default]
    Unopened,
    Scalar(Box<Scalar>),
    Aggregate(Box<Aggregate>),
    Table(Table),
}

impl Site {
    /// Answers the request in the first `length` bytes of `buffer`. Returns the length of the reply,
    /// or else of the error's message, which replaces the request if it fits.
    #[inline(always)]
    pub fn answer(
        &mut self,
        request: i32,
        buffer: &mut [u8],
        length: usize,
        host: &impl Host,
    ) -> Result<usize, usize> {
        contain(
            #[inline(always)]
            || {
                if let (EVALUATE, Kernel::Scalar(scalar)) = (request, &mut self.kernel) {
                    let result = scalar.evaluate(Reader(buffer), host)?;
                    let mut reply = Writer(InPlace { buffer, len: 0 });
                    reply.value(result, 0);
                    if reply.0.len <= reply.0.buffer.len() {
                        return Ok(reply.0.len);
                    }
                    keep(result, &mut self.reply);
                } else if request != REPEAT_REPLY {
                    self.answer_other(request, buffer, length, host)?;
                }
                self.reply.check_size()?;
                Ok(self.hand_over(buffer))
            },
        )
        .map_err(|error| self.fail(&error, buffer))
    }

    #[cold]
    fn fail(&mut self, error: &Error, buffer: &mut [u8]) -> usize {
        self.reply.0.clear();
        self.reply.bytes(error.to_string().as_bytes());
        self.hand_over(buffer)
    }

    fn hand_over(&self, buffer: &mut [u8]) -> usize {
        let mut reply = InPlace { buffer, len: 0 };
        reply.put(&self.reply.0);
        reply.len
    }

    #[inline(never)]
    fn answer_other(
        &mut self,
        request: i32,
        buffer: &[u8],
        length: usize,
        host: &impl Host,
    ) -> Result<()> {
        // A row's strings are faster to read with the rest of the buffer after them.
        let (input, row, reply) = (Reader(&buffer[..length]), Reader(buffer), &mut self.reply);
        reply.0.clear();
        match (request, &mut self.kernel) {
            (EVALUATE, Kernel::Table(table)) => table.collect(row, reply)?,
            (PROCESS, Kernel::Table(table)) => table.process(row, reply, host)?,
            (END_INPUT, Kernel::Table(table)) => table.end_input(reply, host)?,
            (UPDATE, Kernel::Aggregate(aggregate)) => aggregate.update(input)?,
            (MERGE, Kernel::Aggregate(aggregate)) => aggregate.merge(input)?,
            (TAKE_STATE, Kernel::Aggregate(aggregate)) => aggregate.take_state(input, reply)?,
            (FINISH, Kernel::Aggregate(aggregate)) => aggregate.finish(input, reply)?,
            (RESET, Kernel::Aggregate(aggregate)) => aggregate.reset(input)?,
            (SIZE, Kernel::Aggregate(aggregate)) => reply.raw(aggregate.size().to_le_bytes()),
            (FUNCTIONS, _) => list_functions(host.registry()?, reply),
            (PLAN, _) => plan(input, host.registry()?, reply)?,
            (OPEN, _) => self.kernel = open(input, host.registry()?)?,
            _ => {
                return Err(Error::new(format_args!(
                    "request {request} does not fit this function"
                )));
            }
        }
        Ok(())
    }
}

/// Keeps a result that did not fit, until the host has made room.
#[cold]
fn keep(result: &Column, reply: &mut Writer) {
    reply.0.clear();
    reply.value(result, 0);
}

fn list_functions(registry: &Registry, reply: &mut Writer) {
    for info in registry.functions().map(|function| function.info()) {
        for name in info.names() {
            reply.flag(true);
            reply.bytes(name.as_bytes());
            reply.raw(match info.kind {
                Kind::Scalar => [0],
                Kind::Aggregate => [1],
                Kind::Table => [2],
            });
            reply.bytes(info.summary().as_bytes());
        }
    }
    reply.flag(false);
}

fn plan(mut request: Reader, registry: &Registry, reply: &mut Writer) -> Result<()> {
    let mut call = Call::read(&mut request)?;
    let texts: Vec<String> = request.list(Reader::string)?;
    call.arguments.iter_mut().zip(texts).for_each(|(argument, text)| argument.text = text);
    let plan = call.bind(registry)?.plan;
    reply.sql_type(&plan.result_type);
    reply.flag(plan.pure);
    reply.flag(plan.display.is_some());
    plan.display.iter().for_each(|display| reply.bytes(display.as_bytes()));
    reply.count(plan.lazy.len());
    for (&lazy, &sees_null) in plan.lazy.iter().zip(&plan.sees_null) {
        reply.flag(lazy);
        reply.flag(sees_null);
    }
    Ok(())
}

fn open(mut request: Reader, registry: &Registry) -> Result<Kernel> {
    let mut call = Call::read(&mut request)?;
    call.context.files = request.list(|file| file.string().map(PathBuf::from))?;
    let lazily = request.flag()?;
    let (bound, arguments) = (call.bind(registry)?, &call.arguments);
    Ok(match bound.kernels {
        Kernels::Scalar(_) => Kernel::Scalar(Box::new(Scalar::new(&bound, arguments, lazily)?)),
        Kernels::Aggregate(_) => Kernel::Aggregate(Box::new(Aggregate::new(&bound, arguments)?)),
        Kernels::Table(_) => Kernel::Table(Table::new(&bound, arguments)?),
    })
}
