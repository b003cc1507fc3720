/* Estimates only rank plans: every time that is reported is simulated. */
#pragma once

#include "plan.h"

/* The machine's constants, looked up once. */
typedef struct {
    const TsProblem *problem;
    double clock_hz, dma_bandwidth, port_bandwidth, data_bus_bandwidth, dma_latency_s, transaction_bytes,
        request_gap_s, block_gap_s;
    double bus_bandwidth, message_bytes, bus_latency_cycles, combine_cycles, compare_cycles;
    double spawn_s, signal_cycles;
    double cgs_per_node, network_bandwidth, local_bandwidth, message_s;
} TsRates;

TsRates ts_rates_of(const TsProblem *problem);

/* One iteration, and the part of it that does not depend on how the CPEs share their CG's work. */
double ts_estimate_s(const TsRates *rates, const TsPlan *plan);
double ts_estimate_around_mesh_s(const TsRates *rates, const TsPlan *plan);
/* A lap of the ring of centroids=rotate, if each of its steps has kernels that take so long. */
double ts_estimate_lap_s(const TsRates *rates, const TsPlan *plan, double step_s);
