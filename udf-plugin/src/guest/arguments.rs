//! Takes the arguments of each batch from the host.

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use udfkit_core::{Column, Context, Result};
use udfkit_host::{CallSite, Datum};

use super::list;
use super::site::BoundCall;
use crate::abi::{UdfkitBatch, UdfkitColumn};
use crate::crossing::column::Agreement;
use crate::crossing::misuse;

pub(super) struct Arguments {
    pub(super) agreed: AgreedArguments,
    /// Empty between calls, so that the host gets its buffers back.
    columns: Vec<Column>,
}

pub(super) struct AgreedArguments {
    site: CallSite,
    pub(super) each: Vec<Agreement>,
}

impl Arguments {
    pub(super) fn new(call: &BoundCall) -> Self {
        let columns =
            call.arguments.iter().map(|argument| Column::new(argument.sql_type())).collect();
        Self {
            agreed: AgreedArguments { site: call.site.clone(), each: call.arguments.clone() },
            columns,
        }
    }

    /// Runs `body` on a column for each argument. If the host `defers` the lazy ones, those are empty.
    #[inline]
    pub(super) unsafe fn with_columns<T>(
        &mut self,
        batch: &UdfkitBatch,
        defers: bool,
        body: impl FnOnce(&[Column], &AgreedArguments) -> Result<T>,
    ) -> Result<T> {
        let Self { agreed, columns } = self;
        // SAFETY: the interface's rules.
        let loaded = unsafe {
            agreed.given(batch, defers)?.try_for_each(|(index, given)| {
                agreed.each[index].load(given, &mut columns[index], agreed.context())
            })
        };
        let outcome = loaded.and_then(|()| body(columns, agreed));
        columns.iter_mut().for_each(Column::clear);
        outcome
    }
}

impl AgreedArguments {
    pub(super) fn context(&self) -> &Context {
        self.site.context()
    }

    /// The arguments that the batch holds, each after its index.
    #[inline]
    unsafe fn given<'a>(
        &self,
        batch: &'a UdfkitBatch,
        defers: bool,
    ) -> Result<impl Iterator<Item = (usize, &'a UdfkitColumn)>> {
        let (bound, given) = (self.each.len(), batch.argument_count);
        if bound != given {
            return Err(misuse(format_args!(
                "the call has {bound} arguments, but the batch has {given}"
            )));
        }
        let (arguments, lazy) = (self.site.arguments(), &self.site.plan().lazy);
        // SAFETY: the interface's rules.
        let columns = unsafe { list(batch.arguments, given) }.iter().enumerate();
        Ok(columns.filter(move |&(index, _)| {
            arguments[index].constant.is_none() && !(defers && lazy[index])
        }))
    }

    /// Whether one of the batch's arguments is a dictionary.
    #[inline]
    pub(super) unsafe fn has_dictionary(&self, batch: &UdfkitBatch) -> Result<bool> {
        // SAFETY: the interface's rules.
        unsafe {
            Ok(self.given(batch, false)?.any(|(index, column)| match column.schema.as_ref() {
                Some(schema) => schema.release().is_some() && schema.dictionary().is_some(),
                None => matches!(self.each[index].layout(), DataType::Dictionary(..)),
            }))
        }
    }

    /// The arguments that are not constants, in the layouts that the host gave.
    pub(super) unsafe fn arrays(&self, batch: &UdfkitBatch) -> Result<Vec<Datum>> {
        // SAFETY: the interface's rules.
        let arrays = unsafe {
            self.given(batch, false)?.map(|(index, column)| self.each[index].import(column))
        };
        let datum = |array: ArrayRef| {
            if array.len() == batch.rows { Datum::Array(array) } else { Datum::Constant(array) }
        };
        arrays.map(|array| array.map(datum)).collect()
    }
}
