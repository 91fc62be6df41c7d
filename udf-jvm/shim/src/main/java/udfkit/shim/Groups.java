package udfkit.shim;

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
final class Groups {
  private static final int BATCH_ROWS = 1024;
  private static final int BATCH_BYTES = 1 << 16;

  /** One group's state: in a native slot, or stored as bytes, or neither while it is fresh. */
  static final class State {
    private Groups owner;
    private int slot;
    private byte[] stored;

    /** The partial state, which stays usable. It is empty if nothing ever touched the state. */
    byte[] partial() {
      if (owner != null) {
        stored = owner.ask(Site.TAKE_STATE, slot).getBytes();
        owner.vacate(slot);
        owner = null;
      }
      return stored == null ? new byte[0] : stored;
    }

    void reset() {
      stored = null;
      if (owner != null) {
        owner.ask(Site.RESET, slot);
      }
    }

    /** An estimate of the state's bytes. */
    int size() {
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

  private final Call call;
  private Site site;
  private final ArrayList<Lease> leases = new ArrayList<>();
  private final ReferenceQueue<State> abandoned = new ReferenceQueue<>();
  private int[] vacant = new int[16];
  private int vacancies;
  private int batchRows;

  Groups(Call call) {
    this.call = call;
  }

  /** Starts a row: the caller writes its arguments to the returned wire. */
  Wire update(State state) {
    Groups owner = place(state);
    if (owner.batchRows == 0) {
      owner.site.wire.rewind();
    } else if (owner.batchRows == BATCH_ROWS || owner.site.wire.position() > BATCH_BYTES) {
      owner.flush();
    }
    owner.batchRows++;
    return owner.site.wire.putInt(state.slot);
  }

  void merge(State state, byte[] partial) {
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
  Wire finish(State state) {
    return place(state).ask(Site.FINISH, state.slot);
  }

  void close() {
    if (site != null) {
      site.close();
    }
  }

  /** Gives a state a slot unless it has one: Spark passes states between a call's evaluators. */
  private Groups place(State state) {
    if (state.owner == null) {
      lease(state);
    }
    return state.owner;
  }

  private void lease(State state) {
    if (site == null) {
      site = call.open(false);
    }
    for (Reference<? extends State> dead; (dead = abandoned.poll()) != null; ) {
      ask(Site.RESET, ((Lease) dead).slot);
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
    site.send(Site.MERGE);
  }

  private Wire ask(int request, int slot) {
    flush().putInt(slot);
    return site.send(request);
  }

  /** Sends the gathered rows, and returns the empty wire. */
  private Wire flush() {
    if (batchRows > 0) {
      batchRows = 0;
      site.send(Site.UPDATE);
    }
    return site.wire.rewind();
  }

  private int meanSize() {
    flush();
    return (int) Math.min(Integer.MAX_VALUE / 2, site.send(Site.SIZE).getLong() / (leases.size() - vacancies));
  }
}
