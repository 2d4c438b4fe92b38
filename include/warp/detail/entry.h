// The kernel behind warp::launch.
#pragma once

#include <warp/detail/packet.h>
#include <warp/guard.h>
#include <warp/wave.h>

#include <cstddef>
#include <type_traits>

namespace warp {

/// The threads of a block along each dimension.
struct extent {
  int x = 1;
  int y = 1;
  int z = 1;
};

}  // namespace warp

namespace warp::detail {

template <class Body, class = void>
constexpr bool has_block_shape = false;

template <class Body>
constexpr bool has_block_shape<Body, std::void_t<decltype(&Body::block_shape)>> = true;

template <class Body>
constexpr extent block_shape(int lanes) {
  if constexpr (has_block_shape<Body>) {
    return Body::block_shape(lanes);
  } else {
    return {Body::block_threads(lanes), 1, 1};
  }
}

template <class Body, int Lanes>
constexpr int block_x = block_shape<Body>(Lanes).x;
template <class Body, int Lanes>
constexpr int block_y = block_shape<Body>(Lanes).y;
template <class Body, int Lanes>
constexpr int block_z = block_shape<Body>(Lanes).z;
template <class Body, int Lanes>
constexpr int block_threads = block_x<Body, Lanes> * block_y<Body, Lanes> * block_z<Body, Lanes>;

/// Zero leaves the number of registers to the compiler.
template <class Body, class = void>
constexpr int blocks_per_unit = 0;

template <class Body>
constexpr int blocks_per_unit<Body, std::void_t<decltype(Body::blocks_per_unit)>> =
    Body::blocks_per_unit;

template <class Body, int Lanes, class = void>
constexpr std::size_t shared_bytes = 0;

template <class Body, int Lanes>
constexpr std::size_t
    shared_bytes<Body, Lanes, std::void_t<typename Body::template shared<Lanes>>> =
        sizeof(typename Body::template shared<Lanes>);

template <class Body, class... Arguments>
__device__ auto call_body(int /*preferred*/, const Body& body, Arguments&&... arguments)
    -> decltype(void(body(arguments...))) {
  body(arguments...);
}

/// A call operator that is not const gets a copy to change.
template <class Body, class... Arguments>
__device__ void call_body(long /*otherwise*/, Body body, Arguments&&... arguments) {
  body(arguments...);
}

inline namespace WARPSAFE_DETAIL_TABLE {

/// The values are template arguments so that the compiler prints them beside the message.
template <int Lanes, int Threads, std::size_t SharedBytes>
struct block_check {
  static_assert(Threads > 0 && Threads % Lanes == 0,
                "warpsafe: block_threads(lanes) must be a positive multiple of lanes");

#define WARPSAFE_DETAIL_FITS(name, pass, lanes, threads, shared, ...)                              \
  static_assert(Lanes != (lanes) || Threads <= (threads),                                          \
                "warpsafe: block_threads(" #lanes ") is over the limit of " #threads               \
                " threads a block on " name "; use fewer waves a block, or a fixed thread count"); \
  static_assert(Lanes != (lanes) || SharedBytes <= (shared),                                       \
                "warpsafe: shared<" #lanes "> is over the limit of " #shared                       \
                " bytes a block on " name "; make it smaller");
  WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_FITS)
#undef WARPSAFE_DETAIL_FITS

  static constexpr int threads = Threads;
};

template <int Lanes, int X, int Y, int Z>
struct shape_check {
  static_assert((Y == 1 && Z == 1) || (X > 0 && X % Lanes == 0 && Y > 0 && Z > 0),
                "warpsafe: block_shape(lanes) must be positive, with x a multiple of lanes so that "
                "no wave spans two rows; write {lanes, rows} rather than a number");
  static constexpr int threads = X * Y * Z;
};

template <class Body, int Lanes>
constexpr int checked_threads = block_check<
    Lanes,
    shape_check<Lanes, block_x<Body, Lanes>, block_y<Body, Lanes>, block_z<Body, Lanes>>::threads,
    shared_bytes<Body, Lanes>>::threads;

// HIP's second bound counts waves for each execution unit, which no portable body can know.
#ifdef WARPSAFE_BACKEND_CUDA
#define WARPSAFE_DETAIL_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define WARPSAFE_DETAIL_BOUNDS(threads, blocks) __launch_bounds__(threads)
#endif

/// Every pass has an entry for each of the build's widths, so host and device agree on the kernels'
/// names. Only the entry of the pass's own width holds the body.
template <int Lanes, class Body>
__global__ void WARPSAFE_DETAIL_BOUNDS((checked_threads<Body, Lanes>), blocks_per_unit<Body>)
    entry([[maybe_unused]] const WARPSAFE_DETAIL_IN_PLACE Body body) {
#ifndef WARPSAFE_BACKEND_SIM
  // Only warp::launch starts this kernel. Indices and block_storage's check then fold to constants.
  const unsigned size[] = {blockDim.x, blockDim.y, blockDim.z};
  const unsigned place[] = {threadIdx.y, threadIdx.z};
  __builtin_assume(size[0] == block_x<Body, Lanes>);
  __builtin_assume(size[1] == block_y<Body, Lanes>);
  __builtin_assume(size[2] == block_z<Body, Lanes>);
  __builtin_assume(place[0] < block_y<Body, Lanes>);
  __builtin_assume(place[1] < block_z<Body, Lanes>);
#endif
  if constexpr (!pass_has_width<Lanes>) {
    trap();
  } else if constexpr (shared_bytes<Body, Lanes> == 0) {
    call_body(0, body, wave_maker::make<Lanes>());
  } else {
    using storage = typename Body::template shared<Lanes>;
    static_assert(
        std::is_trivially_default_constructible_v<storage> && alignof(storage) <= alignof(packet),
        "warpsafe: shared<Lanes> is raw memory, aligned to 16 bytes; give it no "
        "initialiser, constructor or stricter alignment");
    // Static, because AMD's compiler adds the base of dynamic shared memory to every address.
    __shared__ __align__(alignof(packet)) storage block;
    call_body(0, body, wave_maker::make<Lanes>(), block);
  }
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp::detail
