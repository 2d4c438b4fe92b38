// Holds each device pass to its probed row. warpsafe_add_sources includes this in every file.
#pragma once

// `warp` is an ordinary name in a file that includes none of our headers itself.
#define WARPSAFE_DETAIL_MACROS_ONLY
#include <warp/config.h>
#undef WARPSAFE_DETAIL_MACROS_ONLY

#ifdef WARPSAFE_DETAIL_PASS
#define WARPSAFE_DETAIL_IS_ROW(name, pass, ...) || WARPSAFE_DETAIL_IS_THIS_PASS(pass)
#define WARPSAFE_DETAIL_NAME(name, ...) " " name
// NOLINTNEXTLINE(readability-simplify-boolean-expr): it starts a chain of ||.
static_assert(false WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_IS_ROW),
              "warpsafe: this file is compiled for " WARPSAFE_DETAIL_PASS_NAME
              ", which was never probed (probed:" WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_NAME)
              "); add it to WARPSAFE_ARCHITECTURES, or remove the flag that selects it");
#undef WARPSAFE_DETAIL_IS_ROW
#undef WARPSAFE_DETAIL_NAME
#endif

// Fails in the row's own pass unless `source` finds the row's width.
#define WARPSAFE_DETAIL_AGREE(name, pass, lanes, source, found, remedy)                    \
  static_assert(!WARPSAFE_DETAIL_IS_THIS_PASS(pass) || (lanes) == (found),                 \
                "warpsafe: <warp/config.h> has " #lanes " lanes for " name ", but " source \
                " " WARPSAFE_DETAIL_TEXT(found) "; " remedy);

#define WARPSAFE_DETAIL_FAMILY(name, pass, lanes, macro, found)   \
  WARPSAFE_DETAIL_AGREE(name, pass, lanes, macro " means", found, \
                        "remove any -D" macro ", and configure again to restore the header")

#ifdef __GFX8__
#define WARPSAFE_DETAIL_GFX8(name, pass, lanes, ...) \
  WARPSAFE_DETAIL_FAMILY(name, pass, lanes, "__GFX8__", 64)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_GFX8)
#endif

#ifdef __GFX9__
#define WARPSAFE_DETAIL_GFX9(name, pass, lanes, ...) \
  WARPSAFE_DETAIL_FAMILY(name, pass, lanes, "__GFX9__", 64)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_GFX9)
#endif

#ifdef __GFX10__
#define WARPSAFE_DETAIL_GFX10(name, pass, lanes, ...) \
  WARPSAFE_DETAIL_FAMILY(name, pass, lanes, "__GFX10__", 32)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_GFX10)
#endif

#ifdef __GFX11__
#define WARPSAFE_DETAIL_GFX11(name, pass, lanes, ...) \
  WARPSAFE_DETAIL_FAMILY(name, pass, lanes, "__GFX11__", 32)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_GFX11)
#endif

#ifdef __GFX12__
#define WARPSAFE_DETAIL_GFX12(name, pass, lanes, ...) \
  WARPSAFE_DETAIL_FAMILY(name, pass, lanes, "__GFX12__", 32)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_GFX12)
#endif

#define WARPSAFE_DETAIL_NO_WAVE64_FLAG \
  "remove -mwavefrontsize64, which HIP does not support, or configure again to restore the header"

#if WARPSAFE_DETAIL_WITNESS_CONFIRMED && defined(WARPSAFE_DETAIL_WITNESS)
#define WARPSAFE_DETAIL_BUILTINS(name, pass, lanes, ...)                      \
  WARPSAFE_DETAIL_AGREE(name, pass, lanes, "this file is being compiled for", \
                        WARPSAFE_DETAIL_WITNESS, WARPSAFE_DETAIL_NO_WAVE64_FLAG)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_BUILTINS)
#endif

// Older Clangs define this macro, wrongly in the host pass. ROCm 6 warns even on #ifdef.
#ifdef __HIP_DEVICE_COMPILE__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-pragma"
#ifdef __AMDGCN_WAVEFRONT_SIZE
#define WARPSAFE_DETAIL_OLD_MACRO(name, pass, lanes, ...)                                         \
  WARPSAFE_DETAIL_AGREE(name, pass, lanes, "__AMDGCN_WAVEFRONT_SIZE is", __AMDGCN_WAVEFRONT_SIZE, \
                        WARPSAFE_DETAIL_NO_WAVE64_FLAG)
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_OLD_MACRO)
#endif
#pragma clang diagnostic pop
#endif
