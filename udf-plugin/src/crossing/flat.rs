//! Moves flat columns into and out of Arrow's C data interface, without making an array of them.
//!
//! Arrow's own export and import allocate some twenty times for each array, which would be most of
//! a call's fixed cost. They remain the way for nested types and for other layouts.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::Arc;

use arrow_array::ffi::FFI_ArrowArray;
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use udfkit_core::{Column, FlatBuffers, SqlType};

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

/// What an exported array owns.
struct Exported {
    pointers: [*const u8; 3],
    _buffers: FlatBuffers,
}

/// The buffers as a C struct, which keeps them until it is released.
#[inline]
pub(super) fn export(buffers: FlatBuffers) -> FFI_ArrowArray {
    let FlatBuffers { rows, nulls, values, bytes } = &buffers;
    let validity = nulls.as_ref().map_or(ptr::null(), |nulls| nulls.buffer().as_ptr());
    let pointers = [validity, values.as_ptr(), bytes.as_ref().map_or(ptr::null(), Buffer::as_ptr)];
    let mut array = ArrowArray {
        length: *rows as i64,
        null_count: nulls.as_ref().map_or(0, |nulls| nulls.null_count() as i64),
        offset: 0,
        n_buffers: 2 + i64::from(bytes.is_some()),
        n_children: 0,
        buffers: ptr::null(),
        children: ptr::null_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release),
        private_data: ptr::null_mut(),
    };
    let exported = Box::into_raw(Box::new(Exported { pointers, _buffers: buffers }));
    // SAFETY: the box was made just now, and both types are the specification's struct.
    unsafe {
        (array.buffers, array.private_data) =
            ((&raw const (*exported).pointers).cast(), exported.cast());
        std::mem::transmute::<ArrowArray, FFI_ArrowArray>(array)
    }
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

/// What a flat array holds beside its validity.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FlatLayout {
    Bits,
    /// Values of so many bytes.
    Fixed(usize),
    /// 32-bit offsets, and then bytes.
    Strings,
}

impl FlatLayout {
    /// `None` unless `layout` is the exact form of a flat type.
    pub(super) fn of(ty: &SqlType, layout: &DataType) -> Option<Self> {
        match layout {
            _ if *layout != ty.to_arrow() => None,
            DataType::Boolean => Some(Self::Bits),
            DataType::Utf8 | DataType::Binary => Some(Self::Strings),
            other => other.primitive_width().map(Self::Fixed),
        }
    }

    /// Whether [`load`](Self::load) can share the array's buffers with no slicing, aligning or check.
    #[inline]
    pub(super) fn can_load(self, array: &FFI_ArrowArray, is_checked: bool) -> bool {
        let (buffers, alignment) = match self {
            Self::Bits => (2, 1),
            Self::Fixed(width) => (2, width),
            Self::Strings => (3, align_of::<i32>()),
        };
        (is_checked || self != Self::Strings)
            && array.offset() == 0
            && array.len().cast_signed() > 0
            && array.num_buffers() == buffers
            && (1..buffers).all(|index| !array.buffer(index).is_null())
            && array.buffer(1).addr() & (alignment - 1) == 0
    }

    /// Replaces the rows of `out` with the array's.
    ///
    /// # Safety
    /// This is the layout of `out`'s type and of `array`, which is valid, and [can be loaded](Self::can_load).
    #[inline]
    pub(super) unsafe fn load(self, array: FFI_ArrowArray, out: &mut Column) {
        let (rows, validity, values) = (array.len(), array.buffer(0), array.buffer(1));
        let has_nulls = !validity.is_null() && array.null_count_opt() != Some(0);
        let owner = Arc::new(array);
        // SAFETY: each buffer has the size that Arrow prescribes. `owner` keeps them all, and `out` keeps that.
        unsafe {
            let share = |start: *const u8, bytes, owner: Arc<FFI_ArrowArray>| {
                Buffer::from_custom_allocation(
                    NonNull::new_unchecked(start.cast_mut()),
                    bytes,
                    owner,
                )
            };
            let (size, bytes) = match self {
                Self::Bits => (rows.div_ceil(8), None),
                Self::Fixed(width) => (rows * width, None),
                Self::Strings => {
                    let end = values.cast::<i32>().add(rows).read() as usize;
                    (
                        (rows + 1) * size_of::<i32>(),
                        Some(share(owner.buffer(2), end, owner.clone())),
                    )
                }
            };
            // Booleans are unpacked and not kept, so their bitmap of NULLs needs an owner until the end.
            let _bitmap_owner = (self == Self::Bits).then(|| owner.clone());
            let validity = has_nulls.then(|| slice::from_raw_parts(validity, rows.div_ceil(8)));
            out.load_flat_buffers(rows, validity, share(values, size, owner), bytes);
        }
    }
}
