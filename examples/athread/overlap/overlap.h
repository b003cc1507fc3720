/* What the MPE and the CPEs share. */
#define SHARE 16384 /* values for each CPE */

extern double values[64][SHARE], sums[64];

static inline double polynomial(double x)
{
    return (((((x + 1) * x + 2) * x + 3) * x + 4) * x + 5) * x + 6;
}
