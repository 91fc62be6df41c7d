package udfkit.shim.runtime;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.Arrays;

/**
 * An aggregate's native states. Rows gather in the wire and cross a batch at a time. Hosts never
 * say that they are done with a group, so its slot is reused once its partial state has been taken
 * or it is garbage.
 */
public final class AggregateStates {
  private static final int BATCH_ROWS = 1024;
  private static final int BATCH_BYTES = 1 << 16;

  /** One group's state: in a native slot, or stored as bytes, or neither while it is fresh. */
  public static final class State {
    private AggregateStates owner;
    private int slot;
    private byte[] stored;

    /** The partial state, which stays usable. It is empty if nothing ever touched the state. */
    public byte[] partial() {
      if (owner != null) {
        stored = owner.ask(Kernel.TAKE_STATE, slot).getBytes();
        owner.vacate(slot);
        owner = null;
      }
      return stored == null ? new byte[0] : stored;
    }

    public void reset() {
      stored = null;
      if (owner != null) {
        owner.ask(Kernel.RESET, slot);
      }
    }

    /** An estimate of the state's bytes. */
    public int size() {
      return owner != null ? owner.meanSize() : stored != null ? stored.length : 0;
    }
  }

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
  private int[] vacant = new int[16];
  private int vacancies;
  private int batchRows;

  public AggregateStates(CallSpec call) {
    this.call = call;
  }

  /** Starts a row: the caller writes its arguments to the returned wire. */
  public Wire update(State state) {
    AggregateStates owner = place(state);
    if (owner.batchRows == 0) {
      owner.kernel.wire.rewind();
    } else if (owner.batchRows == BATCH_ROWS || owner.kernel.wire.position() > BATCH_BYTES) {
      owner.flush();
    }
    owner.batchRows++;
    return owner.kernel.wire.putInt(state.slot);
  }

  public void merge(State state, byte[] partial) {
    if (partial == null || partial.length == 0) {
      return;
    }
    if (state.owner == null && state.stored == null) {
      // Spark deserialises a state by merging it into a fresh one, often just to take it again.
      state.stored = partial;
    } else {
      place(state).mergeInto(state.slot, partial);
    }
  }

  /** Returns a wire that holds the result. */
  public Wire finish(State state) {
    return place(state).ask(Kernel.FINISH, state.slot);
  }

  public void close() {
    if (kernel != null) {
      kernel.close();
    }
  }

  /** Gives a state a slot unless it has one: Spark passes states between a call's evaluators. */
  private AggregateStates place(State state) {
    if (state.owner == null) {
      lease(state);
    }
    return state.owner;
  }

  private void lease(State state) {
    if (kernel == null) {
      kernel = call.open(false);
    }
    for (Reference<? extends State> dead; (dead = abandoned.poll()) != null; ) {
      ask(Kernel.RESET, ((Lease) dead).slot);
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
      mergeInto(state.slot, state.stored);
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

  private void mergeInto(int slot, byte[] partial) {
    flush().putInt(slot).putBytes(partial);
    kernel.send(Kernel.MERGE);
  }

  private Wire ask(int request, int slot) {
    flush().putInt(slot);
    return kernel.send(request);
  }

  /** Sends the gathered rows, and returns the empty wire. */
  private Wire flush() {
    if (batchRows > 0) {
      batchRows = 0;
      kernel.send(Kernel.UPDATE);
    }
    return kernel.wire.rewind();
  }

  private int meanSize() {
    flush();
    return (int) Math.min(Integer.MAX_VALUE / 2, kernel.send(Kernel.SIZE).getLong() / (leases.size() - vacancies));
  }
}
