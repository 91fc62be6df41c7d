//! Calls through the table of C functions, with arrays that Rust's own would never be.

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_buffer::Buffer;
use arrow_schema::{DataType, TimeUnit};
use serde_json::{Value, json};
use udfkit_plugin::abi::*;

/// An error's kind and message.
type Outcome<T> = Result<T, String>;

fn check(error: *mut UdfkitError) -> Outcome<()> {
    // SAFETY: each caller passes what a call of the plugin returned.
    unsafe {
        let Some(UdfkitError { kind, message, release, .. }) = error.as_ref() else {
            return Ok(());
        };
        let [kind, message] = [*kind, *message].map(|text| CStr::from_ptr(text).to_str().unwrap());
        let text = format!("{kind}: {message}");
        release.unwrap()(error);
        Err(text)
    }
}

fn plugin() -> &'static UdfkitPlugin {
    // SAFETY: the fixture is a plugin, and stays loaded.
    unsafe {
        let library = libloading::Library::new(crate::fixture("probes").as_os_str()).unwrap();
        let library = std::mem::ManuallyDrop::new(library);
        let plugin = &*library.get::<UdfkitEntry>("udfkit_plugin_v2").unwrap()();
        check((plugin.open)(None, &mut ptr::null())).unwrap();
        plugin
    }
}

fn schema(layout: &DataType) -> FFI_ArrowSchema {
    layout.try_into().unwrap()
}

/// A call of one argument.
struct RawCall {
    plugin: &'static UdfkitPlugin,
    site: *mut UdfkitCallSite,
    kernel: *mut UdfkitKernel,
}

impl RawCall {
    fn new(request: Value, argument: &DataType, result: Option<DataType>) -> Outcome<Self> {
        static PLUGIN: std::sync::OnceLock<&UdfkitPlugin> = std::sync::OnceLock::new();
        let plugin = *PLUGIN.get_or_init(plugin);
        let (request, argument) = (CString::new(request.to_string()).unwrap(), schema(argument));
        let column = UdfkitColumn { array: ptr::null_mut(), schema: &argument, is_checked: false };
        let result = result.as_ref().map(schema);
        let (mut site, mut kernel) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: all that is pointed at outlives the calls.
        unsafe {
            check((plugin.bind)(request.as_ptr(), 1, &column, &mut site))?;
            check((plugin.new_kernel)(
                site,
                result.as_ref().map_or(ptr::null(), ptr::from_ref),
                &mut kernel,
            ))
            .inspect_err(|_| (plugin.release_site)(site))?;
        }
        Ok(Self { plugin, site, kernel })
    }

    fn of(function: &str, argument: &DataType) -> Self {
        Self::new(json!({"function": function}), argument, None).unwrap()
    }

    fn evaluate(&self, values: &dyn Array) -> Outcome<ArrayRef> {
        // SAFETY: the array has its own schema.
        unsafe {
            self.evaluate_raw(FFI_ArrowArray::new(&values.to_data()), &schema(values.data_type()))
        }
    }

    /// # Safety
    /// The array's buffers are long enough for the layout.
    unsafe fn evaluate_raw(
        &self,
        mut array: FFI_ArrowArray,
        layout: *const FFI_ArrowSchema,
    ) -> Outcome<ArrayRef> {
        let rows = array.len();
        let column = UdfkitColumn { array: &mut array, schema: layout, is_checked: false };
        let batch = UdfkitBatch { rows, argument_count: 1, arguments: &column };
        let (mut result, mut layout) = (FFI_ArrowArray::empty(), FFI_ArrowSchema::empty());
        // SAFETY: the caller's promise.
        unsafe {
            check((self.plugin.evaluate)(
                self.kernel,
                &batch,
                ptr::null(),
                &mut result,
                &mut layout,
            ))?;
            Ok(make_array(from_ffi(result, &layout).unwrap()))
        }
    }
}

