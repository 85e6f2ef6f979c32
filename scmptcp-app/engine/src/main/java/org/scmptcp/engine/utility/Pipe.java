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
    /** The rate at which the rising strands would fill it, and whether they all can reach that. */
    double levelBps;
    boolean fills;
    /** The rate of strands that are looking for a new path, and do not compete with themselves. */
    double leavingBps;
    /** What was unused in the last sharing that was kept, and the price of more. */
    private double spareBps;
    private double price;
    /** The TCP flows here that are not in the model. They give way like the others, but take no more than they have. */
    private final int bystanders;
    private final double bystandersBps;

    Pipe(double capacityBps, int bystanders, double bystandersBps) {
        this.capacityBps = capacityBps;
        this.bystanders = bystandersBps > 0 ? bystanders : 0;
        this.bystandersBps = bystanders > 0 ? Math.min(capacityBps, bystandersBps) : 0;
    }

    void measure() {
        levelBps = bystanders == 0
                ? leftBps / rising : Math.max((leftBps - bystandersBps) / rising, leftBps / (rising + bystanders));
        fills = true;
    }

    /** The change in the bystanders' utility, which is 0 or less. */
    double bystandersUtility() {
        return bystanders > 0 && leftBps < bystandersBps ? bystanders * Math.log(leftBps / bystandersBps) : 0;
    }

    /** Keeps the outcome of a sharing for pricing, so that a trial which is taken back needs no second one. */
    void keep() {
        double sum = bystanders == 0 ? 0 : bystanders / (bystandersBps / bystanders);
        for (Strand strand : strands) {
            strand.keptBps = strand.bps;
            strand.user.keptBps = strand.user.bps;
            sum += 1 / strand.user.bps;
        }
        spareBps = Math.max(0, (strands.isEmpty() ? capacityBps : leftBps) - bystandersBps);
        price = sum == 0 ? 1 / capacityBps : sum / (strands.size() + bystanders);
    }

    /** The utility lost, for each of the bits per second that a newcomer wants, by those who are here. */
    double price(double wantedBps) {
        if (strands.isEmpty()) {
            keep();
        }
        return price * Math.max(0, 1 - (spareBps + leavingBps) / wantedBps);
    }
}
