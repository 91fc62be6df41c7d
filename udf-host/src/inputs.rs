//! Turns the Arrow arguments of a batch into columns.

use arrow_array::ArrayRef;
use udfkit_core::{Argument, Column, Context, Error, ErrorKind, Result};

use crate::narrowing::{Targets, narrow};

/// One argument of a batch, in any Arrow layout.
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

/// Turns a call's Arrow arguments into the columns that its kernel reads.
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
    /// The places of the arguments that were not bound as constants.
    varying: Vec<usize>,
    context: Context,
    /// What the arguments are narrowed to, and the function's name for errors.
    pub(crate) narrowed: Option<(Targets, String)>,
}

impl ArrowInputs {
    /// For a call that was bound to these arguments.
    pub fn new(arguments: &[Argument], context: &Context) -> Self {
        Self {
            columns: arguments.iter().map(|argument| Column::new(&argument.ty)).collect(),
            varying: (0..arguments.len()).filter(|&at| arguments[at].constant.is_none()).collect(),
            context: context.clone(),
            narrowed: None,
        }
    }

    /// The columns of one batch. `data` has all the arguments, or all but those that were bound as
    /// constants, which are not looked at.
    pub fn load(&mut self, data: &[Datum]) -> Result<&[Column]> {
        self.load_unless(data, |_| false)
    }

    /// As [`load`](Self::load), where deferred arguments count as constants do.
    #[inline]
    pub(crate) fn load_unless(
        &mut self,
        data: &[Datum],
        is_deferred: impl Fn(usize) -> bool,
    ) -> Result<&[Column]> {
        let needed = || self.varying.iter().copied().filter(|&at| !is_deferred(at));
        let has_all = data.len() == self.columns.len();
        if !has_all && data.len() != needed().count() {
            let (bound, given) = (self.columns.len(), data.len());
            let message = format!("the call was bound to {bound} arguments, but was given {given}");
            return Err(Error::new(message).with_kind(ErrorKind::HostMisuse));
        }
        for (rank, at) in needed().enumerate() {
            let array = data[if has_all { at } else { rank }].array();
            match self.narrowed.as_ref().map(|(targets, name)| (&targets[at], name)) {
                Some((Some(ty), name)) => {
                    self.columns[at].load(&narrow(array, ty, name, at)?, &self.context)?
                }
                _ => self.columns[at].load(array, &self.context)?,
            }
        }
        Ok(&self.columns)
    }

    /// The places in `data` of the arguments that were not bound as constants.
    pub(crate) fn varying_in(&self, data: &[Datum]) -> impl Iterator<Item = usize> {
        let has_all = data.len() == self.columns.len();
        let places = self.varying.iter().enumerate().take(data.len());
        places.map(move |(rank, &at)| if has_all { at } else { rank })
    }

    /// Lets go of the last batch, whose memory is the host's to free or reuse.
    pub(crate) fn release(&mut self) {
        self.columns.iter_mut().for_each(Column::clear);
    }
}
