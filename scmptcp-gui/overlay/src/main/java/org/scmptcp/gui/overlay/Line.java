package org.scmptcp.gui.overlay;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.scmptcp.api.LinkInfo;

/** Both directions of a link, which the GUIs draw as one line with one label. */
final class Line {
    private final ConnectPoint one;
    private final ConnectPoint other;
    private final List<LinkInfo> directions = new ArrayList<>();

    private Line(LinkInfo link) {
        // GUI2 finds a line only under the id that has the lesser switch first.
        boolean ordered = link.src().deviceId().toString().compareTo(link.dst().deviceId().toString()) <= 0;
        one = ordered ? link.src() : link.dst();
        other = ordered ? link.dst() : link.src();
    }

    static List<Line> merge(Collection<LinkInfo> links) {
        Map<String, Line> lines = new LinkedHashMap<>();
        for (LinkInfo link : links) {
            Line line = new Line(link);
            lines.computeIfAbsent(line.id(), id -> line).directions.add(link);
        }
        return List.copyOf(lines.values());
    }

    String id() {
        return one + "-" + other;
    }

    /** The classic GUI keeps a line under the id of the direction that it heard of first. */
    String reverseId() {
        return other + "-" + one;
    }

    /** That of the busier direction, or empty if neither has been measured. */
    OptionalDouble utilisation() {
        return directions.stream().filter(link -> link.source().isPresent()).mapToDouble(LinkInfo::utilisation).max();
    }

    boolean bottleneck() {
        return fullDirection().isPresent();
    }

    /** If both are bottlenecks, the one with more flows. */
    Optional<LinkInfo> fullDirection() {
        return directions.stream().filter(LinkInfo::bottleneck).max(Comparator.comparingInt(LinkInfo::flows));
    }

    /** A path names only switches, so it counts as crossing each of several parallel links. */
    boolean isOn(List<DeviceId> path) {
        int first = path.indexOf(one.deviceId());
        int second = path.indexOf(other.deviceId());
        return first >= 0 && second >= 0 && Math.abs(first - second) == 1;
    }
}
