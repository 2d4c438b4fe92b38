// Describes a matrix to the copy engine.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>
#include <warp/runtime.h>
#include <warp/views.h>

#include <cstdint>

namespace warp::detail::hopper {

/// A row-major matrix, and the box that one copy takes from it. A line of the box is 32, 64 or 128
/// bytes, and is swizzled over that width.
struct boxed_matrix {
  matrix<const void> view;
  int element_bytes;  ///< 1 or 2.
  int box_rows;
  int box_columns;
};

inline status encode_map(const boxed_matrix& source, CUtensorMap& result) {
  // Through the runtime, so that no program has to link the driver's library.
  static const auto encode = [] {
    constexpr int first_version = 12000;
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, first_version,
                                     cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
  }();
  if (encode == nullptr) {
    return status::failure(
        status_code::runtime_error,
        "the driver has no cuTensorMapEncodeTiled; expected one for CUDA 12.0 or "
        "later; update the driver");
  }
  const cuuint64_t extents[] = {static_cast<cuuint64_t>(source.view.columns),
                                static_cast<cuuint64_t>(source.view.rows)};
  const auto stride = static_cast<cuuint64_t>(source.view.stride * source.element_bytes);
  const cuuint32_t box[] = {static_cast<cuuint32_t>(source.box_columns),
                            static_cast<cuuint32_t>(source.box_rows)};
  const cuuint32_t every_element[] = {1, 1};
  const int line_bytes = source.box_columns * source.element_bytes;
  const CUtensorMapSwizzle narrow =
      line_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B : CU_TENSOR_MAP_SWIZZLE_32B;
  const CUresult error = encode(
      &result,
      source.element_bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16, 2,
      const_cast<void*>(source.view.data), extents, &stride, box, every_element,
      CU_TENSOR_MAP_INTERLEAVE_NONE, line_bytes == 128 ? CU_TENSOR_MAP_SWIZZLE_128B : narrow,
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (error != CUDA_SUCCESS) {
    return status::failure(status_code::runtime_error,
                           "cuTensorMapEncodeTiled failed with error %d for a %lld x %lld matrix",
                           error, static_cast<long long>(source.view.rows),
                           static_cast<long long>(source.view.columns));
  }
  return {};
}

}  // namespace warp::detail::hopper
