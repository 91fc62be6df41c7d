//! A function, as Python calls it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow_array::ArrayRef;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyTuple};
use udfkit_core::{Context, ErrorKind, Function, Kind, Result, Shape, contain};
use udfkit_host::{ArrowArgument, CallSite};

use crate::column::{Joined, PyColumn};
use crate::objects::{holds_rows, to_array, to_objects};
use crate::package::{self, raise};
use crate::prepared::{Input, Prepared, Recent, count_rows};
use crate::{logger, polars};

/// How many bound calls of one function are kept.
const KEPT_CALLS: usize = 8;
/// How often a call takes the GIL to look for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// How long a bound call serves if it has read a file or the query's start, which is in milliseconds.
const SHORT_LIFE: Duration = Duration::from_millis(1);

#[pyclass(name = "Function", frozen)]
pub struct PyFunction {
    function: Arc<dyn Function>,
    calls: Recent<Binding, Arc<Prepared>>,
}

/// What a call was bound to.
struct Binding {
    arguments: Vec<ArrowArgument>,
    /// In a call of single values, those that need not be constants are columns of one row.
    is_one_row: bool,
    context: Arc<Context>,
    expiry: Option<Instant>,
}

#[pymethods]
impl PyFunction {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        Ok(Self { function: package::function(name).map_err(raise)?, calls: Recent::new() })
    }

    /// Takes values and lists, and gives a value or a list.
    fn on_objects<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, inputs) = (arguments.py(), self.inputs(arguments)?);
        let mut chunks = Vec::new();
        self.run(py, &inputs, |chunk| {
            chunks.push(chunk);
            Ok(())
        })?;
        let mut objects = to_objects(py, &chunks).map_err(|error| self.named(py, error))?;
        if is_one_row(&inputs) || self.function.info().kind == Kind::Aggregate {
            return Ok(objects.swap_remove(0));
        }
        Ok(PyList::new(py, objects)?.into_any())
    }

    /// Takes `Column`s too, and gives one, in a single chunk if `is_joined`.
    fn on_columns(&self, arguments: &Bound<'_, PyTuple>, is_joined: bool) -> PyResult<PyColumn> {
        let (py, inputs) = (arguments.py(), self.inputs(arguments)?);
        let (mut chunks, mut joined) = (Vec::new(), Joined::default());
        self.run(py, &inputs, |chunk| {
            if is_joined {
                joined.push(chunk)
            } else {
                chunks.push(chunk)
            }
            Ok(())
        })?;
        if is_joined {
            chunks.push(py.detach(|| joined.finish()).map_err(raise)?);
        }
        Ok(PyColumn::of(chunks))
    }

    /// A list as a column, for argument `place` of `count`.
    fn column(&self, place: usize, count: usize, values: &Bound<'_, PyAny>) -> PyResult<PyColumn> {
        let array = to_array(&values.extract::<Vec<_>>()?, &self.shapes(place, count));
        Ok(PyColumn::of(vec![array.map_err(|error| self.named(values.py(), error))?]))
    }

    /// What a Polars expression carries of a call. `Ellipsis` stands for each argument that is no constant.
    fn describe_for_polars<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let py = arguments.py();
        logger::refresh_level(py)?;
        let constant =
            |(place, argument): (usize, Bound<'py, PyAny>)| match argument.cast::<PyColumn>() {
                _ if argument.is(py.Ellipsis()) => Ok(None),
                Ok(column) => Ok(Some(column.get().chunks[0].clone())),
                Err(_) => to_array(&[argument], &self.shapes(place, arguments.len())).map(Some),
            };
        let constants = arguments.iter().enumerate().map(constant).collect::<PyResult<Vec<_>>>();
        let constants = constants.map_err(|error| self.named(py, error))?;
        let description =
            polars::describe(&self.function.info().name, &constants, &package::context());
        Ok(PyBytes::new(py, &description.map_err(raise)?))
    }
}

fn is_one_row(inputs: &[Input]) -> bool {
    inputs.iter().all(|input| matches!(input, Input::One(_)))
}

impl PyFunction {
    /// What each overload of `count` arguments takes at `place`.
    fn shapes(&self, place: usize, count: usize) -> Vec<&Shape> {
        let signatures =
            self.function.info().signatures.iter().filter(|signature| signature.takes(count));
        signatures.map(|signature| &signature.parameter(place).shape).collect()
    }

    /// Puts the function's name on a failure to convert a value.
    fn named(&self, py: Python<'_>, error: PyErr) -> PyErr {
        if !error.is_instance_of::<pyo3::exceptions::PyException>(py) {
            return error;
        }
        let message = format!("{}: {}", self.function.info().name, error.value(py));
        raise(udfkit_core::Error::new(message).with_kind(ErrorKind::WrongArguments))
    }

