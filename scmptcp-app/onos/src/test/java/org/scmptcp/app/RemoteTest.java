package org.scmptcp.app;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import com.google.common.reflect.Reflection;
import com.google.common.reflect.TypeToken;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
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
import org.scmptcp.engine.wire.Address;

@Timeout(60)
class RemoteTest {
    private static final NodeId NODE = new NodeId("n");

    private final Random random = new Random(8);
    private final FakeMessages messages = new FakeMessages();
    private final Faults faults = new Faults();
    private final List<Remote<?>> remotes = new ArrayList<>();
    private final ScmptcpService leader = mock(ScmptcpService.class);
    private boolean isThere = true;

    private <T> T reach(Class<T> type, T target) {
        Remote<T> remote = new Remote<>(type, type != Traffic.class, messages.of(NODE), faults);
        remotes.add(remote);
        remote.serve(() -> target);
        return remote.at(NODE, Duration.ofMinutes(5), () -> isThere);
    }

    @AfterEach
    void stop() {
        remotes.forEach(Remote::stop);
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
    @ValueSource(classes = {ScmptcpService.class, Peer.class, Traffic.class})
    <T> void everyMethodsValuesArriveAsTheyWereSent(Class<T> type) throws ReflectiveOperationException {
        List<Object> arrived = new ArrayList<>();
        Object[] answer = new Object[1];
        T remote = reach(type, Reflection.newProxy(type, (proxy, method, values) -> {
            arrived.addAll(List.of(method, values == null ? List.of() : Arrays.asList(values)));
            return answer[0];
        }));
        List<Method> methods = Stream.of(type.getDeclaredMethods()).sorted(Comparator.comparing(Method::toString))
                .filter(method -> !method.toString().contains("Stream")).collect(toList());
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
        Traffic remote = reach(Traffic.class, mock(Traffic.class));
        Traffic.Carried large = Traffic.Carried.of(Rig.LINK.src(), new byte[Remote.MAX_MESSAGE_BYTES / 4]);
        assertRefused("may have " + Remote.MAX_MESSAGE_BYTES, () -> remote.emit(Collections.nCopies(4, large)));

        messages.handlers.replaceAll((key, handler) -> call -> {
            call[1] ^= 1;
            return handler.apply(call);
        });
        assertRefused("different versions", () -> remote.emit(List.of()));

        messages.handlers.replaceAll((key, handler) -> call -> new CompletableFuture<>());
        isThere = false;
        assertRefused("may or may not", () -> remote.emit(List.of()));
    }

    private static void assertRefused(String words, Runnable call) {
        String message = assertThrows(IllegalStateException.class, call::run).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void damagedBytesAreReadOrRefusedAndNothingWorse() throws IOException {
        TypeToken<?> type = TypeToken.of(TopologyInfo.class);
        ValueCodec codec = ValueCodec.of(type);
        int refused = 0;
        for (int round = 0; round < 500; round++) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            codec.write(new DataOutputStream(out), arbitrary(type));
            byte[] bytes = out.toByteArray();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                codec.read(new DataInputStream(new ByteArrayInputStream(bytes)));
            } catch (IOException e) {
                refused++;
            }
        }
        assertTrue(refused > 0);
        assertThrows(IllegalArgumentException.class, () -> ValueCodec.of(TypeToken.of(Object.class)));
    }
}
