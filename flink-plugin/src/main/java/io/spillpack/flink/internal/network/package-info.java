/**
 * The TCP connections between TaskManagers. Not for users.
 *
 * <p>{@link io.spillpack.flink.internal.network.NetworkHook} gives each connection a handshake. If
 * both ends have Spillpack on, each then gets an {@code Endpoint}, which turns the bytes that Flink
 * writes into checked packets, and the peer's packets back into exactly the bytes that Flink wrote
 * there. It is done this low because a channel counts and checkpoints its buffers as they arrive:
 * any higher, compressed bytes would skew debloating and enter unaligned checkpoints.
 *
 * <p>All the state of a connection belongs to its event loop, so only what the connections of a
 * TaskManager share is thread-safe.
 */
@NullMarked
package io.spillpack.flink.internal.network;

import org.jspecify.annotations.NullMarked;
