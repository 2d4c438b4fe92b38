// Atomic operations. Each is a function from the old value and the data to the new value, for
// shared, global, flat and buffer memory alike.
#include <atomic>

#include "run/isa/addressing.h"
#include "run/machine/faults.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

template <class Word>
Word word_of(const wave& w, int first, int lane) {
  if constexpr (sizeof(Word) == 8) {
    return w.v[first][lane] | u64{w.v[first + 1][lane]} << 32;
  } else {
    return w.v[first][lane];
  }
}

template <class Word>
class atomic_instruction final : public instruction {
 public:
  using update = Word (*)(Word old, Word data, Word second_data);
  static constexpr int registers = sizeof(Word) / 4;

  atomic_instruction(assembly& line, update change, bool has_second_data)
      : atomic_instruction(line, change, has_second_data, layout_of(line, has_second_data)) {}

  void execute(wave& w) const override {
    lane_access access(access_kind::atomic, sizeof(Word), w.exec());
    const u64 stored_before = w.owner->memory.counts.bytes_stored;
    address_.locate(w, access);
    bool has_changed = false;
    each_lane_in(access.lanes, [&](int lane) {
      if (access.at[lane] % sizeof(Word) != 0) [[unlikely]] {
        report_misaligned(w, lane, access.at[lane]);
        access.cut_short(lane, 0, 0);
      }
      const Word data = word_of<Word>(w, data_[0], lane);
      const Word second_data = word_of<Word>(w, data_[1], lane);
      const std::atomic_ref cell(*pointer_to<Word>(access.at[lane]));
      Word old = cell.load();
      Word changed = 0;
      do {
        changed = change_(old, data, second_data);
      } while (!cell.compare_exchange_weak(old, changed));
      has_changed |= changed != old;
      for (int word = 0; result_ && word < registers; ++word) {
        w.v[*result_ + word][lane] = bit_field(old, 32 * word, 32);
      }
    });
    if (!has_changed) {  // As when it tries a lock that is held: that is waiting, not work.
      w.owner->memory.counts.bytes_stored = stored_before;
    }
  }

 private:
  struct layout {
    std::size_t results;
    std::size_t data_operands;
  };

  static layout layout_of(const assembly& line, bool has_second_data) {
    if (addressing::space_of(line) == addressing::space::shared) {
      return {.results = contains(line.mnemonic(), "_rtn_") ? 1U : 0U,
              .data_operands = has_second_data ? 2U : 1U};
    }
    const bool returns = addressing::space_of(line) == addressing::space::global &&
                         line.operands.size() > 2 && line.at(2).is_vector();
    return {.results = returns ? 1U : 0U, .data_operands = 1};
  }

  atomic_instruction(assembly& line, update change, bool has_second_data, layout operands)
      : address_(line, operands.results, operands.data_operands), change_(change) {
    const std::size_t position = address_.data_position();
    data_.fill(line.vector_at(position));
    if (has_second_data) {
      data_[1] = operands.data_operands == 2 ? line.vector_at(position + 1) : data_[0] + registers;
    }
    if (contains(line.mnemonic(), "_cmpst_")) {  // The one spelling with the comparand first.
      std::swap(data_[0], data_[1]);
    }
    if (operands.results == 1 || address_.asks_for_old_value()) {
      result_ = line.vector_at(0);
    }
  }

  static void report_misaligned(const wave& w, int lane, u64 address) {
    report_fault(w, lane, "alignment", [&] {
      return finding{
          .summary = "a misaligned atomic operation",
          .expected = concat("an address that is a multiple of ", sizeof(Word)),
          .found = concat("one that is ", address % sizeof(Word), " past such a multiple"),
          .remedy = "give the variable its natural alignment"};
    });
  }

  addressing address_;
  update change_;
  std::array<int, 2> data_{};
  std::optional<int> result_;
};

template <class T, class Function>
void atomic(instruction_set& set, std::string_view name, Function /*stateless*/) {
  using word = word_for<T>;
  static constexpr bool has_second_data = std::is_invocable_v<Function, T, T, T>;
  static constexpr auto change = [](word old, word data, [[maybe_unused]] word second) -> word {
    if constexpr (has_second_data) {
      return to_bits<T>(Function{}(from_bits<T>(old), from_bits<T>(data), from_bits<T>(second)));
    } else {
      return to_bits<T>(Function{}(from_bits<T>(old), from_bits<T>(data)));
    }
  };
  set.add(of<T>(name), [](assembly& line) -> instruction_ptr {
    return std::make_unique<atomic_instruction<word>>(line, change, has_second_data);
  });
}

template <class T>
void define_extremes(instruction_set& set) {
  if constexpr (std::is_floating_point_v<T>) {
    atomic<T>(set, "atomic_min_%", [](T old, T data) { return std::fmin(old, data); });
    atomic<T>(set, "atomic_max_%", [](T old, T data) { return std::fmax(old, data); });
  } else {
    atomic<T>(set, "atomic_min_%", [](T old, T data) { return std::min(old, data); });
    atomic<T>(set, "atomic_max_%", [](T old, T data) { return std::max(old, data); });
  }
}

template <class T>
void define_integer(instruction_set& set) {
  atomic<T>(set, "atomic_swap_%", [](T, T data) { return data; });
  atomic<T>(set, "atomic_cmpswap_%",
            [](T old, T data, T expected) { return old == expected ? data : old; });
  atomic<T>(set, "atomic_add_%", [](T old, T data) { return old + data; });
  atomic<T>(set, "atomic_sub_%", [](T old, T data) { return old - data; });
  atomic<T>(set, "atomic_rsub_%", [](T old, T data) { return data - old; });
  atomic<T>(set, "atomic_inc_%", [](T old, T limit) { return old >= limit ? 0 : old + 1; });
  atomic<T>(set, "atomic_dec_%",
            [](T old, T limit) { return old == 0 || old > limit ? limit : old - 1; });
  atomic<T>(set, "atomic_and_%", [](T old, T data) { return old & data; });
  atomic<T>(set, "atomic_or_%", [](T old, T data) { return old | data; });
  atomic<T>(set, "atomic_xor_%", [](T old, T data) { return old ^ data; });
  atomic<T>(set, "atomic_mskor_%",
            [](T old, T cleared, T data) { return (old & ~cleared) | data; });
  define_extremes<T>(set);
  define_extremes<std::make_signed_t<T>>(set);
}

template <class T>
void define_float(instruction_set& set) {
  if constexpr (narrow<T>) {
    atomic<pair<T>>(set, "atomic_pk_add_%", [](pair<T> old, pair<T> data) {
      return pair<T>{T(old.low + data.low), T(old.high + data.high)};
    });
  } else {
    atomic<T>(set, "atomic_add_%", [](T old, T data) { return old + data; });
    define_extremes<T>(set);
  }
}

}  // namespace

void define_atomics(instruction_set& set) {
  define_integer<u32>(set);
  define_integer<u64>(set);
  atomic<u32>(set, "atomic_sub_clamp_%",
              [](u32 old, u32 data) { return old >= data ? old - data : 0; });
  atomic<u32>(set, "atomic_cond_sub_%",
              [](u32 old, u32 data) { return old >= data ? old - data : old; });
  define_float<half>(set);
  define_float<bfloat>(set);
  define_float<float>(set);
  define_float<double>(set);
}

}  // namespace warp::detail::run
