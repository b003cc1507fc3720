/* The memory of the computer that runs the simulator. ts_host_can_hold() is in <taihusim/host.h>. */
#pragma once

#include <taihusim/host.h>

/* Bytes that this process may still take. `root` holds proc/ and sys/, and is "/" outside a test. */
double ts_host_free_bytes(const char *root);
/* Bytes that it may still map, touched or not, under ulimit -v and -d. */
double ts_host_free_address_bytes(const char *root);
