// Each layout is written out as AMD's documents give it for that one instruction, not by the
// runner's general rule. Elements are small integers, so every order of the sum gives the same
// result.
#include "host_numbers.h"

namespace warp::test {
namespace {

struct place {
  int lane;
  int item;
};

using layout = std::function<place(int block, int row, int column)>;

struct product {
  std::string text;  ///< D is at v0, A at v32, B at v40 and C at v64.
  int m, n, k, blocks;
  std::string a_type, b_type, d_type;
  layout input;  ///< Of A[row][k], and of B[k][column], as (block, row or column, k).
  layout output;
  int copies = 1;  ///< Of A and B, 16 lanes apart.
  generation last_generation = generation::gfx12;
};

u64 get(const state& s, int first, place at, int bits) {
  return s.v64(first + at.item * bits / 32, at.lane) >> at.item * bits % 32 &
         ~u64{0} >> (64 - bits);
}

void put(state& s, int first, place at, int bits, u64 value) {
  const int word = first + at.item * bits / 32;
  s.set_v64(word, at.lane,
            s.v64(word, at.lane) ^ (get(s, first, at, bits) ^ value) << at.item * bits % 32);
}

void each_element(int blocks, int rows, int columns,
                  const std::function<void(int, int, int)>& body) {
  for (int index = 0; index < blocks * rows * columns; ++index) {
    body(index / (rows * columns), index / columns % rows, index % columns);
  }
}

void multiply(const product& p) {
  const auto prepare = [p](state& s, noise& random) {
    s.exec = s.all_lanes();
    const auto fill = [&](int first, const std::string& type, int rows, int columns,
                          const layout& where, int copies) {
      const number_type format(type, *s.device);
      each_element(p.blocks, rows, columns, [&](int block, int row, int column) {
        const u64 value = format.encode(whole{static_cast<int>(random() % 7) - 3});
        for (int copy = 0; copy < copies; ++copy) {
          const place at = where(block, row, column);
          put(s, first, {at.lane + 16 * copy, at.item}, format.bits, value);
        }
      });
    };
    fill(32, p.a_type, p.m, p.k, p.input, p.copies);
    fill(40, p.b_type, p.n, p.k, p.input, p.copies);
    fill(64, p.d_type, p.m, p.n, p.output, 1);
  };
  const auto expect = [p](state& s, const state&) {
    const number_type a(p.a_type, *s.device);
    const number_type b(p.b_type, *s.device);
    const number_type d(p.d_type, *s.device);
    each_element(p.blocks, p.m, p.n, [&](int block, int i, int j) {
      real sum = d.to_real(get(s, 64, p.output(block, i, j), d.bits));
      for (int k = 0; k < p.k; ++k) {
        sum += a.to_real(get(s, 32, p.input(block, i, k), a.bits)) *
               b.to_real(get(s, 40, p.input(block, j, k), b.bits));
      }
      put(s, 0, p.output(block, i, j), d.bits, d.encode(sum));
    });
  };
  all_cases().push_back({.text = p.text,
                         .expect = expect,
                         .prepare = prepare,
                         .trials = 1,
                         .last_generation = p.last_generation});
}

std::string text_of(const std::string& name, int result_words, int input_words,
                    const std::string& suffix = "") {
  const auto range = [](int first, int count) {
    return count == 1 ? concat('v', first) : concat("v[", first, ':', first + count - 1, ']');
  };
  return concat(name, ' ', range(0, result_words), ", ", range(32, input_words), ", ",
                range(40, input_words), ", ", range(64, result_words), ' ', suffix);
}

void single_block_mfma(const std::string& name, int size, int k, const std::string& a,
                       const std::string& b, const std::string& d) {
  const int per_lane = k * size / 64;
  const layout of_16 = [](int, int i, int j) { return place{16 * (i / 4) + j, i % 4}; };
  const layout of_32 = [](int, int i, int j) {
    return place{32 * (i / 4) % 64 + j, 4 * (i / 8) + i % 4};
  };
  multiply({text_of(concat("v_mfma_", d, '_', size, 'x', size, 'x', k, name), size * size / 64,
                    per_lane * bits_of(a) / 32),
            size, size, k, 1, a, b, d,
            [=](int, int i, int at) { return place{size * (at / per_lane) + i, at % per_lane}; },
            size == 16 ? of_16 : of_32});
}

void mfma() {
  for (const int size : {16, 32}) {
    const int k = 256 / size;
    single_block_mfma("f32", size, k / 4, "f32", "f32", "f32");
    single_block_mfma("_xf32", size, k / 2, "f32", "f32", "f32");
    single_block_mfma("f16", size, k, "f16", "f16", "f32");
    single_block_mfma("_f16", size, 2 * k, "f16", "f16", "f32");
    single_block_mfma("bf16_1k", size, k, "bf16", "bf16", "f32");
    single_block_mfma("_bf16", size, 2 * k, "bf16", "bf16", "f32");
    single_block_mfma("i8", size, k, "i8", "i8", "i32");
    single_block_mfma("_i8", size, 2 * k, "i8", "i8", "i32");
    single_block_mfma("_i8", size, 4 * k, "i8", "i8", "i32");
    single_block_mfma("_fp8_bf8", size, 2 * k, "fp8", "bf8", "f32");
    single_block_mfma("_bf8_fp8", size, 2 * k, "bf8", "fp8", "f32");
  }
  multiply({text_of("v_mfma_f32_4x4x4f16", 4, 2), 4, 4, 4, 16, "f16", "f16", "f32",
            [](int b, int i, int k) { return place{4 * b + i, k}; },
            [](int b, int i, int j) { return place{4 * b + j, i}; }});
  multiply({text_of("v_mfma_f32_16x16x4f16", 16, 2), 16, 16, 4, 4, "f16", "f16", "f32",
            [](int b, int i, int k) { return place{16 * b + i, k}; },
            [](int b, int i, int j) { return place{16 * (i / 4) + j, 4 * b + i % 4}; }});
  multiply({text_of("v_mfma_f32_32x32x4f16", 32, 2), 32, 32, 4, 2, "f16", "f16", "f32",
            [](int b, int i, int k) { return place{32 * b + i, k}; },
            [](int b, int i, int j) {
              return place{32 * (i / 4) % 64 + j, 16 * b + 4 * (i / 8) + i % 4};
            }});
  multiply({text_of("v_mfma_f64_16x16x4f64", 8, 2), 16, 16, 4, 1, "f64", "f64", "f64",
            [](int, int i, int k) { return place{16 * k + i, 0}; },
            [](int, int i, int j) { return place{16 * (i % 4) + j, i / 4}; }});
  multiply({text_of("v_mfma_f64_4x4x4f64", 2, 2), 4, 4, 4, 4, "f64", "f64", "f64",
            [](int b, int i, int k) { return place{4 * b + 16 * k + i, 0}; },
            [](int b, int i, int j) { return place{16 * i + 4 * b + j, 0}; }});

  // Sixteen outer products, whose A comes from block 1 of each four, and whose B from lanes 32
  // to 47.
  add(
      "v_mfma_f32_4x4x1f32 v[0:3], v32, v40, 1.0 cbsz:2 abid:1 blgp:6",
      [](state& s) {
        each_element(16, 4, 4, [&](int b, int i, int j) {
          const int sum = (4 * (b / 4 * 4 + 1) + i) * (32 + (4 * b + j) % 16) + 1;
          s.v[i][4 * b + j] = std::bit_cast<u32>(static_cast<float>(sum));
        });
      },
      [](state& s, noise&) {
        for (int l = 0; l < s.lanes; ++l) {
          s.v[32][l] = s.v[40][l] = std::bit_cast<u32>(static_cast<float>(l));
        }
      });
}

void wmma(const std::string& name, const std::string& a, const std::string& b, const std::string& d,
          const std::string& suffix = "", bool is_on_gfx11 = true) {
  const int bits = bits_of(a);
  const bool is_narrow = bits_of(d) == 16;
  for (int half = 0; half < (is_narrow ? 2 : 1) && is_on_gfx11; ++half) {
    multiply({text_of(name, 8, bits / 2, half == 1 ? "op_sel:[0,0,1]" : suffix), 16, 16, 16, 1, a,
              b, d, [](int, int i, int k) { return place{i, k}; },
              [=](int, int i, int j) {
                return place{16 * i % 32 + j, is_narrow ? i / 2 * 2 + half : i / 2};
              },
              2, generation::gfx11});
  }
  const layout of_16_bits = [](int, int i, int k) {
    return place{16 * (k / 4 % 2) + i, 4 * (k / 8) + k % 4};
  };
  const layout of_fewer = [](int, int i, int k) { return place{16 * (k / 8) + i, k % 8}; };
  multiply({text_of(name, is_narrow ? 4 : 8, bits / 4, suffix), 16, 16, 16, 1, a, b, d,
            bits == 16 ? of_16_bits : of_fewer,
            [](int, int i, int j) { return place{16 * (i / 8) + j, i % 8}; }});
}

void define_all() {
  mfma();
  for (const std::string type : {"f16", "bf16"}) {
    wmma("v_wmma_f32_16x16x16_" + type, type, type, "f32");
    wmma(concat("v_wmma_", type, "_16x16x16_", type), type, type, type);
  }
  wmma("v_wmma_i32_16x16x16_iu8", "i8", "u8", "i32", "neg_lo:[1,0,0]");
  wmma("v_wmma_i32_16x16x16_iu4", "u4", "i4", "i32", "neg_lo:[0,1,0] clamp");
  wmma("v_wmma_f32_16x16x16_fp8_bf8", "fp8", "bf8", "f32", "", false);
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
