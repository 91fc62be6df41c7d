//! Scalar functions, and table functions as scalars that give a list of rows.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field};
use libduckdb_sys as ffi;
use udfkit_core::{Context, Error, ErrorKind, Kind, Result};
use udfkit_host::{ArrowArgument, ArrowScalar, ArrowTable, CallSite};

use crate::call::Call;
use crate::connection::Connection;
use crate::handle::{Owned, c_text, give, lock, release, report, succeeded, take_text};
use crate::overloads::{Entry, Overload};
use crate::read::read_chunk;
use crate::types::{any, list_of, logical_type, owned};
use crate::write::write;

const OPEN_RESULT: &str = "its result's type depends on its arguments";

pub fn register(connection: &Connection, entry: &Entry) -> Result<()> {
    let name = c_text(&entry.registered_name());
    // SAFETY: DuckDB copies each object that it is given, and owns the overload from then on.
    unsafe {
        let set = ffi::duckdb_create_scalar_function_set(name.as_ptr());
        let set = Owned::new(set, ffi::duckdb_destroy_scalar_function_set);
        for overload in &entry.overloads {
            let function = Owned::new(
                ffi::duckdb_create_scalar_function(),
                ffi::duckdb_destroy_scalar_function,
            );
            ffi::duckdb_scalar_function_set_name(*function, name.as_ptr());
            for (at, parameter) in overload.parameters.iter().enumerate() {
                let ty = parameter.as_ref().map_or_else(|| Ok(any()), logical_type)?;
                ffi::duckdb_scalar_function_add_parameter(*function, *ty);
                if overload.is_variadic && at + 1 == overload.parameters.len() {
                    ffi::duckdb_scalar_function_set_varargs(*function, *ty);
                }
            }
            let unknown =
                || DataType::Struct(vec![Field::new("unknown", DataType::Int32, true)].into());
            let result = overload.result.clone().unwrap_or_else(unknown);
            let result = if entry.kind == Kind::Table { list_of(result) } else { result };
            ffi::duckdb_scalar_function_set_return_type(*function, *logical_type(&result)?);
            // The NULL rule is udfkit's.
            ffi::duckdb_scalar_function_set_special_handling(*function);
            if overload.is_volatile {
                ffi::duckdb_scalar_function_set_volatile(*function);
            }
            ffi::duckdb_scalar_function_set_extra_info(
                *function,
                give(overload.clone()),
                Some(release::<Arc<Overload>>),
            );
            ffi::duckdb_scalar_function_set_bind(*function, Some(bind));
            ffi::duckdb_scalar_function_set_init(*function, Some(start_thread));
            ffi::duckdb_scalar_function_set_function(*function, Some(evaluate));
            succeeded(ffi::duckdb_add_scalar_function_to_set(*set, *function), "add an overload")?;
        }
        succeeded(ffi::duckdb_register_scalar_function_set(connection.raw(), *set), "register it")
    }
}

/// What DuckDB keeps for a call in a plan: its execution, while a thread is at work on one.
type Planned = Mutex<Weak<Execution>>;

/// What the threads that run one call share.
struct Execution {
    context: Arc<Context>,
    call: OnceLock<Result<Call>>,
    /// A function that keeps state has one instance, at which the threads take turns.
    stateful: Mutex<Option<Runner>>,
}

struct Thread {
    execution: Arc<Execution>,
    runner: Option<Runner>,
}

enum Runner {
    Scalar(Box<ArrowScalar>),
    Table(Box<ArrowTable>),
}

/// It asks for no argument: DuckDB fails the query if one holds a subquery.
unsafe extern "C" fn bind(info: ffi::duckdb_bind_info) {
    extern "C" fn planned(_: *mut c_void) -> *mut c_void {
        give(Planned::default())
    }
    // SAFETY: DuckDB passes its own `info`, which has the overload that was registered.
    unsafe {
        report(info, ffi::duckdb_scalar_function_bind_set_error, || {
            let overload =
                &*ffi::duckdb_scalar_function_bind_get_extra_info(info).cast::<Arc<Overload>>();
            overload.environment.note_planning();
            ffi::duckdb_scalar_function_set_bind_data(
                info,
                planned(null_mut()),
                Some(release::<Planned>),
            );
            ffi::duckdb_scalar_function_set_bind_data_copy(info, Some(planned));
            let is_table = overload.function.info().kind == Kind::Table;
            if overload.result.is_some() || (is_table && has_only_untyped_arguments(info)) {
                return Ok(());
            }
            Err(overload.needs_request(OPEN_RESULT))
        })
    }
}

