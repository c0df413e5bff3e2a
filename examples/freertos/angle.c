// Angle to time: follows a crankshaft by the teeth of its wheel, and finds for each of four
// cylinders when the spark is due.
#include "control.h"

enum {
    teeth = 60,
    tooth_angle = 3600 / teeth, // in tenths of a degree, like all angles here
    teeth_per_stroke = teeth / 2,
    strokes = 16,
    lead_teeth = 8, // the timer is set this many teeth before top dead centre
};

static uint32_t spark_times[strokes];

/// A faster engine needs an earlier spark.
static uint32_t advance_angle(uint32_t tooth_period) {
    const uint32_t rpm = 60000000 / (tooth_period * teeth);
    const uint32_t angle = 80 + (rpm / 20);
    return angle < 400 ? angle : 400;
}

struct output angle_to_time(uint32_t data_set) {
    uint32_t state = data_set;
    uint32_t period = 250 + (100 * data_set); // microseconds from tooth to tooth
    uint32_t smooth_period = period * 16;
    uint32_t now = 0;
    for (uint32_t tooth = 0; tooth < strokes * teeth_per_stroke; ++tooth) {
        period += next_input(&state, 7) - 3;
        now += period;
        smooth_period += period - (smooth_period / 16);
        if (tooth % teeth_per_stroke == teeth_per_stroke - lead_teeth) {
            const uint32_t angle = (lead_teeth * tooth_angle) - advance_angle(smooth_period / 16);
            spark_times[tooth / teeth_per_stroke] =
                now + (angle * smooth_period / (16 * tooth_angle));
        }
    }
    return (struct output){spark_times, sizeof spark_times};
}
