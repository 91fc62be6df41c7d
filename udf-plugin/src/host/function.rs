//! A plugin's function, as the host binds it.

use std::sync::Arc;

use udfkit_core::{
    Argument, Batch, Bound, Column, Context, Function, FunctionInfo, Kernels, Kind, Plan, Result,
    SqlType,
};

use super::kernels::Remote;
use crate::abi::{
    BindRequest, Callback, Handle, Interface, Json, LazyValue, Owned, RawBatch, RawColumn, Status,
};

pub(super) struct Loaded {
    pub(super) interface: &'static Interface,
    pub(super) index: usize,
    pub(super) info: FunctionInfo,
}

impl Function for Loaded {
    fn info(&self) -> &FunctionInfo {
        &self.info
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let request = Json::write(&BindRequest {
            function: self.index,
            arguments: arguments
                .iter()
                .map(|argument| (argument.ty.clone(), argument.text.clone()))
                .collect(),
            context: context.clone(),
            log_level: log::max_level() as usize,
        })?;
        let constants = share(arguments.iter().map(|argument| argument.constant.as_ref()))?;
        let (mut plan, mut handle) = (Json::default(), Handle::default());
        (self.interface.bind)(request, constants, &mut plan, &mut handle).into_result()?;
        let plan: Plan = plan.read()?;
        let parameters = arguments.iter().enumerate().map(|(index, argument)| Parameter {
            ty: argument.ty.clone(),
            is_constant: argument.constant.is_some(),
            is_lazy: plan.lazy.get(index) == Some(&true),
        });
        let site = Arc::new(CallSite {
            interface: self.interface,
            handle,
            parameters: parameters.collect(),
            result_type: plan.result_type.clone(),
        });
        let kernels = match self.info.kind {
            Kind::Scalar => Kernels::Scalar(Arc::new(move || Ok(Box::new(Remote::start(&site)?)))),
            Kind::Aggregate => {
                Kernels::Aggregate(Arc::new(move || Ok(Box::new(Remote::start(&site)?))))
            }
            Kind::Table => Kernels::Table(Arc::new(move || Ok(Box::new(Remote::start(&site)?)))),
        };
        Ok(Bound { plan, kernels })
    }
}

struct Parameter {
    ty: SqlType,
    is_constant: bool,
    is_lazy: bool,
}

/// A call that the plugin has bound.
pub(super) struct CallSite {
    pub(super) interface: &'static Interface,
    pub(super) handle: Handle,
    parameters: Vec<Parameter>,
    pub(super) result_type: SqlType,
}

impl CallSite {
    /// Makes a call that takes `batch`.
    pub(super) fn send(
        &self,
        batch: &Batch<'_>,
        call: impl FnOnce(RawBatch<'_>) -> Status,
    ) -> Result<()> {
        let is_read = |parameter: &Parameter| {
            !(parameter.is_constant || parameter.is_lazy && batch.deferred.is_some())
        };
        let columns = share(
            batch
                .columns
                .iter()
                .zip(&self.parameters)
                .map(|(column, parameter)| is_read(parameter).then_some(column)),
        )?;
        let answer = batch.deferred.map(|deferred| {
            move |request: &mut LazyValue| {
                let mut value = Column::new(&self.parameters[request.argument].ty);
                deferred.evaluate(request.argument, request.row, &mut value)?;
                request.value = RawColumn::take(&mut value)?;
                Ok(())
            }
        });
        let deferred = answer.as_ref().map(Callback::new);
        call(RawBatch { rows: batch.rows, columns, deferred: deferred.as_ref() }).into_result()
    }
}

fn share<'a>(columns: impl Iterator<Item = Option<&'a Column>>) -> Result<Owned<RawColumn>> {
    let share = |column: &Column| RawColumn::new(&column.to_arrow(), column.sql_type());
    Ok(columns
        .map(|column| column.map_or_else(|| Ok(RawColumn::default()), share))
        .collect::<Result<Vec<_>>>()?
        .into())
}
