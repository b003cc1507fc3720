/* Random numbers by counter: a hash of the seed, the stream and the index. */
#include "taihusim.h"

/* The finaliser of SplitMix64 (Steele, Lea and Flood, OOPSLA 2014). */
static guint64 mix(guint64 x)
{
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

double ts_random(guint64 seed, guint64 stream, guint64 index)
{
    return ((double)(mix(mix(mix(seed) ^ stream) ^ index) >> 12) + 0.5) * 0x1p-52;
}
