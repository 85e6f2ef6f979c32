package org.scmptcp.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.reflect.TypeToken;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.onlab.packet.IpAddress;
import org.onlab.packet.IpPrefix;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.onosproject.net.LinkKey;
import org.onosproject.net.PortNumber;
import org.scmptcp.engine.wire.Address;

/**
 * Writes and reads the values of one declared type: numbers, text, enums, collections, ONOS's identifiers, and
 * AutoValue classes made of those.
 *
 * <p>No class is named in the bytes, so a sender cannot choose what is built. Kryo would need every implementation of
 * every list registered, and would miss one only when it is first sent. Here an unknown type fails in {@link #of}.
 */
final class ValueCodec {
    /** Of one text, array or collection. Memory is taken only as the bytes arrive. */
    static final int MAX_LENGTH = 1 << 24;

    private static final ValueCodec INT = new ValueCodec(
            "int", (out, value) -> out.writeInt((Integer) value), DataInputStream::readInt);
    private static final ValueCodec LONG = new ValueCodec(
            "long", (out, value) -> out.writeLong((Long) value), DataInputStream::readLong);
    private static final ValueCodec BYTES = new ValueCodec("bytes", (out, value) -> {
        writeLength(out, ((byte[]) value).length);
        out.write((byte[]) value);
    }, ValueCodec::readBytes);
    private static final ValueCodec TEXT =
            BYTES.as(String.class, text -> text.getBytes(UTF_8), bytes -> new String((byte[]) bytes, UTF_8));
    private static final ValueCodec DEVICE = named(DeviceId.class, DeviceId::deviceId);
    private static final ValueCodec POINT = row(List.of(DEVICE, LONG)).as(ConnectPoint.class,
            point -> List.of(point.deviceId(), point.port().toLong()),
            row -> new ConnectPoint(item(row, 0), PortNumber.portNumber(ValueCodec.<Long>item(row, 1))));
    private static final Map<Class<?>, ValueCodec> PLAIN = Map.ofEntries(
            Map.entry(Void.class, new ValueCodec("void", (out, value) -> { }, in -> null)),
            Map.entry(Boolean.class, new ValueCodec(
                    "boolean", (out, value) -> out.writeBoolean((Boolean) value), DataInputStream::readBoolean)),
            Map.entry(Integer.class, INT),
            Map.entry(Long.class, LONG),
            Map.entry(Double.class,
                    LONG.as(Double.class, Double::doubleToLongBits, bits -> Double.longBitsToDouble((Long) bits))),
            Map.entry(byte[].class, BYTES),
            Map.entry(String.class, TEXT),
            Map.entry(Address.class, BYTES.as(Address.class, Address::bytes, bytes -> Address.of((byte[]) bytes))),
            Map.entry(DeviceId.class, DEVICE),
            Map.entry(HostId.class, named(HostId.class, HostId::hostId)),
            Map.entry(IpAddress.class, named(IpAddress.class, IpAddress::valueOf)),
            Map.entry(IpPrefix.class, named(IpPrefix.class, IpPrefix::valueOf)),
            Map.entry(ConnectPoint.class, POINT),
            Map.entry(LinkKey.class, row(List.of(POINT, POINT)).as(LinkKey.class,
                    link -> List.of(link.src(), link.dst()), row -> LinkKey.linkKey(item(row, 0), item(row, 1)))));

    @FunctionalInterface
    private interface Writer {
        void write(DataOutputStream out, Object value) throws IOException;
    }

    @FunctionalInterface
    private interface Reader {
        Object read(DataInputStream in) throws IOException;
    }

    /** Describes the layout. Two builds that agree on it understand each other. */
    final String shape;

    private final Writer writer;
    private final Reader reader;

    private ValueCodec(String shape, Writer writer, Reader reader) {
        this.shape = shape;
        this.writer = writer;
        this.reader = reader;
    }

    /** Throws {@link IllegalArgumentException} for a type that cannot travel. */
    static ValueCodec of(TypeToken<?> type) {
        Class<?> raw = type.wrap().getRawType();
        List<ValueCodec> parts = Stream.of(raw.getTypeParameters()).map(type::resolveType).map(ValueCodec::of)
                .collect(toList());
        if (PLAIN.containsKey(raw)) {
            return PLAIN.get(raw);
        } else if (raw.isEnum()) {
            List<?> constants = List.of(raw.getEnumConstants());
            return new ValueCodec(constants.toString(), (out, value) -> out.writeInt(((Enum<?>) value).ordinal()),
                    in -> constants.get(in.readInt()));
        } else if (raw == List.class) {
            return many(parts.get(0));
        } else if (raw == Set.class) {
            return many(parts.get(0)).as(Set.class, set -> set,
                    items -> Collections.unmodifiableSet(new LinkedHashSet<>((List<?>) items)));
        } else if (raw == Optional.class) {
            return parts.get(0).as(Optional.class, optional -> ((Optional<?>) optional).orElse(null),
                    Optional::ofNullable);
        } else if (raw == Map.class) {
            return many(row(parts)).as(Map.class, map -> ((Map<?, ?>) map).entrySet().stream()
                    .map(entry -> Arrays.asList(entry.getKey(), entry.getValue())).collect(toList()), ValueCodec::map);
        }
        return autoValue(type);
    }

