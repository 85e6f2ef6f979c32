package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Status.Mode;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.ConfigFile;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.operate.PinSnapshot;
import org.scmptcp.engine.report.Reports;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operator's pins and drains. Each change is checked, then stored, and only then given to the engine. */
public final class PinsAndDrains {
    private final Logger log = LoggerFactory.getLogger(getClass());
    private final EngineAccess access;
    private final ConfigFile file;
    /** For the engine's thread only. */
    private final IntSupplier plainRulesPending;
    /** What the file holds, or null while it cannot be read. It is then never written. */
    private StoredOrders stored;
    private volatile Warning trouble;

    public PinsAndDrains(EngineAccess access, ConfigFile file, IntSupplier plainRulesPending) {
        this.access = access;
        this.file = file;
        this.plainRulesPending = plainRulesPending;
    }

    /** Gives the engine what the file holds, and tells whether the mode was {@code observe}, if that can be read. */
    public synchronized Optional<Boolean> load() {
        StoredOrders read;
        try {
            read = OrderFile.read(file);
        } catch (IOException e) {
            report(WarningKind.ORDERS_UNREADABLE.warning(file.problem("read", e)));
            return Optional.empty();
        }
        read.drains().forEach(drain -> access.call((engine, nowMs) -> engine.drain(nowMs, drain)));
        read.pins().forEach(pin -> access.call((engine, nowMs) -> engine.pin(nowMs, pin)));
        stored = read;
        trouble = null;
        return Optional.of(read.observing());
    }

    /** Stores what has changed by other ways: pins that expired, and the mode. Tries an unreadable file again. */
    public synchronized void sync() {
        if (stored == null) {
            load();
            return;
        }
        try {
            store(present(), false);
        } catch (IOException e) {
            report(WarningKind.ORDERS_UNWRITABLE.warning(file.problem("written", e)));
        }
    }

    public Optional<Warning> warning() {
        return Optional.ofNullable(trouble);
    }

    synchronized PinInfo pin(String connection, int srcPort, List<DeviceId> path) {
        List<String> switches = Translation.switches(path);
        return pin(access.ask(engine -> engine.draftPin(connection, srcPort, switches, System.currentTimeMillis())));
    }

    synchronized PinInfo pin(FlowId flow, List<DeviceId> path) {
        Tuple tuple = Translation.tuple(flow, Frame.UNTAGGED);
        List<String> switches = Translation.switches(path);
        return pin(access.ask(engine -> engine.draftPin(tuple, switches, System.currentTimeMillis())));
    }

    private PinInfo pin(Pin pin) {
        changePins(pin.tuple(), Stream.of(pin));
        access.call((engine, nowMs) -> engine.pin(nowMs, pin));
        return access.read(Reports::pinStates).stream().filter(state -> state.pin().equals(pin))
                .map(PinsAndDrains::info).findAny()
                .orElseThrow(() -> new ScmptcpException.Conflict("srcPort", "the subflow has just ended"));
    }

    synchronized void unpin(String connection, int srcPort) {
        Tuple tuple = access.read(reports -> reports.subflow(connection, srcPort)).ends().tuple();
        unpin("srcPort", pinned -> pinned.canonical().equals(tuple.canonical()));
    }

    synchronized void unpin(FlowId flow) {
        unpin("flow", pinned -> pinned.canonical().equals(Translation.tuple(flow, pinned.vlan()).canonical()));
    }

    private void unpin(String field, Predicate<Tuple> test) {
        Tuple tuple = access.read(Reports::pins).stream().map(Pin::tuple).filter(test).findFirst()
                .orElseThrow(() -> new ScmptcpException.NotFound(field, "that flow is not pinned"));
        changePins(tuple, Stream.empty());
        access.call((engine, nowMs) -> engine.unpin(nowMs, tuple));
    }

    List<PinInfo> pins() {
        return access.read(Reports::pinStates).stream().map(PinsAndDrains::info).collect(toList());
    }

    synchronized DrainInfo drain(String target) {
        Drain drain = access.names().drain("target", target, System.currentTimeMillis());
        access.ask(engine -> {
            engine.checkDrain(drain);
            return null;
        });
        StoredOrders now = present();
        if (now.drains().stream().map(Drain::id).noneMatch(drain.id()::equals)) {
            storeOrRefuse(StoredOrders.of(now.observing(), now.pins(),
                    Stream.concat(now.drains().stream(), Stream.of(drain)).collect(toList())));
            access.call((engine, nowMs) -> engine.drain(nowMs, drain));
        }
        return drains().stream().filter(info -> info.id().equals(drain.id())).findAny().orElseThrow();
    }

    synchronized void restore(String target) {
        StoredOrders now = present();
        Drain named = now.drains().stream().filter(each -> each.id().equals(target)).findAny()
                .orElseGet(() -> access.names().drain("target", target, 0));
        String id = named.id();
        List<Drain> rest = now.drains().stream().filter(drain -> !drain.id().equals(id)).collect(toList());
        Prose prose = access.prose();
        named.link().flatMap(link -> rest.stream().filter(drain -> drain.link().isEmpty() && drain.covers(link))
                .findFirst()).ifPresent(whole -> {
                    throw new ScmptcpException.Conflict("target", prose.apply(
                            id + " would stay out of use, since " + whole.id() + " is drained; restore that first"));
                });
        if (rest.size() == now.drains().size()) {
            throw new ScmptcpException.NotFound("target", prose.apply(id + " is not drained"));
        }
        storeOrRefuse(StoredOrders.of(now.observing(), now.pins(), rest));
        access.call((engine, nowMs) -> engine.restore(nowMs, id));
    }

    List<DrainInfo> drains() {
        return access.read(reports -> reports.drainStates(plainRulesPending.getAsInt() > 0));
    }

    private static PinInfo info(PinSnapshot state) {
        Pin pin = state.pin();
        return PinInfo.of(Translation.flow(pin.tuple()), state.connectionId(), Translation.path(pin.route()),
                pin.madeAtMs(), state.state(), state.detail());
    }

    private StoredOrders present() {
        return access.ask(engine -> StoredOrders.of(engine.settings().get(Settings.MODE) == Mode.OBSERVE,
                engine.reports().pins(), engine.reports().drains()));
    }

    private void changePins(Tuple tuple, Stream<Pin> replacement) {
        StoredOrders now = present();
        storeOrRefuse(StoredOrders.of(now.observing(), Stream.concat(
                now.pins().stream().filter(pin -> !pin.tuple().canonical().equals(tuple.canonical())), replacement)
                .collect(toList()), now.drains()));
    }

    private void storeOrRefuse(StoredOrders standing) {
        if (stored == null) {
            throw new IllegalStateException(trouble.text());
        }
        try {
            store(standing, true);
        } catch (IOException e) {
            throw new IllegalStateException(file.problem("written", e) + " Nothing was changed.", e);
        }
    }

    private void store(StoredOrders standing, boolean byOperator) throws IOException {
        if (!standing.equals(stored)) {
            // Somebody may have edited it since, and what cannot be understood is not ours to replace.
            OrderFile.read(file);
            OrderFile.write(file, standing, byOperator);
            stored = standing;
        }
        trouble = null;
    }

    private void report(Warning warning) {
        if (!warning.equals(trouble)) {
            log.warn("{}", warning.text());
        }
        trouble = warning;
    }
}
