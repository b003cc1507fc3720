// Heat spreads over a plate: at each step a cell becomes the mean of its four neighbours. The CPEs work it
// out, and then the MPE does, alone. Usage: halo [STEPS]
#include <chrono>
#include <cstdio>
#include <vector>

#include <crts.h>

#include "halo.h"

extern "C" void SLAVE_FUN(spread)(Job *job);

using Plate = std::vector<double>;

static void spread_serially(Plate &plate, int steps)
{
    auto at = [&](int row, int column) {
        return row >= 0 && row < SIDE && column >= 0 && column < SIDE ? plate[row * SIDE + column] : 0;
    };
    Plate next(plate.size());
    for (int step = 0; step < steps; step++) {
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++)
                next[row * SIDE + column] =
                    (at(row - 1, column) + at(row + 1, column) + at(row, column - 1) + at(row, column + 1)) /
                    4;
        plate.swap(next);
    }
}

static void spread_on_cpes(Plate &plate, int steps)
{
    Job job = {plate.data(), steps};
    CRTS_athread_spawn(SLAVE_FUN(spread), &job);
    CRTS_athread_join();
}

template <class Spread> static double microseconds_of(Spread spread, Plate &plate, int steps)
{
    auto began = std::chrono::steady_clock::now();
    spread(plate, steps);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count();
}

int main(int argc, char **argv)
{
    int steps = argc > 1 ? atoi(argv[1]) : 20;
    Plate plate(SIDE * SIDE);
    for (size_t cell = 0; cell < plate.size(); cell++)
        plate[cell] = cell * cell % 101;
    Plate reference = plate;

    CRTS_init();
    double cpes_us = microseconds_of(spread_on_cpes, plate, steps);
    double mpe_us = microseconds_of(spread_serially, reference, steps);

    int wrong = 0;
    double squares = 0;
    for (size_t cell = 0; cell < plate.size(); cell++) {
        wrong += plate[cell] != reference[cell];
        squares += plate[cell] * plate[cell];
    }
    std::printf("%d steps: %.0f us on the CPEs, %.0f us on the MPE\n", steps, cpes_us, mpe_us);
    std::printf("sum of squares %.12g, %d wrong\n", squares, wrong);
    return wrong != 0;
}
