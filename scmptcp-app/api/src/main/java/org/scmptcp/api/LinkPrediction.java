package org.scmptcp.api;

import com.google.auto.value.AutoValue;

/** One direction of a link between switches that would be full. */
@AutoValue
public abstract class LinkPrediction {
    /** As {@link LinkInfo#id}. */
    public abstract String id();

    public abstract double capacityBps();

    /** What it carries now. */
    public abstract double rateBps();

    public abstract double predictedBps();

    /** False if it would be full without the change too. */
    public abstract boolean added();

    public static LinkPrediction of(String id, double capacityBps, double rateBps, double predictedBps, boolean added) {
        return new AutoValue_LinkPrediction(id, capacityBps, rateBps, predictedBps, added);
    }
}
