// Compiled to assembly for one AMD target, without HIP's headers. The width is read from the
// kernel's .wavefront_size metadata.
#include <warp/detail/pass.h>

extern "C" __attribute__((global)) void probe([[maybe_unused]] int* data) {
#ifdef WARPSAFE_DETAIL_PASS
  asm volatile("; warpsafe pass=" WARPSAFE_DETAIL_PASS);
  asm volatile("; warpsafe witness=" WARPSAFE_DETAIL_TEXT(WARPSAFE_DETAIL_WITNESS));
#endif
#ifdef WARPSAFE_EXCEED_LDS
  __attribute__((shared)) volatile int too_large[1 << 22];
  too_large[data[0]] = 1;
  data[0] = too_large[data[1]];
#endif
}
