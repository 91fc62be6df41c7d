//! Columns in the Arrow C data interface.

use std::mem;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::DataType;
use udfkit_core::{Column, Context, Error, Result, SqlType};

/// A column on its way across. Its buffers are shared, not copied, unless they are under-aligned.
#[repr(C)]
pub struct RawColumn {
    /// Released if the column is absent. The receiver moves it out.
    array: FFI_ArrowArray,
    /// Released if the array has its type's exact form, which both sides know.
    schema: FFI_ArrowSchema,
    /// Whether the sender vouches for the offsets and the UTF-8. If not, the receiver checks them.
    is_checked: bool,
}

/// An absent column.
impl Default for RawColumn {
    fn default() -> Self {
        Self { array: FFI_ArrowArray::empty(), schema: FFI_ArrowSchema::empty(), is_checked: false }
    }
}

impl RawColumn {
    pub(crate) fn new(array: &dyn Array, ty: &SqlType) -> Result<Self> {
        let is_exact = *array.data_type() == ty.to_arrow();
        let schema =
            if is_exact { FFI_ArrowSchema::empty() } else { array.data_type().try_into()? };
        Ok(Self { array: FFI_ArrowArray::new(&array.to_data()), schema, is_checked: true })
    }

    /// Moves the rows out of `column`.
    pub(crate) fn take(column: &mut Column) -> Result<Self> {
        Self::new(&column.take_arrow(), column.sql_type())
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.array.is_released()
    }

    /// Replaces `column`'s rows with these, which are then absent.
    pub(crate) fn move_into(&mut self, column: &mut Column) -> Result<()> {
        column.load(&self.take_array(column.sql_type())?, &Context::default())
    }

    pub(crate) fn take_array(&mut self, ty: &SqlType) -> Result<ArrayRef> {
        if self.is_absent() {
            return Err(Error::new(format_args!(
                "a column of {ty} is missing between plugin and host"
            )));
        }
        let layout = if self.schema.release().is_some() {
            DataType::try_from(&self.schema)?
        } else {
            ty.to_arrow()
        };
        // SAFETY: the interface asks the sender for an array that has this layout.
        let data = unsafe {
            from_ffi_and_data_type(mem::replace(&mut self.array, FFI_ArrowArray::empty()), layout)
        }?;
        if !self.is_checked {
            data.validate_full()?;
        }
        Ok(make_array(data))
    }
}

/// Calls as from a host in another language, which promises less of its arrays than Rust's do.
#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use arrow_buffer::Buffer;
    use arrow_data::ArrayData;
    use udfkit_core::prelude::*;

    use super::{DataType, FFI_ArrowArray, RawColumn};
    use crate::abi::{BindRequest, Handle, Json, Log, RawBatch, Slice, Status};
    use crate::{Exports, Manifest, guest};

    static CALLS: AtomicUsize = AtomicUsize::new(0);

    #[udf(crate = udfkit_core)]
    fn spelled(text: &str) -> &str {
        CALLS.fetch_add(1, Relaxed);
        text
    }

    #[udf(crate = udfkit_core)]
    fn unscaled(number: Decimal) -> String {
        number.unscaled().to_string()
    }

    extern "C" fn ignore(_: usize, _: Slice<'_, u8>, _: Slice<'_, u8>) {}

    extern "C" fn open(log: Log, manifest: &mut Json) -> Status {
        guest::open(
            &Exports { name: "test", version: "1.0.0", builtins: false, prefix: "" },
            log,
            manifest,
        )
    }

    /// Calls `name` on two rows that nobody has checked.
    fn call(
        name: &str,
        ty: &str,
        layout: DataType,
        buffers: Vec<Buffer>,
    ) -> udfkit_core::Result<Vec<String>> {
        // SAFETY: the buffers are long enough, and are only passed on.
        let data = unsafe { ArrayData::builder(layout).len(2).buffers(buffers).build_unchecked() };
        let input = RawColumn { array: FFI_ArrowArray::new(&data), ..RawColumn::default() };
        let (interface, mut json) = (guest::interface(open), Json::default());
        (interface.open)(ignore, &mut json).into_result()?;
        let function =
            json.read::<Manifest>()?.functions.iter().position(|info| info.name == name).unwrap();
        let request = BindRequest {
            function,
            arguments: vec![(ty.parse()?, String::new())],
            context: Default::default(),
            log_level: 0,
        };
        let (mut bound, mut kernel, mut out) =
            (Handle::default(), Handle::default(), RawColumn::default());
        (interface.bind)(
            Json::write(&request)?,
            vec![RawColumn::default()].into(),
            &mut json,
            &mut bound,
        )
        .into_result()?;
        (interface.kernel)(&bound, &mut kernel).into_result()?;
        let batch = RawBatch { rows: 2, columns: vec![input].into(), deferred: None };
        (interface.evaluate)(&mut kernel, batch, &mut out, None).into_result()?;
        let mut result = Column::new(&SqlType::String);
        out.move_into(&mut result)?;
        Ok(result.iter::<String>().flatten().collect())
    }

    #[test]
    fn under_aligned_decimals_keep_their_values() {
        let numbers = [-7, 10_i128.pow(30) + 1];
        let mut bytes = arrow_buffer::MutableBuffer::from_len_zeroed(8);
        numbers.iter().for_each(|number| bytes.extend_from_slice(&number.to_ne_bytes()));
        let buffer = Buffer::from(bytes).slice(8);
        assert_eq!(buffer.as_ptr().addr() % 16, 8);
        let read =
            call("unscaled", "decimal(38,0)", DataType::Decimal128(38, 0), vec![buffer]).unwrap();
        assert_eq!(read, numbers.map(|number| number.to_string()));
    }

    #[test]
    fn invalid_utf8_never_reaches_the_function() {
        let spell = |offsets: [i32; 3], bytes: &[u8]| {
            call(
                "spelled",
                "string",
                DataType::Utf8,
                vec![Buffer::from_slice_ref(offsets), Buffer::from_slice_ref(bytes)],
            )
        };
        for error in
            [spell([0, 1, 2], b"a\xFE"), spell([0, 1, 2], "é".as_bytes())].map(Result::unwrap_err)
        {
            assert!(error.to_string().to_lowercase().replace('-', "").contains("utf8"), "{error}");
        }
        assert_eq!(CALLS.load(Relaxed), 0);
        assert_eq!(spell([0, 1, 3], "aé".as_bytes()).unwrap(), ["a", "é"]);
    }
}
