# Other people's programs on the simulator. One project serves each test, because most of the time
# goes into building the simulator.

function(test_a_parent_tests_both_widths)
  write_file(
    sum.cu
    [[
    #include <cstdio>
    #include "width.cuh"
    __global__ void count(int* lanes) { *lanes = __popc(__ballot_sync(0xffffffff, EVERYONE)); }
    int main(int argc, char** argv) {
      int* lanes;
      cudaMallocManaged(&lanes, sizeof(int));
      count<<<1, 64>>>(lanes);
      printf("%d arguments, the last '%s'\n", argc - 1, argv[argc - 1]);
    }
    ]]
  )
  write_file(width.cuh "#if __CUDA_ARCH__ >= 800\n#endif\n#define EVERYONE 1")
  set(
    refused
    "__global__ void k() { __shared__ int zero = 0@ }"
    "#include <hip/hip_runtime.h>\n__global__ void k() { __ballot_sync(0xffffffff, 1)@ }"
    "__global__ void k() { k<<<1, 1>>>()@ }"
    "__global__ void k(float* x) { *x = tex2D<float>(0, 0, 0)@ }"
    "__global__ void k(int* x) { atomicAdd_block(x, 1)@ }"
    "#include <rocprim/rocprim.hpp>"
    "#include <cuda_fp8.h>"
  )
  write_file(toolkit/cuda_runtime_api.h "")
  write_file(toolkit/cuda_fp8.h "")
  write_file(system/family.h "// WARPSAFE_\n#if defined(A) || \\\n defined(__GFX9__)\n#endif")
  write_file(
    names.hip
    "#include <family.h>\n__global__ void warp() {}\nvoid go() { warp<<<1, 1>>>(); }"
  )
  foreach(index RANGE 6)
    list(GET refused ${index} source)
    string(REPLACE "@" ";" source "${source}")
    write_file(refused${index}.hip "\n${source}")
  endforeach()
  # g++ names a system header by its real path, and warpsafe's own must still get no warning.
  file(CREATE_LINK "${source_dir}" "${project_dir}/link" SYMBOLIC)
  set(source_dir "${project_dir}/link")
  write_project(
    [[
    enable_testing()
    add_executable(sum)
    warpsafe_add_sources(sum sum.cu)
    warpsafe_add_test(NAME sum COMMAND sum "a b" "c;d")
    warpsafe_add_test(NAME seeded COMMAND printenv WARPSAFE_SIM_SEED OTHER SEEDS 3 4 PROPERTIES ENVIRONMENT OTHER=kept)
    foreach(index RANGE 6)
      add_library(refused${index} STATIC EXCLUDE_FROM_ALL)
      warpsafe_add_sources(refused${index} refused${index}.hip)
    endforeach()
    target_include_directories(refused6 PRIVATE toolkit)
    warpsafe_add_sources(sum names.hip)
    target_include_directories(sum SYSTEM PRIVATE system)
    ]]
  )
  configure("sim32;sim64")
  build(all)
  expect_success("width.cuh:1: warning: warpsafe: the simulator does not define __CUDA_ARCH__")
  expect_output("family.h:3: warning: warpsafe: the simulator does not define __GFX9__[^\n]*warpsafe-run")
  expect_no_output("include/warp/[^\n]*warning")
  # The hooks for volatile memory cost speed and part of ASan's checks, so no header may ask for them.
  run(find "${build_dir}" -name sum.cu.o -exec nm {} +)
  expect_success(warpsafe_sim_block)
  expect_no_output(warpsafe_sim_read4)
  run("${CMAKE_CTEST_COMMAND}" --test-dir "${build_dir}" --verbose --parallel 1)
  expect_failure(
    "sum.sim32 [. ]+Passed" "sum.cu:3: error: warpsafe sim64: .*sum.sim64 [. *]+Failed"
    "2 arguments, the last 'c.d'" ": 4\n[0-9]+: kept\n[^\n]+seeded.sim64.seed4 [. ]+Passed"
    "1 tests failed out of 6"
  )

  write_file(width.cuh "#define EVERYONE nobody")
  build(all)
  expect_failure("sum.cu:3:[0-9]+: error: .*nobody")

  build(refused0)
  expect_failure("refused0.hip:2: error: warpsafe: the simulator cannot translate.*no initialiser")
  build(refused1)
  expect_failure("the mask must be a 64-bit integer")
  build(refused2)
  expect_failure("refused2.hip:2: .*no launches from inside a kernel")
  build(refused3)
  expect_failure("refused3.hip:2:.*tex2D")
  build(refused4)
  expect_failure("refused4.hip:2:.*atomicAdd_block")
  foreach(index IN ITEMS 5 6)
    build(refused${index})
    expect_failure("docs/simulator.md lists.*under warpsafe-run")
  endforeach()
endfunction()

