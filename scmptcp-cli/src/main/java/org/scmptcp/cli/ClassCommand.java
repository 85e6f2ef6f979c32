package org.scmptcp.cli;

import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;

import com.google.common.primitives.Doubles;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.ClassJson;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;

/** Stores or removes one traffic class. */
@Service
@Command(scope = "scmptcp", name = "class", description = "Stores a traffic class, in place of any of that name")
public class ClassCommand extends ScmptcpCommand {
    @Argument(name = "name", required = true, description = "The class's name")
    @Completion(Completers.ClassNames.class)
    String name;

    @Option(name = "--prefixes", multiValued = true, description = "Either address is in one, such as 10.1.0.0/16")
    String[] prefixes = {};

    @Option(name = "--ports", multiValued = true, description = "Either port is among these, such as 22,5000-5100")
    String[] ports = {};

    @Option(name = "--protocols", multiValued = true, description = "Some of tcp, udp and icmp")
    String[] protocols = {};

    @Option(name = "--dscp", multiValued = true, description = "Numbers, or names such as EF")
    String[] dscp = {};

    @Option(name = "--weight", description = "How much each connection counts, from 0.01 to 100")
    String weight;

    @Option(name = "--low-delay", description = "It takes the quickest path")
    boolean lowDelay;

    @Option(name = "--exclude", description = "It is not steered")
    boolean exclude;

    @Option(name = "--before", description = "Puts it before this class")
    @Completion(Completers.ClassNames.class)
    String before;

    @Option(name = "--remove", description = "Removes the class instead")
    boolean remove;

    @Override
    void run(ScmptcpService service) {
        boolean treated = weight != null || lowDelay || exclude;
        BAD_INPUT.unless(!remove || !treated && before == null && match().equals(TrafficMatch.ANY), "remove",
                "give only the name with --remove");
        // Otherwise the name alone, typed to see a class, would replace it with one that matches everything.
        BAD_INPUT.unless(remove || treated, "weight",
                "give --weight, --low-delay, --exclude or --remove; scmptcp:classes lists the classes");
        List<ClassInfo> classes = remove ? service.removeClass(name)
                : service.putClass(TrafficClass.builder(name).match(match()).weight(weight()).lowDelay(lowDelay)
                        .exclude(exclude).build(), Optional.ofNullable(before));
        show(classes, ClassJson::classes, ClassesListCommand::write);
    }

    private TrafficMatch match() {
        return TrafficMatch.ANY.withPrefixes(prefixes).withPorts(ports).withProtocols(protocols).withDscp(dscp);
    }

    private double weight() {
        Double value = Doubles.tryParse(Objects.requireNonNullElse(weight, "1"));
        BAD_INPUT.unless(value != null, "weight", "'%s' is not a number such as 3 or 0.5", weight);
        return value;
    }
}
