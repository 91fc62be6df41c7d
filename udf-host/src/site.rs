//! A function, bound to one call in a query.

use std::fmt;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, TimeUnit};
use udfkit_core::{Argument, Bound, Column, Context, Function, Plan, Result, SqlType};

use crate::layout::{finest_unit, standard_layout};
use crate::narrowing::Targets;
use crate::{ArrowAggregate, ArrowInputs, ArrowScalar, ArrowTable, TableStream};

/// What an Arrow host knows of an argument when it binds a call.
#[derive(Clone, Debug)]
pub enum ArrowArgument {
    /// The type of an argument that varies by row.
    Column(DataType),
    /// A constant, as an array of one.
    Constant(ArrayRef),
}

impl ArrowArgument {
    /// The type of its values.
    pub fn data_type(&self) -> &DataType {
        match self {
            Self::Column(data_type) => data_type,
            Self::Constant(value) => value.data_type(),
        }
    }

    fn to_argument(&self, context: &Context) -> Result<Argument> {
        let ty = SqlType::from_arrow(self.data_type())?;
        Ok(match self {
            Self::Column(_) => Argument::column(ty),
            Self::Constant(value) => Argument::constant(Column::from_arrow(value, &ty, context)?),
        })
    }
}

/// A function, bound to one call in a query. Threads share it, and a clone is cheap.
///
/// ```
/// use std::sync::Arc;
/// use udfkit::arrow_array::{Int32Array, LargeStringArray};
/// use udfkit::arrow_schema::DataType;
/// use udfkit::{ArrowArgument, CallSite, Context, Datum, Registry};
/// use udfkit::prelude::*;
///
/// #[udf]
/// fn byte_count(text: &str) -> i32 {
///     text.len() as i32
/// }
///
/// let function = Registry::linked()?.get("byte_count")?.clone();
/// let arguments = [ArrowArgument::Column(DataType::LargeUtf8)];
/// let site = CallSite::bind_arrow(&*function, &arguments, &Context::default())?;
/// assert_eq!(site.result_layout(), DataType::Int32);
///
/// let data = [Datum::Array(Arc::new(LargeStringArray::from(vec!["a", "é"])))];
/// let counts = site.scalar()?.evaluate(&data, 2, None, None)?;
/// assert_eq!(*counts, Int32Array::from(vec![1, 2]));
/// # Ok::<(), udfkit::Error>(())
/// ```
#[derive(Clone)]
pub struct CallSite {
    pub(crate) bound: Arc<Bound>,
    pub(crate) arguments: Arc<[Argument]>,
    pub(crate) context: Arc<Context>,
    pub(crate) narrowed: Option<Targets>,
    /// `None` for the exact form, with string views where the kernel makes them.
    pub(crate) layout: Option<DataType>,
}

impl CallSite {
    /// Binds a call to SQL types. Its results have their type's [exact form](SqlType::to_arrow)
    /// until another layout is chosen. Without [`Context::start_query`], the query starts now.
    pub fn bind(
        function: &dyn Function,
        arguments: &[Argument],
        context: &Context,
    ) -> Result<Self> {
        let mut context = context.clone();
        context.start_query();
        Ok(Self::of(function.bind(arguments, &context)?, arguments, context))
    }

    /// Binds a call to Arrow types. Its results have the [standard layout](Self::with_standard_layout).
    pub fn bind_arrow(
        function: &dyn Function,
        arguments: &[ArrowArgument],
        context: &Context,
    ) -> Result<Self> {
        let given: Vec<_> = arguments.iter().map(|given| given.data_type().clone()).collect();
        // A host that passes views takes them, so a string that is handed back needs no copy.
        let string_views = given.contains(&DataType::Utf8View);
        let context = Context { string_views, ..context.clone() };
        let arguments = arguments.iter().map(|given| given.to_argument(&context));
        let arguments = arguments.collect::<Result<Vec<_>>>();
        let arguments = arguments.map_err(|error| error.context(&function.info().name))?;
        Self::bind(function, &arguments, &context)?.with_standard_layout(&given, None)
    }

