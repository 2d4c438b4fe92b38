// D = A * B + C across a whole wave: MFMA on CDNA, and WMMA on RDNA. A mnemonic gives the shape and
// the types. The rest of the meaning is which lane and register hold which element.
#include <regex>

#include "run/isa/instruction_set.h"
#include "run/isa/value_type.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

/// Where an element is: the `item`th of its width in one lane's registers.
struct place {
  int lane;
  int item;
};

/// The type in which products are summed. Integers are summed exactly, as doubles.
template <class Sum>
struct element_type {
  int bits = 0;
  Sum (*read)(u64 bits) = nullptr;
  u64 (*write)(Sum value) = nullptr;
};

template <class Sum, class T>
constexpr element_type<Sum> float_element{
    .bits = width_of<T>,
    .read = [](u64 bits) -> Sum { return from_bits<T>(static_cast<word_for<T>>(bits)); },
    .write = [](Sum value) -> u64 { return to_bits(T(static_cast<computed_as<T>>(value))); }};

template <int Bits, bool IsSigned>
constexpr element_type<double> integer_element{
    .bits = Bits,
    .read =
        [](u64 bits) {
          const u64 at_top = bits << (64 - Bits);
          return static_cast<double>(IsSigned ? static_cast<i64>(at_top) >> (64 - Bits)
                                              : static_cast<i64>(at_top >> (64 - Bits)));
        },
    .write = [](double value) { return static_cast<u64>(static_cast<i64>(value)); }};

element_type<float> float_type(std::string_view name, const target& device) {
  const bool is_fnuz = device.family->fp8_is_fnuz;
  if (name == "fp8") {
    return is_fnuz ? float_element<float, fp8_fnuz> : float_element<float, fp8_ocp>;
  }
  if (name == "bf8") {
    return is_fnuz ? float_element<float, bf8_fnuz> : float_element<float, bf8_ocp>;
  }
  if (name == "xf32") {  // Only ten bits of the mantissa count.
    return {.bits = 32, .read = [](u64 bits) { return from_bits<float>(bits & 0xffffe000); }};
  }
  if (name == "f32") {
    return float_element<float, float>;
  }
  return name == "f16" ? float_element<float, half> : float_element<float, bfloat>;
}

element_type<double> integer_type(std::string_view name, bool is_signed) {
  if (name == "iu4") {
    return is_signed ? integer_element<4, true> : integer_element<4, false>;
  }
  return is_signed || name == "i8" ? integer_element<8, true> : integer_element<8, false>;
}

/// One operand: its elements in the order in which the product uses them.
template <class Sum>
struct matrix {
  struct position {
    u8 lane;
    u8 word;
    u8 shift;
  };

  operand registers;
  element_type<Sum> type;
  Sum sign = 1;
  std::vector<position> positions{};

  void add(place at) {
    positions.push_back({.lane = static_cast<u8>(at.lane),
                         .word = static_cast<u8>(at.item * type.bits / 32),
                         .shift = static_cast<u8>(at.item * type.bits % 32)});
    if (registers.is_vector() && (at.item + 1) * type.bits > 32 * registers.count) {
      throw not_modelled("this shape at this wave size");
    }
  }

  void read(const wave& w, Sum* values) const {
    if (!registers.is_vector()) {
      const value_type as = type.bits == 64 ? type_of<double>() : type_of<float>();
      std::fill_n(values, positions.size(),
                  sign * (registers.kind == operand::form::real && type.bits == 16
                              ? static_cast<Sum>(registers.real)
                              : type.read(constant_bits(registers, as))));
      return;
    }
    const row* const rows = &w.v[registers.index];
    for (const position& at : positions) {
      const u64 high = type.bits == 64 ? u64{rows[at.word + 1][at.lane]} << 32 : 0;
      *values++ = sign * type.read(high | rows[at.word][at.lane] >> at.shift);
    }
  }

  void write(wave& w, const Sum* values) const {
    row* const rows = &w.v[registers.index];
    const u32 field = bit_field(~u64{0}, 0, std::min(type.bits, 32));
    for (const position& at : positions) {
      const u64 bits = type.write(*values++);
      u32& word = rows[at.word][at.lane];
      word = (word & ~(field << at.shift)) | (static_cast<u32>(bits) & field) << at.shift;
      if (type.bits == 64) {
        rows[at.word + 1][at.lane] = static_cast<u32>(bits >> 32);
      }
    }
  }
};

