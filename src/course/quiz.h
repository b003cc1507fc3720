/* The data of one check, and the judging of a program's answer to it. The files are those of labs/main.c. */
#pragma once

#include "course/labs.h"

/* The centroids and then every rank's samples, as f32. */
GBytes *ts_quiz_make(const TsLab *lab, guint64 seed);
/* NULL if the answer is right, or else its first fault. */
char *ts_quiz_judge(const TsLab *lab, GBytes *quiz, GBytes *answer);
