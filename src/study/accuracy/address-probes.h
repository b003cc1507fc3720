/* The probes whose times depend on true addresses. Their inputs are listed in probes.c. */
#pragma once

#include "machine/mesh/mesh.h"
#include "sim/job.h"

double ts_measure_strided(TsRank *rank, const TsProblem *problem, const double *inputs);
double ts_measure_stream(TsRank *rank, const TsProblem *problem, const double *inputs);
double ts_measure_spawn(TsRank *rank, const TsProblem *problem, const double *inputs);
double ts_measure_pro_dma(TsRank *rank, const TsProblem *problem, const double *inputs);

/* The seconds of a kernel on a mesh of its own, without the launch. Only rank 0 runs it. */
double ts_time_on_mesh(const TsRank *rank, const TsProblem *problem, TsMeshKernel kernel);
