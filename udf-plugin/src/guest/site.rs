//! Binds a call for the host.

use std::ffi::{CStr, CString, c_char};

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_schema::{DataType, Field};
use udfkit_core::{Argument, Column, Result, SqlType};
use udfkit_host::CallSite;

use super::{list, logger, registry};
use crate::abi::{UdfkitCallSite, UdfkitColumn, UdfkitError};
use crate::crossing::column::{Agreement, argument_name, read_schema};
use crate::crossing::error::report;
use crate::crossing::{BindRequest, c_text, misuse};

/// What a `UdfkitCallSite` is.
pub(super) struct BoundCall {
    pub(super) site: CallSite,
    pub(super) arguments: Vec<Agreement>,
    plan: CString,
}

impl BoundCall {
    /// # Safety
    /// `site` came from [`bind`], and outlives the reference.
    pub(super) unsafe fn of<'a>(site: *const UdfkitCallSite) -> &'a Self {
        // SAFETY: the caller's promise.
        unsafe { &*site.cast() }
    }

    pub(super) fn argument_layouts(&self) -> Vec<DataType> {
        self.arguments.iter().map(|argument| argument.layout().clone()).collect()
    }

    pub(super) fn state(&self) -> Result<Agreement> {
        let ty = self.site.plan().state_type.as_ref();
        Ok(Agreement::exact("a state", ty.ok_or_else(|| misuse("only an aggregate has states"))?))
    }
}

pub(super) unsafe extern "C" fn bind(
    request: *const c_char,
    argument_count: usize,
    arguments: *const UdfkitColumn,
    site: *mut *mut UdfkitCallSite,
) -> *mut UdfkitError {
    report(|| {
        // SAFETY: the interface's rules.
        let (request, columns) =
            unsafe { (CStr::from_ptr(request), list(arguments, argument_count)) };
        let request: BindRequest = serde_json::from_slice(request.to_bytes())
            .map_err(|error| misuse(error).context("the request to bind is malformed"))?;
        logger::set_level(request.log_level);
        let function = registry()?.get(&request.function)?;
        let read = columns.iter().enumerate().map(|(index, column)| {
            // SAFETY: the interface's rules.
            unsafe { read_argument(&request, index, column) }
                .map_err(|error| error.context(&request.function))
        });
        let (agreements, arguments): (_, Vec<_>) = read.collect::<Result<_>>()?;
        let bound = CallSite::bind(&**function, &arguments, &request.context)?;
        let bound = if request.distinct { bound.distinct()? } else { bound };
        let plan = c_text(&serde_json::to_string(bound.plan())?);
        let call = Box::new(BoundCall { site: bound, arguments: agreements, plan });
        // SAFETY: the interface's rules.
        unsafe { site.write(Box::into_raw(call).cast()) };
        Ok(())
    })
}

unsafe fn read_argument(
    request: &BindRequest,
    index: usize,
    column: &UdfkitColumn,
) -> Result<(Agreement, Argument)> {
    let name = argument_name(index);
    // SAFETY: the interface's rules.
    let schema = unsafe { column.schema.as_ref() };
    let field = read_schema(schema.ok_or_else(|| misuse(format_args!("{name} has no schema")))?)?;
    let ty = request.types.get(index).cloned().map_or_else(|| SqlType::from_field(&field), Ok)?;
    let agreement = Agreement::laid_out(&name, &ty, field)?;
    let mut constant = None;
    if !column.array.is_null() {
        // SAFETY: the interface's rules.
        unsafe { agreement.load(column, constant.insert(Column::new(&ty)), &request.context) }?;
    }
    let text = request.texts.get(index).cloned().unwrap_or_default();
    Ok((agreement, Argument { ty, constant, text }))
}

pub(super) unsafe extern "C" fn plan(site: *const UdfkitCallSite) -> *const c_char {
    // SAFETY: the interface's rules.
    unsafe { BoundCall::of(site) }.plan.as_ptr()
}

pub(super) unsafe extern "C" fn result_schema(
    site: *const UdfkitCallSite,
    schema: *mut FFI_ArrowSchema,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    report(|| unsafe {
        let call = BoundCall::of(site);
        let layout =
            call.site.with_standard_layout(&call.argument_layouts(), None)?.result_layout();
        schema.write(Field::new("", layout, true).try_into()?);
        Ok(())
    })
}

pub(super) unsafe extern "C" fn state_schema(
    site: *const UdfkitCallSite,
    schema: *mut FFI_ArrowSchema,
) -> *mut UdfkitError {
    // SAFETY: the interface's rules.
    report(|| unsafe {
        schema.write(BoundCall::of(site).state()?.schema()?);
        Ok(())
    })
}
