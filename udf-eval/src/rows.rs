//! A result that is all in memory.

use std::fmt;
use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, TimeUnit};
use udfkit_core::{AnyType, Column, Context, Result, SqlType, text};
use unicode_width::UnicodeWidthStr;

use crate::chunk::load;
use crate::exec::print;
use crate::terminal::printable;

/// The rows of a result. They print as a table.
///
/// ```
/// let rows = udfkit_eval::Session::new()?.sql("SELECT 1 AS n, array('a') AS xs")?;
/// assert_eq!(rows.to_hive_text(), "1\t[\"a\"]\n");
/// assert_eq!(rows.batches()[0].num_columns(), 2);
/// assert!(rows.to_string().contains("| n | xs    |"));
/// # Ok::<(), udfkit_core::Error>(())
/// ```
pub struct Rows {
    header: Arc<Header>,
    /// Batches of columns, none of them empty.
    data: Vec<Vec<ArrayRef>>,
    /// The batches of `data` as `Column`s, for reading cells.
    cells: Vec<Vec<Column>>,
    batches: OnceLock<Vec<RecordBatch>>,
}

struct Header {
    columns: Vec<(String, SqlType)>,
    context: Context,
}

impl Rows {
    pub(crate) fn new(columns: Vec<(String, SqlType)>, context: Context) -> Self {
        Self::under(Arc::new(Header { columns, context }))
    }

    fn under(header: Arc<Header>) -> Self {
        Self { header, data: Vec::new(), cells: Vec::new(), batches: OnceLock::new() }
    }

    /// The result of a statement that has none.
    pub(crate) fn none() -> Self {
        Self::new(Vec::new(), Context::default())
    }

    /// A result whose columns are all strings.
    pub(crate) fn of_text<const N: usize>(
        names: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        let columns = names.map(|name| (name.to_owned(), SqlType::String));
        let mut result = Self::new(columns.to_vec(), Context::default());
        if !rows.is_empty() {
            let column = |n: usize| {
                arrow_array::StringArray::from_iter_values(rows.iter().map(|row| &row[n]))
            };
            result.push_arrays((0..N).map(|n| Arc::new(column(n)) as ArrayRef))?;
        }
        Ok(result)
    }

    pub(crate) fn push_arrays(&mut self, arrays: impl Iterator<Item = ArrayRef>) -> Result<()> {
        let arrays: Vec<_> = arrays.collect();
        // A date outside the calendar is refused now, as printing it later could not report an error.
        let typed = arrays.iter().zip(self.columns());
        let cells =
            typed.map(|(array, (_, ty))| Column::from_arrow(array, ty, &self.header.context));
        let cells = cells.collect::<Result<_>>()?;
        self.cells.push(cells);
        self.data.push(arrays);
        Ok(())
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.data.extend(other.data);
        self.cells.extend(other.cells);
    }

