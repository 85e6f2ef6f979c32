package org.scmptcp.sim;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.scmptcp.engine.settings.Settings;

/** A scenario, set up and ready to be played by running its {@link #time}. */
final class Simulation {
    final Job job;
    final Timeline time;
    final Network network;
    final Tables tables;
    final Traffic traffic;
    final Controller controller;
    final Sockets sockets;
    final ContactPlayer schedule;
    final List<SimConnection> transfers = new ArrayList<>();
    final List<UdpFlow> udpFlows = new ArrayList<>();

    private final Map<String, Host> sharedHosts = new HashMap<>();

    Simulation(Job job, Settings settings) {
        this.job = job;
        Job.Scenario scenario = job.scenario;
        Random random = new Random(job.seed);
        time = new Timeline(-Controller.warmUpUs(job));
        network = new Network(time, scenario);
        tables = new Tables(time, network);
        traffic = new Traffic(time, network, tables, job);
        controller = new Controller(time, network, tables, traffic, scenario.controlDelayMs);
        sockets = new Sockets(time);
        // UDP's hosts come first: the engine's plain rules are limited, and background traffic has no others.
        for (Job.Udp plan : scenario.udpFlows) {
            UdpFlow flow = new UdpFlow(time, network, plan);
            udpFlows.add(flow);
            time.at(Timeline.seconds(plan.startS), () -> traffic.add(flow));
            time.at(Timeline.seconds(plan.stopS), () -> traffic.remove(flow));
        }
        if (scenario.udpFlows.stream().anyMatch(plan -> plan.steerable)) {
            new UdpMeters(time, traffic.udpFlows(), controller::packetIn, job.seed);
        }
        schedule = new ContactPlayer(this, scenario);
        for (Job.Connection plan : scenario.connections) {
            Host client = host(plan.senderSite, plan.senderHost, plan.sender, plan.accessRates());
            Host server = host(plan.receiverSite, plan.receiverHost, plan.receiver, plan.accessRates());
            SimConnection transfer = new SimConnection(this, plan, client, server, random.nextLong());
            transfers.add(transfer);
            time.at(Timeline.seconds(plan.startS), transfer::start);
            time.at(Timeline.seconds(plan.stopS), transfer::stop);
        }
        for (Job.Failure failure : scenario.linkFailures) {
            time.at(Timeline.seconds(failure.downS), () -> setLink(failure.a, failure.b, false));
            if (failure.upS != null) {
                time.at(Timeline.seconds(failure.upS), () -> setLink(failure.a, failure.b, true));
            }
        }
        controller.tell(nowMs -> controller.engine.pluginsChanged(nowMs, job.catalog()));
        controller.start(settings, job.pollMs, random);
        controller.tell(nowMs ->
                controller.engine.classesChanged(nowMs, Lists.transform(scenario.classes, Job.Category::toClass)));
        if (job.plan) {
            controller.tell(nowMs -> controller.engine.planChanged(nowMs, Optional.of(schedule.plan())));
        }
    }

    private Host host(String site, String shared, List<String> switches, Rates rates) {
        if (site != null) {
            return schedule.sites.get(site);
        }
        return shared == null ? newHost(switches, rates)
                : sharedHosts.computeIfAbsent(shared, name -> newHost(switches, rates));
    }

    private Host newHost(List<String> switches, Rates rates) {
        Host host = new Host(false);
        switches.forEach(name -> host.nics.add(network.attach(name, rates, sockets::deliver)));
        return host;
    }

    void setLink(String a, String b, boolean up) {
        network.simPort(a, b).setFailed(!up);
        traffic.networkChanged();
        controller.linksChanged();
    }
}
