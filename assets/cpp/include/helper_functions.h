// Stands in for the CUDA samples' header of this name, unless the program has its own. It has nothing for images.
#pragma once

#if __has_include_next(<helper_functions.h>)
#include_next <helper_functions.h>
#else
#include <assert.h>
#include <helper_string.h>
#include <helper_timer.h>
#include <math.h>
#include <stdio.h>

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>
#endif