/// DuckDB binds a macro's body as it creates the macro, with parameters that have no types yet.
unsafe fn has_only_untyped_arguments(info: ffi::duckdb_bind_info) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        (0..ffi::duckdb_scalar_function_bind_get_argument_count(info)).all(|at| {
            let argument = ffi::duckdb_scalar_function_bind_get_argument(info, at);
            let argument = Owned::new(argument, ffi::duckdb_destroy_expression);
            let id = ffi::duckdb_get_type_id(*owned(ffi::duckdb_expression_return_type(*argument)));
            matches!(
                id,
                ffi::DUCKDB_TYPE_DUCKDB_TYPE_INVALID | ffi::DUCKDB_TYPE_DUCKDB_TYPE_SQLNULL
            )
        })
    }
}

unsafe extern "C" fn start_thread(info: ffi::duckdb_init_info) {
    // SAFETY: DuckDB passes its own `info`, which has the overload and what `bind` made.
    unsafe {
        // DuckDB does not clear the state of a thread that fails to start.
        ffi::duckdb_scalar_function_init_set_state(info, null_mut(), None);
        report(info, ffi::duckdb_scalar_function_init_set_error, || {
            let overload =
                &*ffi::duckdb_scalar_function_init_get_extra_info(info).cast::<Arc<Overload>>();
            let mut planned =
                lock(&*ffi::duckdb_scalar_function_init_get_bind_data(info).cast::<Planned>());
            let execution = planned.upgrade().unwrap_or_else(|| {
                let context = query_context(info, overload);
                Arc::new(Execution { context, call: OnceLock::new(), stateful: Mutex::default() })
            });
            *planned = Arc::downgrade(&execution);
            let thread = give(Thread { execution, runner: None });
            ffi::duckdb_scalar_function_init_set_state(info, thread, Some(release::<Thread>));
            Ok(())
        })
    }
}

unsafe fn query_context(info: ffi::duckdb_init_info, overload: &Overload) -> Arc<Context> {
    // SAFETY: the caller's promise.
    unsafe {
        let mut session = Owned::new(null_mut(), ffi::duckdb_destroy_client_context);
        ffi::duckdb_scalar_function_init_get_client_context(info, &mut session.0);
        let zone = ffi::duckdb_client_context_get_config_option(
            *session,
            c"TimeZone".as_ptr(),
            null_mut(),
        );
        let zone = Owned::new(zone, ffi::duckdb_destroy_value);
        let zone = (!zone.is_null()).then(|| take_text(ffi::duckdb_get_varchar(*zone)));
        overload
            .environment
            .query_context(ffi::duckdb_client_context_get_connection_id(*session), zone)
    }
}

unsafe extern "C" fn evaluate(
    info: ffi::duckdb_function_info,
    input: ffi::duckdb_data_chunk,
    output: ffi::duckdb_vector,
) {
    // SAFETY: DuckDB passes this thread's own state, flat inputs, and a vector of the registered type,
    // which the results have as their layout.
    unsafe {
        report(info, ffi::duckdb_scalar_function_set_error, || {
            let overload =
                &*ffi::duckdb_scalar_function_get_extra_info(info).cast::<Arc<Overload>>();
            let thread = &mut *ffi::duckdb_scalar_function_get_state(info).cast::<Thread>();
            let (arrays, rows) =
                read_chunk(input).map_err(|error| error.context(&overload.name))?;
            if rows > 0 {
                write(output, 0, &thread.evaluate(overload, arrays, rows)?, None);
            }
            Ok(())
        })
    }
}

impl Thread {
    fn evaluate(
        &mut self,
        overload: &Overload,
        arrays: Vec<ArrayRef>,
        rows: usize,
    ) -> Result<ArrayRef> {
        let Execution { context, call, stateful } = &*self.execution;
        let call = call
            .get_or_init(|| bind_call(overload, &arrays, context))
            .as_ref()
            .map_err(Error::clone)?;
        let mut shared = call.site.plan().stateful.then(|| lock(stateful));
        let runner = match shared.as_deref_mut().unwrap_or(&mut self.runner) {
            Some(runner) => runner,
            none => none.insert(match overload.function.info().kind {
                Kind::Table => Runner::Table(call.site.table()?.into()),
                _ => Runner::Scalar(call.site.scalar()?.into()),
            }),
        };
        let data = call.data(arrays)?;
        match runner {
            Runner::Scalar(scalar) => scalar.evaluate(&data, rows, None, None),
            Runner::Table(table) => Ok(Arc::new(table.lists(&data, rows, false)?)),
        }
    }
}

fn bind_call(overload: &Overload, arrays: &[ArrayRef], context: &Context) -> Result<Call> {
    let values: Vec<_> = arrays.iter().map(|array| array.slice(0, 1)).collect();
    let is_named = |at: usize| matches!(overload.example.get(at), Some(ArrowArgument::Constant(_)));
    let site = CallSite::bind_values(&*overload.function, &values, context, is_named)?;
    if site.plan().stateful && overload.function.info().kind == Kind::Table {
        let message = "DuckDB cannot run a table function that has `close` or keeps state, as it never says when the rows end";
        return Err(Error::new(message).with_kind(ErrorKind::Unsupported).context(&overload.name));
    }
    Call::new(overload, &site, &values)
}
