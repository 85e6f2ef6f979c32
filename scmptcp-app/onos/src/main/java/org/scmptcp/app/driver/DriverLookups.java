package org.scmptcp.app.driver;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.pi.service.PiPipeconfService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps ONOS from waiting for its consistent stores when it looks up the driver of an Open vSwitch.
 *
 * <p>It does that for each extension action that it serialises, and it serialises a switch's rules for another node on
 * an I/O thread. If the store's answer is due on that same thread, all of the node's stores hang for 15 s at a time.
 * ONOS has no setting for this, so the two services that its driver manager asks are wrapped in place.
 */
final class DriverLookups {
    private static final String IO_THREADS = "netty-messaging-event";

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Object manager;
    private final Predicate<DeviceId> isOvs;
    private final Map<Field, Object> originals = new HashMap<>();

    /** The manager is ONOS's driver service. The test must not block. */
    DriverLookups(Object manager, Predicate<DeviceId> isOvs) {
        this.manager = manager;
        this.isOvs = isOvs;
    }

    void shorten() {
        try {
            // Only a P4 switch has a pipeconf.
            wrap(PiPipeconfService.class, Set.of("ofDevice", "getPipeconf"), isOvs, Optional.empty());
            // ONOS then takes the configured driver's name from the device's annotations.
            wrap(NetworkConfigService.class, Set.of("getConfig"),
                    isOvs.and(device -> Thread.currentThread().getName().startsWith(IO_THREADS)), null);
        } catch (ReflectiveOperationException | SecurityException e) {
            log.warn("In a cluster, listing the rules of another node's switch may stall that node: {}", e.toString());
        }
    }

    void restore() {
        originals.forEach((field, original) -> {
            try {
                field.set(manager, original);
            } catch (IllegalAccessException e) {
                throw new AssertionError("it has been set before", e);
            }
        });
        originals.clear();
    }

    private void wrap(Class<?> service, Set<String> questions, Predicate<DeviceId> when, Object answer)
            throws ReflectiveOperationException {
        Field field = Stream.of(manager.getClass().getDeclaredFields()).filter(each -> each.getType() == service)
                .findAny().orElseThrow(() -> new NoSuchFieldException(service.getSimpleName()));
        field.setAccessible(true);
        Object original = field.get(manager);
        field.set(manager, Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service},
                (proxy, method, arguments) -> {
                    if (questions.contains(method.getName()) && arguments[0] instanceof DeviceId
                            && when.test((DeviceId) arguments[0])) {
                        return answer;
                    }
                    try {
                        return method.invoke(original, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
        originals.put(field, original);
    }
}