struct shape {
  int m;
  int n;
  int k;
  int blocks = 1;  ///< Independent products in one instruction.
};

template <class Sum>
class matrix_product final : public instruction {
 public:
  void execute(wave& w) const override {
    if (w.lanes != lanes) {
      throw not_modelled("this matrix instruction at this wave size");
    }
    constexpr std::size_t most_elements = 2048;
    std::array<Sum, most_elements> left;
    std::array<Sum, most_elements> right;
    std::array<Sum, most_elements> sums;
    a.read(w, left.data());
    b.read(w, right.data());
    c.read(w, sums.data());
    for (int row = 0; row < size.blocks * size.m; ++row) {
      Sum* const out = &sums[row * size.n];
      for (int k = 0; k < size.k; ++k) {
        const Sum factor = left[row * size.k + k];
        const Sum* const in = &right[(row / size.m * size.k + k) * size.n];
        for (int column = 0; column < size.n; ++column) {
          out[column] = std::fma(factor, in[column], out[column]);
        }
      }
    }
    if (saturates) {
      std::transform(sums.begin(), sums.begin() + d.positions.size(), sums.begin(),
                     [](Sum sum) { return static_cast<Sum>(saturate<i32>(double{sum})); });
    }
    d.write(w, sums.data());
  }

  /// Each function takes a block and two indices: (i, k) for A, (k, j) for B, and (i, j) for C and
  /// D.
  template <class A, class B, class D>
  void lay_out(A in_a, B in_b, D in_d) {
    const auto fill = [&](matrix<Sum>& target, int rows, int columns, auto where) {
      for (int index = 0; index < size.blocks * rows * columns; ++index) {
        target.add(where(index / columns / rows, index / columns % rows, index % columns));
      }
    };
    fill(a, size.m, size.k, in_a);
    fill(b, size.k, size.n, in_b);
    fill(c, size.m, size.n, in_d);
    fill(d, size.m, size.n, in_d);
  }

  shape size{};
  int lanes = 0;
  bool saturates = false;
  matrix<Sum> a, b, c, d;
};

/// `blgp` lets some lanes use the B of others.
int lane_for_b(int lane, i64 pattern) {
  if (pattern == 0 || pattern == 3) {
    return pattern == 0 ? lane : (lane + 16) % max_lanes;
  }
  return static_cast<int>(pattern < 3 ? lane % 32 + 32 * (pattern - 1)
                                      : lane % 16 + 16 * (pattern - 4));
}

template <class Sum>
void lay_out_mfma(assembly& line, matrix_product<Sum>& product) {
  shape& size = product.size;
  product.lanes = max_lanes;
  size.blocks = line.at(0).count * 32 * max_lanes / product.d.type.bits / (size.m * size.n);

  // `cbsz` makes groups of blocks share the A of the block that `abid` names.
  const int group = 1 << line.take_number("cbsz").value_or(0);
  const auto shared_block = static_cast<int>(line.take_number("abid").value_or(0));
  const i64 b_pattern = line.take_number("blgp").value_or(0);
  if (group > size.blocks || shared_block >= group) {
    throw not_modelled("its cbsz and abid");
  }

  const int per_lane = size.k * size.m * size.blocks / max_lanes;
  const auto input = [&](int block, int index, int k) {
    return place{.lane = index + size.m * (block + size.blocks * (k / per_lane)),
                 .item = k % per_lane};
  };
  // Results come in runs of four rows, or single rows of f64. The runs go across the lanes first.
  const int run = product.d.type.bits == 64 ? 1 : 4;
  const int runs_across = max_lanes / size.n;
  const auto output = [&](int block, int i, int j) {
    const int order = run == 1 ? i * size.blocks + block : (block * size.m + i) / run;
    return place{.lane = j + size.n * (order % runs_across),
                 .item = order / runs_across * run + i % run};
  };
  product.lay_out(
      [&](int block, int i, int k) { return input(block - block % group + shared_block, i, k); },
      [&](int block, int k, int j) {
        const place own = input(block, j, k);
        return place{.lane = lane_for_b(own.lane, b_pattern), .item = own.item};
      },
      output);
}

