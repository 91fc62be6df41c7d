//! A plugin's kernel, as any of core's three.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::BooleanArray;
use arrow_buffer::BooleanBuffer;
use udfkit_core::{
    AggregateKernel, Batch, Column, Groups, Result, ScalarKernel, Sink, SqlType, TableKernel,
    TableOutput,
};

use super::function::CallSite;
use crate::abi::{Callback, Emit, Handle, Owned, RawColumn, RawGroups, RawRows};

pub(super) struct Remote {
    handle: Handle,
    site: Arc<CallSite>,
    /// A table function's rows.
    output: TableOutput,
}

impl Remote {
    pub(super) fn start(site: &Arc<CallSite>) -> Result<Self> {
        let mut handle = Handle::default();
        (site.interface.kernel)(&site.handle, &mut handle).into_result()?;
        let fields =
            if let SqlType::Struct(fields) = &site.result_type { &fields[..] } else { &[] };
        let output = TableOutput {
            parents: Vec::new(),
            columns: fields.iter().map(|(_, ty)| Column::new(ty)).collect(),
        };
        Ok(Self { handle, site: Arc::clone(site), output })
    }

    fn emit(&mut self, emit: Emit, groups: Range<usize>, out: &mut Column) -> Result<()> {
        let mut raw = RawColumn::default();
        emit(&mut self.handle, groups.start, groups.end, &mut raw).into_result()?;
        raw.move_into(out)
    }
}

impl ScalarKernel for Remote {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        // Gives the last result's memory back first, so that this one can have it while it is in the cache.
        out.clear();
        let (mut raw, mut rows) = (RawColumn::default(), Owned::default());
        let evaluate = self.site.interface.evaluate;
        self.site.send(batch, |batch| {
            evaluate(&mut self.handle, batch, &mut raw, failed.is_some().then_some(&mut rows))
        })?;
        if let Some(failed) = failed {
            failed.extend_from_slice(&rows);
        }
        raw.move_into(out)
    }
}

impl AggregateKernel for Remote {
    fn resize(&mut self, groups: usize) -> Result<()> {
        (self.site.interface.resize)(&mut self.handle, groups).into_result()
    }

    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()> {
        let filter = filter
            .map(|bits| RawColumn::new(&BooleanArray::new(bits.clone(), None), &SqlType::Boolean));
        let mut filter = filter.transpose()?.unwrap_or_default();
        self.site.send(batch, |batch| {
            (self.site.interface.update)(&mut self.handle, batch, raw_groups(&groups), &mut filter)
        })
    }

    fn merge(&mut self, states: &Column, groups: Groups<'_>) -> Result<()> {
        let mut states = RawColumn::new(&states.to_arrow(), states.sql_type())?;
        (self.site.interface.merge)(&mut self.handle, &mut states, raw_groups(&groups))
            .into_result()
    }

    fn state(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        self.emit(self.site.interface.state, groups, out)
    }

    fn finish(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()> {
        self.emit(self.site.interface.finish, groups, out)
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        (self.site.interface.reset)(&mut self.handle, group).into_result()
    }

    fn drop_first(&mut self, groups: usize) -> Result<()> {
        (self.site.interface.drop_first)(&mut self.handle, groups).into_result()
    }

    fn size(&mut self) -> usize {
        let mut bytes = 0;
        if let Err(error) = (self.site.interface.size)(&mut self.handle, &mut bytes).into_result() {
            log::error!("cannot size an aggregate's states: {error}");
        }
        bytes
    }
}

fn raw_groups<'a>(groups: &'a Groups<'_>) -> RawGroups<'a> {
    match groups {
        Groups::One(group) => RawGroups { each: [].as_slice().into(), one: Some(group) },
        Groups::Each(each) => RawGroups { each: (*each).into(), one: None },
    }
}

impl TableKernel for Remote {
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool> {
        let (receive, mut wants_more) = (receiver(&mut self.output, sink), false);
        self.site.send(batch, |batch| {
            (self.site.interface.process)(
                &mut self.handle,
                batch,
                Callback::new(&receive),
                &mut wants_more,
            )
        })?;
        Ok(wants_more)
    }

    fn close(&mut self, sink: &mut Sink<'_>) -> Result<bool> {
        let (receive, mut wants_more) = (receiver(&mut self.output, sink), false);
        (self.site.interface.close)(&mut self.handle, Callback::new(&receive), &mut wants_more)
            .into_result()?;
        Ok(wants_more)
    }
}

fn receiver(output: &mut TableOutput, sink: &mut Sink<'_>) -> impl Fn(&mut RawRows) -> Result<()> {
    let target = RefCell::new((output, sink));
    move |rows| {
        let (output, sink) = &mut *target.borrow_mut();
        rows.parents[..].clone_into(&mut output.parents);
        rows.columns
            .iter_mut()
            .zip(&mut output.columns)
            .try_for_each(|(raw, column)| raw.move_into(column))?;
        rows.wants_more = sink(output)?;
        output.columns.iter_mut().for_each(Column::clear);
        Ok(())
    }
}
