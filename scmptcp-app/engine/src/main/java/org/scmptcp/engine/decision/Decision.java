package org.scmptcp.engine.decision;

/** One thing to be done. A list of decisions must be applied in order. */
@FunctionalInterface
public interface Decision {
    void applyTo(Dataplane dataplane);
}
