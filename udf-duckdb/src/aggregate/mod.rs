//! Aggregates. DuckDB's callbacks for them know nothing of the query or the session.

mod states;

use std::slice;
use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, new_null_array};
use arrow_schema::DataType;
use libduckdb_sys as ffi;
use udfkit_core::{Context, Error, ErrorKind, Result};
use udfkit_host::{ArrowArgument, CallSite};

use self::states::{Handle, Slot, Table};
use crate::call::Call;
use crate::connection::Connection;
use crate::environment::ZONE_KEY;
use crate::handle::{Owned, c_text, give, lock, release, report, succeeded};
use crate::overloads::{Entry, Overload};
use crate::read::read_chunk;
use crate::types::{any, contains, logical_type};
use crate::write::write;

pub fn register(connection: &Connection, entry: &Entry) -> Result<()> {
    let name = c_text(&entry.name);
    // SAFETY: DuckDB copies each object that it is given, and owns the `Aggregate` from then on.
    unsafe {
        let set = ffi::duckdb_create_aggregate_function_set(name.as_ptr());
        let set = Owned::new(set, ffi::duckdb_destroy_aggregate_function_set);
        for overload in &entry.overloads {
            let function = Owned::new(
                ffi::duckdb_create_aggregate_function(),
                ffi::duckdb_destroy_aggregate_function,
            );
            ffi::duckdb_aggregate_function_set_name(*function, name.as_ptr());
            for parameter in &overload.parameters {
                let ty = parameter.as_ref().map_or_else(|| Ok(any()), logical_type)?;
                ffi::duckdb_aggregate_function_add_parameter(*function, *ty);
            }
            let result = logical_type(overload.result.as_ref().unwrap_or(&DataType::Null))?;
            ffi::duckdb_aggregate_function_set_return_type(*function, *result);
            ffi::duckdb_aggregate_function_set_special_handling(*function);
            let aggregate =
                give(Aggregate { overload: overload.clone(), tables: Mutex::default() });
            ffi::duckdb_aggregate_function_set_extra_info(
                *function,
                aggregate,
                Some(release::<Aggregate>),
            );
            ffi::duckdb_aggregate_function_set_functions(
                *function,
                Some(state_size),
                Some(initialize),
                Some(update),
                Some(combine),
                Some(finalize),
            );
            ffi::duckdb_aggregate_function_set_destructor(*function, Some(destroy));
            succeeded(
                ffi::duckdb_add_aggregate_function_to_set(*set, *function),
                "add an overload",
            )?;
        }
        succeeded(
            ffi::duckdb_register_aggregate_function_set(connection.raw(), *set),
            "register it",
        )
    }
}

/// One overload in one database, for all its queries.
struct Aggregate {
    overload: Arc<Overload>,
    /// The states of its calls, by their arguments' types and their settings. Handles point into them.
    tables: Mutex<Vec<KnownTable>>,
}

type KnownTable = (Vec<DataType>, Arc<Context>, Arc<Table>);

impl Aggregate {
    fn table(&self, given: Vec<DataType>) -> Result<Arc<Table>> {
        let context = self.overload.environment.context();
        let known = |(types, settings, table): &KnownTable| {
            (*types == given && *settings == context).then(|| table.clone())
        };
        if let Some(table) = lock(&self.tables).iter().find_map(known) {
            return Ok(table);
        }
        let table = Table::new(self.bind(&given, &context)?);
        lock(&self.tables).push((given, context, table.clone()));
        Ok(table)
    }

    /// The table for states that have had no rows, and so have shown no types.
    fn example_table(&self) -> Result<Arc<Table>> {
        self.table(
            self.overload.example.iter().map(|argument| argument.data_type().clone()).collect(),
        )
    }

    fn bind(&self, given: &[DataType], context: &Context) -> Result<Call> {
        let overload = &*self.overload;
        let (arguments, values): (Vec<_>, Vec<ArrayRef>) = (given.iter().zip(&overload.example))
            .map(|(ty, named)| match named {
                ArrowArgument::Constant(value) => (named.clone(), value.clone()),
                ArrowArgument::Column(_) => {
                    (ArrowArgument::Column(ty.clone()), new_null_array(ty, 1))
                }
            })
            .unzip();
        let site =
            match CallSite::bind_narrowing(&*overload.function, &arguments, context, |_| true) {
                Err(error) if error.kind() == ErrorKind::NeedsConstant => {
                    return Err(overload.needs_request("it takes a constant"));
                }
                bound => bound?,
            };
        let plan = site.plan();
        let is_uncast_instant = |(ty, parameter): (&DataType, &Option<DataType>)| {
            (parameter.is_none() || overload.is_requested)
                && contains(ty, |ty| matches!(ty, DataType::Timestamp(_, Some(_))))
        };
        let needs_zone = plan.settings_read.iter().flatten().any(|key| key == ZONE_KEY)
            || given.iter().zip(&overload.parameters).any(is_uncast_instant);
        if needs_zone && !context.config.contains_key(ZONE_KEY) {
            return Err(self
                .refusal(&format!("the session's time zone: give it as the setting {ZONE_KEY}")));
        }
        if plan.settings_read.is_some() && plan.depends_on_query_start() {
            return Err(self.refusal("when its query started"));
        }
        Call::new(overload, &site, &values)
    }

