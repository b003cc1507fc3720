/* Numbers to and from text. All of it is public. */
#pragma once

#include <taihusim/text.h>
