package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.topology.TopologyReader;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.operate.ConnectionsSnapshot;
import org.scmptcp.engine.report.ConnectionScan;
import org.scmptcp.engine.report.PlainFlowScan;
import org.scmptcp.engine.report.Reports;

/** The way by which the service's calls reach the engine, from any thread but its own. */
public final class EngineAccess {
    final WallClock clock = new WallClock();

    private final EngineLoop loop;
    private final DeviceService devices;

    public EngineAccess(EngineLoop loop, DeviceService devices) {
        this.loop = loop;
        this.devices = devices;
    }

    <T> T ask(Function<Engine, T> question) {
        try {
            return loop.ask(question);
        } catch (ScmptcpException e) {
            throw prose().of(e);
        }
    }

    <T> T read(Function<Reports, T> question) {
        return ask(engine -> question.apply(engine.reports()));
    }

    /** Each slice is a task of its own, so packets that arrive meanwhile are handled in between. */
    ConnectionsSnapshot snapshot() {
        ConnectionScan scan = read(Reports::beginScan);
        Optional<ConnectionsSnapshot> snapshot = Optional.empty();
        while (snapshot.isEmpty()) {
            snapshot = ask(engine -> scan.proceed());
        }
        return snapshot.get();
    }

    /** The same of the steered flows that are no subflows. */
    ConnectionsSnapshot plainFlows() {
        PlainFlowScan scan = read(Reports::beginPlainScan);
        boolean more = true;
        while (more) {
            more = ask(engine -> scan.proceed());
        }
        return scan.snapshot();
    }

    void call(EngineLoop.Event event) {
        try {
            loop.call(event);
        } catch (ScmptcpException e) {
            throw prose().of(e);
        }
    }

    /** For one answer, since names change. */
    Prose prose() {
        return new Prose(() -> NetworkNames.read(devices));
    }

    /** The switches that ONOS knows, and has no connection to. */
    List<String> downSwitches() {
        return Streams.stream(devices.getDevices()).filter(TopologyReader::isOurs).map(Device::id)
                .filter(id -> !devices.isAvailable(id)).map(DeviceId::toString).sorted().collect(toList());
    }

    NetworkNames names() {
        return NetworkNames.of(devices, ask(Engine::topology), read(Reports::drains));
    }
}
