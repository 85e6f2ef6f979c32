package org.scmptcp.app.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.AnnotatedConstructor;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleAbstractTypeResolver;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.onlab.packet.IpAddress;
import org.onlab.packet.IpPrefix;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.onosproject.net.LinkKey;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Address;

/**
 * The JSON in which values pass between nodes: an object of each value's fields. Operators never see it.
 *
 * <p>The reader says which type it expects. No class is named in the text and no annotation is heeded, so a sender
 * cannot choose what is built. A field that is unknown or missing is an error, which shows a node of another release.
 * ONOS's Kryo would need every implementation of every list registered, and would miss one only when it is first sent.
 */
public final class ValueJson {
    public static final ObjectMapper MAPPER = JsonMapper.builder().annotationIntrospector(new ConstructorOfFields())
            .visibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
            .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .addModules(new Jdk8Module(), new Conversions()).build();

    private ValueJson() {
    }

    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith("org.scmptcp.") && !type.isEnum();
    }

    /** Each of our values has one constructor, which takes its fields in their order. AutoValue makes them so. */
    private static final class ConstructorOfFields extends NopAnnotationIntrospector {
        @Override
        public JsonCreator.Mode findCreatorAnnotation(
                MapperConfig<?> config, com.fasterxml.jackson.databind.introspect.Annotated member) {
            return member instanceof AnnotatedConstructor && isOurs(member.getRawType())
                    ? JsonCreator.Mode.PROPERTIES : null;
        }

        @Override
        public String findImplicitPropertyName(AnnotatedMember member) {
            return member instanceof AnnotatedParameter && isOurs(member.getDeclaringClass())
                    ? fields(member.getDeclaringClass()).skip(((AnnotatedParameter) member).getIndex())
                            .findFirst().orElseThrow().getName()
                    : null;
        }

        private static Stream<Field> fields(Class<?> type) {
            return type == null ? Stream.empty() : Stream.concat(fields(type.getSuperclass()),
                    Stream.of(type.getDeclaredFields()).filter(field -> !Modifier.isStatic(field.getModifiers())));
        }
    }

    /** The types that are written as another. */
    private static final class Conversions extends SimpleModule {
        Conversions() {
            convert(Address.class, byte[].class, Address::bytes, Address::of);
            convert(DeviceId.class, String.class, DeviceId::toString, DeviceId::deviceId);
            convert(HostId.class, String.class, HostId::toString, HostId::hostId);
            convert(IpAddress.class, String.class, IpAddress::toString, IpAddress::valueOf);
            convert(IpPrefix.class, String.class, IpPrefix::toString, IpPrefix::valueOf);
            convert(ConnectPoint.class, Port.class, Translation::port, Translation::point);
            convert(LinkKey.class, ConnectPoint[].class, link -> new ConnectPoint[] {link.src(), link.dst()},
                    ends -> LinkKey.linkKey(ends[0], ends[1]));
            setAbstractTypes(new SimpleAbstractTypeResolver() {
                @Override
                public JavaType findTypeMapping(DeserializationConfig config, JavaType type) {
                    return type.isAbstract() && isOurs(type.getRawClass())
                            ? config.constructSpecializedType(type, autoValueOf(type.getRawClass())) : null;
                }
            });
        }

        private static Class<?> autoValueOf(Class<?> type) {
            try {
                return Class.forName(type.getName().replace('$', '_').replaceFirst("[^.]+$", "AutoValue_$0"), false,
                        type.getClassLoader());
            } catch (ClassNotFoundException e) {
                throw new IllegalArgumentException(type + " cannot pass between nodes", e);
            }
        }

        private <T, F> void convert(Class<T> type, Class<F> form, Function<T, F> to, Function<F, T> from) {
            addSerializer(type, new JsonSerializer<>() {
                @Override
                public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                    provider.defaultSerializeValue(to.apply(value), out);
                }
            });
            addDeserializer(type, new JsonDeserializer<T>() {
                @Override
                public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                    return from.apply(context.readValue(in, form));
                }
            });
        }
    }
}
