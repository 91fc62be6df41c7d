//! A bound call, run over whole columns in batches. Python's own calls and Polars' both use it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray};
use arrow_schema::DataType;
use udfkit_core::{Error, ErrorKind, Groups, Kernels, Result};
use udfkit_host::{ArrowAggregate, ArrowScalar, ArrowTable, CallSite, Datum};

use crate::package::lock;

/// Batches start small, and grow while one takes less than `QUICK`, so that Ctrl-C need not wait long.
const FIRST_BATCH_ROWS: usize = 16;
const MAX_BATCH_ROWS: usize = 1 << 16;
const QUICK: Duration = Duration::from_millis(20);
/// About the most bytes of arguments in a batch of more than `FEW_ROWS`.
const MAX_BATCH_BYTES: usize = 64 << 20;
const FEW_ROWS: usize = 1024;

/// One argument of a call.
pub enum Input {
    /// The chunks of a column.
    Rows(Vec<ArrayRef>),
    /// One value for all the rows.
    One(ArrayRef),
}

pub struct Prepared {
    site: CallSite,
    /// The kernels of a pure function, while no thread is using them.
    idle: Mutex<Vec<Runner>>,
    batch_rows: AtomicUsize,
}

enum Runner {
    Scalar(Box<ArrowScalar>),
    Aggregate(Box<ArrowAggregate>),
    Table(Box<ArrowTable>),
}

impl Prepared {
    /// For a call whose arguments have the types `given`.
    pub fn new(site: &CallSite, given: &[DataType]) -> Result<Arc<Self>> {
        let site = site.with_microsecond_layout(given)?;
        Ok(Arc::new(Self { site, idle: Mutex::default(), batch_rows: FIRST_BATCH_ROWS.into() }))
    }

    pub fn site(&self) -> &CallSite {
        &self.site
    }

    /// A table function gives a list for each row: of values if it has one column, and else of structs.
    pub fn result_layout(&self) -> DataType {
        match (&self.site.bound().kernels, self.site.result_layout()) {
            (Kernels::Table(_), DataType::Struct(columns)) if columns.len() == 1 => {
                DataType::new_list(columns[0].data_type().clone(), true)
            }
            (Kernels::Table(_), row) => DataType::new_list(row, true),
            (_, layout) => layout,
        }
    }

    /// Passes the results to `keep`, in at least one chunk. `between` runs between two batches, and may stop the call.
    pub fn run(
        &self,
        inputs: &[Input],
        rows: usize,
        mut between: impl FnMut() -> Result<()>,
        mut keep: impl FnMut(ArrayRef) -> Result<()>,
    ) -> Result<()> {
        let idle = lock(&self.idle).pop();
        let mut runner = idle.map_or_else(|| self.new_runner(), Ok)?;
        let (mut batches, mut done) = (Batches::new(inputs, rows), 0);
        loop {
            let wanted = self.batch_rows.load(Relaxed);
            let (data, count) = batches.next(wanted.min(rows - done));
            let (started, is_last) = ((count == wanted).then(Instant::now), done + count == rows);
            let results = runner.run(&data, count, is_last).map_err(|error| match error.row() {
                Some(row) => error.with_row(done + row),
                None => error,
            });
            results?.into_iter().try_for_each(&mut keep)?;
            if let Some(started) = started {
                let next = if started.elapsed() < QUICK { wanted * 8 } else { wanted / 2 };
                self.batch_rows.store(next.clamp(1, MAX_BATCH_ROWS), Relaxed);
            }
            if is_last {
                break;
            }
            done += count;
            between()?;
        }
        if !self.site.plan().stateful {
            lock(&self.idle).push(runner);
        }
        Ok(())
    }

    fn new_runner(&self) -> Result<Runner> {
        Ok(match self.site.bound().kernels {
            Kernels::Scalar(_) => Runner::Scalar(self.site.scalar()?.into()),
            Kernels::Aggregate(_) => Runner::Aggregate(self.site.aggregate()?.into()),
            Kernels::Table(_) => Runner::Table(self.site.table()?.into()),
        })
    }
}