    /** A list with one item for each codec. */
    static ValueCodec row(List<ValueCodec> columns) {
        String shape = columns.stream().map(column -> column.shape).collect(joining(",", "(", ")"));
        return new ValueCodec(shape, (out, row) -> {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).write(out, item(row, i));
            }
        }, in -> {
            List<Object> row = new ArrayList<>(columns.size());
            for (ValueCodec column : columns) {
                row.add(column.read(in));
            }
            return row;
        });
    }

    /** Any value may be null. */
    void write(DataOutputStream out, Object value) throws IOException {
        out.writeBoolean(value != null);
        if (value != null) {
            writer.write(out, value);
        }
    }

    Object read(DataInputStream in) throws IOException {
        try {
            return in.readBoolean() ? reader.read(in) : null;
        } catch (RuntimeException e) {
            throw new IOException("a value is malformed", e);
        }
    }

    private <T> ValueCodec as(Class<T> type, Function<T, Object> to, Function<Object, T> from) {
        return new ValueCodec(type.getSimpleName() + ":" + shape,
                (out, value) -> write(out, to.apply(type.cast(value))), in -> from.apply(read(in)));
    }

    private static <T> ValueCodec named(Class<T> type, Function<String, T> parser) {
        return TEXT.as(type, Object::toString, text -> parser.apply((String) text));
    }

    private static ValueCodec many(ValueCodec item) {
        return new ValueCodec(item.shape + "*", (out, items) -> {
            writeLength(out, ((Collection<?>) items).size());
            for (Object each : (Collection<?>) items) {
                item.write(out, each);
            }
        }, in -> {
            List<Object> items = new ArrayList<>();
            for (int left = readLength(in); left > 0; left--) {
                items.add(item.read(in));
            }
            return Collections.unmodifiableList(items);
        });
    }

    private static Map<?, ?> map(Object rows) {
        Map<Object, Object> map = new LinkedHashMap<>();
        ((List<?>) rows).forEach(row -> map.put(item(row, 0), item(row, 1)));
        return Collections.unmodifiableMap(map);
    }

    /** AutoValue's class has a field for each property, and a constructor that takes them in the same order. */
    private static ValueCodec autoValue(TypeToken<?> type) {
        Class<?> raw = type.getRawType();
        try {
            String name = raw.getName().replace('$', '_').replaceFirst("[^.]+$", "AutoValue_$0");
            Class<?> made = Class.forName(name, false, raw.getClassLoader());
            List<Field> fields = Stream.of(made.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers())).collect(toList());
            Constructor<?> constructor =
                    made.getDeclaredConstructor(fields.stream().map(Field::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            List<ValueCodec> columns = new ArrayList<>();
            for (Field field : fields) {
                field.setAccessible(true);
                columns.add(of(type.resolveType(raw.getDeclaredMethod(field.getName()).getGenericReturnType())));
            }
            ValueCodec row = row(columns);
            return new ValueCodec(fields.stream().map(Field::getName).collect(toList()) + row.shape,
                    (out, value) -> row.writer.write(out, properties(fields, value)),
                    in -> build(constructor, (List<?>) row.reader.read(in)));
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(type + " cannot travel between nodes", e);
        }
    }

    private static List<Object> properties(List<Field> fields, Object value) throws IOException {
        List<Object> properties = new ArrayList<>(fields.size());
        try {
            for (Field field : fields) {
                properties.add(field.get(value));
            }
        } catch (IllegalAccessException e) {
            throw new IOException(e);
        }
        return properties;
    }

    private static Object build(Constructor<?> constructor, List<?> properties) throws IOException {
        try {
            return constructor.newInstance(properties.toArray());
        } catch (ReflectiveOperationException e) {
            throw new IOException("a value is malformed", e);
        }
    }

    @SuppressWarnings("unchecked") // The row's codec has a column of that type there.
    private static <T> T item(Object row, int index) {
        return (T) ((List<?>) row).get(index);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        int length = readLength(in);
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new IOException("a value is cut short");
        }
        return bytes;
    }

    private static void writeLength(DataOutputStream out, int length) throws IOException {
        out.writeInt(checkLength(length));
    }

    private static int readLength(DataInputStream in) throws IOException {
        return checkLength(in.readInt());
    }

    private static int checkLength(int length) throws IOException {
        if (length < 0 || length > MAX_LENGTH) {
            throw new IOException("a length of " + length + " is beyond the limit of " + MAX_LENGTH);
        }
        return length;
    }
}
