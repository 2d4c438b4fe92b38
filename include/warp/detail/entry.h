// The kernel behind warp::launch.
#pragma once

#include <warp/detail/packet.h>
#include <warp/guard.h>
#include <warp/wave.h>

#include <cstddef>
#include <type_traits>

namespace warp::detail {

template <class Body, int Lanes>
constexpr int block_threads = Body::block_threads(Lanes);

template <class Body, int Lanes, class = void>
constexpr std::size_t shared_bytes = 0;

template <class Body, int Lanes>
constexpr std::size_t
    shared_bytes<Body, Lanes, std::void_t<typename Body::template shared<Lanes>>> =
        sizeof(typename Body::template shared<Lanes>);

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

template <class Body, int Lanes>
constexpr int checked_threads =
    block_check<Lanes, block_threads<Body, Lanes>, shared_bytes<Body, Lanes>>::threads;

/// Every pass has an entry for each of the build's widths, so host and device agree on the kernels'
/// names. Only the entry of the pass's own width holds the body.
template <int Lanes, class Body>
__global__ void __launch_bounds__((checked_threads<Body, Lanes>))
    entry([[maybe_unused]] Body body) {
#ifndef WARPSAFE_BACKEND_SIM
  // Only warp::launch starts this kernel. Indices and block_storage's check then fold to constants.
  const unsigned threads = blockDim.x;
  __builtin_assume(threads == block_threads<Body, Lanes>);
#endif
  if constexpr (!pass_has_width<Lanes>) {
    trap();
  } else if constexpr (shared_bytes<Body, Lanes> == 0) {
    body(wave_maker::make<Lanes>());
  } else {
    using storage = typename Body::template shared<Lanes>;
    static_assert(
        std::is_trivially_default_constructible_v<storage> && alignof(storage) <= alignof(packet),
        "warpsafe: shared<Lanes> is raw memory, aligned to 16 bytes; give it no "
        "initialiser, constructor or stricter alignment");
    // Static, because AMD's compiler adds the base of dynamic shared memory to every address.
    __shared__ __align__(alignof(packet)) storage block;
    body(wave_maker::make<Lanes>(), block);
  }
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp::detail
