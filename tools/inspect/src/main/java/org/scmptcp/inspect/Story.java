package org.scmptcp.inspect;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.wire.Options;
import org.scmptcp.engine.wire.PathInfo;
import org.scmptcp.inspect.Signals.Announcement;

/** What the capture shows of one connection, including the subflows that have ended. */
final class Story {
    static final int MAX_LISTED_SUBFLOWS = 256;
    private static final int MAX_ADDRESSES = 16;

    final Trace first;
    /** The engine's name for it, or null while that has not been shown it. */
    String id;
    /** Its version, its keys and its limit, as far as they are known. */
    Connection record;
    /** The options of its SYN and its SYN/ACK, or null. */
    byte[] offer;
    byte[] answer;
    final List<Trace> subflows = new ArrayList<>(2);
    long subflowsOmitted;
    /** Its flows that are still followed. When none is left, the story is complete. */
    final Set<Trace> unfinished = new LinkedHashSet<>(2);
    long workingJoins;
    final Map<Cause, Long> refusals = new EnumMap<>(Cause.class);
    /** By their announcer (true for the server) and their id. */
    final Map<Map.Entry<Boolean, Integer>, Announcement> addresses = new LinkedHashMap<>();
    final Set<Map.Entry<Boolean, Integer>> echoed = new HashSet<>();
    boolean joinsDenied;
    boolean askedForMore;
    boolean optionsCut;
    /** Why it turned into plain TCP after its handshake, or null. */
    Cause lateFallback;

    Story(Trace first, Sighting capable) {
        this.first = first;
        record = Connection.builder().id("").owner("").version(capable.options.capable().orElseThrow())
                .maxSubflows(capable.options.pathInfo().map(PathInfo::maxSubflows)).build();
    }

    /** Takes the keys from a step of its first handshake. The third ACK has both, whatever was missed before. */
    void learn(Sighting step) {
        Options options = step.options;
        Connection.Builder known = record.toBuilder().version(options.capable().orElse(record.version()));
        if (step.segment.isSyn()) {
            offer = step.optionBytes();
            known.clientKey(options.senderKey());
        } else if (step.segment.isSynAck()) {
            answer = step.optionBytes();
            known.serverKey(options.senderKey());
        } else if (options.receiverKey().isPresent()) {
            known.clientKey(options.senderKey()).serverKey(options.receiverKey());
        }
        record = known.build();
    }

    Stream<Integer> tokens() {
        return Stream.concat(record.clientToken().stream(), record.serverToken().stream());
    }

    void add(Trace trace) {
        trace.story = this;
        unfinished.add(trace);
        if (subflows.size() < MAX_LISTED_SUBFLOWS) {
            subflows.add(trace);
        } else {
            subflowsOmitted++;
        }
    }

    /** Takes out a flow that failed during its handshake. */
    void drop(Trace trace) {
        if (!subflows.remove(trace)) {
            subflowsOmitted--;
        }
    }

    /** Reads a segment before its trace does. */
    void read(Sighting seen, Trace trace, Trace.Side sender) {
        boolean fromServer = trace.isServer(sender);
        Signals signals = seen.signals;
        joinsDenied |= signals.deniesJoins && fromServer;
        optionsCut |= seen.hasSynFlag() && seen.isInconclusive();
        if (signals.announcement != null && signals.announcement.echo) {
            Map.Entry<Boolean, Integer> key = Map.entry(!fromServer, signals.announcement.id);
            if (addresses.containsKey(key)) {
                echoed.add(key);
            }
        } else if (signals.announcement != null && addresses.size() < MAX_ADDRESSES) {
            addresses.put(Map.entry(fromServer, signals.announcement.id), signals.announcement);
        }
        if (lateFallback == null && trace == first && !seen.hasSynFlag() && !seen.segment.isReset()) {
            lateFallback = fallbackShownBy(seen, sender);
        }
    }

    private Cause fallbackShownBy(Sighting seen, Trace.Side sender) {
        if (seen.signals.failed) {
            return Cause.CHECKSUM_FAILED;
        }
        if (seen.signals.infiniteMapping) {
            return Cause.INFINITE_MAPPING;
        }
        if (sender == first.opener) {
            return !sender.spoke && seen.isMalformed() ? Cause.MALFORMED_OPTION : null;
        }
        // RFC 8684, section 3.7. Later segments may lack an option, as the pieces of an offloaded one can.
        boolean data = seen.segment.payloadBytes() > 0 || seen.segment.ack() != first.synSeq + 1;
        return first.peer.sentSyn && data && !sender.mayHaveSpokenMptcp && !seen.optionsCut && !seen.options.hasMptcp()
                ? Cause.DATA_WITHOUT_OPTION : null;
    }

    /** The first reason that applies, from the surest to the vaguest. */
    Cause diagnosis() {
        if (workingJoins > 0) {
            return Cause.MULTIPATH;
        } else if (lateFallback != null) {
            return Cause.FELL_BACK;
        } else if (!refusals.isEmpty()) {
            return Cause.JOINS_REFUSED;
        } else if (optionsCut) {
            return Cause.OPTIONS_CUT_OFF;
        } else if (!first.established || subflows.size() > 1) {
            return Cause.HANDSHAKE_INCOMPLETE;
        } else if (joinsDenied && addresses.keySet().stream().noneMatch(Map.Entry::getKey)) {
            return Cause.JOINS_DENIED;
        } else if (record.maxSubflows().orElse(0) == 1) {
            return Cause.LIMIT_OF_ONE;
        } else if (askedForMore) {
            return Cause.COMMAND_IGNORED;
        }
        return addresses.isEmpty() ? Cause.NO_JOIN_ATTEMPTED : Cause.ADDRESS_UNUSED;
    }
}
