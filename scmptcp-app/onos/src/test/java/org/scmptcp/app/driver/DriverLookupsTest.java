package org.scmptcp.app.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.config.basics.BasicDeviceConfig;
import org.onosproject.net.pi.service.PiPipeconfService;

class DriverLookupsTest {
    private static final DeviceId OVS = DeviceId.deviceId("of:1");
    private static final DeviceId OTHER = DeviceId.deviceId("device:p4");

    private final Manager manager = new Manager();
    private final DriverLookups lookups = new DriverLookups(manager, OVS::equals);

    /** Has the fields of ONOS's, and stores that fail whoever asks them. */
    private static final class Manager {
        private PiPipeconfService pipeconfs = mock(PiPipeconfService.class, call -> {
            throw new IllegalStateException("pipeconf");
        });
        private NetworkConfigService configs = mock(NetworkConfigService.class, call -> {
            throw new IllegalStateException("configuration");
        });

        void getDriver(DeviceId device) {
            pipeconfs.getPipeconf(device);
            configs.getConfig(device, BasicDeviceConfig.class);
            throw new IllegalStateException("none");
        }
    }

    private String storeAsked(DeviceId device, String thread) {
        return CompletableFuture.supplyAsync(
                () -> assertThrows(IllegalStateException.class, () -> manager.getDriver(device)).getMessage(),
                task -> new Thread(task, thread).start()).join();
    }

    @Test
    void anIoThreadAsksNoStoreAboutOpenVswitchUntilAllIsRestored() {
        String io = "netty-messaging-event-nio-client-0";
        lookups.shorten();
        assertEquals(List.of("none", "configuration", "pipeconf"),
                List.of(storeAsked(OVS, io), storeAsked(OVS, "other"), storeAsked(OTHER, io)));
        lookups.restore();
        assertEquals("pipeconf", storeAsked(OVS, io));
    }
}
