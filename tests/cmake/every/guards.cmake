# Refusals that every back end makes.

# A library that launches a body with these members.
function(write_body members)
  write_library(
    "#include <warp/launch.h>
    struct body { ${members} };
    warp::status go() { return warp::launch(body{}, warp::blocks(1), nullptr); }"
  )
endfunction()

function(test_a_forced_family_macro)
  write_library("int unused;" "target_compile_definitions(library PRIVATE \${macro})")
  configure(${narrow} -Dmacro=__GFX11__)
  build(library)
  expect_success()
  configure(${narrow} -Dmacro=__GFX9__)
  expect_success()
  build(library)
  expect_failure("has 32 lanes for ${narrow}, but __GFX9__ means 64. remove any -D__GFX9__")
endfunction()

function(test_a_block_over_the_thread_limit)
  set(call "template <int L> __device__ void operator()(warp::wave<L>) const {}")
  write_body("static constexpr int block_threads(int lanes) { return 32 * lanes; } ${call}")
  configure(${narrow})
  build(library)
  expect_success()
  write_body("static constexpr int block_threads(int lanes) { return 33 * lanes; } ${call}")
  build(library)
  expect_failure("block_threads.32. is over the limit of 1024 threads a block on ${narrow}" 1056)
  write_body("static constexpr int block_threads(int) { return 48; } ${call}")
  build(library)
  expect_failure("must be a positive multiple of lanes")
endfunction()

function(test_too_much_shared_memory)
  write_body(
    "static constexpr int block_threads(int lanes) { return lanes; }
    template <int L> struct shared { char bytes[65537]; };
    template <int L> __device__ void operator()(warp::wave<L>, shared<L>&) const {}"
  )
  configure(${narrow})
  build(library)
  expect_failure("shared<32> is over the limit of [0-9]+ bytes a block on ${narrow}")
endfunction()

function(test_a_narrowed_lane_mask)
  write_library(
    "#include <warp/lane_mask.h>
    auto narrowed = static_cast<unsigned>(warp::lane_mask<64>::all());"
  )
  configure(${narrow})
  build(library)
  expect_failure("narrower than the wave and would lose lanes")
endfunction()

function(test_the_projects_own_width)
  write_file(
    "own width.h"
    "template <int A, int B> constexpr int product = A * B;
    int defined_in_the_header = EXTRA;"
  )
  write_file(main.cpp "#include \"own width.h\"\nint main() {}")
  write_project(
    [[
    add_executable(program main.cpp)
    warpsafe_check_width(program HEADER "own width.h" EXPRESSION "${expression}")
    target_compile_definitions(program PRIVATE EXTRA=1)
    ]]
  )
  configure(${narrow} "-Dexpression=product<4, 8> * sizeof(\"@header@\"[0])")
  build(program)
  expect_success()
  configure(${narrow} "-Dexpression=product<8, 8>")
  build(program)
  expect_failure("product<8, 8> is 64 in the (host|device) pass, but ${narrow} has 32 lanes")
  configure(${narrow} -Dexpression=16)
  build(program)
  expect_failure("16 is neither 32 nor 64")
endfunction()

function(test_a_header_only_librarys_width)
  write_project(
    "add_library(headers INTERFACE)
    target_compile_definitions(headers INTERFACE FACTOR=2)
    warpsafe_check_width(headers HEADER [[${widths_dir}/family_macro.h]] EXPRESSION FACTOR*MY_WIDTH)"
  )
  configure(${narrow})
  build(all)
  expect_failure("FACTOR.MY_WIDTH is 64 in the (host|device) pass, but ${narrow} has 32 lanes")
endfunction()

function(test_misused_commands)
  write_file(kernel.hip "")
  set(library "add_library(library STATIC)\n")
  write_project("warpsafe_add_sources(nobody kernel.hip)")
  configure(${narrow})
  expect_failure("no target named 'nobody'")
  write_project("${library}warpsafe_add_sources(library)")
  configure(${narrow})
  expect_failure("names no file")
  write_project("${library}warpsafe_add_sources(library missing.hip)")
  configure(${narrow})
  expect_failure("nothing at .*missing.hip")
  write_project("${library}warpsafe_check_width(library HEADER kernel.hip EXPRESSION 2 * 16)")
  configure(${narrow})
  expect_failure("quote an expression that has spaces")
  write_project("${library}warpsafe_check_width(library HEADER missing.h EXPRESSION 32)")
  configure(${narrow})
  expect_failure("bad HEADER" "missing.h")
endfunction()

function(test_the_half_the_rows_example)
  write_project("add_subdirectory([[${source_dir}/examples/half_the_rows]] example)")
  configure("${architectures}")
  build(half_the_rows_checked)
  expect_failure("warpsafe: WIDTH_[A-Z0-9_]+ is (32|64) in the (host|device) pass, but")
endfunction()

function(test_a_width_from_a_device_function)
  write_file(
    width.h
    "__device__ constexpr int device_lanes() { return LANES; }
    constexpr int plain_lanes() { return 0; }"
  )
  write_project(
    [[
    add_library(headers INTERFACE)
    target_compile_definitions(headers INTERFACE LANES=${lanes})
    warpsafe_check_width(headers HEADER width.h EXPRESSION "device_lanes() + plain_lanes()" DEVICE_ONLY)
    ]]
  )
  configure(${narrow} -Dlanes=32)
  build(headers)
  expect_success()
  configure(${narrow} -Dlanes=64)
  build(headers)
  expect_failure("plain_lanes.. is 64 in the (host|device) pass, but ${narrow} has 32 lanes")
endfunction()

function(test_the_guard_leaves_the_name_warp_free)
  write_file(width.h "constexpr int warp = 32;")
  write_library(
    "int warp(int lane) { return lane; }"
    "warpsafe_check_width(library HEADER width.h EXPRESSION warp)"
  )
  configure(${narrow})
  build(library)
  expect_success()
endfunction()
