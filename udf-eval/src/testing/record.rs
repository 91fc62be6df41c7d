//! Stands between the evaluator and the functions, and notes the rows that each call site is given.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_buffer::BooleanBuffer;
use udfkit_core::{
    AggregateKernel, AnyType, Argument, Batch, Bound, Column, Context, Deferred, Function,
    FunctionInfo, Groups, Kernels, Registry, Result, ScalarKernel, Sink, TableKernel, Value,
};

use super::sample::{ArgRow, RecordedCall, without_batch_hook};
use crate::Session;

/// How many of a call site's rows are replayed.
const MAX_ROWS: usize = 256;

/// A call site's rows by group. Only an aggregate has more than one group.
pub(super) type RecordedRows = BTreeMap<usize, Vec<ArgRow>>;

#[derive(Clone)]
pub(super) struct Recorder {
    resources: PathBuf,
    tapes: Arc<Mutex<Vec<Arc<Tape>>>>,
}

struct Tape {
    site: RecordedCall,
    rows: Mutex<RecordedRows>,
}

impl Recorder {
    /// The functions also find their shared files in `resources`.
    pub fn new(resources: PathBuf) -> Self {
        Self { resources, tapes: Arc::default() }
    }

    /// Runs `body` while the session's tested functions are recorded. What it defines or drops stays so.
    pub fn record<T>(
        &self,
        session: &mut Session,
        is_tested: impl Fn(&FunctionInfo) -> bool,
        body: impl FnOnce(&mut Session) -> T,
    ) -> T {
        let mut pairs: Vec<[Arc<dyn Function>; 2]> = Vec::new();
        for (_, inner) in session.registry().iter().filter(|(_, f)| is_tested(f.info())) {
            let recording = Recording { inner: inner.clone(), to: self.clone() };
            pairs.push([inner.clone(), Arc::new(recording)]);
        }
        swap(session.registry_mut(), &pairs);
        let outcome = body(session);
        pairs.iter_mut().for_each(|pair| pair.reverse());
        swap(session.registry_mut(), &pairs);
        outcome
    }

    pub fn into_sites(self) -> Vec<(RecordedCall, RecordedRows)> {
        lock(&self.tapes).iter().map(|tape| (tape.site.clone(), lock(&tape.rows).clone())).collect()
    }
}

/// Puts the second function of each pair wherever the registry has the first.
fn swap(registry: &mut Registry, pairs: &[[Arc<dyn Function>; 2]]) {
    for (name, function) in registry.clone().iter() {
        if let Some([_, other]) = pairs.iter().find(|[first, _]| Arc::ptr_eq(first, function)) {
            registry.insert_as(name, other.clone());
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A function or a kernel, and where its calls are noted.
struct Recording<T, To = Arc<Tape>> {
    inner: T,
    to: To,
}

impl Function for Recording<Arc<dyn Function>, Recorder> {
    fn info(&self) -> &FunctionInfo {
        self.inner.info()
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let mut context = context.clone();
        context.files.insert(0, self.to.resources.clone());
        // The query's answer comes from `evaluate`, so that a wrong `evaluate_batch` is named as such.
        let Bound { plan, kernels } = self.inner.bind(arguments, &without_batch_hook(&context))?;
        let (function, arguments) = (self.inner.clone(), arguments.to_vec());
        let site = RecordedCall { function, arguments, context, plan: plan.clone() };
        let tape = Arc::new(Tape { site, rows: Mutex::default() });
        lock(&self.to.tapes).push(tape.clone());
        macro_rules! recording {
            ($make:ident) => {
                Arc::new(move || Ok(Box::new(Recording { inner: $make()?, to: tape.clone() })))
            };
        }
        let kernels = match kernels {
            Kernels::Scalar(make) => Kernels::Scalar(recording!(make)),
            Kernels::Aggregate(make) => Kernels::Aggregate(recording!(make)),
            Kernels::Table(make) => Kernels::Table(recording!(make)),
        };
        Ok(Bound { plan, kernels })
    }
}

impl Tape {
    /// Notes each row that `group_of` gives a group.
    fn note(&self, batch: &Batch<'_>, asked: &Asked, group_of: impl Fn(usize) -> Option<usize>) {
        let value = |row: usize, (index, argument): (usize, &Argument)| {
            let column = match &argument.constant {
                Some(constant) => constant,
                None if batch.deferred.is_some() && self.site.plan.lazy[index] => {
                    return asked.get(&(index, row)).cloned();
                }
                None => &batch.columns[index],
            };
            column.get(row % column.len()).map(AnyType::to_value)
        };
        let mut groups = lock(&self.rows);
        let room = MAX_ROWS - groups.values().map(Vec::len).sum::<usize>();
        for (row, group) in (0..batch.rows).filter_map(|row| Some((row, group_of(row)?))).take(room)
        {
            let values =
                self.site.arguments.iter().enumerate().map(|argument| value(row, argument));
            groups.entry(group).or_default().push(values.collect());
        }
    }
}

/// The lazy values that a function asked for, by argument and row. The others are replayed as NULL.
type Asked = HashMap<(usize, usize), Value>;

impl Deferred for Recording<&dyn Deferred, RefCell<Asked>> {
    fn evaluate(&self, argument: usize, row: usize, out: &mut Column) -> Result<()> {
        self.inner.evaluate(argument, row, out)?;
        self.to.borrow_mut().extend(out.get(0).map(|value| ((argument, row), value.to_value())));
        Ok(())
    }
}

impl ScalarKernel for Recording<Box<dyn ScalarKernel>> {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let lazy = batch.deferred.map(|inner| Recording { inner, to: RefCell::new(Asked::new()) });
        let deferred = lazy.as_ref().map(|lazy| lazy as &dyn Deferred);
        let outcome = self.inner.evaluate(&Batch { deferred, ..*batch }, out, failed);
        self.to.note(batch, &lazy.map(|lazy| lazy.to.take()).unwrap_or_default(), |_| Some(0));
        outcome
    }
}

/// Writes methods that only call the recorded kernel's.
macro_rules! forward {
    ($($method:ident($($name:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(fn $method(&mut self, $($name: $ty),*) -> $result { self.inner.$method($($name),*) })*
    };
}

impl TableKernel for Recording<Box<dyn TableKernel>> {
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool> {
        self.to.note(batch, &Asked::new(), |_| Some(0));
        self.inner.process(batch, sink)
    }

    forward! { close(sink: &mut Sink<'_>) -> Result<bool>; }
}

impl AggregateKernel for Recording<Box<dyn AggregateKernel>> {
    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()> {
        let group_of = |row| filter.is_none_or(|filter| filter.value(row)).then(|| groups.of(row));
        self.to.note(batch, &Asked::new(), group_of);
        self.inner.update(batch, groups, filter)
    }

    forward! {
        resize(groups: usize) -> Result<()>;
        merge(states: &Column, groups: Groups<'_>) -> Result<()>;
        state(groups: Range<usize>, out: &mut Column) -> Result<()>;
        finish(groups: Range<usize>, out: &mut Column) -> Result<()>;
        reset(group: usize) -> Result<()>;
        drop_first(groups: usize) -> Result<()>;
        size() -> usize;
    }
}
