package org.scmptcp.engine.utility;

import java.util.ArrayList;
import java.util.List;

/** Something that strands share: one direction of a link, or the limit that its hosts set on one subflow. */
final class Pipe {
    final double capacityBps;
    final List<Strand> strands = new ArrayList<>(4);
    /** Its place in {@link Sharing}'s list, while it has strands. */
    int index;
    /** What the strands leave of the capacity, and how many of them may still rise. {@link Sharing} sets both. */
    double leftBps;
    int rising;
    /** The TCP flows here that are not in the model. They give way like the others, but take no more than they have. */
    private final int bystanders;
    private final double bystandersBps;

    Pipe(double capacityBps, int bystanders, double bystandersBps) {
        this.capacityBps = capacityBps;
        this.bystanders = bystandersBps > 0 ? bystanders : 0;
        this.bystandersBps = bystanders > 0 ? Math.min(capacityBps, bystandersBps) : 0;
    }

    /** The rate at which the rising strands would fill it. */
    double levelBps() {
        return Math.max((leftBps - bystandersBps) / rising, leftBps / (rising + bystanders));
    }

    double spareBps() {
        return Math.max(0, (strands.isEmpty() ? capacityBps : leftBps) - bystandersBps);
    }

    /** The change in the bystanders' utility, which is 0 or less. */
    double bystandersUtility() {
        return bystanders > 0 && leftBps < bystandersBps ? bystanders * Math.log(leftBps / bystandersBps) : 0;
    }

    /** The utility lost for each bit per second that a newcomer takes from those who are here. */
    double price() {
        double sum = bystanders == 0 ? 0 : bystanders * bystanders / bystandersBps;
        for (Strand strand : strands) {
            sum += 1 / strand.user.bps;
        }
        return sum == 0 ? 1 / capacityBps : sum / (strands.size() + bystanders);
    }
}
