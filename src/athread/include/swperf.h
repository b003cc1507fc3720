/* The event counters of -lswperf. They are not simulated: any function named penv_* links, and counts 0. */
#pragma once
