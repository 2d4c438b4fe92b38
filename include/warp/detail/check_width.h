// The assertions behind warpsafe_check_width.
#pragma once

#include <warp/detail/assert_pass.h>

// Not warpsafe's headers: the project's may have a global named warp.
#ifdef WARPSAFE_BACKEND_CUDA
#include <cuda_runtime.h>
#else
#include <hip/hip_runtime.h>
#endif

#if WARPSAFE_DEVICE_PASS
#define WARPSAFE_DETAIL_CHECKED(pass) WARPSAFE_DETAIL_IS_THIS_PASS(pass)
#else
#define WARPSAFE_DETAIL_CHECKED(pass) true  // The one host pass serves every target.
#endif

#ifdef WARPSAFE_DETAIL_PASS
#define WARPSAFE_DETAIL_WHERE "the device pass"
#define WARPSAFE_DETAIL_REMEDY "correct the constant, or take the width from warp::wave<Lanes>"
#else
#define WARPSAFE_DETAIL_WHERE "the host pass"
#define WARPSAFE_DETAIL_REMEDY                                                                 \
  "let host code ask the device (warp::launch, warp::current_device), and add DEVICE_ONLY if " \
  "only device code reads the constant"
#endif

// A message must be a literal, so each value that it can name has an assertion of its own.
#define WARPSAFE_DETAIL_REFUSE(name, pass, lanes, is_found, found)                                \
  static_assert(!WARPSAFE_DETAIL_CHECKED(pass) || project_width == (lanes) || !(is_found),        \
                "warpsafe: " WARPSAFE_DETAIL_EXPRESSION " is " found " in " WARPSAFE_DETAIL_WHERE \
                ", but " name " has " #lanes " lanes; " WARPSAFE_DETAIL_REMEDY);

#define WARPSAFE_DETAIL_CHECK_ROW(name, pass, lanes, ...)                               \
  WARPSAFE_DETAIL_REFUSE(name, pass, lanes, project_width == 32, "32")                  \
  WARPSAFE_DETAIL_REFUSE(name, pass, lanes, project_width == 64, "64")                  \
  WARPSAFE_DETAIL_REFUSE(name, pass, lanes, project_width != 32 && project_width != 64, \
                         "neither 32 nor 64")
