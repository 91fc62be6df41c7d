//! Moves arrays into and out of Arrow's C data interface, sharing their buffers.
//!
//! Arrow's own export and import allocate some twenty times for an array, which is most of a call's
//! fixed cost. So the flat layouts that calls mostly carry take a shorter way, and Arrow does the rest.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, from_ffi_and_data_type};
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, BooleanArray, GenericByteArray, PrimitiveArray, downcast_primitive_array,
    make_array,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::DataType;
use udfkit_core::{ErrorKind, Result, contain};

/// The specification's `struct ArrowArray`, whose fields `FFI_ArrowArray` keeps private.
#[repr(C)]
struct ArrowArray {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *mut *mut ArrowArray,
    dictionary: *mut ArrowArray,
    release: Option<unsafe extern "C" fn(*mut ArrowArray)>,
    private_data: *mut c_void,
}

/// What an exported flat array owns.
struct Exported {
    buffers: [*const u8; 3],
    _array: ArrayRef,
}

/// The array as a C struct, which keeps it alive until that is released.
pub(crate) fn export(array: ArrayRef) -> FFI_ArrowArray {
    let Some((buffers, n_buffers)) = flat_buffers(&*array) else {
        return FFI_ArrowArray::new(&array.to_data());
    };
    let (length, null_count) = (array.len() as i64, array.null_count() as i64);
    let exported = Box::into_raw(Box::new(Exported { buffers, _array: array }));
    let array = ArrowArray {
        length,
        null_count,
        offset: 0,
        n_buffers,
        n_children: 0,
        // SAFETY: the box was made just now.
        buffers: unsafe { &raw const (*exported).buffers }.cast(),
        children: ptr::null_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release),
        private_data: exported.cast(),
    };
    // SAFETY: both types are the specification's struct, and this one describes `exported`.
    unsafe { std::mem::transmute::<ArrowArray, FFI_ArrowArray>(array) }
}

/// # Safety
/// `array` came from [`export`], and is not yet released.
unsafe extern "C" fn release(array: *mut ArrowArray) {
    // SAFETY: the caller's promise.
    unsafe {
        drop(Box::from_raw((*array).private_data.cast::<Exported>()));
        (*array).release = None;
    }
}

/// The buffers of a flat array and their number, unless a bitmap starts inside a byte.
fn flat_buffers(array: &dyn Array) -> Option<([*const u8; 3], i64)> {
    fn start_of(bits: &BooleanBuffer) -> Option<*const u8> {
        bits.offset().is_multiple_of(8).then(|| bits.values()[bits.offset() / 8..].as_ptr())
    }
    fn of_bytes<T: ByteArrayType>(array: &GenericByteArray<T>) -> [*const u8; 2] {
        [array.offsets().as_ptr().cast(), array.values().as_ptr()]
    }
    let validity = array.nulls().map_or(Some(ptr::null()), |nulls| start_of(nulls.inner()))?;
    let ([first, second], count) = downcast_primitive_array!(
        array => ([array.values().inner().as_ptr(), ptr::null()], 2),
        DataType::Boolean => ([start_of(array.as_boolean().values())?, ptr::null()], 2),
        DataType::Utf8 => (of_bytes(array.as_string::<i32>()), 3),
        DataType::Binary => (of_bytes(array.as_binary::<i32>()), 3),
        _ => return None,
    );
    Some(([validity, first, second], count))
}

/// Takes an array from the other side. Unless it `is_checked`, its offsets and UTF-8 are checked here.
///
/// # Safety
/// `array` is not released, and its buffers are those that Arrow prescribes for `layout`. If it
/// `is_checked`, their content is valid too.
pub(crate) unsafe fn import(
    array: FFI_ArrowArray,
    layout: &DataType,
    is_checked: bool,
) -> Result<ArrayRef> {
    let array = match Flat::reader(&array, layout, is_checked) {
        Some(read) => return Ok(read(&Flat(Arc::new(array)), layout)),
        None => array,
    };
    // Arrow panics on some malformed structs, such as one with too few children.
    let imported = contain(|| {
        // SAFETY: the caller's promise.
        let data = unsafe { from_ffi_and_data_type(array, layout.clone()) }?;
        if !is_checked {
            data.validate_full()?;
        }
        Ok(make_array(data))
    });
    imported.map_err(|error| {
        error
            .context(format_args!("a malformed array of {layout}"))
            .with_kind(ErrorKind::HostMisuse)
    })
}

