/* The machine's constants, and where each stands in a platform file. */
#pragma once

#include "machine/units.h"

/* In bytes, seconds, cycles and their ratios. platforms/taihulight.xml explains each. */
typedef struct {
    double cgs_per_node, supernode_nodes, uplinks;
    double ldm_bytes, memory_bytes;
    double cpe_clock_hz, mpe_clock_hz, mpe_copy_bandwidth;
    double lanes_f32, lanes_f64, divide_cycles, scalar_stream_cycles, vector_stream_cycles;
    double scalar_term_cycles, scalar_distance_cycles;
    double vector_term_cycles, vector_tail_cycles, vector_distance_cycles;
    double blocked_efficiency, blocked_distance_cycles;
    double register_bandwidth, register_message_bytes, register_latency_cycles;
    double register_combine_cycles, register_compare_cycles;
    double dma_bandwidth, dma_port_bandwidth, dma_bus_bandwidth, dma_latency_s, dma_transaction_bytes;
    double dma_request_gap_s, dma_block_gap_s, dma_short_put_gap_s;
    double spawn_s, signal_cycles;
    double network_bandwidth, network_latency_s, mpi_local_bandwidth;
    double mpi_send_overhead_s, mpi_receive_overhead_s, mpi_handshake_s;
    double mpi_eager_limit_bytes, mpi_eager_bandwidth;
    double slow_nodes, slow_node_speed, slow_uplinks, slow_uplink_speed;
} TsMachine;

typedef struct {
    const char *key;
    gsize offset; /* in TsMachine */
    TsUnit unit;
    double least, most;
    const char *xpath; /* of its attributes; NULL for a <prop> named as the key, "" if part of the topology */
} TsConstant;

/* Ends with a NULL key. */
extern const TsConstant ts_constants[];

const TsConstant *ts_constant_find(const char *key, GError **error);
double ts_constant_value(const TsConstant *constant, const TsMachine *machine);
/* Parses a value and checks its range. */
gboolean ts_constant_parse(const TsConstant *constant, const char *what, const char *text, double *value,
                           GError **error);
