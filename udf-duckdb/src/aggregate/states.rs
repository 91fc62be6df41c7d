//! An aggregate's states. Kernels own them, and DuckDB holds only handles, since it copies its states
//! as bytes and does not always destroy them.
//!
//! A state is made in the shard of the thread that first needs it, so threads seldom wait for each
//! other. Any thread may use it later, under that shard's lock. No thread holds two locks.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use arrow_array::{ArrayRef, UInt32Array};
use arrow_select::take::take;
use udfkit_core::{AggregateKernel, Column, Groups, Result, SqlType};
use udfkit_host::ArrowAggregate;

use crate::call::Call;
use crate::handle::lock;

/// The states of one bound call.
pub struct Table {
    call: Call,
    shards: Vec<Shard>,
}

struct Shard {
    table: Weak<Table>,
    states: Mutex<States>,
}

#[derive(Default)]
struct States {
    runner: Option<ArrowAggregate>,
    /// How many groups have been handed out, and those of them that were given back.
    count: usize,
    free: Vec<usize>,
}

/// What DuckDB holds for a state. It aligns that to no more than 8 bytes.
#[derive(Clone, Copy)]
pub struct Handle {
    shard: *const Shard,
    group: usize,
}

pub type Slot<'a> = &'a Cell<Handle>;

impl Handle {
    /// Of a state that has had no rows.
    pub const NONE: Self = Self { shard: ptr::null(), group: 0 };

    fn shard<'a>(self) -> Option<&'a Shard> {
        // SAFETY: a table lasts as long as its function is registered, and so longer than any query.
        unsafe { self.shard.as_ref() }
    }

    fn table(self) -> Option<Arc<Table>> {
        self.shard()?.table.upgrade()
    }
}

impl Table {
    pub fn new(call: Call) -> Arc<Self> {
        let count = 4 * std::thread::available_parallelism().map_or(1, usize::from);
        Arc::new_cyclic(|table| {
            let shard = |_| Shard { table: table.clone(), states: Mutex::default() };
            Self { call, shards: (0..count).map(shard).collect() }
        })
    }

    pub fn update(&self, arrays: Vec<ArrayRef>, slots: &[Slot]) -> Result<()> {
        // Without GROUP BY every row has the same state, which then stays in registers.
        if let [first, rest @ ..] = slots
            && rest.iter().all(|slot| ptr::eq(*slot, *first))
        {
            let data = self.call.data(arrays)?;
            return self.for_each_shard(&slots[..1], |runner, count, _, groups| {
                runner.update(&data, slots.len(), Groups::One(groups[0]), count, None)
            });
        }
        self.for_each_shard(slots, |runner, count, rows, groups| {
            let data = self
                .call
                .data(arrays.iter().map(|array| pick(array, rows)).collect::<Result<_>>()?)?;
            runner.update(&data, groups.len(), Groups::Each(groups), count, None)
        })
    }

    /// Gives each slot a state if it has none, and then visits each shard that holds some. `visit`
    /// gets its number of groups, the places of its slots unless it has all, and their groups.
    fn for_each_shard(
        &self,
        slots: &[Slot],
        mut visit: impl FnMut(&mut ArrowAggregate, usize, Option<&UInt32Array>, &[usize]) -> Result<()>,
    ) -> Result<()> {
        let (groups, shards) = self.assign(slots)?;
        for &shard in &shards {
            let rows = (shards.len() > 1).then(|| {
                let rows = (0..).zip(slots).filter(|(_, slot)| ptr::eq(slot.get().shard, shard));
                UInt32Array::from_iter_values(rows.map(|(row, _)| row))
            });
            let picked: Option<Vec<_>> = rows
                .as_ref()
                .map(|rows| rows.values().iter().map(|&row| groups[row as usize]).collect());
            let mut states = lock(&shard.states);
            let count = states.count;
            visit(
                states.runner.as_mut().ok_or(NO_STATE)?,
                count,
                rows.as_ref(),
                picked.as_ref().unwrap_or(&groups),
            )?;
        }
        Ok(())
    }