impl Drop for RawCall {
    fn drop(&mut self) {
        // SAFETY: this plugin made both.
        unsafe {
            (self.plugin.release_kernel)(self.kernel);
            (self.plugin.release_site)(self.site);
        }
    }
}

#[track_caller]
fn is_misuse<T>(outcome: Outcome<T>, cause: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.starts_with("host_misuse") && error.contains(cause), "{error}");
}

/// The start and the length of some slices of [`flat_arrays`].
pub const SLICES: [(usize, usize); 8] =
    [(0, 150), (0, 64), (0, 0), (0, 1), (1, 1), (3, 90), (8, 130), (150, 0)];

pub fn flat_arrays() -> [ArrayRef; 8] {
    let numbers = || (0..150).map(|number| (number % 3 != 0).then_some(number));
    let decimals = numbers().map(|number| number.map(i128::from)).collect::<Decimal128Array>();
    [
        Arc::new(numbers().map(|number| number.map(|number| number as i8)).collect::<Int8Array>()),
        Arc::new(
            numbers().map(|number| number.map(|number| number % 2 == 0)).collect::<BooleanArray>(),
        ),
        Arc::new(numbers().collect::<Int32Array>()),
        Arc::new(Int64Array::from_iter_values(0..150)),
        Arc::new(numbers().map(|number| number.map(f64::from)).collect::<Float64Array>()),
        Arc::new(decimals.with_precision_and_scale(9, 2).unwrap()),
        Arc::new(
            numbers()
                .map(|number| number.map(|number| format!("é{number}")))
                .collect::<StringArray>(),
        ),
        Arc::new(numbers().map(|number| number.map(i32::to_le_bytes)).collect::<BinaryArray>()),
    ]
}

#[test]
fn every_slice_of_each_flat_layout_comes_back_whole() {
    for array in flat_arrays() {
        let call = RawCall::of("echo", array.data_type());
        for (start, rows) in SLICES {
            let slice = array.slice(start, rows);
            assert_eq!(*call.evaluate(&slice).unwrap(), *slice);
            // As an offset, and not as moved pointers.
            let data = FFI_ArrowArray::new(&array.to_data().slice(start, rows));
            // SAFETY: the array has the agreed layout.
            assert_eq!(*unsafe { call.evaluate_raw(data, ptr::null()) }.unwrap(), *slice);
        }
    }
}

#[test]
fn under_aligned_decimals_keep_their_values() {
    let numbers = Decimal128Array::from(vec![-7, 10_i128.pow(30) + 1])
        .with_precision_and_scale(38, 0)
        .unwrap();
    let mut bytes = arrow_buffer::MutableBuffer::from_len_zeroed(8);
    bytes.extend_from_slice(numbers.values());
    let shifted = FixedSizeBinaryArray::new(16, Buffer::from(bytes).slice(8), None);
    assert_eq!(shifted.values().as_ptr().addr() % 16, 8);
    let call = RawCall::of("echo", numbers.data_type());
    // SAFETY: a decimal has 16 bytes too.
    let echoed = unsafe { call.evaluate_raw(FFI_ArrowArray::new(&shifted.to_data()), ptr::null()) };
    assert_eq!(*echoed.unwrap(), numbers);
}

#[test]
fn invalid_text_is_refused_at_any_depth() {
    let bytes: ArrayRef = Arc::new(BinaryArray::from(vec![&b"a\xFE"[..]]));
    let nested: ArrayRef = Arc::new(StructArray::try_from(vec![("a", bytes.clone())]).unwrap());
    let nested_text =
        DataType::Struct(vec![arrow_schema::Field::new("a", DataType::Utf8, true)].into());
    for (array, layout) in [(bytes, DataType::Utf8), (nested, nested_text)] {
        let call = RawCall::of("echo", &layout);
        // SAFETY: text and bytes have the same buffers.
        is_misuse(
            unsafe { call.evaluate_raw(FFI_ArrowArray::new(&array.to_data()), ptr::null()) },
            "UTF8",
        );
        is_misuse(call.evaluate(&array), "binary");
    }
}

