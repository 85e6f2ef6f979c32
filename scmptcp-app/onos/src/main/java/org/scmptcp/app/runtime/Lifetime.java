package org.scmptcp.app.runtime;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.onosproject.event.EventListener;
import org.onosproject.event.ListenerService;
import org.onosproject.net.config.ConfigFactory;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.packet.PacketProcessor;
import org.onosproject.net.packet.PacketService;

/**
 * What has been started, so that it can be ended in the reverse order. Whatever a class registers with ONOS goes
 * through here, and so neither a deactivation nor a start that fails halfway leaves anything behind.
 */
public final class Lifetime {
    private final FaultLog faults;
    private final Deque<Runnable> endings = new ConcurrentLinkedDeque<>();

    public Lifetime(FaultLog faults) {
        this.faults = faults;
    }

    public void onStop(Runnable ending) {
        endings.push(ending);
    }

    public <E extends org.onosproject.event.Event<?, ?>, L extends EventListener<E>> void listen(
            ListenerService<E, L> service, L listener) {
        onStop(() -> service.removeListener(listener));
        service.addListener(listener);
    }

    public void process(PacketService packets, PacketProcessor processor, int priority) {
        onStop(() -> packets.removeProcessor(processor));
        packets.addProcessor(processor, priority);
    }

    public void register(NetworkConfigRegistry registry, ConfigFactory<?, ?> factory) {
        onStop(() -> registry.unregisterConfigFactory(factory));
        registry.registerConfigFactory(factory);
    }

    /** Its threads end with this lifetime. */
    public Worker worker(String name, int threads) {
        Worker worker = new Worker(name, threads, faults);
        onStop(worker::stop);
        return worker;
    }

    /** An ending that fails does not keep the others from running. Afterwards the lifetime may begin again. */
    public void stop() {
        while (!endings.isEmpty()) {
            faults.guarded(endings.pop());
        }
    }
}
