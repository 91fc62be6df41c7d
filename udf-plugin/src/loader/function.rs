//! A plugin's function, as the host binds it.

use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;

use arrow_schema::DataType;
use udfkit_core::{Argument, Bound, Context, Function, FunctionInfo, Kernels, Kind, Plan, Result};

use super::aggregate::LoadedAggregate;
use super::outgoing::Outgoing;
use super::scalar::LoadedScalar;
use super::table::LoadedTable;
use crate::abi::{UdfkitCallSite, UdfkitPlugin};
use crate::crossing::column::{Agreement, argument_name};
use crate::crossing::error::receive;
use crate::crossing::{BindRequest, c_text};

pub(super) struct LoadedFunction {
    pub(super) plugin: &'static UdfkitPlugin,
    pub(super) info: FunctionInfo,
}

impl Function for LoadedFunction {
    fn info(&self) -> &FunctionInfo {
        &self.info
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let call = Arc::new(LoadedCall::bind(self, arguments, context)?);
        let plan = call.plan.clone();
        let kernels = match self.info.kind {
            Kind::Scalar => {
                Kernels::Scalar(Arc::new(move || Ok(Box::new(LoadedScalar::new(&call)?))))
            }
            Kind::Aggregate => {
                Kernels::Aggregate(Arc::new(move || Ok(Box::new(LoadedAggregate::new(&call)?))))
            }
            Kind::Table => Kernels::Table(Arc::new(move || Ok(Box::new(LoadedTable::new(&call)?)))),
        };
        Ok(Bound { plan, kernels })
    }
}

/// A call site in the plugin, which is freed with this.
pub(super) struct SiteHandle {
    pub(super) plugin: &'static UdfkitPlugin,
    pub(super) raw: *mut UdfkitCallSite,
}

// SAFETY: the interface lets any threads share a call site.
unsafe impl Send for SiteHandle {}
// SAFETY: as above.
unsafe impl Sync for SiteHandle {}

impl Drop for SiteHandle {
    fn drop(&mut self) {
        // SAFETY: this plugin made the call site, and nothing uses it from now on.
        unsafe { (self.plugin.release_site)(self.raw) };
    }
}

/// A call that the plugin has bound. Every column crosses in its type's exact form, or as string views.
pub(super) struct LoadedCall {
    pub(super) site: SiteHandle,
    pub(super) plan: Plan,
    pub(super) arguments: Vec<Agreement>,
    pub(super) is_constant: Vec<bool>,
    pub(super) result: Agreement,
}

impl LoadedCall {
    fn bind(function: &LoadedFunction, arguments: &[Argument], context: &Context) -> Result<Self> {
        let agreements: Vec<_> = (arguments.iter().enumerate())
            .map(|(index, argument)| Agreement::exact(&argument_name(index), &argument.ty))
            .collect();
        let outgoing = (agreements.iter().zip(arguments))
            .map(|(agreement, argument)| Outgoing::declared(agreement, argument.constant.as_ref()));
        let mut outgoing = outgoing
            .collect::<Result<Vec<_>>>()
            .map_err(|error| error.context(&function.info.name))?;
        let columns: Vec<_> = outgoing.iter_mut().map(Outgoing::as_raw).collect();
        let request = c_text(&serde_json::to_string(&BindRequest {
            function: function.info.name.clone(),
            types: arguments.iter().map(|argument| argument.ty.clone()).collect(),
            texts: arguments.iter().map(|argument| argument.text.clone()).collect(),
            distinct: false,
            context: context.clone(),
            log_level: Some(log::max_level() as usize),
        })?);

        let (plugin, mut raw) = (function.plugin, ptr::null_mut());
        // SAFETY: each column has its schema, and all of them outlive the call.
        unsafe {
            receive((plugin.bind)(request.as_ptr(), columns.len(), columns.as_ptr(), &mut raw))
        }?;
        let site = SiteHandle { plugin, raw };
        // SAFETY: the text lives as long as the call site.
        let plan: Plan =
            serde_json::from_slice(unsafe { CStr::from_ptr((plugin.plan)(raw)) }.to_bytes())?;

        let views = plan.string_views.then_some(DataType::Utf8View);
        let field = plan.result_type.to_field("", |_| views.clone());
        let result = Agreement::laid_out("the result", &plan.result_type, field)?;
        let is_constant = arguments.iter().map(|argument| argument.constant.is_some()).collect();
        Ok(Self { site, plan, arguments: agreements, is_constant, result })
    }
}