    /// A call that [`Function::bind`] has bound to these arguments.
    pub fn of(bound: Bound, arguments: &[Argument], context: Context) -> Self {
        Self {
            bound: bound.into(),
            arguments: arguments.into(),
            context: context.into(),
            narrowed: None,
            layout: None,
        }
    }

    /// The same call with results of exactly this Arrow type, which for a table function is a struct
    /// of its columns. A value that the type cannot hold is an error.
    #[must_use]
    pub fn with_result_layout(&self, layout: DataType) -> Self {
        Self { layout: Some(layout), ..self.clone() }
    }

    /// The same call with Arrow's own timestamps in its results, for arguments of the types `given`.
    ///
    /// A timestamp that passes through keeps its zone, a `DateTime<Utc>` has the session's, and any
    /// other has none. Without a `unit`, it is nanoseconds, or microseconds if the arguments have
    /// only coarser dates or times.
    pub fn with_standard_layout(&self, given: &[DataType], unit: Option<TimeUnit>) -> Result<Self> {
        let unit = unit.or_else(|| finest_unit(given)).unwrap_or(TimeUnit::Nanosecond);
        Ok(self.with_result_layout(standard_layout(self, given, unit)?))
    }

    /// As [`with_standard_layout`](Self::with_standard_layout), for a host whose timestamps are in
    /// microseconds. Only an argument in nanoseconds gives nanoseconds.
    pub fn with_microsecond_layout(&self, given: &[DataType]) -> Result<Self> {
        self.with_standard_layout(given, finest_unit(given).or(Some(TimeUnit::Microsecond)))
    }

    /// The same call of an aggregate, over distinct arguments.
    pub fn distinct(&self) -> Result<Self> {
        Ok(Self { bound: self.bound.distinct(&self.arguments)?.into(), ..self.clone() })
    }

    /// The function's name, as its errors give it.
    pub fn name(&self) -> &str {
        self.plan().signature.split('(').next().unwrap_or_default()
    }

    /// What binding decided.
    pub fn plan(&self) -> &Plan {
        &self.bound.plan
    }

    /// The kernels, for a host that works on [`Column`]s.
    pub fn bound(&self) -> &Bound {
        &self.bound
    }

    /// The arguments that it was bound to.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    /// The settings that it was bound with.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The Arrow type of its results.
    pub fn result_layout(&self) -> DataType {
        self.layout.clone().unwrap_or_else(|| self.plan().result_type.to_arrow())
    }

    /// Runs a scalar function on one thread.
    pub fn scalar(&self) -> Result<ArrowScalar> {
        ArrowScalar::of(self)
    }

    /// Runs an aggregate on one thread. It starts with no groups.
    pub fn aggregate(&self) -> Result<ArrowAggregate> {
        ArrowAggregate::of(self)
    }

    /// Runs a table function on one thread, for a host that takes rows as they come.
    pub fn table(&self) -> Result<ArrowTable> {
        ArrowTable::of(self)
    }

    /// Runs a table function for a host that asks for each batch of rows.
    pub fn table_stream(&self) -> Result<TableStream> {
        TableStream::of(self)
    }

    pub(crate) fn inputs(&self) -> ArrowInputs {
        let mut inputs = ArrowInputs::new(&self.arguments, &self.context);
        inputs.narrowed = self.narrowed.clone().map(|targets| (targets, self.name().to_owned()));
        inputs
    }

    /// Moves the function's values into an array, of `layout` if there is one.
    pub(crate) fn export(
        &self,
        column: &mut Column,
        layout: Option<&DataType>,
    ) -> Result<ArrayRef> {
        let Some(layout) = layout else { return Ok(column.take_arrow()) };
        column.take_arrow_as(layout, &self.context).map_err(|error| error.context(self.name()))
    }
}

impl fmt::Debug for CallSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plan().signature)
    }
}
