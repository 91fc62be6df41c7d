//! A call site, and the ways to bind it again and to hand it rows.

use std::fmt;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, DictionaryArray, Int32Array};
use arrow_schema::{DataType, Field, TimeUnit};
use udfkit_core::{
    Argument, Column, Context, Error, ErrorKind, Function, Plan, Result, SqlType, Value, text,
};
use udfkit_host::{CallSite, Datum};

/// A value for each argument, constants included.
pub(super) type ArgRow = Vec<Option<Value>>;

#[derive(Clone)]
pub(super) struct RecordedCall {
    pub function: Arc<dyn Function>,
    pub arguments: Vec<Argument>,
    pub context: Context,
    pub plan: Plan,
}

pub(super) fn without_batch_hook(context: &Context) -> Context {
    let mut context = context.clone();
    context.config.insert("udfkit.evaluate_batch".to_owned(), "false".to_owned());
    context
}

impl RecordedCall {
    pub fn bind(&self) -> Result<CallSite> {
        CallSite::bind(&*self.function, &self.arguments, &self.context)
    }

    pub fn row_by_row(&self) -> Self {
        Self { context: without_batch_hook(&self.context), ..self.clone() }
    }

    /// The same call with other constants, unless the function refuses it or gives it other types.
    fn rebound(&self, constant: impl Fn(usize, &Argument) -> Option<Column>) -> Option<Self> {
        let arguments = self.arguments.iter().enumerate();
        let arguments =
            arguments.map(|(n, given)| Argument { constant: constant(n, given), ..given.clone() });
        let site = Self { arguments: arguments.collect(), ..self.clone() };
        let plan = site.bind().ok()?.plan().clone();
        (plan.parameter_types == self.plan.parameter_types
            && plan.result_type == self.plan.result_type)
            .then_some(site)
    }

    pub fn with_column(&self, index: usize) -> Option<Self> {
        self.rebound(|n, given| given.constant.clone().filter(|_| n != index))
    }

    /// The same call with a column in place of each constant that the function lets vary.
    /// `runs` tries a call on some rows.
    pub fn with_columns(&self, runs: impl Fn(&Self) -> Result<()>) -> Self {
        // An `initialize` that loads a file first asks for its constants only when a row needs it.
        let is_refused =
            |site: &Self| runs(site).is_err_and(|error| error.kind() == ErrorKind::NeedsConstant);
        if let Some(site) = self.rebound(|_, _| None).filter(|site| !is_refused(site)) {
            return site;
        }
        let constants = (0..self.arguments.len()).filter(|&n| self.arguments[n].constant.is_some());
        constants.fold(self.clone(), |site, n| {
            site.with_column(n).filter(|site| !is_refused(site)).unwrap_or(site)
        })
    }

    pub fn with_constants(&self, row: &ArgRow) -> Option<Self> {
        self.rebound(|n, given| Column::from_values(&given.ty, [&row[n]]).ok())
    }

    pub fn varying(&self) -> impl Iterator<Item = usize> {
        (0..self.arguments.len()).filter(|&n| self.arguments[n].constant.is_none())
    }

    /// The arguments of one batch.
    pub fn data(&self, rows: &[ArgRow], layout: Packing) -> Result<Vec<Datum>> {
        let datum = |(n, argument): (usize, &Argument)| {
            let values: Vec<_> = rows.iter().map(|row| row[n].as_ref()).collect();
            if argument.constant.is_some() || layout == Packing::OneValue(n) {
                return Ok(Datum::Constant(Packing::Plain.array(&argument.ty, &values[..1])?));
            }
            layout.array(&argument.ty, &values).map(Datum::Array)
        };
        self.arguments.iter().enumerate().map(datum).collect()
    }

    pub fn show(&self, row: &ArgRow) -> String {
        let values =
            row.iter().zip(&self.arguments).map(|(value, argument)| show(value, &argument.ty));
        format!("({})", values.collect::<Vec<_>>().join(", "))
    }
}

pub(super) fn show(value: &Option<Value>, ty: &SqlType) -> String {
    const SHOWN_CHARACTERS: usize = 300;
    let mut text = String::new();
    text::write_json(value.as_ref().map(Value::as_any), ty, &mut text);
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Plain,
    /// An array that is cut out of a longer one, with real values under its NULLs.
    Sliced,
    Dictionary,
    Large,
    Views,
    /// This argument, which is the same in every row, is a column of one row.
    OneValue(usize),
}

impl Packing {
    pub const UNUSUAL: [Self; 4] = [Self::Sliced, Self::Dictionary, Self::Large, Self::Views];

    fn array(self, ty: &SqlType, values: &[Option<&Value>]) -> Result<ArrayRef> {
        let plain = || Column::from_values(ty, values.iter().copied());
        match self {
            Self::Sliced if let Some(filler) = values.iter().rev().flatten().next() => {
                let padded = [&[None; 3], values, &[None]].concat();
                let filled = padded.iter().map(|value| value.unwrap_or(filler));
                let nulls = (0..).zip(&padded).map(|(n, value)| n >= 3 && value.is_none());
                let nulls = BooleanArray::from(nulls.collect::<Vec<_>>());
                let array = Column::from_values(ty, filled)?.take_arrow();
                Ok(arrow_select::nullif::nullif(&array, &nulls)?.slice(3, values.len()))
            }
            Self::Dictionary => {
                // The entries are in reverse, and each row's key is that of the last equal row.
                let entries = Column::from_values(ty, values.iter().rev().copied())?.take_arrow();
                let texts: Vec<_> = values.iter().map(|value| format!("{value:?}")).collect();
                let key = |text| texts.iter().rev().position(|other| other == text);
                let keys: Int32Array = texts.iter().map(|text| Some(key(text)? as i32)).collect();
                Ok(Arc::new(DictionaryArray::try_new(keys, entries)?))
            }
            Self::Large | Self::Views => {
                // Not every timestamp fits Arrow's.
                let converted = plain()?.take_arrow_as(&self.data_type(ty), &Context::default());
                converted.or_else(|_| Ok(plain()?.take_arrow()))
            }
            _ => Ok(plain()?.take_arrow()),
        }
    }

    fn data_type(self, ty: &SqlType) -> DataType {
        let element = |ty| Arc::new(Field::new("element", self.data_type(ty), true));
        match (self, ty) {
            (Self::Large, _) if ty.is_string() => DataType::LargeUtf8,
            (Self::Views, _) if ty.is_string() => DataType::Utf8View,
            (Self::Large, SqlType::Binary) => DataType::LargeBinary,
            (Self::Views, SqlType::Binary) => DataType::BinaryView,
            (Self::Large, SqlType::Array(item)) if !item.to_string().contains("timestamp") => {
                DataType::LargeList(element(item))
            }
            (_, SqlType::Array(item)) => DataType::List(element(item)),
            _ => ty.to_arrow_with(&DataType::Timestamp(TimeUnit::Nanosecond, None)),
        }
    }
}

impl fmt::Display for Packing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain => f.write_str("plain arrays"),
            Self::Sliced => f.write_str("sliced arrays with values under their NULLs"),
            Self::Dictionary => f.write_str("dictionary arrays"),
            Self::Large => f.write_str("arrays with large offsets"),
            Self::Views => f.write_str("view arrays"),
            Self::OneValue(n) => {
                write!(f, "arrays, but for argument {}, a column of one row", n + 1)
            }
        }
    }
}

/// The message with the failing row's values, which only a test or a terminal may show.
pub(super) fn in_full(error: &Error) -> String {
    match error.row_values() {
        Some(values) => format!("{error}\n  on the row ({values})"),
        None => error.to_string(),
    }
}
