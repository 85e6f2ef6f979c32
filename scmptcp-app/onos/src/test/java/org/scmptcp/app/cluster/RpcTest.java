package org.scmptcp.app.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import com.google.common.reflect.Reflection;
import com.google.common.reflect.TypeToken;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.onlab.packet.IpAddress;
import org.onlab.packet.IpPrefix;
import org.onosproject.cluster.NodeId;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.onosproject.net.LinkKey;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.TopologyInfo;
import org.scmptcp.app.json.ValueJson;
import org.scmptcp.app.relay.Downlink;
import org.scmptcp.app.relay.Uplink;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.testing.FakeMessages;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.wire.Address;

@Timeout(60)
class RpcTest {
    private static final NodeId NODE = new NodeId("n");

    private final Random random = new Random(8);
    private final FakeMessages messages = new FakeMessages();
    private final FaultLog faults = new FaultLog();
    private final Lifetime lifetime = Rig.lifetime();
    private final ScmptcpService leader = mock(ScmptcpService.class);
    private boolean isThere = true;

    private <T> T reach(Class<T> type, T target) {
        Rpc<T> remote = new Rpc<>(type, type != Uplink.class && type != Downlink.class, messages.of(NODE), faults);
        remote.serve(lifetime, () -> target);
        return remote.at(NODE, Duration.ofMinutes(5), () -> isThere);
    }

    @AfterEach
    void stop() {
        lifetime.stop();
    }