impl Runner {
    fn run(&mut self, data: &[Datum], rows: usize, is_last: bool) -> Result<Option<ArrayRef>> {
        Ok(Some(match self {
            Self::Scalar(scalar) => scalar.evaluate(data, rows, None, None)?,
            Self::Table(table) => without_lone_struct(table.lists(data, rows, is_last)?)?,
            Self::Aggregate(aggregate) => {
                aggregate.update(data, rows, Groups::One(0), 1, None)?;
                if !is_last {
                    return Ok(None);
                }
                let result = aggregate.results(0..1)?;
                aggregate.drop_first(1)?;
                result
            }
        }))
    }
}

fn without_lone_struct(lists: ListArray) -> Result<ArrayRef> {
    let [only] = lists.values().as_struct().columns() else { return Ok(Arc::new(lists)) };
    let item = arrow_schema::Field::new_list_field(only.data_type().clone(), true);
    Ok(Arc::new(ListArray::try_new(item.into(), lists.offsets().clone(), only.clone(), None)?))
}

/// The number of rows that the columns among `inputs` all have, or 1 if there is none.
pub fn count_rows(inputs: &[Input], function: &str) -> Result<usize> {
    let mut lengths = inputs.iter().filter_map(|input| match input {
        Input::Rows(chunks) => Some(chunks.iter().map(|chunk| chunk.len()).sum::<usize>()),
        Input::One(_) => None,
    });
    let rows = lengths.next().unwrap_or(1);
    let Some(other) = lengths.find(|&other| other != rows) else { return Ok(rows) };
    let message = format!("{function}: one column has {rows} rows, and another {other}");
    Err(Error::new(message).with_kind(ErrorKind::WrongArguments))
}

/// Cuts columns into batches, wherever one of them starts a chunk.
struct Batches<'a> {
    inputs: &'a [Input],
    /// For each input, its current chunk, and the rows of that which are used up.
    places: Vec<(usize, usize)>,
    most_rows: usize,
}

impl<'a> Batches<'a> {
    /// Each column has at least one chunk.
    fn new(inputs: &'a [Input], rows: usize) -> Self {
        let bytes = inputs.iter().filter(|_| rows > FEW_ROWS).map(|input| match input {
            Input::Rows(chunks) => chunks[0].get_buffer_memory_size() / chunks[0].len().max(1),
            Input::One(_) => 0,
        });
        let most_rows = (MAX_BATCH_BYTES / bytes.sum::<usize>().max(1)).max(FEW_ROWS);
        Self { inputs, places: vec![(0, 0); inputs.len()], most_rows }
    }

    /// The next rows: at most `wanted`, which are all left, and at least one unless that is 0.
    fn next(&mut self, wanted: usize) -> (Vec<Datum>, usize) {
        let mut count = wanted.min(self.most_rows);
        for (input, (chunk, used)) in self.inputs.iter().zip(&mut self.places) {
            if let (Input::Rows(chunks), 1..) = (input, wanted) {
                while *used == chunks[*chunk].len() {
                    (*chunk, *used) = (*chunk + 1, 0);
                }
                count = count.min(chunks[*chunk].len() - *used);
            }
        }
        let data =
            self.inputs.iter().zip(&mut self.places).map(|(input, (chunk, used))| match input {
                Input::One(value) => Datum::Constant(value.clone()),
                Input::Rows(chunks) => {
                    *used += count;
                    let chunk = &chunks[*chunk];
                    Datum::Array(if count == chunk.len() {
                        chunk.clone()
                    } else {
                        chunk.slice(*used - count, count)
                    })
                }
            });
        (data.collect(), count)
    }
}

/// The most recently used values, by their keys. Authors' destructors run outside its lock.
pub struct Recent<K, V>(Mutex<Vec<(K, V)>>);

impl<K, V: Clone> Recent<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn find(&self, is_wanted: impl Fn(&K) -> bool) -> Option<V> {
        let mut entries = lock(&self.0);
        let at = entries.iter().rposition(|(key, _)| is_wanted(key))?;
        entries[at..].rotate_left(1);
        entries.last().map(|(_, value)| value.clone())
    }

    pub fn insert(&self, key: K, value: V, capacity: usize) {
        let mut entries = lock(&self.0);
        entries.push((key, value));
        let oldest = (entries.len() > capacity).then(|| entries.remove(0));
        drop(entries);
        drop(oldest);
    }
}
