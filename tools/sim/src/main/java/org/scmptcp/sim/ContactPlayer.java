package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.topology.Link;

/** Brings links and antennas up and down at the times of their contacts, and makes the plan that says so. */
final class ContactPlayer {
    final Map<String, Host> sites = new HashMap<>();
    /** The contacts that have ended so far, between switches and at sites. */
    int linkHandovers;
    int accessHandovers;

    private final Simulation simulation;
    private final Timeline time;
    private final Network network;
    private final double durationS;
    private final List<Contact> planned = new ArrayList<>();

    ContactPlayer(Simulation simulation, Job.Scenario scenario) {
        this.simulation = simulation;
        time = simulation.time;
        network = simulation.network;
        durationS = scenario.durationS;
        Map<SimPort, List<Job.Contact>> byLink = new LinkedHashMap<>();
        scenario.contacts.forEach(contact ->
                byLink.computeIfAbsent(network.simPort(contact.a, contact.b), key -> new ArrayList<>()).add(contact));
        byLink.forEach(this::addLink);
        for (Job.Site site : scenario.sites) {
            Host host = new Host(true);
            sites.put(site.name, host);
            site.antennas.forEach(windows -> addAntenna(site, host, windows));
        }
    }

    /** On the engine's clock. It covers the warm-up, as do the contacts that are open when the run starts. */
    ContactPlan plan() {
        return ContactPlan.of(0, clockMs(durationS), planned);
    }

    private long clockMs(double timeS) {
        return timeS == 0 ? 0 : time.clockMs(Math.round(timeS * 1e3) * 1000);
    }

    private boolean isHandover(double toS) {
        return clockMs(toS) < clockMs(durationS);
    }

    private static Contact.Builder withFigures(Contact contact, SimPort simPort, Rates rates, double delayMs) {
        return contact.withBps(simPort.owner.id, rates.outMbps * 1e6, rates.inMbps * 1e6).toBuilder().delayMs(delayMs);
    }

    private void addLink(SimPort simPort, List<Job.Contact> contacts) {
        simPort.setResting(contacts.get(0).fromS > 0);
        for (int i = 0; i < contacts.size(); i++) {
            Job.Contact contact = contacts.get(i);
            Rates rates = contact.rates();
            planned.add(withFigures(Contact.between(Link.of(simPort.port, simPort.peer.port), clockMs(contact.fromS),
                    clockMs(contact.toS)), simPort, rates, contact.delayMs).build());
            if (contact.fromS == 0) {
                simPort.setFigures(rates, contact.delayMs);
            } else {
                time.at(Timeline.seconds(contact.fromS), () -> begin(simPort, rates, contact.delayMs));
            }
            if (isHandover(contact.toS) && (i + 1 == contacts.size() || contacts.get(i + 1).fromS > contact.toS)) {
                simPort.trackUsers();
                time.at(Timeline.seconds(contact.toS), () -> {
                    linkHandovers++;
                    end(simPort);
                });
            }
        }
    }

    /** The antenna has a port of its own at each switch that it meets. */
    private void addAntenna(Job.Site site, Host host, List<Job.Window> windows) {
        Nic nic = network.addNic(simulation.sockets::deliver);
        host.nics.add(nic);
        Map<String, SimPort> simPorts = new HashMap<>();
        Rates rates = site.rates();
        for (int i = 0; i < windows.size(); i++) {
            Job.Window window = windows.get(i);
            SimPort simPort =
                    simPorts.computeIfAbsent(window.switchName, name -> network.addHostSimPort(name, rates, nic));
            planned.add(withFigures(Contact.access(nic.hostKey(), simPort.owner.id, clockMs(window.fromS),
                    clockMs(window.toS)), simPort, rates, window.delayMs).terminal(site.name).build());
            if (window.fromS == 0) {
                simPort.setFigures(rates, window.delayMs);
                nic.plugInto(simPort);
            } else {
                time.at(Timeline.seconds(window.fromS), () -> gainCarrier(host, simPort, rates, window.delayMs));
            }
            Job.Window next = i + 1 < windows.size() ? windows.get(i + 1) : null;
            if (isHandover(window.toS)
                    && (next == null || next.fromS > window.toS || !next.switchName.equals(window.switchName))) {
                simPort.trackUsers();
                time.at(Timeline.seconds(window.toS), () -> loseCarrier(host, simPort));
            }
        }
    }

    private void gainCarrier(Host host, SimPort simPort, Rates rates, double delayMs) {
        Nic nic = simPort.nic;
        nic.simPort = simPort;
        if (begin(simPort, rates, delayMs)) {
            int contact = nic.contactsEnded;
            simulation.controller.hostCame(nic);
            time.after(simulation.controller.resolutionUs(simPort), () -> {
                if (nic.contactsEnded == contact) {
                    host.setUsable(nic, true);
                }
            });
        }
    }

    private void loseCarrier(Host host, SimPort simPort) {
        accessHandovers++;
        simPort.nic.contactsEnded++;
        end(simPort);
        simulation.controller.hostWent(simPort.nic);
        host.setUsable(simPort.nic, false);
    }

    /** Tells whether the link came up, and did not only change its figures. */
    private boolean begin(SimPort simPort, Rates rates, double delayMs) {
        boolean rested = simPort.out.resting;
        simPort.setFigures(rates, delayMs);
        simPort.setResting(false);
        if (rested) {
            simulation.traffic.looseWaysChanged();
            simulation.controller.linksChanged();
        } else {
            simulation.traffic.ratesChanged();
        }
        return rested;
    }

    private void end(SimPort simPort) {
        Set<Subflow> cut = new LinkedHashSet<>(simPort.out.users);
        cut.addAll(simPort.in.users);
        simPort.setResting(true);
        for (Subflow subflow : cut) {
            subflow.transfer.subflowsCut++;
            simulation.traffic.retrace(subflow);
        }
        simulation.traffic.looseWaysChanged();
        simulation.controller.linksChanged();
    }
}
