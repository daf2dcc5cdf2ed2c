// All of it is in `roctx.h`.
#pragma once

#include <roctx.h>
