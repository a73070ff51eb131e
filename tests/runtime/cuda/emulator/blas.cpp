#include <cublas_v2.h>

#include <algorithm>

#include "wick/types.h"

namespace {

template <typename Action>
void visit(cudaDataType type, const Action& action) {
  using wick::BFloat16;
  const std::array<std::function<void()>, 4> calls{[&] { action(_Float16()); },
                                                   [&] { action(BFloat16()); },
                                                   [&] { action(0.0F); }, [&] { action(0.0); }};
  calls.at(type)();
}

/// Where an element of a matrix is, after the operation on it.
std::int64_t place(cublasOperation_t operation, std::int64_t leading, std::int64_t row,
                   std::int64_t column) {
  return operation == CUBLAS_OP_N ? row + (column * leading) : column + (row * leading);
}

}  // namespace

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, std::int64_t m,
    std::int64_t n, std::int64_t k, const void* alpha, const void* a, cudaDataType a_type,
    std::int64_t lda, std::int64_t a_stride, const void* b, cudaDataType b_type, std::int64_t ldb,
    std::int64_t b_stride, const void* beta, void* c, cudaDataType type, std::int64_t ldc,
    std::int64_t c_stride, std::int64_t batches, cublasComputeType_t compute,
    cublasGemmAlgo_t /*algorithm*/) {
  const bool is_double = compute == CUBLAS_COMPUTE_64F;
  if (std::min({m, n, k, batches}) < 1 || lda < (of_a == CUBLAS_OP_N ? m : k) ||
      ldb < (of_b == CUBLAS_OP_N ? k : n) || ldc < m || a_type != type || b_type != type ||
      is_double != (type == CUDA_R_64F)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto read = [&](const void* factor) {
    return is_double ? *static_cast<const double*>(factor) : *static_cast<const float*>(factor);
  };
  const auto multiply = [=, scale = read(alpha), kept = read(beta)]<typename T>(T /*zero*/) {
    using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
    for (std::int64_t at = 0; at < batches * n * m; ++at) {
      const auto batch = at / (n * m);
      const auto* left = static_cast<const T*>(a) + (batch * a_stride);
      const auto* right = static_cast<const T*>(b) + (batch * b_stride);
      double total = 0;
      for (std::int64_t i = 0; i < k; ++i) {
        total += static_cast<double>(left[place(of_a, lda, at % m, i)]) *
                 static_cast<double>(right[place(of_b, ldb, i, at / m % n)]);
      }
      auto& out = static_cast<T*>(c)[(batch * c_stride) + (at % m) + (at / m % n * ldc)];
      out = static_cast<T>(
          static_cast<Wide>((scale * total) + (kept == 0 ? 0 : kept * static_cast<double>(out))));
    }
  };
  return emulator::enqueue(handle->stream, [=] { visit(type, multiply); }) == cudaSuccess
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_INVALID_VALUE;
}
