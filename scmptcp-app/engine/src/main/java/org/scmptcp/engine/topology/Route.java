package org.scmptcp.engine.topology;

import static java.util.stream.Collectors.toList;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.stream.IntStream;

/** A way from one host port to another. Both directions of a flow use it. */
@AutoValue
public abstract class Route {
    public abstract Port source();

    /** Empty when both ports are on one switch. */
    public abstract ImmutableList<Link> links();

    public abstract Port target();

    public static Route of(Port source, List<Link> links, Port target) {
        return new AutoValue_Route(source, ImmutableList.copyOf(links), target);
    }

    /** The route as traffic in the given direction sees it. */
    public Route toward(Direction direction) {
        return direction == Direction.FORWARD
                ? this : of(target(), Lists.transform(links().reverse(), Link::reversed), source());
    }

    public int hops() {
        return links().size();
    }

    /** The port by which traffic enters the route's switch number {@code index}, from 0 to {@link #hops}. */
    public Port inPort(int index) {
        return index == 0 ? source() : links().get(index - 1).dst();
    }

    public Port outPort(int index) {
        return index == hops() ? target() : links().get(index).src();
    }

    /** The first switch and the last, or the only one. */
    public List<String> endSwitches() {
        return hops() == 0 ? List.of(source().switchId()) : List.of(source().switchId(), target().switchId());
    }

    public List<String> switches() {
        return IntStream.rangeClosed(0, hops()).mapToObj(index -> inPort(index).switchId()).collect(toList());
    }
}
