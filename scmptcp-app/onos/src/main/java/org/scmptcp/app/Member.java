package org.scmptcp.app;

import com.google.common.util.concurrent.Uninterruptibles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.onosproject.cluster.NodeId;
import org.onosproject.core.ApplicationId;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.pipeline.OvsDriver;
import org.scmptcp.app.pipeline.PartingRules;
import org.scmptcp.engine.settings.Settings;

/** The application on one node: the parts that it has whether or not it leads. A leader also has a {@link Term}. */
final class Member implements Seat {
    private static final long LEADER_WAIT_MS = 5000;
    private static final long LEADER_POLL_MS = 20;
    private static final long REVIEW_MS = 1000;

    final Onos onos;
    final NodeId id;
    final ApplicationId appId;
    final Path ordersPath;
    final Path planPath;
    final Faults faults = new Faults();
    final long startedAtMs = EngineLoop.nowMs();
    final Office office;
    final Election election;
    final SharedFiles files;
    final SharedRecords records;
    final Relay relay;
    final Roster roster;
    final Liaison liaison;
    final SflowCollector sflow;
    final SettingsBinder settings;
    final ForeignRules foreignRules;
    final PacketTap tap;
    final OvsDriver driver;
    final PartingRules parting;
    final PlanConfigs planConfigs;
    final ServiceFront front;
    /** The settings as OSGi last handed them over. */
    volatile Map<String, Object> properties;

    private final RecordFile recordFile;
    private final CounterWatch counterWatch;
    private final AclGuard aclGuard;
    private final Chores chores = new Chores("config", 1, faults);
    private final Chores switchChores = new Chores("switches", 1, faults);
    /** Set when the application is being deactivated, and not when the node merely shuts down. */
    private final AtomicBoolean withdrawing = new AtomicBoolean();
    private volatile boolean running;
    private boolean tapping;

    /** The folder is that of the files. */
    Member(Onos onos, Path folder, Map<String, Object> properties) {
        this.onos = onos;
        this.properties = properties;
        id = onos.cluster.getLocalNode().id();
        appId = onos.core.registerApplication(ScmptcpService.APP_NAME);
        ordersPath = folder.resolve(OrderFile.DEFAULT.getFileName());
        planPath = folder.resolve(PlanFile.DEFAULT.getFileName());
        office = new Office(this::mandate, this::prepare, mandate -> new Term(this, mandate), faults);
        election = new Election(onos, faults, office::settleSoon);
        files = new SharedFiles(List.of(ordersPath, planPath), office::resign);
        relay = new Relay(this);
        roster = new Roster(relay::info, EngineLoop::nowMs);
        liaison = new Liaison(this);
        sflow = new SflowCollector(new SflowSwitches(onos.devices, onos.configs, onos.configRegistry), this,
                relay::datagram, faults, onos.cluster.getLocalNode().ip().toInetAddress());
        settings = new SettingsBinder(onos.components, ScmptcpManager.class.getName(), this::moveSflow);
        foreignRules = new ForeignRules(onos, appId, this::mode, switchChores, relay::filtered);
        tap = new PacketTap(onos.packets, new LabelScreen(onos.hosts, foreignRules, relay::packet, relay::probed),
                foreignRules::forwards, relay::packet);
        driver = new OvsDriver(onos.driverRegistry, onos.drivers, onos.devices);
        parting = new PartingRules(appId, onos.flowRules, onos.devices);
        planConfigs = new PlanConfigs(
                appId, onos.configs, onos.configRegistry, new KnownNetwork(onos.devices, onos.links), chores);
        front = new ServiceFront(this);
        counterWatch = new CounterWatch(onos, this::mode);
        aclGuard = new AclGuard(onos);
        // Last, since it has a thread that only the stop ends.
        recordFile = RecordFile.open(folder.resolve(RecordFile.DEFAULT.getFileName()));
        records = new SharedRecords(recordFile, onos.storage, onos.cluster, faults);
    }

