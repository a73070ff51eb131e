// Tensors in a GPU's memory, and in pinned memory.
#pragma once

#include "runtime/core/layout.h"
#include "runtime/cuda/cache.h"

namespace wick::cuda {

/// Contiguous, and not initialized.
Tensor allocate_pinned(IntArrayRef sizes, ScalarType dtype);

/// As `record_stream`.
void note_use(const Tensor& tensor, Queue user);

/// That of a GPU, or of kHost.
BlockCache& cache_of(int device);

}  // namespace wick::cuda
