package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.app.topology.TopologyReader;
import org.scmptcp.engine.operate.Drain;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.topology.Edge;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;

/** Reads the ways in which an operator names switches and links. A link is known by the port at either end. */
final class NetworkNames {
    private static final int MAX_LENGTH = 512;
    private static final Pattern PORT = Pattern.compile("(.+?)/(\\d{1,10})(?:-(.+))?");
    private static final Pattern PADDING = Pattern.compile("(?<=^of:)0+(?=.)");
    private static final String HOST = "host";

    /** By id, of every switch that ONOS knows. One without a name has its id. */
    private final Map<String, String> names;
    private final List<Link> links;

    /** The links are given in both directions. */
    NetworkNames(Map<String, String> names, List<Link> links) {
        this.names = names;
        this.links = links;
    }

    /** The drained links and switches can be named even while they are down. */
    static NetworkNames of(DeviceService devices, Topology topology, List<Drain> drains) {
        Map<String, String> names = new HashMap<>();
        List<Link> links = topology.edges().stream().map(Edge::link).collect(toList());
        for (Drain drain : drains) {
            drain.link().ifPresentOrElse(link -> links.addAll(List.of(link, link.reversed())),
                    () -> names.put(drain.id(), drain.id()));
        }
        links.forEach(link -> names.put(link.src().switchId(), link.src().switchId()));
        names.putAll(read(devices));
        return new NetworkNames(names, links.stream().distinct().collect(toList()));
    }

    /** The name of each switch that ONOS knows, or else its id, by id. */
    static Map<String, String> read(DeviceService devices) {
        Map<String, String> names = new HashMap<>();
        Iterables.filter(devices.getDevices(), TopologyReader::isOurs).forEach(device -> names.put(
                device.id().toString(),
                Objects.toString(device.annotations().value(AnnotationKeys.NAME), device.id().toString())));
        return names;
    }

    /** The switches that have a name or an id, in any case. The front ends show an id without its leading zeros. */
    Set<String> called(String word) {
        return names.keySet().stream().filter(id -> Stream.of(names.get(id), id, PADDING.matcher(id).replaceFirst(""))
                .anyMatch(word::equalsIgnoreCase)).collect(toSet());
    }

    String name(String switchId) {
        return names.getOrDefault(switchId, switchId);
    }

    /** The id of the switch that has this id or name. */
    Optional<String> findSwitch(String field, String text) {
        if (text == null || text.length() > MAX_LENGTH) {
            throw new ScmptcpException.BadInput(field, "a name of at most " + MAX_LENGTH + " characters is needed");
        }
        List<String> found = names.containsKey(text) ? List.of(text)
                : names.keySet().stream().filter(id -> names.get(id).equals(text)).collect(toList());
        if (found.size() > 1) {
            throw new ScmptcpException.Conflict(
                    field, found.size() + " switches have the name " + Setting.quote(text) + "; use the id of one");
        }
        return found.stream().findAny();
    }

    String switchId(String field, String text) {
        return findSwitch(field, text).orElseThrow(() -> new ScmptcpException.NotFound(
                field, "no switch has the id or name " + Setting.quote(text)));
    }

    /** A port at one end of the named link, which may be an access link or down. */
    Port port(String field, String text) {
        findSwitch(field, text).ifPresent(id -> {
            throw new ScmptcpException.BadInput(field, Setting.quote(text) + " is a switch, not a link");
        });
        return byPort(field, text)
                .or(() -> text.startsWith(HOST + "-")
                        ? byPort(field, text.substring(HOST.length() + 1)) : Optional.empty())
                .or(() -> bySwitches(field, text))
                .orElseThrow(() -> new ScmptcpException.NotFound(field, "nothing has the name " + Setting.quote(text)
                        + "; a link is named as SWITCH/PORT, SWITCH/PORT-SWITCH/PORT or SWITCH-SWITCH"));
    }

    /** The named switch, or the named link between two switches. */
    Drain drain(String field, String text, long madeAtMs) {
        return findSwitch(field, text).map(id -> Drain.ofSwitch(id, madeAtMs)).orElseGet(() -> {
            Port port = port(field, text);
            return Drain.ofLink(linkFrom(port).orElseThrow(() -> new ScmptcpException.NotFound(
                    field, "no working link leads from " + inWords(port) + " to another switch")), madeAtMs);
        });
    }

    private Optional<Port> byPort(String field, String text) {
        Matcher parts = PORT.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String far = parts.group(3);
        return findSwitch(field, parts.group(1)).map(id -> Port.of(id, Long.parseLong(parts.group(2))))
                .filter(port -> far == null || linkFrom(port).map(Link::dst)
                        .map(end -> far.equals(end.toString()) || far.equals(name(end.switchId()) + "/" + end.number()))
                        .orElse(true));
    }

    private Optional<Port> bySwitches(String field, String text) {
        List<Port> found = links.stream().filter(link -> spellings(link.src()).anyMatch(near ->
                spellings(link.dst()).anyMatch(far -> text.equals(near + "-" + far)))).map(Link::src).collect(toList());
        if (found.size() > 1) {
            throw new ScmptcpException.Conflict(field, found.size() + " links have the name " + Setting.quote(text)
                    + "; name one by its port, such as " + inWords(found.get(0)));
        }
        return found.stream().findAny();
    }

    private String inWords(Port port) {
        return new Prose(() -> names).apply(port.toString());
    }

    private Stream<String> spellings(Port port) {
        return Stream.of(port.switchId(), name(port.switchId()));
    }

    private Optional<Link> linkFrom(Port port) {
        return links.stream().filter(link -> link.src().equals(port)).findFirst();
    }
}
