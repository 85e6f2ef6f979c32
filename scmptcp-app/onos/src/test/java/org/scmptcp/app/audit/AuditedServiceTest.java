package org.scmptcp.app.audit;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verifyNoInteractions;

import com.google.common.base.Defaults;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Caller;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.ScmptcpService;
import org.scmptcp.api.Warning;

class AuditedServiceTest {
    private static final List<Method> ACTIONS =
            Stream.of(ScmptcpService.class.getMethods()).filter(AuditedService::isAction).collect(toList());

    private final ScmptcpService leader = mock(ScmptcpService.class);
    private Auditor auditor;

    @BeforeEach
    void build(@TempDir Path folder) {
        auditor = new Auditor("n0", new AuditTrail(folder.resolve("trail")), mock(AuditSync.class), leader);
    }

    private ScmptcpService as(String user, boolean admin) {
        return auditor.serviceFor(Caller.of(Caller.FrontEnd.SHELL, Optional.of(user), admin));
    }

    private List<String> messages() {
        return auditor.entries(AuditQuery.parse(Map.of())).items().stream().map(AuditEntry::message).collect(toList());
    }

    @Test
    void theActionsAreThese() {
        assertEquals(Set.of("configure", "open", "close", "reroute", "pin", "unpin", "drain", "restore", "loadPlan",
                "clearPlan", "loadClasses", "putClass", "removeClass", "clearClasses"),
                ACTIONS.stream().map(Method::getName).collect(toSet()),
                "List a new action here. Mark a method that changes nothing with @Question.");
    }

    @Test
    void aViewerIsRefusedEveryActionAndNoQuestion() {
        for (Method action : ACTIONS) {
            Object[] arguments = Stream.of(action.getParameterTypes()).map(Defaults::defaultValue).toArray();
            assertInstanceOf(ScmptcpException.Forbidden.class, assertThrows(InvocationTargetException.class,
                    () -> action.invoke(as("vera", false), arguments)).getCause());
        }
        verifyNoInteractions(leader);
        assertEquals(List.of(), as("vera", false).drains());
        assertEquals(ACTIONS.size(), messages().size());
    }

    @Test
    void eachActionIsRecordedWithItsArgumentsAndItsEnd() {
        doThrow(new ScmptcpException.NotFound("target", "no such switch")).when(leader).drain(any());
        doThrow(new IllegalStateException("no leader")).when(leader).clearPlan();
        doAnswer(call -> {
            call.<InputStream>getArgument(0).transferTo(OutputStream.nullOutputStream());
            return null;
        }).when(leader).loadPlan(any());
        ScmptcpService service = as("adam", true);

        service.open("ab", 5001, 2, Optional.empty(), false);
        service.configure(Collections.singletonMap("policy", null));
        service.loadPlan(new ByteArrayInputStream(new byte[] {'a', 'b', 'c'}));
        assertThrows(ScmptcpException.NotFound.class, () -> service.drain("s1\n\u001b[2J"));
        assertThrows(IllegalStateException.class, service::clearPlan);

        assertEquals(Stream.of("open connection=ab, srcPort=5001, count=2, backup=false.",
                "configure policy=(default).",
                "loadPlan sha256=ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad.",
                "drain target=s1??[2J. Refused: no such switch", "clearPlan. Failed: no leader")
                .map("adam, through the shell: "::concat).collect(toList()), messages());
    }

    @Test
    void aConfigurationThatIsAnnouncedAgainIsNoChange() {
        ConfigRecorder recorder = new ConfigRecorder(auditor, null, () -> true);
        Stream.of("{}", "{}", null, "{}").forEach(json -> recorder.record("plan", Optional.ofNullable(json)));
        assertEquals(3, messages().size());
    }

    @Test
    void aWarningIsRecordedOnceThoughItFlickersOrItsLeaderChanges() {
        List<Warning> full = List.of(Warning.of("tableFull", "s1 is full.", "Wait."));
        for (int term = 0; term < 2; term++) {
            WarningRecorder recorder = new WarningRecorder(auditor);
            recorder.start(List.of(), 0);
            for (long nowMs = 0; nowMs < 20_000; nowMs += 1000) {
                recorder.review(nowMs % 2000 == 0 ? List.of() : full, nowMs);
            }
            recorder.review(term == 0 ? full : List.of(), 20_000 + WarningRecorder.CALM_MS);
        }
        String start = "A node began to lead, with the default settings.";
        assertEquals(List.of(start, "s1 is full.", start, "No longer so: s1 is full."), messages());
    }

    @Test
    void aTextThatKeepsChangingIsRecordedEverMoreSeldom() {
        WarningRecorder recorder = new WarningRecorder(auditor);
        for (int second = 0; second < 100; second++) {
            recorder.review(List.of(Warning.of("overload", Integer.toString(second), "")), second * 1000L);
        }
        assertEquals(List.of("0", "1", "3", "7", "15", "31", "63"), messages());
    }
}
