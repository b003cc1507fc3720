/* What the program is given, and what it must fill in. Both arrays lie in main memory. */
#pragma once

#define N 65536

extern float in[N], out[N];
