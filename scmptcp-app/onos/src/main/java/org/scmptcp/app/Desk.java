package org.scmptcp.app;

import java.util.function.Function;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.Reports;

/** The way by which the service's calls reach the engine, from any thread but its own. */
final class Desk {
    final WallClock clock = new WallClock();

    private final EngineLoop loop;
    private final DeviceService devices;

    Desk(EngineLoop loop, DeviceService devices) {
        this.loop = loop;
        this.devices = devices;
    }

    <T> T ask(Function<Engine, T> question) {
        return Translation.refusing(() -> loop.ask(question));
    }

    <T> T read(Function<Reports, T> question) {
        return ask(engine -> question.apply(engine.reports()));
    }

    void call(EngineLoop.Event event) {
        ask(engine -> {
            loop.handle(event);
            return null;
        });
    }

    Places places() {
        return Places.of(devices, ask(Engine::topology), read(Reports::drains));
    }
}
