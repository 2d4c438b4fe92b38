// Loads of one value for the whole wave: arguments, constants and uniform data.
#include "run/isa/scalar.h"
#include "run/machine/block.h"
#include "run/machine/buffer_descriptor.h"

namespace warp::detail::run {
namespace {

class scalar_address {
 public:
  explicit scalar_address(assembly& line)
      : base_(scalar_source::of(line.at(1), type_of<u64>())),
        constant_(line.take_number("offset").value_or(0)) {
    line.expect_operands(3);
    if (line.at(2).is_scalar()) {
      varying_ = {.index = line.at(2).index};
    } else {
      constant_ += line.at(2).integer;
    }
    is_coherent_ = line.take_any({"glc", "dlc", "scope"});
    line.take("th");
  }

  void load(wave& w, u32 bytes, void* to) const {
    w.has_polled |= is_coherent_;
    read(w, aligned(base_.read<u64>(w) + offset(w), bytes), bytes, to);
  }

  /// Words past the buffer's end read as zero.
  void load_from_buffer(wave& w, u32 bytes, void* to) const {
    const auto buffer = read_unaligned<buffer_descriptor>(&w.s.at(base_.index));
    const u64 size = u64{buffer.records()} * std::max(buffer.stride(), 1U);
    const u64 first = aligned(offset(w), bytes);
    const auto valid =
        static_cast<u32>(std::min<u64>(bytes, first < size ? (size - first) / 4 * 4 : 0));
    std::memset(to, 0, bytes);
    if (valid != 0) {
      read(w, buffer.base() + first, valid, to);
    }
  }

 private:
  static void read(wave& w, u64 address, u32 bytes, void* to) {
    w.owner->show_uniform_load(w, address, bytes);
    w.owner->memory.read_uniform(w, address, bytes, to);
  }

  static u64 aligned(u64 address, u32 bytes) { return address & ~u64{std::min(bytes, 4U) - 1}; }
  [[nodiscard]] u64 offset(const wave& w) const { return varying_.read<u32>(w) + constant_; }

  scalar_source base_;
  scalar_source varying_;
  i64 constant_;
  bool is_coherent_ = false;
};

template <class T>
instruction_ptr load_extended(assembly& line) {
  return action([from = scalar_address(line), to = line.scalar_result_at(0)](wave& w) {
    T value{};
    from.load(w, sizeof value, &value);
    w.s[to] = static_cast<u32>(i32{value});
  });
}

}  // namespace

void define_scalar_loads(instruction_set& set) {
  for (const u32 bytes : {4, 8, 12, 16, 32, 64}) {
    set.add(concat("s_load_b", 8 * bytes), [bytes](assembly& line) {
      return action([bytes, from = scalar_address(line), to = line.scalar_result_at(0)](wave& w) {
        from.load(w, bytes, &w.s[to]);
      });
    });
    set.add(concat("s_buffer_load_b", 8 * bytes), [bytes](assembly& line) {
      return action([bytes, from = scalar_address(line), to = line.scalar_result_at(0)](wave& w) {
        from.load_from_buffer(w, bytes, &w.s[to]);
      });
    });
  }
  set.add("s_load_u8", load_extended<u8>);
  set.add("s_load_i8", load_extended<i8>);
  set.add("s_load_u16", load_extended<u16>);
  set.add("s_load_i16", load_extended<i16>);
}

}  // namespace warp::detail::run
