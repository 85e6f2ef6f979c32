package org.scmptcp.app;

import com.google.common.collect.Iterables;
import java.util.Optional;
import java.util.stream.Stream;
import org.scmptcp.app.pipeline.FlowRules;
import org.scmptcp.app.pipeline.StandingRules;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Settings;

/** One term of office: a fresh engine, and all that wires it to ONOS. */
final class Term {
    private static final long SYNC_MS = 1000;

    /** What becomes of the rules. */
    enum Ending {
        /** All stay, for a successor. */
        HAND_OVER,
        /** The last node shuts down. All stay, but ONOS's settings are put back. */
        PAUSE,
        /** The application is deactivated. Only those that forward and flood stay. */
        WITHDRAW
    }

    final Mandate mandate;
    final EngineLoop loop;
    final Desk desk;
    final IntentInstaller installer;
    final FilterKeeper filters;
    final LinkProber prober;
    final PipelineKeeper pipeline;
    final StandingRules standingRules;
    final NetworkWatcher network;
    final Takeover takeover;
    final Strays strays;
    final Orders orders;
    final Plans plans;
    final TermService service;

    private final Member member;
    private final OnosDataplane dataplane;
    /** For what may block, and so must stay off the engine's thread. */
    private final Chores chores;

    Term(Member member, Mandate mandate) {
        this.member = member;
        this.mandate = mandate;
        Onos onos = member.onos;
        FlowRules rules = new FlowRules(member.appId, member.isClustered() ? mandate.term : 0);
        Memory memory = new Memory(member.records.of(mandate));
        loop = new EngineLoop(new Engine(member.id.id(), memory.store()), mandate::await, member.faults);
        desk = new Desk(loop, onos.devices);
        installer = new IntentInstaller(member.appId, rules, onos.intents, onos.flowRules, onos.devices, loop);
        filters = new FilterKeeper(memory.records(), loop);
        prober = new LinkProber(member.relay::send, filters);
        pipeline = new PipelineKeeper(member, mandate, loop, memory.alphabets(), filters, prober);
        standingRules = pipeline.rules;
        dataplane = new OnosDataplane(member.relay::send, installer, standingRules, memory);
        network = new NetworkWatcher(onos.devices, onos.links, onos.hosts, onos.configs, memory.records(), loop);
        takeover = new Takeover(memory, onos.hosts, onos.components, loop);
        strays = new Strays(member.appId, onos.flowRules, member.liaison::intents, installer, loop);
        orders = new Orders(desk, new OrderFile(member.ordersPath, member.guard(mandate)), standingRules::pending);
        plans = new Plans(desk, new PlanFile(member.planPath, member.guard(mandate)),
                new KnownNetwork(onos.devices, onos.links));
        chores = new Chores("chores", 2, member.faults);
        service = new TermService(member, this);
    }

    void start() {
        loop.start(dataplane);
        // The mode, drains, plan and filters come before the network, so that no rule is ever made without them.
        // After a cluster's first term, a mode in its store is newer than that in this node's file.
        // A file that cannot be read may have said "observe", unless the cluster has been running without that.
        boolean first = !member.isClustered() || mandate.term <= 1;
        boolean wasObserving = orders.load().orElse(first) && (first || !member.settings.isStored(Settings.MODE));
        member.settings.steer(Optional.of(loop));
        member.settings.start(member.properties, wasObserving);
        plans.start();
        member.planConfigs.serve(Optional.of(plans));
        filters.start();
        member.foreignRules.filters().forEach(filters::setRules);
        takeover.start(installer.start(), Iterables.isEmpty(member.onos.flowRules.getFlowEntriesById(member.appId)));
        network.start(takeover::remembers);
        pipeline.start();
        every(orders::sync);
        every(() -> takeover.check(standingRules::pending));
        every(network::review);
        every(plans::recheck);
        every(() -> {
            if (member.isClustered()) {
                strays.check();
            }
        });
        loop.every(SYNC_MS, () -> loop.handle(Plans::readClock));
    }

    /** A step that fails, as that of a part which never started may, does not keep the others from ending. */
    void stop(Ending ending) {
        Stream.<Runnable>of(() -> member.planConfigs.serve(Optional.empty()), chores::stop, network::stop, loop::stop,
                () -> member.settings.steer(Optional.empty()), pipeline::stop, installer::stop,
                ending == Ending.HAND_OVER ? takeover::handOver : takeover::stop).forEach(member.faults::guarded);
        if (ending == Ending.WITHDRAW) {
            clearUp();
        }
    }

    /** Withdraws the rules for a deactivation. A term that never starts can do so for a leader that is gone. */
    void clearUp() {
        Stream.<Runnable>of(pipeline::withdraw, installer::clear).forEach(member.faults::guarded);
    }

    private void every(Runnable chore) {
        chores.every(SYNC_MS, () -> {
            try {
                if (mandate.isValid()) {
                    chore.run();
                }
            } catch (IllegalStateException e) {
                // An engine does not answer once its mandate has lapsed, and that is no fault.
                if (mandate.isValid()) {
                    throw e;
                }
            }
        });
    }
}
