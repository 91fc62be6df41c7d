package udfkit.shim.runtime;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.Arrays;

/**
 * An aggregate's native states, each in a numbered slot. Rows gather in the wire and cross a batch at
 * a time.
 *
 * <p>Hosts never say that they are done with a state, and a window may update one after asking for its
 * result. So only the last few finished states keep their slots. Older ones move to the Java heap as
 * bytes, where the collector can see what they cost, and come back if they are used again.
 */
public final class AggregateStates {
  private static final int BATCH_ROWS = 1024;
  private static final int BATCH_BYTES = 1 << 16;
  /** More than one, so that a host which takes turns between states does not move them at each turn. */
  private static final int FINISHED_KEPT = 4;

  /** One group's state: in a native slot, or stored as bytes, or neither while it is fresh. */
  public static final class State {
    private AggregateStates owner;
    private int slot;
    private byte[] stored;
    /** Why the state could not be stored as it lost its slot. That matters only if it is used again. */
    private FunctionException lost;

    /** The state as bytes; it stays usable. There are none if nothing ever touched the state. */
    public byte[] partial() {
      requireWhole();
      if (owner != null) {
        stored = owner.flush().store(slot);
        owner.vacate(slot);
        owner = null;
      }
      return stored == null ? new byte[0] : stored;
    }

    public void reset() {
      stored = null;
      lost = null;
      if (owner != null) {
        owner.flush().reset(slot);
      }
    }

    /** An estimate of the state's bytes. */
    public int size() {
      return owner != null ? owner.meanSize() : stored != null ? stored.length : 0;
    }

    private void requireWhole() {
      if (lost != null) {
        throw lost;
      }
    }
  }

  /** Tells when a state that has a slot has become garbage. */
  private static final class Lease extends PhantomReference<State> {
    final int slot;

    Lease(State state, ReferenceQueue<State> queue) {
      super(state, queue);
      slot = state.slot;
    }
  }

  private final CallSpec call;
  private Kernel kernel;
  private final ArrayList<Lease> leases = new ArrayList<>();
  private final ReferenceQueue<State> abandoned = new ReferenceQueue<>();
  /** The states that were last finished, the latest last. */
  private final ArrayList<State> finished = new ArrayList<>();
  private int[] vacant = new int[16];
  private int vacancies;
  private int batchRows;

  public AggregateStates(CallSpec call) {
    this.call = call;
  }

  /** Starts a row: the caller writes its arguments to the returned wire. */
  public Wire update(State state) {
    AggregateStates owner = place(state);
    Wire wire = owner.kernel.wire;
    if (owner.batchRows == BATCH_ROWS || wire.position() > BATCH_BYTES) {
      owner.flush();
    }
    if (owner.batchRows++ == 0) {
      wire.rewind();
    }
    return wire.putInt(state.slot);
  }

  public void merge(State state, byte[] partial) {
    if (partial == null || partial.length == 0) {
      return;
    }
    if (state.owner == null && state.stored == null) {
      // Spark deserialises a state by merging it into a fresh one, often just to take it again.
      state.stored = partial;
    } else {
      place(state).flush().merge(state.slot, partial);
    }
  }

  /** Returns a wire that holds the result. The state stays usable. */
  public Wire finish(State state) {
    AggregateStates owner = place(state);
    owner.flush();
    owner.noteFinished(state);
    return owner.kernel.finish(state.slot);
  }

  public void close() {
    if (kernel != null) {
      kernel.close();
    }
  }

  private void noteFinished(State state) {
    finished.remove(state);
    finished.add(state);
    if (finished.size() > FINISHED_KEPT) {
      moveToHeap(finished.remove(0));
    }
  }

  private void moveToHeap(State state) {
    if (state.owner != this) {
      return;
    }
    try {
      state.partial();
    } catch (FunctionException failure) {
      state.lost = failure;
      kernel.reset(state.slot);
      vacate(state.slot);
      state.owner = null;
    }
  }

  /** Gives a state a slot unless it has one, and returns its owner: Spark passes states between evaluators. */
  private AggregateStates place(State state) {
    if (state.owner == null) {
      lease(state);
    }
    return state.owner;
  }

  private void lease(State state) {
    state.requireWhole();
    if (kernel == null) {
      kernel = call.open(false);
    }
    for (Reference<? extends State> dead; (dead = abandoned.poll()) != null; ) {
      flush().reset(((Lease) dead).slot);
      vacate(((Lease) dead).slot);
    }
    if (vacancies == 0) {
      state.slot = leases.size();
      leases.add(null);
    } else {
      state.slot = vacant[--vacancies];
    }
    leases.set(state.slot, new Lease(state, abandoned));
    state.owner = this;
    if (state.stored != null) {
      flush().merge(state.slot, state.stored);
      state.stored = null;
    }
  }

  private void vacate(int slot) {
    leases.set(slot, null).clear();
    if (vacancies == vacant.length) {
      vacant = Arrays.copyOf(vacant, 2 * vacancies);
    }
    vacant[vacancies++] = slot;
  }

  /** Sends the gathered rows, and returns the kernel. */
  private Kernel flush() {
    if (batchRows > 0) {
      batchRows = 0;
      kernel.update();
    }
    return kernel;
  }

  private int meanSize() {
    return (int) Math.min(Integer.MAX_VALUE / 2, flush().size() / (leases.size() - vacancies));
  }
}
