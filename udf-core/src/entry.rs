//! The way into the kernels for hosts that hold Arrow arrays.

use arrow_array::cast::AsArray;
use arrow_array::{AnyDictionaryArray, Array, ArrayRef, UInt32Array};
use arrow_select::take::take;

use crate::error::bail;
use crate::{Argument, Batch, Bound, Column, Context, Deferred, Result, ScalarKernel};

/// One argument of a batch, in any Arrow layout.
///
/// [`ArrowScalar`] has an example.
#[derive(Clone, Debug)]
pub enum Datum {
    /// A value for each row.
    Array(ArrayRef),
    /// One value for all the rows, as an array of one.
    Constant(ArrayRef),
}

impl Datum {
    /// The array that holds it.
    pub fn array(&self) -> &ArrayRef {
        let (Self::Array(array) | Self::Constant(array)) = self;
        array
    }
}

/// Turns a call site's Arrow arguments into the columns that its kernel reads.
///
/// ```
/// use std::sync::Arc;
/// use udfkit::arrow_array::Int32Array;
/// use udfkit::{Argument, ArrowInputs, Context, Datum};
/// use udfkit::prelude::*;
///
/// let mut inputs = ArrowInputs::new(&[Argument::column(SqlType::Int)], &Context::default());
/// let columns = inputs.load(&[Datum::Array(Arc::new(Int32Array::from(vec![4, 5])))])?;
/// assert_eq!(columns[0].values::<i32>(), [4, 5]);
/// # Ok::<(), udfkit::Error>(())
/// ```
pub struct ArrowInputs {
    columns: Vec<Column>,
    is_bound_constant: Vec<bool>,
    context: Context,
}

impl ArrowInputs {
    /// For a call that was bound to these arguments.
    pub fn new(arguments: &[Argument], context: &Context) -> Self {
        Self {
            columns: arguments.iter().map(|argument| Column::new(&argument.ty)).collect(),
            is_bound_constant: arguments
                .iter()
                .map(|argument| argument.constant.is_some())
                .collect(),
            context: context.clone(),
        }
    }

    /// The columns of one batch. Arguments that were bound as constants are not looked at.
    pub fn load(&mut self, data: &[Datum]) -> Result<&[Column]> {
        self.load_unless(data, |_| false)
    }

    #[inline]
    fn load_unless(
        &mut self,
        data: &[Datum],
        is_deferred: impl Fn(usize) -> bool,
    ) -> Result<&[Column]> {
        if data.len() != self.columns.len() {
            bail!(
                "the call was bound to {} arguments, but was given {}",
                self.columns.len(),
                data.len()
            );
        }
        for (index, (column, datum)) in self.columns.iter_mut().zip(data).enumerate() {
            if !self.is_bound_constant[index] && !is_deferred(index) {
                column.load(datum.array(), &self.context)?;
            }
        }
        Ok(&self.columns)
    }
}

/// A scalar kernel that takes and gives Arrow arrays.
///
/// ```
/// use std::sync::Arc;
/// use udfkit::arrow_array::{Int32Array, LargeStringArray};
/// use udfkit::{Argument, ArrowScalar, Context, Datum, Registry};
/// use udfkit::prelude::*;
///
/// #[udf]
/// fn byte_count(text: &str) -> i32 {
///     text.len() as i32
/// }
///
/// let (arguments, context) = ([Argument::column(SqlType::String)], Context::default());
/// let bound = Registry::linked()?.bind("byte_count", &arguments, &context)?;
/// let data = [Datum::Array(Arc::new(LargeStringArray::from(vec!["a", "é"])))];
/// let counts = ArrowScalar::new(&bound, &arguments, &context)?.evaluate(&data, 2, None, None)?;
/// assert_eq!(*counts, Int32Array::from(vec![1, 2]));
/// # Ok::<(), udfkit::Error>(())
/// ```
pub struct ArrowScalar {
    kernel: Box<dyn ScalarKernel>,
    inputs: ArrowInputs,
    out: Column,
    lazy: Vec<bool>,
    is_pure: bool,
}

impl ArrowScalar {
    /// A new kernel of a call that was bound to these arguments.
    pub fn new(bound: &Bound, arguments: &[Argument], context: &Context) -> Result<Self> {
        let (kernel, inputs) = (bound.scalar()?, ArrowInputs::new(arguments, context));
        Ok(Self {
            kernel,
            inputs,
            out: Column::new(&bound.plan.result_type),
            lazy: bound.plan.lazy.clone(),
            is_pure: bound.plan.pure,
        })
    }

