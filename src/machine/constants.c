#include "machine/constants.h"

#include <stddef.h>

#define AT(field) offsetof(TsMachine, field)
#define TREE "//cluster[@topology='FAT_TREE']"
#define MESH "//cluster[contains(@id,'-mesh')]"
#define BANDWIDTH TS_UNIT_BANDWIDTH, 1e3, 1e18
#define DELAY TS_UNIT_SECONDS, 0, 1
#define CYCLES TS_UNIT_CYCLES, 0, 1e9
#define CLOCK TS_UNIT_CLOCK, 1e6, 1e12

const TsConstant ts_constants[] = {
    {"cgs-per-node", AT(cgs_per_node), TS_UNIT_COUNT, 1, 16, TREE "/@core"},
    {"supernode-nodes", AT(supernode_nodes), TS_UNIT_COUNT, 1, 4096, ""},
    {"uplinks", AT(uplinks), TS_UNIT_COUNT, 1, 1024, ""},
    {"ldm", AT(ldm_bytes), TS_UNIT_BYTES, 1024, 0x1p30},
    {"memory", AT(memory_bytes), TS_UNIT_BYTES, 1024, 0x1p50},
    {"cpe-clock", AT(cpe_clock_hz), CLOCK, MESH "/@speed"},
    {"mpe-clock", AT(mpe_clock_hz), CLOCK, "//host[contains(@id,'-mpe')]/@speed"},
    {"mpe-copy-bandwidth", AT(mpe_copy_bandwidth), BANDWIDTH, "//link[contains(@id,'-mpe-copy')]/@bandwidth"},
    {"lanes-f32", AT(lanes_f32), TS_UNIT_COUNT, 1, 1024},
    {"lanes-f64", AT(lanes_f64), TS_UNIT_COUNT, 1, 1024},
    {"divide", AT(divide_cycles), CYCLES},
    {"scalar-stream", AT(scalar_stream_cycles), CYCLES},
    {"vector-stream", AT(vector_stream_cycles), CYCLES},
    {"scalar-term", AT(scalar_term_cycles), CYCLES},
    {"scalar-distance", AT(scalar_distance_cycles), CYCLES},
    {"vector-term", AT(vector_term_cycles), CYCLES},
    {"vector-tail", AT(vector_tail_cycles), CYCLES},
    {"vector-distance", AT(vector_distance_cycles), CYCLES},
    {"blocked-efficiency", AT(blocked_efficiency), TS_UNIT_RATIO, 1e-3, 1},
    {"blocked-distance", AT(blocked_distance_cycles), CYCLES},
    {"register-bandwidth", AT(register_bandwidth), BANDWIDTH,
     "//link[contains(@id,'-row') or contains(@id,'-column')]/@bandwidth"},
    {"register-message", AT(register_message_bytes), TS_UNIT_BYTES, 32, 4096},
    {"register-latency", AT(register_latency_cycles), CYCLES},
    {"register-combine", AT(register_combine_cycles), CYCLES},
    {"register-compare", AT(register_compare_cycles), CYCLES},
    {"dma-bandwidth", AT(dma_bandwidth), BANDWIDTH, MESH "/@bb_bw"},
    {"dma-port-bandwidth", AT(dma_port_bandwidth), BANDWIDTH, MESH "/@bw"},
    {"dma-bus-bandwidth", AT(dma_bus_bandwidth), BANDWIDTH, "//link[contains(@id,'-data')]/@bandwidth"},
    {"dma-latency", AT(dma_latency_s), DELAY, MESH "/@bb_lat"},
    {"dma-transaction", AT(dma_transaction_bytes), TS_UNIT_BYTES, 1, 65536},
    {"dma-request-gap", AT(dma_request_gap_s), DELAY},
    {"dma-block-gap", AT(dma_block_gap_s), DELAY},
    {"dma-short-put-gap", AT(dma_short_put_gap_s), DELAY},
    {"spawn", AT(spawn_s), DELAY},
    {"signal", AT(signal_cycles), CYCLES},
    {"network-bandwidth", AT(network_bandwidth), BANDWIDTH, TREE "/@bw"},
    {"network-latency", AT(network_latency_s), DELAY, TREE "/@lat"},
    {"mpi-local-bandwidth", AT(mpi_local_bandwidth), BANDWIDTH, TREE "/@loopback_bw"},
    {"mpi-send-overhead", AT(mpi_send_overhead_s), DELAY},
    {"mpi-receive-overhead", AT(mpi_receive_overhead_s), DELAY},
    {"mpi-eager-limit", AT(mpi_eager_limit_bytes), TS_UNIT_BYTES, 0, 0x1p20},
    {"mpi-eager-bandwidth", AT(mpi_eager_bandwidth), BANDWIDTH},
    {"mpi-handshake", AT(mpi_handshake_s), DELAY},
    {"slow-nodes", AT(slow_nodes), TS_UNIT_COUNT, 0, 1e6},
    {"slow-node-speed", AT(slow_node_speed), TS_UNIT_RATIO, 1e-3, 1},
    {"slow-uplinks", AT(slow_uplinks), TS_UNIT_COUNT, 0, 1024},
    {"slow-uplink-speed", AT(slow_uplink_speed), TS_UNIT_RATIO, 1e-3, 1},
    {NULL},
};

const TsConstant *ts_constant_find(const char *key, GError **error)
{
    for (const TsConstant *constant = ts_constants; constant->key != NULL; constant++)
        if (g_str_equal(constant->key, key))
            return constant;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT,
                "the machine has no constant '%s'; 'taihusim platform --keys' lists them", key);
    return NULL;
}

double ts_constant_value(const TsConstant *constant, const TsMachine *machine)
{
    return G_STRUCT_MEMBER(double, machine, constant->offset);
}

gboolean ts_constant_parse(const TsConstant *constant, const char *what, const char *text, double *value,
                           GError **error)
{
    if (!ts_unit_parse(what, text, constant->unit, value, error))
        return FALSE;
    if (*value >= constant->least && *value <= constant->most)
        return TRUE;
    g_set_error(error, TS_ERROR, TS_ERROR_INPUT, "%s: '%s' is out of range; give %s to %s", what, text,
                ts_unit_format(constant->least, constant->unit).text,
                ts_unit_format(constant->most, constant->unit).text);
    return FALSE;
}
