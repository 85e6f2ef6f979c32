package org.scmptcp.app.plan;

import static java.util.stream.Collectors.toUnmodifiableList;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.HandoverInfo;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.ConfigFile;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.plan.Handover;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The contact plan in force: the loaded one if there is one, and otherwise the configured one. A plan is read, checked
 * and stored on its caller's thread, and only then given to the engine.
 */
public final class PlanManager {
    public static final String FILE_NAME = "scmptcp-plan.json";

    /** As it is written, a plan may be longer than it came. The limits on its entries keep it below this. */
    private static final long MAX_FILE_BYTES = 8L * PlanInfo.MAX_BYTES;
    private static final long CLOCK_MS = 1000;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final EngineLoop loop;
    /** The loaded plan, in the format in which it came. */
    private final ConfigFile file;
    private final KnownNetwork network;
    /** Reading is what takes memory, so there is one at a time. */
    private final Semaphore reading = new Semaphore(1);
    private volatile Held loaded;
    private volatile Held configured;
    private volatile Warning unreadable;
    private volatile Warning refused;
    private volatile Warning unknown;
    /** Whether the plan in force has passed the check against the network, and the network that it last failed on. */
    private boolean known;
    private KnownNetwork.Snapshot failedOn;

    public PlanManager(EngineLoop loop, ConfigFile file, KnownNetwork network) {
        this.loop = loop;
        this.file = file;
        this.network = network;
    }

    /** Brings back the stored plan. It was checked when it was loaded, and its switches may not have returned yet. */
    public synchronized void start() {
        loop.call(PlanManager::readClock);
        loop.every(CLOCK_MS, () -> loop.handle(PlanManager::readClock));
        try {
            Optional<PlanDocument> stored = file.read(in -> PlanFormat.read(in, MAX_FILE_BYTES));
            if (stored.isPresent()) {
                change(new Held(stored.get(), PlanInfo.Source.LOADED, file.writtenAtMs()), configured);
            }
        } catch (IOException e) {
            unreadable = WarningKind.PLAN_UNREADABLE.warning(file.problem("read", e));
            log.warn("{}", unreadable.text());
        }
    }

    /** The engine's own clock never steps, whereas a plan goes by the time of day. */
    private static List<Decision> readClock(Engine engine, long nowMs) {
        return engine.clockRead(nowMs, System.currentTimeMillis());
    }

    public PlanInfo load(InputStream json) {
        if (!reading.tryAcquire()) {
            throw new ScmptcpException.Conflict(PlanFormat.WHOLE, "another plan is being loaded");
        }
        try {
            PlanDocument document = PlanFormat.read(json, PlanInfo.MAX_BYTES);
            network.snapshot().require(document.plan);
            return keep(document);
        } finally {
            reading.release();
        }
    }

    private synchronized PlanInfo keep(PlanDocument document) {
        Held held;
        try {
            file.replace(true, out -> PlanFormat.write(document, out));
            held = new Held(document, PlanInfo.Source.LOADED, file.writtenAtMs());
        } catch (IOException e) {
            throw new IllegalStateException(file.problem("written", e) + " Nothing was changed.", e);
        }
        unreadable = null;
        refused = null;
        change(held, configured);
        known = true;
        return held.info;
    }

    public synchronized void clear() {
        if (loaded == null && unreadable == null && configured != null) {
            throw new ScmptcpException.Conflict(PlanFormat.WHOLE, "the plan comes from the network configuration; "
                    + "delete apps/org.scmptcp.app/" + PlanConfig.KEY + " there");
        }
        try {
            file.delete();
        } catch (IOException e) {
            throw new IllegalStateException(file.problem("deleted", e) + " Nothing was changed.", e);
        }
        unreadable = null;
        refused = null;
        change(null, configured);
    }

    synchronized void configured(Optional<PlanDocument> document) {
        if (document.isEmpty() && configured != null) {
            refused = null;
        }
        change(loaded, document.map(
                each -> new Held(each, PlanInfo.Source.CONFIGURED, System.currentTimeMillis())).orElse(null));
    }

    /** ONOS tells whoever posts a configuration why it is refused, but drops one from start-up without a cause. */
    void configurationRefused(Optional<String> cause) {
        Optional<Warning> warning = cause.map(text -> WarningKind.PLAN_REFUSED.warning(
                "The contact plan in the network configuration was refused, and changed nothing: " + text + "."));
        warning.ifPresent(each -> log.warn("{}", each.text()));
        refused = warning.orElse(null);
    }

    /** Checks a plan that came before its switches, each time the network changes, until it passes. */
    public synchronized void recheck() {
        if (known || inForce().isEmpty()) {
            return;
        }
        KnownNetwork.Snapshot now = network.snapshot();
        if (now.equals(failedOn)) {
            return;
        }
        try {
            now.require(inForce().get().document.plan);
            known = true;
            unknown = null;
        } catch (ScmptcpException e) {
            failedOn = now;
            unknown = WarningKind.PLAN_UNKNOWN_LINK.warning(
                    "The contact plan does not fit the network: " + e.field() + ": " + e.getMessage() + ".");
        }
    }

    public Optional<PlanInfo> info() {
        return inForce().map(held -> held.info);
    }

    public List<HandoverInfo> handovers(int limit) {
        int checked = HandoverInfo.parseLimit(Integer.toString(limit));
        return loop.ask(engine -> engine.reports().handovers(checked)).stream().map(PlanManager::describe)
                .collect(toUnmodifiableList());
    }

    private static HandoverInfo describe(Handover handover) {
        Contact contact = handover.contact();
        return HandoverInfo.builder().link(contact.link().map(Object::toString))
                .switchId(DeviceId.deviceId(contact.switchId())).host(contact.hostKey().map(Translation::host))
                .terminal(contact.terminal()).beginsAtMs(handover.beginsAtMs()).endsAtMs(handover.endsAtMs())
                .successorSwitch(handover.successor().map(next -> DeviceId.deviceId(next.switchId())))
                .successorHost(handover.successor().flatMap(Contact::hostKey).map(Translation::host))
                .flows(handover.flows()).stage(handover.stage()).build();
    }

    public void export(OutputStream out) throws IOException {
        PlanFormat.write(inForce().orElseThrow(
                () -> new ScmptcpException.NotFound(PlanFormat.WHOLE, "there is no contact plan")).document, out);
    }

    /** Takes no lock, since the engine's thread calls it. */
    public List<Warning> warnings() {
        Warning overridden = loaded == null || configured == null ? null : WarningKind.PLAN_OVERRIDDEN.warning(
                "The contact plan in the network configuration is not in force, since one has been loaded.");
        return Stream.of(unreadable, refused, unknown, overridden).filter(Objects::nonNull)
                .collect(toUnmodifiableList());
    }

    private Optional<Held> inForce() {
        return Optional.ofNullable(loaded).or(() -> Optional.ofNullable(configured));
    }

    private void change(Held newLoaded, Held newConfigured) {
        Optional<Held> before = inForce();
        loaded = newLoaded;
        configured = newConfigured;
        if (inForce().equals(before)) {
            return;
        }
        known = false;
        failedOn = null;
        unknown = null;
        Optional<ContactPlan> plan = inForce().map(held -> held.document.plan);
        loop.insist((engine, nowMs) -> engine.planChanged(nowMs, plan));
    }

    private static final class Held {
        final PlanDocument document;
        final PlanInfo info;

        Held(PlanDocument document, PlanInfo.Source source, long sinceMs) {
            this.document = document;
            info = document.info(source, sinceMs);
        }
    }
}
