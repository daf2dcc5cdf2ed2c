// All of it is in `limits.h`.
#pragma once

#include <limits.h>
