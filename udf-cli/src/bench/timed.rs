//! Stands between the evaluator and a library's functions, and measures each call site.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use udfkit_core::arrow_buffer::BooleanBuffer;
use udfkit_core::{
    Activity, AggregateKernel, Argument, Batch, Bound, Column, Context, Error, Function,
    FunctionInfo, Groups, Kernels, Kind, Plan, Result, ScalarKernel, Sink, TableKernel,
};
use udfkit_plugin::Library;

/// What one call site did in one query.
#[derive(Clone)]
pub struct Measurement {
    pub kind: Kind,
    pub plan: Plan,
    pub rows: usize,
    pub time: Duration,
    pub activity: Activity,
    /// Whether the library has udfkit's allocator, which is what counts allocations.
    pub counts_allocations: bool,
}

#[derive(Clone, Default)]
pub struct Stopwatch {
    sites: Arc<Mutex<Vec<Arc<Meter>>>>,
}

impl Stopwatch {
    /// The library's functions, measured from now on.
    pub fn time(&self, library: &Library) -> impl Iterator<Item = Arc<dyn Function>> {
        let library = Arc::new(library.clone());
        library.functions().to_vec().into_iter().map(move |inner| {
            Arc::new(TimedFunction { inner, library: library.clone(), stopwatch: self.clone() })
                as _
        })
    }

    /// The call sites that have had rows since it was last asked, in the order of their binding.
    pub fn take(&self) -> Vec<Measurement> {
        let sites = std::mem::take(&mut *lock(&self.sites));
        sites.iter().map(|meter| lock(&meter.total).clone()).filter(|site| site.rows > 0).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Meter {
    library: Arc<Library>,
    total: Mutex<Measurement>,
}

/// The clock and the thread's counts at the start of some work.
type Start = (Activity, Instant);

impl Meter {
    fn start(&self) -> Start {
        (self.library.activity(), Instant::now())
    }

    fn stop(&self, (before, started): Start, rows: usize) {
        let (time, after, mut total) =
            (started.elapsed(), self.library.activity(), lock(&self.total));
        total.rows += rows;
        total.time += time;
        total.activity.allocations += after.allocations - before.allocations;
        total.activity.batched_rows += after.batched_rows - before.batched_rows;
        total.activity.vectorised_rows += after.vectorised_rows - before.vectorised_rows;
        total.activity.reused_rows += after.reused_rows - before.reused_rows;
    }

    fn measure<T>(&self, rows: usize, work: impl FnOnce() -> T) -> T {
        let (start, outcome) = (self.start(), work());
        self.stop(start, rows);
        outcome
    }

    /// Leaves out what `sink` does, which is the rest of the query.
    fn measure_around(
        &self,
        rows: usize,
        sink: &mut Sink<'_>,
        work: impl FnOnce(&mut Sink<'_>) -> Result<bool>,
    ) -> Result<bool> {
        let mut start = self.start();
        let outcome = work(&mut |output| {
            self.stop(start, 0);
            let wants_more = sink(output);
            start = self.start();
            wants_more
        });
        self.stop(start, rows);
        outcome
    }
}

struct TimedFunction {
    inner: Arc<dyn Function>,
    library: Arc<Library>,
    stopwatch: Stopwatch,
}

impl Function for TimedFunction {
    fn info(&self) -> &FunctionInfo {
        self.inner.info()
    }

    fn bind(&self, arguments: &[Argument], context: &Context) -> Result<Bound> {
        let Bound { plan, kernels } = self.inner.bind(arguments, context)?;
        let total = Mutex::new(Measurement {
            kind: self.info().kind,
            plan: plan.clone(),
            rows: 0,
            time: Duration::ZERO,
            activity: Activity::default(),
            // Binding has allocated.
            counts_allocations: self.library.activity().allocations > 0,
        });
        let meter = Arc::new(Meter { library: self.library.clone(), total });
        lock(&self.stopwatch.sites).push(meter.clone());
        let kernels = match kernels {
            Kernels::Scalar(make) => {
                Kernels::Scalar(Arc::new(move || Ok(Box::new(Timed(make()?, meter.clone())))))
            }
            Kernels::Aggregate(make) => {
                Kernels::Aggregate(Arc::new(move || Ok(Box::new(Timed(make()?, meter.clone())))))
            }
            Kernels::Table(make) => {
                Kernels::Table(Arc::new(move || Ok(Box::new(Timed(make()?, meter.clone())))))
            }
        };
        Ok(Bound { plan, kernels })
    }
}

struct Timed<Kernel: ?Sized>(Box<Kernel>, Arc<Meter>);

impl ScalarKernel for Timed<dyn ScalarKernel> {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        self.1.measure(batch.rows, || self.0.evaluate(batch, out, failed))
    }

    fn take_failures(&mut self) -> Vec<Error> {
        self.0.take_failures()
    }
}

impl TableKernel for Timed<dyn TableKernel> {
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool> {
        self.1.measure_around(batch.rows, sink, |sink| self.0.process(batch, sink))
    }

    fn close(&mut self, sink: &mut Sink<'_>) -> Result<bool> {
        self.1.measure_around(0, sink, |sink| self.0.close(sink))
    }
}

/// Writes methods whose time counts, but which are given no input rows.
macro_rules! measured {
    ($($method:ident($($name:ident: $ty:ty),*);)*) => {$(
        fn $method(&mut self, $($name: $ty),*) -> Result<()> {
            self.1.measure(0, || self.0.$method($($name),*))
        }
    )*};
}

impl AggregateKernel for Timed<dyn AggregateKernel> {
    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()> {
        self.1.measure(batch.rows, || self.0.update(batch, groups, filter))
    }

    measured! {
        resize(groups: usize);
        merge(states: &Column, groups: Groups<'_>);
        state(groups: Range<usize>, out: &mut Column);
        finish(groups: Range<usize>, out: &mut Column);
        reset(group: usize);
        drop_first(groups: usize);
    }

    fn size(&mut self) -> usize {
        self.0.size()
    }
}