    /// Each batch's columns, as arrays of the types that `SqlType::to_arrow` gives.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = &Vec<ArrayRef>> {
        self.data.iter()
    }

    /// Moves the rows out, and leaves the columns.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::under(Arc::clone(&self.header)))
    }

    /// The name and type of each column. A statement with no result has none.
    pub fn columns(&self) -> &[(String, SqlType)] {
        &self.header.columns
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.cells.iter().map(|batch| batch[0].len()).sum()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Each row's cells, with `None` for NULL.
    pub fn iter(&self) -> impl Iterator<Item = Vec<Option<AnyType<'_>>>> {
        self.cells.iter().flat_map(|batch| {
            (0..batch[0].len()).map(move |row| batch.iter().map(|column| column.get(row)).collect())
        })
    }

    /// The rows as Hive's command line prints them: a line each, with tabs between the cells.
    pub fn to_hive_text(&self) -> String {
        let mut out = String::new();
        self.cells.iter().for_each(|batch| print::write_lines(batch, &mut out));
        out
    }

    /// The rows as Arrow batches of one schema. A query with no rows gives one empty batch.
    ///
    /// Timestamps are in nanoseconds. A column with one outside the years 1677 to 2262 is in
    /// microseconds, or, where that would lose digits, a `Decimal128` that keeps them all.
    pub fn batches(&self) -> &[RecordBatch] {
        self.batches.get_or_init(|| {
            let columns: Vec<Vec<ArrayRef>> =
                (0..self.columns().len()).map(|n| self.best_arrays(n)).collect();
            let count = columns.first().map_or(0, Vec::len);
            let batch = |n: usize| self.batch(columns.iter().map(|arrays| Arc::clone(&arrays[n])));
            (0..count).map(|n| batch(n).expect("a batch's columns are equally long")).collect()
        })
    }

    fn best_arrays(&self, column: usize) -> Vec<ArrayRef> {
        let empty = arrow_array::new_empty_array(&self.columns()[column].1.to_arrow());
        let mut exact: Vec<_> = self.data.iter().map(|batch| Arc::clone(&batch[column])).collect();
        exact.extend(self.is_empty().then_some(empty));
        let all_in = |unit| exact.iter().map(|array| self.for_users(array, column, unit)).collect();
        let converted: Result<_> = all_in(TimeUnit::Nanosecond);
        converted.or_else(|_| all_in(TimeUnit::Microsecond)).unwrap_or(exact)
    }

    /// The one batch of these rows. Timestamps are always in nanoseconds, as a stream's schema is
    /// fixed before its later values are known.
    pub(crate) fn into_only_batch(self) -> Result<RecordBatch> {
        let arrays = self.data[0].iter().enumerate();
        let arrays =
            arrays.map(|(column, array)| self.for_users(array, column, TimeUnit::Nanosecond));
        self.batch(arrays.collect::<Result<Vec<_>>>()?)
    }

    fn batch(&self, arrays: impl IntoIterator<Item = ArrayRef>) -> Result<RecordBatch> {
        let named = self.columns().iter().zip(arrays).map(|((name, _), array)| (name, array, true));
        Ok(RecordBatch::try_from_iter_with_nullable(named)?)
    }

    fn for_users(&self, exact: &ArrayRef, column: usize, unit: TimeUnit) -> Result<ArrayRef> {
        let (Header { columns, context }, from) = (&*self.header, exact.data_type());
        let (name, ty) = &columns[column];
        match ty.to_arrow_with(&DataType::Timestamp(unit, None)) {
            to if to == *from => Ok(Arc::clone(exact)),
            to => (load(exact, ty, context)?.take_arrow_as(&to, context))
                .map_err(|error| error.context(format!("column `{name}`"))),
        }
    }
}

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        if columns.is_empty() {
            return Ok(());
        }
        let cell = |(value, (_, ty)): (Option<AnyType>, &(String, SqlType))| {
            let mut out = String::new();
            text::write_value(value, ty, &mut out);
            printable(&out)
        };
        let header: Vec<String> = columns.iter().map(|(name, _)| printable(name)).collect();
        let body: Vec<Vec<String>> =
            self.iter().map(|row| row.into_iter().zip(columns).map(cell).collect()).collect();
        let width = |n: usize| body.iter().chain([&header]).map(|row| row[n].width()).max();
        let widths: Vec<usize> = (0..columns.len()).filter_map(width).collect();

        let rule =
            widths.iter().fold("+".to_owned(), |rule, width| rule + &"-".repeat(width + 2) + "+");
        let line = |f: &mut fmt::Formatter, row: &[String]| {
            for ((text, width), (_, ty)) in row.iter().zip(&widths).zip(columns) {
                let padding = " ".repeat(width - text.width());
                match ty.is_numeric() {
                    true => write!(f, "| {padding}{text} ")?,
                    false => write!(f, "| {text}{padding} ")?,
                }
            }
            writeln!(f, "|")
        };
        writeln!(f, "{rule}")?;
        line(f, &header)?;
        writeln!(f, "{rule}")?;
        body.iter().try_for_each(|row| line(f, row))?;
        write!(f, "{rule}")
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
