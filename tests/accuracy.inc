# Tests of the model against measurements.
