package org.scmptcp.app.cluster;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops what this node runs while it leads. That takes seconds at times, so it has a thread apart from the
 * election's.
 *
 * @param <T> what is run, anew for each term
 */
public final class LeaderLifecycle<T extends LeaderLifecycle.Leader> {
    /** What becomes of the rules. */
    public enum Ending {
        /** All stay, for a successor. */
        HAND_OVER,
        /** The last node shuts down. All stay, but ONOS's settings are put back. */
        PAUSE,
        /** The application is deactivated. Only those that forward and flood stay. */
        WITHDRAW
    }

    /** What a node runs for one term. */
    public interface Leader {
        LeaderLease lease();

        void start();

        /** It is called after a start that failed too. */
        void stop(Ending ending);
    }

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Supplier<Optional<LeaderLease>> election;
    private final Consumer<LeaderLease> preparation;
    private final Function<LeaderLease, T> factory;
    private final Worker thread;
    /** That of the latest term that has read the files. */
    private volatile LeaderLease prepared;
    private volatile T leader;
    private volatile boolean closed;

    /** The preparation brings this node's files and records up to date, before a leader reads them. */
    public LeaderLifecycle(Supplier<Optional<LeaderLease>> election, Consumer<LeaderLease> preparation,
            Function<LeaderLease, T> factory, FaultLog faults) {
        this.election = election;
        this.preparation = preparation;
        this.factory = factory;
        thread = new Worker("leadership", 1, faults);
    }

    /** The leader, while it has started and may act. */
    public Optional<T> current() {
        return Optional.ofNullable(leader).filter(running -> running.lease().isValid());
    }

    /** Ends the term that has read the files, if there is one. */
    public void resign() {
        Optional.ofNullable(prepared).ifPresent(LeaderLease::revoke);
    }

    public void followElectionSoon() {
        thread.coalesce(this, this::followElection);
    }

    /** A leader that fails to start resigns, so that another node may try. */
    public synchronized void followElection() {
        if (leader != null && leader.lease().isRevoked()) {
            end(Ending.HAND_OVER);
        }
        if (leader == null && !closed) {
            election.get().ifPresent(this::begin);
        }
    }

    /** Begins no more terms. */
    public void close() {
        closed = true;
    }

    /** Returns whether there was a leader to stop that still had the right to withdraw its rules. */
    public boolean stop(Ending ending) {
        close();
        thread.stop();
        synchronized (this) {
            boolean led = leader != null && !leader.lease().isRevoked();
            if (leader != null) {
                end(led ? ending : Ending.HAND_OVER);
            }
            return led;
        }
    }

    private void begin(LeaderLease lease) {
        T next = null;
        try {
            preparation.accept(lease);
            prepared = lease;
            next = factory.apply(lease);
            next.start();
            leader = next;
            log.info("This node leads, in term {}", lease.term);
        } catch (RuntimeException | Error e) {
            boolean deposed = !lease.isValid();
            lease.revoke();
            if (next != null) {
                next.stop(Ending.HAND_OVER);
            }
            if (!deposed) {
                throw e;
            }
            log.info("Term {} was over before it had begun", lease.term);
        }
    }

    private void end(Ending ending) {
        T old = leader;
        leader = null;
        old.stop(ending);
        log.info("This node no longer leads");
    }
}