#[test]
fn a_dictionary_is_taken_with_or_without_agreement() {
    let words: DictionaryArray<Int8Type> = vec![" a ", "b", " a "].into_iter().collect();
    let stripped = RawCall::of("stripped", &DataType::Utf8).evaluate(&words).unwrap();
    assert_eq!(*stripped, StringArray::from(vec!["a", "b", "a"]));
    let stripped = RawCall::of("stripped", words.data_type()).evaluate(&words).unwrap();
    assert_eq!(*stripped, StringArray::from(vec!["a", "b", "a"]));
}

#[test]
fn a_layout_must_hold_its_type() {
    let call = |request, result| RawCall::new(request, &DataType::Int32, result);
    is_misuse(
        call(json!({"function": "half"}), Some(DataType::Int8)),
        "the result has the type int",
    );
    is_misuse(
        call(json!({"function": "half", "types": ["bigint"]}), None),
        "argument 1 has the type bigint",
    );
    is_misuse(call(json!({"function": 7}), None), "malformed");
    let halves = call(json!({"function": "half"}), Some(DataType::Int32))
        .unwrap()
        .evaluate(&Int32Array::from(vec![4]));
    assert_eq!(halves.unwrap().as_primitive::<Int32Type>().values(), &[2]);
}

#[test]
fn nested_instants_keep_their_zone_and_their_hour() {
    let instants =
        TimestampMicrosecondArray::from(vec![1_730_611_800_000_000, 1_730_615_400_000_000])
            .with_timezone("Asia/Tokyo");
    let nested = StructArray::try_from(vec![("At", Arc::new(instants) as ArrayRef)]).unwrap();
    let request = json!({"function": "echo", "context": {"config": {"hive.local.time.zone": "America/New_York"}}});
    let call = RawCall::new(request, nested.data_type(), None).unwrap();
    let echoed = call.evaluate(&nested).unwrap();
    assert_eq!(echoed.as_struct().column_by_name("At"), nested.column_by_name("At"));

    let mut usual = FFI_ArrowSchema::empty();
    // SAFETY: the call site is alive.
    check(unsafe { (call.plugin.result_schema)(call.site, &mut usual) }).unwrap();
    let tokyo = DataType::Timestamp(TimeUnit::Microsecond, Some("Asia/Tokyo".into()));
    assert_eq!(DataType::try_from(usual.child(0)).unwrap(), tokyo);
}

#[test]
fn an_aggregate_is_distinct_on_request() {
    let total = |distinct: bool| {
        let call = RawCall::new(
            json!({"function": "total", "distinct": distinct}),
            &DataType::Int64,
            None,
        )
        .unwrap();
        let mut array = FFI_ArrowArray::new(&Int64Array::from(vec![5, 5, 1]).to_data());
        let column = UdfkitColumn { array: &mut array, schema: ptr::null(), is_checked: false };
        let batch = UdfkitBatch { rows: 3, argument_count: 1, arguments: &column };
        let groups = UdfkitGroups { each: ptr::null(), one: 0, count: 1 };
        let (mut states, mut layout) = (FFI_ArrowArray::empty(), FFI_ArrowSchema::empty());
        let (mut result, mut result_layout) = (FFI_ArrowArray::empty(), FFI_ArrowSchema::empty());
        // SAFETY: the array has the agreed layout, and so have the states.
        unsafe {
            check((call.plugin.update)(call.kernel, &batch, groups, ptr::null())).unwrap();
            check((call.plugin.states)(call.kernel, 0, 1, &mut states)).unwrap();
            check((call.plugin.state_schema)(call.site, &mut layout)).unwrap();
            from_ffi(states, &layout).unwrap().validate_full().unwrap();
            check((call.plugin.results)(call.kernel, 0, 1, &mut result, &mut result_layout))
                .unwrap();
            Int64Array::from(from_ffi(result, &result_layout).unwrap()).value(0)
        }
    };
    assert_eq!((total(false), total(true)), (11, 6));
}
