// The whole runtime. Link with Wick::runtime.
#pragma once

#include "wick/autograd.h"
#include "wick/cuda.h"
#include "wick/io.h"
#include "wick/library.h"
#include "wick/modes.h"
#include "wick/ops.h"
#include "wick/optim.h"
#include "wick/profile.h"
#include "wick/tensor.h"
#include "wick/trace.h"
