package org.scmptcp.app.sflow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.config.NetworkConfigRegistry;
import org.onosproject.net.config.NetworkConfigService;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.engine.sflow.KnownSwitch;
import org.scmptcp.engine.wire.Address;

class SflowConfigTest {
    private static final DeviceId ID = DeviceId.deviceId("of:ff00000000000001");
    private static final Optional<Long> DATAPATH = Optional.of(0xff00000000000001L);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
        "{} | agent: the address is missing",
        "{'agent': 'example.org'} | agent: 'example.org' is not an IP address",
        "{'agent': '::1', 'port': {}} | 'port' is not one of agent, source, subAgent and ports",
        "{'agent': '::1', 'source': 5} | source: '5' is not an IP address",
        "{'agent': '::1', 'subAgent': -1} | subAgent: '-1' is not a whole number from 0 to 4294967295",
        "{'agent': '::1', 'ports': {'0': 1}} | ports: '0' is not a whole number from 1 to 4294967295",
        "{'agent': '::1', 'ports': {'4': 1.5}} | ports/4: '1.5' is not a whole number from 0 to 4294967295",
        "{'agent': '::1', 'ports': {'4': 1, '5': 1}} | ports/5: port 1 has another ifIndex too"})
    void namesTheFieldAndTheCause(String json, String message) {
        assertEquals(message, assertThrows(IllegalArgumentException.class, () -> config(json).isValid()).getMessage());
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1:40000, 192.0.2.1", "[2001:db8::1]:40000, 2001:db8::1"})
    void aSwitchIsKnownAtItsChannelsAddress(String channel, String address) {
        Set<Address> own = Set.of(Address.parse(address));
        assertEquals(KnownSwitch.of(ID.toString(), own, own, Optional.empty(), DATAPATH, Map.of()),
                switches(channel, null).readIfChanged().orElseThrow().get(0));
    }

    @Test
    void theConfigurationTakesPrecedence() throws IOException {
        SflowConfig config = config("{'agent': '::2', 'source': '::3', 'subAgent': 4, 'ports': {'1005': 5}}");
        assertTrue(config.isValid());
        assertEquals(KnownSwitch.of(ID.toString(), Set.of(Address.parse("::2")), Set.of(Address.parse("::3")),
                        Optional.of(4L), DATAPATH, Map.of(1005L, 5L)),
                switches("[::1]:1", config).readIfChanged().orElseThrow().get(0));
    }

    static SflowSwitches switches(String channel, SflowConfig config) {
        DeviceService devices = mock(DeviceService.class);
        NetworkConfigService configs = mock(NetworkConfigService.class);
        when(devices.getAvailableDevices()).thenReturn(List.of(new DefaultDevice(null, ID, Device.Type.SWITCH,
                "", "", "", "", null, DefaultAnnotations.builder().set(AnnotationKeys.CHANNEL_ID, channel)
                        .set(AnnotationKeys.MANAGEMENT_ADDRESS, "a.name").build())));
        when(configs.getConfig(ID, SflowConfig.class)).thenReturn(config);
        return new SflowSwitches(devices, configs, mock(NetworkConfigRegistry.class));
    }

    private static SflowConfig config(String json) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        SflowConfig config = new SflowConfig();
        config.init(ID, SflowConfig.KEY, mapper.readTree(json.replace('\'', '"')), mapper, applied -> { });
        return config;
    }
}
