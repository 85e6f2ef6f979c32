package org.scmptcp.app;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Map;
import org.onosproject.cluster.ClusterMetadata;
import org.onosproject.core.DefaultApplicationId;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.scmptcp.app.testing.FakeCluster;

/** Whole nodes of a {@link FakeCluster}. The services that it does not offer are mocks. */
final class FakeNodes {
    private FakeNodes() {
    }

    static ScmptcpManager of(FakeCluster cluster, int index, Path folder) {
        ScmptcpManager node = new ScmptcpManager();
        for (Field field : ScmptcpManager.class.getDeclaredFields()) {
            try {
                if (Modifier.isProtected(field.getModifiers())) {
                    field.set(node, mock(field.getType()));
                }
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
        node.folder = folder;
        node.cluster = cluster.cluster(index);
        node.leadership = cluster.leadership(index);
        node.messages = cluster.messages.of(cluster.ids.get(index));
        node.storage = cluster.storage(index);
        node.components = cluster.components();
        when(node.core.registerApplication(any())).thenReturn(new DefaultApplicationId(1, "app"));
        doReturn(mock(ClusterMetadata.class)).when(node.metadata).getClusterMetadata();
        return node;
    }

    static ScmptcpManager activate(ScmptcpManager node, Map<String, Object> settings) {
        node.activate(mock(BundleContext.class, call -> mock(ServiceRegistration.class)), settings);
        return node;
    }
}
