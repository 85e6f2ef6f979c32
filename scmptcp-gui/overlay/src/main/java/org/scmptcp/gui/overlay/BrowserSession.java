package org.scmptcp.gui.overlay;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.onlab.osgi.ServiceDirectory;
import org.onosproject.ui.RequestHandler;
import org.onosproject.ui.UiConnection;
import org.onosproject.ui.UiMessageHandler;

/**
 * One browser's socket. The classic GUI asks for each picture, so nothing runs here once it has left the view.
 * GUI2 runs none of our scripts, and can only be pushed to.
 */
final class BrowserSession extends UiMessageHandler {
    static final String QUESTION = "scmptcpOverlayQuestion";
    static final String ANSWER = "scmptcpOverlayAnswer";

    /** ONOS opens a socket before it checks the login, and gives this name to one that has none. */
    private static final String NO_LOGIN = "unknown";

    private final Function<Question, ObjectNode> answering;
    private final Set<BrowserSession> pushable;

    /** The session is in {@code pushable} while it may be sent highlights that it did not ask for. */
    BrowserSession(Function<Question, ObjectNode> answering, Set<BrowserSession> pushable) {
        this.answering = answering;
        this.pushable = pushable;
    }

    @Override
    public void init(UiConnection connection, ServiceDirectory directory) {
        super.init(connection, directory);
        if (!NO_LOGIN.equals(connection.userName())) {
            pushable.add(this);
        }
    }

    @Override
    public void destroy() {
        pushable.remove(this);
        super.destroy();
    }

    void push(ObjectNode message) {
        sendMessage(message);
    }

    @Override
    protected Collection<RequestHandler> createRequestHandlers() {
        return List.of(new RequestHandler(QUESTION) {
            @Override
            public void process(ObjectNode payload) {
                // Only the classic GUI asks, and a push would paint over its answers.
                pushable.remove(BrowserSession.this);
                sendMessage(ANSWER, answer(payload).put("serial", payload.path("serial").asLong()));
            }
        });
    }

    private ObjectNode answer(ObjectNode payload) {
        try {
            return answering.apply(new Question(payload));
        } catch (IllegalArgumentException | IllegalStateException e) {
            return objectNode().put("error", e.getMessage());
        }
    }
}
