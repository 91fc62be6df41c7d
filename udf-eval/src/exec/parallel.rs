//! Runs tasks on many threads and takes their chunks in the order of the tasks.

use std::iter::repeat_n;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread;

use udfkit_core::{Result, contain};

use crate::chunk::{Chunk, ChunkSink};
use crate::sql::STACK_BYTES;

/// How far a task may run ahead of its reader. With the number of threads, this bounds memory.
const SLOTS_AHEAD: usize = 128;

/// A chunk takes one slot of its channel, and one more for each this many bytes that it holds.
const SLOT_BYTES: usize = 128 << 10;

/// Each thread calls `start` once and then `run` for any number of tasks. `done` is set when
/// `sink` wants no more.
pub(super) fn in_order<State>(
    tasks: usize,
    threads: usize,
    done: &AtomicBool,
    start: impl Fn() -> Result<State> + Sync,
    run: impl Fn(&mut State, usize, &mut ChunkSink) -> Result<()> + Sync,
    sink: &mut ChunkSink,
) -> Result<()> {
    let mut consume = |chunk| {
        let wanted = !done.load(Ordering::Relaxed) && sink(chunk)?;
        done.store(!wanted, Ordering::Relaxed);
        Ok(wanted)
    };
    if threads == 1 {
        let mut state = start()?;
        let mut open = (0..tasks).take_while(|_| !done.load(Ordering::Relaxed));
        return open.try_for_each(|task| run(&mut state, task, &mut consume));
    }

    // Each task has its own channel, and the channels are queued in order.
    let (queue, channels) = sync_channel(threads);
    let (queue, pending) = (Mutex::new(Some(queue)), Mutex::new(0..tasks));
    let claim = || {
        let mut queue = queue.lock().ok()?;
        let Some(task) = pending.lock().ok()?.next() else { return queue.take().and(None) };
        let (sender, receiver) = sync_channel::<Option<Result<Chunk>>>(SLOTS_AHEAD);
        queue.as_ref()?.send(receiver).ok()?;
        Some((task, sender))
    };
    let work = || {
        let mut state = None;
        while let Some((task, sender)) = claim() {
            let ran = contain(|| {
                let state = match &mut state {
                    Some(state) => state,
                    None => state.insert(start()?),
                };
                run(state, task, &mut |chunk| {
                    let padding = repeat_n(None, (chunk.bytes() / SLOT_BYTES).min(SLOTS_AHEAD));
                    Ok([Some(Ok(chunk))]
                        .into_iter()
                        .chain(padding)
                        .all(|slot| sender.send(slot).is_ok()))
                })
            });
            if let Err(error) = ran {
                // Sending fails only if the reader has stopped already.
                sender.send(Some(Err(error))).ok();
                return;
            }
        }
    };
    thread::scope(|scope| {
        let read = contain(|| {
            for _ in 0..threads.min(tasks) {
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
            }
            for chunk in channels.iter().flatten().flatten() {
                if !consume(chunk?)? {
                    break;
                }
            }
            Ok(())
        });
        done.store(true, Ordering::Relaxed);
        drop(channels);
        read
    })
}
