// Complex numbers, in HIP's spelling.
#pragma once

#include "../dagscope/device/device.h"

#define DAGSCOPE_SPELL(name) hip##name
#define DAGSCOPE_MAKE(name) make_hip##name
#include "../dagscope/device/complex.inc"
