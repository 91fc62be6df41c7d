//! The native half of `Kernel.java`: one call's function, for one thread.
//!
//! A method that takes the `wire` finds a row of arguments there, and returns the length of its
//! reply. The reply replaces the row if it fits, and else waits for [`Kernel::copy_reply`].

use udfkit_core::{Column, Error, ErrorKind, Kernels, Registry, Result, Zone};

use crate::aggregate::Aggregate;
use crate::call::CallSpec;
use crate::scalar::Scalar;
use crate::table::Table;
use crate::wire::{InPlace, Output, Reader, Writer};

/// What a function may ask of Java while it runs.
pub trait Callbacks {
    /// A lazy argument's encoded value for the current row.
    fn fetch(&self, argument: usize) -> Result<Vec<u8>>;

    /// Hands over some of a table function's encoded rows.
    fn emit(&self, rows: &[u8]) -> Result<()>;
}

pub struct Kernel {
    runner: Runner,
    zone: Option<Zone>,
    reply: Writer,
}

enum Runner {
    Scalar(Box<Scalar>),
    Aggregate(Box<Aggregate>),
    Table(Box<Table>),
}

impl Kernel {
    /// With `lazily`, rows leave out their lazy arguments, which are fetched when they are needed.
    pub fn open(call: &CallSpec, lazily: bool, registry: &Registry) -> Result<Self> {
        let (site, zone) = (call.bind(registry)?, call.zone);
        let runner = match site.bound().kernels {
            Kernels::Scalar(_) => Runner::Scalar(Box::new(Scalar::new(&site, lazily)?)),
            Kernels::Aggregate(_) => Runner::Aggregate(Box::new(Aggregate::new(&site, zone)?)),
            Kernels::Table(_) => Runner::Table(Box::new(Table::new(site))),
        };
        Ok(Self { runner, zone, reply: Writer::new(Vec::new(), zone) })
    }

    /// Replies with a scalar function's result, or a table function's rows as an array of structs.
    #[inline(always)]
    pub fn evaluate(&mut self, wire: &mut [u8], java: &impl Callbacks) -> Result<usize> {
        let Runner::Scalar(scalar) = &mut self.runner else { return self.collect(wire) };
        let result = scalar.evaluate(Reader::new(wire, &self.zone), java)?;
        reply_with(result, wire, &mut self.reply)
    }

    #[inline(never)]
    fn collect(&mut self, wire: &mut [u8]) -> Result<usize> {
        self.reply_from_table(wire, |table, row, reply| table.collect(row, reply))
    }

    /// Replies with the rows of a table function that were not emitted meanwhile.
    pub fn process(&mut self, wire: &mut [u8], java: &impl Callbacks) -> Result<usize> {
        self.reply_from_table(wire, |table, row, reply| table.process(row, reply, java))
    }

    /// As [`process`](Self::process), for the rows that follow the last input.
    pub fn end_input(&mut self, wire: &mut [u8], java: &impl Callbacks) -> Result<usize> {
        self.reply_from_table(wire, |table, _, reply| table.end_input(reply, java))
    }

    /// Starts a table function on a row, whose rows [`next_rows`](Self::next_rows) then gives.
    pub fn start_row(&mut self, wire: &mut [u8]) -> Result<()> {
        self.reply_from_table(wire, |table, row, _| table.start(Some(row))).map(drop)
    }

    /// As [`start_row`](Self::start_row), for the rows that follow the last input.
    pub fn start_close(&mut self) -> Result<()> {
        self.reply_from_table(&mut [], |table, _, _| table.start(None)).map(drop)
    }

    /// Replies with a bounded number of rows, or with nothing if there are no more.
    pub fn next_rows(&mut self, wire: &mut [u8]) -> Result<usize> {
        self.reply_from_table(wire, |table, _, reply| table.next_rows(reply))
    }

    fn reply_from_table(
        &mut self,
        wire: &mut [u8],
        write: impl FnOnce(&mut Table, Reader, &mut Writer) -> Result<()>,
    ) -> Result<usize> {
        let Runner::Table(table) = &mut self.runner else { return Err(not_a("table function")) };
        self.reply.out.clear();
        write(table, Reader::new(wire, &self.zone), &mut self.reply)?;
        self.copy_reply(wire)
    }

    /// Replies with the result of an aggregate's slot.
    pub fn finish(&mut self, slot: usize, wire: &mut [u8]) -> Result<usize> {
        let Runner::Aggregate(aggregate) = &mut self.runner else { return Err(not_a("aggregate")) };
        reply_with(aggregate.finish(slot)?, wire, &mut self.reply)
    }

    pub fn aggregate(&mut self) -> Result<&mut Aggregate> {
        let Runner::Aggregate(aggregate) = &mut self.runner else { return Err(not_a("aggregate")) };
        Ok(aggregate)
    }

    /// Puts the waiting reply in the wire, if it fits.
    pub fn copy_reply(&self, wire: &mut [u8]) -> Result<usize> {
        self.reply.check_size()?;
        let mut reply = InPlace { buffer: wire, len: 0 };
        reply.put(&self.reply.out);
        Ok(reply.len)
    }
}

/// Writes a column's one value straight into the wire, or into `waiting` if it is too large.
#[inline(always)]
fn reply_with(result: &Column, wire: &mut [u8], waiting: &mut Writer) -> Result<usize> {
    let mut reply = Writer::new(InPlace { buffer: wire, len: 0 }, waiting.zone);
    reply.value(result, 0);
    if reply.out.len <= reply.out.buffer.len() { Ok(reply.out.len) } else { keep(result, waiting) }
}

#[cold]
fn keep(result: &Column, waiting: &mut Writer) -> Result<usize> {
    waiting.out.clear();
    waiting.value(result, 0);
    waiting.check_size().map(|()| waiting.out.len())
}

#[cold]
fn not_a(kind: &str) -> Error {
    Error::new(format_args!("the function is no {kind}")).with_kind(ErrorKind::HostMisuse)
}
