// Only the primitives: the classes belong to libcu++.
#pragma once

#include "cuda_pipeline_primitives.h"
