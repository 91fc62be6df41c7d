//! A kernel of any kind, with the ways by which its arguments arrive and its results leave.

use arrow_array::ArrayRef;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use udfkit_core::{Error, Kernels, Kind, Result};
use udfkit_host::{ArrowScalar, ArrowTable, CallSite, Datum, LosslessLayout};

use super::aggregate::Aggregate;
use super::list;
use super::site::BoundCall;
use crate::abi::{UdfkitBatch, UdfkitCallSite, UdfkitError, UdfkitKernel};
use crate::crossing::column::{Agreement, read_schema, result_columns};
use crate::crossing::error::report;
use crate::crossing::{array, misuse};

/// What a `UdfkitKernel` is.
pub(super) struct Kernel {
    pub(super) work: Work,
    pub(super) arguments: Arguments,
    pub(super) results: Results,
}

pub(super) enum Work {
    Scalar(Box<ArrowScalar>),
    Aggregate(Box<Aggregate>),
    Table(Box<ArrowTable>),
}

impl Kernel {
    /// # Safety
    /// `kernel` came from [`new_kernel`], and nothing else uses it while the reference lives.
    pub(super) unsafe fn of<'a>(kernel: *mut UdfkitKernel) -> &'a mut Self {
        // SAFETY: the caller's promise.
        unsafe { &mut *kernel.cast() }
    }
}

#[cold]
pub(super) fn not_of_kind(kind: Kind) -> Error {
    misuse(format_args!("this call takes a kernel of the kind `{kind}`, and was given another"))
}

pub(super) unsafe extern "C" fn new_kernel(
    site: *const UdfkitCallSite,
    result_layout: *const FFI_ArrowSchema,
    kernel: *mut *mut UdfkitKernel,
) -> *mut UdfkitError {
    report(|| {
        // SAFETY: the interface's rules.
        let (call, layout) = unsafe { (BoundCall::of(site), result_layout.as_ref()) };
        let (site, results) = Results::choose(call, layout)?;
        let work = match site.bound().kernels {
            Kernels::Scalar(_) => Work::Scalar(site.scalar()?.into()),
            Kernels::Aggregate(_) => Work::Aggregate(Aggregate::new(&site, call.state()?)?.into()),
            Kernels::Table(_) => Work::Table(site.table()?.into()),
        };
        let arguments = Arguments { site, agreements: call.arguments.clone(), data: Vec::new() };
        // SAFETY: the interface's rules.
        unsafe {
            kernel.write(Box::into_raw(Box::new(Kernel { work, arguments, results })).cast())
        };
        Ok(())
    })
}

/// Takes the arguments of each batch.
pub(super) struct Arguments {
    site: CallSite,
    agreements: Vec<Agreement>,
    /// Empty between calls, so that the host gets its buffers back.
    data: Vec<Datum>,
}

impl Arguments {
    /// Runs `body` on the arguments that are not constants, nor lazy ones if the host `defers` those.
    ///
    /// # Safety
    /// The batch keeps the interface's rules.
    #[inline]
    pub(super) unsafe fn with<T>(
        &mut self,
        batch: &UdfkitBatch,
        defers: bool,
        body: impl FnOnce(&[Datum], &CallSite, &[Agreement]) -> Result<T>,
    ) -> Result<T> {
        self.data.clear();
        // SAFETY: the caller's promise.
        let taken = unsafe { self.take(batch, defers) };
        let outcome = taken.and_then(|()| body(&self.data, &self.site, &self.agreements));
        self.data.clear();
        outcome
    }

    unsafe fn take(&mut self, batch: &UdfkitBatch, defers: bool) -> Result<()> {
        let (bound, given) = (self.agreements.len(), batch.argument_count);
        if bound != given {
            return Err(misuse(format_args!(
                "the call has {bound} arguments, but the batch has {given}"
            )));
        }
        // SAFETY: the interface's rules.
        for (index, column) in unsafe { list(batch.arguments, given) }.iter().enumerate() {
            if self.site.arguments()[index].constant.is_some()
                || defers && self.site.plan().lazy[index]
            {
                continue;
            }
            // SAFETY: the interface's rules.
            let array = unsafe { self.agreements[index].take(column) }?;
            let is_for_each_row = array.len() == batch.rows;
            self.data.push(if is_for_each_row {
                Datum::Array(array)
            } else {
                Datum::Constant(array)
            });
        }
        Ok(())
    }
}

/// The layout of each column of the results. Only a table function may have several.
pub(super) enum Results {
    /// The host chose them.
    Agreed(Vec<Agreement>),
    /// They are chosen for each batch.
    Lossless(Vec<LosslessLayout>),
}

impl Results {
    /// Returns them with the call site whose kernels give what [`export`](Self::export) takes.
    fn choose(call: &BoundCall, layout: Option<&FFI_ArrowSchema>) -> Result<(CallSite, Self)> {
        let site = &call.site;
        let Some(layout) = layout else {
            return Ok((
                site.clone(),
                Self::Lossless(site.lossless_layouts(&call.argument_layouts())?),
            ));
        };
        let result =
            Agreement::laid_out("the result", &site.plan().result_type, read_schema(layout)?)?;
        let columns = result_columns(&result, matches!(site.bound().kernels, Kernels::Table(_)));
        Ok((site.with_result_layout(result.layout().clone()), Self::Agreed(columns)))
    }

    /// One column as a C struct, with its schema unless that is agreed.
    #[inline]
    pub(super) fn export(
        &self,
        column: usize,
        values: ArrayRef,
    ) -> Result<(FFI_ArrowArray, Option<FFI_ArrowSchema>)> {
        match self {
            Self::Agreed(columns) => Ok((columns[column].export(values)?, None)),
            Self::Lossless(columns) => {
                let (field, values) = columns[column].apply(&values)?;
                Ok((array::export(values), Some(field.try_into()?)))
            }
        }
    }

    /// Writes the results of a scalar function or an aggregate.
    ///
    /// # Safety
    /// `array` can be written, and so can `schema` unless it is NULL.
    #[inline]
    pub(super) unsafe fn write(
        &self,
        values: ArrayRef,
        array: *mut FFI_ArrowArray,
        schema: *mut FFI_ArrowSchema,
    ) -> Result<()> {
        let (values, chosen) = self.export(0, values)?;
        let layout = match (self, schema.is_null()) {
            (Self::Agreed(columns), false) => Some((&columns[0].field).try_into()?),
            (Self::Lossless(_), true) => {
                return Err(misuse(
                    "a kernel without a `result_layout` needs a place for each schema",
                ));
            }
            _ => chosen,
        };
        // SAFETY: the caller's promise, and there is a layout only where there is a place for it.
        unsafe {
            array.write(values);
            layout.into_iter().for_each(|layout| schema.write(layout));
        }
        Ok(())
    }
}
