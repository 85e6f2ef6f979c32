package org.scmptcp.app.classes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.scmptcp.app.json.StrictJson.each;
import static org.scmptcp.app.json.StrictJson.required;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.ClassJson;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;
import org.scmptcp.app.json.StrictJson;
import org.scmptcp.app.json.Term;

/** A list of classes as JSON, the same in REST, the network configuration and the stored file. */
final class ClassFormat {
    /** The list's key, and the field of a refusal that concerns no single class. */
    static final String KEY = "classes";

    private ClassFormat() {
    }

    static List<TrafficClass> read(InputStream json) {
        Document document = StrictJson.read(json, Document.class, KEY, ClassInfo.MAX_BYTES, "use wider prefixes");
        return TrafficClass.checkList(each(KEY, document.classes, TrafficClass.LIMIT, Entry::toClass));
    }

    static void write(List<TrafficClass> classes, OutputStream out) throws IOException {
        out.write((ClassJson.definitions(classes).toPrettyString() + "\n").getBytes(UTF_8));
    }

    private static String[] texts(String key, List<Term> terms) {
        return each(key, requireNonNullElse(terms, List.of()), TrafficMatch.MAX_ITEMS, term -> term.text)
                .toArray(String[]::new);
    }

    private static final class Document {
        List<Entry> classes;
    }

    private static final class Entry {
        String name;
        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        List<Term> prefixes;
        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        List<Term> ports;
        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        List<Term> protocols;
        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        List<Term> dscp;
        Double weight;
        Boolean lowDelay;
        Boolean exclude;

        /** It is taken and ignored, so that a listing can be edited and loaded. */
        String source;

        TrafficClass toClass() {
            return TrafficClass.builder(required("name", name))
                    .match(TrafficMatch.ANY.withPrefixes(texts("prefixes", prefixes)).withPorts(texts("ports", ports))
                            .withProtocols(texts("protocols", protocols)).withDscp(texts("dscp", dscp)))
                    .weight(requireNonNullElse(weight, 1.0)).lowDelay(Boolean.TRUE.equals(lowDelay))
                    .exclude(Boolean.TRUE.equals(exclude)).build();
        }
    }
}
