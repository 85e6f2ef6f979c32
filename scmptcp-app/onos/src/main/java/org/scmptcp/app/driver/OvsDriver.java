package org.scmptcp.app.driver;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.onosproject.net.AbstractProjectableModel;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.behaviour.ExtensionTreatmentResolver;
import org.onosproject.net.behaviour.MplsQuery;
import org.onosproject.net.behaviour.VlanQuery;
import org.onosproject.net.device.DeviceEvent;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.driver.Behaviour;
import org.onosproject.net.driver.DefaultDriver;
import org.onosproject.net.driver.Driver;
import org.onosproject.net.driver.DriverAdminService;
import org.onosproject.net.driver.DriverProvider;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.ExtensionTreatmentCodec;
import org.onosproject.openflow.controller.ExtensionTreatmentInterpreter;
import org.scmptcp.app.runtime.Lifetime;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives Open vSwitch a driver that extends ONOS's {@code ovs} by {@link OvsAction}. Every node of a cluster needs it.
 *
 * <p>There is one for each version that a switch reports, since only a literal match beats the stock driver's pattern.
 */
public final class OvsDriver {
    static final String STOCK = "ovs";

    private static final String MANUFACTURER = "Nicira, Inc.";
    private static final String HARDWARE = "Open vSwitch";
    private static final String PROPERTY = "scmptcpCopies";
    /** ONOS also takes a version for a pattern, so it must be a harmless one. */
    private static final Pattern VERSION = Pattern.compile("\\d+(\\.\\d+)+([-+~.]\\w+)*");
    private static final int MAX_VERSIONS = 64;
    /** ONOS's library has no tracking action for OpenFlow 1.5. */
    private static final Set<String> PROTOCOLS = Set.of("OF_13", "OF_14");

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final DriverAdminService registry;
    private final DriverService drivers;
    private final DeviceService devices;
    private final DriverLookups lookups;
    private final Map<String, DriverProvider> byVersion = new HashMap<>();
    private boolean stopped;

    public OvsDriver(DriverAdminService registry, DriverService drivers, DeviceService devices) {
        this.registry = registry;
        this.drivers = drivers;
        this.devices = devices;
        lookups = new DriverLookups(
                drivers, id -> Optional.ofNullable(devices.getDevice(id)).filter(OvsDriver::isOvs).isPresent());
    }

    /** The drivers that it has made stay after the lifetime. */
    public void start(Lifetime lifetime) {
        lifetime.onStop(this::stop);
        lookups.shorten();
        lifetime.listen(devices, this::deviceEvent);
        devices.getDevices().forEach(this::serve);
    }

    private synchronized void stop() {
        stopped = true;
    }

    /** Only for when ONOS has no rule left that needs them, since such a rule would make its switch disconnect. */
    public synchronized void unregister() {
        byVersion.values().forEach(registry::unregisterProvider);
        lookups.restore();
        rebind();
    }

    /** Why a switch cannot take the driver's actions, if that is so. */
    public Optional<String> obstacle(DeviceId id) {
        Device device = devices.getDevice(id);
        if (device == null || !isOvs(device)) {
            return Optional.of("it is not Open vSwitch");
        }
        serve(device);
        Driver driver = drivers.getDriver(id);
        if (driver.getProperty(PROPERTY) == null) {
            return Optional.of("it has been given the driver " + driver.name());
        }
        String protocol = device.annotations().value(AnnotationKeys.PROTOCOL);
        return protocol == null || PROTOCOLS.contains(protocol)
                ? Optional.empty() : Optional.of("it speaks " + protocol + " and not OpenFlow 1.3 or 1.4");
    }

    private void deviceEvent(DeviceEvent event) {
        if (event.type() == DeviceEvent.Type.DEVICE_ADDED || event.type() == DeviceEvent.Type.DEVICE_UPDATED) {
            serve(event.subject());
        }
    }

    private static boolean isOvs(Device device) {
        return MANUFACTURER.equals(device.manufacturer()) && HARDWARE.equals(device.hwVersion())
                && VERSION.matcher(device.swVersion()).matches();
    }

    private synchronized void serve(Device device) {
        String version = device.swVersion();
        if (stopped || !isOvs(device) || byVersion.containsKey(version) || byVersion.size() >= MAX_VERSIONS) {
            return;
        }
        // Another application's driver for this version is left in its place.
        Driver present = registry.getDriver(MANUFACTURER, HARDWARE, version);
        Optional<Driver> stock = registry.getDrivers().stream().filter(each -> each.name().equals(STOCK)).findAny();
        if (stock.isEmpty() || !Set.of("default", STOCK).contains(present.name()) && present.value(PROPERTY) == null) {
            return;
        }
        Set<Driver> ours = Set.of(new DefaultDriver("scmptcp-ovs-" + version, List.of(stock.get()),
                MANUFACTURER, HARDWARE, version, behaviours(stock.get(), version), Map.of(PROPERTY, "true")));
        byVersion.put(version, () -> ours);
        registry.registerProvider(byVersion.get(version));
        rebind();
    }

    /** Only a switch that ONOS would give the stock driver anyway gets that one's costly pool of tags. */
    private static Map<Class<? extends Behaviour>, Class<? extends Behaviour>> behaviours(
            Driver stock, String version) {
        Map<Class<? extends Behaviour>, Class<? extends Behaviour>> behaviours = new HashMap<>(Map.of(
                ExtensionTreatmentInterpreter.class, OvsInterpreter.class,
                ExtensionTreatmentResolver.class, OvsInterpreter.class,
                ExtensionTreatmentCodec.class, OvsInterpreter.class));
        if (!version.matches(stock.swVersion())) {
            behaviours.put(VlanQuery.class, NoTagPool.class);
            behaviours.put(MplsQuery.class, NoTagPool.class);
        }
        return behaviours;
    }

    /**
     * A device keeps the first driver that it finds until it reconnects, and ONOS has no call to make it look again.
     * With that one, {@code GET /flows} would fail on our actions.
     */
    private void rebind() {
        try {
            Field bound = AbstractProjectableModel.class.getDeclaredField("driver");
            bound.setAccessible(true);
            for (Device device : devices.getDevices()) {
                if (device instanceof AbstractProjectableModel && isOvs(device)) {
                    bound.set(device, null);
                }
            }
        } catch (ReflectiveOperationException | SecurityException e) {
            log.warn("ONOS may fail to list a switch's rules as JSON until that switch has reconnected", e);
        }
    }
}
