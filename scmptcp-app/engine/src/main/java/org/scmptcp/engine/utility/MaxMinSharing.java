package org.scmptcp.engine.utility;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.scmptcp.engine.load.LinkLoad;
import org.scmptcp.engine.topology.MinHeap;
import org.scmptcp.engine.util.Agenda;

/**
 * Predicts the candidates' rates, on the assumption that TCP shares each link max-min fairly between its flows, once
 * those that do not yield have been served.
 */
final class MaxMinSharing {
    private static final double RISING = -1;
    private static final double ROUNDING = 1 + 1e-12;
    private static final int STEPS_PER_ENTRY = 8;

    /** These hold once the agenda has come to the end of a sharing. The score is the utility less all costs. */
    final double[] loadBps;
    double score;

    private final NetworkModel model;
    private final Agenda agenda;
    private final double[] unyieldingBps;
    private final double[] leftBps;
    private final int[] rising;
    /** The shares on all resources, as their places in the list. A resource's lie between its start and the next's. */
    private final int[] start;
    private int[] users = {};
    private final List<Candidate> shares = new ArrayList<>();
    /** By the level at which they stop a share: resources, and after their numbers those of shares with a limit. */
    private final MinHeap stops = new MinHeap();

    MaxMinSharing(NetworkModel model) {
        this.model = model;
        agenda = model.agenda;
        int count = model.capacityBps.length;
        loadBps = new double[count];
        unyieldingBps = new double[count];
        leftBps = new double[count];
        rising = new int[count];
        start = new int[count + 1];
    }

    /** Puts a sharing on the agenda. */
    void share() {
        List<Arrangement> arrangements = model.arrangements;
        agenda.then(() -> {
            shares.clear();
            Arrays.fill(loadBps, 0);
            Arrays.fill(unyieldingBps, 0);
            Arrays.fill(rising, 0);
            score = 0;
        });
        agenda.forEach(arrangements.size(), i -> arrangements.get(i).candidates.forEach(this::enter));
        agenda.then(() -> {
            open();
            agenda.forEach(shares.size(), this::list);
        });
        agenda.repeat(this::stopNext);
        agenda.forEach(arrangements.size(), i -> {
            Arrangement each = arrangements.get(i);
            score += each.weight * Math.log(each.bps()) - each.cost(each.candidates, loadBps);
            agenda.spend(STEPS_PER_ENTRY * each.candidates.size());
        });
    }

    private void enter(Candidate share) {
        shares.add(share);
        boolean yields = !share.lane.like.unyielding();
        for (int resource : share.resources) {
            if (yields) {
                rising[resource]++;
            } else {
                unyieldingBps[resource] += share.limitBps;
            }
        }
        agenda.spend(share.resources.length / 2);
    }

    /** Each resource's start is for now its end, and comes down as its shares are listed. */
    private void open() {
        int total = 0;
        for (int resource = 0; resource < rising.length; resource++) {
            total += rising[resource];
            start[resource] = total;
            double capacityBps = model.capacityBps[resource];
            leftBps[resource] =
                    Math.max(capacityBps - unyieldingBps[resource], capacityBps * LinkLoad.MIN_OPEN_SHARE);
            if (rising[resource] > 0) {
                stops.add(resource, leftBps[resource] / rising[resource]);
            }
        }
        start[rising.length] = total;
        users = users.length < total ? new int[total + total / 4] : users;
        agenda.spend(2L * rising.length);
    }

    private void list(int place) {
        Candidate share = shares.get(place);
        if (share.lane.like.unyielding()) {
            double passing = 1;
            for (int resource : share.resources) {
                passing = Math.min(passing, model.capacityBps[resource] / unyieldingBps[resource]);
            }
            share.bps = share.limitBps * passing;
            for (int resource : share.resources) {
                loadBps[resource] += share.bps;
            }
        } else {
            share.bps = RISING;
            for (int resource : share.resources) {
                users[--start[resource]] = place;
            }
            if (Double.isFinite(share.limitBps)) {
                stops.add(rising.length + place, share.limitBps);
            }
        }
        agenda.spend(share.resources.length / 2);
    }

    /** A resource's level only rises as shares stop elsewhere, so its entry in the heap is never too late. */
    private boolean stopNext() {
        if (stops.isEmpty()) {
            return false;
        }
        double dueBps = stops.leastKey();
        int next = stops.removeLeast();
        agenda.spend(STEPS_PER_ENTRY);
        if (next >= rising.length) {
            stop(shares.get(next - rising.length), dueBps);
        } else if (rising[next] > 0) {
            double levelBps = leftBps[next] / rising[next];
            if (levelBps > dueBps * ROUNDING) {
                stops.add(next, levelBps);
            } else {
                for (int i = start[next]; i < start[next + 1]; i++) {
                    stop(shares.get(users[i]), levelBps);
                }
            }
        }
        return true;
    }

    private void stop(Candidate share, double bps) {
        if (share.bps == RISING) {
            share.bps = bps;
            for (int resource : share.resources) {
                leftBps[resource] -= bps;
                loadBps[resource] += bps;
                rising[resource]--;
            }
            agenda.spend(share.resources.length);
        }
    }
}
