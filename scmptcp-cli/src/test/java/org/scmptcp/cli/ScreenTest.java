package org.scmptcp.cli;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.onlab.packet.IpAddress;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.Page;
import org.scmptcp.api.SubflowInfo;

class ScreenTest {
    private static final DeviceId NAMED = DeviceId.deviceId("of:1");

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final DeviceService devices = mock(DeviceService.class);
    private final Screen screen = new Screen(new PrintStream(out, true, StandardCharsets.UTF_8), devices);

    private void name(String name) {
        Device device = mock(Device.class);
        when(device.annotations()).thenReturn(DefaultAnnotations.builder().set("name", name).build());
        when(devices.getDevice(NAMED)).thenReturn(device);
    }

    private List<String> lines() {
        return out.toString(StandardCharsets.UTF_8).lines().map(String::stripTrailing).collect(toList());
    }

    @Test
    void showsEachSubflowWithItsSwitchesNamesAsPlainText() {
        name("sat\u001b[1m%s");
        SubflowInfo subflow = SubflowInfo.builder().src(IpAddress.valueOf("2001:db8::1")).srcPort(40_000)
                .dst(IpAddress.valueOf("2001:db8::2")).dstPort(80).pathId(Optional.of(1)).openedByServer(false)
                .state(SubflowInfo.State.ACTIVE).path(List.of(NAMED, DeviceId.deviceId("of:2"))).build();
        new ConnectionsListCommand().write(screen, Page.of(List.of(ConnectionInfo.of(
                "c", 1, Optional.empty(), Optional.of(255), Optional.empty(), List.of(subflow))), 7, 2, 1));

        assertEquals(List.of(
                "id=c, version=1, serverToken=000000ff, maxSubflows=unannounced, subflows=1",
                "  [2001:db8::1]:40000 > [2001:db8::2]:80, pathId=1, state=active, path=sat?[1m%s > of:2",
                "1 of 7 shown, after the first 2. Filter, or use --offset and --limit."), lines());
    }

    @Test
    void cellCannotAddALineOrTurnTheTextRound() {
        screen.table(List.of("a\nb\u202e"), "", "Name,>Count", name -> List.of(name, 3));
        assertEquals(List.of("Name | Count", "------------", "a?b? |     3"),
                Lists.transform(lines(), line -> line.replace('+', '-')));
    }

    @ParameterizedTest
    @CsvSource({"of:1/2-of:2/13,$a/2-of:2/13", "of:2/2-of:1/13,of:2/2-$a/13", "host-of:1/7,host-$a/7",
            "of:1/7-host,$a/7-host"})
    void linkGoesByItsSwitchesNames(String id, String shown) {
        name("$a");
        assertEquals(shown, screen.link(id));
    }
}
