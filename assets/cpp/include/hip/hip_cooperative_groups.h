// HIP's name for the header of cooperative groups.
#pragma once

#include "../cooperative_groups.h"
