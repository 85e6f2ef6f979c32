package org.scmptcp.sim;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.utility.UtilityBound;

/**
 * A geometric mean of the bulk connections' rates that no routing exceeds in the last third of a scenario.
 *
 * <p>It is found on one network, in which each link has its mean capacity over that time. Whatever a run carries, its
 * means fit those capacities, so the bound holds while links fail and constellations move. It is then looser, since it
 * also allows a path over links that are never up together. UDP and flows with a size are left out, which loosens
 * it too.
 */
final class Bound {
    private final double fromS;
    private final double toS;
    private final double payloadShare;
    private final Map<String, Integer> switches = new HashMap<>();
    private final Map<String, Access> sites = new HashMap<>();
    private final Map<String, Access> sharedHosts = new HashMap<>();
    private final UtilityBound network;

    private Bound(Job.Scenario scenario, double payloadShare) {
        this.payloadShare = payloadShare;
        network = new UtilityBound(scenario.switches.size());
        toS = scenario.durationS;
        fromS = toS * 2 / 3;
        scenario.switches.forEach(name -> switches.put(name, switches.size()));
        addLinks(scenario);
        scenario.sites.forEach(this::addSite);
        scenario.connections.forEach(this::addDemand);
    }

    /** Rounded up to the places of the reported rates. It is 0 if a connection has no path, or none is measured. */
    static double geometricMeanMbps(Job job) {
        double framesMbps = new Bound(job.scenario, job.payloadShare).network.geometricMean();
        return Math.ceil(framesMbps * job.payloadShare * 1e3) / 1e3;
    }

    private void addLinks(Job.Scenario scenario) {
        ListMultimap<Set<String>, Job.Contact> contacts = ArrayListMultimap.create();
        scenario.contacts.forEach(contact -> contacts.put(Set.of(contact.a, contact.b), contact));
        ListMultimap<Set<String>, Job.Failure> failures = ArrayListMultimap.create();
        scenario.linkFailures.forEach(failure -> failures.put(Set.of(failure.a, failure.b), failure));
        for (Job.Link link : scenario.links) {
            Set<String> ends = Set.of(link.a, link.b);
            Rates mean = link.rates().times(contacts.containsKey(ends) ? 0 : shareUp(fromS, toS, failures.get(ends)));
            for (Job.Contact contact : contacts.get(ends)) {
                mean = mean.plus(contact.rates().times(shareUp(contact.fromS, contact.toS, failures.get(ends))));
            }
            if (mean.outMbps > 0) {
                network.addLink(switches.get(link.a), switches.get(link.b), mean.outMbps);
                network.addLink(switches.get(link.b), switches.get(link.a), mean.inMbps);
            }
        }
    }

    private void addSite(Job.Site site) {
        Access access = new Access();
        sites.put(site.name, access);
        site.antennas.stream().flatMap(List::stream)
                .forEach(window -> access.add(window.switchName, site.rates().times(share(window.fromS, window.toS))));
    }

    /** How much of the measured time lies between two moments. */
    private double share(double startS, double stopS) {
        return Math.max(0, Math.min(stopS, toS) - Math.max(startS, fromS)) / (toS - fromS);
    }

    private double shareUp(double startS, double stopS, List<Job.Failure> failures) {
        double up = share(startS, stopS);
        for (Job.Failure failure : failures) {
            up -= share(Math.max(startS, failure.downS), failure.upS == null ? stopS : Math.min(stopS, failure.upS));
        }
        return up;
    }

    private void addDemand(Job.Connection plan) {
        double active = share(plan.startS, plan.stopS);
        if (active > 0 && plan.sizeBytes == null) {
            network.addDemand(Ints.toArray(access(plan, plan.senderSite, plan.senderHost, plan.sender).entries),
                    Ints.toArray(access(plan, plan.receiverSite, plan.receiverHost, plan.receiver).exits), 1,
                    plan.demandMbps == null ? Double.POSITIVE_INFINITY : plan.demandMbps / payloadShare * active);
        }
    }

    private Access access(Job.Connection plan, String site, String shared, List<String> switchNames) {
        if (site != null) {
            return sites.get(site);
        }
        return shared == null ? newHost(switchNames, plan.accessRates().times(share(plan.startS, plan.stopS)))
                : sharedHosts.computeIfAbsent(shared, name -> newHost(switchNames, plan.accessRates()));
    }

    private Access newHost(List<String> switchNames, Rates rates) {
        Access own = new Access();
        switchNames.forEach(name -> own.add(name, rates));
        return own;
    }

    /** The links between one host and its switches. */
    private final class Access {
        final List<Integer> entries = new ArrayList<>();
        final List<Integer> exits = new ArrayList<>();

        void add(String switchName, Rates rates) {
            if (rates.outMbps > 0) {
                entries.add(network.addAccess(switches.get(switchName), rates.inMbps));
                exits.add(network.addAccess(switches.get(switchName), rates.outMbps));
            }
        }
    }
}
