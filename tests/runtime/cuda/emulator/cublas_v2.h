// Column-major products by their definition, with the checks that cuBLAS's manual states.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN: cuBLAS's names and signatures
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cudaDataType { CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F };
enum cublasComputeType_t { CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_64F };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT };

struct cublasContext {
  cudaStream_t stream = nullptr;
};
using cublasHandle_t = cublasContext*;

inline const char* cublasGetStatusString(cublasStatus_t) { return "an argument is not valid"; }
inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetWorkspace(cublasHandle_t, void* space, std::size_t) {
  return std::bit_cast<std::uintptr_t>(space) % 256 == 0 ? CUBLAS_STATUS_SUCCESS
                                                         : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, std::int64_t m,
    std::int64_t n, std::int64_t k, const void* alpha, const void* a, cudaDataType a_type,
    std::int64_t lda, std::int64_t a_stride, const void* b, cudaDataType b_type, std::int64_t ldb,
    std::int64_t b_stride, const void* beta, void* c, cudaDataType type, std::int64_t ldc,
    std::int64_t c_stride, std::int64_t batches, cublasComputeType_t compute, cublasGemmAlgo_t);

inline cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t of_a,
                                      cublasOperation_t of_b, std::int64_t m, std::int64_t n,
                                      std::int64_t k, const void* alpha, const void* a,
                                      cudaDataType a_type, std::int64_t lda, const void* b,
                                      cudaDataType b_type, std::int64_t ldb, const void* beta,
                                      void* c, cudaDataType type, std::int64_t ldc,
                                      cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx_64(handle, of_a, of_b, m, n, k, alpha, a, a_type, lda, 0, b,
                                       b_type, ldb, 0, beta, c, type, ldc, 0, 1, compute,
                                       algorithm);
}
// NOLINTEND
