package org.scmptcp.cli;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.onosproject.cli.AbstractChoicesCompleter;
import org.onosproject.cli.AbstractShellCommand;
import org.scmptcp.api.ConnectionInfo;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.api.Query;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.api.SubflowInfo;

/** What the Tab key offers. */
public final class Completers {
    private static final int MAX_CONNECTIONS = 1000;
    /** A name with anything else in it would be read by the shell, so its switch is offered by id alone. */
    private static final Pattern SAFE_NAME = Pattern.compile("\\w[\\w.-]*");

    private Completers() {
    }

    private static Stream<String> names(Enum<?>[] constants) {
        return Stream.of(constants).map(Json::name);
    }

    private static Stream<String> switches(ScmptcpService service) {
        return service.topology().switches().stream().flatMap(each ->
                Stream.concat(Stream.of(each.id().toString()),
                        each.name().filter(SAFE_NAME.asMatchPredicate()).stream()));
    }

    /** Offers what the service knows, or nothing if it refuses what has been typed so far. */
    public abstract static class Base extends AbstractChoicesCompleter {
        abstract Stream<String> offer(ScmptcpService service);

        @Override
        protected List<String> choices() {
            try {
                return offer(AbstractShellCommand.get(ScmptcpService.class)).collect(toList());
            } catch (ScmptcpException e) {
                return List.of();
            }
        }
    }

    /** One that depends on the words before. Karaf also has it vouch for each of those, and shows it only that word. */
    public abstract static class Dependent extends Base {
        abstract Stream<String> offerAfter(ScmptcpService service, List<String> typed);

        @Override
        Stream<String> offer(ScmptcpService service) {
            List<String> typed = List.of(commandLine.getArguments()).subList(0, commandLine.getCursorArgumentIndex());
            return typed.isEmpty() ? Stream.ofNullable(commandLine.getCursorArgument()) : offerAfter(service, typed);
        }
    }

    /** The ids of the fastest connections that fit. */
    @Service
    public static class Connections extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            Query query = Query.builder()
                    .search(Optional.ofNullable(Strings.emptyToNull(commandLine.getCursorArgument())))
                    .sort(Query.Sort.RATE).descending(true).limit(MAX_CONNECTIONS).build();
            return service.connections(query).items().stream().map(ConnectionInfo::id);
        }
    }

    /** The source ports of the connection that was typed last. */
    @Service
    public static class Ports extends Dependent {
        @Override
        Stream<String> offerAfter(ScmptcpService service, List<String> typed) {
            return service.connection(Iterables.getLast(typed)).subflows().stream()
                    .map(subflow -> Integer.toString(subflow.srcPort()));
        }
    }

    /** Switches' ids and names. */
    @Service
    public static class Switches extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return switches(service);
        }
    }

    /** Links' ids. */
    @Service
    public static class Links extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return service.links().stream().map(LinkInfo::id);
        }
    }

    /** Links and switches. */
    @Service
    public static class Targets extends Links {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return Stream.concat(super.offer(service), switches(service));
        }
    }

    /** What is drained. */
    @Service
    public static class Drains extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return service.drains().stream().map(DrainInfo::id);
        }
    }

    /** The traffic classes. */
    @Service
    public static class ClassNames extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return service.classes().stream().map(each -> each.trafficClass().name());
        }
    }

    /** The policies. */
    @Service
    public static class Policies extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return service.settings().stream().filter(setting -> setting.name().equals("policy"))
                    .flatMap(setting -> setting.choices().stream());
        }
    }

    /** The settings. */
    @Service
    public static class SettingNames extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return service.settings().stream().map(SettingInfo::name);
        }
    }

    /** After a setting's name its values, and otherwise the names. */
    @Service
    public static class SettingWords extends Dependent {
        @Override
        Stream<String> offerAfter(ScmptcpService service, List<String> typed) {
            boolean namesOnly = typed.contains("-d") || typed.contains("--default");
            return service.settings().stream()
                    .filter(setting -> !namesOnly && setting.name().equals(Iterables.getLast(typed))).findAny()
                    .map(setting -> Stream.concat(setting.choices().stream(), Stream.of(setting.value())))
                    .orElseGet(() -> service.settings().stream().map(SettingInfo::name));
        }
    }

    /** A subflow's states. */
    @Service
    public static class States extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return names(SubflowInfo.State.values());
        }
    }

    /** What lists are sorted by. */
    @Service
    public static class Sorts extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return names(Query.Sort.values());
        }
    }

    /** The kinds of events. */
    @Service
    public static class EventKinds extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return names(ScmptcpEvent.Type.values());
        }
    }

    /** The severities of events. */
    @Service
    public static class Severities extends Base {
        @Override
        Stream<String> offer(ScmptcpService service) {
            return names(EventInfo.Severity.values());
        }
    }
}