# The translation decides these once for each file, so each spelling has its own.
function(test_a_construct_means_the_same_in_every_spelling)
  set(leave "__device__ inline void leave(int** out) { **out = __popcll(__activemask()); }\n")
  set(early "if (threadIdx.x % 2) return; *out = 0;")
  set(scope "__global__ void k(int* out) { out += threadIdx.x; guard g{out}; ${early} }")
  # The destructor has the file compiled at -O0, with none of the optimiser's passes switched off.
  set(
    branches
    "void k(int* out) { int r = 0; if (threadIdx.x % 2) r = __any(1); int lanes = __popcll(__ballot(1));
    if (threadIdx.x % 2) r += __any(1); out[threadIdx.x] = lanes + r - threadIdx.x % 2 * 2; }
    struct unoptimised { __device__ ~unoptimised() {} };"
  )
  set(
    attribute
    "struct guard { int* out; __attribute__((host, device)) ~guard() { leave(&out); } }; ${scope}"
  )
  set(trailing "struct guard { int* out; ~guard() __device__ { leave(&out); } }; ${scope}")
  set(
    cleanup
    "__global__ void k(int* all) { [[gnu::cleanup(leave)]] int* out = all + threadIdx.x; ${early} }"
  )
  set(optimize "__global__ __attribute__((noinline, optimize(\"O3\"))) ${branches}")
  set(pragma "#pragma GCC optimize(\"O3\")\n__global__ ${branches}")
  set(
    answered
    attribute
    trailing
    cleanup
    optimize
    pragma
  )

  set(assigned "__device__ void f() { decltype(auto) copy = ::s; }")
  set(braced "__device__ void f() { decltype(auto) copy{s}; }")
  set(returned "__device__ decltype(auto) f() { __shared__ int own; return own; }")
  set(lambda "__device__ void f() { []() -> decltype(auto) { return s; }(); }")
  set(raw "__device__ void f() { static __attribute__((shared)) int own; }")
  set(
    refused
    assigned
    braced
    returned
    lambda
    raw
  )

  foreach(name IN LISTS answered refused)
    write_file(
      ${name}.hip
      "__shared__ int s;\n${leave}${${name}}
      __device__ decltype(auto) reference() { decltype(auto) same = (s); return same; }
      int main() { int out[32]; k<<<1, 32>>>(out); return std::count(out, out + 32, 32) != 32; }"
    )
    string(APPEND programs "add_executable(${name})\nwarpsafe_add_sources(${name} ${name}.hip)\n")
  endforeach()
  write_project("${programs}")
  configure(sim32)
  foreach(name IN LISTS answered)
    build(${name})
    expect_success()
    run("${build_dir}/${name}")
    expect_equal("${name}: ${status}${output}" "${name}: 0")
  endforeach()
  foreach(name IN LISTS refused)
    build(${name})
    expect_failure("${name}.hip:3: error: [^\n]*\n  expected: (no decltype.auto. of a )?__shared__")
  endforeach()
endfunction()

function(compile_calls prologue calls)
  write_file(
    calls.cpp
    "${prologue}\nvoid f(long long* wide, float* real, __half* narrow, __half2 pair) { ${calls}; }"
  )
  run(
    "${cxx_compiler}" -std=c++17 -fsyntax-only "-I${source_dir}/sim/include" -include hip/hip_fp16.h
    "${project_dir}/calls.cpp"
  )
  return(PROPAGATE status output)
endfunction()

# ROCm 7.2 refuses these calls, but for __reduce_or_sync, whose value it cuts to 32 bits.
function(test_types_for_which_rocm_lacks_a_call)
  set(atomics "atomicAdd(wide, 1), atomicAdd(narrow, *narrow), atomicOr_system(wide, 1)")
  compile_calls("" "${atomics}, __ldcg(real), __hmax2(pair, pair)")
  expect_failure(
    "ROCm has no atomicAdd for this type" "ROCm has no atomicOr_system" "error[^\n]*__ldcg"
    "error[^\n]*__hmax2"
  )
  compile_calls("#include <cuda_fp16.h>" "${atomics}, __ldcg(real), __hmax2(pair, pair)")
  expect_success()

  foreach(call IN ITEMS "__reduce_or_sync(~0ULL, *wide)" "__reduce_add_sync(~0ULL, *real)")
    compile_calls("" "${call}")
    expect_failure("ROCm refuses this type or cuts it to 32 bits")
  endforeach()
  compile_calls(
    "#define HIP_ENABLE_EXTRA_WARP_SYNC_TYPES\n#include <hip/hip_runtime.h>"
    "__reduce_or_sync(~0ULL, *wide), atomicMax(wide, 1), unsafeAtomicAdd(narrow, __ldcg(narrow))"
  )
  expect_success()
endfunction()

function(test_add_test_refuses_bad_arguments)
  foreach(arguments IN ITEMS "sum" "NAME sum" "NAME sum COMMAND sum SEEDS many")
    write_project("warpsafe_add_test(${arguments})")
    configure(sim32)
    expect_failure("bad arguments to warpsafe_add_test")
  endforeach()
endfunction()

function(test_an_editor_can_read_a_kernel)
  find_program(clangd clangd NO_CACHE)
  if(NOT clangd)
    message("SKIPPED: needs clangd")
    return()
  endif()
  write_library("__global__ void vote(int* out) { out[threadIdx.x] = __any(1); }")
  write_file(.clang-tidy "Checks: '-*'")
  configure(sim32 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  run("${clangd}" "--check=${project_dir}/kernel.hip" "--compile-commands-dir=${build_dir}")
  expect_success("0 errors")
endfunction()
