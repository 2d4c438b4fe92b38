#include <numeric>

#include "host_numbers.h"
#include "run/machine/apertures.h"
#include "run/machine/buffer_descriptor.h"
#include "run/text.h"

namespace warp::test {
namespace {

/// One way to address memory. Each lane's offset is in v10, and every form adds 16 to it.
struct space {
  std::string prefix;
  std::string address;  ///< With "@" in the place of a store's data.
  u8* (*memory)(state&, int lane);
  void (*prepare)(state&) = [](state&) {};
};

u8* in_global(state& s, int /*lane*/) { return s.global.data(); }
u8* in_shared(state& s, int /*lane*/) { return s.shared.data(); }
u8* in_stack(state& s, int lane) {
  return &s.stack.at(static_cast<std::size_t>(lane) * stack_bytes);
}

void add_base(state& s, u64 base) {
  for (int l = 0; l < s.lanes; ++l) {
    s.set_v64(12, l, base + s.v[10][l]);
  }
}

void describe_buffer(state& s, u64 base, u32 bytes, u32 stride = 0) {
  s.set_s64(8, base | u64{stride} << 48);
  s.s[10] = bytes;
  s.s[11] = stride == 0 ? 3U << 28 : 1U << 28;
  s.s[11] = s.is(generation::gfx9) ? 0 : s.s[11];
  s.s[12] = 8;
}

const std::vector<space>& spaces() {
  static const std::vector<space> all{
      {"ds_", "v10@ offset:16", in_shared},
      {"global_", "v[12:13]@, off offset:-16", in_global,
       [](state& s) { add_base(s, s.global_address + 32); }},
      {"global_", "v10@, s[8:9] offset:16", in_global,
       [](state& s) { s.set_s64(8, s.global_address); }},
      {"flat_", "v[12:13]@ offset:16", in_global, [](state& s) { add_base(s, s.global_address); }},
      {"flat_", "v[12:13]@ offset:16", in_shared, [](state& s) { add_base(s, shared_aperture); }},
      {"flat_", "v[12:13]@ offset:16", in_stack, [](state& s) { add_base(s, private_aperture); }},
      {"scratch_", "v10@, off offset:16", in_stack},
      {"buffer_", "v10, s[8:11], s12 offen offset:8", in_global,
       [](state& s) { describe_buffer(s, s.global_address, memory_bytes); }},
      {"buffer_", "v10, s[8:11], s12 offen offset:8", in_stack, [](state& s) {
         write_unaligned(&s.s[8], buffer_descriptor::for_stack());
         s.s[12] = 8 * s.lanes;
       }}};
  return all;
}

std::string registers(int first, int bytes) {
  return bytes <= 4 ? concat('v', first) : concat("v[", first, ':', first + bytes / 4 - 1, ']');
}

/// Every spelling, with the result and data operands where this space has them.
std::string text_for(const space& where, const std::string& names, const std::string& result,
                     const std::string& data, const std::string& suffix = "") {
  std::string address = where.address;
  const bool has_data_place = replace_first(address, "@", data.empty() ? "" : ", " + data);
  const std::string first = has_data_place || data.empty() ? result : data;
  std::string text;
  for (const std::string_view name : split(names, " ")) {
    text += concat(text.empty() ? "" : " | ", where.prefix, name, ' ', first,
                   first.empty() ? "" : ", ", address, suffix);
  }
  return text;
}

/// With few places, lanes meet at the same address.
auto scatter(const space& where, int alignment, int places) {
  return [=](state& s, noise& random) {
    const int room = where.memory == in_stack ? 32 : memory_bytes - 32;
    for (int l = 0; l < s.lanes; ++l) {
      s.v[10][l] = random() % std::min(places, room / alignment) * alignment;
    }
    where.prepare(s);
  };
}

u8* cell(const space& where, state& s, int lane) {
  return where.memory(s, lane) + s.v[10][lane] + 16;
}

void words(const space& where, int bytes) {
  const std::string old_name = bytes == 4 ? "dword" : concat("dwordx", bytes / 4);
  add(
      text_for(where, concat("load_", old_name, " read_b", 8 * bytes), registers(0, bytes), ""),
      [=](state& s) {
        s.each_active([&](int l) {
          for (int word = 0; word < bytes / 4; ++word) {
            s.v[word][l] = read_unaligned<u32>(cell(where, s, l) + 4 * word);
          }
        });
      },
      scatter(where, 1, memory_bytes));
  add(
      text_for(where, concat("store_", old_name, " write_b", 8 * bytes), "", registers(2, bytes)),
      [=](state& s) {
        s.each_active([&](int l) {
          for (int word = 0; word < bytes / 4; ++word) {
            write_unaligned(cell(where, s, l) + 4 * word, s.v[2 + word][l]);
          }
        });
      },
      scatter(where, 1, memory_bytes));
}

/// `shift` is where a 16-bit result goes, or -1 for the whole register.
void small_load(const space& where, const std::string& names, const std::string& type, int shift) {
  add(
      text_for(where, names, "v0", ""),
      [=](state& s) {
        s.each_active([&](int l) {
          const auto value = static_cast<u32>(
              number_type(type, *s.device).to_whole(read_unaligned<u16>(cell(where, s, l))));
          const u32 other_half =
              s.device->sramecc || shift < 0 ? 0 : s.v[0][l] & 0xffffU << (16 - shift);
          s.v[0][l] = shift < 0 ? value : (value & 0xffff) << shift | other_half;
        });
      },
      scatter(where, 1, memory_bytes));
}

void small_store(const space& where, const std::string& names, int bytes, int shift) {
  add(
      text_for(where, names, "", "v2"),
      [=](state& s) {
        s.each_active([&](int l) {
          const u32 value = s.v[2][l] >> shift;
          std::memcpy(cell(where, s, l), &value, bytes);
        });
      },
      scatter(where, 1, memory_bytes));
}

void parts_of_words(const space& where) {
  small_load(where, "load_ubyte read_u8", "u8", -1);
  small_load(where, "load_sbyte read_i8", "i8", -1);
  small_load(where, "load_ushort read_u16", "u16", -1);
  small_load(where, "load_sshort read_i16", "i16", -1);
  for (const int shift : {0, 16}) {
    const std::string half = shift == 0 ? "_d16" : "_d16_hi";
    small_load(where, concat("load_ubyte", half, " read_u8", half), "u8", shift);
    small_load(where, concat("load_sbyte", half, " read_i8", half), "i8", shift);
    small_load(where, concat("load_short", half, " read_u16", half), "u16", shift);
  }
  small_store(where, "store_byte write_b8", 1, 0);
  small_store(where, "store_short write_b16", 2, 0);
  small_store(where, "store_byte_d16_hi write_b8_d16_hi", 1, 16);
  small_store(where, "store_short_d16_hi write_b16_d16_hi", 2, 16);
}

void two_addresses(int bytes, int stride) {
  const std::string suffix = concat(stride == 1 ? "2" : "2st64", "_b", 8 * bytes, ' ');
  const auto prepare = scatter(spaces().front(), 16, 64);
  const auto at = [=](state& s, int l, int which, int word) {
    return &s.shared.at(s.v[10][l] + (which == 0 ? 3 : 1) * stride * bytes + 4 * word);
  };
  const auto each_word = [=](state& s, const std::function<void(int, int, int)>& body) {
    for (const int which : {0, 1}) {
      s.each_active([&](int l) {
        for (int word = 0; word < bytes / 4; ++word) {
          body(l, which, word);
        }
      });
    }
  };
  // The result overwrites the address.
  add(
      concat("ds_read", suffix, registers(10, 2 * bytes), ", v10 offset0:3 offset1:1"),
      [=](state& s) {
        state before = s;
        each_word(s, [&](int l, int which, int word) {
          s.v[10 + which * bytes / 4 + word][l] = read_unaligned<u32>(at(before, l, which, word));
        });
      },
      prepare);
  add(
      concat("ds_write", suffix, "v10, ", registers(2, bytes), ", ", registers(6, bytes),
             " offset0:3 offset1:1"),
      [=](state& s) {
        each_word(s, [&](int l, int which, int word) {
          write_unaligned(at(s, l, which, word), s.v[2 + 4 * which + word][l]);
        });
      },
      prepare);
}

using update = std::function<u64(const number_type&, u64 old, u64 data, u64 second)>;

/// `shared_names` have "?" where the returning form has "_rtn". Lanes take effect in order.
void atomic(const std::string& shared_names, const std::string& other_names,
            const std::string& type, const update& change, bool has_second = false) {
  const int parts = type.ends_with("16") ? 2 : 1;
  const int bytes = bits_of(type) * parts / 8;
  for (const space& where : spaces()) {
    const bool is_shared = where.prefix == "ds_";
    const bool is_buffer = where.prefix == "buffer_";
    if (where.memory == in_stack || (is_shared ? shared_names : other_names).empty() ||
        (!is_shared && where.address.starts_with("v10") && type[0] != 'u')) {
      continue;
    }
    const std::string both = is_shared
                                 ? registers(2, bytes) + ", " + registers(2 + bytes / 4, bytes)
                                 : registers(2, 2 * bytes);
    const std::string data = has_second ? both : registers(2, bytes);
    const auto each_spelling = [&](const char* marker, const std::string& result,
                                   const std::string& suffix) {
      std::string names = is_shared ? shared_names : other_names;
      while (replace_first(names, "?", marker)) {
      }
      return text_for(where, names, result, data, suffix);
    };
    const std::string result = registers(0, bytes);
    const std::string returning =
        is_shared
            ? each_spelling("_rtn", result, "")
            : concat(each_spelling("", result, " glc"), " | ", each_spelling("", result, " sc0"),
                     " | ", each_spelling("", result, " th:TH_ATOMIC_RETURN"));
    const auto expect = [=](state& s, bool returns) {
      const number_type format(type, *s.device);
      s.each_active([&](int l) {
        u64 old = 0;
        std::memcpy(&old, cell(where, s, l), bytes);
        u64 changed = 0;
        for (int shift = 0; shift < 8 * bytes; shift += format.bits) {
          changed |=
              change(format, old >> shift & format.mask(), s.v64(2, l) >> shift & format.mask(),
                     s.v64(2 + bytes / 4, l) & format.mask())
              << shift;
        }
        std::memcpy(cell(where, s, l), &changed, bytes);
        for (int word = 0; returns && word < bytes / 4; ++word) {
          s.v[(is_buffer ? 2 : 0) + word][l] = bit_field(old, 32 * word, 32);
        }
      });
    };
    const auto prepare = [=](state& s, noise& random) {
      scatter(where, 8, 40)(s, random);
      const number_type format(type, *s.device);
      const auto sample = [&] {
        const auto one = [&] {
          return format.is_float()
                     ? format.encode(static_cast<real>(static_cast<i16>(random())) / 64)
                     : format.sample(random);
        };
        return parts == 2 ? one() | one() << 16 : one();
      };
      for (int l = 0; l < s.lanes; ++l) {
        const u64 old = sample();
        write_unaligned(cell(where, s, l), old);
        s.set_v64(2, l, sample());
        s.set_v64(2 + bytes / 4, l, random() % 2 == 0 ? old : sample());
      }
    };
    add(returning, [=](state& s) { expect(s, true); }, prepare);
    // A few operations exist only in the returning form.
    if (!contains(shared_names, "xchg") && !contains(other_names, "csub")) {
      add(each_spelling("", "", ""), [=](state& s) { expect(s, false); }, prepare);
    }
  }
}

template <class Function>
update exactly(Function function) {
  return [=](const number_type& format, u64 old, u64 data, u64 second) {
    return format.encode(
        whole{function(format.to_whole(old), format.to_whole(data), format.to_whole(second))});
  };
}

void integer_atomics(int bits) {
  using W = whole;
  const std::string u = concat('u', bits);
  const std::string i = concat('i', bits);
  const std::string b = concat('b', bits);
  const auto name = [&](const char* stem) {
    return concat("atomic_", stem, bits == 64 ? "_x2" : "");
  };
  atomic("wrxchg?_" + b, name("swap"), u, exactly([](W, W data, W) { return data; }));
  atomic("cmpstore?_" + b, name("cmpswap"), u,
         exactly([](W old, W data, W wanted) { return old == wanted ? data : old; }), true);
  atomic("cmpst?_" + b, "", u,
         exactly([](W old, W wanted, W data) { return old == wanted ? data : old; }), true);
  atomic("mskor?_" + b, "", u,
         exactly([](W old, W cleared, W data) { return (old & ~cleared) | data; }), true);
  atomic("add?_" + u, name("add"), u, exactly([](W old, W data, W) { return old + data; }));
  atomic("sub?_" + u, name("sub"), u, exactly([](W old, W data, W) { return old - data; }));
  atomic("rsub?_" + u, "", u, exactly([](W old, W data, W) { return data - old; }));
  atomic("inc?_" + u, name("inc"), u,
         exactly([](W old, W limit, W) { return old < limit ? old + 1 : 0; }));
  atomic("dec?_" + u, name("dec"), u,
         exactly([](W old, W limit, W) { return old > 0 && old <= limit ? old - 1 : limit; }));
  atomic("and?_" + b, name("and"), u, exactly([](W old, W data, W) { return old & data; }));
  atomic("or?_" + b, name("or"), u, exactly([](W old, W data, W) { return old | data; }));
  atomic("xor?_" + b, name("xor"), u, exactly([](W old, W data, W) { return old ^ data; }));
  atomic("min?_" + u, name("umin"), u,
         exactly([](W old, W data, W) { return std::min(old, data); }));
  atomic("max?_" + u, name("umax"), u,
         exactly([](W old, W data, W) { return std::max(old, data); }));
  atomic("min?_" + i, name("smin"), i,
         exactly([](W old, W data, W) { return std::min(old, data); }));
  atomic("max?_" + i, name("smax"), i,
         exactly([](W old, W data, W) { return std::max(old, data); }));
  if (bits == 32) {
    atomic("sub_clamp?_u32", "atomic_csub atomic_sub_clamp_u32", u,
           exactly([](W old, W data, W) { return std::max<W>(old - data, 0); }));
    atomic("cond_sub?_u32", "atomic_cond_sub_u32", u,
           exactly([](W old, W data, W) { return old < data ? old : old - data; }));
  }
}

void float_atomics() {
  const update sum = [](const number_type& f, u64 old, u64 data, u64) {
    return f.encode(f.to_real(old) + f.to_real(data));
  };
  for (const std::string type : {"f32", "f64"}) {
    const std::string wide = type == "f64" ? "_x2" : "";
    atomic("add?_" + type, "atomic_add_" + type, type, sum);
    atomic("min?_" + type, concat("atomic_min_", type, " atomic_fmin", wide), type,
           [](const number_type& f, u64 old, u64 data, u64) {
             return f.to_real(data) < f.to_real(old) ? data : old;
           });
    atomic("max?_" + type, concat("atomic_max_", type, " atomic_fmax", wide), type,
           [](const number_type& f, u64 old, u64 data, u64) {
             return f.to_real(data) > f.to_real(old) ? data : old;
           });
  }
  for (const std::string type : {"f16", "bf16"}) {
    atomic("pk_add?_" + type, "atomic_pk_add_" + type, type, sum);
  }
}

void ranges() {
  // Words past a buffer's end read as zero and are not written, each by itself.
  const auto near_the_end = [](state& s, noise&) {
    describe_buffer(s, s.global_address, 108);
    for (int l = 0; l < s.lanes; ++l) {
      s.v[10][l] = l == 0 ? 0x80000000 : 16 * l;
    }
  };
  const auto each_word = [](state& s, const std::function<void(u32&, u8*)>& body) {
    s.each_active([&](int l) {
      for (u32 word = 0; word < 4; ++word) {
        const u32 offset = s.v[10][l] + 8 + 4 * word;
        body(s.v[word][l], offset < 108 ? &s.global.at(offset) : nullptr);
      }
    });
  };
  add(
      "buffer_load_dwordx4 v[0:3], v10, s[8:11], s12 offen",
      [=](state& s) {
        each_word(s, [](u32& word, u8* at) { word = at != nullptr ? read_unaligned<u32>(at) : 0; });
      },
      near_the_end);
  add(
      "buffer_store_dwordx4 v[0:3], v10, s[8:11], s12 offen",
      [=](state& s) {
        each_word(s, [](u32& word, u8* at) {
          std::copy_n(reinterpret_cast<u8*>(&word), at != nullptr ? 4 : 0, at);
        });
      },
      near_the_end);
  add(
      "buffer_load_dword v0, v[10:11], s[8:11], s12 idxen offen",
      [](state& s) {
        s.each_active([&](int l) {
          s.v[0][l] = l < 20 ? read_unaligned<u32>(&s.global.at(8 + 24 * l + 4)) : 0;
        });
      },
      [](state& s, noise&) {
        describe_buffer(s, s.global_address, 20, 24);
        std::iota(s.v[10].begin(), s.v[10].end(), 0);
        s.v[11].fill(4);
      });
  add(
      "ds_read_b32 v0, v10", [](state& s) { s.each_active([&](int l) { s.v[0][l] = 0; }); },
      [](state& s, noise&) { s.v[10].fill(1 << 20); });

  for (const int bytes : {4, 16}) {
    const std::string type = bytes == 4 ? "dword" : "dwordx4";
    add(
        concat("global_load_lds_", type, " v10, s[8:9] offset:8 | buffer_load_", type,
               " v10, s[8:11], 0 offen offset:8 lds"),
        [=](state& s) {
          s.each_active([&](int l) {
            std::memcpy(&s.shared.at(256 + 8 + bytes * l), &s.global.at(s.v[10][l] + 8), bytes);
          });
        },
        [](state& s, noise& random) {
          scatter(spaces()[7], 4, memory_bytes)(s, random);
          s.m0 = 256;
        });
  }
}

void scalar_loads() {
  const auto prepare = [](state& s, noise&) { describe_buffer(s, s.global_address, 64); };
  for (const int words : {1, 2, 3, 4, 8, 16}) {
    const std::string result = words == 1 ? "s16" : concat("s[16:", 15 + words, ']');
    const std::string old_name = words == 1 ? "dword" : concat("dwordx", words);
    const std::string name = concat(words == 3 ? "b96" : old_name, ' ', result);
    add(
        concat("s_load_", name, ", s[8:9], 0x10 | s_load_", name, ", s[8:9], s12 offset:8"),
        [=](state& s) { std::memcpy(&s.s[16], &s.global[16], 4 * words); }, prepare);
    add(
        concat("s_buffer_load_", name, ", s[8:11], 0x10"),
        [=](state& s) {
          std::fill_n(&s.s[16], words, 0);
          std::memcpy(&s.s[16], &s.global[16], std::min(4 * words, 48));
        },
        prepare);
  }
  for (const std::string type : {"u8", "i8", "u16", "i16"}) {
    add(
        concat("s_load_", type, " s0, s[8:9], 0x6"),
        [=](state& s) {
          s.s[0] = static_cast<u32>(
              number_type(type, *s.device).to_whole(read_unaligned<u16>(&s.global[6])));
        },
        [=](state& s, noise& random) {
          prepare(s, random);
          write_unaligned(&s.global[6], random());
        });
  }
}

void define_all() {
  for (const space& where : spaces()) {
    for (const int bytes : {4, 8, 12, 16}) {
      words(where, bytes);
    }
    parts_of_words(where);
  }
  for (const int bytes : {4, 8}) {
    two_addresses(bytes, 1);
    two_addresses(bytes, 64);
    integer_atomics(8 * bytes);
  }
  float_atomics();
  ranges();
  scalar_loads();
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