/// A flat array that [`import`] may trust, and for which [`Flat::reader`] chose the method.
struct Flat(Arc<FFI_ArrowArray>);

impl Flat {
    /// The method that reads this array, if it needs no check, slicing, counting or aligning.
    fn reader(
        array: &FFI_ArrowArray,
        layout: &DataType,
        is_checked: bool,
    ) -> Option<fn(&Self, &DataType) -> ArrayRef> {
        let (read, buffers, alignment): (fn(&Self, &DataType) -> ArrayRef, _, _) = match layout {
            DataType::Boolean => (Self::booleans, 2, 1),
            DataType::Int32 => (Self::numbers::<Int32Type>, 2, 4),
            DataType::Int64 => (Self::numbers::<Int64Type>, 2, 8),
            DataType::Float64 => (Self::numbers::<Float64Type>, 2, 8),
            DataType::Date32 => (Self::numbers::<Date32Type>, 2, 4),
            DataType::Decimal128(..) => (Self::numbers::<Decimal128Type>, 2, 16),
            DataType::Utf8 if is_checked => (Self::bytes::<Utf8Type>, 3, 4),
            DataType::Binary if is_checked => (Self::bytes::<BinaryType>, 3, 4),
            _ => return None,
        };
        let is_plain = array.offset() == 0
            && array.len().cast_signed() > 0
            && array.null_count_opt().is_some_and(|nulls| is_checked || nulls == 0)
            && array.num_buffers() == buffers
            && (1..buffers).all(|index| !array.buffer(index).is_null())
            && array.buffer(1).addr().is_multiple_of(alignment);
        is_plain.then_some(read)
    }

    fn buffer(&self, index: usize, bytes: usize) -> Option<Buffer> {
        let start = NonNull::new(self.0.buffer(index).cast_mut())?;
        // SAFETY: each caller asks for the size that Arrow prescribes, and the C struct keeps the bytes.
        Some(unsafe { Buffer::from_custom_allocation(start, bytes, self.0.clone()) })
    }

    fn required(&self, index: usize, bytes: usize) -> Buffer {
        self.buffer(index, bytes).expect("only a validity bitmap may be missing")
    }

    fn nulls(&self) -> Option<NullBuffer> {
        let (rows, count) = (self.0.len(), Some(self.0.null_count()).filter(|&count| count > 0)?);
        let bits = BooleanBuffer::new(self.buffer(0, rows.div_ceil(8))?, 0, rows);
        // SAFETY: an array that has NULLs comes this way only if its sender vouches for it.
        Some(unsafe { NullBuffer::new_unchecked(bits, count) })
    }

    fn booleans(&self, _: &DataType) -> ArrayRef {
        let bits = BooleanBuffer::new(self.required(1, self.0.len().div_ceil(8)), 0, self.0.len());
        Arc::new(BooleanArray::new(bits, self.nulls()))
    }

    fn numbers<T: ArrowPrimitiveType>(&self, layout: &DataType) -> ArrayRef {
        let values = self.required(1, self.0.len() * size_of::<T::Native>());
        let numbers = PrimitiveArray::<T>::new(values.into(), self.nulls());
        // Only a decimal's type says more than `T` does.
        let is_decimal = matches!(T::DATA_TYPE, DataType::Decimal128(..));
        Arc::new(if is_decimal { numbers.with_data_type(layout.clone()) } else { numbers })
    }

    fn bytes<T: ByteArrayType<Offset = i32>>(&self, _: &DataType) -> ArrayRef {
        let rows = self.0.len();
        let offsets = ScalarBuffer::<i32>::from(self.required(1, (rows + 1) * size_of::<i32>()));
        let data = self.required(2, offsets[rows] as usize);
        // SAFETY: such an array comes this way only if its sender vouches for offsets and text.
        Arc::new(unsafe {
            GenericByteArray::<T>::new_unchecked(
                OffsetBuffer::new_unchecked(offsets),
                data,
                self.nulls(),
            )
        })
    }
}
