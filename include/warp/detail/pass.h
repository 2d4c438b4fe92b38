// How a GPU compiler's device pass identifies itself. The compile probe reads this same file, so
// the table's keys and the guard's cannot drift apart.
#pragma once

#define WARPSAFE_DETAIL_QUOTE(...) #__VA_ARGS__
#define WARPSAFE_DETAIL_TEXT(...) WARPSAFE_DETAIL_QUOTE(__VA_ARGS__)

#if defined(__HIP_DEVICE_COMPILE__) && defined(__amdgcn_target_id__)
#define WARPSAFE_DETAIL_PASS __amdgcn_target_id__
#define WARPSAFE_DETAIL_PASS_NAME __amdgcn_target_id__
// Clang offers this builtin exactly in wave32 passes, whatever the macros say.
#if __has_builtin(__builtin_amdgcn_ballot_w32)
#define WARPSAFE_DETAIL_WITNESS 32
#else
#define WARPSAFE_DETAIL_WITNESS 64
#endif

#elif defined(__HIP_DEVICE_COMPILE__)
#define WARPSAFE_DETAIL_PASS "unknown"
#define WARPSAFE_DETAIL_PASS_NAME "a target without a fixed wave size (such as amdgcnspirv)"

#elif defined(__CUDA_ARCH__)
// A file that adds a chip's own instructions to its plain architecture answers to that one's row.
#if defined(WARPSAFE_DETAIL_PLAIN_PASS) && WARPSAFE_DETAIL_PLAIN_PASS == __CUDA_ARCH__
#define WARPSAFE_DETAIL_PASS WARPSAFE_DETAIL_TEXT(__CUDA_ARCH__)
#elif defined(__CUDA_ARCH_SPECIFIC__)
#define WARPSAFE_DETAIL_PASS WARPSAFE_DETAIL_TEXT(__CUDA_ARCH__) "a"
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
#define WARPSAFE_DETAIL_PASS WARPSAFE_DETAIL_TEXT(__CUDA_ARCH__) "f"
#else
#define WARPSAFE_DETAIL_PASS WARPSAFE_DETAIL_TEXT(__CUDA_ARCH__)
#endif
#define WARPSAFE_DETAIL_PASS_NAME "__CUDA_ARCH__ " WARPSAFE_DETAIL_PASS
#endif

namespace warpsafe_detail {

#if defined(__CUDACC__) && defined(__NVCC__)
__host__ __device__
#endif
constexpr bool same_text(const char* a, const char* b) {
  for (; *a != '\0' && *a == *b; ++a, ++b) {
  }
  return *a == *b;
}

}  // namespace warpsafe_detail
