/* What host.c and slave.c agree on. */
#pragma once

#define CPES 64
#define TILES 4 /* of each CPE */
#define TILE 512
