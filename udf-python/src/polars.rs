//! The four C functions of a Polars expression plugin. One pair serves every udfkit function.
//!
//! An expression carries its whole call, constants and settings included, so it can be sent to
//! another process. Polars keeps nothing between calls, so what they were bound to is kept here.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::slice;
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{ArrayRef, new_empty_array};
use arrow_schema::{DataType, Field};
use serde::{Deserialize, Serialize};
use udfkit_core::{Column, Context, Result, SqlType, Value, contain};
use udfkit_host::{ArrowArgument, CallSite};

use crate::column::import;
use crate::package;
use crate::prepared::{Input, Prepared, Recent, count_rows};

/// How many expressions' bound calls are kept.
const KEPT_CALLS: usize = 64;

#[derive(Serialize, Deserialize)]
struct Description {
    function: String,
    /// Each constant's Arrow type and value, with any instant in UTC. `None` for one of Polars' inputs.
    constants: Vec<Option<(String, Option<Value>)>>,
    context: Context,
}

#[derive(Deserialize)]
struct Keywords {
    #[serde(with = "serde_bytes")]
    call: Vec<u8>,
}

pub fn describe(
    function: &str,
    constants: &[Option<ArrayRef>],
    context: &Context,
) -> Result<Vec<u8>> {
    let constant = |array: &ArrayRef| -> Result<_> {
        let column = Column::from_arrow(
            array,
            &SqlType::from_arrow(array.data_type())?,
            &Context::default(),
        )?;
        Ok((array.data_type().to_string(), column.read::<Value>(0)))
    };
    let constants = constants.iter().map(|array| array.as_ref().map(constant).transpose());
    let mut context = context.clone();
    context.start_query();
    let description = Description {
        function: function.into(),
        constants: constants.collect::<Result<_>>()?,
        context,
    };
    Ok(rmp_serde::to_vec(&description)?)
}

/// The bound call of the expression with these pickled `keywords`, for inputs of these types.
fn prepare(keywords: &[u8], inputs: Vec<DataType>) -> Result<Arc<Prepared>> {
    type Key = (Vec<u8>, Vec<DataType>);
    static CALLS: Recent<Key, Arc<Prepared>> = Recent::new();
    if let Some(prepared) = CALLS.find(|known| known.1 == inputs && known.0 == keywords) {
        return Ok(prepared);
    }
    let Keywords { call } = serde_pickle::from_slice(keywords, Default::default())?;
    let Description { function, constants, context } = rmp_serde::from_slice(&call)?;
    let mut types = inputs.iter().cloned();
    let argument = |constant: Option<(String, Option<Value>)>| {
        let Some((layout, value)) = constant else {
            return Ok(ArrowArgument::Column(types.next().ok_or("an argument selects no column")?));
        };
        let layout = layout.parse()?;
        let mut column = Column::from_values(&SqlType::from_arrow(&layout)?, [value])?;
        Ok(ArrowArgument::Constant(column.take_arrow_as(&layout, &Context::default())?))
    };
    let arguments = constants.into_iter().map(argument).collect::<Result<Vec<_>>>()?;
    let site =
        CallSite::bind_narrowing(&*package::function(&function)?, &arguments, &context, |_| true)?;
    let given: Vec<_> = arguments.iter().map(|argument| argument.data_type().clone()).collect();
    let prepared = Prepared::new(&site, &given)?;
    CALLS.insert((keywords.to_vec(), inputs), prepared.clone(), KEPT_CALLS);
    Ok(prepared)
}

/// Polars' `SeriesExport`. Its receiver moves the arrays out, and `release` frees the rest.
#[repr(C)]
struct Series {
    field: *mut FFI_ArrowSchema,
    arrays: *mut *mut FFI_ArrowArray,
    len: usize,
    release: Option<unsafe extern "C" fn(*mut Series)>,
    private_data: *mut c_void,
}

/// What an exported `Series` points into.
struct Exported {
    field: FFI_ArrowSchema,
    arrays: Vec<std::mem::ManuallyDrop<FFI_ArrowArray>>,
    addresses: Vec<*mut FFI_ArrowArray>,
}

impl Series {
    fn export(field: &Field, chunks: &[ArrayRef]) -> Result<Self> {
        unsafe extern "C" fn release(series: *mut Series) {
            // SAFETY: Polars calls this once, with what `export` made.
            unsafe {
                drop(Box::from_raw((*series).private_data.cast::<Exported>()));
                (*series).release = None;
            }
        }
        let field = field.try_into()?;
        let arrays = chunks
            .iter()
            .map(|chunk| std::mem::ManuallyDrop::new(FFI_ArrowArray::new(&chunk.to_data())));
        let own = Box::leak(Box::new(Exported {
            field,
            arrays: arrays.collect(),
            addresses: Vec::new(),
        }));
        own.addresses = own.arrays.iter_mut().map(|array| &raw mut **array).collect();
        let (field, arrays) = (&raw mut own.field, own.addresses.as_mut_ptr());
        Ok(Self {
            field,
            arrays,
            len: chunks.len(),
            release: Some(release),
            private_data: std::ptr::from_mut(own).cast(),
        })
    }

