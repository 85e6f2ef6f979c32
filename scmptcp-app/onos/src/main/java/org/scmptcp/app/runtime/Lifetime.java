package org.scmptcp.app.runtime;

import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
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
    private final List<Runnable> listenings = new ArrayList<>();

    public Lifetime(FaultLog faults) {
        this.faults = faults;
    }

    public void onStop(Runnable ending) {
        endings.push(ending);
    }

    public <E extends org.onosproject.event.Event<?, ?>, L extends EventListener<E>> void listen(
            ListenerService<E, L> service, L listener) {
        Runnable adding = () -> service.addListener(listener);
        onStop(() -> {
            synchronized (listenings) {
                listenings.remove(adding);
            }
            service.removeListener(listener);
        });
        synchronized (listenings) {
            listenings.add(adding);
        }
        adding.run();
    }

    /**
     * To be called about once a second. When ONOS stalls for two seconds, it ejects whichever listener it was calling,
     * for good and without telling it. Adding one that is still there does nothing.
     */
    public void renewListeners() {
        synchronized (listenings) {
            listenings.forEach(Runnable::run);
        }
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