    fn refusal(&self, unknown: &str) -> Error {
        let message = format!("DuckDB does not tell an aggregate {unknown}");
        Error::new(message).with_kind(ErrorKind::Unsupported).context(&self.overload.name)
    }

    /// Fails for a call that cannot work, whatever its rows.
    fn check(&self) -> Result<()> {
        if self.overload.parameters.is_empty() {
            return Err(self.refusal("without arguments how many rows there are"));
        }
        if self.overload.result.is_none() {
            return Err(self.overload.needs_request("its result's type depends on its arguments"));
        }
        Ok(())
    }
}

/// Runs the body of a callback on the aggregate that was registered.
unsafe fn with_aggregate(
    info: ffi::duckdb_function_info,
    body: impl FnOnce(&Aggregate) -> Result<()>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let aggregate = &*ffi::duckdb_aggregate_function_get_extra_info(info).cast::<Aggregate>();
        report(info, ffi::duckdb_aggregate_function_set_error, || {
            aggregate.check().and_then(|()| body(aggregate))
        });
    }
}

/// # Safety
/// `initialize` has run on each of the states, and no other thread writes them meanwhile.
unsafe fn slots<'a>(states: *mut ffi::duckdb_aggregate_state, count: usize) -> &'a [Slot<'a>] {
    // SAFETY: the caller's promise. A state is the address of its `Handle`.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(states.cast(), count) } }
}

/// DuckDB asks this as it plans, which is the first chance to refuse a call.
unsafe extern "C" fn state_size(info: ffi::duckdb_function_info) -> u64 {
    // SAFETY: DuckDB passes its own `info`.
    unsafe { with_aggregate(info, |_| Ok(())) };
    size_of::<Handle>() as u64
}

unsafe extern "C" fn initialize(_: ffi::duckdb_function_info, state: ffi::duckdb_aggregate_state) {
    // SAFETY: DuckDB passes as many bytes as `state_size` asked for.
    unsafe { state.cast::<Handle>().write(Handle::NONE) }
}

unsafe extern "C" fn update(
    info: ffi::duckdb_function_info,
    input: ffi::duckdb_data_chunk,
    states: *mut ffi::duckdb_aggregate_state,
) {
    // SAFETY: DuckDB passes flat inputs, and a state for each row.
    unsafe {
        with_aggregate(info, |aggregate| {
            let (arrays, rows) =
                read_chunk(input).map_err(|error| error.context(&aggregate.overload.name))?;
            let table =
                aggregate.table(arrays.iter().map(|array| array.data_type().clone()).collect())?;
            table.update(arrays, slots(states, rows))
        })
    }
}

unsafe extern "C" fn combine(
    info: ffi::duckdb_function_info,
    sources: *mut ffi::duckdb_aggregate_state,
    targets: *mut ffi::duckdb_aggregate_state,
    count: u64,
) {
    // SAFETY: DuckDB passes so many states of each.
    unsafe {
        with_aggregate(info, |_| {
            states::combine(slots(sources, count as usize), slots(targets, count as usize))
        })
    }
}

unsafe extern "C" fn finalize(
    info: ffi::duckdb_function_info,
    states: *mut ffi::duckdb_aggregate_state,
    output: ffi::duckdb_vector,
    count: u64,
    start: u64,
) {
    // SAFETY: DuckDB passes so many states, and a vector of the registered type, which the results have as their layout.
    unsafe {
        with_aggregate(info, |aggregate| {
            let results =
                states::results(slots(states, count as usize), || aggregate.example_table())?;
            write(output, start as usize, &results, None);
            Ok(())
        })
    }
}

unsafe extern "C" fn destroy(states: *mut ffi::duckdb_aggregate_state, count: u64) {
    // SAFETY: DuckDB passes so many states.
    let slots = unsafe { slots(states, count as usize) };
    if let Err(error) = udfkit_core::contain(|| states::free(slots)) {
        log::error!("an aggregate's states were not freed: {error}");
    }
}
