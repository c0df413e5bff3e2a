// Table look-up: interpolates the time of injection in a map over engine speed and load.
#include "control.h"

enum { points = 6, samples = 224 };

static const int32_t speeds[points] = {600, 1200, 2000, 3200, 4800, 7000};
static const int32_t loads[points] = {0, 100, 250, 450, 700, 1000};
static const int32_t microseconds[points][points] = {
    {900, 1500, 2600, 4100, 6000, 8200},  {880, 1550, 2750, 4400, 6500, 8900},
    {850, 1600, 2900, 4700, 7000, 9700},  {830, 1680, 3100, 5100, 7600, 10600},
    {820, 1640, 3000, 5000, 7500, 10400}, {800, 1560, 2800, 4600, 6900, 9500},
};

static uint16_t injection_times[samples];

/// The last point at or below a value, which lies below the axis's end.
static int segment_of(const int32_t* axis, int32_t value) {
    int index = 0;
    while (axis[index + 1] <= value) {
        ++index;
    }
    return index;
}

static int32_t interpolate(const int32_t* axis, int32_t value, int32_t low, int32_t high) {
    return low + ((high - low) * (value - axis[0]) / (axis[1] - axis[0]));
}

struct output table_lookup(uint32_t data_set) {
    uint32_t state = data_set;
    for (int sample = 0; sample < samples; ++sample) {
        const int32_t speed = *speeds + (int32_t)next_input(&state, speeds[points - 1] - *speeds);
        const int32_t load = (int32_t)next_input(&state, loads[points - 1]);
        const int row = segment_of(speeds, speed);
        const int column = segment_of(loads, load);
        const int32_t* slower = &microseconds[row][column];
        const int32_t* faster = &microseconds[row + 1][column];
        injection_times[sample] = interpolate(
            &speeds[row], speed, interpolate(&loads[column], load, slower[0], slower[1]),
            interpolate(&loads[column], load, faster[0], faster[1]));
    }
    return (struct output){injection_times, sizeof injection_times};
}
