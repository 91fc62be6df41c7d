//! A kernel of any kind.

use arrow_array::ffi::FFI_ArrowSchema;
use udfkit_core::{Error, Kernels, Kind};
use udfkit_host::{ArrowScalar, ArrowTable};

use super::aggregate::Aggregate;
use super::arguments::Arguments;
use super::results::Results;
use super::site::BoundCall;
use crate::abi::{UdfkitCallSite, UdfkitError, UdfkitKernel};
use crate::crossing::error::report;
use crate::crossing::misuse;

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
        let results = Results::new(call, layout)?;
        let work = match call.site.bound().kernels {
            Kernels::Scalar(_) => Work::Scalar(call.site.scalar()?.into()),
            Kernels::Aggregate(_) => Work::Aggregate(Aggregate::new(call)?.into()),
            Kernels::Table(_) => Work::Table(call.site.table()?.into()),
        };
        let made = Box::new(Kernel { work, arguments: Arguments::new(call), results });
        // SAFETY: the interface's rules.
        unsafe { kernel.write(Box::into_raw(made).cast()) };
        Ok(())
    })
}
