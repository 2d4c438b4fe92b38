// Collectives of a whole block. Every thread must reach one, as with __syncthreads, and each gets a
// result. On return the storage is free for the next call.
#pragma once

#include <warp/detail/packet.h>
#include <warp/wave.h>

#include <cstdint>

namespace warp {

/// Room for one T a wave and one for the result, as a member of a body's shared<Lanes>. `Threads`
/// is block_threads(Lanes); a block of another size traps.
template <class T, int Threads, int Lanes>
struct block_storage {
  static_assert(Threads > 0 && Threads % Lanes == 0,
                "warpsafe: block_storage takes <T, block_threads(Lanes), Lanes>");
  static constexpr int waves = Threads / Lanes;

  alignas(detail::packet) std::uint32_t slots[waves + 1][detail::words<T>::count];
};

namespace detail {

template <class T, int Threads, int Lanes>
__device__ void fill_slot(block_storage<T, Threads, Lanes>& storage, int slot, const T& value) {
  const words<T> parts(value);
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < words<T>::count; ++i) {
    storage.slots[slot][i] = parts.word[i];
  }
}

template <class T, int Threads, int Lanes>
__device__ void publish(wave<Lanes> self, block_storage<T, Threads, Lanes>& storage,
                        const T& value) {
  if (threads_in_block() != Threads) {
    trap();
  }
  if (self.lane() == 0) {
    fill_slot(storage, self.index_in_block(), value);
  }
  __syncthreads();
}

/// `value` is overwritten. It stands in for the default constructor that T may lack.
template <class T, int Threads, int Lanes>
__device__ T published(const block_storage<T, Threads, Lanes>& storage, int slot, T value) {
  words<T> parts(value);
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < words<T>::count; ++i) {
    parts.word[i] = storage.slots[slot][i];
  }
  parts.store(value);
  return value;
}

/// Continues a wave's pairwise order over slots [First, First + Span), as far as there are any.
template <int First, int Span, class Storage, class T, class Op>
__device__ T reduce_slots(const Storage& storage, const T& any_value, Op op) {
  constexpr int half = Span / 2;
  if constexpr (Span == 1) {
    return published(storage, First, any_value);
  } else if constexpr (First + half >= Storage::waves) {
    return reduce_slots<First, half>(storage, any_value, op);
  } else {
    return op(reduce_slots<First, half>(storage, any_value, op),
              reduce_slots<First + half, half>(storage, any_value, op));
  }
}

}  // namespace detail

/// Combines every thread's value in the order of wave::reduce, so that a block of a given number of
/// threads rounds alike at both widths.
template <class T, int Threads, int Lanes, class Op>
[[nodiscard]] __device__ T block_reduce(wave<Lanes> self, block_storage<T, Threads, Lanes>& storage,
                                        std::common_type_t<T> value, Op op) {
  constexpr int waves = Threads / Lanes;
  static_assert(waves <= Lanes, "warpsafe: a block has at most as many waves as a wave has lanes");
  constexpr int few_waves = 8;  // Up to here, reading every slot beats a second round of shuffles.
  value = self.reduce(value, op);
  detail::publish(self, storage, value);
  // If every thread read every slot, shared memory's bandwidth would limit a busy compute unit.
  if constexpr (waves > few_waves && detail::is_power_of_two<waves>) {
    if (self.index_in_block() == 0) {
      value = detail::published(storage, self.lane() % waves, value);
      value = self.template reduce<waves>(value, op);
      if (self.lane() == 0) {
        detail::fill_slot(storage, waves, value);
      }
    }
  } else if (detail::thread_in_block() == 0) {
    detail::fill_slot(storage, waves, detail::reduce_slots<0, Lanes>(storage, value, op));
  }
  __syncthreads();
  return detail::published(storage, waves, value);
}

template <class T, int Threads, int Lanes>
[[nodiscard]] __device__ T block_sum(wave<Lanes> self, block_storage<T, Threads, Lanes>& storage,
                                     std::common_type_t<T> value) {
  return block_reduce(self, storage, value, plus{});
}

/// As wave::compact, over the threads of the block.
template <int Threads, int Lanes>
[[nodiscard]] __device__ compaction block_compact(wave<Lanes> self,
                                                  block_storage<int, Threads, Lanes>& storage,
                                                  bool keep) {
  const compaction in_wave = self.compact(keep);
  detail::publish(self, storage, in_wave.count);
  compaction result{in_wave.index, 0};
  WARPSAFE_DETAIL_UNROLL
  for (int slot = 0; slot < Threads / Lanes; ++slot) {
    const int count = detail::published(storage, slot, 0);
    result.index += slot < self.index_in_block() ? count : 0;
    result.count += count;
  }
  __syncthreads();
  return result;
}

}  // namespace warp
