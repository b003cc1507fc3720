# Tests of the course's labs.