    /// Its field, and at least one chunk.
    ///
    /// # Safety
    /// Polars made the series, and nothing uses it afterwards.
    unsafe fn take(&mut self) -> Result<(Field, Vec<ArrayRef>)> {
        // SAFETY: the caller's promise.
        unsafe {
            let arrays: Vec<_> =
                (0..self.len).map(|at| self.arrays.add(at).read().read()).collect();
            let field = Field::try_from(&*self.field);
            self.release.inspect(|release| release(self));
            let field = field?;
            let chunks = arrays.into_iter().map(|array| import(array, field.data_type()));
            let mut chunks = chunks.collect::<Result<Vec<_>>>()?;
            if chunks.is_empty() {
                chunks.push(new_empty_array(field.data_type()));
            }
            Ok((field, chunks))
        }
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Polars asks for the message when it finds that no result was written.
fn report(body: impl FnOnce() -> Result<()>) {
    if let Err(error) = contain(body) {
        LAST_ERROR.set(CString::new(error.to_string().replace('\0', "\\0")).unwrap_or_default());
    }
}

#[unsafe(no_mangle)]
extern "C" fn _polars_plugin_get_version() -> u32 {
    1
}

#[unsafe(no_mangle)]
extern "C" fn _polars_plugin_get_last_error_message() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

/// The result's type, as a query is planned.
#[unsafe(no_mangle)]
unsafe extern "C" fn _polars_plugin_field_udfkit(
    inputs: *const FFI_ArrowSchema,
    count: usize,
    result: *mut FFI_ArrowSchema,
    keywords: *const u8,
    keyword_bytes: usize,
) {
    // SAFETY: Polars passes so many of each, at least one, and an empty schema to write to.
    report(|| unsafe {
        let fields = slice::from_raw_parts(inputs, count).iter().map(Field::try_from);
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        let types = fields.iter().map(|field| field.data_type().clone()).collect();
        let prepared = prepare(slice::from_raw_parts(keywords, keyword_bytes), types)?;
        result.write(Field::new(fields[0].name(), prepared.result_layout(), true).try_into()?);
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn _polars_plugin_udfkit(
    inputs: *mut Series,
    count: usize,
    keywords: *const u8,
    keyword_bytes: usize,
    result: *mut Series,
    _caller: *const c_void,
) {
    // SAFETY: Polars passes so many of each, at least one, and an empty series to write to. It forgets the inputs.
    report(|| unsafe {
        let taken: Vec<_> = (0..count).map(|at| inputs.add(at).read().take()).collect();
        let (fields, columns): (Vec<_>, Vec<_>) = taken.into_iter().collect::<Result<_>>()?;
        let types = fields.iter().map(|field: &Field| field.data_type().clone()).collect();
        let prepared = prepare(slice::from_raw_parts(keywords, keyword_bytes), types)?;
        let chunks = evaluate(&prepared, columns)?;
        result.write(Series::export(
            &Field::new(fields[0].name(), prepared.result_layout(), true),
            &chunks,
        )?);
        Ok(())
    });
}

fn evaluate(prepared: &Prepared, columns: Vec<Vec<ArrayRef>>) -> Result<Vec<ArrayRef>> {
    // As in Polars' own functions, a column of one row stands for every row.
    let input = |mut chunks: Vec<ArrayRef>| match chunks.iter().map(|chunk| chunk.len()).sum() {
        1 => Input::One(
            chunks.swap_remove(chunks.iter().position(|chunk| !chunk.is_empty()).unwrap_or(0)),
        ),
        _ => Input::Rows(chunks),
    };
    let (site, mut inputs) = (prepared.site(), columns.into_iter().map(input).collect::<Vec<_>>());
    let rows = count_rows(&inputs, site.name())?;
    // A call of constants alone has one input, which only gives the number of rows.
    inputs.truncate(site.arguments().iter().filter(|argument| argument.constant.is_none()).count());
    let mut chunks = Vec::new();
    prepared.run(
        &inputs,
        rows,
        || Ok(()),
        |chunk| {
            chunks.push(chunk);
            Ok(())
        },
    )?;
    Ok(chunks)
}
