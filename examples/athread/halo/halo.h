/* What the MPE and the CPEs share. The plate is cut into 8 x 8 tiles, one for each CPE. */
#define TILE 32
#define SIDE (8 * TILE)

typedef struct {
    double *plate; /* SIDE x SIDE temperatures. Beyond its edges they are 0 */
    int steps;
} Job;