    /** Returns with a leader to answer, unless a cluster has none for some seconds. */
    void start() {
        onos.components.registerProperties(ScmptcpManager.class);
        // ONOS keeps a hook until the next deactivation, so this one holds on to nothing else.
        AtomicBoolean flag = withdrawing;
        onos.applications.registerDeactivateHook(appId, () -> flag.set(true));
        // Before the election, by which a leader knows that this node has it.
        driver.start();
        aclGuard.start();
        planConfigs.start();
        relay.start();
        front.start();
        liaison.start();
        election.start();
        office.settle();
        running = true;
        settings.apply(properties);
        followMode();
        foreignRules.start();
        counterWatch.start();
        switchChores.every(REVIEW_MS, foreignRules::review);
        switchChores.every(REVIEW_MS, () -> relay.repeatFilters(foreignRules::filters));
        switchChores.every(REVIEW_MS, counterWatch::review);
        switchChores.every(REVIEW_MS, aclGuard::review);
        sflow.start(settings.current().get(Settings.SFLOW_ADDRESS));
        long untilMs = EngineLoop.nowMs() + LEADER_WAIT_MS;
        while (office.serving().isEmpty() && liaison.leader().isEmpty() && EngineLoop.nowMs() < untilMs) {
            Uninterruptibles.sleepUninterruptibly(LEADER_POLL_MS, TimeUnit.MILLISECONDS);
        }
    }

    void modified(Map<String, Object> changed) {
        properties = changed;
        settings.apply(changed);
        followMode();
        office.serving().ifPresent(term -> term.orders.sync());
    }

    /** A step that fails, as that of a part which never started may, does not keep the others from ending. */
    void stop() {
        running = false;
        Stream.<Runnable>of(office::close, foreignRules::stop, counterWatch::stop, switchChores::stop,
                planConfigs::stop, chores::stop, sflow::stop, this::leave,
                this::followMode, election::stop, front::stop, liaison::stop, relay::stop, records::stop,
                recordFile::close, aclGuard::stop, this::stopDriver,
                () -> onos.components.unregisterProperties(ScmptcpManager.class, false)).forEach(faults::guarded);
    }

    private void leave() {
        if (!withdrawing.get()) {
            office.stop(election.candidates().size() > 1 ? Term.Ending.HAND_OVER : Term.Ending.PAUSE);
        } else if (!office.stop(Term.Ending.WITHDRAW)) {
            // The leader clears up, but it may just have died.
            if (election.leader().filter(leader -> !leader.equals(id) && liaison.answers(leader)).isEmpty()) {
                new Term(this, Mandate.revoked()).clearUp();
            }
        }
    }

    private void stopDriver() {
        driver.stop();
        if (withdrawing.get() && parting.awaitDriverUnused()) {
            driver.unregister();
        }
    }

    /** Throws {@link IllegalStateException} unless this node leads. */
    Term term() {
        return office.serving().orElseThrow(() -> new IllegalStateException(election.isClustered()
                ? "scMPTCP has no leader yet; try again in a few seconds" : "scMPTCP is starting or has been stopped"));
    }

    @Override
    public Optional<EngineLoop> loop() {
        return office.serving().map(term -> term.loop);
    }

    @Override
    public boolean isClustered() {
        return election.isClustered();
    }

    /** What is amiss on this node, and would be so under any leader. */
    List<Warning> problems() {
        List<Warning> found = new ArrayList<>();
        sflow.warning().ifPresent(text -> found.add(WarningKind.SFLOW_OFF.warning(text)));
        files.problem().ifPresent(found::add);
        found.addAll(foreignRules.warnings());
        found.addAll(counterWatch.warnings());
        aclGuard.warning().ifPresent(found::add);
        if (office.serving().isEmpty()) {
            // A term reports it along with what it could not recover.
            new Memory(recordFile).warning().ifPresent(found::add);
        }
        return found;
    }

    /** Has a term's changes to the files made on every node. */
    WholeFile.Guard guard(Mandate mandate) {
        return (path, ordered, change) -> {
            files.change(mandate, isClustered(), path, ordered, change);
            liaison.spread();
        };
    }

    /** Packets are taken only while the application runs in the mode {@code active}. */
    synchronized void followMode() {
        boolean wanted = running && mode() == Mode.ACTIVE;
        if (wanted && !tapping) {
            tap.start();
        } else if (!wanted && tapping) {
            tap.stop();
        }
        tapping = wanted;
    }

    private Mode mode() {
        return settings.current().get(Settings.MODE);
    }

    private Optional<Mandate> mandate() {
        return withdrawing.get() ? Optional.empty() : election.mandate();
    }

    private void prepare(Mandate mandate) {
        if (isClustered()) {
            records.connect();
            liaison.gather();
        }
        records.lead(mandate);
    }

    /** The setting is the whole cluster's, so only the leader may refuse an address, and only a new one. */
    private void moveSflow(Optional<InetSocketAddress> address) {
        if (election.mandate().isPresent() && (running || !isClustered())) {
            sflow.moveTo(address);
        } else {
            sflow.listenOrWarn(address);
        }
    }
}
