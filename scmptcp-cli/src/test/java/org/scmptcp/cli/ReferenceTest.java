package org.scmptcp.cli;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.io.Resources;
import java.io.File;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.EventInfo;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpEvent;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.runtime.RuntimeCounter;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.operate.PlainCause;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.sflow.SflowCounter;

/** Holds the tables of {@code docs/reference.md} to the code. The prose between them is written by hand. */
class ReferenceTest {
    private static final Path PAGE = Path.of("../docs/reference.md");
    private static final String REWRITE = "mvn -pl scmptcp-cli -am test -Dtest=ReferenceTest"
            + " -Dsurefire.failIfNoSpecifiedTests=false -Dscmptcp.rewrite";

    @Test
    void theTablesAreCurrent() throws IOException, ClassNotFoundException {
        String page = Files.readString(PAGE);
        page = withTable(page, "Commands", row("Command", "Does", "Options"), commands());
        page = withTable(page, "Settings", row("Setting", "Default", "Meaning"), settings());
        page = withTable(page, "Warnings", row("Warning", "Raised when"), warnings());
        page = withTable(page, "Counters", row("Counter", "Counts"), counters());
        page = withTable(page, "Events", row("Severity", "Kinds"), events());
        page = withTable(page, "Causes of plain TCP", row("Causes"), Stream.of(row(names(PlainCause.values()))));
        if (System.getProperty("scmptcp.rewrite") != null) {
            Files.writeString(PAGE, page);
        }
        assertTrue(page.equals(Files.readString(PAGE)), "docs/reference.md is stale. Rewrite it with: " + REWRITE);
    }

    @Test
    void eachSettingsDescriptionHasItsBoundsAndChoices() throws IOException {
        Map<String, String> descriptions = descriptions();
        for (Setting<?> setting : Settings.ALL) {
            List<String> words = List.of(descriptions.get(setting.name()).split("[^\\w-]+"));
            Stream<String> bounds = Pattern.compile("\\d+").matcher(setting.allowed()).results()
                    .map(MatchResult::group);
            assertEquals(List.of(), Stream.concat(bounds, setting.choices().stream())
                    .filter(word -> !words.contains(word)).collect(toList()),
                    "ScmptcpManager.cfgdef leaves these out of the description of " + setting.name());
        }
    }

    private static Stream<String> commands() throws ClassNotFoundException {
        List<Class<?>> types = new ArrayList<>();
        for (String file : new File("src/main/java/org/scmptcp/cli")
                .list((in, name) -> name.endsWith("Command.java"))) {
            types.add(Class.forName("org.scmptcp.cli." + file.replace(".java", "")));
        }
        return types.stream().filter(type -> type.isAnnotationPresent(Command.class))
                .sorted(comparing(type -> type.getAnnotation(Command.class).name())).map(ReferenceTest::command);
    }

    private static String command(Class<?> type) {
        Command command = type.getAnnotation(Command.class);
        String arguments = onFields(type, Argument.class).sorted(comparing(Argument::index)).map(argument -> {
            String name = argument.name().toUpperCase(Locale.ROOT) + (argument.multiValued() ? "..." : "");
            return argument.required() ? " " + name : " [" + name + "]";
        }).collect(joining());
        String options = onFields(type, Option.class)
                .map(option -> code(option.aliases().length > 0 ? option.aliases()[0] : option.name()))
                .sorted().collect(joining(" "));
        return row(code(command.scope() + ":" + command.name() + arguments), command.description(), options);
    }

    /** Leaves out what all commands have. */
    private static <A extends Annotation> Stream<A> onFields(Class<?> type, Class<A> annotation) {
        return Stream.<Class<?>>iterate(type, each -> each != ScmptcpCommand.class, Class::getSuperclass)
                .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
                .map(field -> field.getAnnotation(annotation)).filter(Objects::nonNull);
    }

    private static Stream<String> settings() throws IOException {
        Map<String, String> descriptions = descriptions();
        return Settings.ALL.stream().map(setting -> row(code(setting.name()),
                setting.defaultText().isEmpty() ? "empty" : setting.defaultText(), descriptions.get(setting.name())));
    }

    /** As ONOS is given them, by name. */
    private static Map<String, String> descriptions() throws IOException {
        return Resources.readLines(Resources.getResource("org/scmptcp/app/ScmptcpManager.cfgdef"),
                        StandardCharsets.UTF_8).stream().filter(line -> !line.startsWith("#"))
                .map(line -> line.split("\\|")).collect(toMap(cells -> cells[0], cells -> cells[3]));
    }

    private static Stream<String> warnings() {
        return Arrays.stream(WarningKind.values()).map(kind -> row(code(kind.code()), kind.meaning()));
    }

    private static Stream<String> counters() {
        return Stream.of(
                Arrays.stream(Counter.values()).map(each -> row(code(each.label()), each.meaning())),
                Arrays.stream(RuntimeCounter.values()).map(each -> row(code(each.label()), each.meaning())),
                Arrays.stream(SflowCounter.values()).map(each -> row(code(each.label()), each.meaning())))
                .flatMap(rows -> rows);
    }

    private static Stream<String> events() {
        return Arrays.stream(EventInfo.Severity.values()).map(severity -> row(names(severity), names(
                Arrays.stream(ScmptcpEvent.Type.values()).filter(type -> type.severity() == severity)
                        .toArray(Enum<?>[]::new))));
    }

    /** Replaces the first table after a heading. */
    private static String withTable(String page, String heading, String head, Stream<String> rows) {
        Matcher table = Pattern.compile("(?m)^## " + heading + "\n(?:(?!\\|).*\n)*((?:\\|.*\n)+)").matcher(page);
        assertTrue(table.find(), "docs/reference.md has no table under " + heading);
        return page.substring(0, table.start(1)) + head + head.replaceAll("[^|\n]+", "---") + rows.collect(joining())
                + page.substring(table.end(1));
    }

    private static String row(String... cells) {
        return Arrays.stream(cells).map(cell -> cell.isEmpty() ? " " : " " + cell + " ")
                .collect(joining("|", "|", "|\n"));
    }

    private static String names(Enum<?>... constants) {
        return Arrays.stream(constants).map(constant -> code(Json.name(constant))).collect(joining(", "));
    }

    private static String code(String text) {
        return "`" + text + "`";
    }
}