    /** Builds a value by its class's constructor, in which every part differs. */
    private Object arbitrary(TypeToken<?> type) {
        Class<?> raw = type.wrap().getRawType();
        List<Object> parts =
                Stream.of(raw.getTypeParameters()).map(type::resolveType).map(this::arbitrary).collect(toList());
        int number = random.nextInt(250);
        Supplier<ConnectPoint> point = () -> ConnectPoint.deviceConnectPoint("of:" + random.nextInt(9) + "/" + number);
        Map<Class<?>, Supplier<Object>> makers = Map.ofEntries(
                Map.entry(Void.class, () -> null), Map.entry(Boolean.class, random::nextBoolean),
                Map.entry(Integer.class, random::nextInt), Map.entry(Long.class, random::nextLong),
                Map.entry(Double.class, () -> number < 20 ? Double.NaN : random.nextGaussian()),
                Map.entry(String.class, () -> "\u00e9\0" + number), Map.entry(byte[].class, () -> new byte[number]),
                Map.entry(DeviceId.class, () -> point.get().deviceId()), Map.entry(ConnectPoint.class, point::get),
                Map.entry(LinkKey.class, () -> LinkKey.linkKey(point.get(), point.get())),
                Map.entry(HostId.class, () -> HostId.hostId("00:00:00:00:00:01/" + (number < 99 ? "None" : number))),
                Map.entry(IpAddress.class, () -> IpAddress.valueOf((number < 99 ? "fd00::" : "10.0.0.") + number)),
                Map.entry(IpPrefix.class, () -> IpPrefix.valueOf("10." + number + ".0.0/16")),
                Map.entry(Address.class, () -> Address.parse((number < 99 ? "fd00::" : "10.0.0.") + number)),
                Map.entry(Optional.class, () -> parts.stream().filter(part -> number > 50).findAny()),
                Map.entry(List.class, () -> Collections.nCopies(number % 3, parts.get(0))),
                Map.entry(Set.class, () -> Set.copyOf(parts)),
                Map.entry(Map.class, () -> Collections.singletonMap(parts.get(0), number < 50 ? null : parts.get(1))));
        if (makers.containsKey(raw) || raw.isEnum()) {
            return raw.isEnum() ? raw.getEnumConstants()[number % raw.getEnumConstants().length]
                    : makers.get(raw).get();
        }
        try {
            String outer = raw.isMemberClass() ? raw.getEnclosingClass().getSimpleName() + "_" : "";
            Constructor<?> constructor = Class.forName(raw.getPackageName() + ".AutoValue_" + outer
                    + raw.getSimpleName()).getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            TypeToken<?> made = type.getSubtype(constructor.getDeclaringClass());
            return constructor.newInstance(Stream.of(constructor.getGenericParameterTypes()).map(made::resolveType)
                    .map(this::arbitrary).toArray());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {ScmptcpService.class, Peer.class, Uplink.class, Downlink.class})
    <T> void everyMethodsValuesArriveAsTheyWereSent(Class<T> type) throws ReflectiveOperationException {
        List<Object> arrived = new ArrayList<>();
        Object[] answer = new Object[1];
        T remote = reach(type, Reflection.newProxy(type, (proxy, method, values) -> {
            arrived.addAll(List.of(method, values == null ? List.of() : Arrays.asList(values)));
            return answer[0];
        }));
        List<Method> methods = Stream.of(type.getDeclaredMethods()).sorted(Comparator.comparing(Method::toString))
                .filter(method -> !method.toString().contains("Stream") && !method.getName().equals("packets"))
                .collect(toList());
        for (int round = 0; round < 10; round++) {
            for (Method method : methods) {
                Object[] values =
                        Stream.of(method.getGenericParameterTypes()).map(TypeToken::of).map(this::arbitrary).toArray();
                answer[0] = arbitrary(TypeToken.of(method.getGenericReturnType()));
                arrived.clear();
                assertEquals(answer[0], method.invoke(remote, values));
                assertEquals(List.of(method, Arrays.asList(values)), arrived);
            }
        }
    }

    @Test
    void aPacketArrivesWhole() {
        Uplink target = mock(Uplink.class);
        reach(Uplink.class, target).packets(List.of(Packet.of(Packet.Kind.HELD, Rig.LINK.src(), new byte[] {1, -1})));
        verify(target).packets(argThat(batch -> batch.get(0).kind() == Packet.Kind.HELD
                && batch.get(0).inPort().equals(Rig.LINK.src())
                && Arrays.equals(batch.get(0).frame(), new byte[] {1, -1})));
    }

    @Test
    void streamsTravelBothWays() throws IOException {
        byte[] content = new byte[300_000];
        random.nextBytes(content);
        Object info = arbitrary(TypeToken.of(PlanInfo.class));
        doAnswer(call -> Arrays.equals(content, call.<InputStream>getArgument(0).readAllBytes()) ? info : null)
                .when(leader).loadPlan(any());
        doAnswer(call -> new ByteArrayInputStream(content).transferTo(call.getArgument(0)))
                .when(leader).exportPlan(any());
        ScmptcpService remote = reach(ScmptcpService.class, leader);

        assertEquals(info, remote.loadPlan(new ByteArrayInputStream(content)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        remote.exportPlan(out);
        assertArrayEquals(content, out.toByteArray());
    }

    @Test
    void refusalsKeepTheirClassAndWordsAndFaultsAreCounted() {
        ScmptcpService remote = reach(ScmptcpService.class, leader);
        for (RuntimeException thrown : List.of(new ScmptcpException.BadInput("a", "1"),
                new ScmptcpException.NotFound("b", "2"), new ScmptcpException.Conflict("c", "3"),
                new IllegalArgumentException("4"), new IllegalStateException("5"))) {
            doThrow(thrown).when(leader).clearPlan();
            RuntimeException arrived = assertThrows(RuntimeException.class, remote::clearPlan);
            assertEquals(thrown.toString(), arrived.toString());
            if (thrown instanceof ScmptcpException) {
                assertEquals(((ScmptcpException) thrown).field(), ((ScmptcpException) arrived).field());
            }
        }
        assertEquals(0, faults.count());
        doThrow(new ArithmeticException()).when(leader).clearPlan();
        assertTrue(assertThrows(RuntimeException.class, remote::clearPlan).getMessage().contains("Arithmetic"));
        assertEquals(1, faults.count());
    }

    @Test
    void aCallThatCannotGetThroughSaysWhy() {
        Uplink remote = reach(Uplink.class, mock(Uplink.class));
        Packet large = Packet.copy(Rig.LINK.src(), new byte[Rpc.MAX_MESSAGE_BYTES / 4]);
        assertRefused("may have " + Rpc.MAX_MESSAGE_BYTES, () -> remote.packets(Collections.nCopies(4, large)));

        var sound = Map.copyOf(messages.handlers);
        for (List<String> change : List.of(List.of("^.", "\1"), List.of("packets", "parcels"),
                List.of("\"frame\"", "\"bytes\""))) {
            messages.handlers.replaceAll((key, handler) -> call -> sound.get(key).apply(
                    new String(call, ISO_8859_1).replaceFirst(change.get(0), change.get(1)).getBytes(ISO_8859_1)));
            assertRefused("different versions",
                    () -> remote.packets(List.of(Packet.copy(Rig.LINK.src(), new byte[1]))));
        }

        messages.handlers.replaceAll((key, handler) -> call -> new CompletableFuture<>());
        isThere = false;
        assertRefused("may or may not", () -> remote.packets(List.of()));
    }

    @Test
    void aNodeWithTooManyCallsWaitingRefusesMore() {
        CountDownLatch stall = new CountDownLatch(1);
        Uplink remote = reach(Uplink.class, mock(Uplink.class, call -> {
            stall.await();
            return null;
        }));
        messages.handlers.replaceAll((key, handler) -> call -> {
            CompletableFuture<byte[]> answer = handler.apply(call);
            for (int i = 0; i < Rpc.THREADS + Rpc.MAX_WAITING && !answer.isDone(); i++) {
                answer = handler.apply(call);
            }
            stall.countDown();
            return answer;
        });
        assertRefused("too many calls", () -> remote.packets(List.of()));
    }

    private static void assertRefused(String words, Runnable call) {
        String message = assertThrows(IllegalStateException.class, call::run).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void damagedBytesAreReadOrRefusedAndNothingWorse() throws IOException {
        TypeToken<?> type = TypeToken.of(TopologyInfo.class);
        int refused = 0;
        for (int round = 0; round < 500; round++) {
            byte[] bytes = ValueJson.MAPPER.writeValueAsBytes(arbitrary(type));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                ValueJson.MAPPER.readValue(bytes, TopologyInfo.class);
            } catch (IOException e) {
                refused++;
            }
        }
        assertTrue(refused > 0);
    }
}
