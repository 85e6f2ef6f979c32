package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.ArrayList;
import java.util.List;
import org.scmptcp.api.LinkInfo.Kind;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;

/** One direction of a link, access links included. Both ports of an access link are the switch's. */
@AutoValue
public abstract class LinkName {
    public abstract Kind kind();

    public abstract Port src();

    public abstract Port dst();

    public static LinkName of(Link link) {
        return of(Kind.BETWEEN_SWITCHES, link.src(), link.dst());
    }

    /** A route's links as its forward traffic meets them: the two access links first, as the load model has them. */
    public static List<LinkName> along(Route route) {
        List<LinkName> names = new ArrayList<>(route.hops() + 2);
        names.add(of(Kind.FROM_HOST, route.source(), route.source()));
        names.add(of(Kind.TO_HOST, route.target(), route.target()));
        route.links().forEach(link -> names.add(of(link)));
        return names;
    }

    @Override
    public final String toString() {
        return (kind() == Kind.FROM_HOST ? "host" : src()) + "-" + (kind() == Kind.TO_HOST ? "host" : dst());
    }

    public static LinkName of(Kind kind, Port src, Port dst) {
        return new AutoValue_LinkName(kind, src, dst);
    }
}
