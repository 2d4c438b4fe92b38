// Compiled to PTX for one NVIDIA target. PTX states no width or limit, so this proves only that the
// compiler knows the target, and learns how its pass identifies itself.
#include <warp/detail/pass.h>

extern "C" __global__ void probe() {
#ifdef WARPSAFE_DETAIL_PASS
  asm volatile("// warpsafe pass=" WARPSAFE_DETAIL_PASS);
#endif
}
