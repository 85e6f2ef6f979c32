package org.scmptcp.sim;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Settings;

/** A lattice of 25 Mbit/s links, with ideal TCP. A test adds traffic, steps through the run and interferes. */
final class Stage {
    static final double LINK_MBPS = 25;
    private static final double FOR_EVER_S = 1e6;

    final Job job = new Job();
    private Simulation simulation;

    Stage(int rows, int cols, String policy) {
        job.pollMs = 1000;
        job.ideal = true;
        job.settings.put("policy", policy);
        job.scenario.accessDelayMs = 1;
        job.scenario.maxSubflows = 5;
        for (int number = 1; number <= rows * cols; number++) {
            job.scenario.switches.add(Integer.toString(number));
            if (number % cols != 0) {
                link(number, number + 1);
            }
            if (number + cols <= rows * cols) {
                link(number, number + cols);
            }
        }
    }

    private void link(int a, int b) {
        Job.Link link = new Job.Link();
        link.a = Integer.toString(a);
        link.b = Integer.toString(b);
        link.mbps = LINK_MBPS;
        link.delayMs = 10;
        job.scenario.links.add(link);
    }

    /** Each end is the switches of its interfaces, with spaces between them. */
    Job.Connection connect(String from, String to, double accessMbps) {
        Job.Connection plan = new Job.Connection();
        plan.sender = List.of(from.split(" "));
        plan.receiver = List.of(to.split(" "));
        plan.accessMbps = accessMbps;
        plan.stopS = FOR_EVER_S;
        job.scenario.connections.add(plan);
        return plan;
    }

    Job.Udp udp(String from, String to, double mbps) {
        Job.Udp plan = new Job.Udp();
        plan.sender = from;
        plan.receiver = to;
        plan.mbps = mbps;
        plan.stopS = FOR_EVER_S;
        job.scenario.udpFlows.add(plan);
        return plan;
    }

    /** The first call ends the setting up. */
    Simulation runUntil(double seconds) {
        if (simulation == null) {
            simulation = new Simulation(job, job.engineSettings());
        }
        simulation.time.runUntil(Timeline.seconds(seconds));
        return simulation;
    }

    SimConnection transfer() {
        return simulation.transfers.get(0);
    }

    /** Of the first connection, as are its rate and paths. */
    List<Subflow> subflows() {
        return transfer().established().collect(toList());
    }

    double mbps() {
        return transfer().delivery.bytes.bps() / 1e6;
    }

    List<String> paths() {
        return Lists.transform(subflows(), subflow -> String.join("-", subflow.forth.switches));
    }

    Engine engine() {
        return simulation.controller.engine;
    }

    long actions() {
        return simulation.controller.actions();
    }

    void setPolicy(String policy) {
        simulation.controller.tell(
                nowMs -> engine().settingsChanged(nowMs, engine().settings().with(Settings.POLICY, policy)));
    }

    /** Puts a subflow on a path, as an operator would. The next two are also an operator's commands. */
    void force(int index, String path) {
        List<String> ids = Lists.transform(List.of(path.split("-")), name -> simulation.network.named(name).id);
        if (!paths().get(index).equals(path)) {
            simulation.controller.tell(nowMs -> engine().reroute(nowMs, connectionId(), port(index), ids));
        }
    }

    void open(int index, Optional<Integer> addressId) {
        simulation.controller.tell(nowMs -> engine().open(nowMs, connectionId(), port(index), 1, addressId, false));
    }

    void close(int index) {
        simulation.controller.tell(nowMs -> engine().close(nowMs, connectionId(), port(index)));
    }

    private String connectionId() {
        return simulation.controller.store.withTuple(subflows().get(0).tuple).get(0).id();
    }

    private int port(int index) {
        return subflows().get(index).tuple.srcPort();
    }
}
