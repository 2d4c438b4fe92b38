# Misuses of the primitives that stop the build.

function(test_misused_primitives)
  write_library(
    "#include <warp/launch.h>
    struct padded { char small; int large; };
    struct owner { int* data; __device__ owner() {} __device__ owner(const owner&) {} };
    struct body {
      static constexpr int block_threads(int lanes) { return lanes; }
      template <int L> __device__ void operator()(warp::wave<L> wave) const {
        (void)warp::split<2 * L>(wave);
        (void)wave.match(padded{});
        (void)wave.shuffle(owner{}, 0);
      }
    };
    warp::status go() { return warp::launch(body{}, warp::blocks(1), nullptr); }"
  )
  configure(${narrow})
  build(library)
  expect_failure("a group is a power of two" "match compares bytes" "use a trivially copyable type")
endfunction()
