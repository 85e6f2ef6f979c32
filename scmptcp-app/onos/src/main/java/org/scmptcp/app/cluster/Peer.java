package org.scmptcp.app.cluster;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ComparisonChain;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.scmptcp.api.NodeInfo;
import org.scmptcp.api.Warning;

/** What the nodes ask of each other to stay in step. */
public interface Peer {
    /** Tells the leader how a follower stands, and returns the leader's {@link #editions}. Any other refuses. */
    Map<String, Edition> greet(NodeInfo node, List<Warning> problems, Map<String, Edition> editions);

    /** Of the {@link ReplicatedFiles}, by name. */
    Map<String, Edition> editions();

    /** Writes one of those files with its edition. */
    void copy(String name, OutputStream out) throws IOException;

    /** Fetches the files of which a node has later editions, and returns once they are stored. */
    void catchUp(String node);

    /** The keys of the application's intents that this node knows of. */
    List<String> intentKeys();

    /** Orders the states of a file: by the term that wrote it, and then by that term's counts of changes. */
    @AutoValue
    abstract class Edition {
        static final Edition NONE = of(0, 0, 0);

        /** When the term began, since 1970. */
        abstract long epochMs();

        /** Of an operator's orders. */
        abstract long count();

        /** Of the changes since that nobody ordered. They must not make an old file outrank later orders. */
        abstract long upkeep();

        boolean isAfter(Edition other) {
            return ComparisonChain.start().compare(epochMs(), other.epochMs()).compare(count(), other.count())
                    .compare(upkeep(), other.upkeep()).result() > 0;
        }

        /** It is later than this one even if the clock has gone back. */
        Edition next(LeaderLease lease, boolean byOperator) {
            if (!byOperator) {
                return of(epochMs(), count(), upkeep() + 1);
            }
            return lease.beganAtMs > epochMs() ? of(lease.beganAtMs, 0, 0) : of(epochMs(), count() + 1, 0);
        }

        static Edition of(long epochMs, long count, long upkeep) {
            return new AutoValue_Peer_Edition(epochMs, count, upkeep);
        }
    }
}
