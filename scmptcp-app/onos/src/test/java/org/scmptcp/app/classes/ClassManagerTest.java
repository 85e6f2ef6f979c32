package org.scmptcp.app.classes;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;
import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;
import static org.scmptcp.api.ScmptcpException.Kind.NOT_FOUND;
import static org.scmptcp.app.classes.ClassFormatTest.json;
import static org.scmptcp.app.testing.Rig.assertRefused;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scmptcp.api.ClassInfo;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.Warning;
import org.scmptcp.app.testing.Rig;

class ClassManagerTest {
    private final Rig rig = new Rig();
    private Path file;
    private ClassManager classes;

    @BeforeEach
    void start(@TempDir Path folder) {
        file = folder.resolve("classes.json");
        restart();
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    private void restart() {
        rig.loop.call((engine, nowMs) -> engine.classesChanged(nowMs, List.of()));
        classes = new ClassManager(rig.loop, Rig.file(file));
        classes.start();
        classes.configured(List.of());
    }

    private void put(String name, int weight, String before) {
        classes.put(TrafficClass.builder(name).weight(weight).build(), Optional.ofNullable(before));
    }

    /** Each class as its name and its weight. */
    private void assertInForce(String expected) {
        List<TrafficClass> listed = Lists.transform(classes.list(), ClassInfo::trafficClass);
        assertEquals(expected, listed.stream().map(each -> each.name() + (int) each.weight()).collect(joining(" ")));
        assertEquals(listed, rig.loop.ask(engine -> engine.classes().all()));
    }

    @Test
    void storedClassesKeepTheirOrderAndComeBeforeConfiguredOnes() {
        classes.configured(ClassFormat.read(json("{'name': 'x'}, {'name': 'b', 'weight': 9}")));
        classes.load(json("{'name': 'a'}, {'name': 'b'}"));
        put("c", 1, null);
        put("a", 2, null);
        assertInForce("a2 b1 c1 x1");
        put("c", 3, "b");
        put("a", 4, "b");
        put("b", 5, "b");
        assertInForce("c3 a4 b5 x1");
        classes.remove("b");
        assertInForce("c3 a4 x1 b9");
        assertRefused(CONFLICT, "name", () -> classes.remove("x"));
        assertRefused(NOT_FOUND, "before", () -> put("d", 1, "y"));

        restart();
        assertInForce("c3 a4");
        classes.clear();
        restart();
        assertInForce("");
    }

    @Test
    void whatIsRefusedOrCannotBeStoredLeavesTheOldClasses() throws IOException {
        put("a", 2, null);
        assertRefused(BAD_INPUT, "classes[1].weight", () -> classes.load(json("{'name':'b'},{'name':'c','weight':0}")));
        Files.createDirectory(file.resolveSibling("classes.json.new"));
        assertThrows(IllegalStateException.class, () -> put("b", 1, null));
        assertInForce("a2");
        restart();
        assertInForce("a2");
    }

    @Test
    void anUnreadableFileIsLeftAloneUntilAWholeListReplacesIt() throws IOException {
        Files.writeString(file, "{");
        restart();
        assertEquals(Optional.of("classesUnreadable"), classes.warning().map(Warning::kind));
        assertRefused(CONFLICT, "classes", () -> put("a", 1, null));
        assertEquals("{", Files.readString(file));
        classes.load(json("{'name': 'a'}"));
        assertEquals(Optional.empty(), classes.warning());
    }
}