    /// Gives each slot a state if it has none. Returns their groups, and the shards that hold them.
    fn assign(&self, slots: &[Slot]) -> Result<(Vec<usize>, Vec<&Shard>)> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static THREAD: usize = THREADS.fetch_add(1, Relaxed));
        let own = &self.shards[THREAD.with(|thread| *thread) % self.shards.len()];
        let mut states = lock(&own.states);
        if states.runner.is_none() {
            states.runner = Some(self.call.site.aggregate()?);
        }
        let (mut shards, mut latest) = (Vec::<&Shard>::new(), ptr::dangling());
        let groups = slots.iter().map(|slot| {
            let mut handle = slot.get();
            if handle.shard != latest {
                if handle.shard.is_null() {
                    handle = Handle { shard: own, group: states.new_group() };
                    slot.set(handle);
                }
                latest = handle.shard;
                shards.extend(
                    handle.shard().filter(|&new| !shards.iter().any(|&known| ptr::eq(known, new))),
                );
            }
            handle.group
        });
        Ok((groups.collect(), shards))
    }
}

const NO_STATE: &str = "DuckDB passed a state that does not exist";

impl States {
    fn new_group(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }
}

fn pick(array: &ArrayRef, rows: Option<&UInt32Array>) -> Result<ArrayRef> {
    rows.map_or_else(|| Ok(array.clone()), |rows| Ok(take(array, rows, None)?))
}

/// Merges each source into its target, and leaves the source as it is: a window uses it again.
pub fn combine(sources: &[Slot], targets: &[Slot]) -> Result<()> {
    let pairs = sources.iter().map(|source| source.get()).zip(targets.iter().copied());
    let (sources, targets): (Vec<_>, Vec<_>) =
        pairs.filter(|(source, _)| !source.shard.is_null()).unzip();
    let Some(table) = sources.first().and_then(|source| source.table()) else { return Ok(()) };
    let state_type = table.call.site.plan().state_type.as_ref().ok_or(NO_STATE)?;
    let partial =
        gather(&sources, state_type, |kernel, groups, out| kernel.state(groups, out))?.take_arrow();
    table.for_each_shard(&targets, |runner, count, rows, groups| {
        runner.merge(&pick(&partial, rows)?, Groups::Each(groups), count)
    })
}

/// `example` gives the table to use if no state has had a row.
pub fn results(slots: &[Slot], example: impl FnOnce() -> Result<Arc<Table>>) -> Result<ArrayRef> {
    let table = slots.iter().find_map(|slot| slot.get().table()).map_or_else(example, Ok)?;
    // Other threads may be reading the same slots, so one without a state gets it in a copy.
    let copies: Vec<_> = slots.iter().map(|slot| Cell::new(slot.get())).collect();
    let unused: Vec<Slot> = copies.iter().filter(|copy| copy.get().shard.is_null()).collect();
    table.assign(&unused)?;
    let (site, handles) = (&table.call.site, copies.iter().map(Cell::get).collect::<Vec<_>>());
    let results = gather(&handles, &site.plan().result_type, |kernel, groups, out| {
        kernel.finish(groups, out)
    });
    free(&unused)?;
    results?
        .take_arrow_as(&site.result_layout(), site.context())
        .map_err(|error| error.context(site.name()))
}

/// The values that `read` gives for these states, which it is asked for in runs of neighbours.
fn gather(
    handles: &[Handle],
    ty: &SqlType,
    read: impl Fn(&mut dyn AggregateKernel, Range<usize>, &mut Column) -> Result<()>,
) -> Result<Column> {
    let (mut all, mut part) = (Column::new(ty), Column::new(ty));
    for neighbours in handles.chunk_by(|a, b| a.shard == b.shard) {
        let mut states = lock(&neighbours[0].shard().ok_or(NO_STATE)?.states);
        let count = states.count;
        let kernel = states.runner.as_mut().ok_or(NO_STATE)?.kernel(count)?;
        for run in neighbours.chunk_by(|a, b| a.group + 1 == b.group) {
            read(kernel, run[0].group..run[0].group + run.len(), &mut part)?;
            if run.len() == handles.len() {
                return Ok(part);
            }
            (0..run.len()).try_for_each(|row| all.push(part.get(row)))?;
        }
    }
    Ok(all)
}

pub fn free(slots: &[Slot]) -> Result<()> {
    for neighbours in slots.chunk_by(|a, b| a.get().shard == b.get().shard) {
        let Some(shard) = neighbours[0].get().shard() else { continue };
        let mut states = lock(&shard.states);
        let groups = neighbours.iter().map(|slot| slot.replace(Handle::NONE).group);
        if states.free.len() + neighbours.len() == states.count {
            groups.for_each(drop);
            *states = States::default();
            continue;
        }
        for group in groups {
            states.runner.as_mut().ok_or(NO_STATE)?.reset(group)?;
            states.free.push(group);
        }
    }
    Ok(())
}