    fn inputs(&self, arguments: &Bound<'_, PyTuple>) -> PyResult<Vec<Input>> {
        let input = |(place, argument): (usize, Bound<'_, PyAny>)| {
            if let Ok(column) = argument.cast_exact::<PyColumn>() {
                let PyColumn { chunks, is_constant } = column.get();
                return Ok(if *is_constant {
                    Input::One(chunks[0].clone())
                } else {
                    Input::Rows(chunks.clone())
                });
            }
            let shapes = self.shapes(place, arguments.len());
            if holds_rows(&argument, &shapes)? {
                return Ok(Input::Rows(vec![to_array(&argument.extract::<Vec<_>>()?, &shapes)?]));
            }
            to_array(&[argument], &shapes).map(Input::One)
        };
        let inputs: PyResult<_> = arguments.iter().enumerate().map(input).collect();
        inputs.map_err(|error| self.named(arguments.py(), error))
    }

    fn run(
        &self,
        py: Python<'_>,
        inputs: &[Input],
        keep: impl FnMut(ArrayRef) -> Result<()> + Send,
    ) -> PyResult<()> {
        logger::refresh_level(py)?;
        let (mut interruption, mut last_look) = (None, None);
        let look_for_signals = || {
            if last_look.get_or_insert_with(Instant::now).elapsed() > SIGNAL_INTERVAL {
                interruption = Python::attach(|py| py.check_signals()).err();
                last_look = None;
            }
            interruption.as_ref().map_or(Ok(()), |_| Err("interrupted".into()))
        };
        let outcome = py.detach(|| {
            contain(|| {
                let rows = count_rows(inputs, &self.function.info().name)?;
                self.prepare(inputs)?.run(inputs, rows, look_for_signals, keep)
            })
        });
        outcome.map_err(|error| interruption.unwrap_or_else(|| raise(error)))
    }

    fn prepare(&self, inputs: &[Input]) -> Result<Arc<Prepared>> {
        let (context, is_one_row) = (package::context(), is_one_row(inputs));
        let fits = |(argument, input): (&ArrowArgument, &Input)| match (argument, input) {
            (ArrowArgument::Column(ty), Input::Rows(chunks)) => ty == chunks[0].data_type(),
            (ArrowArgument::Column(ty), Input::One(value)) => is_one_row && ty == value.data_type(),
            (ArrowArgument::Constant(constant), Input::One(value)) => constant == value,
            (ArrowArgument::Constant(_), Input::Rows(_)) => false,
        };
        let is_wanted = |bound: &Binding| {
            (bound.is_one_row, bound.arguments.len()) == (is_one_row, inputs.len())
                && Arc::ptr_eq(&bound.context, &context)
                && bound.arguments.iter().zip(inputs).all(fits)
                && bound.expiry.is_none_or(|expiry| Instant::now() < expiry)
        };
        if let Some(prepared) = self.calls.find(is_wanted) {
            return Ok(prepared);
        }
        let (site, arguments) = self.bind(inputs, &context)?;
        let given: Vec<_> = arguments.iter().map(|argument| argument.data_type().clone()).collect();
        let prepared = Prepared::new(&site, &given)?;
        let expiry = site.plan().depends_on_query_start().then(|| Instant::now() + SHORT_LIFE);
        self.calls.insert(
            Binding { arguments, is_one_row, context, expiry },
            prepared.clone(),
            KEPT_CALLS,
        );
        Ok(prepared)
    }

    fn bind(&self, inputs: &[Input], context: &Context) -> Result<(CallSite, Vec<ArrowArgument>)> {
        let (mut arguments, mut values) = (Vec::new(), Vec::new());
        for input in inputs {
            arguments.push(match input {
                Input::Rows(chunks) => ArrowArgument::Column(chunks[0].data_type().clone()),
                Input::One(value) => {
                    values.push(value.clone());
                    ArrowArgument::Constant(value.clone())
                }
            });
        }
        if !is_one_row(inputs) {
            return Ok((
                CallSite::bind_narrowing(&*self.function, &arguments, context, |_| true)?,
                arguments,
            ));
        }
        let site = CallSite::bind_values(&*self.function, &values, context, |_| false)?;
        for (argument, _) in
            arguments.iter_mut().zip(site.arguments()).filter(|(_, bound)| bound.constant.is_none())
        {
            *argument = ArrowArgument::Column(argument.data_type().clone());
        }
        Ok((site, arguments))
    }
}