/// Each half of the wave holds all of A and B, and computes every second row from its own copy.
template <class Sum>
void lay_out_gfx11(assembly& line, matrix_product<Sum>& product) {
  const int halves = product.lanes / 16;
  const int spread = 32 / product.d.type.bits;  // A 16-bit result has a register to itself.
  const int half = static_cast<int>(bit_field(line.take_bits("op_sel").value_or(0), 2, 1));
  product.size = {.m = 16 / halves, .n = 16, .k = product.size.k, .blocks = halves};
  product.lay_out([&](int block, int i,
                      int k) { return place{.lane = 16 * block + i * halves + block, .item = k}; },
                  [&](int block, int k, int j) { return place{.lane = 16 * block + j, .item = k}; },
                  [&](int block, int i, int j) {
                    return place{.lane = 16 * block + j, .item = i * spread + half};
                  });
}

template <class Sum>
void lay_out_gfx12(matrix_product<Sum>& product) {
  const int run = std::min(64 / product.a.type.bits, product.size.k / 2);
  const auto input = [&](int index, int k) {
    return place{.lane = index + 16 * (k / run % 2), .item = k / run / 2 * run + k % run};
  };
  product.lay_out(
      [&](int, int i, int k) { return input(i, k); },
      [&](int, int k, int j) { return input(j, k); },
      [&](int, int i, int j) { return place{.lane = j + 16 * (i / 8), .item = i % 8}; });
}

template <class Sum>
instruction_ptr build(assembly& line, shape size, element_type<Sum> a, element_type<Sum> b,
                      element_type<Sum> result, u32 negated) {
  line.expect_operands(4);
  if (!line.at(1).is_vector() || !line.at(2).is_vector() || line.at(3).is_scalar()) {
    throw not_modelled("a matrix in scalar registers");
  }
  const auto sign = [&](int source) -> Sum { return has_bit(negated, source) ? -1 : 1; };
  auto product = std::make_unique<matrix_product<Sum>>();
  product->size = size;
  product->a = {.registers = line.at(1), .type = a, .sign = sign(0)};
  product->b = {.registers = line.at(2), .type = b, .sign = sign(1)};
  product->c = {.registers = line.at(3), .type = result, .sign = sign(2)};
  product->d = {.registers = line.at(0), .type = result};
  product->saturates = contains(line.mnemonic(), "_i32_") && line.take("clamp");

  const generation isa = line.device().family->isa;
  product->lanes = 32;  // ROCm's disassembler prints WMMA's registers for this width.
  if (isa == generation::gfx9) {
    lay_out_mfma(line, *product);
  } else if (isa == generation::gfx11) {
    lay_out_gfx11(line, *product);
  } else {
    lay_out_gfx12(*product);
  }
  return product;
}

/// WMMA negates the even and odd elements separately; only negating all of them is modelled.
u32 take_float_negation(assembly& line) {
  const u32 low = line.take_bits("neg_lo").value_or(0);
  if (line.take_bits("neg_hi").value_or(0) != (low & 3)) {
    throw not_modelled("its neg_lo and neg_hi");
  }
  return low;
}

instruction_ptr multiply_matrices(assembly& line) {
  // gfx90a writes "32x32x4bf16_1k" for what gfx942 calls "32x32x4_2b_bf16".
  static const auto& pattern = *new std::regex(
      R"(v_(?:mfma|wmma)_(\w+?)_(\d+)x(\d+)x(\d+)(?:_\d+b)?_?(f16|bf16|x?f32|f64|i8|iu[48]|fp8|bf8)(?:_(fp8|bf8)|_1k)?)");
  std::smatch parts;
  if (!std::regex_match(line.mnemonic(), parts, pattern)) {
    throw not_modelled("the operation");
  }
  const shape size{.m = std::stoi(parts[2]), .n = std::stoi(parts[3]), .k = std::stoi(parts[4])};
  const std::string result = parts[1];
  const std::string a = parts[5];
  const std::string b = parts[6].matched ? parts[6] : a;

  if (result == "i32") {  // Here neg_lo says which of A and B are signed.
    const u32 signs = line.take_bits("neg_lo").value_or(0);
    return build(line, size, integer_type(a, has_bit(signs, 0)), integer_type(b, has_bit(signs, 1)),
                 integer_element<32, true>, 0);
  }
  if (result == "f64") {
    constexpr element_type<double> f64 = float_element<double, double>;
    return build(line, size, f64, f64, f64, line.take_bits("neg").value_or(0));
  }
  const target& device = line.device();
  return build(line, size, float_type(a, device), float_type(b, device), float_type(result, device),
               take_float_negation(line));
}

}  // namespace

void define_matrices(instruction_set& set) {
  set.add("v_mfma", multiply_matrices);
  set.add("v_wmma", multiply_matrices);
}

}  // namespace warp::detail::run
