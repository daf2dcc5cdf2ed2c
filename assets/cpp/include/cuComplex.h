// Complex numbers, in CUDA's spelling.
#pragma once

#include "dagscope/device/device.h"

#define DAGSCOPE_SPELL(name) cu##name
#define DAGSCOPE_MAKE(name) make_cu##name
#include "dagscope/device/complex.inc"
