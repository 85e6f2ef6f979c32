package org.scmptcp.app;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Begins and ends this node's terms. That takes seconds at times, so it has a thread apart from the election's. */
final class Office {
    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Supplier<Optional<Mandate>> election;
    private final Consumer<Mandate> preparation;
    private final Function<Mandate, Term> terms;
    private final Chores thread;
    private final AtomicBoolean settleQueued = new AtomicBoolean();
    /** That of the latest term that has read the files. */
    private volatile Mandate prepared;
    private volatile Term term;
    private volatile boolean closed;

    /** The preparation brings this node's files and records up to date, before a term reads them. */
    Office(Supplier<Optional<Mandate>> election, Consumer<Mandate> preparation, Function<Mandate, Term> terms,
            Faults faults) {
        this.election = election;
        this.preparation = preparation;
        this.terms = terms;
        thread = new Chores("office", 1, faults);
    }

    /** The term, while it has started and may act. */
    Optional<Term> serving() {
        Term now = term;
        return now != null && now.mandate.isValid() ? Optional.of(now) : Optional.empty();
    }

    /** Ends the term that has read the files, if there is one. */
    void resign() {
        Optional.ofNullable(prepared).ifPresent(Mandate::revoke);
    }

    void settleSoon() {
        if (settleQueued.compareAndSet(false, true)) {
            thread.execute(() -> {
                settleQueued.set(false);
                settle();
            });
        }
    }

    /** Follows the election. A term that fails to start resigns, so that another node may try. */
    synchronized void settle() {
        if (term != null && term.mandate.isRevoked()) {
            end(Term.Ending.HAND_OVER);
        }
        if (term == null && !closed) {
            election.get().ifPresent(this::begin);
        }
    }

    /** Begins no more terms. */
    void close() {
        closed = true;
    }

    /** Returns whether there was a term to end that still had the right to withdraw its rules. */
    boolean stop(Term.Ending ending) {
        close();
        thread.stop();
        synchronized (this) {
            boolean led = term != null && !term.mandate.isRevoked();
            if (term != null) {
                end(led ? ending : Term.Ending.HAND_OVER);
            }
            return led;
        }
    }

    private void begin(Mandate mandate) {
        Term next = null;
        try {
            preparation.accept(mandate);
            prepared = mandate;
            next = terms.apply(mandate);
            next.start();
            term = next;
            log.info("This node leads, in term {}", mandate.term);
        } catch (RuntimeException | Error e) {
            boolean deposed = !mandate.isValid();
            mandate.revoke();
            if (next != null) {
                next.stop(Term.Ending.HAND_OVER);
            }
            if (!deposed) {
                throw e;
            }
            log.info("Term {} was over before it had begun", mandate.term);
        }
    }

    private void end(Term.Ending ending) {
        Term old = term;
        term = null;
        old.stop(ending);
        log.info("This node no longer leads");
    }
}
