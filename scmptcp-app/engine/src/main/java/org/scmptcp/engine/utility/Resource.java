package org.scmptcp.engine.utility;

import java.util.ArrayList;
import java.util.List;

/** What subflows compete for: one direction of a link, or the limit that its hosts set on one subflow. */
final class Resource {
    final double capacityBps;
    final List<Share> shares = new ArrayList<>(4);
    /** Its place in {@link MaxMinSharing}'s list, while it has shares. */
    int index;
    /** What the shares leave of the capacity, and how many of them may still rise. {@link MaxMinSharing} sets both. */
    double leftBps;
    int rising;
    /** The rate at which the rising shares would fill it, and whether they all can reach that. */
    double levelBps;
    boolean fills;
    /** The rate of shares that are looking for a new path, and do not compete with themselves. */
    double leavingBps;
    /** What was unused in the last sharing that was kept, and the price of more. */
    private double spareBps;
    private double price;
    /** The TCP flows here that are not in the model. They give way like the others, but take no more than they have. */
    private final int bystanders;
    private final double bystandersBps;

    Resource(double capacityBps, int bystanders, double bystandersBps) {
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
        for (Share share : shares) {
            share.keptBps = share.bps;
            share.user.keptBps = share.user.bps;
            sum += 1 / share.user.bps;
        }
        spareBps = Math.max(0, (shares.isEmpty() ? capacityBps : leftBps) - bystandersBps);
        price = sum == 0 ? 1 / capacityBps : sum / (shares.size() + bystanders);
    }

    /** The utility lost, for each of the bits per second that a newcomer wants, by those who are here. */
    double price(double wantedBps) {
        if (shares.isEmpty()) {
            keep();
        }
        return price * Math.max(0, 1 - (spareBps + leavingBps) / wantedBps);
    }
}
