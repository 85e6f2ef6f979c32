package org.scmptcp.gui.overlay;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentCaptor;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.net.device.DeviceService;
import org.onosproject.ui.JsonUtils;
import org.onosproject.ui.UiConnection;
import org.onosproject.ui.UiExtension;
import org.onosproject.ui.UiExtensionService;
import org.onosproject.ui.UiMessageHandler;

class OverlayManagerTest {
    private final OverlayManager manager = new OverlayManager();

    @BeforeEach
    void wire() {
        manager.service = Samples.service(List.of(Samples.link(1, 2, 0.5).build()), 0);
        manager.deviceService = mock(DeviceService.class);
        manager.componentConfigService = mock(ComponentConfigService.class);
    }

    @Test
    void runsWithoutAGui() {
        manager.activate(Map.of());
        manager.deactivate();
        verify(manager.componentConfigService).registerProperties(OverlayManager.class);
    }

    @Test
    void pushesOnlyWhenSwitchedOnAndOnlyToOpenSocketsWithALoginThatDoNotAsk() {
        UiExtension extension = activate();
        Browser watching = new Browser(extension, "onos");
        Browser anonymous = new Browser(extension, "unknown");
        Browser closed = new Browser(extension, "onos");
        Browser classic = new Browser(extension, "onos");
        closed.handler.destroy();
        classic.ask();
        manager.push();
        assertEquals(List.of(), watching.received);

        manager.modified(Map.of(OverlayManager.PUSH_SETTING, "true"));
        manager.push();
        manager.deactivate();
        assertEquals("showHighlights", watching.received.get(0).get("event").asText());
        assertEquals("50%", watching.received.get(0).at("/payload/links/0/label").asText());
        assertEquals(List.of(0, 0, 1),
                List.of(anonymous.received.size(), closed.received.size(), classic.received.size()));
    }

    @Test
    void pageThatOutlivesTheApplicationIsToldToReload() {
        UiExtension extension = activate();
        Browser browser = new Browser(extension, "onos");
        assertEquals("50%", browser.ask().at("/payload/highlights/links/0/label").asText());
        manager.deactivate();
        verify(manager.gui).unregister(extension);
        assertTrue(browser.ask().at("/payload/error").asText().contains("Reload"));
        assertEquals(7, browser.ask().at("/payload/serial").asInt());
    }

    /** A missing file removes the overlay without a word, and a misnamed module stops the whole GUI. */
    @Test
    void resourcesAreWhereTheGuiLooksForThem() throws IOException {
        UiExtension extension = activate();
        manager.deactivate();
        String id = extension.views().get(0).id();
        String tags = new String(extension.css().readAllBytes(), StandardCharsets.UTF_8)
                + new String(extension.js().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(4, Pattern.compile("\"app/view/" + id + "/([^\"]+)").matcher(tags).results()
                .filter(file -> extension.resource(id, file.group(1)) != null).count());
        assertNotNull(extension.resource(id, "panel.html"));
        String script = new String(extension.resource(id, "overlay.js").readAllBytes(), StandardCharsets.UTF_8);
        assertTrue(script.contains("module('ov" + Character.toUpperCase(id.charAt(0)) + id.substring(1) + "', ["));
        assertTrue(script.contains("overlayId: '" + id + "'"));
    }

    private UiExtension activate() {
        manager.gui = mock(UiExtensionService.class);
        manager.activate(Map.of());
        ArgumentCaptor<UiExtension> extension = ArgumentCaptor.forClass(UiExtension.class);
        verify(manager.gui).register(extension.capture());
        return extension.getValue();
    }

    private static final class Browser {
        private final List<ObjectNode> received = new CopyOnWriteArrayList<>();
        private final UiMessageHandler handler;

        Browser(UiExtension extension, String user) {
            UiConnection socket = mock(UiConnection.class);
            when(socket.userName()).thenReturn(user);
            doAnswer(call -> received.add(call.getArgument(0))).when(socket).sendMessage(any());
            doAnswer(call -> received.add(JsonUtils.envelope(call.getArgument(0), call.getArgument(1))))
                    .when(socket).sendMessage(any(), any());
            handler = extension.messageHandlerFactory().newHandlers().iterator().next();
            handler.init(socket, null);
        }

        ObjectNode ask() {
            handler.process(JsonUtils.envelope(BrowserSession.QUESTION,
                    JsonNodeFactory.instance.objectNode().put("serial", 7)));
            return received.get(received.size() - 1);
        }
    }
}
