//! A result that is all in memory.

use std::fmt;
use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use udfkit_core::{AnyType, Column, Context, Result, SqlType, text};
use unicode_width::UnicodeWidthStr;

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
    cells: Vec<Vec<Column>>,
    batches: OnceLock<Vec<RecordBatch>>,
}

struct Header {
    columns: Vec<(String, SqlType)>,
    /// For each column, whether its timestamps are instants. Missing entries mean no.
    instants: Vec<bool>,
    context: Context,
}

impl Rows {
    pub(crate) fn new(
        columns: Vec<(String, SqlType)>,
        instants: Vec<bool>,
        context: Context,
    ) -> Self {
        Self::under(Arc::new(Header { columns, instants, context }))
    }

    fn under(header: Arc<Header>) -> Self {
        Self { header, cells: Vec::new(), batches: OnceLock::new() }
    }

    /// The result of a statement that has none.
    pub(crate) fn none() -> Self {
        Self::new(Vec::new(), Vec::new(), Context::default())
    }

    /// A result whose columns are all strings.
    pub(crate) fn of_text<const N: usize>(
        names: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        let columns = names.map(|name| (name.to_owned(), SqlType::String));
        let mut result = Self::new(columns.to_vec(), Vec::new(), Context::default());
        if !rows.is_empty() {
            let column = |n: usize| {
                arrow_array::StringArray::from_iter_values(rows.iter().map(|row| &row[n]))
            };
            result.push_arrays((0..N).map(|n| Arc::new(column(n)) as ArrayRef))?;
        }
        Ok(result)
    }

    pub(crate) fn push_arrays(&mut self, arrays: impl Iterator<Item = ArrayRef>) -> Result<()> {
        // A date outside the calendar is refused now, as printing it later could not report an error.
        let typed = arrays.zip(self.columns());
        let cells =
            typed.map(|(array, (_, ty))| Column::from_arrow(&array, ty, &self.header.context));
        let cells = cells.collect::<Result<_>>()?;
        self.cells.push(cells);
        Ok(())
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.cells.extend(other.cells);
    }

    /// Each batch's columns.
    pub(crate) fn cells(&self) -> &[Vec<Column>] {
        &self.cells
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
    /// microseconds, or, where that would lose digits, of the type
    /// [`TIMESTAMP_EXTENSION`](udfkit_core::TIMESTAMP_EXTENSION). A column that comes from instants
    /// has the session's zone, and any other has none.
    pub fn batches(&self) -> &[RecordBatch] {
        let units = [Some(TimeUnit::Nanosecond), Some(TimeUnit::Microsecond), None];
        self.batches.get_or_init(|| self.export(&units).expect("the last form holds every value"))
    }

    /// The batches, with each column's timestamps in the first of `units` that holds them all.
    /// `None` stands for the extension type.
    pub(crate) fn export(&self, units: &[Option<TimeUnit>]) -> Result<Vec<RecordBatch>> {
        let best = |column| {
            let first = self.export_column(column, units[0]);
            units[1..]
                .iter()
                .fold(first, |best, &unit| best.or_else(|_| self.export_column(column, unit)))
        };
        let (fields, columns): (Vec<_>, Vec<_>) =
            (0..self.columns().len()).map(best).collect::<Result<_>>()?;
        let schema = Arc::new(Schema::new(fields));
        let batch = |n: usize| columns.iter().map(|arrays| arrays[n].clone()).collect();
        let batches = (0..columns.first().map_or(0, Vec::len)).map(batch);
        batches.map(|arrays| Ok(RecordBatch::try_new(schema.clone(), arrays)?)).collect()
    }

    fn export_column(&self, n: usize, unit: Option<TimeUnit>) -> Result<(Field, Vec<ArrayRef>)> {
        let (Header { instants, context, .. }, (name, ty)) = (&*self.header, &self.columns()[n]);
        let zone = (unit.is_some() && instants.get(n) == Some(&true))
            .then(|| context.zone())
            .transpose()?;
        let time = unit.map(|unit| DataType::Timestamp(unit, zone.map(|z| z.to_string().into())));
        let field = ty.to_field(name, |leaf| time.clone().filter(|_| *leaf == SqlType::Timestamp));
        let empty = self.is_empty().then(|| Column::new(ty));
        let columns = self.cells.iter().map(|batch| batch[n].clone()).chain(empty);
        let arrays = columns.map(|mut column| column.take_arrow_as(field.data_type(), context));
        let arrays = arrays.collect::<Result<_>>();
        Ok((field, arrays.map_err(|error| error.context(format!("column `{name}`")))?))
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
