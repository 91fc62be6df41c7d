//! The allocator, as the global one of a program of its own.

use std::sync::mpsc::channel;
use std::thread;

#[cfg(not(feature = "allocator"))]
#[global_allocator]
static GLOBAL: udfkit::Allocator = udfkit::Allocator;

#[test]
fn a_vector_keeps_its_bytes_as_it_grows_and_shrinks_through_every_size() {
    let mut bytes = Vec::new();
    for count in (1..600).chain((0..600).rev()) {
        bytes.resize(count, count as u8);
        bytes.shrink_to_fit();
        assert!(bytes.iter().copied().eq((1..=count).map(|n| n as u8)));
    }
}

#[test]
fn a_freed_block_is_reused_and_zeroed_where_that_is_asked() {
    drop(vec![0xff_u8; 40]);
    let dirty = vec![0xff_u8; 40];
    let address = dirty.as_ptr();
    drop(dirty);
    let zeroed = std::hint::black_box(vec![0_u8; 60]);
    assert_eq!((zeroed.as_ptr(), zeroed.iter().max()), (address, Some(&0)));
}

#[test]
fn large_alignments_hold() {
    #[repr(align(128))]
    struct Wide(#[expect(dead_code)] u8);
    let boxes: Vec<_> = (0..50).map(|n| Box::new(Wide(n))).collect();
    assert!(boxes.iter().all(|wide| (&raw const **wide).addr().is_multiple_of(128)));
}

#[test]
fn blocks_are_freed_on_other_threads_and_after_theirs_has_ended() {
    let (sender, receiver) = channel();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..500).for_each(|n| sender.send("x".repeat(n)).unwrap()));
        }
    });
    drop(sender);
    let reader =
        thread::spawn(move || receiver.iter().map(|text| text.matches('x').count()).sum::<usize>());
    assert_eq!(reader.join().unwrap(), 4 * 499 * 250);
}
