# warpsafe_audit. The program itself is tested in tests/audit.

function(test_a_finding_fails_the_build_each_time)
  write_file(
    kernel.hip
    "#include <warp/launch.h>
    #if defined(__GFX9__) || __CUDA_ARCH__ == 800
    #define WIDTH 64
    #else
    #define WIDTH 32
    #endif
    template <int Width> __global__ void by_macro(int* out) { *out = Width; }
    auto* const kernel = by_macro<WIDTH>;
    const void* keep() { return reinterpret_cast<const void*>(kernel); }
    struct body {
      static constexpr int block_threads(int lanes) { return lanes; }
      template <int L> __device__ void operator()(warp::wave<L>) const {}
    };
    warp::status go() { return warp::launch(body{}, warp::blocks(1), nullptr); }"
  )
  write_project(
    [[
    add_library(library SHARED)
    warpsafe_add_sources(library kernel.hip)
    warpsafe_audit(library ${arguments})
    ]]
  )
  set(both_SIM sim32)
  set(both_HIP "gfx942;gfx1100")
  set(both_CUDA "80-real;90-real")
  configure("${both_${backend}}" -Darguments=ignore)
  expect_failure("bad arguments to warpsafe_audit")
  configure("${both_${backend}}" -Darguments=)
  expect_success()
  if(backend STREQUAL "SIM")
    expect_output("library is not audited: a simulator build holds no GPU code")
    return()
  endif()

  foreach(attempt RANGE 1)
    build(library)
    if(output MATCHES "(cuobjdump|llvm-readobj) is needed")
      message("SKIPPED: needs ${CMAKE_MATCH_1}")
      return()
    endif()
    # The pair of entries behind warp::launch, one of them a trap in each target, is no finding.
    expect_failure("registers void by_macro<(32|64)>[^\n]* lacks it" "liblibrary.so: 1 finding")
  endforeach()
  configure("${both_${backend}}" "-Darguments=IGNORE;^void (by_macro|other)<")
  build(library)
  expect_success("liblibrary.so: no findings")
endfunction()
