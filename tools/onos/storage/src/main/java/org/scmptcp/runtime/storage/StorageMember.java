package org.scmptcp.runtime.storage;

import io.atomix.core.Atomix;
import io.atomix.protocols.raft.partition.RaftPartitionGroup;
import java.io.File;

/**
 * Holds the consistent stores of a cluster, in place of Atomix's agent, which is not published. It is one member with
 * one partition: more of them on the same machine would survive nothing more, and cost it a core.
 */
public final class StorageMember {
    private StorageMember() {
    }

    /** Takes the cluster's name, this member's id, address and port, and its data folder. It runs until killed. */
    public static void main(String[] arguments) throws InterruptedException {
        String id = arguments[1];
        String address = arguments[2];
        File data = new File(arguments[4]);
        Atomix member = Atomix.builder()
                .withClusterId(arguments[0])
                .withMemberId(id)
                .withHost(address)
                .withMessagingInterface(address)
                .withPort(Integer.parseInt(arguments[3]))
                .withManagementGroup(group("system", id, data))
                .withPartitionGroups(group("raft", id, data))
                .build();
        member.start().whenComplete((started, failure) -> {
            if (failure != null) {
                failure.printStackTrace();
                // Netty's threads would keep a useless process alive.
                System.exit(1);
            }
        });
        Thread.currentThread().join();
    }

    private static RaftPartitionGroup group(String name, String member, File data) {
        return RaftPartitionGroup.builder(name)
                .withNumPartitions(1)
                .withMembers(member)
                .withDataDirectory(new File(data, name))
                .build();
    }
}