    /// The results in the type's [exact form](crate::SqlType::to_arrow). `deferred` and `failed` are as for a [`ScalarKernel`].
    pub fn evaluate(
        &mut self,
        data: &[Datum],
        rows: usize,
        deferred: Option<&dyn Deferred>,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<ArrayRef> {
        self.evaluate_with(data, rows, deferred, failed, |out, _| Ok(out.take_arrow()))
    }

    /// The results in exactly `layout`: see [`Column::take_arrow_as`].
    pub fn evaluate_as(
        &mut self,
        data: &[Datum],
        rows: usize,
        layout: &arrow_schema::DataType,
    ) -> Result<ArrayRef> {
        self.evaluate_with(data, rows, None, None, |out, context| {
            out.take_arrow_as(layout, context)
        })
    }

    fn evaluate_with(
        &mut self,
        data: &[Datum],
        rows: usize,
        deferred: Option<&dyn Deferred>,
        failed: Option<&mut Vec<usize>>,
        export: impl Fn(&mut Column, &Context) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let may_share_results = self.is_pure && deferred.is_none() && failed.is_none();
        let Some((index, used)) = self
            .only_dictionary(data)
            .filter(|_| may_share_results)
            .and_then(|(index, array)| Some((index, Used::of(array)?)))
        else {
            self.run(data, rows, deferred, failed)?;
            return export(&mut self.out, &self.inputs.context);
        };
        let mut data = data.to_vec();
        data[index] = Datum::Array(take(
            data[index].array().as_any_dictionary().values(),
            &used.values,
            None,
        )?);
        self.run(&data, used.values.len(), None, None).map_err(|error| {
            let row = error.row().and_then(|failed| {
                used.places.values().iter().position(|&place| place as usize == failed)
            });
            row.into_iter().fold(error, crate::Error::with_row)
        })?;
        Ok(take(&export(&mut self.out, &self.inputs.context)?, &used.places, None)?)
    }

    fn run(
        &mut self,
        data: &[Datum],
        rows: usize,
        deferred: Option<&dyn Deferred>,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let columns =
            self.inputs.load_unless(data, |index| deferred.is_some() && self.lazy[index])?;
        let outcome =
            self.kernel.evaluate(&Batch { rows, columns, deferred }, &mut self.out, failed);
        // The host decides how long its batch lives.
        self.inputs.columns.iter_mut().for_each(Column::clear);
        outcome
    }

    /// The one argument that varies, if it is a dictionary.
    #[inline]
    fn only_dictionary<'a>(
        &self,
        data: &'a [Datum],
    ) -> Option<(usize, &'a dyn AnyDictionaryArray)> {
        let constants = data.iter().zip(&self.inputs.is_bound_constant).enumerate();
        let mut varying = constants
            .filter(|(_, (datum, is_bound))| !**is_bound && matches!(datum, Datum::Array(_)));
        let (index, (datum, _)) = varying.next()?;
        Some((index, datum.array().as_any_dictionary_opt()?)).filter(|_| varying.next().is_none())
    }
}

/// The values of a dictionary that its rows use, in the order of their first use.
struct Used {
    /// Places in the dictionary, with a NULL if a key is one.
    values: UInt32Array,
    /// Each row's place among `values`.
    places: UInt32Array,
}

impl Used {
    /// `None` if the dictionary is so much longer than the batch that few values can repeat.
    fn of(dictionary: &dyn AnyDictionaryArray) -> Option<Self> {
        let (size, keys) = (dictionary.values().len(), dictionary.keys());
        if size == 0 || size > 16 * keys.len().max(64) {
            return None;
        }
        let (mut values, mut place_of, nulls) =
            (Vec::new(), vec![u32::MAX; size + 1], keys.nulls());
        let places = dictionary.normalized_keys().into_iter().enumerate().map(|(row, key)| {
            let key = if nulls.is_some_and(|nulls| nulls.is_null(row)) { size } else { key };
            if place_of[key] == u32::MAX {
                place_of[key] = values.len() as u32;
                values.push((key < size).then_some(key as u32));
            }
            place_of[key]
        });
        Some(Self { places: places.collect::<Vec<_>>().into(), values: values.into() })
    }
}
