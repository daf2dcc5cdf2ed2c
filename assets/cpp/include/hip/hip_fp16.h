// HIP's name for the header of 16-bit floats.
#pragma once

#include "../cuda_fp16.h"
