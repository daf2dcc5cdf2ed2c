// Everything that CUDA and HIP give a kernel without an #include.
#pragma once

#include "atomics.h"
#include "bits.h"
#include "library.h"
#include "maths.h"
#include "packed.h"
#include "qualifiers.h"
#include "threads.h"
#include "vectors.h"
#include "warps.h"
