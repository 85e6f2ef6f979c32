package org.scmptcp.engine.utility;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;

/** Predicts the rates of shares, on the assumption that TCP shares each link max-min fairly between its flows. */
final class MaxMinSharing {
    private final List<Resource> used = new ArrayList<>();
    private final List<Share.User> users = new ArrayList<>();
    private final List<Share> shares = new ArrayList<>();
    private long steps;

    Share.User addUser() {
        users.add(new Share.User());
        return Iterables.getLast(users);
    }

    void add(Share share) {
        shares.add(share);
        for (Resource resource : share.resources) {
            if (resource.shares.isEmpty()) {
                resource.index = used.size();
                used.add(resource);
            }
            resource.shares.add(share);
        }
    }

    void remove(Share share) {
        shares.remove(share);
        for (Resource resource : share.resources) {
            resource.shares.remove(share);
            if (resource.shares.isEmpty()) {
                Resource last = Iterables.getLast(used);
                last.index = resource.index;
                used.set(last.index, last);
                used.remove(used.size() - 1);
            }
        }
    }

    /** How often a share has been looked at in a resource, in all. */
    long steps() {
        return steps;
    }

    /**
     * Raises all rates together, stops those in each resource that fills, and returns the sum of the users' logarithms.
     * A round fills every resource that none of its shares has a tighter one than, so a few rounds usually do.
     */
    double share() {
        users.forEach(user -> user.bps = 0);
        Resource[] resources = used.toArray(new Resource[0]);
        Share[] rising = shares.toArray(new Share[0]);
        for (Resource resource : resources) {
            resource.leftBps = resource.capacityBps;
            resource.rising = resource.shares.size();
        }
        for (int open = resources.length, count = rising.length; count > 0;) {
            open = measure(resources, open);
            for (int i = 0; i < count; i++) {
                limit(rising[i]);
            }
            count = stop(rising, count);
        }
        double utility = 0;
        for (Share.User user : users) {
            utility += user.bps > 0 ? Math.log(user.bps) : 0;
        }
        for (Resource resource : used) {
            utility += resource.bystandersUtility();
        }
        return utility;
    }

    /** Keeps the last sharing's rates and prices, which those of later trials do not replace. */
    void keep() {
        used.forEach(Resource::keep);
    }

    /** Finds the level of each resource that has rising shares, moves those resources to the front, and counts them. */
    private static int measure(Resource[] resources, int count) {
        int open = 0;
        for (int i = 0; i < count; i++) {
            if (resources[i].rising > 0) {
                resources[i].measure();
                resources[open++] = resources[i];
            }
        }
        return open;
    }

    private void limit(Share share) {
        Resource tightest = share.resources[0];
        for (Resource resource : share.resources) {
            tightest = resource.levelBps < tightest.levelBps ? resource : tightest;
        }
        for (Resource resource : share.resources) {
            resource.fills &= resource.levelBps == tightest.levelBps;
        }
        share.tightest = tightest;
        steps += share.resources.length;
    }

    /** Stops the shares whose tightest resource fills, moves the others to the front, and counts those. */
    private static int stop(Share[] shares, int count) {
        int rising = 0;
        for (int i = 0; i < count; i++) {
            Share share = shares[i];
            if (share.tightest.fills) {
                share.bps = share.tightest.levelBps;
                share.user.bps += share.bps;
                for (Resource resource : share.resources) {
                    resource.leftBps -= share.bps;
                    resource.rising--;
                }
            } else {
                shares[rising++] = share;
            }
        }
        return rising;
    }
}
